//! A test canister that does as it is told: it relays calls, burns cycles and reads the status of
//! the canisters that it controls.

use candid::{CandidType, Nat, Principal};
use ic_cdk::call::{Call, CallFailed};
use ic_cdk::update;
use serde::Deserialize;

/// Calls `method` with `arg` as it is, and answers with the reply's bytes or the reject.
#[update]
async fn relay(callee: Principal, method: String, arg: Vec<u8>) -> Result<Vec<u8>, (u32, String)> {
    match Call::unbounded_wait(callee, &method).take_raw_args(arg).await {
        Ok(reply) => Ok(reply.into_bytes()),
        Err(CallFailed::CallRejected(reject)) => {
            Err((reject.raw_reject_code(), reject.reject_message().to_owned()))
        }
        Err(failure) => ic_cdk::trap(failure.to_string()),
    }
}

/// Burns up to `cycles`, and answers with how many it burnt.
#[update]
fn burn(cycles: u128) -> u128 {
    ic_cdk::api::cycles_burn(cycles)
}

#[derive(CandidType, Deserialize)]
struct StatusArgs {
    canister_id: Principal,
}

/// What the ninegua blackhole passes on: there is no idle burn and no reserved cycles.
#[derive(CandidType, Deserialize)]
struct Status {
    status: RunState,
    settings: StatusSettings,
    module_hash: Option<Vec<u8>>,
    memory_size: Nat,
    cycles: Nat,
}

#[derive(CandidType, Deserialize)]
enum RunState {
    #[serde(rename = "running")]
    Running,
    #[serde(rename = "stopping")]
    Stopping,
    #[serde(rename = "stopped")]
    Stopped,
}

#[derive(CandidType, Deserialize)]
struct StatusSettings {
    controllers: Vec<Principal>,
    compute_allocation: Nat,
    memory_allocation: Nat,
    freezing_threshold: Nat,
}

#[update]
async fn canister_status(args: StatusArgs) -> Status {
    Call::unbounded_wait(Principal::management_canister(), "canister_status")
        .with_arg(args)
        .await
        .unwrap_or_else(|failure| ic_cdk::trap(failure.to_string()))
        .candid()
        .expect("the management canister's status")
}
