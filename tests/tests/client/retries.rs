//! Refusals that pass with time are waited out, patiently and cheaply.

use notify_client::{ProducerArgs, Rate};
use notify_tests::{HOUR, MINUTE, SECOND, nanos, owner};

use crate::rig::{Options, PRODUCER, Producer, assert_arrived, numbered, world};

#[test]
fn a_rate_limit_in_the_middle_of_a_batch_is_waited_out_in_order() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, Options::default());
    let rate = Some(Rate { burst: 5, per_day: 288 });
    world.register_with(ProducerArgs { rate, ..ProducerArgs::new(PRODUCER, between.id) });
    let started = world.now();
    let mut items = numbered(0..12);
    items[8].event.link = Some("javascript:alert(1)".into());
    producer.send(items);

    assert!(producer.hold_up().contains("rate limited"));
    assert_arrived(&world, 0..5);
    assert!(producer.status().retry_at.unwrap() >= started + nanos(5 * MINUTE));
    producer.send(numbered(12..14));
    world.advance_in_steps(4 * MINUTE, MINUTE);
    assert_eq!(between.calls().len(), 1, "nothing is tried before retry_at");

    producer.drain();
    assert_arrived(&world, (0..14).filter(|n| *n != 8));
    let status = producer.status();
    assert_eq!((status.delivered, status.given_up.invalid), (13, 1));
    assert!(world.now() < started + nanos(41 * MINUTE), "each token is used as it comes");
}

#[test]
fn retries_back_off_to_five_minutes_and_shrink() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, Options::default());
    world.stop(world.notify);
    producer.send(numbered(0..200));
    world.tick_until("twelve calls have failed", || {
        producer.leap_to_retry();
        world.ticks(8);
        producer.leap_to_retry();
        world.ticks(8);
        between.calls().len() >= 12
    });

    let calls = between.calls();
    let gaps = calls.windows(2).map(|pair| (pair[1].time - pair[0].time) / nanos(SECOND));
    for (gap, least) in gaps.zip([1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]) {
        assert!((least..=least + 1).contains(&gap), "waited {gap} s, not {least}");
    }
    assert!(calls[11].bytes < calls[0].bytes / 20);
    assert_eq!(producer.log().matches("held up").count(), 1, "one cause is logged once");

    world.restart(world.notify);
    producer.drain();
    assert_arrived(&world, 0..200);
    assert!(between.calls().len() < calls.len() + 8, "calls grow again");
}

#[test]
fn events_wait_for_the_producer_to_be_registered_or_rotated_back() {
    let world = world();
    let producer = Producer::unregistered(&world, world.notify, Options::default());
    for numbers in [0..5, 5..10] {
        producer.send(numbered(numbers.clone()));
        assert!(producer.hold_up().contains("unauthorized"));
        world.advance(3 * HOUR);
        world.register_with(ProducerArgs::new(PRODUCER, producer.id));
        producer.drain();
        assert_arrived(&world, 0..numbers.end);
        world.register_with(ProducerArgs::new(PRODUCER, owner(PRODUCER)));
    }
}

#[test]
fn events_wait_while_notify_is_at_capacity() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, Options::default());
    between.set_fault("at capacity");
    producer.tell("add_members", ("all", [notify_tests::user(1)]));
    producer.tell("fan_out", (notify_client::topic("all"), notify_tests::event("note", "0")));
    assert!(producer.hold_up().contains("at capacity"));
    world.advance(HOUR);
    assert_eq!(producer.status().waiting, 2);

    between.set_fault("");
    producer.drain();
    world.advance(MINUTE);
    assert_arrived(&world, 0..1);
}

#[test]
fn retry_now_ends_the_wait() {
    let world = world();
    let producer = Producer::new(&world);
    world.stop(world.notify);
    producer.send(numbered(0..3));
    world.advance_in_steps(10 * MINUTE, MINUTE);
    world.restart(world.notify);

    producer.tell("retry_now", ());
    world.ticks(8);
    assert_arrived(&world, 0..3);
}

#[test]
fn what_waits_for_the_wrong_canister_goes_to_the_right_one_once_it_is_named() {
    let world = world();
    let producer = Producer::unregistered(&world, world.install_puppet(), Options::default());
    world.register_with(ProducerArgs::new(PRODUCER, producer.id));
    producer.send(numbered(0..3));
    producer.hold_up();

    producer.tell("start_again", (Some(world.notify), Options::default().settings()));
    producer.drain();
    assert_arrived(&world, 0..3);
}
