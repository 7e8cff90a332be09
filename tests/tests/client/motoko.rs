//! What only the Motoko package has to get right.

use std::collections::HashSet;

use candid::types::subtype::equal;
use candid_parser::utils::CandidSource;
use notify_tests::{root, wasm_path};

use crate::rig::{Build, Options, assert_arrived, numbered, world};
use crate::saboteur::sabotaged;

#[test]
fn the_packages_types_are_notifys() {
    let producer = wasm_path(Build::Motoko.name()).with_extension("").with_extension("did");
    let (mut types, notify) = CandidSource::File(&root().join("candid/notify.did")).load().unwrap();
    let (more_types, producer) = CandidSource::File(&producer).load().unwrap();
    let producer = types.merge_type(more_types, producer.unwrap());
    let (notify, package) =
        (notify.unwrap(), &types.get_method(&producer, "notify_service").unwrap().rets[0]);

    let methods = types.as_service(package).unwrap();
    assert!(methods.len() > 15);
    for (name, ours) in methods {
        let theirs =
            &types.as_service(&notify).unwrap().iter().find(|(it, _)| it == name).unwrap().1;
        let verdict = equal(&mut HashSet::new(), &types, theirs, ours);
        verdict.unwrap_or_else(|error| panic!("{name}: {error:?}"));
    }
}

#[test]
fn flush_sends_before_it_returns_and_leaves_a_failure_to_the_outbox() {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, Build::Motoko, Options::lingering(600), "");
    producer.tell("send_and_flush", (numbered(0..2),));
    assert_arrived(&world, 0..2);

    saboteur.set_fault("at capacity");
    (2..4).for_each(|n| producer.tell("send_and_flush", (numbered(n..n + 1),)));
    assert_eq!(saboteur.sizes(), [2, 1], "the second flush found the outbox held up");
    saboteur.set_fault("");
    producer.drain();
    assert_arrived(&world, 0..4);
}
