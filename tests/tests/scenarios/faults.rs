//! Background work under upgrades, traps and want of memory or cycles. Each loses nothing, repeats
//! nothing and resumes by itself.

use pocket_ic::RejectCode;

use crate::support::*;

/// Interrupts topic jobs that are under way.
fn job_outlives(fault: impl FnOnce(&World)) {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..CROWD);
    let series = Series::begin(&world, shop, 20);

    fault(&world);
    assert_under_way(&world);
    series.assert_reaches_once(0..CROWD);
    assert_eq!(world.metric("notify_shared_contents"), 0);
}

/// Interrupts a purge that is under way, with a deleted topic to reclaim behind it. Then checks
/// that what was due goes, that nothing else does, and that the next purge comes too.
fn retention_outlives(fault: impl FnOnce(&World)) {
    /// Several slices' worth of inboxes.
    const DUE: usize = 80_000;
    let world = World::new();
    let shop = world.register("shop");
    let rows = || world.metric("notify_rows");
    send_to_crowd(shop, 0..DUE, &note("due").expiring(START + nanos(HOUR)));
    shop.send(user(1), note("stays"));
    subscribe(shop, "fans", 0..CROWD);
    world.jump(DAY);
    shop.delete_topic("fans").unwrap();
    world.tick_until("the purge has begun", || rows() <= DUE as u128);
    assert!(rows() > 1, "the purge finished too soon");

    fault(&world);
    world.tick_until("all is reclaimed", || {
        rows() == 1 && world.metric("notify_topic_members") == 0
    });
    assert_eq!(world.metric("notify_shared_contents"), 0);

    shop.send(user(2), note("due later").expiring(world.now() + nanos(HOUR)));
    world.advance(DAY + HOUR);
    assert_eq!((rows(), titles(world.user(1))), (1, vec!["stays".into()]));
}

/// Interrupts a walk that is under way.
fn purge_outlives(fault: impl FnOnce(&World)) {
    /// Several slices' worth of inboxes.
    const INBOXES: usize = 80_000;
    let world = World::new();
    send_to_crowd(world.register("shop"), 0..INBOXES, &note("spam"));
    world.register("blog").send(user(1), note("stays"));
    world.operator().remove_producer("shop").unwrap();
    let job = job_of(world.operator().purge_producer("shop").unwrap());
    world.tick_until("the walk has begun", || world.metric("notify_rows") < INBOXES as u128);

    fault(&world);
    assert_under_way(&world);
    assert_eq!(world.operator().finish(job), retracted(INBOXES));
    assert_eq!((world.metric("notify_rows"), titles(world.user(1))), (1, vec!["stays".into()]));
}

fn upgrades(world: &World) {
    world.upgrade();
    world.upgrade();
}

fn a_failed_upgrade(world: &World) {
    let settings = Settings {
        operators: Some(users([9])),
        read_retention_days: Some(0),
        ..Settings::default()
    };
    assert_eq!(
        world.try_upgrade(Some(settings)).unwrap_err().reject_code,
        RejectCode::CanisterError
    );
    assert_eq!(world.operator().settings().operators, Some(vec![operator()]));
}

fn a_stop(world: &World) {
    world.stop(world.notify);
    world.advance_in_steps(DAY, 6 * HOUR);
    world.restart(world.notify);
}

fn a_spell_without_cycles(world: &World) {
    world.freeze(world.notify);
    world.advance_in_steps(10 * MINUTE, 30 * SECOND);
    world.advance_in_steps(2 * DAY, 6 * HOUR);
    let refusal = world.user(1).try_update::<(Change,)>("clear_read", ()).unwrap_err();
    assert_eq!(refusal.code, RejectCode::SysTransient);
    world.thaw(world.notify);
}

/// Enough cycles for a timer to call the canister, and too few for that call to run.
fn a_spell_with_few_cycles(world: &World) {
    world.leave_liquid(world.notify, 60_000_000_000);
    world.advance_in_steps(10 * MINUTE, 10 * SECOND);
    world.thaw(world.notify);
}

fn traps_in_every_timer(world: &World) {
    world.limit_heap(1);
    world.advance_in_steps(5 * MINUTE, 10 * SECOND);
    world.advance_in_steps(DAY, 6 * HOUR);
    let refusal = world.user(1).try_update::<(Change,)>("clear_read", ()).unwrap_err();
    assert_eq!(refusal.code, RejectCode::CanisterError);
    world.limit_heap(3 << 30);
}

macro_rules! under_each_fault {
    ($($fault:ident),*) => {
        mod rule_5_3_a_job_outlives {
            $(#[test] fn $fault() { super::job_outlives(super::$fault) })*
        }
        mod rule_5_8_a_purge_outlives {
            $(#[test] fn $fault() { super::purge_outlives(super::$fault) })*
        }
        mod rule_3_1_retention_outlives {
            $(#[test] fn $fault() { super::retention_outlives(super::$fault) })*
        }
    };
}

under_each_fault!(
    upgrades,
    a_failed_upgrade,
    a_stop,
    a_spell_without_cycles,
    a_spell_with_few_cycles,
    traps_in_every_timer
);

#[test]
fn a_retraction_and_a_producers_removal_outlive_upgrades() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..CROWD);
    shop.add_delegates(&users(0..CROWD)).unwrap();
    shop.fan_out(to_users(0..CROWD), note("post")).unwrap();

    keep_busy(shop, "fans");
    let job = job_of(shop.retract(to_topic("fans"), "post").unwrap());
    upgrades(&world);
    let_run(shop, "fans", job);
    assert_eq!(shop.finish(job), retracted(CROWD));

    world.operator().remove_producer("shop").unwrap();
    assert_ne!(world.metric("notify_topic_members"), 0);
    upgrades(&world);
    world.tick_until("the members are reclaimed", || world.metric("notify_topic_members") == 0);
    world.advance_in_steps(8 * DAY, 6 * HOUR);
    assert_eq!(world.metric("notify_chores"), 0);
}

#[test]
fn upgrades_more_frequent_than_the_retention_timer_do_not_starve_it() {
    let world = World::new();
    let event = note("offer").keyed("key").expiring(START + nanos(HOUR));
    world.register("shop").send(user(1), event);
    for _ in 0..8 {
        world.advance(8 * HOUR);
        world.upgrade();
    }
    let metrics = world.metrics();
    assert_eq!((metrics.get("notify_rows"), metrics.get("notify_idempotency_keys")), (0, 0));
}

/// Memory grows only if the balance covers the freezing limit that it would bring.
#[test]
fn when_stable_memory_cannot_grow_sends_fail_whole_and_a_job_waits() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..10_000);
    shop.finish(publish(shop, "fans", note("earlier")));
    shop.send(user(20_000), note("first").keyed("first"));
    world.leave_liquid(world.notify, 500_000_000_000);

    // Their rows take 14 MB, which no bucket of memory has to spare.
    let jobs = publish_at_once(&world, shop, "fans", notes(0..20));
    world.tick_until("a slice has trapped", || world.metric("notify_stalls_total") > 0);
    world.advance_in_steps(30 * MINUTE, 20 * SECOND);
    assert_under_way(&world);

    let rows = world.metric("notify_rows");
    let send = (to_users(0..10_000), note("to a list").keyed("key"));
    let refusal = shop.try_update::<(DeliveryResult,)>("fan_out", send.clone()).unwrap_err();
    assert_eq!((refusal.code, world.metric("notify_rows")), (RejectCode::CanisterError, rows));
    assert_eq!(titles(world.user(20_000)), ["first"]);

    world.thaw(world.notify);
    for job in jobs {
        assert_eq!(shop.finish(job), appended(10_000));
    }
    assert_eq!(shop.fan_out(send.0, send.1).unwrap().tally, appended(10_000));
}
