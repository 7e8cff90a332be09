//! A queue of byte records in a fixed stretch of stable memory.
//!
//! Adding a record never grows the memory, because `MemoryManager` panics when it cannot grow.

use ic_stable_structures::Memory;
use serde::{Deserialize, Serialize};

/// The bytes before the ring, which are its owner's.
pub const HEADER_BYTES: u64 = 256;
/// Each record follows its length, a little-endian `u32` whose top bit says that it is settled.
const LENGTH_BYTES: u64 = 4;
const SETTLED: u32 = 1 << 31;

/// All that must be kept to open a ring again.
#[derive(Serialize, Deserialize, Clone, Copy, Default)]
pub struct Extent {
    pub capacity: u64,
    head: u64,
    pub used: u64,
    /// Records that are not settled.
    pub records: u64,
}

/// Where a record is. Valid until the next [`Ring::trim`].
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    offset: u64,
    pub length: u32,
}

pub struct Ring {
    pub memory: Box<dyn Memory>,
    pub extent: Extent,
}

impl Ring {
    /// Adds a record, unless that would leave less than `spare` bytes free.
    pub fn push(&mut self, record: &[u8], spare: u64) -> bool {
        let used = self.extent.used + LENGTH_BYTES + record.len() as u64;
        if used + spare > self.extent.capacity {
            return false;
        }
        self.write(self.extent.used, &(record.len() as u32).to_le_bytes());
        self.write(self.extent.used + LENGTH_BYTES, record);
        self.extent.used = used;
        self.extent.records += 1;
        true
    }

    /// The records that are not settled, oldest first.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let mut next = 0;
        std::iter::from_fn(move || {
            while next < self.extent.used {
                let mut word = [0; LENGTH_BYTES as usize];
                self.read(next, &mut word);
                let word = u32::from_le_bytes(word);
                let slot = Slot { offset: next, length: word & !SETTLED };
                next += LENGTH_BYTES + u64::from(slot.length);
                if word & SETTLED == 0 {
                    return Some(slot);
                }
            }
            None
        })
    }

    pub fn record(&self, slot: Slot) -> Vec<u8> {
        let mut record = vec![0; slot.length as usize];
        self.read(slot.offset + LENGTH_BYTES, &mut record);
        record
    }

    /// Takes a record out of the queue, wherever it stands.
    pub fn settle(&mut self, slot: Slot) {
        self.write(slot.offset, &(slot.length | SETTLED).to_le_bytes());
        self.extent.records -= 1;
    }

    /// Frees the settled records at the front.
    pub fn trim(&mut self) {
        let first = self.slots().next();
        let extent = &mut self.extent;
        match first {
            Some(slot) => {
                extent.head = (extent.head + slot.offset) % extent.capacity;
                extent.used -= slot.offset;
            }
            // Back at the start, a send touches only the page that the header is on.
            None => (extent.head, extent.used) = (0, 0),
        }
    }

    /// Changes the capacity, though not to less than is in use. The memory must be large enough.
    pub fn resize(&mut self, capacity: u64) {
        let capacity = capacity.max(self.extent.used);
        if capacity != self.extent.capacity {
            let mut contents = vec![0; self.extent.used as usize];
            self.read(0, &mut contents);
            (self.extent.capacity, self.extent.head) = (capacity, 0);
            self.write(0, &contents);
        }
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) {
        let (address, room) = self.locate(offset);
        let (first, wrapped) = bytes.split_at_mut(room.min(bytes.len()));
        self.memory.read(address, first);
        if !wrapped.is_empty() {
            self.memory.read(HEADER_BYTES, wrapped);
        }
    }

    fn write(&self, offset: u64, bytes: &[u8]) {
        let (address, room) = self.locate(offset);
        let (first, wrapped) = bytes.split_at(room.min(bytes.len()));
        self.memory.write(address, first);
        if !wrapped.is_empty() {
            self.memory.write(HEADER_BYTES, wrapped);
        }
    }

    /// The address that lies `offset` after the head, and the bytes from there to the ring's end.
    fn locate(&self, offset: u64) -> (u64, usize) {
        let position = (self.extent.head + offset).checked_rem(self.extent.capacity).unwrap_or(0);
        (HEADER_BYTES + position, (self.extent.capacity - position) as usize)
    }
}

#[cfg(test)]
mod tests {
    use ic_stable_structures::VectorMemory;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn behaves_like_a_list_through_wraps_and_resizes() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(4);
        let memory = VectorMemory::default();
        memory.grow(1);
        let mut ring = Ring { memory: Box::new(memory), extent: Extent::default() };
        let mut model: Vec<Vec<u8>> = Vec::new();
        let mut wraps = 0;
        for _ in 0..20_000 {
            match random.random_range(0..100) {
                0 => ring.resize(random.random_range(0..400)),
                1..50 => {
                    let record: Vec<u8> =
                        (0..random.random_range(0..40)).map(|_| random.random()).collect();
                    let fits = ring.extent.used + 4 + record.len() as u64 <= ring.extent.capacity;
                    assert_eq!(ring.push(&record, 0), fits);
                    model.extend(fits.then_some(record));
                }
                _ if model.is_empty() => assert_eq!(ring.extent.used, 0),
                _ => {
                    let index = random.random_range(0..model.len().min(3));
                    let slot = ring.slots().nth(index).unwrap();
                    ring.settle(slot);
                    ring.trim();
                    model.remove(index);
                }
            }
            assert_eq!(ring.slots().map(|slot| ring.record(slot)).collect::<Vec<_>>(), model);
            assert_eq!(ring.extent.records, model.len() as u64);
            wraps += u32::from(ring.extent.head + ring.extent.used > ring.extent.capacity);
        }
        assert!(wraps > 1000, "only {wraps} steps saw a wrapped ring");
    }
}
