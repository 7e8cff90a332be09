//! Passes a producer's calls on to notify, keeps a record of them, and spoils the replies.

use std::cell::{Cell, RefCell};

use candid::Principal;
use ic_cdk::api::{canister_self, msg_arg_data, msg_reject, msg_reply, time};
use ic_cdk::call::Call;
use ic_cdk::{init, query, update};
use notify_types::{Done, Error};

/// A call's method, time and size in bytes.
type Record = (String, u64, u64);

thread_local! {
    static NOTIFY: Cell<Principal> = const { Cell::new(Principal::anonymous()) };
    static FAULT: RefCell<String> = RefCell::default();
    static CALLS: RefCell<Vec<Record>> = RefCell::default();
}

#[init]
fn init(notify: Principal) {
    NOTIFY.set(notify);
}

/// What becomes of replies: "lose", "lose every other", "garble", "hold", or "" for nothing.
/// With "at capacity", calls are refused here.
#[update]
fn set_fault(fault: String) {
    FAULT.set(fault);
}

#[query]
fn calls() -> Vec<Record> {
    CALLS.with_borrow(Clone::clone)
}

async fn pass_on(method: &str, arg: Vec<u8>) {
    let number = CALLS.with_borrow_mut(|calls| {
        calls.push((method.into(), time(), arg.len() as u64));
        calls.len()
    });
    let fault = || FAULT.with_borrow(Clone::clone);
    if fault() == "at capacity" {
        let refusal: Done = Err(Error::AtCapacity { what: "the go-between".into() });
        return msg_reply(candid::encode_one(refusal).unwrap());
    }
    let reply = Call::unbounded_wait(NOTIFY.get(), method).take_raw_args(arg).await;
    while fault() == "hold" {
        // Whatever it answers, the management canister takes a round to do so.
        let _ = Call::unbounded_wait(Principal::management_canister(), "canister_status")
            .with_arg(Target { canister_id: canister_self() })
            .await;
    }
    match (reply, fault().as_str()) {
        (Err(error), _) => msg_reject(error.to_string()),
        (_, "lose") => msg_reject("lost"),
        (_, "lose every other") if number % 2 == 1 => msg_reject("lost"),
        (_, "garble") => msg_reply(b"not Candid"),
        (Ok(reply), _) => msg_reply(reply),
    }
}

#[derive(candid::CandidType)]
struct Target {
    canister_id: Principal,
}

macro_rules! pass_on {
    ($($method:ident)*) => {$(
        #[update(manual_reply = true)]
        async fn $method() {
            pass_on(stringify!($method), msg_arg_data()).await;
        }
    )*};
}

pass_on!(append_batch fan_out retract add_members remove_members delete_topic);
