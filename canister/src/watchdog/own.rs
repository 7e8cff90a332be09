//! notify's watch on its own balance (rule 6.7).

use std::time::Duration;

use candid::Principal;
use ic_cdk::api::{canister_cycle_balance, canister_liquid_cycle_balance, canister_self, time};
use ic_cdk_timers::set_timer;

use super::alarms::Action;
use super::calls;
use super::outlook::Outlook;
use super::status::{Reading, idle_burn_per_day};
use super::units::Cycles;
use super::warnings::Subject;
use crate::state::with_store;
use crate::storage::{Account, OWN_NAME, OwnWatch, Store};
use crate::{metrics, settings};

/// Takes a sample. `held` is what polls in flight will give back.
pub fn watch(held: Cycles) {
    with_store(|store| {
        // The timer's call and this execution have taken their 82B out of the liquid balance
        // already. A sweep needs one poll's deposit on top.
        let reading = Reading {
            cycles: canister_cycle_balance() + held,
            spendable: (canister_liquid_cycle_balance() + held).saturating_sub(calls::deposit()),
            idle_per_day: idle_burn_per_day(
                (store.regions.bytes() + metrics::heap_bytes()).into(),
                0,
            ),
        };
        let mut own = store.watches.own();
        own.outlook.record(&mut own.history, time(), reading);
        let alarms = own.alarms.clone();
        if !review(store, &mut own, &settings::alert_recipients(store)).is_empty() {
            // Sending is left to a message of its own, so that a trap in it stops no sweep.
            own.alarms = alarms;
            set_timer(Duration::ZERO, async { with_store(warn) });
        }
        store.watches.save_own(&own);
    });
}

fn warn(store: &mut Store) {
    let (mut own, admins) = (store.watches.own(), settings::alert_recipients(store));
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
