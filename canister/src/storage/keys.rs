//! Idempotency keys. Each UTC day's keys have a table, so pruning a day is one step.

use bytemuck::{Pod, Zeroable};
use candid::Principal;
use notify_types::Timestamp;
use sha2::{Digest, Sha256};

use super::encoding::PrincipalKey;
use super::memory::{RegionId, Regions, root};
use super::structures::root_cell::RootCell;
use super::structures::table::Table;
use crate::model::ProducerId;
use crate::model::time::DAY;

/// The first half of a SHA-256 of a key and its scope.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct KeyDigest([u8; 16]);

impl KeyDigest {
    /// A key's scope is one recipient, or all fan-outs.
    pub fn new(producer: ProducerId, recipient: Option<Principal>, key: &str) -> Self {
        let scope = recipient.map_or([0xff; 32], |recipient| PrincipalKey::from(recipient).0);
        let digest = Sha256::new().chain_update(producer.to_le_bytes()).chain_update(scope);
        Self(bytemuck::pod_read_unaligned(&digest.chain_update(key).finalize()[..16]))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct KeyUse {
    at: Timestamp,
    /// Zero is none.
    job: u64,
}

impl KeyUse {
    pub fn job(&self) -> Option<u64> {
        (self.job != 0).then_some(self.job)
    }
}

pub struct Keys {
    tables: [Table<KeyDigest, KeyUse>; 2],
    /// The day that each table is for.
    days: RootCell<[u64; 2]>,
}

impl Keys {
    pub fn open(regions: &Regions) -> Self {
        use RegionId::{EvenDayKeys, EvenDayKeysOverflow, OddDayKeys, OddDayKeysOverflow};
        Self {
            tables: [
                Table::open(regions, root::EVEN_DAY_KEYS, EvenDayKeys, EvenDayKeysOverflow),
                Table::open(regions, root::ODD_DAY_KEYS, OddDayKeys, OddDayKeysOverflow),
            ],
            days: RootCell::open(regions, root::KEY_DAYS),
        }
    }

    pub fn count(&self) -> u64 {
        self.tables.iter().map(Table::len).sum()
    }

    pub fn bytes(&self) -> u64 {
        self.tables.iter().map(Table::bytes).sum()
    }

    /// The key's use in the last 24 hours.
    pub fn recent(&self, key: &KeyDigest, now: Timestamp) -> Option<KeyUse> {
        self.tables.iter().filter_map(|table| table.get(key)).find(|used| now < used.at + DAY)
    }

    pub fn record(&mut self, key: &KeyDigest, job: Option<u64>, now: Timestamp) {
        let (today, table) = (now / DAY, (now / DAY % 2) as usize);
        if self.days.get()[table] != today {
            self.prune(now);
            self.days.update(|days| days[table] = today);
        }
        self.tables[table].insert(key, &KeyUse { at: now, job: job.unwrap_or(0) });
    }

    /// Drops the keys of the days before yesterday.
    pub fn prune(&mut self, now: Timestamp) {
        for (table, day) in self.tables.iter_mut().zip(self.days.get()) {
            if day + 1 < now / DAY && table.len() > 0 {
                table.clear();
            }
        }
    }
}
