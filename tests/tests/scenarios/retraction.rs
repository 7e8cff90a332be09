//! Rule 5.5: taking rows back.

use candid::Principal;

use crate::support::*;

#[test]
fn rule_5_5_retract_deletes_read_unread_and_held_rows_on_the_subject_alone() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let read = shop.add_row(user(1), event("like", "post:1"));
    ada.mark_read(&[read], None);
    shop.fan_out(to_users([1, 2]), event("like", "post:1")).unwrap();
    shop.send(user(1), event("like", "post:10"));
    ada.set_quiet_hours(siesta()).unwrap();
    shop.send(user(1), event("reply", "post:1"));

    let delivery = shop.retract(to_users([1, 1, 3]), "post:1").unwrap();
    assert_eq!(delivery, Delivery { tally: retracted(3), ..Delivery::default() });
    assert_eq!(shop.retract(to_users([1]), "post:1").unwrap().tally, retracted(0));
    world.jump(2 * HOUR);
    assert_eq!(titles(ada), ["like on post:10"]);
    assert_eq!(titles(world.user(2)), ["like on post:1"]);
}

#[test]
fn rule_5_5_retract_reaches_a_topic_and_the_default_audience() {
    let world = World::new();
    let default_recipients = Some(users([3]));
    let shop = world.register_with(ProducerArgs { default_recipients, ..producer_args("shop") });
    subscribe(shop, "fans", 1..3);
    shop.fan_out(to_users(1..5), note("post")).unwrap();

    let job = job_of(shop.retract(to_topic("fans"), "post").unwrap());
    assert_eq!(shop.finish(job), retracted(2));
    assert_eq!(shop.retract(Audience::Default, "post").unwrap().tally, retracted(1));
    assert_eq!([1, 2, 3, 4].map(|n| inbox(world.user(n)).len()), [0, 0, 0, 1]);
}

#[test]
fn rule_5_5_no_job_queued_before_a_retraction_brings_a_row_back() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 1..3);
    keep_busy(shop, "fans");
    let earlier = publish(shop, "fans", note("post"));
    let unrelated = publish(shop, "fans", note("other post"));
    shop.retract(to_users([1]), "post").unwrap();
    world.upgrade();
    let_run(shop, "fans", earlier);

    shop.finish(unrelated);
    assert_eq!(titles(world.user(1)), ["other post"]);
    assert_eq!(titles(world.user(2)), ["other post", "post"]);
}

#[test]
fn rule_5_5_a_job_queued_after_a_retraction_is_delivered() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 1..2);
    keep_busy(shop, "fans");
    let earlier = publish(shop, "fans", note("post").titled("withdrawn"));
    shop.retract(to_users([1]), "post").unwrap();
    let later = publish(shop, "fans", note("post").titled("corrected"));
    let_run(shop, "fans", earlier);

    shop.finish(later);
    let row = only_row(world.user(1));
    assert_eq!((&*row.title, row.count), ("corrected", 1));
}

#[test]
fn rule_5_5_retracting_from_a_topic_undoes_the_jobs_queued_before_it() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 1..4);
    keep_busy(shop, "fans");
    let delivery = publish(shop, "fans", note("post"));
    let retraction = job_of(shop.retract(to_topic("fans"), "post").unwrap());
    let_run(shop, "fans", delivery);

    shop.finish(retraction);
    assert!(shop.job(delivery).unwrap().finished);
    (1..4).for_each(|n| assert_eq!(inbox(world.user(n)), []));
}

#[test]
fn rule_5_5_a_queued_retraction_spares_what_was_sent_after_it() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 1..2);
    keep_busy(shop, "fans");
    let retraction = job_of(shop.retract(to_topic("fans"), "post").unwrap());
    shop.send(user(1), note("post").titled("published again"));
    let_run(shop, "fans", retraction);

    shop.finish(retraction);
    assert_eq!(titles(world.user(1)), ["published again"]);
}

#[test]
fn rule_5_5_a_queued_retraction_reaches_those_who_were_members_at_the_call() {
    for delete_topic in [false, true] {
        let world = World::new();
        let shop = world.register("shop");
        subscribe(shop, "fans", 1..4);
        shop.fan_out(to_users(0..5), note("post")).unwrap();
        keep_busy(shop, "fans");
        let retraction = job_of(shop.retract(to_topic("fans"), "post").unwrap());

        // User 1 leaves, user 2 leaves and returns, and user 4 comes too late.
        shop.remove_members("fans", &users([0, 1, 2])).unwrap();
        if delete_topic {
            shop.delete_topic("fans").unwrap();
        }
        subscribe(shop, "fans", 2..3);
        subscribe(shop, "fans", 4..5);
        world.upgrade();
        // Deleting the topic ends the deliveries that the retraction waits for.
        if !delete_topic {
            let_run(shop, "fans", retraction);
        }

        assert_eq!(shop.finish(retraction), retracted(3));
        assert_eq!([0, 1, 2, 3, 4].map(|n| inbox(world.user(n)).len()), [1, 0, 0, 0, 1]);
        let members = shop.members("fans", None).len() as u128;
        world.tick_until("leavers are forgotten", || {
            let metrics = world.metrics();
            (metrics.get("notify_topic_members"), metrics.get("notify_job_notes")) == (members, 0)
        });
    }
}

#[test]
fn rule_5_5_a_later_event_does_not_coalesce_into_what_a_queued_retraction_deletes() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 1..3);
    let outage = event("status", "site").titled("outage");
    shop.fan_out(to_users([2, 3]), outage.clone()).unwrap();
    keep_busy(shop, "fans");
    publish(shop, "fans", outage);
    let retraction = job_of(shop.retract(to_topic("fans"), "site").unwrap());

    // User 1's outage is still queued, user 2's has landed, and user 3 is no member.
    let resolved = Event { level: Some(Level::Low), ..event("status", "site").titled("resolved") };
    shop.send(user(1), resolved.clone());
    shop.fan_out(to_users([2, 3]), resolved).unwrap();
    world.upgrade();
    let_run(shop, "fans", retraction);

    assert_eq!(shop.finish(retraction), retracted(2));
    for row in [1, 2].map(|n| only_row(world.user(n))) {
        assert_eq!((&*row.title, row.count, row.earlier), ("resolved", 1, 0));
    }
    assert_eq!(titles(world.user(3)), ["resolved", "outage"]);
}

#[test]
fn rule_5_5_a_queued_retraction_spares_one_who_joins_and_leaves_after_it() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 1..2);
    shop.send(user(2), note("post"));
    keep_busy(shop, "fans");
    let retraction = job_of(shop.retract(to_topic("fans"), "post").unwrap());
    subscribe(shop, "fans", 2..3);
    shop.remove_members("fans", &[user(2), Principal::anonymous()]).unwrap();
    let_run(shop, "fans", retraction);

    assert_eq!(shop.finish(retraction), retracted(0));
    assert_eq!(titles(world.user(2)), ["post"]);
}

#[test]
fn rule_5_5_a_later_retraction_of_something_else_does_not_widen_an_earlier_ones_audience() {
    let world = World::new();
    let shop = world.register("shop");
    send_all(shop, user(1), [note("post"), note("other")]);
    keep_busy(shop, "fans");

    let first = job_of(shop.retract(to_topic("fans"), "post").unwrap());
    subscribe(shop, "fans", 1..2);
    let second = job_of(shop.retract(to_topic("fans"), "other").unwrap());
    shop.remove_members("fans", &users([1])).unwrap();
    let_run(shop, "fans", first);

    assert_eq!([first, second].map(|job| shop.finish(job)), [0, 1].map(retracted));
    assert_eq!(titles(world.user(1)), ["post"]);
}
