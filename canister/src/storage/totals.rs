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
}
