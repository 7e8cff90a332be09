//! A queue of byte records with rising serials, in a fixed stretch of stable memory.
//!
//! Adding a record never grows the memory, because `MemoryManager` panics when it cannot grow.

use ic_stable_structures::Memory;
use serde::{Deserialize, Serialize};

/// The bytes before the ring, which are its owner's.
pub const HEADER_BYTES: u64 = 256;
/// Each record follows a little-endian `u32`: its length, and these two flags.
const LENGTH_BYTES: u64 = 4;
/// The record has left the queue. Layout 1 could take records out of the middle.
const SETTLED: u32 = 1 << 31;
/// The record's serial comes before it. Otherwise that is one more than the last record's.
const HAS_SERIAL: u32 = 1 << 30;
const SERIAL_BYTES: u64 = 8;

/// All that must be kept to open a ring again.
#[derive(Serialize, Deserialize, Clone, Copy, Default)]
pub struct Extent {
    pub capacity: u64,
    head: u64,
    pub used: u64,
    pub records: u64,
    /// The serial of the last record that left, and that of the last that came.
    #[serde(default)]
    serials: (u64, u64),
}

impl Extent {
    /// Gives serials to the records of a ring that has never had any.
    pub fn number_after(&mut self, serial: u64) {
        self.serials = (serial, serial + self.records);
    }
}

/// Where a record is. Valid until the next [`Ring::pop`].
#[derive(Clone, Copy, Debug)]
pub struct Span {
    offset: u64,
    pub length: u32,
    pub serial: u64,
}

pub struct Ring {
    pub memory: Box<dyn Memory>,
    pub extent: Extent,
}

impl Ring {
    /// Adds a record with a serial of at least `least_serial`, unless that would leave less than
    /// `spare` bytes free.
    pub fn push(&mut self, record: &[u8], least_serial: u64, spare: u64) -> bool {
        let next = self.extent.serials.1 + 1;
        let serial = next.max(least_serial);
        let flag = if serial == next { 0 } else { HAS_SERIAL };
        let mut bytes = Vec::with_capacity((LENGTH_BYTES + SERIAL_BYTES) as usize + record.len());
        bytes.extend((record.len() as u32 | flag).to_le_bytes());
        if flag == HAS_SERIAL {
            bytes.extend(serial.to_le_bytes());
        }
        bytes.extend(record);

        let used = self.extent.used + bytes.len() as u64;
        if used + spare > self.extent.capacity {
            return false;
        }
        self.write(self.extent.used, &bytes);
        self.extent.used = used;
        self.extent.records += 1;
        self.extent.serials.1 = serial;
        true
    }

    /// The records, oldest first.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let (mut next, mut serial) = (0, self.extent.serials.0);
        std::iter::from_fn(move || {
            while next < self.extent.used {
                let word = u32::from_le_bytes(self.take(&mut next));
                if word & HAS_SERIAL != 0 {
                    serial = u64::from_le_bytes(self.take(&mut next));
                } else if word & SETTLED == 0 {
                    serial += 1;
                }
                let span = Span { offset: next, length: word & !(SETTLED | HAS_SERIAL), serial };
                next += u64::from(span.length);
                if word & SETTLED == 0 {
                    return Some(span);
                }
            }
            None
        })
    }

    pub fn record(&self, span: Span) -> Vec<u8> {
        let mut record = vec![0; span.length as usize];
        self.read(span.offset, &mut record);
        record
    }

    /// Takes out the oldest record, which is in `span`.
    pub fn pop(&mut self, span: Span) {
        let (extent, end) = (&mut self.extent, span.offset + u64::from(span.length));
        extent.records -= 1;
        extent.serials.0 = span.serial;
        (extent.head, extent.used) = match extent.records {
            // Back at the start, a send touches only the page that the header is on.
            0 => (0, 0),
            _ => ((extent.head + end) % extent.capacity, extent.used - end),
        };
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

    fn take<const N: usize>(&self, offset: &mut u64) -> [u8; N] {
        let mut bytes = [0; N];
        self.read(*offset, &mut bytes);
        *offset += N as u64;
        bytes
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
        let mut model: Vec<(u64, Vec<u8>)> = Vec::new();
        let (mut now, mut last, mut wraps) = (0, 0, 0);
        for _ in 0..20_000 {
            now += random.random_range(0..2);
            match random.random_range(0..100) {
                0 => ring.resize(random.random_range(0..400)),
                1..50 => {
                    let record: Vec<u8> =
                        (0..random.random_range(0..40)).map(|_| random.random()).collect();
                    let bytes = record.len() as u64 + if now > last + 1 { 12 } else { 4 };
                    let fits = ring.extent.used + bytes <= ring.extent.capacity;
                    assert_eq!(ring.push(&record, now, 0), fits);
                    if fits {
                        last = now.max(last + 1);
                        model.push((last, record));
                    }
                }
                _ if model.is_empty() => assert_eq!(ring.extent.used, 0),
                _ => {
                    let oldest = ring.spans().next().unwrap();
                    ring.pop(oldest);
                    model.remove(0);
                }
            }
            let records = ring.spans().map(|span| (span.serial, ring.record(span)));
            assert_eq!(records.collect::<Vec<_>>(), model);
            assert_eq!(ring.extent.records, model.len() as u64);
            wraps += u32::from(ring.extent.head + ring.extent.used > ring.extent.capacity);
        }
        assert!(wraps > 1000, "only {wraps} steps saw a wrapped ring");
    }

    #[test]
    fn a_record_that_layout_1_settled_in_the_middle_is_passed_over() {
        let memory = VectorMemory::default();
        memory.grow(1);
        memory.write(HEADER_BYTES, b"\x01\0\0\0a\x01\0\0\x80b\x01\0\0\0c\x01\0\0\x80d");
        let mut extent = Extent { capacity: 100, used: 20, records: 2, ..Extent::default() };
        extent.number_after(10);
        let mut ring = Ring { memory: Box::new(memory), extent };
        ring.push(b"e", 0, 0);

        for expected in [(11, b"a"), (12, b"c"), (13, b"e")] {
            let oldest = ring.spans().next().unwrap();
            assert_eq!((oldest.serial, &ring.record(oldest)[..]), (expected.0, &expected.1[..]));
            ring.pop(oldest);
        }
        assert_eq!(ring.extent.used, 0);
    }
}
