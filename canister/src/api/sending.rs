//! What producers call to send and retract.

use candid::Principal;
use notify_types::{
    AppendResult, Audience, BatchItem, BatchResult, Delivery, DeliveryResult, Done, Error, Event,
    Outcome, Receipt, Tally, Timestamp, limits,
};

use crate::api::access::{Call, Sender};
use crate::delivery::courier::{Landing, deliver_to_all};
use crate::delivery::notices;
use crate::delivery::quiet_hours::Clock;
use crate::delivery::retraction::Retraction;
use crate::gate::check;
use crate::gate::{Checked, rate, refusals};
use crate::storage::{Account, KeyDigest, Store, Task};
use crate::work::jobs;

pub fn append(call: Call<Sender>, recipient: Principal, event: Event) -> AppendResult {
    with_account(call, |store, account, clock| append_one(store, account, clock, recipient, event))
}

pub fn append_batch(call: Call<Sender>, items: Vec<BatchItem>) -> BatchResult {
    check::at_most("items", items.len(), limits::BATCH_ITEMS)?;
    let caller = call.who.principal;
    with_account(call, |store, account, clock| {
        let append =
            |item: BatchItem| append_one(store, account, clock, item.recipient, item.event);
        let results: Vec<AppendResult> = items.into_iter().map(append).collect();
        refusals::record(
            store,
            caller,
            results.iter().filter_map(|item| item.as_ref().err()),
            clock.now,
        );
        Ok(results)
    })
}

pub fn fan_out(call: Call<Sender>, audience: Audience, event: Event) -> DeliveryResult {
    with_account(call, |store, account, clock| {
        let now = clock.now;
        let target = Target::resolve(store, account, audience)?;
        let checked = Checked::new(account, event)?;
        let Checked { clamped_to, truncated, .. } = checked;
        let mut delivery = Delivery { clamped_to, truncated, ..Delivery::default() };

        let key = checked.idempotency_key.as_ref().map(|key| KeyDigest::new(account.id, None, key));
        if let Some(used) = key.and_then(|key| store.keys.recent(&key, now)) {
            store.totals.update(|totals| totals.duplicate += 1);
            return Ok(Delivery { duplicate: true, job: used.job(), ..delivery });
        }
        target.check_room(account)?;
        take_token(store, account, now)?;

        let message = checked.accept(store);
        match target {
            Target::List(recipients) => {
                let report = deliver_to_all(store, &message, &recipients, clock, drop);
                if report.only_repeated {
                    rate::give_back(&mut account.bucket);
                }
                delivery.tally = report.tally;
            }
            Target::Topic(topic) => {
                delivery.job = Some(jobs::queue_message(store, account, topic, &message))
            }
        }
        if let Some(key) = key {
            store.keys.record(&key, delivery.job, now);
        }
        Ok(delivery)
    })
}

pub fn retract(call: Call<Sender>, audience: Audience, subject_ref: String) -> DeliveryResult {
    with_account(call, |store, account, &mut Clock { now, .. }| {
        let target = Target::resolve(store, account, audience)?;
        check::reference("subject_ref", &subject_ref)?;
        target.check_room(account)?;
        let serial = store.next_serial();
        Ok(match target {
            Target::List(recipients) => {
                let retraction = Retraction::new(account.id, &subject_ref, serial);
                let retracted = retraction.apply_to_all(store, &recipients, now);
                Delivery { tally: Tally { retracted, ..Tally::default() }, ..Delivery::default() }
            }
            Target::Topic(topic) => {
                jobs::queue(store, account, serial, topic, Task::Retract { subject_ref });
                Delivery { job: Some(serial), ..Delivery::default() }
            }
        })
    })
}

/// Saves the producer's account afterwards, whatever the answer: refusals are counted in it too.
fn with_account<T>(
    call: Call<Sender>,
    send: impl FnOnce(&mut Store, &mut Account, &mut Clock) -> T,
) -> T {
    let Call { store, who: Sender { mut account, .. }, now } = call;
    let answer = send(store, &mut account, &mut Clock::at(now));
    store.producers.save(&account);
    answer
}

fn append_one(
    store: &mut Store,
    account: &mut Account,
    clock: &mut Clock,
    recipient: Principal,
    event: Event,
) -> AppendResult {
    check::signed_in("recipient", recipient)?;
    let checked = Checked::new(account, event)?;
    let Checked { clamped_to, truncated, .. } = checked;
    let receipt =
        |Landing { outcome, held_until }| Receipt { outcome, clamped_to, truncated, held_until };

    let now = clock.now;
    let key = checked
        .idempotency_key
        .as_ref()
        .map(|key| KeyDigest::new(account.id, Some(recipient), key));
    if key.is_some_and(|key| store.keys.recent(&key, now).is_some()) {
        store.totals.update(|totals| totals.duplicate += 1);
        return Ok(receipt(Outcome::Duplicate {}.into()));
    }
    take_token(store, account, now)?;

    let message = checked.accept(store);
    let mut landing = None;
    let report = deliver_to_all(store, &message, &[recipient], clock, |only| landing = Some(only));
    if report.only_repeated {
        rate::give_back(&mut account.bucket);
    }
    if let Some(key) = key {
        store.keys.record(&key, None, now);
    }
    Ok(receipt(landing.expect("it had one recipient")))
}

/// An audience that has been checked.
enum Target {
    List(Vec<Principal>),
    Topic(String),
}

impl Target {
    fn resolve(store: &Store, account: &Account, audience: Audience) -> Result<Self, Error> {
        match audience {
            Audience::Recipients(list) => {
                check::principals("recipients", list, limits::PRINCIPALS_PER_CALL).map(Self::List)
            }
            Audience::Topic(topic) => {
                check::reference("topic", &topic).map(|()| Self::Topic(topic))
            }
            Audience::Default => {
                let own = store.producers.default_recipients(account);
                Ok(Self::List(if own.is_empty() { store.config().who_is_alerted() } else { own }))
            }
        }
    }

    fn check_room(&self, account: &Account) -> Result<(), Error> {
        let limit = limits::UNFINISHED_JOBS_PER_PRODUCER;
        if matches!(self, Self::Topic(_)) && account.unfinished_jobs >= limit as u64 {
            return Err(Error::AtCapacity {
                what: format!("a producer's {limit} unfinished jobs"),
            });
        }
        Ok(())
    }
}

/// Takes a token for one event, and counts it. The caller saves the account.
fn take_token(store: &mut Store, account: &mut Account, now: Timestamp) -> Done {
    account.last_seen = now;
    let taken = rate::take(&mut account.bucket, now);
    if taken.is_ok() {
        account.delivered += 1;
    } else {
        account.suppressed += 1;
        notices::report_rate_limit(store, account, now);
    }
    taken
}
