//! The outbox's timer, in a canister that has no other use for the global timer.
//!
//! The global timer does no work itself, since a trap there would leave it unset. It sends the
//! canister a one-way call, which has no callback that could meet an upgrade.

#![allow(unsafe_code, reason = "ic-cdk has no attribute for this entry point")]

use std::cell::Cell;

use ic_cdk::api::{self, canister_self};
use ic_cdk::call::Call;
use notify_types::Timestamp;

use crate::{SECOND, pump};

pub const WAITS_FOR_A_REPLY: bool = false;

/// How long the call has, before it is taken to have trapped.
const PATIENCE: u64 = 10 * SECOND;

thread_local! {
    /// The time that was set, and whether its call has been sent.
    static TIMER: Cell<Option<(Timestamp, bool)>> = const { Cell::new(None) };
}

/// Has [`pump::on_timer`] called at `due`, or [`pump::on_failed_timer`] if that traps.
pub fn set(due: Timestamp) {
    TIMER.set(Some((due, false)));
    api::global_timer_set(due);
}

#[unsafe(export_name = "canister_global_timer")]
extern "C" fn on_global_timer() {
    ic_cdk::futures::internals::in_executor_context(|| match TIMER.take() {
        Some((due, false)) => {
            TIMER.set(Some((due, true)));
            api::global_timer_set(api::time() + PATIENCE);
            // A call that cannot be paid for is noticed as one that trapped is.
            _ = Call::unbounded_wait(canister_self(), "<notify-client> timer").oneway();
        }
        Some((due, true)) => pump::on_failed_timer(due),
        None => {}
    });
}

#[ic_cdk::update(name = "<notify-client> timer", hidden, manual_reply)]
fn on_call() {
    if api::msg_caller() != canister_self() {
        return api::msg_reject("only the canister itself may call this");
    }
    if let Some((due, true)) = TIMER.get() {
        TIMER.set(None);
        api::global_timer_set(0);
        pump::on_timer(due);
    }
    ic0::msg_reply();
}
