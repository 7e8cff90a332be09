//! What cannot be sent is logged and counted, and holds up nothing else.

use candid::Principal;
use notify_client::{Audience, GivenUp};
use notify_tests::{event, user, users};

use crate::rig::{Options, Producer, assert_arrived, numbered, world};

fn sized(bytes: u64) -> Options {
    Options { capacity: Some(bytes), ..Options::default() }
}

#[test]
fn a_full_outbox_keeps_the_oldest_events_and_still_takes_a_retraction() {
    let world = world();
    let producer = Producer::with(&world, sized(4096));
    world.stop(world.notify);
    producer.tell("break_memory", ("grow",));
    producer.send(numbered(0..100));
    let kept = producer.status().waiting as usize;
    producer.tell("retract", (Audience::Recipients(vec![user(1)]), "0"));

    let status = producer.status();
    assert!((30..100).contains(&kept) && status.used_bytes <= status.capacity_bytes);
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

#[test]
fn an_upgrade_may_change_the_capacity_and_keeps_entries_and_counts() {
    let world = world();
    let producer = Producer::with(&world, sized(4096));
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

#[test]
fn invalid_entries_of_every_sort_are_counted_and_the_rest_arrive() {
    let world = world();
    let producer = Producer::with(&world, Options { linger_seconds: Some(5), ..sized(1 << 22) });
    let mut items = numbered(0..6);
    items[1].event.title = " ".into();
    items[2].event.link = Some(format!("/{}", "x".repeat(1_500_000)));
    items[3].event.data = Some(vec![Default::default(); 10_000]);
    items[4].event.body = Some("long ".repeat(50_000));
    producer.send(items);
    producer.tell("fan_out", (Audience::Recipients(users(0..10_001)), event("note", "6")));
    producer.tell("fan_out", (Audience::Recipients(vec![user(1)]), event("", "7")));
    producer.tell("delete_topic", ("",));
    producer.send(numbered(8..9));
    producer.drain();

    assert_arrived(&world, [0, 4, 5, 8]);
    assert!(world.user(1).rows()[2].body.as_ref().unwrap().ends_with('…'));
    assert_eq!(producer.status().given_up, GivenUp { invalid: 6, ..GivenUp::default() });
    let log = producer.log();
    for field in ["title", "size", "data", "audience", "kind", "topic"] {
        assert!(log.contains(&format!("invalid {field}")), "no {field} in:\n{log}");
    }
}

#[test]
fn one_bad_member_does_not_sink_the_changes_that_share_its_call() {
    let world = world();
    let producer =
        Producer::with(&world, Options { linger_seconds: Some(5), ..Options::default() });
    for n in 0..9 {
        let member = if n == 6 { Principal::anonymous() } else { user(n) };
        producer.tell("add_members", ("all", [member]));
    }
    producer.drain();

    assert_eq!(world.caller(producer.id).members("all", None).len(), 8);
    assert_eq!(producer.status().given_up.invalid, 1);
}
