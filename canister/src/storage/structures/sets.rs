use std::ops::Bound;

use candid::Principal;
use ic_stable_structures::StableBTreeMap;

use crate::storage::encoding::PrincipalKey;
use crate::storage::memory::Region;

/// A set's number, big-endian, then the 30 bytes of a [`PrincipalKey`] that can be in use.
type Key = [u8; 38];

/// Numbered sets of principals, of any size, each member with the serial at which it was put in.
pub struct Sets(StableBTreeMap<Key, u64, Region>);

fn key(set: u64, member: Principal) -> Key {
    let mut key = [0; 38];
    key[..8].copy_from_slice(&set.to_be_bytes());
    key[8..].copy_from_slice(&PrincipalKey::from(member).0[..30]);
    key
}

fn member_of(key: &Key) -> Principal {
    let mut member = [0; 32];
    member[..30].copy_from_slice(&key[8..]);
    PrincipalKey(member).into()
}

impl Sets {
    pub fn open(region: Region) -> Self {
        Self(StableBTreeMap::init(region))
    }

    /// Members of all sets together.
    pub fn count(&self) -> u64 {
        self.0.len()
    }

    pub fn get(&self, set: u64, member: Principal) -> Option<u64> {
        self.0.get(&key(set, member))
    }

    /// Returns the serial that the member had.
    pub fn insert(&mut self, set: u64, member: Principal, serial: u64) -> Option<u64> {
        self.0.insert(key(set, member), serial)
    }

    /// Returns the serial that the member had.
    pub fn remove(&mut self, set: u64, member: Principal) -> Option<u64> {
        self.0.remove(&key(set, member))
    }

    /// The set's members after the one given, in order.
    pub fn after(
        &self,
        set: u64,
        after: Option<Principal>,
    ) -> impl Iterator<Item = (Principal, u64)> {
        let first = |set| key(set, Principal::management_canister());
        let start =
            after.map_or(Bound::Included(first(set)), |after| Bound::Excluded(key(set, after)));
        let range = self.0.range((start, Bound::Excluded(first(set + 1))));
        range.map(|entry| (member_of(entry.key()), entry.value()))
    }

    /// Takes any member out of the set.
    pub fn pop(&mut self, set: u64) -> Option<Principal> {
        let (member, _) = self.after(set, None).next()?;
        self.remove(set, member);
        Some(member)
    }
}
