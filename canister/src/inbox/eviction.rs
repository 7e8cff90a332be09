//! Which row goes when an inbox is full.

use super::Inbox;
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
        self.removed.push(victim);
        Some(victim)
    }
}

/// The oldest row of the most numerous kind, of the most numerous producer, at the lowest level:
/// a flood pushes out its own rows before anyone else's.
fn loudest(entries: &[Entry]) -> Option<usize> {
    let level = entries.iter().map(Entry::level).min()?;
    let lowest = || entries.iter().enumerate().filter(|(_, entry)| entry.level() == level);
    let oldest = oldest_of_largest(lowest().map(|(index, entry)| (entry.producer, index)))?;
    let of_producer = lowest().filter(|(_, entry)| entry.producer == entries[oldest].producer);
    oldest_of_largest(of_producer.map(|(index, entry)| (entry.kind, index)))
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
