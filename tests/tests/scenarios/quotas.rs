//! Rules 8.1 to 8.3: what a producer may cause in a day.

use crate::support::*;

const BILLION: u64 = 1_000_000_000;

fn used(world: &World) -> Usage {
    producer(world, "shop").used_today
}

/// Checks that `work`, with all that it leaves to the next minutes, is charged at no less than 95% of what
/// it costs notify and at no more than `most` times that.
#[track_caller]
fn assert_charged(world: &World, what: &str, most: f64, work: impl FnOnce()) {
    let before = used(world).cycles;
    let spent = world.cycles_spent(&[world.notify], work);
    let ratio = (used(world).cycles - before) as f64 / spent as f64;
    assert!(
        (0.95..most).contains(&ratio),
        "{what} cost {spent} and was charged {ratio} times that"
    );
}

#[test]
fn rule_8_1_a_producer_is_charged_what_its_calls_cost() {
    let world = World::new();
    let shop = world.register("shop");
    let shard = world.through(world.install_puppet());
    shop.add_delegates(&[shard.principal]).unwrap();
    shard.accept_delegation("shop").unwrap();
    let crowd = users(0..2000);
    // The very first send also makes stable memory grow, which no producer is charged for.
    shop.send(user(0), note("first").keyed("first"));

    let calls: [(&str, &dyn Fn()); 9] = [
        ("an append", &|| _ = shop.send(user(1), note("once").keyed("key"))),
        ("a duplicate", &|| _ = shop.send(user(1), note("once").keyed("key"))),
        ("a delegate's append", &|| _ = shard.send(user(2), note("from a canister"))),
        ("a refusal", &|| _ = shop.append(user(1), note("s").titled("")).unwrap_err()),
        ("what is not Candid", &|| _ = shard.update_raw("append", vec![7; 999]).unwrap_err()),
        ("a fan-out", &|| _ = shop.fan_out(to_users(0..2000), note("news")).unwrap()),
        ("add_members", &|| _ = shop.add_members("fans", &crowd).unwrap()),
        ("add_delegates", &|| shop.add_delegates(&crowd).unwrap()),
        ("a retraction", &|| _ = shop.retract(to_users(0..2000), "nothing").unwrap()),
    ];
    for (what, call) in calls {
        assert_charged(&world, what, 1.1, call);
    }
}

#[test]
fn rule_8_1_a_producer_is_charged_for_its_jobs_and_for_the_cleaning_up_that_it_leaves() {
    let world = World::new();
    let (shop, _) = (world.register("shop"), world.register("bystander"));
    subscribe(shop, "fans", 0..CROWD);

    assert_charged(&world, "jobs", 1.1, || {
        for job in publish_at_once(&world, shop, "fans", notes(0..8)) {
            shop.finish(job);
        }
    });
    // Cleaning up is charged in advance, at the price of a step in a large canister.
    assert_charged(&world, "deleting a topic", 10.0, || {
        shop.delete_topic("fans").unwrap();
        world.tick_until("it is reclaimed", || world.metric("notify_topic_members") == 0);
    });
    assert_eq!(producer(&world, "bystander").used_today, Usage::default());
}

#[test]
fn rule_8_1_new_bytes_are_counted_until_midnight_and_through_upgrades() {
    let world = World::new();
    let shop = world.register("shop");
    let before = world.metric("notify_data_bytes");
    send_to_each(shop, 0..100, &note("long").saying(&"x".repeat(4000)));
    subscribe(shop, "fans", 0..1000);
    shop.finish(publish(shop, "fans", note("news")));

    let today = used(&world);
    assert_eq!(u128::from(today.bytes), world.metric("notify_data_bytes") - before);
    assert!((500_000..2_000_000).contains(&today.bytes), "{today:?}");
    world.upgrade();
    world.jump_to(MIDNIGHT - nanos(SECOND));
    assert_eq!(used(&world), today);
    world.jump_to(MIDNIGHT);
    assert_eq!(used(&world), Usage::default());
}

#[test]
fn rule_8_2_past_either_quota_whatever_adds_data_is_told_to_retry_at_midnight() {
    for (name, quota) in [("bytes_per_day", bytes_a_day(1)), ("cycles_per_day", cycles_a_day(1))] {
        let world = World::new();
        let (shop, other) = (set_quota(&world, "shop", quota), world.register("other"));
        // Anything is let in while something is left.
        shop.add_row(user(1), note("first"));
        world.upgrade();

        let refusals = [
            shop.append(user(1), note("second")).map(drop),
            shop.append_batch(batch(user(1), notes(0..2))).map(drop),
            shop.fan_out(to_users([1]), note("second")).map(drop),
            shop.add_members("fans", &users([1])).map(drop),
            shop.add_delegates(&users([7])),
            shop.watch_project(project("site", vec![world.notify])),
        ];
        for refusal in refusals {
            assert_over_quota(refusal, name);
        }
        assert_eq!(titles(world.user(1)), ["first"]);
        assert_eq!(producer(&world, "shop").suppressed, 6);
        assert_eq!(world.metric(r#"notify_refusals_total{reason="over_quota"}"#), 6);
        assert!(world.operator().rejects()[0].reason.contains(name));
        other.add_row(user(2), note("unaffected"));

        world.jump_to(MIDNIGHT);
        shop.add_row(user(1), note("second"));
    }
}

#[test]
fn rule_8_2_an_operator_can_change_one_quota_and_it_applies_at_once() {
    let world = World::new();
    let shop = set_quota(&world, "shop", bytes_a_day(1));
    shop.send(user(1), note("first"));
    set_quota(&world, "shop", cycles_a_day(BILLION));
    assert_over_quota(shop.append(user(1), note("second")), "bytes_per_day");

    set_quota(&world, "shop", bytes_a_day(BILLION));
    shop.add_row(user(1), note("second"));
    let both = Quota { bytes_per_day: Some(BILLION), cycles_per_day: Some(BILLION) };
    assert_eq!(producer(&world, "shop").quota, both);
    for none in [bytes_a_day(0), cycles_a_day(0)] {
        let args = ProducerArgs { quota: Some(none), ..producer_args("shop") };
        assert_invalid(world.operator().set_producer(args), "quota");
    }
}

#[test]
fn rule_8_alert_recipients_hear_of_a_quota_once_on_the_day_that_it_is_met() {
    let alerts = Settings { alert_recipients: Some(users([9])), ..Settings::default() };
    let world = World::with_settings(alerts);
    let shop = set_quota(&world, "shop", bytes_a_day(1));
    let told = || {
        let rows = inbox(world.user(9));
        assert!(rows.iter().all(|row| row.kind == "producer_over_quota"));
        rows.iter().map(|row| row.count).sum::<u32>()
    };

    shop.send(user(1), note("first"));
    let alert = only_row(world.user(9));
    assert!(alert.title.contains("shop") && alert.body.unwrap().contains("bytes_per_day"));
    world.upgrade();
    shop.append(user(2), note("refused")).unwrap_err();
    assert_eq!(told(), 1);

    world.jump_to(MIDNIGHT);
    shop.send(user(2), note("second").saying(&"x".repeat(4000)));
    assert_eq!(told(), 2);
}

/// A world in which the shop has used up its cycles halfway through jobs for 5,000 fans.
fn with_jobs_that_wait(world: &World) -> Series<'_> {
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..CROWD);
    set_quota(world, "shop", cycles_a_day(used(world).cycles + BILLION / 2));
    let series = Series::begin(world, shop, 10);
    world.advance(HOUR);
    assert_under_way(world);
    series
}

#[test]
fn rule_8_2_queued_deliveries_stop_at_the_quota_cost_nothing_and_go_on_when_it_is_raised() {
    let world = World::new();
    let series = with_jobs_that_wait(&world);
    let overshoot = used(&world).cycles - producer(&world, "shop").quota.cycles_per_day.unwrap();
    assert!(overshoot < BILLION / 20, "{overshoot}");
    assert_eq!(only_row(world.operator()).kind, "producer_over_quota");
    assert_eq!(cycles_spent_working(&world, || world.advance_in_steps(HOUR / 2, MINUTE)), 0);

    set_quota(&world, "shop", cycles_a_day(100 * BILLION));
    series.assert_reaches_once(0..CROWD);
}

#[test]
fn rule_8_2_queued_deliveries_go_on_at_midnight_even_after_an_upgrade() {
    let world = World::new();
    let series = with_jobs_that_wait(&world);
    let rows = world.metric("notify_rows");
    world.upgrade();
    world.jump_to(MIDNIGHT - nanos(MINUTE));
    assert_eq!(world.metric("notify_rows"), rows);

    world.advance(MINUTE);
    series.assert_reaches_once(0..CROWD);
}

#[test]
fn rule_8_3_a_queued_retraction_goes_ahead_of_deliveries_that_wait_and_they_respect_it() {
    let world = World::new();
    with_jobs_that_wait(&world);
    let shop = world.caller(owner("shop"));

    let [sent, unsent] = ["n0", "n9"].map(|subject| shop.retract(to_topic("fans"), subject));
    assert_eq!(shop.finish(job_of(sent.unwrap())), retracted(CROWD));
    assert_eq!(shop.finish(job_of(unsent.unwrap())), retracted(0));
    assert_under_way(&world);

    set_quota(&world, "shop", cycles_a_day(100 * BILLION));
    world.tick_until("the jobs are done", || world.metric("notify_jobs_unfinished") == 0);
    assert_eq!(titles(world.user(1)), ["n8", "n7", "n6", "n5", "n4", "n3", "n2", "n1"]);
}

/// Has the shop spend so many cycles on calls of `retract`.
fn spend_on_retractions(world: &World, cycles: u64) {
    let (shop, until) = (world.caller(owner("shop")), used(world).cycles + cycles);
    while used(world).cycles < until {
        assert_invalid(shop.retract(to_users([0]), &dear_subject()), "subject_ref");
    }
}

#[test]
fn rule_8_2_once_refusals_have_cost_50b_ingress_is_turned_away_for_nothing() {
    let world = World::new();
    let shop = set_quota(&world, "shop", cycles_a_day(1));
    shop.send(user(1), note("first"));
    let long = note("long").saying(&"x".repeat(1_000_000));
    let send = || shop.try_update::<(AppendResult,)>("append", (user(1), &long));

    let typed = std::iter::repeat_with(send).take(100).map_while(Result::ok);
    // Each of these messages costs 2B.
    assert_eq!(typed.map(|(answer,)| assert_over_quota(answer, "cycles_per_day")).count(), 25);
    let spent = cycles_spent_working(&world, || {
        let message = send().unwrap_err().message;
        assert!(message.contains("cycles_per_day") && message.contains(&MIDNIGHT.to_string()));
    });
    assert_eq!(spent, 0);

    world.jump_to(MIDNIGHT);
    shop.add_row(user(1), note("second"));
}

#[test]
fn rule_8_3_far_past_the_quota_everything_can_still_be_taken_away() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..3);
    appoint(&world, "shop", 7..8);
    shop.watch_project(project("site", vec![world.notify])).unwrap();
    send_all(shop, user(1), notes(0..3));
    set_quota(&world, "shop", cycles_a_day(1));
    spend_on_retractions(&world, 60 * BILLION);

    assert_eq!(shop.retract(to_users([1]), "n0").unwrap().tally, retracted(1));
    assert_eq!(shop.remove_members("fans", &users([0])), Ok(Members { members: 2 }));
    shop.delete_topic("fans").unwrap();
    shop.remove_delegates(&users([7])).unwrap();
    shop.unwatch_project("site").unwrap();
    let retraction = Operation::Retract { audience: to_users([1]), subject_ref: "n1".into() };
    assert_eq!(shop.submit(&[retraction], None), Ok(vec![Ok(Submitted::default())]));
    assert_eq!(titles(world.user(1)), ["n2"]);
    world.user(1).erase_inbox();
    assert_eq!(inbox(world.user(1)), []);
}

#[test]
fn rule_8_3_a_flood_of_removals_has_100b_at_once_and_then_waits_a_little() {
    let world = World::new();
    let shop = set_quota(&world, "shop", cycles_a_day(1));
    let shard = world.through(world.install_puppet());
    shop.add_delegates(&[shard.principal]).unwrap();
    shard.accept_delegation("shop").unwrap();
    spend_on_retractions(&world, 100 * BILLION);

    let Err(Error::RateLimited { retry_at, .. }) = shard.retract(to_users([1]), "post") else {
        panic!("the flood goes on")
    };
    assert!(retry_at < world.now() + nanos(5 * MINUTE));
    world.jump_to(retry_at);
    shard.retract(to_users([1]), "post").unwrap();
}
