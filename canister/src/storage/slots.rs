use bytemuck::{Pod, Zeroable};

use crate::model::Entry;

/// A set of slots: the keys of an inbox's shelf, which count from 1.
/// 512 are enough for the largest inbox.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Slots([u64; 8]);

impl Slots {
    pub const ALL: Self = Self([u64::MAX; 8]);

    pub fn used_by(entries: &[Entry]) -> Self {
        let mut slots = Self::zeroed();
        entries
            .iter()
            .filter(|entry| entry.has_own_text())
            .for_each(|entry| slots.insert(entry.slot));
        slots
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn insert(&mut self, slot: u16) {
        self.0[usize::from((slot - 1) / 64)] |= 1 << ((slot - 1) % 64);
    }

    pub fn contains(&self, slot: u16) -> bool {
        self.0[usize::from((slot - 1) / 64)] & 1 << ((slot - 1) % 64) != 0
    }

    /// The lowest slot that is not in `other`.
    pub fn first_outside(&self, other: &Self) -> Option<u16> {
        let words = self.0.iter().zip(other.0).map(|(word, other)| word & !other);
        let (index, word) = words.enumerate().find(|&(_, word)| word != 0)?;
        Some(index as u16 * 64 + word.trailing_zeros() as u16 + 1)
    }
}
