//! The outbox as it is kept in the lent memory: a header, then a ring of entries.

mod batch;
mod entry;
mod ring;
#[cfg(test)]
mod tests;

use std::fmt::Display;

use candid::Principal;
use ic_stable_structures::Memory;
use notify_types::Error;
use serde::{Deserialize, Serialize};

pub use batch::{Batch, Request};
pub use entry::Entry;
use ring::{Extent, HEADER_BYTES, Ring, Slot};

use crate::{CallError, GivenUp, Status, log};

const MAGIC: &[u8] = b"notify-outbox";
const LAYOUT: u8 = 1;
const PAGE_BYTES: u64 = 64 * 1024;
/// Events may not use the last eighth of the room. A lost event is one missed row, but a lost
/// removal or retraction shows people what is no longer theirs to see.
const SPARE_DIVISOR: u64 = 8;

/// Follows the magic and the layout, in CBOR.
#[derive(Serialize, Deserialize)]
struct Header {
    ring: Extent,
    notify: Principal,
    counts: Counts,
}

#[derive(Serialize, Deserialize, Clone, Copy, Default)]
struct Counts {
    delivered: u64,
    full: u64,
    invalid: u64,
}

pub struct Outbox {
    ring: Ring,
    pub notify: Principal,
    counts: Counts,
    last_given_up: Option<String>,
}

/// What a call came to.
#[derive(Debug)]
pub struct Progress {
    /// The entries that left the outbox.
    pub settled: usize,
    /// Why the first of the others is still there.
    pub obstacle: Option<CallError>,
}

impl Outbox {
    /// Opens the outbox in `memory`, or makes one if the memory is blank, and sets `bytes` aside.
    pub fn open(
        memory: Box<dyn Memory>,
        notify: Option<Principal>,
        bytes: u64,
    ) -> Result<Self, String> {
        let header = match read_header(&*memory)? {
            Some(header) => header,
            None => Header {
                ring: Extent::default(),
                notify: notify.ok_or("a new outbox needs the id of the notify canister")?,
                counts: Counts::default(),
            },
        };
        let Header { ring: extent, notify: stored, counts } = header;
        let ring = Ring { memory, extent };
        let mut outbox = Self { ring, notify: stored, counts, last_given_up: None };
        outbox.configure(notify, bytes)?;
        Ok(outbox)
    }

    pub fn configure(&mut self, notify: Option<Principal>, bytes: u64) -> Result<(), String> {
        let missing = bytes.div_ceil(PAGE_BYTES).saturating_sub(self.ring.memory.size());
        if missing > 0 && self.ring.memory.grow(missing) < 0 {
            return Err(format!("the lent memory cannot grow to the capacity of {bytes} bytes"));
        }
        self.ring.resize(bytes - HEADER_BYTES);
        self.notify = notify.unwrap_or(self.notify);
        self.save();
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.ring.extent.records == 0
    }

    pub fn push(&mut self, mut entry: Entry) {
        let is_event = entry.event_mut().is_some();
        let spare = if is_event { self.ring.extent.capacity / SPARE_DIVISOR } else { 0 };
        match entry.store() {
            Ok(record) if self.ring.push(&record, spare) => {}
            Ok(_) => {
                self.counts.full += 1;
                self.give_up(&entry, "the outbox is full");
            }
            Err(error) => self.give_up_invalid(&entry, &error),
        }
        self.save();
    }

    /// The next call to make, of at most `window` entries. They stay until they are settled.
    pub fn next_batch(&mut self, window: usize) -> Option<(Batch, Request)> {
        loop {
            let slot = self.ring.slots().next()?;
            match Entry::load(&self.ring.record(slot)) {
                Ok(first) => return Some(batch::gather(&self.ring, slot, first, window)),
                Err(error) => {
                    self.give_up_invalid("an entry", &error);
                    self.ring.settle(slot);
                    self.ring.trim();
                    self.save();
                }
            }
        }
    }

    /// Takes out what notify accepted or will never accept. `reply` has an answer for each entry.
    pub fn settle(
        &mut self,
        batch: Batch,
        reply: Result<Vec<Result<(), Error>>, CallError>,
    ) -> Progress {
        let answers = match reply {
            Ok(answers) => answers,
            // With several entries it is not known which is at fault, until smaller calls show it.
            Err(CallError::Refused(error)) if batch.slots.len() == 1 => vec![Err(error)],
            Err(error) => return Progress { settled: 0, obstacle: Some(error) },
        };
        let mut progress = Progress { settled: 0, obstacle: None };
        for (slot, answer) in batch.slots.into_iter().zip(answers) {
            match answer {
                Ok(()) => self.counts.delivered += 1,
                Err(error @ Error::Invalid { .. }) => self.give_up_invalid(self.name(slot), &error),
                Err(error) => {
                    progress.obstacle.get_or_insert(CallError::Refused(error));
                    continue;
                }
            }
            self.ring.settle(slot);
            progress.settled += 1;
        }
        self.ring.trim();
        self.save();
        progress
    }

    pub fn status(&self) -> Status {
        let Counts { delivered, full, invalid } = self.counts;
        Status {
            notify: Some(self.notify),
            waiting: self.ring.extent.records,
            used_bytes: self.ring.extent.used,
            capacity_bytes: HEADER_BYTES + self.ring.extent.capacity,
            delivered,
            given_up: GivenUp { outbox_full: full, invalid, not_started: 0 },
            last_given_up: self.last_given_up.clone(),
            ..Status::default()
        }
    }

    fn name(&self, slot: Slot) -> String {
        Entry::load(&self.ring.record(slot)).map_or("an entry".into(), |entry| entry.to_string())
    }

    fn give_up_invalid(&mut self, entry: impl Display, error: &Error) {
        self.counts.invalid += 1;
        self.give_up(entry, error);
    }

    fn give_up(&mut self, entry: impl Display, cause: impl Display) {
        let loss = format!("gave up on {entry}: {cause}");
        log(&loss);
        self.last_given_up = Some(loss);
    }

    fn save(&self) {
        let header = Header { ring: self.ring.extent, notify: self.notify, counts: self.counts };
        let mut bytes = Vec::with_capacity(HEADER_BYTES as usize);
        bytes.extend(MAGIC);
        bytes.push(LAYOUT);
        ciborium::into_writer(&header, &mut bytes).expect("a Vec takes any write");
        self.ring.memory.write(0, &bytes);
    }
}

fn read_header(memory: &dyn Memory) -> Result<Option<Header>, String> {
    let mut bytes = [0; HEADER_BYTES as usize];
    if memory.size() > 0 {
        memory.read(0, &mut bytes);
    }
    match bytes.strip_prefix(MAGIC) {
        Some([LAYOUT, header @ ..]) => ciborium::from_reader(header)
            .map_err(|error| format!("the outbox's header is damaged: {error}")),
        Some(_) => Err("a later notify-client wrote this outbox".into()),
        None if bytes.iter().all(|byte| *byte == 0) => Ok(None),
        None => Err("the lent memory holds something else; lend one that nothing uses".into()),
    }
}
