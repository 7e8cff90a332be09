use std::time::Duration;

use candid::Principal;
use pocket_ic::{ErrorCode, PocketIc};

use crate::fixture::{BILLION, OWNER, count, deploy, pocket_ic};

const DAY: Duration = Duration::from_hours(24);

/// Runs rounds that are `step` apart, and gives each in which the balance fell, with the amount.
fn charges(pic: &PocketIc, id: Principal, rounds: usize, step: Duration) -> Vec<(usize, u128)> {
    let charge = |round| {
        let before = pic.cycle_balance(id);
        pic.advance_time(step);
        pic.tick();
        (round, before - pic.cycle_balance(id))
    };
    (0..rounds).map(charge).filter(|(_, fee)| *fee > 0).collect()
}

#[test]
fn every_fiftieth_round_collects_the_fees_for_all_the_time_since_the_last() {
    let pic = pocket_ic();
    let id = deploy(&pic, "");
    let per_day = pic.canister_status(id, None).unwrap().idle_cycles_burned_per_day;
    let [(first, _), (second, fee)] = charges(&pic, id, 100, DAY)[..] else {
        panic!("100 rounds hold two charges")
    };
    assert_eq!(second - first, 50);
    assert_eq!(per_day, fee / 50);
}

#[test]
fn less_than_ten_seconds_is_left_for_a_later_charge() {
    let pic = pocket_ic();
    let id = deploy(&pic, "");
    pic.advance_time(Duration::from_secs(9));
    assert_eq!(charges(&pic, id, 50, Duration::ZERO), []);
    pic.advance_time(Duration::from_secs(1));
    let [(_, fee)] = charges(&pic, id, 50, Duration::ZERO)[..] else { panic!("one charge") };
    assert_eq!(fee / 10_000, 10);
}

#[test]
fn a_canister_runs_on_unpaid_fees_until_the_charge_that_uninstalls_it() {
    let pic = pocket_ic();
    let id = deploy(&pic, "");
    let drains = r#"(func (export "canister_update drain")
        (call $burn (i64.const -1) (i64.const -1) (i32.const 16)) (call $reply))"#;
    let drained = deploy(&pic, drains);
    pic.update_call(drained, OWNER, "drain", vec![]).unwrap();
    pic.add_cycles(drained, BILLION);

    pic.advance_time(365 * DAY);
    pic.update_call(drained, OWNER, "bump", vec![]).unwrap();
    (0..50).for_each(|_| pic.tick());
    assert_eq!(pic.cycle_balance(drained), 0);
    pic.add_cycles(drained, 1000 * BILLION);
    let refusal = pic.query_call(drained, OWNER, "count", vec![]).unwrap_err();
    assert_eq!(refusal.error_code, ErrorCode::CanisterWasmModuleNotFound);
    assert_eq!(count(&pic, id), 0, "one that can pay keeps its code");
}
