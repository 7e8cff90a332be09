//! The limits of an application subnet, and what it counts as instructions.

pub const SECOND: u64 = 1_000_000_000;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;
pub const PAGE: usize = 1 << 16;

/// Instructions for the first access to a page in a message, and again for the first write.
pub const PAGE_CHARGE: u64 = 80_000;
pub const UPDATE_INSTRUCTIONS: u64 = 40_000_000_000;
pub const CLEANUP_INSTRUCTIONS: u64 = UPDATE_INSTRUCTIONS / 20;
pub const QUERY_INSTRUCTIONS: u64 = 5_000_000_000;
pub const INSPECT_INSTRUCTIONS: u64 = 200_000_000;
pub const INSTALL_INSTRUCTIONS: u64 = 300_000_000_000;
pub const ROUND_INSTRUCTIONS: u64 = 2_000_000_000;
/// What each execution takes from its round besides its own instructions.
pub const SCHEDULING_INSTRUCTIONS: u64 = 2_000_000;

pub const MESSAGE_BYTES: u64 = 2 * MIB;
pub const QUERY_REPLY_BYTES: u64 = 3 * MIB;
pub const SAME_SUBNET_REQUEST_BYTES: u64 = 10 * MIB;
pub const STABLE_BYTES: u64 = 500 * GIB;
pub const QUEUED_CALLS: usize = 500;
pub const LONGEST_WAIT_SECONDS: u64 = 300;
pub const STOP_TIMEOUT: u64 = 300 * SECOND;

/// Idle fees are collected at the end of one round in this many.
pub const ROUNDS_BETWEEN_CHARGES: u64 = 50;
/// That round passes over a canister that paid less than this long ago.
pub const SHORTEST_CHARGED_SECONDS: u64 = 10;
