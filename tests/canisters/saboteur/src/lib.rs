//! Passes a producer's calls on to notify, keeps a record of them, and spoils them as it is told.

use std::cell::{Cell, RefCell};

use candid::{CandidType, Principal};
use ic_cdk::api::{canister_self, msg_reject, msg_reply, time};
use ic_cdk::call::Call;
use ic_cdk::{init, query, update};
use notify_types::{Error, Operation, SubmitResult};

thread_local! {
    static NOTIFY: Cell<Principal> = const { Cell::new(Principal::anonymous()) };
    static FAULT: RefCell<String> = RefCell::default();
    /// Each call's time, and how many operations it had.
    static CALLS: RefCell<Vec<(u64, u64)>> = RefCell::default();
}

#[init]
fn init(notify: Principal) {
    NOTIFY.set(notify);
}

/// | Fault | Effect |
/// |---|---|
/// | "hold request", "hold reply" | Keeps it until the fault is changed |
/// | "lose", "garble" | Spoils each reply |
/// | "lose every other" | Loses the reply to every other call that has operations |
/// | "answer one" | Passes on only the first operation, as notify may when its budget is spent |
/// | "at capacity", "over quota" | Refuses the first operation |
/// | "poison" | Traps on a call with an event of that kind |
/// | "trap on all" | Traps on a call with any operation |
#[update]
fn set_fault(fault: String) {
    FAULT.set(fault);
}

#[query]
fn calls() -> Vec<(u64, u64)> {
    CALLS.with_borrow(Clone::clone)
}

#[update(manual_reply = true)]
async fn submit(operations: Vec<Operation>, serials: Option<Vec<u64>>) {
    let (mut operations, mut serials) = (operations, serials);
    let with_operations = CALLS.with_borrow_mut(|calls| {
        calls.push((time(), operations.len() as u64));
        calls.iter().filter(|(_, operations)| *operations > 0).count()
    });
    let is_odd = !operations.is_empty() && with_operations % 2 == 1;
    let is_poison =
        |it: &Operation| matches!(it, Operation::Append { event, .. } if event.kind == "poison");
    hold_while("hold request").await;
    match fault().as_str() {
        "at capacity" => return refuse(Error::AtCapacity { what: "the saboteur".into() }),
        "over quota" => {
            let (retry_at, quota) = (time() + 86_400_000_000_000, Some("bytes_per_day".into()));
            return refuse(Error::RateLimited { retry_at, suppressed: 1, since: time(), quota });
        }
        "answer one" => {
            operations.truncate(1);
            serials.iter_mut().for_each(|serials| serials.truncate(1));
        }
        "poison" if operations.iter().any(is_poison) => trap().await,
        "trap on all" if !operations.is_empty() => trap().await,
        _ => {}
    }
    let call = Call::unbounded_wait(NOTIFY.get(), "submit").with_args(&(operations, serials));
    let reply = call.await;
    hold_while("hold reply").await;
    match (reply, fault().as_str()) {
        (Err(error), _) => msg_reject(error.to_string()),
        (_, "lose") => msg_reject("lost"),
        (_, "lose every other") if is_odd => msg_reject("lost"),
        (_, "garble") => msg_reply(b"not Candid"),
        (Ok(reply), _) => msg_reply(reply),
    }
}

fn fault() -> String {
    FAULT.with_borrow(Clone::clone)
}

fn refuse(error: Error) {
    let result: SubmitResult = Ok(vec![Err(error)]);
    msg_reply(candid::encode_one(result).unwrap());
}

/// Traps in a later message, so that the record of the call stays.
async fn trap() {
    _ = Call::unbounded_wait(canister_self(), "no such method").await;
    ic_cdk::trap("poisoned");
}

async fn hold_while(holding: &str) {
    #[derive(CandidType)]
    struct Target {
        canister_id: Principal,
    }
    while fault() == holding {
        // Whatever it answers, the management canister takes a round to do so.
        let call = Call::unbounded_wait(Principal::management_canister(), "canister_status");
        _ = call.with_arg(Target { canister_id: canister_self() }).await;
    }
}
