//! The watchdog's work counts against a producer's quota, but goes on when that is used up.

use notify_types::Timestamp;

use crate::delivery::alerts;
use crate::gate::quota::{self, Cost};
use crate::model::{OWN_ID, ProducerId};
use crate::storage::Store;

pub fn bill(store: &mut Store, producer: ProducerId, cost: Cost, now: Timestamp) {
    if producer != OWN_ID {
        quota::charge(store, producer, cost, now);
        alerts::after_charge(store, producer, now);
    }
}
