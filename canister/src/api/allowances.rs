//! What users' updates may cost: an allowance for each known user, and one for all strangers (rule 8.5).

use std::cell::Cell;

use candid::Principal;
use notify_types::{Done, Error, Timestamp};

use crate::delivery::alerts;
use crate::model::time::day_of;
use crate::storage::{Standing, Store};

/// An update that costs more than this counts against its user, whatever it did.
const MOST_CYCLES_WAIVED: u64 = 12_000_000;

/// Users' updates since the last upgrade. They are counted on the heap, because a stable page
/// would add a fifth to each one's instructions.
#[derive(Clone, Copy, Default)]
pub struct Updates {
    pub count: u64,
    pub cycles: u64,
}

thread_local! {
    /// Those of known users, and those of strangers.
    static UPDATES: Cell<[Updates; 2]> = const { Cell::new([Updates { count: 0, cycles: 0 }; 2]) };
}

pub fn updates_of_users_and_strangers() -> [Updates; 2] {
    UPDATES.get()
}

pub fn check(store: &Store, user: Principal, now: Timestamp) -> Done {
    let standing = store.inboxes.standing(user, now);
    let (spent, size) = allowance(store, standing, now);
    if spent < size {
        return Ok(());
    }
    let whose = match standing {
        Standing::Known { .. } => "this user",
        Standing::Stranger { .. } => "users whom no producer knows",
    };
    Err(Error::AtCapacity { what: format!("the daily allowance of {whose}, until midnight UTC") })
}

pub fn count_update(
    store: &mut Store,
    user: Principal,
    cycles: u64,
    is_waived: bool,
    now: Timestamp,
) {
    let is_free = is_waived && cycles <= MOST_CYCLES_WAIVED;
    let is_stranger = !is_free && charge(store, user, cycles, now);
    let mut updates = UPDATES.get();
    let theirs = &mut updates[usize::from(is_stranger)];
    (theirs.count, theirs.cycles) = (theirs.count + 1, theirs.cycles + cycles);
    UPDATES.set(updates);
}

/// What a user has spent today of the allowance that they draw on, and its size.
fn allowance(store: &Store, standing: Standing, now: Timestamp) -> (u64, u64) {
    let config = store.config();
    match standing {
        Standing::Known { cycles_today } => (cycles_today, config.user_cycles_per_day),
        Standing::Stranger { .. } => {
            (store.guard.get().stranger_cycles_on(day_of(now)), config.stranger_cycles_per_day)
        }
    }
}

/// Returns whether the user is a stranger.
fn charge(store: &mut Store, user: Principal, cycles: u64, now: Timestamp) -> bool {
    let standing = store.inboxes.standing(user, now);
    let is_stranger = matches!(standing, Standing::Stranger { .. });
    let (before, size) = allowance(store, standing, now);
    if is_stranger {
        store
            .guard
            .update(|guard| (guard.day, guard.stranger_cycles) = (day_of(now), before + cycles));
    } else {
        store.inboxes.spend(user, cycles, now);
    }
    let (after, _) = allowance(store, store.inboxes.standing(user, now), now);
    if before < size && after >= size {
        alerts::allowance_spent(store, (!is_stranger).then_some(user), now);
    }
    is_stranger
}
