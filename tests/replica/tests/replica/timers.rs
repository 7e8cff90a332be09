use std::time::Duration;

use pocket_ic::CanisterSettings;

use crate::fixture::{Fixture, SECOND, count, deploy, pocket_ic};

const HOUR: u64 = 3600 * SECOND;

#[test]
fn the_timer_fires_once_when_due() {
    let mut canister = Fixture::new(
        r#"(func (export "canister_init") (drop (call $timer_set (i64.add (call $time) (i64.const 1000)))))
        (func (export "canister_global_timer") (call $count))"#,
    );
    canister.subnet.advance(999);
    assert_eq!(canister.read("count"), 0);
    canister.subnet.advance(HOUR);
    assert_eq!(canister.read("count"), 1);
}

#[test]
fn a_timer_that_is_always_due_fires_once_a_round() {
    let mut canister = Fixture::new(
        r#"(func (export "canister_init") (call $fire_next_round))
        (func (export "canister_global_timer") (call $count) (call $fire_next_round))"#,
    );
    (0..3).for_each(|_| canister.subnet.tick());
    assert_eq!(canister.read("count"), 3);
}

#[test]
fn a_timer_that_traps_is_not_retried() {
    let mut canister = Fixture::new(
        r#"(func (export "canister_init") (call $fire_next_round))
        (func (export "canister_global_timer") (call $fire_next_round) unreachable)"#,
    );
    (0..3).for_each(|_| canister.subnet.tick());
    assert_eq!(canister.subnet.take_usage(canister.id).unwrap().messages, 1);
}

#[test]
fn advancing_stops_at_every_timer_on_the_way() {
    let mut canister = Fixture::new(&format!(
        r#"(func $arm (export "canister_init") (drop (call $timer_set (i64.add (call $time) (i64.const {HOUR})))))
        (func (export "canister_global_timer") (call $count) (call $arm))"#
    ));
    canister.subnet.advance(24 * HOUR + SECOND);
    assert_eq!(canister.read("count"), 24);
}

#[test]
fn a_timer_that_falls_due_while_its_canister_is_frozen_stays_set() {
    let pic = pocket_ic();
    let id = deploy(
        &pic,
        r#"(func (export "canister_init") (drop (call $timer_set (i64.add (call $time) (i64.const 1000)))))
        (func (export "canister_global_timer") (call $count))"#,
    );
    let freeze_for = |seconds: u64| {
        let settings =
            CanisterSettings { freezing_threshold: Some(seconds.into()), ..Default::default() };
        pic.update_canister_settings(id, None, settings).unwrap();
    };
    freeze_for(1 << 40);
    let version = || pic.canister_status(id, None).unwrap().version;
    let frozen_at = version();
    pic.advance_time(Duration::from_secs(60));
    (0..60).for_each(|_| pic.tick());

    assert_eq!(version(), frozen_at, "the timer has not run");
    freeze_for(0);
    (0..3).for_each(|_| pic.tick());
    assert_eq!(count(&pic, id), 1);
}
