//! The outbox's calls, made so that a reply is harmless to a build that did not ask for it.
//!
//! The platform remembers a callback as an index into the module's function table, and one number
//! to pass it. ic-cdk passes a pointer into the heap, which dangles after an upgrade. Here the
//! number is a [`Ticket`], which points to nothing:
//!
//! - If the index still means our callback, that finds no call with this ticket, and does nothing.
//! - If it means a function of another type, or none, the platform traps, which changes nothing.
//! - If it means another function of one argument, such as a destructor, that function takes the
//!   ticket for a pointer. Tickets lie past the end of memory, so its first use of one traps.

#![allow(unsafe_code, reason = "ic-cdk has no call with a callback of one's own")]

use candid::Principal;
use ic_cdk::api;
use ic_cdk::call::{CallFailed, CallPerformFailed, CallRejected, InsufficientLiquidCycleBalance};

use crate::pump;

const TICKETS: u64 = 1 << 23;
/// 16 MiB below the last address, so that adding a field's offset to a ticket cannot wrap round.
const FIRST_TICKET: usize = usize::MAX - 2 * TICKETS as usize + 1;

/// Tells a call from those made before an upgrade, a reinstall or the load of a snapshot. It comes
/// from the canister's version, which each of those raises, as does each message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket(usize);

/// Makes a call that ends in [`pump::on_reply`], or in [`pump::on_trapped_reply`] if that traps.
///
/// The wait is always bounded. Only such a call may cross a cloud engine's boundary, and serials
/// make it harmless not to know whether one ran.
pub fn call(
    callee: Principal,
    method: &str,
    arg: &[u8],
    timeout_seconds: u32,
) -> Result<Ticket, CallFailed> {
    let available = api::canister_liquid_cycle_balance();
    let required = api::cost_call(method.len() as u64, arg.len() as u64);
    if available < required {
        return Err(InsufficientLiquidCycleBalance { available, required }.into());
    }
    let ticket = FIRST_TICKET + (api::canister_version() % TICKETS) as usize;
    // SAFETY: both callbacks are entry points, and are safe with any argument.
    unsafe {
        ic0::call_new(callee.as_slice(), method, on_response, ticket, on_response, ticket);
        ic0::call_on_cleanup(on_cleanup, ticket);
    }
    ic0::call_data_append(arg);
    ic0::call_with_best_effort_response(timeout_seconds);
    match ic0::call_perform() {
        0 => Ok(Ticket(ticket)),
        _ => Err(CallPerformFailed.into()),
    }
}

extern "C" fn on_response(ticket: usize) {
    pump::on_reply(Ticket(ticket), || match api::msg_reject_code() {
        0 => Ok(api::msg_arg_data()),
        code => Err(CallRejected::with_rejection(code, api::msg_reject_msg()).into()),
    });
}

extern "C" fn on_cleanup(ticket: usize) {
    pump::on_trapped_reply(Ticket(ticket));
}
