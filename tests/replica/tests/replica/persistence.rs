//! Start functions, and upgrades that keep the heap.

use notify_replica::CanisterInstallMode::{self, Reinstall, Upgrade};
use notify_replica::UpgradeFlags;
use notify_replica::WasmMemoryPersistence::{self, Keep, Replace};
use pocket_ic::ErrorCode;

use crate::fixture::{Fixture, OWNER, count, module64, pocket_ic};

const PERSISTS: &str = r#"(@custom "icp:private enhanced-orthogonal-persistence" "")"#;

/// Each step appends its digit to the counter.
const STEPS: &str = r#"
(func $step (param $digit i64)
  (i64.store (i32.const 0) (i64.add (i64.mul (i64.load (i32.const 0)) (i64.const 10)) (local.get $digit))))
(start $start)
(func $start (call $step (i64.const 1)))
(func (export "canister_init") (call $step (i64.const 2)))
(func (export "canister_pre_upgrade") (call $step (i64.const 3)) (drop (memory.grow (i32.const 1))))
(func (export "canister_post_upgrade") (call $step (i64.const 4)))
(func (export "canister_update grow_and_trap") (drop (memory.grow (i32.const 1))) unreachable)"#;

fn upgrade(persistence: WasmMemoryPersistence, skip_pre_upgrade: bool) -> CanisterInstallMode {
    Upgrade(Some(UpgradeFlags {
        wasm_memory_persistence: Some(persistence),
        skip_pre_upgrade: Some(skip_pre_upgrade),
    }))
}

#[test]
fn the_start_function_runs_once_before_each_init_and_post_upgrade() {
    let mut canister = Fixture::new(STEPS);
    canister.update("grow_and_trap").unwrap_err();
    assert_eq!(canister.read("count"), 12);
    canister.install(Upgrade(None), STEPS).unwrap();
    assert_eq!(canister.read("count"), 14);
}

#[test]
fn a_start_function_may_use_stable_memory_but_not_the_clock() {
    let starting = |code: &str| format!("(start $start) (func $start (drop {code}))");
    let mut canister = Fixture::new(&starting("(call $stable_grow (i64.const 1))"));
    let refusal = canister.install(Reinstall, &starting("(call $time)")).unwrap_err();
    assert_eq!(refusal.error_code, ErrorCode::CanisterContractViolation);
    assert_eq!(canister.subnet.footprint(canister.id).unwrap().stable_allocated, 1 << 16);
}

#[test]
fn a_kept_heap_has_what_pre_upgrade_wrote_and_grew() {
    let persistent = format!("{STEPS} {PERSISTS}");
    let mut canister = Fixture::new(&persistent);
    canister.install(upgrade(Keep, false), &persistent).unwrap();
    assert_eq!(canister.read("count"), 12_314);
    canister.install(upgrade(Keep, true), &persistent).unwrap();
    assert_eq!(canister.read("count"), 1_231_414);
    assert_eq!(canister.subnet.footprint(canister.id).unwrap().heap, 3 << 16);
    canister.install(upgrade(Replace, false), &persistent).unwrap();
    assert_eq!(canister.read("count"), 14);
}

#[test]
fn a_refused_or_failed_upgrade_leaves_the_heap_as_it_was() {
    let persistent = format!("{STEPS} {PERSISTS}");
    let traps = format!(r#"{PERSISTS} (func (export "canister_post_upgrade") unreachable)"#);
    let mut canister = Fixture::new(&persistent);
    for (mode, body, reason) in [
        (Upgrade(None), &persistent[..], "Missing upgrade option"),
        (upgrade(Keep, false), STEPS, "Invalid upgrade option"),
        (upgrade(Keep, false), &traps, "trapped"),
    ] {
        let refusal = canister.install(mode, body).unwrap_err();
        assert!(refusal.message.contains(reason), "{refusal}");
        assert_eq!(canister.read("count"), 12);
    }
}

#[test]
fn the_pocket_ic_crate_keeps_a_64_bit_heap() {
    let pic = pocket_ic();
    let id = pic.create_canister();
    pic.install_canister(id, module64(PERSISTS), vec![], None);
    pic.update_call(id, OWNER, "bump", vec![]).unwrap();
    pic.upgrade_eop_canister(id, module64(PERSISTS), vec![], None).unwrap();
    assert_eq!(count(&pic, id), 1);
}
