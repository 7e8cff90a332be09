//! Rule 5.8: `purge_producer`. `faults` interrupts one.

use crate::support::*;

fn start_purge(world: &World, name: &str) -> u64 {
    job_of(world.operator().purge_producer(name).unwrap())
}

#[test]
fn rule_5_8_a_purge_deletes_a_producers_rows_of_every_sort_and_no_others() {
    let world = World::new();
    let (shop, shopper) = (world.register("shop"), world.register("shopper"));
    shop.fan_out(to_users(0..3), note("shared")).unwrap();
    send_all(shop, user(1), [note("merged"), note("merged").saying("again")]);
    shop.send(user(1), Event { subject_ref: None, ..note("no subject") });
    world.user(0).mark_all_read(None);
    shopper.send(user(2), note("shared"));
    world.user(2).set_quiet_hours(siesta()).unwrap();
    shop.send(user(2), note("held"));

    let job = start_purge(&world, "shop");
    assert_eq!(world.operator().finish(job), retracted(6));
    assert_eq!(shop.job(job), None);
    let_retention_run(&world);
    assert_eq!(only_row(world.user(2)).producer, "shopper");
    let stored = ["notify_rows", "notify_stored_texts", "notify_shared_contents"];
    assert_eq!(stored.map(|series| world.metric(series)), [1, 1, 0]);
    assert_eq!(world.operator().finish(start_purge(&world, "never existed")), retracted(0));
}

#[test]
fn rule_5_8_a_purge_reaches_every_producer_that_has_had_the_name() {
    let world = World::new();
    for subject in ["first", "second"] {
        world.register("shop").send(user(1), note(subject));
        world.operator().remove_producer("shop").unwrap();
        let_retention_run(&world);
    }
    assert_eq!(world.operator().finish(start_purge(&world, "shop")), retracted(2));

    world.register("shop").send(user(1), note("third"));
    world.operator().remove_producer("shop").unwrap();
    world.register("shop").send(user(1), note("fourth"));
    assert_eq!(world.operator().finish(start_purge(&world, "shop")), retracted(2));
    assert_eq!(inbox(world.user(1)), []);
}

#[test]
fn rule_5_8_what_is_sent_after_the_call_stays_and_shares_no_row_with_what_goes() {
    for is_namesake in [false, true] {
        let world = World::new();
        let shop = world.register("shop");
        shop.fan_out(to_users(0..10_000), note("post").titled("stolen")).unwrap();
        if is_namesake {
            world.operator().remove_producer("shop").unwrap();
        }
        // Walks run one after another, so these keep the last one waiting.
        call_at_once::<_, DeliveryResult>(&world, "purge_producer", [(operator(), ("other",)); 30]);
        let job = start_purge(&world, "shop");

        world.register("shop").send(user(1), note("post").titled("genuine"));
        assert_waiting(world.operator(), job);
        assert_eq!(world.operator().finish(job), retracted(10_000));
        let row = only_row(world.user(1));
        assert_eq!((&*row.title, row.count, row.earlier), ("genuine", 1, 0));
    }
}

#[test]
fn rule_5_8_a_purge_ends_the_producers_queued_deliveries_and_keeps_its_topics() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..CROWD);
    Series::begin(&world, shop, 30);

    let tally = world.operator().finish(start_purge(&world, "shop"));
    assert!((1..30 * CROWD as u64).contains(&tally.retracted));
    world.tick_until("its jobs have ended", || world.metric("notify_jobs_unfinished") == 0);
    assert_eq!(world.metric("notify_rows"), 0);
    assert_eq!(shop.finish(publish(shop, "fans", note("afresh"))), appended(CROWD));
}

#[test]
fn rule_5_8_a_walk_misses_no_inbox_while_the_directory_grows() {
    let world = World::new();
    let (shop, blog) = (world.register("shop"), world.register("blog"));
    send_to_crowd(shop, 0..30_000, &note("spam"));

    let job = start_purge(&world, "shop");
    for first in [30_000, 40_000] {
        send_to_crowd(blog, first..first + 10_000, &note("welcome"));
    }
    let so_far = world.operator().job(job).unwrap();
    assert!(!so_far.finished && so_far.tally.retracted > 0, "{so_far:?}");
    assert_eq!(world.operator().finish(job), retracted(30_000));
    assert_eq!(world.metric("notify_rows"), 20_000);
}
