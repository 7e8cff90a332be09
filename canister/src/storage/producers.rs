//! Producers, and who may send as them.

use std::ops::Bound;

use bytemuck::{Pod, Zeroable, bytes_of};
use candid::Principal;
use ic_stable_structures::StableBTreeMap;
use notify_types::{Level, Timestamp, limits};
use serde::{Deserialize, Serialize};

use super::encoding::{Cbor, PrincipalKey, read_record};
use super::ledger::Ledgers;
use super::memory::{Region, RegionId, Regions, root, write_growing};
use super::structures::lazy_map::LazyMap;
use super::structures::root_cell::RootCell;
use super::structures::sets::Sets;
use crate::model::terms::{level_from_byte, level_to_byte};
use crate::model::{OWN_ID, OWN_NAME, ProducerId};

/// A token bucket, and the refusals since it last gave a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Bucket {
    pub burst: u32,
    pub per_day: u32,
    pub tokens: u64,
    /// Progress towards the next token, of which a day's nanoseconds make one.
    pub fraction: u64,
    pub filled_at: Timestamp,
    pub refused: u64,
    pub refused_since: Timestamp,
}

/// All that a send reads and writes of its producer. The first 157 lie in the root page.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Account {
    pub bucket: Bucket,
    pub delivered: u64,
    pub suppressed: u64,
    /// Zero is never.
    pub last_seen: Timestamp,
    /// When operators were last told of its rate. Zero is never.
    pub reported_at: Timestamp,
    /// The store keeps these three counts.
    pub delegates: u64,
    pub unfinished_jobs: u64,
    pub watched_canisters: u64,
    pub(super) owner: PrincipalKey,
    name: [u8; limits::NAME_BYTES],
    pub id: ProducerId,
    /// Zero once the producer is removed.
    name_len: u16,
    level_cap: u8,
    unused: u8,
}

impl Account {
    fn new(id: ProducerId, name: &str) -> Self {
        let mut account = Self { id, name_len: name.len() as u16, ..Self::zeroed() };
        account.name[..name.len()].copy_from_slice(name.as_bytes());
        account
    }

    /// The canister itself. It is never stored.
    pub fn own() -> Self {
        Self { level_cap: level_to_byte(Level::Urgent), ..Self::new(OWN_ID, OWN_NAME) }
    }

    pub fn name(&self) -> &str {
        str::from_utf8(&self.name[..self.name_len.into()]).expect("a producer's name is damaged")
    }

    pub fn owner(&self) -> Principal {
        self.owner.into()
    }

    pub fn level_cap(&self) -> Level {
        level_from_byte(self.level_cap)
    }

    pub fn set_level_cap(&mut self, level: Level) {
        self.level_cap = level_to_byte(level);
    }
}

#[derive(Serialize, Deserialize)]
struct Listing {
    id: ProducerId,
    default_recipients: Vec<Principal>,
}

pub struct Producers {
    root: Region,
    last_id: RootCell<ProducerId>,
    names: StableBTreeMap<String, Cbor<Listing>, Region>,
    /// Owners and delegates. Those that were dropped, or whose producer was removed, stay here
    /// without any power until they are reclaimed.
    pub(super) senders: StableBTreeMap<[u8; 32], ProducerId, Region>,
    /// Delegates and those invited, in a set for each producer and generation.
    pub(super) delegates: Sets,
    /// The highest serial that each sender has had done by `submit`.
    submitted: LazyMap<[u8; 32], u64>,
    pub ledgers: Ledgers,
}

fn account_at(id: ProducerId) -> u64 {
    root::PRODUCERS + u64::from(id - 1) * size_of::<Account>() as u64
}

pub(super) fn sender_key(sender: Principal) -> [u8; 32] {
    PrincipalKey::from(sender).0
}

impl Producers {
    pub fn open(regions: &Regions) -> Self {
        Self {
            root: regions.get(RegionId::Root),
            last_id: RootCell::open(regions, root::LAST_PRODUCER),
            names: StableBTreeMap::init(regions.get(RegionId::ProducerNames)),
            senders: StableBTreeMap::init(regions.get(RegionId::Senders)),
            delegates: Sets::open(regions, RegionId::Delegates),
            submitted: LazyMap::open(regions, RegionId::Submitted),
            ledgers: Ledgers::open(regions),
        }
    }

    pub fn count(&self) -> u64 {
        self.names.len()
    }

    /// A producer that has not been removed, or the canister's own.
    pub fn get(&self, id: ProducerId) -> Option<Account> {
        if id == OWN_ID {
            return Some(Account::own());
        }
        Some(read_record::<Account>(&self.root, account_at(id)))
            .filter(|account| account.name_len > 0)
    }

    pub fn by_name(&self, name: &str) -> Option<Account> {
        self.get(self.names.get(&name.to_owned())?.0.id)
    }

    /// Producers by name, each with its default recipients.
    pub fn after(&self, after: Option<String>) -> impl Iterator<Item = (Account, Vec<Principal>)> {
        let start = after.map_or(Bound::Unbounded, Bound::Excluded);
        self.names.values_range((start, Bound::Unbounded)).map(|Cbor(listing)| {
            (
                self.get(listing.id).expect("a listed producer is missing"),
                listing.default_recipients,
            )
        })
    }

    /// A new producer, which needs an owner.
    pub fn create(&mut self, name: &str) -> ProducerId {
        self.last_id.update(|id| *id += 1);
        let account = Account::new(self.last_id.get(), name);
        self.set_default_recipients(&account, Vec::new());
        self.save(&account);
        account.id
    }

    /// Changes a producer's account where it lies, so that no copy can go stale. A removed
    /// producer and the canister's own have none to change.
    pub fn update<R>(
        &mut self,
        id: ProducerId,
        change: impl FnOnce(&mut Account) -> R,
    ) -> Option<R> {
        let mut account = self.get(id).filter(|_| id != OWN_ID)?;
        let result = change(&mut account);
        self.save(&account);
        Some(result)
    }

    fn save(&mut self, account: &Account) {
        write_growing(&self.root, account_at(account.id), bytes_of(account));
    }

    pub fn remove(&mut self, account: &Account) {
        self.names.remove(&account.name().to_owned());
        self.senders.remove(&sender_key(account.owner()));
        self.save(&Account::new(account.id, ""));
    }

    pub fn default_recipients(&self, account: &Account) -> Vec<Principal> {
        let listing = self.names.get(&account.name().to_owned());
        listing.map(|Cbor(listing)| listing.default_recipients).unwrap_or_default()
    }

    pub fn set_default_recipients(
        &mut self,
        account: &Account,
        default_recipients: Vec<Principal>,
    ) {
        let listing = Listing { id: account.id, default_recipients };
        self.names.insert(account.name().to_owned(), Cbor(listing));
    }

    pub fn last_submitted(&self, sender: Principal) -> u64 {
        self.submitted.get(&sender_key(sender)).unwrap_or(0)
    }

    pub fn set_last_submitted(&mut self, sender: Principal, serial: u64) {
        self.submitted.insert(sender_key(sender), serial);
    }
}
