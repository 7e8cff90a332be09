//! The one [`Store`] of the running canister.

use std::cell::{Cell, RefCell};

use ic_stable_structures::DefaultMemoryImpl;

use crate::storage::Store;

thread_local! {
    static STORE: RefCell<Option<Store>> = const { RefCell::new(None) };
    static PAGES_WHEN_OPENED: Cell<u64> = const { Cell::new(0) };
}

/// Traps on memory that this build must not touch, which fails the install or upgrade.
pub fn open() {
    STORE.set(None);
    let store = Store::open(DefaultMemoryImpl::default()).unwrap_or_else(|why| ic_cdk::trap(why));
    STORE.set(Some(store));
    PAGES_WHEN_OPENED.set(ic_cdk::stable::stable_size());
}

pub fn with_store<R>(use_store: impl FnOnce(&mut Store) -> R) -> R {
    STORE.with_borrow_mut(|store| use_store(store.as_mut().expect("the store opens at install")))
}

/// For the end of a call. When stable memory grows, the store's lists of buckets are allocated
/// anew, above all that the call had on the heap, in a page that every later message would pay for.
/// Opening the store again brings them back down.
pub fn settle() {
    if ic_cdk::stable::stable_size() != PAGES_WHEN_OPENED.get() {
        open();
    }
}

pub fn heap_bytes() -> u64 {
    #[cfg(target_arch = "wasm32")]
    return core::arch::wasm32::memory_size::<0>() as u64 * 65_536;
    #[cfg(not(target_arch = "wasm32"))]
    0
}
