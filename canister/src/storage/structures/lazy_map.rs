use std::ops::RangeBounds;

use ic_stable_structures::{Memory, StableBTreeMap, Storable};

use crate::storage::memory::{Region, RegionId, Regions};

/// A map that takes no bucket of stable memory until something is put in it.
pub struct LazyMap<K: Storable + Ord + Clone, V: Storable> {
    region: Region,
    map: Option<StableBTreeMap<K, V, Region>>,
}

impl<K: Storable + Ord + Clone, V: Storable> LazyMap<K, V> {
    pub fn open(regions: &Regions, id: RegionId) -> Self {
        let region = regions.get(id);
        Self { map: (region.size() > 0).then(|| StableBTreeMap::init(region.clone())), region }
    }

    pub fn len(&self) -> u64 {
        self.map.as_ref().map_or(0, StableBTreeMap::len)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.map.as_ref()?.get(key)
    }

    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let map = self.map.get_or_insert_with(|| StableBTreeMap::init(self.region.clone()));
        map.insert(key, value)
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.map.as_mut()?.remove(key)
    }

    pub fn range(&self, keys: impl RangeBounds<K>) -> impl DoubleEndedIterator<Item = (K, V)> {
        let range = self.map.as_ref().map(|map| map.range(keys));
        range.into_iter().flatten().map(|entry| entry.into_pair())
    }

    pub fn first_key(&self, keys: impl RangeBounds<K>) -> Option<K> {
        self.map.as_ref()?.keys_range(keys).next()
    }
}
