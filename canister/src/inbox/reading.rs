//! What a reader sees and may change.

use notify_types::{Change, Timestamp};

use super::rows::Inbox;
use crate::model::Entry;

fn is_visible(entry: &Entry) -> bool {
    entry.held_until().is_none()
}

fn is_unread(entry: &Entry) -> bool {
    is_visible(entry) && entry.read_at().is_none()
}

fn was_seen(entry: &Entry, seen_up_to: Option<Timestamp>) -> bool {
    is_visible(entry) && seen_up_to.is_none_or(|seen| entry.created_at <= seen)
}

impl Inbox {
    pub fn unread(&self) -> u32 {
        self.entries.iter().filter(|entry| is_unread(entry)).count() as u32
    }

    /// The visible rows older than the cursor, newest first. The cursor is a `created_at`: rows
    /// only ever move up, so a walk repeats none, and it needs no row to be there.
    pub fn older_than(
        &self,
        cursor: Option<Timestamp>,
        unread_only: bool,
    ) -> impl Iterator<Item = &Entry> {
        let shown = if unread_only { is_unread } else { is_visible };
        let older = move |entry: &Entry| cursor.is_none_or(|cursor| entry.created_at < cursor);
        self.entries.iter().rev().filter(move |entry| older(entry) && shown(entry))
    }

    pub fn mark_read(
        &mut self,
        chosen: impl Fn(u64) -> bool,
        seen_up_to: Option<Timestamp>,
    ) -> Change {
        let (now, mut changed) = (self.now(), 0);
        for entry in &mut self.entries {
            if is_unread(entry) && was_seen(entry, seen_up_to) && chosen(entry.id) {
                entry.set_read(now);
                changed += 1;
            }
        }
        Change { changed, unread: self.unread() }
    }

    /// The count of missed rows stays while there is news that the reader has not seen, since some
    /// may have been lost after they looked.
    pub fn mark_all_read(&mut self, seen_up_to: Option<Timestamp>) -> Change {
        let change = self.mark_read(|_| true, seen_up_to);
        if change.unread == 0 {
            self.missed = 0;
        }
        change
    }

    pub fn dismiss(
        &mut self,
        chosen: impl Fn(u64) -> bool,
        seen_up_to: Option<Timestamp>,
    ) -> Change {
        let changed = self.remove_where(|entry| was_seen(entry, seen_up_to) && chosen(entry.id));
        Change { changed, unread: self.unread() }
    }

    pub fn clear_read(&mut self) -> Change {
        let changed = self.remove_where(|entry| entry.read_at().is_some());
        Change { changed, unread: self.unread() }
    }
}
