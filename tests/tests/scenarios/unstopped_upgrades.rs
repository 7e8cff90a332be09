//! An upgrade without a stop, at each point of a timer's round trip.
//!
//! The global timer sends notify a message, which runs a slice and replies. If the slice traps, a
//! check follows, and then a retry. To leave a message or a reply in its queue, a round is filled
//! with other work: it has room for 2B instructions, and a slice or a long `submit` takes 500M.

use candid::encode_args;

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Point {
    TimerSet,
    MessageQueued,
    ReplyQueued,
    SliceTrapped,
    CheckQueued,
    RetryDue,
}
use Point::*;

/// Runs a round that begins with so many quarters of it taken.
fn crowded_round(world: &World, quarters: usize) {
    let retraction = Operation::Retract { audience: to_topic("team"), subject_ref: "none".into() };
    submit_all(world, "submit", vec![(owner("busy"), (vec![retraction; 1000],)); quarters]);
    world.ticks(1);
}

fn trap_a_slice(world: &World) {
    world.limit_heap(1);
    world.ticks(1);
    world.limit_heap(3 << 30);
}

/// Takes a timer that has just been set to `point`. `progress` is a series that its slices change.
fn go_to(world: &World, point: Point, progress: &str) {
    let before = world.metrics();
    match point {
        TimerSet => {}
        MessageQueued => crowded_round(world, 4),
        ReplyQueued => crowded_round(world, 3),
        SliceTrapped => trap_a_slice(world),
        CheckQueued | RetryDue => {
            trap_a_slice(world);
            world.pic.advance_time(5 * SECOND);
            crowded_round(world, if point == CheckQueued { 4 } else { 0 });
        }
    }
    let changed = [progress, "notify_stalls_total"].map(|it| world.metric(it) != before.get(it));
    assert_eq!(changed, [point == ReplyQueued, point == RetryDue], "{point:?} was not reached");
}

fn to_the_same_module(world: &World) {
    world.upgrade();
}

/// The puppet has other functions in its table, and leaves stable memory alone.
fn to_another_module_and_back(world: &World) {
    let nothing = encode_args(()).unwrap();
    world.pic.upgrade_canister(world.notify, wasm("puppet"), nothing, Some(operator())).unwrap();
    world.advance(MINUTE);
    assert_eq!(world.burn(world.notify, 1), 1);
    world.upgrade();
}

/// `start` sets a timer for more than a slice of work, and returns a check that it gets done.
fn at_each_point<Check: FnOnce(&World)>(
    upgrade: fn(&World),
    progress: &str,
    start: impl Fn(Caller) -> Check,
) {
    for point in [TimerSet, MessageQueued, ReplyQueued, SliceTrapped, CheckQueued, RetryDue] {
        let world = World::new();
        subscribe(world.register("busy"), "team", 0..100);
        let check = start(world.register("shop"));
        go_to(&world, point, progress);
        let log = || world.pic.fetch_canister_logs(world.notify, operator()).unwrap();
        let before = log();

        upgrade(&world);
        check(&world);
        assert_eq!(log(), before, "something trapped after an upgrade at {point:?}");
        // No call is left open, which would hold up a stop.
        world.stop(world.notify);
    }
}

fn jobs_outlive(upgrade: fn(&World)) {
    at_each_point(upgrade, "notify_rows", |shop| {
        subscribe(shop, "fans", 0..2000);
        let posts: Vec<_> = notes(0..12).map(|note| post("fans", note)).collect();
        let jobs = submit_posts(shop, &posts);
        move |world: &World| {
            for job in jobs {
                assert_eq!(world.caller(owner("shop")).finish(job), appended(2000));
            }
            assert_eq!(world.metric("notify_rows"), 12 * 2000);
        }
    });
}

fn retention_outlives(upgrade: fn(&World)) {
    at_each_point(upgrade, "notify_topic_members", |shop| {
        subscribe(shop, "fans", 0..10_000);
        shop.delete_topic("fans").unwrap();
        |world: &World| {
            world.tick_until("the fans are reclaimed", || {
                world.metric("notify_topic_members") == 100
            })
        }
    });
}

#[test]
fn jobs_outlive_an_upgrade_to_the_same_module() {
    jobs_outlive(to_the_same_module);
}

#[test]
fn jobs_outlive_an_upgrade_to_another_module() {
    jobs_outlive(to_another_module_and_back);
}

#[test]
fn retention_outlives_an_upgrade_to_the_same_module() {
    retention_outlives(to_the_same_module);
}

#[test]
fn retention_outlives_an_upgrade_to_another_module() {
    retention_outlives(to_another_module_and_back);
}
