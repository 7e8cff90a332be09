//! Faults in the producer itself.

use notify_client::ProducerArgs;
use notify_tests::{HOUR, MINUTE};

use crate::rig::{Build, Options, PRODUCER, Producer, assert_arrived, numbered, world};

#[test]
fn a_trap_before_the_call_or_after_the_reply_loses_and_doubles_nothing() {
    for build in [Build::Rust, Build::OwnTimer] {
        let world = world();
        let producer = Producer::with(&world, build, Options::lingering(5));
        // The timer reads entries, and the reply writes that they are settled.
        for (broken, numbers, arrived) in [("read", 0..5, 0), ("write", 5..10, 10)] {
            producer.send(numbered(numbers.clone()));
            producer.tell("break_memory", (broken,));
            assert!(producer.hold_up().contains("trapped"));
            world.advance_in_steps(3 * MINUTE, MINUTE);
            assert_arrived(&world, 0..arrived);

            producer.tell("break_memory", ("",));
            producer.drain();
            assert_arrived(&world, 0..numbers.end);
        }
    }
}

#[test]
fn sending_never_needs_the_memory_to_grow() {
    let world = world();
    let producer = Producer::with(&world, Build::Rust, Options::lingering(5));
    producer.tell("break_memory", ("grow",));
    producer.send(numbered(0..2000));
    assert_eq!(producer.status().waiting, 2000);
}

#[test]
fn the_next_send_revives_a_timer_that_was_lost() {
    for build in [Build::Rust, Build::OwnTimer] {
        let world = world();
        let producer = Producer::with(&world, build, Options::lingering(5));
        producer.send(numbered(0..1));
        producer.tell("lose_timer", ());
        world.advance(HOUR);
        assert_arrived(&world, 0..0);

        producer.send(numbered(1..2));
        producer.drain();
        assert_arrived(&world, 0..2);
    }
}

#[test]
fn what_waits_for_the_wrong_canister_goes_to_the_right_one_once_it_is_named() {
    let world = world();
    let wrong = world.install_puppet();
    let producer = Producer::unregistered(&world, Build::Rust, wrong, Options::default());
    world.register_with(ProducerArgs::new(PRODUCER, producer.id));
    producer.send(numbered(0..3));
    world.advance(6 * HOUR);

    producer.tell("start_again", (Some(world.notify), Options::default().settings()));
    producer.drain();
    assert_arrived(&world, 0..3);
}

/// Stable memory that goes back in time is what loading a snapshot brings.
#[test]
fn an_outbox_that_is_rewound_repeats_nothing_and_loses_nothing_new() {
    let world = world();
    let producer = Producer::with(&world, Build::Rust, Options::lingering(5));
    producer.send(numbered(0..3));
    let earlier = world.pic.get_stable_memory(producer.id);
    producer.drain();
    producer.send(numbered(3..6));
    producer.drain();

    world.stop(world.notify);
    world.set_stable_memory(producer.id, &earlier);
    producer.upgrade(Options::default());
    producer.send(numbered(6..9));
    assert_eq!(producer.status().waiting, 6);
    world.restart(world.notify);
    producer.drain();
    assert_arrived(&world, 0..9);
}
