use candid::Principal;
use notify_types::Timestamp;
use serde::{Deserialize, Serialize};

use super::preferences::Window;

/// The operators' settings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    pub operators: Vec<Principal>,
    pub alert_recipients: Vec<Principal>,
    pub max_rows: u32,
    pub read_retention_days: u32,
    /// Rows read up to this time were gone when retention last changed, and stay gone.
    pub gone_if_read_by: Timestamp,
    pub default_quiet_hours: Option<Window>,
    /// Highest first.
    pub runway_thresholds_days: Vec<u32>,
    pub capacity_bytes: u64,
    pub user_cycles_per_day: u64,
    pub stranger_cycles_per_day: u64,
    pub stranger_places: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            operators: Vec::new(),
            alert_recipients: Vec::new(),
            max_rows: 50,
            read_retention_days: 7,
            gone_if_read_by: 0,
            default_quiet_hours: None,
            runway_thresholds_days: vec![30, 14, 3],
            capacity_bytes: 100 << 30,
            // An update costs about 7M, so these are some 1,400 and 140,000 of them.
            user_cycles_per_day: 10_000_000_000,
            stranger_cycles_per_day: 1_000_000_000_000,
            stranger_places: 1_000_000,
        }
    }
}

impl Config {
    /// Who gets the canister's own notices.
    pub fn who_is_alerted(&self) -> Vec<Principal> {
        let Self { alert_recipients, operators, .. } = self;
        if alert_recipients.is_empty() { operators.clone() } else { alert_recipients.clone() }
    }
}
