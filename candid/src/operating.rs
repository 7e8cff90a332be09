use candid::{CandidType, Principal};
use serde::Deserialize;

use crate::{Level, QuietHours, Timestamp};

/// A token bucket: it holds `burst` tokens and gains `per_day` a day, evenly.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub burst: u32,
    pub per_day: u32,
}

/// Registers or changes a producer. An absent field keeps its value.
#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct ProducerArgs {
    pub name: String,
    pub owner: Principal,
    pub level_cap: Option<Level>,
    pub rate: Option<Rate>,
    pub default_recipients: Option<Vec<Principal>>,
}

impl ProducerArgs {
    pub fn new(name: impl Into<String>, owner: Principal) -> Self {
        Self { name: name.into(), owner, level_cap: None, rate: None, default_recipients: None }
    }
}

#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Producer {
    pub name: String,
    pub owner: Principal,
    pub level_cap: Level,
    pub rate: Rate,
    pub default_recipients: Vec<Principal>,
    pub delegates: u64,
    /// Events that passed the gate, each counted once however many recipients it had.
    pub delivered: u64,
    /// Events that the rate limit refused.
    pub suppressed: u64,
    /// When an event last reached the rate limit, whether or not it got through.
    pub last_seen: Option<Timestamp>,
}

/// How often a caller was refused for one reason. It never holds an event's text.
#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Reject {
    pub caller: Principal,
    pub reason: String,
    pub count: u64,
    pub last_at: Timestamp,
}

/// The install argument, and what `update_settings` takes. An absent field keeps its value.
#[derive(CandidType, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub operators: Option<Vec<Principal>>,
    /// Who gets the canister's own notices; the operators while it is empty.
    pub alert_recipients: Option<Vec<Principal>>,
    /// Rows in an inbox. It can be set at install only.
    pub max_rows: Option<u32>,
    pub read_retention_days: Option<u32>,
    /// A window with equal ends removes it.
    pub default_quiet_hours: Option<QuietHours>,
    pub runway_thresholds_days: Option<Vec<u32>>,
}
