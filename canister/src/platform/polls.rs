//! `canister_status` calls whose replies are harmless after an upgrade.
//!
//! The CDK's calls give the platform a pointer into the heap to call back with. If notify is
//! upgraded without being stopped, that pointer lands in a new heap: at worst in another poll,
//! which would take this canister's balance for its own. These calls give a ticket instead. A ticket
//! from before an upgrade matches no poll; and should a new build have another function at the
//! callback's place, the ticket read as an address lies outside the heap, which traps.

use std::cell::Cell;

use candid::{CandidType, Principal};

use super::sweeps;
use crate::watchdog::schedule::Ticket;
use crate::watchdog::status::{self, MAX_REPLY_BYTES, Reading, Unread};
use crate::watchdog::units::Cycles;

const METHOD: &str = "canister_status";
/// Ample for a proxy on a second subnet to ask a third. Stopping notify waits no longer than this.
const WAIT_SECONDS: u32 = 60;
const ARGUMENT_BYTES: u64 = 64;
const REJECT_BYTES: usize = 1024;
const BEYOND_THE_HEAP: usize = 0xF000_0000;
/// More than any one message issues.
const TICKETS_PER_MESSAGE: usize = 512;

thread_local! {
    static LAST_TICKET: Cell<usize> = const { Cell::new(0) };
}

/// Each message raises the canister's version, so this starts past every earlier ticket.
pub fn start() {
    LAST_TICKET.set((ic0::canister_version() as usize).wrapping_mul(TICKETS_PER_MESSAGE));
}

/// What a call holds of the liquid balance while it is in flight: about 42B.
pub fn deposit() -> Cycles {
    ic0::cost_call(METHOD.len() as u64, ARGUMENT_BYTES)
}

/// Asks `reader` for the status of `canister`, unless the queue between them is full. The ticket
/// comes back once, to [`sweeps::answered`] or, if that traps, to [`sweeps::trapped`].
pub fn ask(reader: Principal, canister: Principal) -> Option<Ticket> {
    #[derive(CandidType)]
    struct Argument {
        canister_id: Principal,
    }
    let argument =
        candid::encode_one(Argument { canister_id: canister }).expect("a principal encodes");
    LAST_TICKET.set(LAST_TICKET.get().wrapping_add(1));
    let ticket = LAST_TICKET.get() | BEYOND_THE_HEAP;
    // SAFETY: both functions are entry points that accept any number.
    unsafe {
        ic0::call_new(reader.as_slice(), METHOD, on_response, ticket, on_response, ticket);
        ic0::call_on_cleanup(on_cleanup, ticket);
    }
    ic0::call_data_append(&argument);
    ic0::call_with_best_effort_response(WAIT_SECONDS);
    (ic0::call_perform() == 0).then_some(Ticket(ticket))
}

extern "C" fn on_response(ticket: usize) {
    sweeps::answered(Ticket(ticket));
}

extern "C" fn on_cleanup(ticket: usize) {
    sweeps::trapped(Ticket(ticket));
}

/// The response that this message carries. Only as much is copied as a genuine one could need.
pub fn response(reader: Principal, canister: Principal) -> Result<Reading, Unread> {
    let code = ic0::msg_reject_code();
    if code == 0 {
        let mut reply = vec![0; ic0::msg_arg_data_size().min(MAX_REPLY_BYTES)];
        ic0::msg_arg_data_copy(&mut reply, 0);
        return status::read_reply(&reply);
    }
    let mut message = vec![0; ic0::msg_reject_msg_size().min(REJECT_BYTES)];
    ic0::msg_reject_msg_copy(&mut message, 0);
    Err(status::read_reject(reader, canister, code, &String::from_utf8_lossy(&message)))
}
