//! An inbox's rows, and what time does to them.

use notify_types::Timestamp;

use crate::model::time::DAY;
use crate::model::{Config, Entry, NEVER};

/// The time, and how long read rows last.
#[derive(Clone, Copy)]
pub struct Retention {
    pub now: Timestamp,
    read_lifetime: u64,
    /// Rows read up to this time are gone.
    pub read_cutoff: Timestamp,
}

impl Retention {
    pub fn at(now: Timestamp, config: &Config) -> Self {
        let read_lifetime = u64::from(config.read_retention_days) * DAY;
        let read_cutoff = now.saturating_sub(read_lifetime).max(config.gone_if_read_by);
        Self { now, read_lifetime, read_cutoff }
    }

    fn is_gone(&self, entry: &Entry) -> bool {
        entry.expires_at <= self.now || entry.read_at().is_some_and(|at| at <= self.read_cutoff)
    }

    fn gone_at(&self, entry: &Entry) -> Timestamp {
        entry.read_at().map_or(NEVER, |at| at + self.read_lifetime).min(entry.expires_at)
    }
}

/// An inbox at one instant.
pub struct Inbox {
    /// Ordered by `created_at`.
    pub(super) entries: Vec<Entry>,
    /// The latest `created_at` ever given here, which can be ahead of the clock.
    last_stamp: Timestamp,
    retention: Retention,
    pub(super) removed: Vec<Entry>,
    /// Unread rows lost for want of room since the reader marked all read.
    pub missed: u32,
}

impl Inbox {
    /// Brings stored entries up to date. The result depends on nothing but them and the time, so a
    /// query shows just what a later update will store, and no timer is needed.
    pub fn new(entries: Vec<Entry>, last_stamp: Timestamp, retention: Retention) -> Self {
        let mut inbox = Self { entries, last_stamp, retention, removed: Vec::new(), missed: 0 };
        // Releases come first, so that their stamps don't depend on what has expired since.
        inbox.release_due();
        inbox.remove_where(|entry| retention.is_gone(entry));
        inbox
    }

    pub fn now(&self) -> Timestamp {
        self.retention.now
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn last_stamp(&self) -> Timestamp {
        self.last_stamp
    }

    /// The place of the row that last arrived or coalesced.
    pub fn newest(&self) -> usize {
        self.entries.len() - 1
    }

    pub fn entry_mut(&mut self, index: usize) -> &mut Entry {
        &mut self.entries[index]
    }

    /// When the first of its rows will be gone.
    pub fn next_due(&self) -> Timestamp {
        self.entries.iter().map(|entry| self.retention.gone_at(entry)).min().unwrap_or(NEVER)
    }

    pub fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries)
    }

    /// The rows removed since it was loaded.
    pub fn take_removed(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.removed)
    }

    /// Returns how many rows were removed.
    pub fn remove_where(&mut self, mut goes: impl FnMut(&Entry) -> bool) -> u32 {
        let before = self.removed.len();
        self.removed.extend(self.entries.extract_if(.., |entry| goes(entry)));
        (self.removed.len() - before) as u32
    }

    /// Holds the held rows until another time, or with none releases them now.
    pub fn hold_until(&mut self, until: Option<Timestamp>) {
        let until = until.unwrap_or(self.now());
        for entry in self.entries.iter_mut().filter(|entry| entry.held_until().is_some()) {
            entry.set_held_until(Some(until));
        }
        self.release_due();
    }

    fn release_due(&mut self) {
        let now = self.now();
        let is_due = |entry: &mut Entry| entry.held_until().is_some_and(|until| until <= now);
        let mut due: Vec<Entry> = self.entries.extract_if(.., is_due).collect();
        due.sort_unstable_by_key(|entry| (entry.held_until(), entry.created_at));
        for mut entry in due {
            let until = entry.held_until().unwrap_or(now);
            entry.set_held_until(None);
            self.push(entry, until);
        }
    }

    /// Puts a row on top, stamped `at` or, where that would not be the latest stamp, just after.
    pub(super) fn push(&mut self, mut entry: Entry, at: Timestamp) -> &mut Entry {
        self.last_stamp = at.max(self.last_stamp + 1);
        entry.created_at = self.last_stamp;
        self.entries.push(entry);
        self.entry_mut(self.newest())
    }
}
