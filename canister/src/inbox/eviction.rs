//! Which row goes when an inbox is full.

use super::rows::Inbox;
use crate::model::Entry;

impl Inbox {
    /// Drops a row if the inbox holds more than `max_rows`, and returns it. Rows that are due have
    /// gone already.
    pub fn make_room(&mut self, max_rows: u32) -> Option<Entry> {
        if self.entries.len() <= max_rows as usize {
            return None;
        }
        let oldest_read = self.entries.iter().position(|entry| entry.read_at().is_some());
        let victim = self.entries.remove(oldest_read.or_else(|| loudest(&self.entries))?);
        self.missed += u32::from(oldest_read.is_none());
        self.removed.push(victim);
        Some(victim)
    }
}

/// The oldest row of the most numerous kind, at the lowest level, of the producer with most rows:
/// a flood pushes out its own rows before anyone else's.
fn loudest(entries: &[Entry]) -> Option<usize> {
    // The watchdog's rows count as a producer of their own.
    let sender = |entry: &Entry| entry.producer << 1 | u32::from(entry.is_warning());
    let loudest = sender(&entries[oldest_of_largest(entries.iter().map(sender).zip(0..))?]);
    let its_rows = || entries.iter().zip(0..).filter(|(entry, _)| sender(entry) == loudest);
    let level = its_rows().map(|(entry, _)| entry.level()).min()?;
    let lowest = its_rows().filter(|(entry, _)| entry.level() == level);
    oldest_of_largest(lowest.map(|(entry, index)| (entry.kind, index)))
}

/// Groups rows, given oldest first, by a key. A tie goes to the group with the oldest row.
fn oldest_of_largest(rows: impl Iterator<Item = (u32, usize)>) -> Option<usize> {
    struct Group {
        key: u32,
        oldest: usize,
        size: usize,
    }
    let mut groups: Vec<Group> = Vec::with_capacity(8);
    for (key, index) in rows {
        match groups.iter_mut().find(|group| group.key == key) {
            Some(group) => group.size += 1,
            None => groups.push(Group { key, oldest: index, size: 1 }),
        }
    }
    groups.iter().rev().max_by_key(|group| group.size).map(|group| group.oldest)
}
