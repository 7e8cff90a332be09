//! Getting through to notify: as an owner, as a delegate, and across a cloud engine's boundary.

use notify_client::ProducerArgs;
use notify_tests::{HOUR, World, owner};

use crate::rig::{Build, Options, PRODUCER, Producer, assert_arrived, numbered, world};

scenarios! {
    events_wait_for_the_producer_to_be_registered_or_rotated_back,
    a_delegate_accepts_the_invitation_of_the_producer_that_it_names_and_no_other,
    events_cross_an_engines_boundary_in_either_direction,
}

fn events_wait_for_the_producer_to_be_registered_or_rotated_back(build: Build) {
    let world = world();
    let producer = Producer::unregistered(&world, build, world.notify, Options::default());
    for numbers in [0..5, 5..10] {
        producer.send(numbered(numbers.clone()));
        assert!(producer.hold_up().contains("unauthorized"));
        world.advance(3 * HOUR);
        world.register_with(ProducerArgs::new(PRODUCER, producer.id));
        producer.drain();
        assert_arrived(&world, 0..numbers.end);
        world.register_with(ProducerArgs::new(PRODUCER, owner(PRODUCER)));
    }
}

fn a_delegate_accepts_the_invitation_of_the_producer_that_it_names_and_no_other(build: Build) {
    let world = world();
    let options = Options { producer: Some(PRODUCER), ..Options::default() };
    let producer = Producer::unregistered(&world, build, world.notify, options);
    world.register("stranger").add_delegates(&[producer.id]).unwrap();
    producer.send(numbered(0..3));
    producer.hold_up();
    world.advance(HOUR);
    assert_arrived(&world, 0..0);

    world.register(PRODUCER).add_delegates(&[producer.id]).unwrap();
    producer.drain();
    assert_arrived(&world, 0..3);
    assert_eq!(world.user(1).rows()[0].producer, PRODUCER);
}

fn events_cross_an_engines_boundary_in_either_direction(build: Build) {
    for (world, notify_is_inside) in [(World::on_engine(), true), (World::beside_engine(), false)] {
        let install = if notify_is_inside { World::install } else { World::install_on_engine };
        let id = install(&world, build.name(), Options::default().install_arg(world.notify));
        world.register_with(ProducerArgs::new(PRODUCER, id));
        let producer = Producer { world: &world, id, build, notify: world.notify };
        (0..5).for_each(|n| producer.send(numbered(n..n + 1)));
        producer.drain();

        assert_arrived(&world, 0..5);
        assert!(!producer.log().contains("held up"));
    }
}
