//! Rules 5.3 and 5.4: how soon a topic is served, beside other work.

use crate::support::*;

#[test]
fn rule_5_3_a_topic_of_up_to_100_is_served_in_the_call_with_a_finished_job() {
    let world = World::new();
    let shop = world.register("shop");
    keep_busy(shop, "another topic");
    subscribe(shop, "fans", 0..100);

    let delivery = shop.fan_out(to_topic("fans"), note("news").by(user(0))).unwrap();
    assert_eq!(delivery.tally, appended(99));
    assert_eq!(shop.job(job_of(delivery)), Some(Job { finished: true, tally: appended(99) }));
    let retraction = shop.retract(to_topic("fans"), "news").unwrap();
    assert_eq!(retraction.tally, retracted(99));
    assert_eq!(shop.job(job_of(retraction)), Some(Job { finished: true, tally: retracted(99) }));
}

#[test]
fn rule_5_3_a_small_topic_waits_behind_its_own_unfinished_job() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..101);
    let operations = [
        post("fans", note("first")),
        Operation::RemoveMembers { topic: "fans".into(), members: users(2..101) },
        post("fans", note("second")),
    ];
    let second = submit_posts(shop, &operations)[1];

    assert_waiting(shop, second);
    shop.finish(second);
    assert_eq!(titles(world.user(1)), ["second", "first"]);
}

#[test]
fn rule_5_3_a_small_topic_costs_little_more_than_a_list() {
    let world = World::new();
    let shop = world.through(world.install_puppet());
    world.register_with(ProducerArgs::new("shop", shop.principal));
    subscribe(shop, "fans", 0..3);
    publish(shop, "fans", note("first"));
    let cost = |audience, subject| {
        world.cycles_spent(&[world.notify], || _ = shop.fan_out(audience, note(subject)).unwrap())
    };

    let (list, topic) = (cost(to_users(0..3), "second"), cost(to_topic("fans"), "third"));
    assert!(topic < list * 5 / 4, "{topic} cycles for a topic, {list} for a list");
}

#[test]
fn rule_5_4_a_producers_job_passes_its_large_ones_on_another_topic() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "staff", 0..101);
    keep_busy(shop, "everyone");

    let job = publish(shop, "staff", note("fire"));
    assert!(rounds_to_finish(&world, shop, &[job]) <= 1);
    assert_under_way(&world);
}

#[test]
fn rule_5_4_tiny_jobs_have_half_of_each_slice_beside_another_producers_large_ones() {
    let rounds_for_300_jobs = |is_alone: bool| {
        let world = World::new();
        let (small, large) = (world.register("small"), world.register("large"));
        subscribe(small, "team", 0..101);
        if !is_alone {
            // More topics give a producer no more than its share.
            ["a", "b", "c"].into_iter().for_each(|topic| keep_busy(large, topic));
        }
        let posts = vec![post("team", note("news").tallying("{count}")); 300];
        let rounds = rounds_to_finish(&world, small, &submit_posts(small, &posts));
        assert_eq!(world.metric("notify_jobs_unfinished") == 0, is_alone);
        rounds
    };

    let (alone, beside) = (rounds_for_300_jobs(true), rounds_for_300_jobs(false));
    assert!(beside <= 2 * alone + 1, "{alone} rounds alone, {beside} beside large jobs");
}
