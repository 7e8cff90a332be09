//! The limits of the interface. Past one, the answer is `Invalid` or `AtCapacity`, unless the
//! limit says that text is cut.

use std::ops::RangeInclusive;

/// An event's `kind`, a producer's name, a project's id.
pub const NAME_BYTES: usize = 64;
/// A `subject_ref`, a topic, a project's name, an `idempotency_key`.
pub const REFERENCE_BYTES: usize = 128;
/// A longer title is cut.
pub const TITLE_BYTES: usize = 256;
/// A longer `body` or `tally_body` is cut.
pub const BODY_BYTES: usize = 4096;
pub const LINK_BYTES: usize = 2048;
pub const DATA_PAIRS: usize = 16;
/// The keys and values of `data` together.
pub const DATA_BYTES: usize = 2048;

/// Items in `append_batch`, and operations that one `submit` answers.
pub const BATCH_ITEMS: usize = 1000;
/// The platform's limit on a message, and on a replicated reply.
pub const MESSAGE_BYTES: usize = 2 * 1024 * 1024;
/// Recipients, members or delegates in one call.
pub const PRINCIPALS_PER_CALL: usize = 10_000;
pub const IDS_PER_CALL: usize = 1000;
/// Items in one page of rows, members, projects or producers.
pub const PAGE_ITEMS: usize = 100;
pub const DEFAULT_PAGE_ROWS: usize = 20;

pub const UNFINISHED_JOBS_PER_PRODUCER: usize = 10_000;
pub const WATCHED_CANISTERS_PER_PRODUCER: usize = 10_000;
pub const MUTES: usize = 100;
/// Texts that a merged row keeps beside the one that it shows.
pub const EARLIER_TEXTS: usize = 8;
/// A project's admins and canisters; operators; alert and default recipients.
pub const PRINCIPALS_PER_LIST: usize = 100;
/// The (caller, reason) pairs that `rejects` lists.
pub const REJECTS: usize = 1000;

pub const MAX_ROWS: RangeInclusive<u32> = 10..=500;
pub const READ_RETENTION_DAYS: RangeInclusive<u32> = 1..=3650;
pub const CAPACITY_BYTES: RangeInclusive<u64> = 1 << 20..=112 << 30;
pub const USER_CYCLES_PER_DAY: RangeInclusive<u64> = 100_000_000..=60_000_000_000;
pub const RUNWAY_THRESHOLDS: usize = 8;
pub const RUNWAY_THRESHOLD_DAYS: RangeInclusive<u32> = 1..=365;
