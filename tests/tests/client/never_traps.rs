//! Sending cannot fail the action, and is undone with it.

use candid::{Principal, encode_args};
use notify_tests::{MINUTE, operator};
use pocket_ic::{query_candid_as, update_candid_as};

use crate::rig::{Producer, assert_arrived, numbered, world};

#[test]
fn sending_before_start_is_logged_and_counted() {
    let world = world();
    let id = world.install("test-producer", encode_args((None::<Principal>,)).unwrap());
    let producer = Producer { world: &world, id };
    producer.send(numbered(0..2));
    producer.tell("retry_now", ());

    let status = producer.status();
    assert_eq!((status.notify, status.given_up.not_started), (None, 2));
    assert!(producer.log().contains("call start in init and in post_upgrade"));
}

#[test]
fn a_query_that_sends_succeeds_and_sends_nothing_even_when_it_runs_replicated() {
    let world = world();
    let producer = Producer::new(&world);
    let items = (numbered(0..1),);
    let () = query_candid_as(&world.pic, producer.id, operator(), "send_in_query", items.clone())
        .unwrap();
    producer.tell("send_in_query", items);

    producer.send(numbered(1..2));
    producer.drain();
    assert_arrived(&world, 1..2);
}

#[test]
fn an_action_that_traps_takes_its_event_with_it() {
    let world = world();
    let producer = Producer::new(&world);
    let trap = |method, numbers| {
        let args = (numbered(numbers),);
        update_candid_as::<_, ()>(&world.pic, producer.id, operator(), method, args).unwrap_err()
    };
    trap("send_and_trap", 0..1);
    world.advance(MINUTE);
    assert_arrived(&world, 0..0);

    // A cleanup callback's changes last, so its event goes out.
    trap("send_in_cleanup", 1..2);
    producer.drain();
    assert_arrived(&world, 1..2);
}
