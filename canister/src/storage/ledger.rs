//! What each producer may use and has used. Every call of a producer writes its ledger, so the first
//! hundred lie in the root page, which that call writes anyway.

use bytemuck::{Pod, Zeroable, bytes_of};
use ic_stable_structures::Memory;
use notify_types::Timestamp;

use super::encoding::read_record;
use super::memory::{PAGE_BYTES, Region, RegionId, Regions, root, write_growing};
use crate::model::ProducerId;

/// All zeros at first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Ledger {
    /// Zero is the default.
    pub bytes_per_day: u64,
    pub cycles_per_day: u64,
    /// Used on `day`.
    pub bytes: u64,
    pub cycles: u64,
    /// When the removals made past its quota will have been paid for.
    pub removals_paid_at: Timestamp,
    /// The serial of the last purge of its rows.
    pub purged_at: u64,
    /// The line of jobs that had its last turn.
    pub last_line: u64,
    pub day: u32,
    /// The day on which operators were last told that it was past its quota.
    pub reported_on: u32,
    /// How often all its delegates were dropped.
    pub(super) generation: u32,
    unused: [u32; 3],
}

const BYTES: u64 = size_of::<Ledger>() as u64;
const IN_ROOT: u64 = (root::LEDGERS.end - root::LEDGERS.start) / BYTES;

pub struct Ledgers {
    root: Region,
    rest: Region,
}

impl Ledgers {
    pub fn open(regions: &Regions) -> Self {
        Self { root: regions.get(RegionId::Root), rest: regions.get(RegionId::Ledgers) }
    }

    pub fn get(&self, producer: ProducerId) -> Ledger {
        let (region, at) = self.place(producer);
        let is_stored = at + BYTES <= region.size() * PAGE_BYTES;
        if is_stored { read_record(region, at) } else { Ledger::zeroed() }
    }

    pub fn update(&self, producer: ProducerId, change: impl FnOnce(&mut Ledger)) {
        let ((region, at), mut ledger) = (self.place(producer), self.get(producer));
        change(&mut ledger);
        write_growing(region, at, bytes_of(&ledger));
    }

    fn place(&self, producer: ProducerId) -> (&Region, u64) {
        match u64::from(producer).checked_sub(IN_ROOT) {
            None => (&self.root, root::LEDGERS.start + u64::from(producer) * BYTES),
            Some(index) => (&self.rest, index * BYTES),
        }
    }
}
