use bytemuck::{Pod, Zeroable};

/// Counters since the canister was installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Totals {
    pub appended: u64,
    pub held: u64,
    pub coalesced: u64,
    pub duplicate: u64,
    pub muted: u64,
    pub dropped: u64,
    pub retracted: u64,
    pub unread_evicted: u64,
    pub unauthorized: u64,
    pub invalid: u64,
    pub rate_limited: u64,
    pub at_capacity: u64,
    /// Slices of background work that made no progress.
    pub stalls: u64,
    pub over_quota: u64,
}

/// What guards the canister as a whole.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Guard {
    /// What strangers' updates have cost on `day`.
    pub stranger_cycles: u64,
    pub day: u32,
    /// The days on which operators were last told that storage, and strangers' places, were nearly
    /// full, and full.
    pub told_nearly_full: [u32; 2],
    pub told_full: [u32; 2],
    unused: u32,
}

impl Guard {
    pub fn stranger_cycles_on(&self, day: u32) -> u64 {
        if self.day == day { self.stranger_cycles } else { 0 }
    }
}
