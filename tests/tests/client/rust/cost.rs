//! What the outbox costs, by the cycle balances of both canisters. `--nocapture` prints the figures.

use candid::encode_one;
use notify_client::{BatchItem, event};
use notify_tests::{World, user};

use crate::rig::{Build, Producer, visitor};

const ROUNDS: usize = 4;

fn order_shipped(order: usize, to: usize) -> BatchItem {
    let event = event("order_shipped", "Your order is on its way")
        .subject(format!("order:{order}"))
        .body("It should reach you within two days.")
        .link(format!("/orders/{order}"));
    BatchItem { recipient: user(to), event: event.into() }
}

/// The cycles that both canisters spend for an event when each round brings `method` so many, each
/// in a message of its own. The first round makes the inboxes, and is not counted.
fn cycles_an_event(method: &str, events: usize) -> u128 {
    let world = World::new();
    let producer = Producer::new(&world, Build::Rust);
    let play = |round| {
        for n in 0..events {
            let arg = encode_one([order_shipped(round * events + n, n)]).unwrap();
            world.pic.submit_call(producer.id, visitor(), method, arg).unwrap();
        }
        world.ticks(8);
    };
    play(0);
    let spent = world.cycles_spent(&[producer.id, world.notify], || (1..=ROUNDS).for_each(play));

    let rows = if method == "send_nothing" { 0 } else { ROUNDS + 1 };
    assert_eq!(world.user(events - 1).rows().len(), rows);
    spent / (ROUNDS * events) as u128
}

#[test]
fn a_lone_event_costs_about_a_plain_call_and_one_of_50_a_fifth() {
    for (events, most_percent) in [(1, 110), (50, 20)] {
        let action = cycles_an_event("send_nothing", events);
        let outbox = cycles_an_event("send", events) - action;
        let calls = cycles_an_event("call_for_each", events) - action;
        println!("{events} a round: {outbox} cycles each by the outbox, {calls} by plain calls");
        assert!(100 * outbox <= most_percent * calls);
    }
}
