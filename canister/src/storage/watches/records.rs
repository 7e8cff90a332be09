//! What the watchdog stores. Field names are part of the layout; the rules are in `watchdog/`.

use bytemuck::{Pod, Zeroable};
use candid::Principal;
use notify_types::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::ProducerId;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WatchSummary {
    /// Sweeps are a whole number of hours after this, the time of the install.
    pub epoch: Timestamp,
    pub last_sweep_at: Timestamp,
    pub canisters: u64,
    pub unreadable: u64,
    /// Stored so that an upgrade can see it.
    pub polls_in_flight: u64,
    /// Canisters that an operator has assigned to a producer.
    pub assigned: u64,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct WatchedProject {
    pub producer: ProducerId,
    pub id: String,
    /// A serial, under which its canisters are stored.
    pub number: u64,
    pub name: String,
    pub admins: Vec<Principal>,
    pub canisters: Vec<Principal>,
    pub billing_link: Option<String>,
    pub proxy: Option<Principal>,
    pub reserve: Option<u128>,
    /// The hour, counted from the epoch, from which it is to be polled again.
    pub due_hour: u32,
    /// The date under which it is listed among the projects by runway.
    pub dry_at: Option<Timestamp>,
    pub alarms: Alarms,
}

impl WatchedProject {
    /// Whom to ask for its canisters' status.
    pub fn reader(&self) -> Principal {
        self.proxy.unwrap_or(Principal::management_canister())
    }
}

/// notify's watch on itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OwnWatch {
    pub track: Track,
    pub alarms: Alarms,
}

/// All that is known of one canister.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Track {
    pub outlook: Outlook,
    pub history: History,
}

/// What the last polls found.
#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Outlook {
    #[serde(rename = "s")]
    pub sample: Option<Sample>,
    #[serde(rename = "f")]
    pub failure: Option<Failure>,
}

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    #[serde(rename = "t")]
    pub at: Timestamp,
    #[serde(rename = "c")]
    pub cycles: u128,
    #[serde(rename = "b")]
    pub burn_per_day: u128,
    /// All ones is never.
    #[serde(rename = "d")]
    pub dry_at: Timestamp,
    /// The date if this sample turns out to have been a dip.
    #[serde(rename = "p")]
    pub dry_at_if_dip: Option<Timestamp>,
    #[serde(rename = "u")]
    pub topped_up: bool,
}

/// An unbroken run of failed polls.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    #[serde(rename = "t")]
    pub since: Timestamp,
    #[serde(rename = "c")]
    pub cause: String,
    /// When a poll was first refused because the canister had run out.
    #[serde(rename = "d")]
    pub dry_since: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    /// Oldest first, each later than the one before.
    pub points: Vec<Point>,
    /// How many of the oldest points were never read, but worked out from layout 1's falls.
    pub inferred: usize,
    /// Oldest first.
    pub rare_costs: Vec<RareCost>,
}

/// A balance, as it was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    /// Since 1970.
    pub second: u64,
    pub cycles: u128,
}

/// A cost that had nothing like it in its week.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct RareCost {
    /// When it was paid, in seconds since 1970.
    #[serde(rename = "t")]
    pub second: u64,
    #[serde(rename = "c")]
    pub cycles: u128,
    /// Seconds since the one like it before, if there was one.
    #[serde(rename = "p")]
    pub period: Option<u64>,
}

/// Which of a project's canisters are low, and what its admins have been told.
#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Alarms {
    #[serde(rename = "c")]
    pub raised: Vec<Alarm>,
    #[serde(rename = "r")]
    pub rows: Vec<Row>,
    /// The admins at the last review, while there are rows.
    #[serde(rename = "a")]
    pub admins: Vec<Principal>,
}

/// One canister has crossed one threshold.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alarm {
    #[serde(rename = "c")]
    pub canister: Principal,
    /// Zero is for a canister that is dry.
    #[serde(rename = "d")]
    pub days: u32,
    /// Whether it needs no more announcing.
    #[serde(rename = "n")]
    pub announced: bool,
    /// Taken back, but so narrowly that crossing the threshold again is no news.
    #[serde(rename = "m")]
    pub muffled: bool,
    /// Since when runway has been above the threshold.
    #[serde(rename = "a", default, skip_serializing_if = "Option::is_none")]
    pub above_since: Option<Timestamp>,
    /// Since when it has been above by a margin.
    #[serde(rename = "w", default, skip_serializing_if = "Option::is_none")]
    pub well_above_since: Option<Timestamp>,
}

/// What a row is about. A project has one row at most for each.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matter {
    #[serde(rename = "d")]
    Threshold(u32),
    #[serde(rename = "u")]
    Unreadable,
}

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    #[serde(rename = "m")]
    pub matter: Matter,
    /// False once it is to be taken back.
    #[serde(rename = "s")]
    pub stands: bool,
    /// Bit n is set while the inbox of [`Alarms::admins`]`[n]` is not up to date.
    #[serde(rename = "o")]
    pub owed: u128,
    /// It names a canister that has recovered.
    #[serde(rename = "x")]
    pub outdated: bool,
    /// The earliest time for sending it again as a reminder, or with other canisters.
    #[serde(rename = "t")]
    pub next_at: Timestamp,
}
