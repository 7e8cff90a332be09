//! Rule 4.6: the token bucket.

use std::fmt::Debug;

use crate::support::*;

/// A burst of 5, and one token each five minutes.
fn register_script(world: &World) -> Caller<'_> {
    register_urgent(world, "script");
    register_rated(world, "script", 5, 288)
}

/// Returns `retry_at`, `suppressed` and `since`.
#[track_caller]
fn assert_limited<T: Debug>(answer: Result<T, Error>) -> (Timestamp, u64, Timestamp) {
    match answer {
        Err(Error::RateLimited { retry_at, suppressed, since, quota: None }) => {
            (retry_at, suppressed, since)
        }
        other => panic!("expected RateLimited, got {other:?}"),
    }
}

/// Spends every token, and returns how many there were.
fn drain(sender: Caller) -> usize {
    // An expired event makes no row, so the next call cannot be a free repeat of this one.
    let answers = sender.append_batch(batch(user(100), vec![expired("drain"); 20]));
    answers.unwrap().iter().take_while(|answer| answer.is_ok()).count()
}

#[test]
fn rule_4_6_a_burst_of_5_and_then_one_event_each_five_minutes() {
    let world = World::new();
    let script = register_script(&world);
    send_all(script, user(1), notes(0..5));

    let (retry_at, suppressed, since) = assert_limited(script.append(user(1), note("sixth")));
    assert!(retry_at.abs_diff(START + nanos(5 * MINUTE)) < nanos(SECOND));
    assert!(since.abs_diff(START) < nanos(SECOND));
    assert_eq!(suppressed, 1);

    world.jump_to(retry_at - nanos(SECOND));
    assert_eq!(assert_limited(script.append(user(1), note("sixth"))), (retry_at, 2, since));
    assert_eq!(inbox(world.user(1)).len(), 5);

    world.jump_to(retry_at);
    script.add_row(user(1), note("sixth"));
    let (next, suppressed, since) = assert_limited(script.append(user(1), note("seventh")));
    assert!(next.abs_diff(retry_at + nanos(5 * MINUTE)) < nanos(SECOND));
    assert!(suppressed == 1 && since >= retry_at, "the count starts again");

    let counted = producer(&world, "script");
    assert_eq!((counted.delivered, counted.suppressed), (6, 3));
    assert!(counted.last_seen.unwrap() >= retry_at);
}

#[test]
fn rule_4_6_tokens_come_evenly_and_never_pass_the_burst() {
    let world = World::new();
    let script = register_script(&world);
    assert_eq!(drain(script), 5);
    for (wait, tokens) in [(3 * MINUTE, 0), (3 * MINUTE, 1), (9 * MINUTE + SECOND, 2), (DAY, 5)] {
        world.jump(wait);
        assert_eq!(drain(script), tokens, "after {wait:?}");
    }
}

#[test]
fn rule_4_6_the_largest_rate_overflows_nothing() {
    let world = World::new();
    for (name, burst, per_day) in [("a", u32::MAX, u32::MAX), ("b", u32::MAX, 1)] {
        assert_eq!(drain(register_rated(&world, name, burst, per_day)), 20);
        world.jump(3650 * DAY);
        assert_eq!(drain(world.caller(owner(name))), 20);
    }
}

#[test]
fn rule_4_6_an_event_costs_one_token_whatever_its_audience_or_level() {
    let world = World::new();
    let script = register_script(&world);
    subscribe(script, "fans", 0..50);
    script.fan_out(to_users(0..50), note("to a list")).unwrap();
    script.finish(publish(script, "fans", note("to a topic")));
    script.send(user(1), note("urgent").at_level(Level::Urgent));
    assert_eq!(drain(script), 2);

    assert_limited(script.append(user(1), note("alarm").at_level(Level::Urgent)));
    assert_limited(script.fan_out(to_users([1]), note("alarm")));
    assert_limited(script.fan_out(to_topic("fans"), note("alarm")));
    world.advance(MINUTE);
    assert_eq!(titles(world.user(1)), ["urgent", "to a topic", "to a list"]);
}

#[test]
fn rule_4_6_an_exact_repeat_that_only_coalesces_gives_its_token_back() {
    let world = World::new();
    let script = register_script(&world);
    send_all(script, user(1), vec![note("crashed"); 30]);
    for _ in 0..10 {
        script.fan_out(to_users([1, 2]), note("crashed")).unwrap();
    }
    assert_eq!(only_row(world.user(1)).count, 40);
    // The first row of each of the two users was paid for.
    assert_eq!(drain(script), 3);
}

#[test]
fn rule_4_6_a_repeat_with_other_content_or_another_level_is_paid_for() {
    let world = World::new();
    let script = register_script(&world);
    let crashed = || note("crashed");
    send_all(script, user(1), [crashed(), crashed().at_level(Level::Low), crashed().saying("x")]);
    world.user(1).mark_all_read(None);
    script.add_row(user(1), crashed().saying("x"));
    assert_eq!(drain(script), 1);
}

#[test]
fn rule_4_6_retraction_duplicates_and_invalid_events_are_free() {
    let world = World::new();
    let script = register_script(&world);
    send_all(script, user(1), vec![note("once").keyed("key"); 3]);
    assert_invalid(script.append(user(1), note("s").titled("")), "title");
    script.retract(to_users([1]), "nothing").unwrap();
    script.retract(to_topic("fans"), "nothing").unwrap();
    assert_eq!(drain(script), 4);
    assert_eq!(script.retract(to_users([1]), "once").unwrap().tally.retracted, 1);
}

#[test]
fn rule_4_6_a_bucket_is_shared_with_delegates_and_with_no_other_producer() {
    let world = World::new();
    let script = register_script(&world);
    appoint(&world, "script", 7..8);
    assert_eq!(drain(world.user(7)), 5);
    assert_eq!(drain(script), 0);
    assert_eq!(drain(register_rated(&world, "other", 5, 288)), 5);
}

#[test]
fn rule_4_6_neither_an_upgrade_nor_a_rotation_refills_the_bucket() {
    let world = World::new();
    drain(register_script(&world));
    let before = producer(&world, "script");

    world.upgrade();
    assert_eq!(producer(&world, "script"), before);
    let rotated = world.register_with(ProducerArgs::new("script", user(9)));
    assert_eq!(assert_limited(rotated.append(user(1), note("still"))).1, 16);
}

#[test]
fn rule_4_6_alert_recipients_get_one_notice_an_hour_at_most() {
    let world = World::with_settings(Settings {
        alert_recipients: Some(users([8, 9])),
        ..Settings::default()
    });
    let script = register_script(&world);
    let notices = || [8, 9].map(|n| only_row(world.user(n)).count);

    for _ in 0..5 {
        drain(script);
        world.jump(10 * MINUTE);
    }
    world.upgrade();
    drain(script);
    assert_eq!(notices(), [1, 1]);
    let notice = only_row(world.user(8));
    assert_eq!(notice.producer, "notify");
    assert!(notice.title.contains("script"), "{notice:?}");
    assert_eq!(inbox(world.operator()), []);

    world.jump(11 * MINUTE);
    drain(script);
    assert_eq!(notices(), [2, 2]);
}

#[test]
fn rule_4_6_without_alert_recipients_the_operators_are_told_of_each_producer() {
    let world = World::new();
    drain(register_script(&world));
    drain(register_rated(&world, "other", 1, 1));
    assert_eq!(inbox(world.operator()).len(), 2);
}
