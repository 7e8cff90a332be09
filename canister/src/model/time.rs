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

/// 2020-01-01. An earlier time was surely given in the wrong unit, or as a duration.
pub const EARLIEST_MEANT: Timestamp = 1_577_836_800 * SECOND;

/// UTC days since 1970.
pub fn day_of(time: Timestamp) -> u32 {
    (time / DAY) as u32
}
