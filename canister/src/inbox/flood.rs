//! Where an event goes: into a row that is there, or into a new one.

use bytemuck::Zeroable;
use candid::Principal;
use notify_types::{Level, Timestamp};

use super::Inbox;
use crate::model::{Entry, ProducerId, Terms};

/// Unread rows that one source may hold in an inbox.
const SOURCE_CAP: usize = 5;
const ACTORS_KEPT: usize = 8;

/// What the rules need to know of an event.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub serial: u64,
    pub producer: ProducerId,
    /// Hashes, as in [`Entry`].
    pub source: u32,
    pub kind: u32,
    pub terms: Terms,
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
    /// Finds the unread row that takes an event. Hashes choose the rows to look at, and `compare`
    /// has the last word, so a collision merges nothing.
    pub fn home_for<T>(
        &self,
        arrival: &Arrival,
        mut compare: impl FnMut(&Entry) -> (Likeness, T),
    ) -> Option<Home<T>> {
        let hinted = |(_, entry): &(usize, &Entry)| {
            entry.source == arrival.source
                && entry.producer == arrival.producer
                && entry.read_at().is_none()
        };
        let candidates: Vec<(usize, &Entry)> =
            self.entries.iter().enumerate().filter(hinted).collect();
        for &(index, entry) in candidates.iter().filter(|(_, entry)| entry.kind == arrival.kind) {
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

    /// Counts an event into its home, which becomes the newest row. Returns the row as it was, and
    /// whether it is to show the event's content.
    pub fn coalesce<T>(&mut self, home: &Home<T>, arrival: &Arrival) -> (Entry, bool) {
        let before = self.entries.remove(home.index);
        let Terms { level, expires_at } = arrival.terms;
        let is_later = level == before.level() && arrival.serial > before.serial;
        let takes_content = level > before.level() || (is_later && !home.folds);

        let entry = self.push(before, self.now());
        entry.count = entry.count.saturating_add(1);
        entry.expires_at = entry.expires_at.max(expires_at);
        if home.folds {
            entry.set_mixed();
        }
        if level == Level::Urgent {
            entry.set_held_until(None);
        }
        if takes_content {
            (entry.serial, entry.kind) = (arrival.serial, arrival.kind);
            entry.set_level(level);
        }
        (before, takes_content)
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
    }
}

/// A row's last distinct actors, newest first, after an event by `actor`.
pub fn with_actor(actors: &[Principal], actor: Option<Principal>) -> Vec<Principal> {
    let others = actors.iter().copied().filter(|&other| Some(other) != actor);
    actor.into_iter().chain(others).take(ACTORS_KEPT).collect()
}
