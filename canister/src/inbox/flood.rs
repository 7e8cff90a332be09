//! Where an event goes: into a row that is there, or into a new one.

use std::ops::Range;

use bytemuck::Zeroable;
use notify_types::{Level, Timestamp};

use super::rows::Inbox;
use crate::model::{Entry, ProducerId, Terms};

/// Unread rows that one source may hold in an inbox.
const SOURCE_CAP: usize = 5;

/// What the rules need to know of an event.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub serial: u64,
    pub producer: ProducerId,
    /// Hashes, as in [`Entry`].
    pub source: u32,
    pub kind: u32,
    pub terms: Terms,
    pub is_warning: bool,
}

/// How a row's text compares with an event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    OtherSource,
    SameSource,
    SameSourceAndKind,
}

/// The row that takes an event, with what was loaded to compare it.
pub struct Home<T> {
    index: usize,
    /// The row is of another kind, and the source may hold no more.
    folds: bool,
    pub text: T,
}

impl Inbox {
    /// Finds the unread row that takes an event, among those whose serials are in `joinable`.
    /// Hashes choose the rows to look at, and `compare` has the last word, so a collision merges
    /// nothing.
    pub fn home_for<T>(
        &self,
        arrival: &Arrival,
        joinable: &Range<u64>,
        mut compare: impl FnMut(&Entry) -> (Likeness, T),
    ) -> Option<Home<T>> {
        let hinted = |(_, entry): &(usize, &Entry)| {
            entry.source == arrival.source
                && entry.producer == arrival.producer
                && entry.read_at().is_none()
                && entry.is_warning() == arrival.is_warning
                && joinable.contains(&entry.serial)
        };
        let candidates: Vec<(usize, &Entry)> =
            self.entries.iter().enumerate().filter(hinted).collect();
        // A mixed row may show another kind by now, if a text has expired.
        let may_match = |entry: &Entry| entry.kind == arrival.kind || entry.is_mixed();
        for &(index, entry) in candidates.iter().rev().filter(|(_, entry)| may_match(entry)) {
            if let (Likeness::SameSourceAndKind, text) = compare(entry) {
                return Some(Home { index, folds: false, text });
            }
        }
        if candidates.len() < SOURCE_CAP {
            return None;
        }
        let mut of_source: Vec<Home<T>> = Vec::new();
        for (index, entry) in candidates {
            if let (Likeness::SameSource, text) = compare(entry) {
                of_source.push(Home { index, folds: true, text });
            }
        }
        if of_source.len() < SOURCE_CAP { None } else { of_source.pop() }
    }

    /// Counts an event into its home, which shows the event `shown` and becomes the newest row.
    /// Returns the row as it was, and whether it is to show the new event instead.
    pub fn coalesce<T>(&mut self, home: &Home<T>, shown: u64, arrival: &Arrival) -> (Entry, bool) {
        let (before, level) = (self.entries.remove(home.index), arrival.terms.level);
        let shows = if home.folds { level >= before.level() } else { arrival.serial > shown };

        let entry = self.push(before, self.now());
        entry.count = entry.count.saturating_add(1);
        entry.set_level(level.max(before.level()));
        if home.folds {
            entry.set_mixed();
        }
        if level == Level::Urgent {
            entry.set_held_until(None);
        }
        if shows {
            entry.kind = arrival.kind;
        }
        (before, shows)
    }

    /// Starts a row, which becomes the newest. The inbox may then need [`Self::make_room`].
    pub fn start_row(&mut self, arrival: &Arrival, held_until: Option<Timestamp>) {
        let entry = self.push(Entry::zeroed(), self.now());
        (entry.id, entry.serial) = (arrival.serial, arrival.serial);
        entry.first_at = entry.created_at;
        entry.expires_at = arrival.terms.expires_at;
        entry.kind = arrival.kind;
        entry.count = 1;
        entry.producer = arrival.producer;
        entry.source = arrival.source;
        entry.set_level(arrival.terms.level);
        entry.set_held_until(held_until);
        entry.set_warning(arrival.is_warning);
    }
}
