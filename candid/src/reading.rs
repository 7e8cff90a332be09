use candid::{CandidType, Principal};
use serde::Deserialize;

use crate::{Level, Timestamp};

/// A row of an inbox: one event, or several that coalesced. All of its text is plain text.
#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Notification {
    pub id: u64,
    pub producer: String,
    pub kind: String,
    pub subject_ref: Option<String>,
    pub title: String,
    pub body: Option<String>,
    pub link: Option<String>,
    pub level: Level,
    /// The last 8 distinct actors, newest first.
    pub actors: Vec<Principal>,
    /// How many different actors the row has had. It is exact up to 100.
    pub actor_count: u32,
    pub data: Vec<(String, String)>,
    pub count: u32,
    /// How many texts `earlier` has for this row.
    pub earlier: u32,
    /// True once the per-source cap has folded another kind into the row.
    pub mixed: bool,
    pub first_at: Timestamp,
    /// The sort key: unique in the inbox, and refreshed when the row coalesces.
    pub created_at: Timestamp,
    pub read_at: Option<Timestamp>,
}

/// A text that a merged row holds and does not show.
#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Earlier {
    pub kind: String,
    pub title: String,
    pub body: Option<String>,
    pub link: Option<String>,
    pub level: Level,
    pub actor: Option<Principal>,
    pub data: Vec<(String, String)>,
    pub at: Timestamp,
}

#[derive(CandidType, Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PageArgs {
    /// The `next` of the page before.
    pub cursor: Option<u64>,
    /// 20 when absent, and clamped to 1..=100.
    pub limit: Option<u32>,
    pub unread_only: Option<bool>,
}

#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// Newest first.
    pub rows: Vec<Notification>,
    /// Absent on the last page.
    pub next: Option<u64>,
    /// Unread rows in the whole inbox.
    pub unread: u32,
    /// Unread rows that were pushed out of a full inbox, or did not fit, since all were marked read.
    pub missed: u32,
}

/// How many rows a call changed, and how many are unread after it.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub changed: u32,
    pub unread: u32,
}

/// `start` and `end` are "HH:MM"; `zone` is an IANA name.
#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct QuietHours {
    pub start: String,
    pub end: String,
    pub zone: String,
}

/// Matches an event when every field that is set matches. At least one must be set.
#[derive(CandidType, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Mute {
    pub producer: Option<String>,
    pub kind: Option<String>,
    pub subject_ref: Option<String>,
    pub actor: Option<Principal>,
}

#[derive(CandidType, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Preferences {
    /// The window in force: the caller's own, else the default.
    pub quiet_hours: Option<QuietHours>,
    pub mutes: Vec<Mute>,
}
