use std::fmt::Debug;

use notify_tests::{Caller, START, World};
use notify_types::{Error, ProducerArgs, Quota, Timestamp};

use super::producer_args;

/// The end of the UTC day on which a world starts.
pub const MIDNIGHT: Timestamp = START + 12 * 3600 * 1_000_000_000;

pub fn bytes_a_day(bytes: u64) -> Quota {
    Quota { bytes_per_day: Some(bytes), cycles_per_day: None }
}

pub fn cycles_a_day(cycles: u64) -> Quota {
    Quota { bytes_per_day: None, cycles_per_day: Some(cycles) }
}

/// Registers or changes a producer, and calls as its owner.
pub fn set_quota<'w>(world: &'w World, name: &str, quota: Quota) -> Caller<'w> {
    world.register_with(ProducerArgs { quota: Some(quota), ..producer_args(name) })
}

/// Checks that the answer names this quota, and says to retry at [`MIDNIGHT`].
#[track_caller]
pub fn assert_over_quota<T: Debug>(answer: Result<T, Error>, name: &str) {
    let Err(Error::RateLimited { retry_at, quota, .. }) = answer else {
        panic!("expected the quota {name} to be used up, got {answer:?}")
    };
    assert_eq!((quota.as_deref(), retry_at), (Some(name), MIDNIGHT));
}

/// A subject far past its limit. As ingress its bytes cost 800M cycles, and take no time to run.
pub fn dear_subject() -> String {
    "x".repeat(400_000)
}
