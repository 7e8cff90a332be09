use bytemuck::{Pod, Zeroable};
use notify_types::{Level, Timestamp};

use super::ids::{ProducerId, SharedId};
use super::terms::{level_from_byte, level_to_byte};

const READ: u8 = 1;
const HELD: u8 = 2;
const MIXED: u8 = 4;
const EXPIRES_IN_PARTS: u8 = 8;
const WARNING: u8 = 16;

/// A row in its inbox's index: all that the rules need to know, without its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The serial of the event that began the row.
    pub id: u64,
    /// The serial of the event whose content the row shows.
    pub serial: u64,
    pub first_at: Timestamp,
    pub created_at: Timestamp,
    /// When it was read, or when it is released: a held row cannot be read.
    state_at: Timestamp,
    /// When the last of its texts expires.
    pub expires_at: Timestamp,
    /// A hash of the kind of the last event that it showed on arrival.
    pub kind: u32,
    /// Zero is none.
    shared: SharedId,
    pub count: u32,
    pub producer: ProducerId,
    /// A hash of the source. A match is only a hint, to be checked against the text.
    pub source: u32,
    /// The key of the row's text on the inbox's shelf. Zero is none.
    pub slot: u16,
    level: u8,
    flags: u8,
}

impl Entry {
    pub fn level(&self) -> Level {
        level_from_byte(self.level)
    }

    pub fn set_level(&mut self, level: Level) {
        self.level = level_to_byte(level);
    }

    pub fn read_at(&self) -> Option<Timestamp> {
        self.has(READ).then_some(self.state_at)
    }

    pub fn set_read(&mut self, at: Timestamp) {
        self.set(READ, true);
        self.state_at = at;
    }

    pub fn held_until(&self) -> Option<Timestamp> {
        self.has(HELD).then_some(self.state_at)
    }

    pub fn set_held_until(&mut self, until: Option<Timestamp>) {
        self.set(HELD, until.is_some());
        self.state_at = until.unwrap_or(0);
    }

    pub fn is_mixed(&self) -> bool {
        self.has(MIXED)
    }

    pub fn set_mixed(&mut self) {
        self.set(MIXED, true);
    }

    /// Whether one of its texts expires before the row does.
    pub fn expires_in_parts(&self) -> bool {
        self.has(EXPIRES_IN_PARTS)
    }

    pub fn set_expiries(&mut self, (first, last): (Timestamp, Timestamp)) {
        self.expires_at = last;
        self.set(EXPIRES_IN_PARTS, first < last);
    }

    /// Whether the watchdog sent it, in its producer's name.
    pub fn is_warning(&self) -> bool {
        self.has(WARNING)
    }

    pub fn set_warning(&mut self, is_warning: bool) {
        self.set(WARNING, is_warning);
    }

    /// Without one, its text is exactly that of every other such row with its serial.
    pub fn has_own_text(&self) -> bool {
        self.slot != 0
    }

    /// The shared text that has the row's content, if one does.
    pub fn shared(&self) -> Option<SharedId> {
        (self.shared != 0).then_some(self.shared)
    }

    pub fn set_shared(&mut self, id: Option<SharedId>) {
        self.shared = id.unwrap_or(0);
    }

    fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    fn set(&mut self, flag: u8, on: bool) {
        self.flags = if on { self.flags | flag } else { self.flags & !flag };
    }
}
