//! notify's watch on its own balance (rule 6.7).

use candid::Principal;
use ic_cdk::api::{canister_cycle_balance, canister_liquid_cycle_balance, canister_self, time};

use super::polls;
use super::state::heap_bytes;
use super::state::with_store;
use super::timers::{self, Task};
use crate::model::OWN_NAME;
use crate::storage::{Account, OwnWatch, Store};
use crate::watchdog::alarms::Action;
use crate::watchdog::outlook::Outlook;
use crate::watchdog::status::{Reading, idle_burn_per_day};
use crate::watchdog::units::Cycles;
use crate::watchdog::warnings::Subject;

/// After a trap it waits for the next sample.
static WARN: Task = Task(|setbacks| {
    if setbacks.stalls == 0 {
        with_store(warn);
    }
    None
});

/// Takes a sample. `held` is what polls in flight will give back.
pub fn watch(held: Cycles) {
    with_store(|store| {
        // The timer's call and this execution have taken their 82B out of the liquid balance
        // already. A sweep needs one poll's deposit on top.
        let reading = Reading {
            cycles: canister_cycle_balance() + held,
            spendable: (canister_liquid_cycle_balance() + held).saturating_sub(polls::deposit()),
            idle_per_day: idle_burn_per_day((store.regions.bytes() + heap_bytes()).into(), 0),
        };
        let mut own = store.watches.own();
        own.outlook.record(&mut own.history, time(), reading);
        let alarms = own.alarms.clone();
        if !review(store, &mut own, &store.config().who_is_alerted()).is_empty() {
            // Sending is left to a message of its own, so that a trap in it stops no sweep.
            own.alarms = alarms;
            timers::run_by(&WARN, time());
        }
        store.watches.save_own(&own);
    });
}

fn warn(store: &mut Store) {
    let (mut own, admins) = (store.watches.own(), store.config().who_is_alerted());
    let actions = review(store, &mut own, &admins);
    store.watches.save_own(&own);
    let subject = Subject {
        id: OWN_NAME,
        name: OWN_NAME,
        link: None,
        admins: &admins,
        outlooks: &outlooks(&own),
    };
    subject.carry_out(store, &Account::own(), actions, time());
}

fn review(store: &Store, own: &mut OwnWatch, admins: &[Principal]) -> Vec<Action> {
    own.alarms.review(time(), &outlooks(own), admins, &store.config().runway_thresholds_days)
}

fn outlooks(own: &OwnWatch) -> [(Principal, Outlook); 1] {
    [(canister_self(), own.outlook.clone())]
}
