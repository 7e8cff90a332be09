//! `tests/canisters/saboteur`, which notify takes for the producer.

use candid::{Principal, encode_one};
use notify_client::{ProducerArgs, Timestamp};
use notify_tests::{World, operator};
use pocket_ic::{query_candid_as, update_candid_as};

use crate::rig::{Build, Options, PRODUCER, Producer};

pub struct Saboteur<'w> {
    world: &'w World,
    pub id: Principal,
}

/// A producer whose calls pass through a saboteur that starts with `fault`.
pub fn sabotaged<'w>(
    world: &'w World,
    build: Build,
    options: Options,
    fault: &str,
) -> (Producer<'w>, Saboteur<'w>) {
    let saboteur = Saboteur::new(world, fault);
    (Producer::unregistered(world, build, saboteur.id, options), saboteur)
}

impl<'w> Saboteur<'w> {
    pub fn new(world: &'w World, fault: &str) -> Self {
        let saboteur =
            Self { world, id: world.install("saboteur", encode_one(world.notify).unwrap()) };
        world.register_with(ProducerArgs::new(PRODUCER, saboteur.id));
        saboteur.set_fault(fault);
        saboteur
    }

    pub fn set_fault(&self, fault: &str) {
        update_candid_as(&self.world.pic, self.id, operator(), "set_fault", (fault,)).unwrap()
    }

    /// Each call's time, and how many operations it had.
    pub fn calls(&self) -> Vec<(Timestamp, u64)> {
        query_candid_as::<_, (_,)>(&self.world.pic, self.id, operator(), "calls", ()).unwrap().0
    }

    pub fn sizes(&self) -> Vec<u64> {
        self.calls().into_iter().map(|(_, operations)| operations).collect()
    }

    #[track_caller]
    pub fn wait_for_calls(&self, count: usize) {
        self.world.tick_until("the calls have come", || self.calls().len() >= count);
    }
}
