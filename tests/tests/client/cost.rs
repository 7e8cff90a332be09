//! What the outbox saves, by the cycle balances of both canisters. `--nocapture` prints the figures.

use candid::encode_one;
use notify_client::{BatchItem, event};
use notify_tests::{HOUR, World, operator, user};

use crate::rig::{Producer, numbered, world};

const EVENTS_A_ROUND: usize = 100;
const ROUNDS: usize = 2;

fn order_shipped(round: usize, n: usize) -> BatchItem {
    let order = round * EVENTS_A_ROUND + n;
    let event = event("order_shipped", "Your order is on its way")
        .subject(format!("order:{order}"))
        .body("It should reach you within two days.")
        .link(format!("/orders/{order}"));
    BatchItem { recipient: user(n), event: event.into() }
}

/// The cycles that both canisters spend for an event when each round brings `method` 100 events,
/// `per_message` at a time. The first round makes the inboxes, and is not counted.
fn cycles_an_event(method: &str, per_message: usize) -> u128 {
    let world = World::new();
    let producer = Producer::new(&world);
    let play = |round| {
        let items: Vec<_> = (0..EVENTS_A_ROUND).map(|n| order_shipped(round, n)).collect();
        for items in items.chunks(per_message) {
            let arg = encode_one(items).unwrap();
            world.pic.submit_call(producer.id, operator(), method, arg).unwrap();
        }
        world.ticks(8);
    };
    play(0);
    let spent = world.cycles_spent(&[producer.id, world.notify], || (1..=ROUNDS).for_each(play));

    let rows = if method == "send_nothing" { 0 } else { ROUNDS + 1 };
    assert_eq!(world.user(EVENTS_A_ROUND - 1).rows().len(), rows);
    spent / (ROUNDS * EVENTS_A_ROUND) as u128
}

#[test]
fn at_100_events_a_round_the_outbox_costs_a_fifth_of_a_call_each() {
    for per_message in [EVENTS_A_ROUND, 1] {
        let action = cycles_an_event("send_nothing", per_message);
        let outbox = cycles_an_event("send", per_message) - action;
        let calls = cycles_an_event("call_for_each", per_message) - action;
        println!(
            "{per_message} events a message: the action {action}, and beyond that the outbox \
             {outbox} and a call each {calls} cycles an event ({:.1} times)",
            calls as f64 / outbox as f64
        );
        assert!(calls >= 5 * outbox);
    }
}

#[test]
fn an_empty_outbox_fires_no_timer() {
    let world = world();
    let producer = Producer::new(&world);
    producer.send(numbered(0..1));
    producer.drain();
    world.ticks(5);

    let before = world.status(producer.id).version;
    world.advance(6 * HOUR);
    assert!(world.status(producer.id).version <= before + 1);
}
