//! Space that is to be reclaimed, by when.

use ic_stable_structures::StableBTreeMap;
use notify_types::Timestamp;

use super::memory::{Region, RegionId, Regions};
use crate::model::ProducerId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chore {
    ForgetJob(u64),
    /// Empty a set of members or of notes that nothing refers to any more.
    EmptySet(u64),
    /// Free the delegates, topics and projects of a removed producer.
    ClearProducer(ProducerId),
    /// Free a set of delegates that their producer has dropped.
    ClearDelegates(u64),
}

type Key = (Timestamp, u8, u64);

fn key(due: Timestamp, chore: Chore) -> Key {
    match chore {
        Chore::ForgetJob(id) => (due, 0, id),
        Chore::EmptySet(set) => (due, 1, set),
        Chore::ClearProducer(id) => (due, 2, id.into()),
        Chore::ClearDelegates(set) => (due, 3, set),
    }
}

pub struct Chores(StableBTreeMap<Key, (), Region>);

impl Chores {
    pub fn open(regions: &Regions) -> Self {
        Self(StableBTreeMap::init(regions.get(RegionId::Chores)))
    }

    pub fn count(&self) -> u64 {
        self.0.len()
    }

    pub fn add(&mut self, due: Timestamp, chore: Chore) {
        self.0.insert(key(due, chore), ());
    }

    pub fn remove(&mut self, due: Timestamp, chore: Chore) {
        self.0.remove(&key(due, chore));
    }

    pub fn first_due(&self, now: Timestamp) -> Option<(Timestamp, Chore)> {
        let (due, kind, number) = self.0.keys().next().filter(|&(due, ..)| due <= now)?;
        let chore = match kind {
            0 => Chore::ForgetJob(number),
            1 => Chore::EmptySet(number),
            2 => Chore::ClearProducer(number as ProducerId),
            3 => Chore::ClearDelegates(number),
            _ => panic!("a stored chore is damaged"),
        };
        Some((due, chore))
    }
}
