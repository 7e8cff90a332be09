//! Spans of the platform's clock, in nanoseconds.

use notify_types::Timestamp;

pub const SECOND: u64 = 1_000_000_000;
pub const MINUTE: u64 = 60 * SECOND;
pub const HOUR: u64 = 60 * MINUTE;
pub const DAY: u64 = 24 * HOUR;

/// The `expires_at` of what does not expire.
pub const NEVER: Timestamp = Timestamp::MAX;

/// The first whole number of `period`s since 1970 that is after `time`.
pub fn next_multiple(period: u64, time: Timestamp) -> Timestamp {
    (time / period + 1) * period
}
