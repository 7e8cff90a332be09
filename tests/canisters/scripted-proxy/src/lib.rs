//! A status proxy for tests of the watchdog. It answers for any canister at all, as it is told to:
//! well, late, or with nonsense.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use candid::{CandidType, Principal, encode_one};
use ic_cdk::api::{canister_self, msg_reject, msg_reply};
use ic_cdk::call::Call;
use ic_cdk::{query, update};
use serde::Deserialize;

#[derive(CandidType, Deserialize, Clone)]
enum Answer {
    /// Each canister has `cycles`, and as many more as the first four bytes of its id say.
    Status {
        cycles: u128,
        idle_per_day: u128,
    },
    Bytes(Vec<u8>),
    Reject(String),
}

#[derive(Default)]
struct State {
    answer: Option<Answer>,
    exceptions: BTreeMap<Principal, Answer>,
    holding: bool,
    open: BTreeSet<Principal>,
    asked: u64,
    overlaps: u64,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

#[derive(CandidType, Deserialize)]
struct StatusArgs {
    canister_id: Principal,
}

#[derive(CandidType)]
struct Status {
    cycles: u128,
    idle_cycles_burned_per_day: u128,
    settings: Settings,
}

#[derive(CandidType)]
struct Settings {
    freezing_threshold: u128,
}

/// Sets the answer to calls that arrive from now on.
#[update]
fn answer(answer: Answer) {
    STATE.with_borrow_mut(|state| state.answer = Some(answer));
}

/// Sets the answer about one canister, which [`answer`] does not change.
#[update]
fn answer_for(canister: Principal, answer: Answer) {
    STATE.with_borrow_mut(|state| state.exceptions.insert(canister, answer));
}

/// Keeps answers back, or lets them go.
#[update]
fn hold(holding: bool) {
    STATE.with_borrow_mut(|state| state.holding = holding);
}

/// How many calls have arrived, and how many of them while another about that canister was open.
#[query]
fn asked() -> (u64, u64) {
    STATE.with_borrow(|state| (state.asked, state.overlaps))
}

#[update(manual_reply)]
async fn canister_status(StatusArgs { canister_id }: StatusArgs) {
    let answer = STATE.with_borrow_mut(|state| {
        state.asked += 1;
        state.overlaps += u64::from(!state.open.insert(canister_id));
        state
            .exceptions
            .get(&canister_id)
            .or(state.answer.as_ref())
            .cloned()
            .expect("an answer was set")
    });
    while STATE.with_borrow(|state| state.holding) {
        // A call stays open only while it has one of its own in flight. This one takes a round.
        let wait = Call::unbounded_wait(Principal::management_canister(), "canister_status");
        wait.with_arg(StatusArgs { canister_id: canister_self() }).await.expect("its own status");
    }
    STATE.with_borrow_mut(|state| state.open.remove(&canister_id));
    match answer {
        Answer::Status { cycles, idle_per_day } => {
            let more = canister_id.as_slice().first_chunk().copied().map_or(0, u32::from_be_bytes);
            let status = Status {
                cycles: cycles + u128::from(more),
                idle_cycles_burned_per_day: idle_per_day,
                settings: Settings { freezing_threshold: 0 },
            };
            msg_reply(encode_one(status).expect("a status encodes"));
        }
        Answer::Bytes(bytes) => msg_reply(bytes),
        Answer::Reject(message) => msg_reject(message),
    }
}
