use candid::{CandidType, Principal};
use notify_types::Timestamp;
use serde::Deserialize;

/// How the outbox is doing. An entry is an event, a fan-out, a retraction or a change to a topic.
///
/// Counts last across upgrades, but for `given_up.not_started`; the two texts do not.
#[derive(CandidType, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// Where entries go. Absent until [`start`](crate::start) has run.
    pub notify: Option<Principal>,
    /// Entries that notify has yet to confirm.
    pub waiting: u64,
    /// The room that they take.
    pub used_bytes: u64,
    /// The room that there is.
    pub capacity_bytes: u64,
    /// Entries that notify has accepted.
    pub delivered: u64,
    /// Entries that will never arrive.
    pub given_up: GivenUp,
    /// The last of those, and why.
    pub last_given_up: Option<String>,
    /// Why the outbox is held up, while it is.
    pub held_up_by: Option<String>,
    /// When it tries again, while it is held up.
    pub retry_at: Option<Timestamp>,
}

/// Entries that were given up on, by cause.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GivenUp {
    /// There was no room.
    pub outbox_full: u64,
    /// They break one of notify's rules or limits.
    pub invalid: u64,
    /// They made notify trap each time, while it answered other calls.
    pub set_aside: u64,
    /// They were sent before [`start`](crate::start) had run.
    pub not_started: u64,
}
