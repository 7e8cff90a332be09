//! Entries of every kind reach notify in the order in which they were made, in few calls.

use notify_client::limits::MESSAGE_BYTES;
use notify_client::{Audience, BatchItem, topic};
use notify_tests::{MINUTE, event, user, users};

use crate::rig::{Options, Producer, assert_arrived, numbered, world};

const LINGERING: Options =
    Options { capacity: None, linger_seconds: Some(30), timeout_seconds: None };

#[test]
fn order_holds_between_members_fan_outs_and_retractions_though_replies_are_lost() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, LINGERING);
    between.set_fault("lose every other");
    let first = Audience::Recipients(vec![user(1)]);
    producer.send(numbered(0..2));
    producer.tell("retract", (&first, "0"));
    producer.tell("retract", (&first, "2"));
    producer.send(numbered(2..3));
    producer.tell("add_members", ("all", users([2, 3])));
    producer.tell("remove_members", ("all", [user(3)]));
    producer.tell("fan_out", (topic("all"), event("post", "early")));
    producer.tell("fan_out", (topic("all"), event("post", "regretted")));
    producer.tell("retract", (topic("all"), "regretted"));
    producer.tell("add_members", ("all", [user(4)]));
    producer.tell("fan_out", (topic("all"), event("post", "late")));
    producer.tell("add_members", ("gone", [user(5)]));
    producer.tell("delete_topic", ("gone",));
    producer.tell("fan_out", (topic("gone"), event("post", "unheard")));
    assert_eq!(producer.status().waiting, 15);
    producer.drain();
    world.advance(MINUTE);

    assert_arrived(&world, 1..3);
    let titles = |n| world.user(n).rows().into_iter().map(|row| row.title).collect::<Vec<_>>();
    assert_eq!(titles(2), ["post on late", "post on early"]);
    assert_eq!(titles(4), ["post on late"]);
    assert!(titles(3).is_empty() && titles(5).is_empty());
}

#[test]
fn neighbours_of_one_sort_share_a_call() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, LINGERING);
    (0..3).for_each(|n| producer.send(numbered(n..n + 1)));
    (1..4).for_each(|n| producer.tell("add_members", ("a", [user(n)])));
    producer.tell("add_members", ("b", [user(9)]));
    (1..3).for_each(|n| producer.tell("remove_members", ("a", [user(n)])));
    producer.drain();

    assert_eq!(between.methods(), ["append_batch", "add_members", "add_members", "remove_members"]);
    let members = |topic| world.caller(between.id).members(topic, None);
    assert_eq!((members("a"), members("b")), (users([3]), users([9])));
}

#[test]
fn a_backlog_is_split_by_the_item_limit_and_by_the_message_limit() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, LINGERING);
    let item = |n: usize| BatchItem { recipient: user(10 + n % 100), event: event("note", "many") };
    producer.send((0..2100).map(item).collect());
    producer.drain();
    assert_eq!(between.calls().len(), 3);
    assert_eq!(world.user(10).rows()[0].count, 21);

    for start in [0, 200] {
        let mut long = numbered(start..start + 200);
        for BatchItem { event, .. } in &mut long {
            (event.body, event.tally_body) = (Some("b".repeat(4096)), Some("t".repeat(4096)));
        }
        producer.send(long);
    }
    producer.drain();
    assert!(between.calls().iter().all(|call| call.bytes < MESSAGE_BYTES as u64));
    assert_arrived(&world, 0..400);
}

#[test]
fn any_number_of_members_can_be_added_at_once() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, Options::default());
    producer.tell("add_members", ("all", users(0..10_001)));
    producer.drain();

    assert_eq!(between.methods(), ["add_members", "add_members"]);
    assert_eq!(world.caller(between.id).add_members("all", &[user(0)]).unwrap().members, 10_001);
}
