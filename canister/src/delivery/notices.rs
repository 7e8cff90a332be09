//! What the canister itself sends: through the gate's checks, but outside any rate or quota.

use candid::Principal;
use notify_types::{Event, Outcome, Timestamp};

use super::courier::{Copies, Courier};
use super::quiet_hours::Zones;
use super::retraction::Retraction;
use crate::gate::{Checked, Message};
use crate::model::ProducerId;
use crate::storage::{Account, Store};

const VALID: &str = "the canister's own events are valid";

/// Sends an event to the alert recipients.
pub fn alert(store: &mut Store, event: Event, now: Timestamp) {
    let message = Checked::new(&Account::own(), event).expect(VALID).accept(store);
    let recipients = store.config().who_is_alerted();
    deliver(store, &message, &recipients, now);
}

/// Sends one admin a row of the watchdog's, as `account` and within its level cap.
pub fn warn(
    store: &mut Store,
    account: &Account,
    admin: Principal,
    event: Event,
    now: Timestamp,
) -> Outcome {
    let message = Checked::new(account, event).expect(VALID).accept(store).into_warning();
    deliver(store, &message, &[admin], now)[0]
}

/// Deletes a producer's rows of one kind on a subject.
pub fn withdraw(
    store: &mut Store,
    producer: ProducerId,
    recipients: &[Principal],
    kind: &str,
    subject_ref: &str,
    now: Timestamp,
) {
    let mut retraction = Retraction::of_rows(producer, subject_ref, Some(kind), u64::MAX);
    for &recipient in recipients {
        retraction.apply(store, recipient, now);
    }
}

fn deliver(
    store: &mut Store,
    message: &Message,
    recipients: &[Principal],
    now: Timestamp,
) -> Vec<Outcome> {
    let (copies, zones) = (Copies::for_list_of(recipients.len()), &mut Zones::default());
    let mut courier = Courier::new(store, message, copies, zones, now);
    let outcomes = recipients.iter().map(|&one| courier.deliver(store, one).outcome).collect();
    courier.finish(store);
    outcomes
}
