//! notify's watch on its own balance (rule 6.7).

use ic_cdk::api::{canister_cycle_balance, canister_liquid_cycle_balance, canister_self, time};

use super::polls;
use super::state::{heap_bytes, with_store};
use crate::watchdog::status::{Reading, idle_burn_per_day};
use crate::watchdog::units::Cycles;
use crate::watchdog::visits;

/// Takes a sample. `held` is what polls in flight will give back.
pub fn watch(held: Cycles) {
    with_store(|store| {
        // The timer's call and this execution have taken their share out of the liquid balance
        // already. A sweep needs one poll's deposit on top.
        let (balance, deposit) = (canister_cycle_balance(), polls::deposit());
        let floor = balance.saturating_sub(canister_liquid_cycle_balance()) + deposit;
        let idle_per_day = match deposit {
            0 => 0,
            _ => idle_burn_per_day((store.regions.bytes() + heap_bytes()).into(), 0),
        };
        let reading = Reading { cycles: balance + held, floor, idle_per_day };
        visits::visit_own(store, canister_self(), reading, time());
    });
}
