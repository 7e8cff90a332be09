//! What the canister itself sends: through the gate's checks, but outside any rate.

use candid::Principal;
use notify_types::{Error, Event, Tally, Timestamp};

use crate::delivery::courier::deliver_to_all;
use crate::delivery::quiet_hours::Clock;
use crate::delivery::retraction::Retraction;
use crate::gate::Checked;
use crate::model::ProducerId;
use crate::model::time::HOUR;
use crate::storage::{Account, Store};

/// Sends an event as `account`, within its level cap, to recipients who are distinct.
pub fn send(
    store: &mut Store,
    account: &Account,
    recipients: &[Principal],
    event: Event,
    now: Timestamp,
) -> Result<Tally, Error> {
    let message = Checked::new(account, event)?.accept(store);
    Ok(deliver_to_all(store, &message, recipients, &mut Clock::at(now), drop).tally)
}

pub fn retract(
    store: &mut Store,
    producer: ProducerId,
    recipients: &[Principal],
    subject_ref: &str,
    now: Timestamp,
) {
    Retraction::new(producer, subject_ref, store.next_serial())
        .apply_to_all(store, recipients, now);
}

/// Tells the alert recipients, once an hour at most, that a producer's events are being refused.
pub fn report_rate_limit(store: &mut Store, account: &mut Account, now: Timestamp) {
    if account.reported_at != 0 && now < account.reported_at + HOUR {
        return;
    }
    account.reported_at = now;
    let (name, bucket) = (account.name(), &account.bucket);
    let event = Event {
        kind: "producer_rate_limited".into(),
        subject_ref: Some(format!("producer:{name}")),
        title: format!("{name} is being rate-limited"),
        body: Some(format!(
            "It has spent its burst of {} and gains {} a day, so its events are being refused. \
             Look for a loop, or raise its rate with set_producer.",
            bucket.burst, bucket.per_day,
        )),
        data: Some(vec![("producer".into(), name.into())]),
        ..Event::default()
    };
    let recipients = store.config().who_is_alerted();
    send(store, &Account::own(), &recipients, event, now).expect("the notice is a valid event");
}
