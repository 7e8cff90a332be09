//! An entry that makes notify trap is found and set aside, and no other is.

use notify_client::GivenUp;
use notify_tests::{HOUR, MINUTE, nanos};

use crate::rig::{Build, Options, assert_arrived, numbered, world};
use crate::saboteur::sabotaged;

scenarios! {
    poisoned_entries_are_set_aside_wherever_they_stand,
    a_trap_that_passes_costs_no_entry,
    a_notify_that_traps_on_every_entry_takes_them_only_slowly,
}

fn poisoned_entries_are_set_aside_wherever_they_stand(build: Build) {
    for (count, poisoned) in [(1, vec![0]), (200, vec![137]), (50, vec![0, 20, 21, 49])] {
        let world = world();
        let (producer, saboteur) = sabotaged(&world, build, Options::default(), "poison");
        let mut items = numbered(0..count);
        poisoned.iter().for_each(|n| items[*n].event.kind = "poison".into());
        let started = world.now();
        producer.send(items);
        producer.drain();

        assert_arrived(&world, (0..count).filter(|n| !poisoned.contains(n)));
        let (status, set_aside) = (producer.status(), poisoned.len() as u64);
        assert_eq!(status.given_up, GivenUp { set_aside, ..GivenUp::default() });
        assert!(status.last_given_up.unwrap().contains("of kind \"poison\""));
        assert_eq!(status.held_up_by, None);
        assert!(saboteur.calls().len() as u64 <= 25 * set_aside, "{:?}", saboteur.sizes());
        assert!(world.now() - started < set_aside * nanos(5 * MINUTE));
    }
}

fn a_trap_that_passes_costs_no_entry(build: Build) {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, build, Options::default(), "trap on all");
    producer.send(numbered(0..10));
    world.advance_in_steps(2 * MINUTE, MINUTE / 6);
    saboteur.set_fault("");
    producer.drain();

    assert_arrived(&world, 0..10);
}

fn a_notify_that_traps_on_every_entry_takes_them_only_slowly(build: Build) {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, build, Options::default(), "trap on all");
    producer.send(numbered(0..50));
    world.advance_in_steps(HOUR, MINUTE);
    saboteur.set_fault("");
    producer.drain();

    let lost = producer.status().given_up.set_aside as usize;
    assert!((1..=7).contains(&lost), "{lost} in an hour");
    assert_arrived(&world, lost..50);
}
