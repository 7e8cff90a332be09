//! Calls whose callbacks are the table index -1, which no module has.

use candid::Principal;
use notify_replica::CanisterInstallMode::{Install, Upgrade};
use pocket_ic::{ErrorCode, PocketIc};

use crate::fixture::{Fixture, OWNER, count, deploy, module, pocket_ic};

/// `tell` calls `bump` on the canister named in its argument. `arm` has the timer do so.
const TELLS: &str = r#"
(data (i32.const 128) "bump")
(table funcref (elem $callback))
(func $callback (param i32) (i64.store (i32.const 0) (i64.const 1000)))
(func $tell (export "canister_global_timer")
  (call $call_new (i32.const 64) (i32.const 10) (i32.const 128) (i32.const 4)
    (i32.const -1) (i32.const -1) (i32.const -1) (i32.const -1))
  (drop (call $perform)))
(func (export "canister_update tell") (call $read_arg) (call $tell) (call $reply))
(func (export "canister_update tell_and_wait") (call $read_arg) (call $tell))
(func (export "canister_update arm") (call $read_arg) (call $fire_next_round) (call $reply))"#;

fn assert_unharmed(pic: &PocketIc, id: Principal) {
    assert_eq!(pic.fetch_canister_logs(id, Principal::anonymous()).unwrap(), []);
    pic.stop_canister(id, None).unwrap();
}

#[test]
fn neither_a_reply_nor_a_reject_runs_code_or_is_logged_or_holds_up_a_stop() {
    let pic = pocket_ic();
    let (caller, callee) = (deploy(&pic, TELLS), deploy(&pic, ""));
    let tell = || pic.update_call(caller, OWNER, "tell", callee.as_slice().to_vec()).unwrap();
    tell();
    assert_eq!(count(&pic, callee), 1);
    pic.stop_canister(callee, None).unwrap();
    tell();
    assert_eq!(count(&pic, caller), 0);
    assert_unharmed(&pic, caller);
}

#[test]
fn a_timer_can_call_its_own_canister() {
    let pic = pocket_ic();
    let id = deploy(&pic, TELLS);
    pic.update_call(id, OWNER, "arm", id.as_slice().to_vec()).unwrap();
    pic.tick();
    assert_eq!(count(&pic, id), 1);
    assert_unharmed(&pic, id);
}

#[test]
fn the_response_costs_its_bytes_and_an_execution_of_no_instructions() {
    let Fixture { mut subnet, id } = Fixture::new(TELLS);
    let callee = subnet.create(OWNER, 1 << 50);
    subnet.install(callee, OWNER, Install, &module(""), vec![]).unwrap();
    let before = subnet.balance(id).unwrap();
    subnet.update(id, OWNER, "tell", callee.as_slice().to_vec()).unwrap();

    let usage = subnet.take_usage(id).unwrap();
    assert_eq!((usage.messages, usage.instructions), (2, usage.longest));
    assert_eq!(usage.fees, 2 * 5_000_000 + 260_000 + 1_000 * (4 + 8));
    let spent = usage.fees + usage.ingress_fees + u128::from(usage.instructions);
    assert_eq!(before - subnet.balance(id).unwrap(), spent);
}

#[test]
fn a_caller_left_unanswered_hears_that_there_was_no_callback() {
    let Fixture { mut subnet, id } = Fixture::new(TELLS);
    let refusal = subnet.update(id, OWNER, "tell_and_wait", id.as_slice().to_vec()).unwrap_err();
    assert_eq!(refusal.error_code, ErrorCode::CanisterFunctionNotFound);
}

#[test]
fn a_response_that_comes_after_an_upgrade_leaves_the_new_heap_alone() {
    let mut canister = Fixture::new(TELLS);
    // The management canister answers a round later, if only to say that it has no such method.
    let to_management =
        TELLS.replace("(i32.const 64) (i32.const 10)", "(i32.const 0) (i32.const 0)");
    canister.install(Upgrade(None), &to_management).unwrap();
    canister.update("tell").unwrap();
    canister.install(Upgrade(None), TELLS).unwrap();
    canister.subnet.take_usage(canister.id).unwrap();

    canister.subnet.settle();
    let usage = canister.subnet.take_usage(canister.id).unwrap();
    assert_eq!((usage.messages, usage.instructions, canister.read("count")), (1, 0, 0));
}
