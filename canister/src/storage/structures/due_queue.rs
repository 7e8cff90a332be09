//! Which inboxes have something to purge, by the period in which it falls due.
//!
//! A ring of lists, one a period, makes queueing an inbox one small write. Nothing is ever taken
//! out of the middle: an inbox that is woken for nothing loses nothing.

use bytemuck::{Pod, Zeroable};
use candid::Principal;
use notify_types::Timestamp;

use super::root_cell::RootCell;
use crate::model::time::HOUR;
use crate::storage::encoding::{PrincipalKey, read_record, write_record};
use crate::storage::memory::{Region, RegionId, Regions, grow_to, root};

const PERIOD: u64 = 6 * HOUR;
/// 128 days. What is due later is queued for the end of the ring, and queued again from there.
const RING: u32 = 512;
const CHUNK_BYTES: u64 = 2048;
const CHUNK_OWNERS: u64 = CHUNK_BYTES / size_of::<PrincipalKey>() as u64 - 1;

/// Periods since 1970. Zero is never.
pub type Period = u32;

fn period_of(time: Timestamp) -> Period {
    (time / PERIOD) as Period
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    /// The first period whose list has not been emptied.
    cursor: Period,
    chunks: u32,
    free_chunk: u32,
}

/// The start of a chunk. Chunks count from 1.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    /// Owners in this chunk and in the full ones after it.
    listed: u32,
    next: u32,
}

impl Head {
    fn in_chunk(self) -> u64 {
        (u64::from(self.listed) - 1) % CHUNK_OWNERS + 1
    }
}

pub struct DueQueue {
    state: RootCell<State>,
    root: Region,
    chunks: Region,
    /// Each list's first chunk, as the root page has them.
    lists: Vec<u32>,
    /// Inboxes queued since it was opened.
    pub queued: u64,
}

impl DueQueue {
    pub fn open(regions: &Regions) -> Self {
        let root = regions.get(RegionId::Root);
        Self {
            state: RootCell::open(regions, root::DUE_QUEUE),
            lists: read_record::<[u32; RING as usize]>(&root, root::DUE_LISTS).to_vec(),
            chunks: regions.get(RegionId::DueQueue),
            root,
            queued: 0,
        }
    }

    /// Makes sure that an inbox now queued for `queued` is woken once `due` has passed, and returns
    /// the period that it is then queued for.
    pub fn schedule(
        &mut self,
        owner: Principal,
        queued: Period,
        due: Timestamp,
        now: Timestamp,
    ) -> Period {
        if self.state.get().cursor == 0 {
            self.state.update(|state| state.cursor = period_of(now));
        }
        let cursor = self.state.get().cursor;
        let period = period_of(due).clamp(cursor, cursor + RING - 1);
        if (cursor..=period).contains(&queued) {
            return queued;
        }
        self.push(period, owner);
        self.queued += 1;
        period
    }

    /// The earliest period that has ended and still lists an inbox.
    fn first_due(&self, now: Timestamp) -> Option<Period> {
        self.ended(now).find(|&period| self.list(period) != 0)
    }

    fn ended(&self, now: Timestamp) -> std::ops::Range<Period> {
        let end = period_of(now);
        self.state.get().cursor.max(end.saturating_sub(RING))..end
    }

    pub fn has_due(&self, now: Timestamp) -> bool {
        self.first_due(now).is_some()
    }

    /// Inboxes listed for periods that had ended by `time`.
    pub fn due_by(&self, time: Timestamp) -> u64 {
        let lists = self.ended(time).map(|period| self.list(period)).filter(|&chunk| chunk != 0);
        lists.map(|chunk| u64::from(self.head(chunk).listed)).sum()
    }

    /// Moves the ring on past the periods that have ended with nothing left in them.
    pub fn advance(&mut self, now: Timestamp) {
        let cursor = self.first_due(now).unwrap_or(period_of(now));
        if cursor > self.state.get().cursor {
            self.state.update(|state| state.cursor = cursor);
        }
    }

    /// Takes the next inbox that is due, with the period of its list.
    pub fn pop(&mut self, now: Timestamp) -> Option<(Principal, Period)> {
        self.advance(now);
        let period = self.first_due(now)?;
        let chunk = self.list(period);
        let head = self.head(chunk);
        let owner: PrincipalKey = read_record(&self.chunks, owner_at(chunk, head));
        if head.in_chunk() > 1 {
            write_record(&self.chunks, start(chunk), &Head { listed: head.listed - 1, ..head });
        } else {
            self.set_list(period, head.next);
            let next = self.state.update(|state| std::mem::replace(&mut state.free_chunk, chunk));
            write_record(&self.chunks, start(chunk), &Head { listed: 0, next });
        }
        Some((owner.into(), period))
    }

    /// Makes every queued inbox due now, for when retention has been shortened.
    pub fn wake_all(&mut self, now: Timestamp) {
        self.state.update(|state| state.cursor = period_of(now).saturating_sub(RING).max(1));
    }

    fn push(&mut self, period: Period, owner: Principal) {
        let mut chunk = self.list(period);
        let mut head = if chunk == 0 { Head::zeroed() } else { self.head(chunk) };
        if u64::from(head.listed) % CHUNK_OWNERS == 0 {
            head.next = chunk;
            chunk = self.take_chunk();
            self.set_list(period, chunk);
        }
        head.listed += 1;
        write_record(&self.chunks, start(chunk), &head);
        write_record(&self.chunks, owner_at(chunk, head), &PrincipalKey::from(owner));
    }

    fn take_chunk(&self) -> u32 {
        self.state.update(|state| match state.free_chunk {
            0 => {
                state.chunks += 1;
                grow_to(&self.chunks, u64::from(state.chunks) * CHUNK_BYTES);
                state.chunks
            }
            free => std::mem::replace(&mut state.free_chunk, self.head(free).next),
        })
    }

    fn head(&self, chunk: u32) -> Head {
        read_record(&self.chunks, start(chunk))
    }

    fn list(&self, period: Period) -> u32 {
        self.lists[(period % RING) as usize]
    }

    fn set_list(&mut self, period: Period, chunk: u32) {
        self.lists[(period % RING) as usize] = chunk;
        write_record(&self.root, root::DUE_LISTS + 4 * u64::from(period % RING), &chunk);
    }
}

/// Whether two periods share a list.
pub fn same_list(a: Period, b: Period) -> bool {
    a % RING == b % RING
}

fn start(chunk: u32) -> u64 {
    u64::from(chunk - 1) * CHUNK_BYTES
}

/// Where the chunk's last owner lies.
fn owner_at(chunk: u32, head: Head) -> u64 {
    start(chunk) + head.in_chunk() * size_of::<PrincipalKey>() as u64
}
