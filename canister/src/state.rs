//! The one [`Store`] of the running canister.

use std::cell::RefCell;

use ic_stable_structures::DefaultMemoryImpl;

use crate::storage::Store;

thread_local! {
    static STORE: RefCell<Option<Store>> = const { RefCell::new(None) };
}

/// Traps on memory that this build must not touch, which fails the install or upgrade.
pub fn open() {
    STORE.set(Some(
        Store::open(DefaultMemoryImpl::default()).unwrap_or_else(|why| ic_cdk::trap(why)),
    ));
}

pub fn with_store<R>(use_store: impl FnOnce(&mut Store) -> R) -> R {
    STORE.with_borrow_mut(|store| use_store(store.as_mut().expect("the store opens at install")))
}
