//! The prices and limits of a 13-node application subnet.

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
pub const LONGEST_WAIT_SECONDS: u32 = 300;
pub const STOP_TIMEOUT: u64 = 300 * SECOND;

/// Idle fees are collected at the end of one round in this many.
pub const ROUNDS_BETWEEN_CHARGES: u64 = 50;
/// That round passes over a canister that paid less than this long ago.
pub const SHORTEST_CHARGED_SECONDS: u64 = 10;

pub const EXECUTION_FEE: u128 = 5_000_000;
pub const CALL_BYTE_FEE: u128 = 1_000;
/// Held from a call's start until its response, for the largest response and the longest callback.
pub const RESPONSE_RESERVE: u128 =
    CALL_BYTE_FEE * MESSAGE_BYTES as u128 + execution_fee(UPDATE_INSTRUCTIONS);

pub const fn execution_fee(instructions: u64) -> u128 {
    EXECUTION_FEE + instructions as u128
}

pub fn request_fee(bytes: u128) -> u128 {
    260_000 + CALL_BYTE_FEE * bytes
}

pub fn ingress_fee(bytes: usize) -> u128 {
    1_200_000 + 2_000 * bytes as u128
}

pub fn idle_fee(memory_bytes: u64, compute_percent: u64, seconds: u64) -> u128 {
    let seconds = u128::from(seconds);
    let storage = 317_500 * u128::from(memory_bytes) * seconds / u128::from(GIB);
    storage + (10_000 + 10_000_000 * u128::from(compute_percent)) * seconds
}
