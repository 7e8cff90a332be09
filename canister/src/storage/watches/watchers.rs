//! Which producers watch each canister, and to whom an operator has assigned it.

use candid::Principal;
use ic_stable_structures::StableBTreeMap;

use super::records::WatchedProject;
use crate::model::ProducerId;
use crate::storage::encoding::PrincipalKey;
use crate::storage::memory::Region;

/// A canister, a producer, and the number of a project of that producer's that has the canister.
type Key = ([u8; 32], ProducerId, u64);

/// In place of a project's number. No serial is zero.
const ASSIGNMENT: u64 = 0;

/// The value is the key's producer, except that an assignment is filed under producer zero.
pub struct Watchers(StableBTreeMap<Key, ProducerId, Region>);

fn key(canister: Principal, producer: ProducerId, project: u64) -> Key {
    (PrincipalKey::from(canister).0, producer, project)
}

impl Watchers {
    pub fn open(region: Region) -> Self {
        Self(StableBTreeMap::init(region))
    }

    pub fn add(&mut self, canister: Principal, project: &WatchedProject) {
        self.0.insert(key(canister, project.producer, project.number), project.producer);
    }

    pub fn remove(&mut self, canister: Principal, project: &WatchedProject) {
        self.0.remove(&key(canister, project.producer, project.number));
    }

    /// Each producer that has the canister in a project, once.
    pub fn of(&self, canister: Principal) -> impl Iterator<Item = ProducerId> {
        let after = move |producer: ProducerId| {
            let rest = key(canister, producer, u64::MAX)..key(canister, ProducerId::MAX, 0);
            self.0.values_range(rest).next()
        };
        std::iter::successors(after(0), move |&producer| after(producer))
    }

    pub fn assignee(&self, canister: Principal) -> Option<ProducerId> {
        self.0.get(&key(canister, 0, ASSIGNMENT))
    }

    /// Returns whether the canister had never been assigned.
    pub fn assign(&mut self, canister: Principal, producer: ProducerId) -> bool {
        self.0.insert(key(canister, 0, ASSIGNMENT), producer).is_none()
    }
}
