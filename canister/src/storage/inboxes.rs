//! Every inbox: a directory from principal to three blocks, which hold its index, its texts and
//! its preferences. Indexes lie together, apart from texts, so a fan-out writes few pages.

use bytemuck::{Pod, Zeroable};
use candid::Principal;
use ic_stable_structures::Memory;
use notify_types::Timestamp;

use super::directory::{Part, Record, Standing};
use super::encoding::{PrincipalKey, document, read_document, read_record, write_record};
use super::memory::{RegionId, Regions, root};
use super::shared_texts::SharedTexts;
use super::slots::Slots;
use super::structures::arena::{Arena, Block};
use super::structures::due_queue::{DueQueue, Period, same_list};
use super::structures::root_cell::RootCell;
use super::structures::table::Table;
use crate::inbox::{Inbox, Retention};
use crate::model::Preferences;
use crate::model::{Entry, NEVER};

/// The low bits of [`Header::rows_and_missed`], which are enough for the largest inbox.
const ROWS_BITS: u32 = 10;

/// The start of an index. The entries follow, oldest first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    last_stamp: Timestamp,
    pub queued_for: Period,
    rows_and_missed: u32,
    /// The slots that hold a text, those that no row uses any more included.
    pub filled: Slots,
}

impl Header {
    fn rows(&self) -> u32 {
        self.rows_and_missed & ((1 << ROWS_BITS) - 1)
    }

    fn missed(&self) -> u32 {
        self.rows_and_missed >> ROWS_BITS
    }

    fn describe(&mut self, inbox: &Inbox) {
        let missed = inbox.missed.min(u32::MAX >> ROWS_BITS);
        self.rows_and_missed = missed << ROWS_BITS | inbox.entries().len() as u32;
        self.last_stamp = inbox.last_stamp();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct InboxCounts {
    /// Inboxes with a stored row.
    pub inboxes: u64,
    pub rows: u64,
    /// Texts on inboxes' own shelves, those awaiting deletion included.
    pub texts: u64,
    /// Principals with preferences that no producer knows.
    pub strangers: u64,
}

pub struct Inboxes {
    directory: Table<PrincipalKey, Record>,
    pub(super) arenas: [Arena<PrincipalKey>; 3],
    counts: RootCell<InboxCounts>,
    pub shared: SharedTexts,
    pub due: DueQueue,
}

impl Inboxes {
    pub fn open(regions: &Regions) -> Self {
        use RegionId::{Directory, DirectoryOverflow};
        Self {
            directory: Table::open(regions, root::DIRECTORY, Directory, DirectoryOverflow),
            arenas: [
                Arena::open(regions, root::INDEXES, RegionId::Indexes),
                Arena::open(regions, root::TEXTS, RegionId::Texts),
                Arena::open(regions, root::PREFERENCES, RegionId::Preferences),
            ],
            counts: RootCell::open(regions, root::INBOX_COUNTS),
            shared: SharedTexts::open(regions),
            due: DueQueue::open(regions),
        }
    }

    pub fn counts(&self) -> InboxCounts {
        self.counts.get()
    }

    pub(super) fn bytes(&self) -> u64 {
        let blocks: u64 = self.arenas.iter().map(Arena::bytes).sum();
        self.directory.bytes() + blocks + self.shared.shelves.bytes()
    }

    /// The next stretch of a walk over every principal: see [`Table::scan`].
    pub fn scan(&self, from: u64) -> (Vec<(u64, Principal)>, Option<u64>) {
        let (keys, next) = self.directory.scan(from);
        (keys.into_iter().map(|(position, key)| (position, key.into())).collect(), next)
    }

    fn record(&self, key: &PrincipalKey) -> Record {
        self.directory.get(key).unwrap_or(Record::zeroed())
    }

    pub fn standing(&self, principal: Principal, now: Timestamp) -> Standing {
        self.record(&principal.into()).standing(now)
    }

    pub fn has_anything(&self, principal: Principal) -> bool {
        self.record(&principal.into()).has_blocks()
    }

    pub fn make_known(&mut self, principal: Principal) {
        let key = principal.into();
        let before = self.record(&key);
        let mut record = before;
        record.make_known();
        self.save_record(&key, &before, &record);
    }

    /// Counts cycles against a known user.
    pub fn spend(&mut self, user: Principal, cycles: u64, now: Timestamp) {
        self.directory.update(&user.into(), |record| record.spend(cycles, now));
    }

    fn save_record(&mut self, key: &PrincipalKey, before: &Record, record: &Record) {
        if record == before {
            return;
        }
        if record.is_needed() {
            self.directory.insert(key, record);
        } else {
            self.directory.remove(key);
        }
        let (was, is) = (u64::from(before.is_strangers()), u64::from(record.is_strangers()));
        if was != is {
            self.counts.update(|all| all.strangers = all.strangers + is - was);
        }
    }

    /// Loads an inbox as it stands at `retention.now`. Changes must end in [`OpenInbox::save`].
    pub fn load(&mut self, owner: Principal, retention: Retention) -> OpenInbox<'_> {
        let key = PrincipalKey::from(owner);
        let record = self.record(&key);
        let block = &self.arenas[Part::Index as usize].view(record.blocks[Part::Index as usize]);
        let header = if block.is_empty() { Header::zeroed() } else { read_record(&block, 0) };
        // With room for the row that may arrive.
        let mut entries = bytemuck::zeroed_vec::<Entry>(header.rows() as usize + 1);
        entries.pop();
        block.read(size_of::<Header>() as u64, bytemuck::cast_slice_mut(&mut entries));
        let mut inbox = Inbox::new(entries, header.last_stamp, retention);
        inbox.missed = header.missed();
        let loaded = (record, header);
        OpenInbox { store: self, key, loaded, record, header, purge_by: NEVER, inbox }
    }
}

/// One inbox, loaded. It borrows all of them, because changing it can move another's blocks.
pub struct OpenInbox<'a> {
    pub(super) store: &'a mut Inboxes,
    key: PrincipalKey,
    loaded: (Record, Header),
    record: Record,
    pub(super) header: Header,
    /// When a text that was written expires, in a row that outlives it.
    pub(super) purge_by: Timestamp,
    pub inbox: Inbox,
}

impl OpenInbox<'_> {
    pub fn standing(&self) -> Standing {
        self.record.standing(self.inbox.now())
    }

    pub fn make_known(&mut self) {
        self.record.make_known();
    }

    pub fn preferences(&self) -> Preferences {
        let block = &self.view(Part::Preferences);
        if block.is_empty() {
            return Preferences::default();
        }
        read_document(&block, 0).expect("stored preferences are missing")
    }

    pub fn set_preferences(&mut self, preferences: &Preferences) {
        self.record.arrive(self.inbox.now());
        self.edit(Part::Preferences, |block| {
            block.free();
            if *preferences != Preferences::default() {
                block.write(0, &document(preferences));
            }
        });
    }

    /// Notes that the due queue no longer lists this inbox under `period`.
    pub fn dequeued(&mut self, period: Period) {
        if same_list(self.header.queued_for, period) {
            self.header.queued_for = 0;
        }
    }

    pub fn save(mut self) {
        for id in self.inbox.take_removed().iter().filter_map(Entry::shared) {
            self.store.shared.release(id);
        }
        self.header.describe(&self.inbox);
        let is_empty = self.header.rows_and_missed == 0 && self.header.filled.count() == 0;
        // An empty index is kept until the clock passes its last stamp, so stamps never go back.
        if !is_empty || self.header.last_stamp >= self.inbox.now() {
            self.schedule(is_empty);
            self.write_index();
        } else {
            self.edit(Part::Index, |block| block.free());
        }
        self.store.save_record(&self.key, &self.loaded.0, &self.record);
        self.write_counts();
    }

    pub(super) fn has_unused_texts(&self) -> bool {
        let filled = self.header.filled.count() as usize;
        filled > 0
            && filled > self.inbox.entries().iter().filter(|entry| entry.has_own_text()).count()
    }

    fn schedule(&mut self, is_empty: bool) {
        let now = self.inbox.now();
        let is_untidy = is_empty || self.has_unused_texts();
        let due = if is_untidy { now } else { self.inbox.next_due().min(self.purge_by) };
        if due != NEVER {
            let queued = &mut self.header.queued_for;
            *queued = self.store.due.schedule(self.key.into(), *queued, due, now);
        }
    }

    fn write_index(&mut self) {
        let (header, entries) = (self.header, self.inbox.take_entries());
        self.edit(Part::Index, |block| {
            block.write(size_of::<Header>() as u64, bytemuck::cast_slice(&entries));
            write_record(&block, 0, &header);
        });
    }

    fn write_counts(&self) {
        let share = |header: &Header| {
            [(header.rows() > 0).into(), header.rows(), header.filled.count()].map(u64::from)
        };
        let (old, new) = (share(&self.loaded.1), share(&self.header));
        if old != new {
            self.store.counts.update(|all| {
                all.inboxes = all.inboxes + new[0] - old[0];
                all.rows = all.rows + new[1] - old[1];
                all.texts = all.texts + new[2] - old[2];
            });
        }
    }

    pub(super) fn view(&self, part: Part) -> Block<'_, PrincipalKey> {
        self.store.arenas[part as usize].view(self.record.blocks[part as usize])
    }

    pub(super) fn edit<R>(
        &mut self,
        part: Part,
        change: impl FnOnce(&Block<PrincipalKey>) -> R,
    ) -> R {
        let part = part as usize;
        let Inboxes { directory, arenas, .. } = &mut *self.store;
        let on_move = |other, to| directory.update(&other, |record| record.blocks[part] = to);
        arenas[part].edit(self.key, &mut self.record.blocks[part], on_move, change)
    }
}
