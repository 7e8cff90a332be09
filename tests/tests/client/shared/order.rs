//! Entries of every sort reach notify in the order in which they were made, in few calls.

use notify_client::{Audience, BatchItem, topic};
use notify_tests::{MINUTE, event, user, users};

use crate::rig::{Build, Options, assert_arrived, numbered, world};
use crate::saboteur::sabotaged;

scenarios! {
    order_holds_between_entries_of_every_sort,
    what_comes_while_a_call_is_in_flight_shares_the_next,
    a_backlog_is_split_by_the_item_limit_and_by_the_message_limit,
    any_number_of_members_can_be_added_at_once,
}

fn order_holds_between_entries_of_every_sort(build: Build) {
    for fault in ["", "lose every other", "answer one"] {
        let world = world();
        let (producer, saboteur) = sabotaged(&world, build, Options::lingering(30), fault);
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
        producer.drain();
        world.advance(MINUTE);

        assert_eq!((saboteur.sizes()[0], producer.status().delivered), (15, 15));
        assert_arrived(&world, 1..3);
        let titles = |n| world.user(n).rows().into_iter().map(|row| row.title).collect::<Vec<_>>();
        assert_eq!(titles(2), ["post on late", "post on early"]);
        assert_eq!(titles(4), ["post on late"]);
        assert!(titles(3).is_empty() && titles(5).is_empty());
    }
}

fn what_comes_while_a_call_is_in_flight_shares_the_next(build: Build) {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, build, Options::default(), "hold reply");
    producer.send(numbered(0..1));
    saboteur.wait_for_calls(1);
    for (n, item) in numbered(1..11).into_iter().enumerate() {
        producer.tell("follow", (format!("followers:{n}"), user(n), item));
    }
    world.advance_in_steps(4 * MINUTE, MINUTE);
    saboteur.set_fault("");
    producer.drain();

    assert_eq!(saboteur.sizes(), [1, 20]);
    assert_arrived(&world, 0..11);
}

fn a_backlog_is_split_by_the_item_limit_and_by_the_message_limit(build: Build) {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, build, Options::lingering(30), "");
    let item = |n: usize| BatchItem { recipient: user(10 + n % 100), event: event("note", "many") };
    producer.send((0..2100).map(item).collect());
    producer.drain();
    assert_eq!(saboteur.sizes(), [1000, 1000, 100]);
    assert_eq!(world.user(10).rows()[0].count, 21);

    for start in [0, 150] {
        let mut long = numbered(start..start + 150);
        for BatchItem { event, .. } in &mut long {
            (event.body, event.tally_body) = (Some("b".repeat(4096)), Some("t".repeat(4096)));
        }
        producer.send(long);
    }
    producer.drain();
    assert!(saboteur.sizes()[3..].iter().all(|size| size * 8192 < 1_000_000));
    assert_arrived(&world, 0..300);
}

fn any_number_of_members_can_be_added_at_once(build: Build) {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, build, Options::default(), "");
    producer.tell("add_members", ("all", users(0..10_001)));
    producer.drain();

    assert_eq!(world.caller(saboteur.id).add_members("all", &[user(0)]).unwrap().members, 10_001);
}
