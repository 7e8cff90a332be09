//! Who pays for a call, and whether they still may (rule 8).

use std::cell::Cell;

use candid::Principal;
use notify_types::{Done, Error, Timestamp};

use crate::delivery::alerts;
use crate::gate::quota::{self, Funds, Hold, Meter};
use crate::gate::rate;
use crate::model::ProducerId;
use crate::model::time::day_of;
use crate::storage::{Standing, Store};

/// A producer past its cycles gets typed refusals until they have cost this much more. After that
/// its ingress is turned away, which costs nothing.
const CYCLES_FOR_REFUSALS: u64 = 50_000_000_000;
/// An update that costs more than this counts against its user, whatever it did.
const MOST_CYCLES_WAIVED: u64 = 12_000_000;

/// What a method does to the stored data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Reads,
    Changes,
    /// It only takes away, which neither a quota nor an allowance may prevent.
    Removes,
    /// Its handler asks for each operation.
    Varies,
}

#[derive(Clone, Copy)]
pub enum Payer {
    Producer(ProducerId),
    User(Principal),
    Operator,
}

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

/// What one call is charged, and to whom.
pub struct Bill {
    payer: Payer,
    purpose: Purpose,
    meter: Option<Meter>,
    funds: Funds,
    is_waived: bool,
}

impl Bill {
    pub fn open(store: &Store, payer: Payer, purpose: Purpose) -> Self {
        let is_metered = matches!(payer, Payer::Producer(_)) && purpose != Purpose::Reads;
        let meter = is_metered.then(|| Meter::start(store));
        Self { payer, purpose, meter, funds: Funds::Quota, is_waived: false }
    }

    /// Whether the payer may do work of this purpose now. A refusal is counted.
    pub fn admit(&mut self, store: &mut Store, purpose: Purpose, now: Timestamp) -> Done {
        let admitted = match (self.payer, purpose) {
            (Payer::Producer(id), Purpose::Changes) => quota::admit_addition(store, id, now),
            (Payer::Producer(id), Purpose::Removes) => quota::admit_removal(store, id, now),
            _ => return Ok(()),
        };
        match (admitted, self.payer) {
            (Ok(funds), _) => self.funds = funds,
            (Err(Hold::Quota { name, until }), Payer::Producer(id)) => {
                let refusal = store.producers.update(id, |account| {
                    account.suppressed += 1;
                    rate::refuse(&mut account.bucket, until, Some(name), now)
                });
                return Err(refusal.expect("the caller is a producer"));
            }
            (Err(_), _) => {
                let what =
                    format!("the canister's storage, of {} bytes", store.config().capacity_bytes);
                return Err(Error::AtCapacity { what });
            }
        }
        Ok(())
    }

    /// For a user's update that read or deleted a row. A row allows that only once, so the rows
    /// that producers send already limit such updates.
    pub fn waive(&mut self) {
        self.is_waived = true;
    }

    /// `cycles` gives what the call has cost.
    pub fn settle(self, store: &mut Store, cycles: impl FnOnce() -> u64, now: Timestamp) {
        match (self.payer, self.meter) {
            (Payer::Producer(id), Some(meter)) => {
                quota::charge_to(store, id, self.funds, meter.cost(store, cycles()), now);
                alerts::after_charge(store, id, now);
            }
            (Payer::User(user), _) if self.purpose != Purpose::Reads => {
                let cycles = cycles();
                let is_free = self.is_waived && cycles <= MOST_CYCLES_WAIVED;
                let is_stranger = !is_free && charge_user(store, user, cycles, now);
                let mut updates = UPDATES.get();
                let theirs = &mut updates[usize::from(is_stranger)];
                (theirs.count, theirs.cycles) = (theirs.count + 1, theirs.cycles + cycles);
                UPDATES.set(updates);
            }
            _ => {}
        }
    }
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
fn charge_user(store: &mut Store, user: Principal, cycles: u64, now: Timestamp) -> bool {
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

/// Whether an ingress message is worth paying for.
pub fn let_in(store: &Store, payer: Payer, purpose: Purpose, now: Timestamp) -> Done {
    match payer {
        Payer::Producer(id) => {
            let ledger = store.producers.ledgers.get(id);
            let most = quota::limits(&ledger).cycles.saturating_add(CYCLES_FOR_REFUSALS);
            let admitted = match purpose {
                _ if quota::used(&ledger, now).cycles < most => return Ok(()),
                Purpose::Removes => quota::admit_removal(store, id, now),
                _ => quota::admit_addition(store, id, now),
            };
            let mut bucket = store.producers.get(id).expect("the caller is a producer").bucket;
            let refuse = |hold: Hold| {
                rate::refuse(&mut bucket, hold.until(now), Some("cycles_per_day"), now)
            };
            admitted.map(drop).map_err(refuse)
        }
        Payer::User(user) => {
            let standing = store.inboxes.standing(user, now);
            let (spent, size) = allowance(store, standing, now);
            if spent < size || (purpose == Purpose::Removes && store.inboxes.has_anything(user)) {
                return Ok(());
            }
            let whose = match standing {
                Standing::Known { .. } => "this user",
                Standing::Stranger { .. } => "users whom no producer knows",
            };
            Err(Error::AtCapacity {
                what: format!("the daily allowance of {whose}, until midnight UTC"),
            })
        }
        Payer::Operator => Ok(()),
    }
}
