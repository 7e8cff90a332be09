//! What cannot be sent is logged and counted, and holds up nothing else.

use notify_client::{Audience, GivenUp};
use notify_tests::{event, user, users};

use crate::rig::{Build, Options, Producer, assert_arrived, numbered, world};

scenarios! {
    a_full_outbox_keeps_the_oldest_events_and_still_takes_a_retraction,
    an_upgrade_may_change_the_capacity_and_keeps_entries_and_counts,
    invalid_entries_of_every_sort_are_counted_and_the_rest_arrive,
}

fn sized(bytes: u64) -> Options {
    Options { capacity: Some(bytes), ..Options::default() }
}

fn a_full_outbox_keeps_the_oldest_events_and_still_takes_a_retraction(build: Build) {
    let world = world();
    let producer = Producer::with(&world, build, sized(4096));
    world.stop(world.notify);
    producer.send(numbered(0..100));
    let kept = producer.status().waiting as usize;
    producer.tell("retract", (Audience::Recipients(vec![user(1)]), "0"));

    let status = producer.status();
    assert!((10..100).contains(&kept) && status.used_bytes <= status.capacity_bytes);
    assert_eq!(status.given_up, GivenUp { outbox_full: 100 - kept as u64, ..GivenUp::default() });
    let loss = "gave up on an event of kind \"note\": the outbox is full";
    assert_eq!(status.last_given_up.unwrap(), loss);
    assert!(producer.log().contains(loss));

    world.restart(world.notify);
    producer.drain();
    producer.send(numbered(100..101));
    producer.drain();
    assert_arrived(&world, (1..kept).chain([100]));
}

fn an_upgrade_may_change_the_capacity_and_keeps_entries_and_counts(build: Build) {
    let world = world();
    let producer = Producer::with(&world, build, sized(4096));
    world.stop(world.notify);
    producer.send(numbered(0..100));
    let full = producer.status();
    producer.upgrade(sized(1 << 20));
    producer.send(numbered(100..300));
    producer.upgrade(sized(4096));

    assert_eq!(producer.status().given_up, full.given_up);
    world.restart(world.notify);
    producer.drain();
    assert_arrived(&world, (0..full.waiting as usize).chain(100..300));
}

fn invalid_entries_of_every_sort_are_counted_and_the_rest_arrive(build: Build) {
    let world = world();
    let producer = Producer::with(&world, build, Options::lingering(5));
    let mut items = numbered(0..6);
    items[1].event.title = " ".into();
    items[2].event.link = Some(format!("/{}", "x".repeat(1_100_000)));
    items[3].event.data = Some(vec![Default::default(); 100]);
    items[4].event.body = Some("long ".repeat(250_000));
    items.chunks(3).for_each(|items| producer.send(items.into()));
    producer.tell("fan_out", (Audience::Recipients(users(0..10_001)), event("note", "6")));
    producer.tell("fan_out", (Audience::Recipients(vec![user(1)]), event("", "7")));
    producer.tell("delete_topic", ("",));
    producer.send(numbered(8..9));
    producer.drain();

    assert_arrived(&world, [0, 4, 5, 8]);
    assert!(world.user(1).rows()[2].body.as_ref().unwrap().ends_with('…'));
    assert_eq!(producer.status().given_up, GivenUp { invalid: 6, ..GivenUp::default() });
    let log = producer.log();
    for field in ["title", "size", "data", "recipients", "kind", "topic"] {
        assert!(log.contains(&format!("invalid {field}")), "no {field} in:\n{log}");
    }
}
