//! The outbox as it is kept in the lent memory: a header, then a ring of entries.
//!
//! notify does each serial once, so any resend is harmless. An entry's serial is at least the time
//! at which it was made, which keeps serials rising through a reinstall or the load of a snapshot.

mod entry;
mod ring;
#[cfg(test)]
mod tests;

use std::fmt::Display;

use candid::Principal;
use ic_stable_structures::Memory;
use notify_types::{Error, Operation, OperationResult, Timestamp};
use serde::{Deserialize, Serialize};

use entry::CALL_BYTES;
pub use entry::Entry;
use ring::{Extent, HEADER_BYTES, Ring, Span};

use crate::timer_calls::InFlight;
use crate::{GivenUp, Status, log};

const MAGIC: &[u8] = b"notify-outbox";
const LAYOUT: u8 = 2;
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
    #[serde(default, skip_serializing_if = "InFlight::is_never")]
    timers: InFlight,
}

#[derive(Serialize, Deserialize, Clone, Copy, Default)]
struct Counts {
    delivered: u64,
    full: u64,
    invalid: u64,
    #[serde(default)]
    aside: u64,
}

pub struct Outbox {
    ring: Ring,
    pub notify: Principal,
    counts: Counts,
    timers: InFlight,
    last_given_up: Option<String>,
}

/// The oldest entries, as the arguments of `submit`.
#[derive(Default)]
pub struct Batch {
    pub operations: Vec<Operation>,
    pub serials: Vec<u64>,
}

impl Outbox {
    /// Opens the outbox in `memory`, or makes one if the memory is blank, and sets `bytes` aside.
    pub fn open(
        memory: Box<dyn Memory>,
        notify: Option<Principal>,
        bytes: u64,
        now: Timestamp,
    ) -> Result<Self, String> {
        let header = match read_header(&*memory, now)? {
            Some(header) => header,
            None => Header {
                ring: Extent::default(),
                notify: notify.ok_or("a new outbox needs the id of the notify canister")?,
                counts: Counts::default(),
                timers: InFlight::default(),
            },
        };
        let Header { ring: extent, notify: stored, counts, timers } = header;
        let ring = Ring { memory, extent };
        let mut outbox = Self { ring, notify: stored, counts, timers, last_given_up: None };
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

    /// Returns what was stored before.
    pub fn note_timers(&mut self, timers: InFlight) -> InFlight {
        let before = std::mem::replace(&mut self.timers, timers);
        if before != timers {
            self.save();
        }
        before
    }

    pub fn is_empty(&self) -> bool {
        self.ring.extent.records == 0
    }

    pub fn used_bytes(&self) -> u64 {
        self.ring.extent.used
    }

    pub fn push(&mut self, mut entry: Entry, now: Timestamp) {
        let is_event = entry.event_mut().is_some();
        let spare = if is_event { self.ring.extent.capacity / SPARE_DIVISOR } else { 0 };
        match entry.store() {
            Ok(record) if self.ring.push(&record, now, spare) => {}
            Ok(_) => {
                self.counts.full += 1;
                self.give_up(&entry, "the outbox is full");
            }
            Err(error) => self.give_up_invalid(&entry, &error),
        }
        self.save();
    }

    /// As many of the first `most` entries as fit a call. They stay until they are settled.
    pub fn next_batch(&mut self, most: usize) -> Batch {
        loop {
            let (mut batch, mut bytes, mut unreadable) = (Batch::default(), 0, None);
            for span in self.ring.spans().take(most) {
                bytes += span.length as usize;
                if bytes > CALL_BYTES && !batch.serials.is_empty() {
                    break;
                }
                match Entry::load(&self.ring.record(span)) {
                    Ok(entry) => batch.operations.push(entry.into()),
                    Err(error) => {
                        unreadable = Some(error);
                        break;
                    }
                }
                batch.serials.push(span.serial);
            }
            match unreadable {
                Some(error) if batch.serials.is_empty() => self.settle(&[Err(error)]),
                _ => return batch,
            };
        }
    }

    /// Takes out the oldest entries, for as long as their `answers` are final. Returns how many.
    pub fn settle(&mut self, answers: &[OperationResult]) -> usize {
        let mut settled = 0;
        for answer in answers {
            let Some(span) = self.ring.spans().next() else { break };
            match answer {
                Ok(_) => self.counts.delivered += 1,
                Err(error @ Error::Invalid { .. }) => self.give_up_invalid(self.name(span), error),
                Err(_) => break,
            }
            self.ring.pop(span);
            settled += 1;
        }
        self.save();
        settled
    }

    /// Gives up the oldest entry, which makes notify trap.
    pub fn set_aside(&mut self, cause: &str) {
        let Some(span) = self.ring.spans().next() else { return };
        self.counts.aside += 1;
        self.give_up(self.name(span), cause);
        self.ring.pop(span);
        self.save();
    }

    pub fn status(&self) -> Status {
        let Counts { delivered, full, invalid, aside } = self.counts;
        Status {
            notify: Some(self.notify),
            waiting: self.ring.extent.records,
            used_bytes: self.ring.extent.used,
            capacity_bytes: HEADER_BYTES + self.ring.extent.capacity,
            delivered,
            given_up: GivenUp { outbox_full: full, invalid, set_aside: aside, not_started: 0 },
            last_given_up: self.last_given_up.clone(),
            ..Status::default()
        }
    }

    fn name(&self, span: Span) -> String {
        Entry::load(&self.ring.record(span)).map_or("an entry".into(), |entry| entry.to_string())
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
        let header = Header {
            ring: self.ring.extent,
            notify: self.notify,
            counts: self.counts,
            timers: self.timers,
        };
        let mut bytes = Vec::with_capacity(HEADER_BYTES as usize);
        bytes.extend(MAGIC);
        bytes.push(LAYOUT);
        ciborium::into_writer(&header, &mut bytes).expect("a Vec takes any write");
        self.ring.memory.write(0, &bytes);
    }
}

fn read_header(memory: &dyn Memory, now: Timestamp) -> Result<Option<Header>, String> {
    let mut bytes = [0; HEADER_BYTES as usize];
    if memory.size() > 0 {
        memory.read(0, &mut bytes);
    }
    match bytes.strip_prefix(MAGIC) {
        Some([layout @ 1..=LAYOUT, header @ ..]) => {
            let mut header: Header = ciborium::from_reader(header)
                .map_err(|error| format!("the outbox's header is damaged: {error}"))?;
            // Its events keep their keys, which cover any that arrived before they had serials.
            if *layout == 1 {
                header.ring.number_after(now);
            }
            Ok(Some(header))
        }
        Some(_) => Err("a later notify-client wrote this outbox".into()),
        None if bytes.iter().all(|byte| *byte == 0) => Ok(None),
        None => Err("the lent memory holds something else; lend one that nothing uses".into()),
    }
}
