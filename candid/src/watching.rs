use candid::{CandidType, Principal};
use serde::Deserialize;

use crate::Timestamp;

/// Canisters whose cycles are watched together, and who is warned.
#[derive(CandidType, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Project {
    pub id: String,
    pub name: String,
    pub admins: Vec<Principal>,
    pub canisters: Vec<Principal>,
    pub billing_link: Option<String>,
    /// A canister whose `canister_status` answers for these, such as a blackhole or an SNS root.
    pub status_proxy: Option<Principal>,
    /// Cycles above the freezing limit at which a canister counts as dry; 165B unless set.
    pub reserve: Option<u128>,
}

/// A canister's cycles at one sample.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Balance {
    pub at: Timestamp,
    pub cycles: u128,
}

#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct CanisterRunway {
    pub id: Principal,
    pub cycles: Option<u128>,
    pub burn_per_day: Option<u128>,
    /// When it is projected to be down to its reserve. Absent for one that pays nothing.
    pub dry_at: Option<Timestamp>,
    pub sampled_at: Option<Timestamp>,
    /// Why the last poll failed.
    pub error: Option<String>,
    /// The last week's samples, oldest first. Only `runway` gives them.
    pub balances: Option<Vec<Balance>>,
}

#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Runway {
    pub project: Project,
    pub canisters: Vec<CanisterRunway>,
    /// The earliest `dry_at` of the project's canisters.
    pub dry_at: Option<Timestamp>,
}
