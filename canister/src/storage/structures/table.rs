//! A hash table of fixed-size records, which answers from one stable page however large it is. A
//! B-tree pays for a page at each level.
//!
//! It grows by linear hashing, one bucket at a time. A record that finds its bucket full goes to a
//! B-tree, so keys ground to collide cost a logarithm and no more.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable, bytes_of, pod_read_unaligned};
use ic_stable_structures::{Memory, StableBTreeMap};

use super::root_cell::RootCell;
use crate::model::hash;
use crate::storage::encoding::{read_record, write_record};
use crate::storage::memory::{Region, RegionId, Regions, grow_to};

const BUCKET_BYTES: u64 = 4096;
/// Buckets not yet split hold up to twice the mean, so this keeps nearly all from overflowing.
const MEAN_LOAD_PERCENT: u64 = 40;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shape {
    buckets: u64,
    len: u64,
}

/// The start of a bucket: a byte of each record's hash, so that a lookup reads only likely records.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    len: u8,
    tags: [u8; 127],
}

/// Where a key belongs, and where in that bucket it is.
struct Place {
    bucket: u64,
    tag: u8,
    head: Head,
    index: Option<usize>,
}

pub struct Table<K, V> {
    shape: RootCell<Shape>,
    buckets: Region,
    /// Only a full bucket has records here. Keys start with the hash, lowest bit first, so that a
    /// bucket's records are a range however often it splits.
    overflow: StableBTreeMap<Vec<u8>, Vec<u8>, Region>,
    records: PhantomData<(K, V)>,
}

impl<K: Pod + Eq, V: Pod> Table<K, V> {
    const RECORD_BYTES: usize = size_of::<K>() + size_of::<V>();
    const CAPACITY: usize = {
        let capacity = (BUCKET_BYTES as usize - size_of::<Head>()) / Self::RECORD_BYTES;
        assert!(capacity < size_of::<Head>(), "records this small need more tags");
        capacity
    };

    pub fn open(regions: &Regions, shape: u64, buckets: RegionId, overflow: RegionId) -> Self {
        Self {
            shape: RootCell::open(regions, shape),
            buckets: regions.get(buckets),
            overflow: StableBTreeMap::init(regions.get(overflow)),
            records: PhantomData,
        }
    }

    pub fn len(&self) -> u64 {
        self.shape.get().len
    }

    pub fn get(&self, key: &K) -> Option<V> {
        if self.len() == 0 {
            return None;
        }
        let place = self.find(key);
        match place.index {
            Some(index) => Some(read_record(&self.buckets, Self::value_at(place.bucket, index))),
            None if Self::is_full(&place.head) => {
                let value = self.overflow.get(&overflow_key(key))?;
                Some(pod_read_unaligned(&value))
            }
            None => None,
        }
    }

    pub fn insert(&mut self, key: &K, value: &V) {
        if self.shape.get().buckets == 0 {
            self.add_bucket();
        }
        if self.put(key, value) {
            let Shape { buckets, len } = self.shape.update(|shape| {
                shape.len += 1;
                *shape
            });
            if len * 100 > buckets * Self::CAPACITY as u64 * MEAN_LOAD_PERCENT {
                self.split();
            }
        }
    }

    /// Changes a record that is known to be there.
    pub fn update(&mut self, key: &K, change: impl FnOnce(&mut V)) {
        let mut value = self.get(key).expect("a stored record is missing");
        change(&mut value);
        self.put(key, &value);
    }

    pub fn remove(&mut self, key: &K) {
        if self.get(key).is_none() {
            return;
        }
        if self.overflow.remove(&overflow_key(key)).is_none() {
            let bucket = self.find(key).bucket;
            let mut records = self.drain(bucket);
            records.retain(|(other, _)| other != key);
            self.put_all(&records);
            self.refill(bucket);
        }
        self.shape.update(|shape| shape.len -= 1);
    }

    /// The room that its records take, at the mean load.
    pub fn bytes(&self) -> u64 {
        self.len() * (Self::RECORD_BYTES as u64 * 100 / MEAN_LOAD_PERCENT)
    }

    /// Some keys from the position `from` on, in order, and the position to go on from.
    ///
    /// A key's position is its hash, lowest bit first. A bucket holds one range of positions, and a
    /// split only cuts that range in two, so a scan meets each key once however the table grows.
    pub fn scan(&self, from: u64) -> (Vec<(u64, K)>, Option<u64>) {
        if self.len() == 0 {
            return (Vec::new(), None);
        }
        let (buckets, bucket) = (self.shape.get().buckets, self.bucket_of(from.reverse_bits()));
        let span = buckets.next_power_of_two();
        let awaits_split = bucket < span / 2 && bucket + span / 2 >= buckets;
        let mut end = (from | u64::MAX >> (span.ilog2() - u32::from(awaits_split))).checked_add(1);

        let read = |index| read_record(&self.buckets, Self::key_at(bucket, index));
        let mut keys: Vec<K> = (0..self.head(bucket).len.into()).map(read).collect();
        if keys.len() == Self::CAPACITY {
            let overflow = self.overflow.keys_range(from.to_be_bytes().to_vec()..);
            keys.extend(
                overflow.take(Self::CAPACITY).map(|key| pod_read_unaligned::<K>(&key[8..])),
            );
            // The overflow may hold more than was read.
            let last_read = keys.get(2 * Self::CAPACITY - 1).map(position);
            end = last_read.into_iter().chain(end).min();
        }
        let mut found: Vec<(u64, K)> = keys.into_iter().map(|key| (position(&key), key)).collect();
        found.retain(|&(at, _)| at >= from && end.is_none_or(|end| at < end));
        found.sort_unstable_by(|a, b| (a.0, bytes_of(&a.1)).cmp(&(b.0, bytes_of(&b.1))));
        (found, end)
    }

    /// Takes constant time. The space is used again as the table fills.
    pub fn clear(&mut self) {
        self.shape.set(Shape::zeroed());
        self.overflow.clear_new();
    }

    fn bucket_of(&self, hash: u64) -> u64 {
        let buckets = self.shape.get().buckets;
        let mask = buckets.next_power_of_two() - 1;
        if hash & mask < buckets { hash & mask } else { hash & (mask / 2) }
    }

    fn find(&self, key: &K) -> Place {
        let hash = hash(bytes_of(key));
        let bucket = self.bucket_of(hash);
        let tag = (hash >> 56) as u8;
        let head = self.head(bucket);
        let index = (0..head.len.into()).find(|&index| {
            head.tags[index] == tag
                && read_record::<K>(&self.buckets, Self::key_at(bucket, index)) == *key
        });
        Place { bucket, tag, head, index }
    }

    /// Returns whether the key is new.
    fn put(&mut self, key: &K, value: &V) -> bool {
        let Place { bucket, tag, mut head, index: found } = self.find(key);
        if found.is_none() && Self::is_full(&head) {
            let key = overflow_key(key);
            return self.overflow.insert(key, bytes_of(value).to_vec()).is_none();
        }
        let index = found.unwrap_or(head.len.into());
        if found.is_none() {
            head.tags[index] = tag;
            head.len += 1;
            write_record(&self.buckets, bucket * BUCKET_BYTES, &head);
            write_record(&self.buckets, Self::key_at(bucket, index), key);
        }
        write_record(&self.buckets, Self::value_at(bucket, index), value);
        found.is_none()
    }

    fn put_all(&mut self, records: &[(K, V)]) {
        for (key, value) in records {
            self.put(key, value);
        }
    }

    fn add_bucket(&mut self) {
        let bucket = self.shape.get().buckets;
        grow_to(&self.buckets, (bucket + 1) * BUCKET_BYTES);
        write_record(&self.buckets, bucket * BUCKET_BYTES, &Head::zeroed());
        self.shape.update(|shape| shape.buckets += 1);
    }

    fn split(&mut self) {
        let new = self.shape.get().buckets;
        let old = new - (1 << new.ilog2());
        let records = self.drain(old);
        self.add_bucket();
        self.put_all(&records);
        self.refill(old);
        self.refill(new);
    }

    fn head(&self, bucket: u64) -> Head {
        read_record(&self.buckets, bucket * BUCKET_BYTES)
    }

    /// Empties a bucket, which must then be given to [`Self::refill`].
    fn drain(&mut self, bucket: u64) -> Vec<(K, V)> {
        let read = |index| {
            let key = read_record(&self.buckets, Self::key_at(bucket, index));
            (key, read_record(&self.buckets, Self::value_at(bucket, index)))
        };
        let records = (0..self.head(bucket).len.into()).map(read).collect();
        self.buckets.write(bucket * BUCKET_BYTES, &[0; BUCKET_BYTES as usize]);
        records
    }

    /// Moves a bucket's records back from the overflow, as far as they fit.
    fn refill(&mut self, bucket: u64) {
        let first = bucket.reverse_bits().to_be_bytes().to_vec();
        while !Self::is_full(&self.head(bucket))
            && let Some(stored) = self.overflow.keys_range(first.clone()..).next()
        {
            let key: K = pod_read_unaligned(&stored[8..]);
            if self.bucket_of(hash(bytes_of(&key))) != bucket {
                return;
            }
            let value = self.overflow.remove(&stored).expect("the key was just listed");
            self.put(&key, &pod_read_unaligned(&value));
        }
    }

    fn is_full(head: &Head) -> bool {
        usize::from(head.len) == Self::CAPACITY
    }

    fn key_at(bucket: u64, index: usize) -> u64 {
        bucket * BUCKET_BYTES + (size_of::<Head>() + index * Self::RECORD_BYTES) as u64
    }

    fn value_at(bucket: u64, index: usize) -> u64 {
        Self::key_at(bucket, index) + size_of::<K>() as u64
    }
}

fn position(key: &impl Pod) -> u64 {
    hash(bytes_of(key)).reverse_bits()
}

fn overflow_key(key: &impl Pod) -> Vec<u8> {
    [&position(key).to_be_bytes(), bytes_of(key)].concat()
}
