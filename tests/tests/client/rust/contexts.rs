//! Sending fails no message, of whatever sort, and the call leaves with it where it can.

use candid::{Principal, encode_args};
use notify_tests::{MINUTE, operator, wasm};
use pocket_ic::query_candid_as;

use crate::rig::{Build, Options, Producer, assert_arrived, numbered, visitor, world};
use crate::saboteur::sabotaged;

#[test]
fn the_call_leaves_with_the_message_and_does_not_delay_its_reply() {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, Build::Rust, Options::default(), "hold reply");
    producer.send(numbered(0..1));
    producer.tell("lose_timer", ());
    world.ticks(3);

    assert_eq!((saboteur.sizes(), producer.status().waiting), (vec![1], 1));
    assert_arrived(&world, 0..1);
}

#[test]
fn a_method_that_traps_after_an_await_is_answered_though_the_outbox_stays_busy() {
    let world = world();
    let (producer, _) = sabotaged(&world, Build::Rust, Options::default(), "answer one");
    producer.fail("send_and_trap_later", (numbered(0..50),));
    assert!(producer.status().delivered <= 4);

    producer.drain();
    assert_arrived(&world, 0..50);
}

#[test]
fn the_hooks_of_an_upgrade_can_send() {
    let world = world();
    let producer = Producer::new(&world, Build::Rust);
    producer.tell("send_in_pre_upgrade", (numbered(0..1),));
    let arg = (None::<Principal>, Options::default().settings(), Some(numbered(1..2)));
    let (wasm, arg) = (wasm(Build::Rust.name()), encode_args(arg).unwrap());
    world.pic.upgrade_canister(producer.id, wasm, arg, Some(operator())).unwrap();
    producer.drain();

    assert_arrived(&world, 0..2);
}

#[test]
fn sending_before_start_is_logged_and_counted() {
    let world = world();
    let id = world.install(Build::Rust.name(), encode_args((None::<Principal>,)).unwrap());
    let producer = Producer { world: &world, id, build: Build::Rust, notify: world.notify };
    producer.send(numbered(0..2));
    producer.tell("retry_now", ());

    let status = producer.status();
    assert_eq!((status.notify, status.given_up.not_started), (None, 2));
    assert!(producer.log().contains("call start in init and in post_upgrade"));
}

#[test]
fn a_query_that_sends_succeeds_and_sends_nothing_even_when_it_runs_replicated() {
    let world = world();
    let producer = Producer::new(&world, Build::Rust);
    let items = (numbered(0..1),);
    let () = query_candid_as(&world.pic, producer.id, visitor(), "send_in_query", items.clone())
        .unwrap();
    producer.tell("send_in_query", items);

    producer.send(numbered(1..2));
    producer.drain();
    assert_arrived(&world, 1..2);
}

#[test]
fn a_cleanup_callback_can_send() {
    let world = world();
    let producer = Producer::new(&world, Build::Rust);
    producer.fail("send_in_cleanup", (numbered(0..1),));
    producer.drain();
    assert_arrived(&world, 0..1);
}

#[test]
fn the_apps_own_timers_run_beside_the_outboxs() {
    for build in [Build::Rust, Build::Motoko] {
        let world = world();
        let producer = Producer::new(&world, build);
        producer.tell("tick_every", (60_u64,));
        world.stop(world.notify);
        producer.send(numbered(0..3));
        world.advance_in_steps(5 * MINUTE, MINUTE / 2);
        world.restart(world.notify);
        world.advance_in_steps(5 * MINUTE, MINUTE / 2);

        assert_arrived(&world, 0..3);
        assert_eq!(producer.ask::<(u64,)>("tick_count", ()).0, 10);
    }
}
