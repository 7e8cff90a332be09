use candid::{CandidType, Principal};
use serde::Deserialize;

use crate::{Level, QuietHours, Timestamp};

/// A token bucket: it holds `burst` tokens and gains `per_day` a day, evenly.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub burst: u32,
    pub per_day: u32,
}

/// What a producer may cause in a UTC day. An absent field keeps its value.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quota {
    /// Growth of the data in stable memory.
    pub bytes_per_day: Option<u64>,
    /// notify's own cycles, at the prices of a 13-node subnet.
    pub cycles_per_day: Option<u64>,
}

#[derive(CandidType, Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub bytes: u64,
    pub cycles: u64,
}

/// A principal that a producer's owner has named. It can send once it has accepted.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delegate {
    pub id: Principal,
    pub accepted: bool,
}

/// Registers or changes a producer. An absent field keeps its value.
#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct ProducerArgs {
    pub name: String,
    pub owner: Principal,
    pub level_cap: Option<Level>,
    pub rate: Option<Rate>,
    pub default_recipients: Option<Vec<Principal>>,
    pub quota: Option<Quota>,
    /// Ends every delegation and invitation, as after the owner's key was stolen.
    pub drop_delegates: Option<bool>,
}

impl ProducerArgs {
    pub fn new(name: impl Into<String>, owner: Principal) -> Self {
        Self {
            name: name.into(),
            owner,
            level_cap: None,
            rate: None,
            default_recipients: None,
            quota: None,
            drop_delegates: None,
        }
    }
}

#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Producer {
    pub name: String,
    pub owner: Principal,
    pub level_cap: Level,
    pub rate: Rate,
    pub default_recipients: Vec<Principal>,
    pub quota: Quota,
    pub used_today: Usage,
    /// Those who have accepted.
    pub delegates: u64,
    /// Events that reached an inbox, each counted once however many it reached.
    pub delivered: u64,
    /// Refusals for its rate or its quota.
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
    /// Producers' new data is refused once this much is stored.
    pub capacity_bytes: Option<u64>,
    /// What the updates of one known user may cost in a UTC day.
    pub user_cycles_per_day: Option<u64>,
    /// The same for all strangers together: the principals that no producer knows.
    pub stranger_cycles_per_day: Option<u64>,
    /// How many strangers may have preferences.
    pub stranger_places: Option<u64>,
    /// Producers to register unless they exist, in the argument of an install or an upgrade only.
    pub producers: Option<Vec<ProducerArgs>>,
}
