use candid::Principal;
use notify_types::Timestamp;
use serde::{Deserialize, Serialize};

use super::preferences::Window;

/// The operators' settings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
