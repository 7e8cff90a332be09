//! Replies that reach a build which never made the call. See `client/src/link.rs`.

use std::io::Read;

use candid::{Principal, encode_args};
use notify_client::Operation;
use notify_tests::{SECOND, World, operator, wasm};
use pocket_ic::query_candid_as;
use wasmparser::{Parser, Payload};

use crate::rig::{Build, Options, Producer, assert_arrived, numbered, visitor, world};
use crate::saboteur::Saboteur;

/// Below the platform's limit on calls in flight to one canister.
const CALLS_AT_ONCE: u64 = 400;

fn table_size(name: &str) -> u64 {
    let mut module = Vec::new();
    flate2::read::GzDecoder::new(&wasm(name)[..]).read_to_end(&mut module).unwrap();
    let size = Parser::new(0).parse_all(&module).find_map(|payload| match payload.unwrap() {
        Payload::TableSection(tables) => Some(tables.into_iter().next()?.unwrap().ty.initial),
        _ => None,
    });
    size.expect("a function table")
}

/// An earlier build, whose `call` makes calls as the outbox does, with each index from `first` on
/// as its callback and its cleanup, and a ticket as their argument.
fn earlier_build(callee: Principal, first: u64) -> Vec<u8> {
    let escaped =
        |bytes: &[u8]| bytes.iter().map(|byte| format!("\\{byte:02x}")).collect::<String>();
    let arg = encode_args((Vec::<Operation>::new(), None::<Vec<u64>>)).unwrap();
    let (arg_bytes, end, ticket) = (arg.len(), first + CALLS_AT_ONCE, "(i32.const 0xff001234)");
    let (callee, arg) = (escaped(callee.as_slice()), escaped(&arg));
    wat::parse_str(format!(
        r#"(module
          (import "ic0" "call_new" (func $new (param i32 i32 i32 i32 i32 i32 i32 i32)))
          (import "ic0" "call_on_cleanup" (func $on_cleanup (param i32 i32)))
          (import "ic0" "call_data_append" (func $append (param i32 i32)))
          (import "ic0" "call_perform" (func $perform (result i32)))
          (import "ic0" "msg_reply" (func $reply))
          (memory 1)
          (data (i32.const 0) "{callee}submit{arg}")
          (func (export "canister_update call") (local $index i32)
            (local.set $index (i32.const {first}))
            (loop $each
              (call $new (i32.const 0) (i32.const 10) (i32.const 10) (i32.const 6)
                (local.get $index) {ticket} (local.get $index) {ticket})
              (call $on_cleanup (local.get $index) {ticket})
              (call $append (i32.const 16) (i32.const {arg_bytes}))
              (if (call $perform) (then unreachable))
              (local.set $index (i32.add (local.get $index) (i32.const 1)))
              (br_if $each (i32.lt_u (local.get $index) (i32.const {end}))))
            (call $reply)))"#
    ))
    .unwrap()
}

/// Whatever index an earlier build's callback had, it is one of these.
#[test]
fn a_late_reply_is_harmless_to_every_function_in_the_table() {
    let (world, build) = (world(), Build::Rust);
    let (saboteur, pic) = (Saboteur::new(&world, ""), &world.pic);
    let mut sent = 0;
    for first in (0..=table_size(build.name())).step_by(CALLS_AT_ONCE as usize) {
        let id = pic.create_canister_with_settings(Some(operator()), None);
        pic.install_canister(id, earlier_build(saboteur.id, first), Vec::new(), Some(operator()));
        saboteur.set_fault("hold request");
        pic.update_call(id, visitor(), "call", Vec::new()).unwrap();

        let producer = Producer { world: &world, id, build, notify: saboteur.id };
        producer.upgrade_running(build, Options::lingering(5)).unwrap();
        producer.send(numbered(sent..sent + 3));
        let memories = || {
            let (heap,): (u64,) = query_candid_as(pic, id, visitor(), "heap_checksum", ()).unwrap();
            (heap, pic.get_stable_memory(id))
        };
        let before = memories();
        saboteur.set_fault("");
        // A canister stops only when it has had every reply.
        world.stop(id);
        world.restart(id);
        assert!(before == memories(), "a callback from {first} on changed the memory");

        producer.send(numbered(sent + 3..sent + 6));
        producer.drain();
        sent += 6;
        assert_arrived(&world, 0..sent);
    }
    assert!(saboteur.calls().len() as u64 > table_size(build.name()));
}

/// A producer whose timer has fired, with its call to the canister left for the next round.
fn with_timer_halfway(world: &World, build: Build) -> Producer<'_> {
    let producer = Producer::with(world, build, Options::lingering(5));
    producer.send(numbered(0..3));
    world.pic.advance_time(5 * SECOND);
    let nothing = encode_args(()).unwrap();
    world.pic.submit_call(producer.id, visitor(), "fill_round", nothing).unwrap();
    world.ticks(1);
    assert_arrived(world, 0..0);
    producer
}

#[test]
fn the_outboxs_own_timer_may_meet_an_upgrade_halfway() {
    for target in [Build::OwnTimer, Build::Rust] {
        let world = world();
        let producer = with_timer_halfway(&world, Build::OwnTimer);
        producer.upgrade_running(target, Options::default()).unwrap();
        producer.drain();
        assert_arrived(&world, 0..3);
    }
}

#[test]
fn an_upgrade_that_would_meet_the_librarys_timer_halfway_is_refused() {
    let world = world();
    let producer = with_timer_halfway(&world, Build::Rust);
    for _ in 0..2 {
        let refusal = producer.upgrade_running(Build::Rust, Options::default()).unwrap_err();
        assert!(refusal.reject_message.contains("stop the canister first"), "{refusal}");
        world.ticks(3);
    }
    assert_arrived(&world, 0..3);

    // Neither a timer that is over nor one that is yet to fire stands in the way.
    world.jump(5 * SECOND);
    producer.send(numbered(3..6));
    producer.upgrade_running(Build::Rust, Options::default()).unwrap();
    producer.drain();
    assert_arrived(&world, 0..6);
}
