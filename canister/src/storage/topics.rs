use ic_stable_structures::StableBTreeMap;

use super::encoding::scoped_key;
use super::memory::{Region, RegionId, Regions};
use super::structures::sets::Sets;
use crate::model::ProducerId;

#[derive(Clone, Copy)]
pub struct Topic {
    /// The number of its set of members. A topic made again gets a new one.
    pub set: u64,
    pub size: u64,
}

pub struct Topics {
    names: StableBTreeMap<Vec<u8>, (u64, u64), Region>,
    /// Topics' members, and the recipients of lists that were left to jobs.
    pub members: Sets,
}

impl Topics {
    pub fn open(regions: &Regions) -> Self {
        Self {
            names: StableBTreeMap::init(regions.get(RegionId::Topics)),
            members: Sets::open(regions, RegionId::Members),
        }
    }

    pub fn count(&self) -> u64 {
        self.names.len()
    }

    pub fn get(&self, producer: ProducerId, name: &str) -> Option<Topic> {
        self.names.get(&scoped_key(producer, name)).map(|(set, size)| Topic { set, size })
    }

    /// A topic with no members takes no space.
    pub fn save(&mut self, producer: ProducerId, name: &str, topic: Topic) {
        if topic.size == 0 {
            self.names.remove(&scoped_key(producer, name));
        } else {
            self.names.insert(scoped_key(producer, name), (topic.set, topic.size));
        }
    }

    /// Takes any topic from a producer, and returns its set, which is then the caller's to empty.
    pub fn pop(&mut self, producer: ProducerId) -> Option<u64> {
        let all = scoped_key(producer, "")..scoped_key(producer + 1, "");
        let key = self.names.keys_range(all).next()?;
        self.names.remove(&key).map(|(set, _)| set)
    }
}
