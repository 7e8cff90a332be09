//! `canister_status` calls, and what they cost.

use candid::{CandidType, Principal};
use ic_cdk::api::{cost_call, instruction_counter};
use ic_cdk::call::{Call, CallFailed, CallRejected, Response};

use crate::watchdog::status::{self, Reading, Unread};
use crate::watchdog::units::Cycles;

const METHOD: &str = "canister_status";
/// Ample for a proxy on a second subnet to ask a third. Stopping notify waits no longer than this.
const WAIT_SECONDS: u32 = 60;
const ARGUMENT_BYTES: u64 = 64;

/// What a call holds of the liquid balance while it is in flight: about 42B, or nothing where
/// cycles are not paid.
pub fn deposit() -> Cycles {
    cost_call(METHOD.len() as u64, ARGUMENT_BYTES)
}

pub struct Answer(Result<Response, CallRejected>);

/// Asks `reader` for the status of `canister`. Gives nothing if the call could not be made.
pub async fn ask(reader: Principal, canister: Principal) -> Option<Answer> {
    #[derive(CandidType)]
    struct Argument {
        canister_id: Principal,
    }
    let call = Call::bounded_wait(reader, METHOD).change_timeout(WAIT_SECONDS);
    match call.with_arg(Argument { canister_id: canister }).await {
        Ok(reply) => Some(Answer(Ok(reply))),
        Err(CallFailed::CallRejected(reject)) => Some(Answer(Err(reject))),
        Err(CallFailed::InsufficientLiquidCycleBalance(_) | CallFailed::CallPerformFailed(_)) => {
            None
        }
    }
}

impl Answer {
    pub fn read(
        &self,
        reader: Principal,
        canister: Principal,
        reserve: Cycles,
    ) -> Result<Reading, Unread> {
        match &self.0 {
            Ok(reply) => status::read_reply(reply, reserve),
            Err(reject) => Err(status::read_reject(
                reader,
                canister,
                reject.raw_reject_code(),
                reject.reject_message(),
            )),
        }
    }

    /// What the poll has cost so far, at the prices of a subnet of 13 nodes.
    pub fn cycles(&self) -> u64 {
        const CALL_AND_CALLBACK: u64 = 5_260_000;
        const BYTE: u64 = 1000;
        let bytes = self
            .0
            .as_ref()
            .map_or_else(|reject| reject.reject_message().len(), |reply| reply.len());
        CALL_AND_CALLBACK + BYTE * (ARGUMENT_BYTES + bytes as u64) + instruction_counter()
    }
}
