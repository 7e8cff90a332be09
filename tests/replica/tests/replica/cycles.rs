use pocket_ic::{ErrorCode, RejectCode};

use crate::calls::CALLER;
use crate::fixture::{BILLION, Fixture, OWNER, SECOND, number};

const DAY: u64 = 86_400 * SECOND;

/// `drain` burns all that it can, which leaves the 40B that its own execution did not use.
const DRAINS: &str = r#"
(func (export "canister_update drain")
  (call $burn (i64.const -1) (i64.const -1) (i32.const 16))
  (call $fire_next_round)
  (call $reply))
(func (export "canister_update grow") (drop (call $stable_grow (i64.const 16384))) (call $reply))"#;

#[test]
fn the_balance_falls_by_exactly_the_fees_and_instructions() {
    let Fixture { mut subnet, id } = Fixture::new(CALLER);
    let before = subnet.balance(id).unwrap();
    subnet.update(id, OWNER, "call", id.as_slice().to_vec()).unwrap();
    let usage = subnet.take_usage(id).unwrap();
    assert_eq!(usage.fees, 3 * 5_000_000 + 260_000 + 1_000 * (4 + 8));
    assert_eq!(usage.ingress_fees, 1_200_000 + 2_000 * (4 + 10));
    let spent = usage.fees + usage.ingress_fees + u128::from(usage.instructions);
    assert_eq!(before - subnet.balance(id).unwrap(), spent);
}

#[test]
fn each_call_in_flight_holds_42_billion() {
    let Fixture { mut subnet, id } = Fixture::new(&format!("{CALLER} {DRAINS}"));
    subnet.update(id, OWNER, "drain", vec![]).unwrap();
    subnet.top_up(id, 430 * BILLION).unwrap();
    assert_eq!(subnet.update(id, OWNER, "flood", id.as_slice().to_vec()).map(number), Ok(10));
}

#[test]
fn a_frozen_canister_resumes_with_its_timer_after_a_top_up() {
    let timer = r#"(func (export "canister_global_timer") (call $count))"#;
    let mut canister = Fixture::new(&format!("{DRAINS} {timer}"));
    canister.update("drain").unwrap();
    assert_eq!(canister.update("bump").unwrap_err().code(), RejectCode::SysTransient);
    assert_eq!(canister.read("count"), 0);

    canister.subnet.advance(50 * DAY);
    canister.subnet.tick();
    assert_eq!(canister.query("count").unwrap_err().error_code, ErrorCode::CanisterOutOfCycles);
    canister.subnet.top_up(canister.id, 100 * BILLION).unwrap();
    canister.subnet.tick();
    assert_eq!(canister.read("count"), 1);
}

#[test]
fn memory_grows_only_if_the_new_freezing_limit_is_covered() {
    let mut canister = Fixture::new(DRAINS);
    canister.update("drain").unwrap();
    // Thirty days of a GiB cost 823B.
    canister.subnet.top_up(canister.id, 800 * BILLION).unwrap();
    let refusal = canister.update("grow").unwrap_err();
    assert_eq!(refusal.error_code, ErrorCode::InsufficientCyclesInMemoryGrow);
    canister.subnet.top_up(canister.id, 30 * BILLION).unwrap();
    canister.update("grow").unwrap();
}

#[test]
fn idling_burns_cycles_until_the_canister_is_uninstalled() {
    let mut canister = Fixture::new(DRAINS);
    canister.update("grow").unwrap();
    let Fixture { subnet, id } = &mut canister;
    let before = subnet.balance(*id).unwrap();
    subnet.advance(DAY);
    subnet.tick();
    let per_second = (before - subnet.balance(*id).unwrap()) / 86_400;
    assert!((327_500..327_600).contains(&per_second), "{per_second}");

    subnet.advance(3650 * DAY);
    subnet.tick();
    subnet.top_up(*id, 1000 * BILLION).unwrap();
    let refusal = canister.query("count").unwrap_err();
    assert_eq!(refusal.error_code, ErrorCode::CanisterWasmModuleNotFound);
}

#[test]
fn deposited_cycles_reach_the_canister_named() {
    let Fixture { mut subnet, id } = Fixture::new(
        r#"(data (i32.const 128) "deposit_cycles")
        (table funcref (elem $done))
        (func $done (param i32) (call $answer (i64.extend_i32_u (call $reject_code))))
        (func (export "canister_update give")
          (call $read_arg)
          (call $call_new (i32.const 0) (i32.const 0) (i32.const 128) (i32.const 14)
            (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0))
          (call $call_data (i32.const 64) (call $arg_size))
          (call $attach (i64.const 0) (i64.const 777))
          (drop (call $perform)))"#,
    );
    let canister_id = subnet.create(OWNER, 0);
    let arg =
        candid::encode_one(ic_management_canister_types::CanisterIdRecord { canister_id }).unwrap();
    assert_eq!(subnet.update(id, OWNER, "give", arg).map(number), Ok(0));
    assert_eq!(subnet.balance(canister_id), Ok(777));
}
