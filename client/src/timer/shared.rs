//! The outbox's timer, as one among the canister's own in ic-cdk-timers.

use std::time::Duration;

use ic_cdk::api;
use notify_types::Timestamp;

use crate::pump;

/// The library calls the canister when a timer fires, and its callback is not safe across an upgrade.
pub const WAITS_FOR_A_REPLY: bool = true;

/// Has [`pump::on_timer`] called at `due`, or [`pump::on_failed_timer`] if that traps.
pub fn set(due: Timestamp) {
    let unfinished = Unfinished(due);
    ic_cdk_timers::set_timer(Duration::from_nanos(due.saturating_sub(api::time())), async move {
        std::mem::forget(unfinished);
        pump::on_timer(due);
    });
}

/// ic-cdk-timers does not retry a task that trapped, or that met a stopping canister. It drops the
/// task, and this with it.
struct Unfinished(Timestamp);

impl Drop for Unfinished {
    fn drop(&mut self) {
        pump::on_failed_timer(self.0);
    }
}
