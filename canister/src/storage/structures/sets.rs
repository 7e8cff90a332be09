use std::ops::Bound;

use candid::Principal;

use super::lazy_map::LazyMap;
use crate::storage::encoding::PrincipalKey;
use crate::storage::memory::{RegionId, Regions};

/// A set's number, big-endian, then the 30 bytes of a [`PrincipalKey`] that can be in use.
pub type Key = [u8; 38];

/// Numbered sets of principals, of any size, each member with a number: mostly the serial at
/// which it was put in.
pub struct Sets(LazyMap<Key, u64>);

pub fn key(set: u64, member: Principal) -> Key {
    let mut key = [0; 38];
    key[..8].copy_from_slice(&set.to_be_bytes());
    key[8..].copy_from_slice(&PrincipalKey::from(member).0[..30]);
    key
}

pub fn member_of(key: &Key) -> Principal {
    let mut member = [0; 32];
    member[..30].copy_from_slice(&key[8..]);
    PrincipalKey(member).into()
}

/// Below the key of any member of the set.
pub fn first(set: u64) -> Key {
    key(set, Principal::management_canister())
}

fn start(set: u64, after: Option<Principal>) -> Bound<Key> {
    after.map_or(Bound::Included(first(set)), |after| Bound::Excluded(key(set, after)))
}

impl Sets {
    pub fn open(regions: &Regions, id: RegionId) -> Self {
        Self(LazyMap::open(regions, id))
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
        let range = self.0.range((start(set, after), Bound::Excluded(first(set + 1))));
        range.map(|(key, serial)| (member_of(&key), serial))
    }

    /// As [`Self::after`], going on through the later sets. Each member comes with its set.
    pub fn all_after(
        &self,
        set: u64,
        after: Option<Principal>,
    ) -> impl Iterator<Item = (u64, Principal)> {
        let set_of = |key: &Key| u64::from_be_bytes(*key.first_chunk().expect("a key is longer"));
        let range = self.0.range((start(set, after), Bound::Unbounded));
        range.map(move |(key, _)| (set_of(&key), member_of(&key)))
    }

    /// Takes any member out of the set.
    pub fn pop(&mut self, set: u64) -> Option<Principal> {
        let (member, _) = self.after(set, None).next()?;
        self.remove(set, member);
        Some(member)
    }
}
