use std::time::Duration;

use candid::Principal;
use pocket_ic::{ErrorCode, PocketIc, RejectCode, RejectResponse};

use crate::fixture::{Fixture, OWNER, count, deploy, number, pocket_ic};

/// Each update calls the canister named in its argument. `$report` answers with the reject code.
pub const CALLER: &str = r#"
(data (i32.const 128) "bumpspinnote")
(table funcref (elem $report $trap $cleanup $ignore $again))
(func $report (param i32) (call $answer (i64.extend_i32_u (call $reject_code))))
(func $trap (param i32) (i64.store (i32.const 0) (i64.const 1000)) unreachable)
(func $cleanup (param i32) (call $count))
(func $ignore (param i32))
(func $again (param i32) (call $count) (call $prepare (i32.const 0) (i32.const 4)) (drop (call $perform)))
(func $prepare (param $method i32) (param $callback i32)
  (call $call_new (i32.const 64) (i32.const 10) (i32.add (i32.const 128) (local.get $method)) (i32.const 4)
    (local.get $callback) (i32.const 0) (local.get $callback) (i32.const 0))
  (call $on_cleanup (i32.const 2) (i32.const 0)))
(func $send (param $method i32) (param $callback i32)
  (call $read_arg) (call $prepare (local.get $method) (local.get $callback)) (drop (call $perform)))
(func (export "canister_update call") (call $send (i32.const 0) (i32.const 0)))
(func (export "canister_update trap_in_callback") (call $send (i32.const 0) (i32.const 1)))
(func (export "canister_update never_answer") (call $send (i32.const 0) (i32.const 3)))
(func (export "canister_update spin") (call $send (i32.const 0) (i32.const 4)))
(func (export "canister_update wait_a_minute")
  (call $read_arg)
  (call $prepare (i32.const 4) (i32.const 0))
  (call $call_data (i32.const 64) (i32.const 10))
  (call $timeout (i32.const 60))
  (drop (call $perform)))
;; Calls until refused, numbering each call, and answers with how many went.
(func (export "canister_update flood")
  (call $read_arg)
  (loop $next
    (call $prepare (i32.const 8) (i32.const 3))
    (call $call_data (i32.const 0) (i32.const 8))
    (if (i32.eqz (call $perform)) (then (call $count) (br $next))))
  (call $answer (i64.load (i32.const 0))))
;; Counts a numbered call only if it comes in order.
(func (export "canister_update note")
  (call $read_arg)
  (if (i64.eq (i64.load (i32.const 64)) (i64.load (i32.const 0))) (then (call $count)))
  (call $reply))"#;

fn ask(pic: &PocketIc, id: Principal, method: &str, to: Principal) -> Result<u64, RejectResponse> {
    pic.update_call(id, OWNER, method, to.as_slice().to_vec()).map(number)
}

#[test]
fn a_callback_sees_the_reply_or_why_there_was_none() {
    let pic = pocket_ic();
    let (caller, callee) = (deploy(&pic, CALLER), deploy(&pic, ""));
    assert_eq!(ask(&pic, caller, "call", callee), Ok(0));
    assert_eq!(count(&pic, callee), 1);
    pic.stop_canister(callee, None).unwrap();
    assert_eq!(ask(&pic, caller, "call", callee), Ok(RejectCode::CanisterError as u64));
    pic.delete_canister(callee, None).unwrap();
    assert_eq!(ask(&pic, caller, "call", callee), Ok(RejectCode::DestinationInvalid as u64));
}

#[test]
fn cleanup_runs_only_after_a_callback_traps() {
    let pic = pocket_ic();
    let (caller, callee) = (deploy(&pic, CALLER), deploy(&pic, ""));
    let silence = ask(&pic, caller, "never_answer", callee).unwrap_err();
    assert_eq!((silence.error_code, count(&pic, caller)), (ErrorCode::CanisterDidNotReply, 0));
    let trap = ask(&pic, caller, "trap_in_callback", callee).unwrap_err();
    assert_eq!((trap.error_code, count(&pic, caller)), (ErrorCode::CanisterTrapped, 1));
}

#[test]
fn five_hundred_calls_can_queue_and_they_arrive_in_order() {
    let pic = pocket_ic();
    let (caller, callee) = (deploy(&pic, CALLER), deploy(&pic, CALLER));
    assert_eq!(ask(&pic, caller, "flood", callee), Ok(500));
    (0..3).for_each(|_| pic.tick());
    assert_eq!(count(&pic, callee), 500);
    assert_eq!(ask(&pic, caller, "flood", callee), Ok(1000));
}

#[test]
fn endless_calls_span_rounds_and_hold_up_a_stop() {
    let pic = pocket_ic();
    let (caller, callee) = (deploy(&pic, CALLER), deploy(&pic, ""));
    pic.submit_call(caller, OWNER, "spin", callee.as_slice().to_vec()).unwrap();
    pic.tick();
    let first_round = count(&pic, callee);
    assert!((100..1000).contains(&first_round), "{first_round} calls in a round");

    let arg =
        candid::encode_one(ic_management_canister_types::CanisterIdRecord { canister_id: caller })
            .unwrap();
    let (management, controller) = (Principal::management_canister(), Principal::anonymous());
    let stop = pic.submit_call(management, controller, "stop_canister", arg).unwrap();
    pic.tick();
    assert!(count(&pic, callee) > first_round);
    assert_eq!(pic.ingress_status(stop.clone()), None);
    assert_eq!(
        ask(&pic, caller, "call", callee).unwrap_err().error_code,
        ErrorCode::CanisterStopping
    );
    pic.advance_time(Duration::from_secs(301));
    assert_eq!(pic.await_call(stop).unwrap_err().error_code, ErrorCode::StopCanisterRequestTimeout);
}

#[test]
fn a_bounded_wait_ends_in_sys_unknown_after_its_deadline() {
    let pic = pocket_ic();
    let (caller, callee) = (deploy(&pic, CALLER), deploy(&pic, CALLER));
    let call = pic.submit_call(caller, OWNER, "wait_a_minute", callee.as_slice().to_vec()).unwrap();
    pic.tick();
    pic.advance_time(Duration::from_secs(59));
    pic.tick();
    assert_eq!(pic.ingress_status(call.clone()), None);
    pic.advance_time(Duration::from_secs(2));
    assert_eq!(pic.await_call(call).map(number), Ok(RejectCode::SysUnknown as u64));
}

#[test]
fn inspect_message_sees_ingress_updates_only() {
    let mut canister = Fixture::new(&format!(
        r#"{CALLER} (func (export "canister_inspect_message")
          (call $count)
          (if (call $arg_size) (then (call $accept))))"#
    ));
    assert_eq!(canister.update("bump").unwrap_err().code(), RejectCode::CanisterReject);
    let id = canister.id;
    assert_eq!(
        canister.subnet.update(id, OWNER, "call", id.as_slice().to_vec()).map(number),
        Ok(0)
    );
    assert_eq!(canister.read("count"), 1);
}
