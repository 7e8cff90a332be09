//! Rules 5.3, 5.4 and 5.6: topics, and the jobs that deliver to them.

use candid::Principal;

use crate::support::*;

fn all_members(sender: Caller, topic: &str) -> Vec<Principal> {
    let mut members = Vec::new();
    loop {
        let page = sender.members(topic, members.last().copied());
        assert!(page.len() <= 100);
        if page.is_empty() {
            return members;
        }
        members.extend(page);
    }
}

#[test]
fn members_are_a_set_that_is_listed_a_page_at_a_time() {
    let world = World::new();
    let shop = world.register("shop");
    let size = |members| Ok(Members { members });
    assert_eq!(shop.add_members("fans", &users((0..200).chain(0..5))), size(200));
    assert_eq!(shop.add_members("fans", &users(150..260)), size(260));
    assert_eq!(shop.add_members("fan", &users([999])), size(1));
    assert_eq!(shop.remove_members("fans", &users((250..300).chain([255]))), size(250));
    assert_eq!(shop.remove_members("unknown", &users([1])), size(0));
    world.upgrade();

    let (mut listed, mut expected) = (all_members(shop, "fans"), users(0..250));
    listed.sort();
    expected.sort();
    assert_eq!(listed, expected);
    assert_eq!(world.metric("notify_topic_members"), 251);
}

#[test]
fn rule_5_3_each_of_20_000_members_gets_it_once_while_direct_sends_are_served() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..20_000);
    let series = Series::begin(&world, shop, 6);

    // Rule 5.4: each of these is answered, and can be read, between two slices.
    for count in 1..=2 {
        shop.send(user(20_000), note("direct"));
        assert_eq!(only_row(world.user(20_000)).count, count);
        assert_under_way(&world);
    }
    series.assert_reaches_once(0..20_000);
}

#[test]
fn rule_5_3_a_job_is_returned_at_once_and_passes_over_the_actor() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..101);
    let delivery = shop.fan_out(to_topic("fans"), note("news").by(user(2))).unwrap();
    assert_eq!(delivery.tally, Tally::default());

    assert_eq!(shop.finish(job_of(delivery)), appended(100));
    assert_eq!(inbox(world.user(2)), []);
    assert_eq!(only_row(world.user(3)).actors, users([2]));
}

#[test]
fn rule_5_3_a_job_is_for_those_who_were_members_at_the_call_and_stayed() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 1..4);
    keep_busy(shop, "fans");
    let job = publish(shop, "fans", note("news"));
    shop.remove_members("fans", &users([1])).unwrap();
    shop.add_members("fans", &users([2, 4])).unwrap();
    let_run(shop, "fans", job);

    assert_eq!(shop.finish(job), appended(2));
    let rows = [1, 2, 3, 4].map(|n| inbox(world.user(n)).len());
    assert_eq!(rows, [0, 1, 1, 0]);
}

#[test]
fn rule_5_3_members_who_come_and_go_during_a_job_disturb_no_other() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..CROWD + 500);
    let series = Series::begin(&world, shop, 20);
    shop.remove_members("fans", &users(CROWD..CROWD + 500)).unwrap();
    subscribe(shop, "fans", CROWD - 500..CROWD + 1000);
    assert_under_way(&world);

    series.assert_reaches_once(0..CROWD);
    assert_eq!(inbox(world.user(CROWD + 999)), []);
}

#[test]
fn rule_5_3_an_empty_or_unknown_topic_finishes_with_a_tally_of_zero() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "empty", 0..1);
    shop.remove_members("empty", &users([0])).unwrap();

    for topic in ["empty", "unknown"] {
        assert_eq!(shop.finish(publish(shop, topic, note("news"))), Tally::default());
    }
    let metrics = world.metrics();
    assert_eq!((metrics.get("notify_rows"), metrics.get("notify_shared_contents")), (0, 0));
}

#[test]
fn rule_5_3_an_event_that_expires_while_its_job_waits_is_dropped() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..3);
    keep_busy(shop, "fans");
    let job = publish(shop, "fans", note("offer").expiring(START + nanos(MINUTE)));
    world.jump(MINUTE);
    let_run(shop, "fans", job);

    assert_eq!(shop.finish(job), Tally { dropped: 3, ..Tally::default() });
}

#[test]
fn rule_5_4_topics_and_jobs_belong_to_their_producer() {
    let world = World::new();
    let (shop, blog) = (world.register("shop"), world.register("blog"));
    appoint(&world, "shop", 7..8);
    subscribe(shop, "fans", 1..2);

    assert_eq!(blog.members("fans", None), []);
    assert_eq!(blog.finish(publish(blog, "fans", note("blog news"))), Tally::default());
    blog.remove_members("fans", &users([1])).unwrap();
    blog.delete_topic("fans").unwrap();

    let job = publish(shop, "fans", note("shop news"));
    assert_eq!(world.user(7).finish(job), appended(1));
    assert_eq!(blog.job(job), None);
    assert_eq!((world.user(1).job(job), world.operator().job(job)), (None, None));
    assert_eq!(titles(world.user(1)), ["shop news"]);
}

#[test]
fn rule_5_4_a_topics_jobs_run_in_order() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 1..2);
    keep_busy(shop, "fans");
    let jobs = ["first", "second", "third"].map(|subject| publish(shop, "fans", note(subject)));

    let_run(shop, "fans", jobs[0]);
    shop.finish(jobs[2]);
    assert_eq!(titles(world.user(1)), ["third", "second", "first"]);
}

#[test]
fn rule_5_4_producers_take_turns() {
    let world = World::new();
    let [before, busy, after] = ["a", "b", "c"].map(|name| world.register(name));
    subscribe(before, "fans", 0..101);
    subscribe(after, "fans", 0..101);
    keep_busy(busy, "fans");

    let short = [before, after].map(|sender| (sender, publish(sender, "fans", note("news"))));
    for (sender, job) in short {
        assert_eq!(sender.finish(job), appended(101));
    }
    assert_under_way(&world);
}

#[test]
fn rule_5_4_a_finished_job_can_be_read_for_7_days() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..2);
    let job = publish(shop, "fans", note("news"));
    shop.finish(job);

    world.advance_in_steps(7 * DAY - MINUTE, 6 * HOUR);
    assert_eq!(shop.job(job), Some(Job { finished: true, tally: appended(2) }));
    world.advance(DAY + MINUTE);
    assert_eq!(shop.job(job), None);
    assert_eq!(titles(world.user(1)), ["news"]);
    assert_ne!(publish(shop, "fans", note("more")), job);
}

#[test]
fn with_no_job_no_job_timer_fires() {
    let world = World::new();
    let shop = world.register("shop");
    // One timer costs three executions of 5M cycles, and no other is due in the first hour.
    let assert_idle = || {
        world.advance_in_steps(MINUTE, 10 * SECOND);
        let spent = cycles_spent_working(&world, || world.advance_in_steps(10 * MINUTE, MINUTE));
        assert!(spent < 5_000_000, "an idle canister spent {spent} cycles");
    };

    assert_idle();
    subscribe(shop, "fans", 0..101);
    shop.finish(publish(shop, "fans", note("news")));
    assert_idle();
    world.upgrade();
    assert_idle();
}

#[test]
fn rule_5_6_delete_topic_takes_effect_at_once_and_reclaims_in_slices() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..20_000);
    Series::begin(&world, shop, 6);
    shop.delete_topic("fans").unwrap();
    let rows = world.metric("notify_rows");
    assert!(rows < 6 * 20_000, "the jobs finished too soon");
    assert_eq!(shop.members("fans", None), []);

    // A topic of the same name starts empty, and the reclaiming leaves it alone.
    assert_eq!(shop.add_members("fans", &users([1, 20_000])), Ok(Members { members: 2 }));
    assert!(world.metric("notify_topic_members") > 2, "it was reclaimed in one go");
    world.tick_until("the members are reclaimed", || world.metric("notify_topic_members") == 2);
    assert_eq!(shop.finish(publish(shop, "fans", note("anew"))), appended(2));
    assert_eq!(world.metric("notify_rows"), rows + 2);
    shop.delete_topic("unknown").unwrap();
}

#[test]
fn rule_5_6_remove_producer_stops_its_jobs_at_once_and_reclaims_in_slices() {
    let world = World::new();
    let (shop, blog) = (world.register("shop"), world.register("blog"));
    subscribe(blog, "fans", 1..2);
    subscribe(shop, "fans", 1..2);
    keep_busy(shop, "fans");
    publish(shop, "fans", note("never sent"));

    world.operator().remove_producer("shop").unwrap();
    world.tick_until("its topics and jobs are reclaimed", || {
        let metrics = world.metrics();
        metrics.get("notify_topic_members") == 1 && metrics.get("notify_jobs_unfinished") == 0
    });
    assert_eq!((world.metric("notify_rows"), world.metric("notify_shared_contents")), (0, 0));
    blog.finish(publish(blog, "fans", note("unaffected")));
    assert_eq!(titles(world.user(1)), ["unaffected"]);
}
