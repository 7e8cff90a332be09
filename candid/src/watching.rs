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
}

#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct CanisterRunway {
    pub id: Principal,
    pub cycles: Option<u128>,
    pub burn_per_day: Option<u128>,
    /// When the canister is projected to be unable to run an update.
    pub dry_at: Option<Timestamp>,
    pub sampled_at: Option<Timestamp>,
    /// Why the last poll failed.
    pub error: Option<String>,
}

#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Runway {
    pub project: Project,
    pub canisters: Vec<CanisterRunway>,
    /// The earliest `dry_at` of the project's canisters.
    pub dry_at: Option<Timestamp>,
}
