//! Which row goes when an inbox is full.

use std::cmp::Reverse;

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

/// Rows that are alike in some way.
#[derive(Clone, Copy)]
struct Group {
    oldest: usize,
    size: usize,
}

/// The oldest row of the most numerous kind, at the lowest level, of the producer with most rows:
/// a flood pushes out its own rows before anyone else's.
fn loudest(entries: &[Entry]) -> Option<usize> {
    // The watchdog's rows count as a producer of their own.
    let sender = |entry: &Entry| entry.producer << 1 | u32::from(entry.is_warning());
    let rows = entries.iter().enumerate().map(|(oldest, entry)| {
        ((entry.kind, sender(entry), entry.level()), Group { oldest, size: 1 })
    });
    let kinds = grouped(rows);
    let (loudest, _) =
        largest(grouped(kinds.iter().map(|&((_, sender, _), rows)| (sender, rows))))?;
    let its_kinds = || kinds.iter().copied().filter(|&((_, sender, _), _)| sender == loudest);
    let lowest = its_kinds().map(|((.., level), _)| level).min()?;
    let (_, rows) = largest(its_kinds().filter(|&((.., level), _)| level == lowest))?;
    Some(rows.oldest)
}

/// Joins the groups that have one key. They come, and stay, in the order of their oldest rows.
fn grouped<Key: Copy + Eq>(parts: impl Iterator<Item = (Key, Group)>) -> Vec<(Key, Group)> {
    let mut groups: Vec<(Key, Group)> = Vec::with_capacity(8);
    for (key, part) in parts {
        match groups.iter_mut().find(|(other, _)| *other == key) {
            Some((_, group)) => group.size += part.size,
            None => groups.push((key, part)),
        }
    }
    groups
}

/// A tie goes to the first.
fn largest<Key>(groups: impl IntoIterator<Item = (Key, Group)>) -> Option<(Key, Group)> {
    groups.into_iter().min_by_key(|(_, group)| Reverse(group.size))
}
