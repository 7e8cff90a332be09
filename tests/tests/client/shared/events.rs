//! What is sent, and what is not.

use notify_client::{AppendResult, Error, Level, Outcome};
use notify_tests::{HOUR, MINUTE, event, user};

use crate::rig::{Build, Producer, assert_arrived, numbered, world};

scenarios! {
    a_built_event_arrives_with_all_its_parts,
    equal_events_are_two_unless_they_share_a_key,
    an_action_that_traps_takes_its_event_with_it,
    an_empty_outbox_fires_no_timer,
    a_plain_call_tells_a_receipt_a_refusal_and_a_failure_apart,
}

fn a_built_event_arrives_with_all_its_parts(build: Build) {
    let world = world();
    let producer = Producer::new(&world, build);
    // Each call sends the event twice, once with a key.
    (0..2).for_each(|_| producer.tell("send_built", (user(1), user(2))));
    producer.drain();

    let [row] = &world.user(1).rows()[..] else { panic!("one row") };
    assert_eq!((&*row.producer, &*row.kind, &*row.title), ("app", "shipped", "On its way"));
    assert_eq!((row.body.as_deref(), row.link.as_deref()), (Some("3 parcels"), Some("/orders/7")));
    assert_eq!((row.level, &row.actors[..]), (Level::Low, &[user(2)][..]));
    assert_eq!(row.subject_ref.as_deref(), Some("order:7"));
    assert_eq!(row.data, [("a".into(), "1".into()), ("b".into(), "2".into())]);
    assert_eq!(producer.status().delivered, 4);

    world.jump(HOUR - MINUTE);
    assert_eq!(world.user(1).unread_count(), 1);
    world.jump(MINUTE);
    assert_eq!(world.user(1).unread_count(), 0);
}

fn equal_events_are_two_unless_they_share_a_key(build: Build) {
    let world = world();
    let producer = Producer::new(&world, build);
    let mut keyed = numbered(1..2);
    keyed[0].event.idempotency_key = Some("mine".into());
    producer.send([numbered(0..1), numbered(0..1), keyed.clone(), keyed].concat());
    producer.drain();

    assert_eq!(world.user(1).rows().iter().map(|row| row.count).collect::<Vec<_>>(), [1, 2]);
}

fn an_action_that_traps_takes_its_event_with_it(build: Build) {
    let world = world();
    let producer = Producer::new(&world, build);
    assert!(producer.fail("send_and_trap", (numbered(0..1),)).contains("the action failed"));
    producer.send(numbered(1..2));
    producer.drain();
    assert_arrived(&world, 1..2);
}

fn an_empty_outbox_fires_no_timer(build: Build) {
    let world = world();
    let producer = Producer::new(&world, build);
    producer.send(numbered(0..1));
    producer.drain();
    assert_eq!(world.cycles_spent_if_any(&[producer.id], || world.advance(6 * HOUR)), 0);
}

fn a_plain_call_tells_a_receipt_a_refusal_and_a_failure_apart(build: Build) {
    let world = world();
    let producer = Producer::new(&world, build);
    let append = |kind| {
        producer.ask::<(Result<AppendResult, String>,)>("append", (user(1), event(kind, "s"))).0
    };
    let outcome = append("note").unwrap().unwrap().outcome;
    assert_eq!(outcome, Outcome::Appended { id: world.user(1).rows()[0].id });
    assert!(matches!(append(""), Ok(Err(Error::Invalid { field, .. })) if field == "kind"));
    world.stop(world.notify);
    assert!(append("note").is_err());
}
