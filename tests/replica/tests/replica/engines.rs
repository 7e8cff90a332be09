//! Cloud engines, through the pocket-ic crate's own calls.

use std::time::Duration;

use candid::{Principal, encode_one};
use ic_management_canister_types::CanisterIdRecord;
use notify_replica::{CanisterInstallMode, Subnet};
use pocket_ic::{
    CanisterSettings, CreateCanisterParams, CreateCanisterPlacement, PocketIc, RejectCode,
};

use crate::fixture::{OWNER, count, deploy, module, number, pocket_ic_with_engines};

/// Its updates answer with their call's reject code and message. Those that start with `status`
/// pass their argument to `canister_status`, and the rest call `bump` on the canister named.
const ASKS: &str = r#"
(data (i32.const 128) "bumpcanister_status")
(table funcref (elem $replied $rejected))
(func $replied (param i32) (call $reply))
(func $rejected (param i32)
  (i32.store8 (i32.const 255) (call $reject_code))
  (call $reject_copy (i32.const 256) (i32.const 0) (call $reject_size))
  (call $reply_data (i32.const 255) (i32.add (call $reject_size) (i32.const 1)))
  (call $reply))
(func $prepare (param $callee_size i32) (param $method i32) (param $method_size i32)
  (call $read_arg)
  (call $call_new (i32.const 64) (local.get $callee_size) (local.get $method) (local.get $method_size)
    (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 0))
  (call $call_data (i32.const 64) (call $arg_size)))
(func $bump (call $prepare (i32.const 10) (i32.const 128) (i32.const 4)))
(func $status (call $prepare (i32.const 0) (i32.const 132) (i32.const 15)))
(func $send (drop (call $perform)))
(func $send_bounded (call $timeout (i32.const 60)) (call $send))
(func (export "canister_update unbounded") (call $bump) (call $send))
(func (export "canister_update bounded") (call $bump) (call $send_bounded))
(func (export "canister_update paying") (call $bump) (call $attach (i64.const 0) (i64.const 1000000000000)) (call $send_bounded))
(func (export "canister_update status_unbounded") (call $status) (call $send))
(func (export "canister_update status_bounded") (call $status) (call $send_bounded))
(func (export "canister_update figures")
  (call $balance (i32.const 256))
  (call $liquid (i32.const 272))
  (call $cost_call (i64.const 4) (i64.const 100) (i32.const 288))
  (call $reply_data (i32.const 256) (i32.const 48))
  (call $reply))
(func (export "canister_global_timer") (call $count))
(func (export "canister_update arm") (call $fire_next_round) (call $reply))"#;

fn deploy_on(pic: &PocketIc, engine: usize) -> Principal {
    let engine = pic.topology().get_cloud_engines()[engine];
    let placement = Some(CreateCanisterPlacement::SubnetId(engine));
    let params = CreateCanisterParams { cycles: Some(0), settings: None, placement };
    let id = pic.create_canister_with_params(None, params).unwrap();
    assert_eq!((pic.get_subnet(id), pic.topology().get_subnet(id)), (Some(engine), Some(engine)));
    pic.install_canister(id, module(ASKS), vec![], None);
    id
}

/// Whether the call got through. If it did not, the boundary must have refused it.
#[track_caller]
fn gets_through(pic: &PocketIc, caller: Principal, method: &str, arg: &[u8]) -> bool {
    let answer = pic.update_call(caller, OWNER, method, arg.to_vec()).unwrap();
    let Some((code, message)) = answer.split_first() else { return true };
    assert_eq!(*code, RejectCode::SysFatal as u8);
    assert!(message.ends_with(b"not allowed to CloudEngine subnets"));
    false
}

#[test]
fn a_canister_on_an_engine_runs_for_years_on_no_cycles() {
    let pic = pocket_ic_with_engines(1);
    let id = deploy_on(&pic, 0);
    pic.advance_time(Duration::from_hours(24 * 3650));
    (0..50).for_each(|_| pic.tick());

    pic.update_call(id, OWNER, "arm", vec![]).unwrap();
    pic.tick();
    assert_eq!(count(&pic, id), 1);
    assert_eq!(pic.update_call(id, OWNER, "figures", vec![]), Ok(vec![0; 48]));
    let status = pic.canister_status(id, None).unwrap();
    assert_eq!((status.cycles, status.idle_cycles_burned_per_day), (0_u8.into(), 0_u8.into()));
}

#[test]
fn only_a_bounded_wait_crosses_a_boundary() {
    let pic = pocket_ic_with_engines(2);
    let (outside, inside, neighbour) = (deploy(&pic, ASKS), deploy_on(&pic, 0), deploy_on(&pic, 0));
    let on_another = deploy_on(&pic, 1);
    for (caller, callee) in [(outside, inside), (inside, outside), (inside, on_another)] {
        assert!(!gets_through(&pic, caller, "unbounded", callee.as_slice()));
        assert!(gets_through(&pic, caller, "bounded", callee.as_slice()));
        assert_eq!(count(&pic, callee), 1);
    }
    assert!(gets_through(&pic, inside, "unbounded", neighbour.as_slice()));
    assert_eq!(pic.cycle_balance(inside), 0);
}

#[test]
fn cycles_do_not_cross_and_go_back_to_the_caller() {
    let pic = pocket_ic_with_engines(1);
    let (outside, inside) = (deploy(&pic, ASKS), deploy_on(&pic, 0));
    let before = pic.cycle_balance(outside);
    assert!(!gets_through(&pic, outside, "paying", inside.as_slice()));
    assert!((10_000_000..20_000_000).contains(&(before - pic.cycle_balance(outside))));
    assert_eq!(count(&pic, inside), 0);
}

#[test]
fn a_management_call_crosses_if_its_subject_is_on_the_other_side() {
    let pic = pocket_ic_with_engines(1);
    let (outside, inside) = (deploy(&pic, ASKS), deploy_on(&pic, 0));
    let about = |canister_id| encode_one(CanisterIdRecord { canister_id }).unwrap();
    for (reader, subject) in [(outside, inside), (inside, outside)] {
        let settings = CanisterSettings { controllers: Some(vec![reader]), ..Default::default() };
        pic.update_canister_settings(subject, None, settings).unwrap();
        assert!(!gets_through(&pic, reader, "status_unbounded", &about(subject)));
        assert!(gets_through(&pic, reader, "status_bounded", &about(subject)));
        assert!(gets_through(&pic, reader, "status_unbounded", &about(reader)));
    }
}

#[test]
fn a_subnet_used_directly_has_engines_too() {
    let mut subnet = Subnet::default();
    let engine = subnet.add_engine();
    let id = subnet.create_on_engine(engine, OWNER);
    subnet.install(id, OWNER, CanisterInstallMode::Install, &module(""), vec![]).unwrap();
    assert_eq!(subnet.update(id, OWNER, "bump", vec![]).map(number), Ok(1));
    let usage = subnet.take_usage(id).unwrap();
    assert_eq!((usage.fees, usage.ingress_fees, subnet.balance(id)), (0, 0, Ok(0)));
}
