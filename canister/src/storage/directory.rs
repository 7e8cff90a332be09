//! A principal's line in the directory: where its blocks are, and how it stands with notify.

use bytemuck::{Pod, Zeroable};
use notify_types::Timestamp;

use super::structures::arena::Extent;
use crate::model::time::{MINUTE, day_of};

/// A user's spending is stored in these, rounded up.
const CYCLES_A_UNIT: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub enum Part {
    Index,
    Texts,
    Preferences,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// A producer has sent to it, made it a member of a topic, or invited it.
    Known { cycles_today: u64 },
    /// `since` is the minute in which it first stored preferences, if it has any.
    Stranger { since: Option<Timestamp> },
}

/// A known principal's line outlives its inbox.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    pub blocks: [Extent; 3],
    is_known: u8,
    unused: [u8; 3],
    /// If known, a day in the high half and the units spent on it in the low. If not, the minute.
    mark: u32,
}

impl Record {
    pub fn has_blocks(&self) -> bool {
        self.blocks.iter().any(|block| !block.is_none())
    }

    pub fn is_needed(&self) -> bool {
        self.is_known != 0 || self.has_blocks()
    }

    /// Whether it takes one of the places that strangers have.
    pub fn is_strangers(&self) -> bool {
        self.is_known == 0 && self.has_blocks()
    }

    pub fn standing(&self, now: Timestamp) -> Standing {
        if self.is_known == 0 {
            let since = self.has_blocks().then(|| u64::from(self.mark) * MINUTE);
            return Standing::Stranger { since };
        }
        Standing::Known { cycles_today: u64::from(self.units_today(now)) * CYCLES_A_UNIT }
    }

    pub fn make_known(&mut self) {
        if self.is_known == 0 {
            (self.is_known, self.mark) = (1, 0);
        }
    }

    /// For a stranger who is about to store something.
    pub fn arrive(&mut self, now: Timestamp) {
        if !self.is_needed() {
            self.mark = (now / MINUTE) as u32;
        }
    }

    /// For a known user.
    pub fn spend(&mut self, cycles: u64, now: Timestamp) {
        let units = u16::try_from(cycles.div_ceil(CYCLES_A_UNIT)).unwrap_or(u16::MAX);
        self.mark = day_of(now) << 16 | u32::from(self.units_today(now).saturating_add(units));
    }

    fn units_today(&self, now: Timestamp) -> u16 {
        if (self.mark >> 16) as u16 == day_of(now) as u16 { self.mark as u16 } else { 0 }
    }
}
