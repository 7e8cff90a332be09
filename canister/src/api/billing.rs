//! Who pays for a call, and whether they still may (rule 8).

use candid::Principal;
use notify_types::{Done, Error, Timestamp};

use super::allowances;
use crate::delivery::alerts;
use crate::gate::quota::{self, Funds, Hold, Meter};
use crate::gate::rate;
use crate::model::ProducerId;
use crate::storage::Store;

/// A producer past its cycles gets typed refusals until it has used this much more. After that
/// its ingress is turned away, which costs nothing.
const CYCLES_FOR_REFUSALS: u64 = 50_000_000_000;

/// What a method does to the stored data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Reads,
    Changes,
    /// It only takes away, which neither a quota nor an allowance may prevent.
    Removes,
    /// That of each of its operations.
    Varies,
}

#[derive(Clone, Copy)]
pub enum Payer {
    Producer(ProducerId),
    User(Principal),
    Operator,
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
                allowances::count_update(store, user, cycles(), self.is_waived, now);
            }
            _ => {}
        }
    }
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
        Payer::User(user) if purpose == Purpose::Removes && store.inboxes.has_anything(user) => {
            Ok(())
        }
        Payer::User(user) => allowances::check(store, user, now),
        Payer::Operator => Ok(()),
    }
}
