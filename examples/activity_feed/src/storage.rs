//! Everything that lasts, and the memory that it lasts in.

use std::cell::RefCell;

use candid::Principal;
use ic_stable_structures::memory_manager::{MemoryId, MemoryManager, VirtualMemory};
use ic_stable_structures::{DefaultMemoryImpl, StableBTreeMap, StableBTreeSet};

use crate::Activity;

type Memory = VirtualMemory<DefaultMemoryImpl>;

thread_local! {
    static MEMORIES: MemoryManager<DefaultMemoryImpl> =
        MemoryManager::init(DefaultMemoryImpl::default());

    pub static OPEN_ACCOUNTS: RefCell<StableBTreeSet<Principal, Memory>> =
        RefCell::new(StableBTreeSet::init(memory(1)));
    /// (owner, follower), and whether the follow is accepted.
    pub static FOLLOWS: RefCell<StableBTreeMap<(Principal, Principal), bool, Memory>> =
        RefCell::new(StableBTreeMap::init(memory(2)));
    pub static ACTIVITIES: RefCell<StableBTreeMap<u64, Activity, Memory>> =
        RefCell::new(StableBTreeMap::init(memory(3)));
}

pub fn outbox_memory() -> Memory {
    memory(0)
}

fn memory(id: u8) -> Memory {
    MEMORIES.with(|memories| memories.get(MemoryId::new(id)))
}
