//! What producers call to send and retract.

use candid::Principal;
use notify_types::{
    AppendResult, Audience, BatchItem, BatchResult, Delivery, DeliveryResult, Done, Error, Event,
    Outcome, Receipt, Tally, limits,
};

use super::access::{Call, Sender};
use crate::delivery::alerts;
use crate::delivery::courier::{Copies, Courier, Landing, Report};
use crate::delivery::retraction::Retraction;
use crate::gate::{Checked, Message, check, rate, refusals};
use crate::storage::{KeyDigest, Store, Task, Work};
use crate::work::jobs;

/// A topic this small is served in the call, unless one of its jobs is unfinished.
const MOST_MEMBERS_AT_ONCE: u64 = 100;
/// Retractions may queue this far past the limit on jobs, so that deliveries cannot crowd them out.
const SPARE_JOBS_FOR_RETRACTIONS: usize = 1000;

pub fn append(mut call: Call<Sender>, recipient: Principal, event: Event) -> AppendResult {
    check::signed_in("recipient", recipient)?;
    let checked = Checked::new(&call.who.account, event)?;
    let Checked { clamped_to, truncated, .. } = checked;
    let receipt =
        |Landing { outcome, held_until }| Receipt { outcome, clamped_to, truncated, held_until };

    let key = key_of(&call, &checked, Some(recipient));
    if key.is_some_and(|key| call.store.keys.recent(&key, call.now).is_some()) {
        call.store.totals.update(|totals| totals.duplicate += 1);
        return Ok(receipt(Outcome::Duplicate {}.into()));
    }
    take_token(&mut call)?;

    let message = checked.accept(call.store);
    let mut courier = Courier::new(call.store, &message, Copies::Own, call.zones, call.now);
    let landing = courier.deliver(call.store, recipient);
    let report = courier.finish(call.store);
    account_for(&mut call, &message, &report, key, None);
    Ok(receipt(landing))
}

pub fn append_batch(mut call: Call<Sender>, items: Vec<BatchItem>) -> BatchResult {
    check::at_most("items", items.len(), limits::BATCH_ITEMS)?;
    let append = |BatchItem { recipient, event }| match call.budget.step() {
        Some(_) => append(call.again(), recipient, event),
        None => {
            Err(Error::AtCapacity { what: "the work of one call; send this item again".into() })
        }
    };
    let results: Vec<AppendResult> = items.into_iter().map(append).collect();
    let errors = results.iter().filter_map(|item| item.as_ref().err());
    refusals::record(call.store, call.who.principal, errors, call.now);
    Ok(results)
}

pub fn fan_out(mut call: Call<Sender>, audience: Audience, event: Event) -> DeliveryResult {
    let mut target = Target::resolve(&call, audience)?;
    let checked = Checked::new(&call.who.account, event)?;
    let Checked { clamped_to, truncated, .. } = checked;
    let delivery = Delivery { clamped_to, truncated, ..Delivery::default() };

    let key = key_of(&call, &checked, None);
    if let Some(used) = key.and_then(|key| call.store.keys.recent(&key, call.now)) {
        call.store.totals.update(|totals| totals.duplicate += 1);
        return Ok(Delivery { duplicate: true, job: used.job(), ..delivery });
    }
    target.check_room(&call, limits::UNFINISHED_JOBS_PER_PRODUCER)?;
    take_token(&mut call)?;

    let message = checked.accept(call.store);
    if target.topic.is_some() {
        target.at_once.retain(|&member| Some(member) != message.actor());
    }
    let Call { store, budget, zones, now, .. } = call.again();
    let copies = Copies::for_list_of(target.at_once.len());
    let mut courier = Courier::new(store, &message, copies, zones, now);
    let rest = budget.spend_on(&target.at_once, |recipient| _ = courier.deliver(store, recipient));
    let report = courier.finish(store);

    let (id, tally) = (message.arrival().serial, report.tally);
    let job = target
        .queue_the_rest(&mut call, id, tally, rest, |store| jobs::delivery_of(store, &message));
    account_for(&mut call, &message, &report, key, job);
    Ok(Delivery { tally, job, ..delivery })
}

pub fn retract(mut call: Call<Sender>, audience: Audience, subject_ref: String) -> DeliveryResult {
    let target = Target::resolve(&call, audience)?;
    check::reference("subject_ref", &subject_ref)?;
    target.check_room(&call, limits::UNFINISHED_JOBS_PER_PRODUCER + SPARE_JOBS_FOR_RETRACTIONS)?;

    let Call { store, who, budget, now, .. } = call.again();
    let (id, mut tally) = (store.next_serial(), Tally::default());
    let mut retraction = Retraction::new(store, who.account.id, &subject_ref, id);
    let rest = budget.spend_on(&target.at_once, |recipient| {
        tally.retracted += retraction.apply(store, recipient, now);
    });
    let job = target.queue_the_rest(&mut call, id, tally, rest, |_| Task::Retract { subject_ref });
    Ok(Delivery { tally, job, ..Delivery::default() })
}

fn key_of(
    call: &Call<Sender>,
    checked: &Checked,
    recipient: Option<Principal>,
) -> Option<KeyDigest> {
    Some(KeyDigest::new(call.who.account.id, recipient, checked.idempotency_key.as_ref()?))
}

fn take_token(Call { store, who, now, .. }: &mut Call<Sender>) -> Done {
    let taken = store.producers.update(who.account.id, |account| {
        account.last_seen = *now;
        rate::take(&mut account.bucket, *now).inspect_err(|_| account.suppressed += 1)
    });
    let taken = taken.expect("the caller is a producer");
    taken.inspect_err(|_| alerts::rate_limited(store, who.account.id, *now))
}

/// Counts an event that took a token, and uses up its key.
fn account_for(
    Call { store, who, now, .. }: &mut Call<Sender>,
    message: &Message,
    report: &Report,
    key: Option<KeyDigest>,
    job: Option<u64>,
) {
    jobs::count_delivery(store, who.account.id, Tally::default(), report.tally);
    if let Some(key) = key.filter(|_| !message.has_expired(*now)) {
        store.keys.record(&key, job, *now);
    } else if report.only_repeated && job.is_none() {
        store.producers.update(who.account.id, |account| rate::give_back(&mut account.bucket));
    }
}

/// An audience that has been checked.
struct Target {
    /// Whom the call itself goes to.
    at_once: Vec<Principal>,
    topic: Option<String>,
    /// The topic's set, if it is left to a job.
    later: Option<u64>,
}

impl Target {
    fn resolve(call: &Call<Sender>, audience: Audience) -> Result<Self, Error> {
        let (store, account) = (&*call.store, &call.who.account);
        let at_once = match audience {
            Audience::Recipients(list) => {
                check::principals("recipients", list, limits::PRINCIPALS_PER_CALL)?
            }
            Audience::Default => {
                let own = store.producers.default_recipients(account);
                if own.is_empty() { store.config().who_is_alerted() } else { own }
            }
            Audience::Topic(name) => return Self::of_topic(call, name),
        };
        Ok(Self { at_once, topic: None, later: None })
    }

    fn of_topic(
        Call { store, who, budget, .. }: &Call<Sender>,
        name: String,
    ) -> Result<Self, Error> {
        check::reference("topic", &name)?;
        let (mut at_once, mut later) = (Vec::new(), None);
        if let Some(topic) = store.topics.get(who.account.id, &name) {
            if topic.size <= MOST_MEMBERS_AT_ONCE.min(budget.steps())
                && store.jobs.is_line_free(who.account.id, topic.set)
            {
                at_once
                    .extend(store.topics.members.after(topic.set, None).map(|(member, _)| member));
            } else {
                later = Some(topic.set);
            }
        }
        Ok(Self { at_once, topic: Some(name), later })
    }

    fn check_room(&self, call: &Call<Sender>, limit: usize) -> Done {
        let unfinished =
            || call.store.producers.get(call.who.account.id).map(|own| own.unfinished_jobs);
        if self.later.is_some() && unfinished() >= Some(limit as u64) {
            return Err(Error::AtCapacity {
                what: format!("a producer's {limit} unfinished jobs"),
            });
        }
        Ok(())
    }

    /// Queues what the call has not done: the topic, or the `rest` that it had no budget for. Returns
    /// the job to answer with, which a topic has even when nothing is left.
    fn queue_the_rest(
        &self,
        Call { store, who, now, .. }: &mut Call<Sender>,
        id: u64,
        tally: Tally,
        rest: &[Principal],
        task: impl FnOnce(&mut Store) -> Task,
    ) -> Option<u64> {
        let producer = who.account.id;
        if self.later.is_none() && rest.is_empty() {
            self.topic.as_ref()?;
            store.record_finished_job(id, producer, tally, *now);
            return Some(id);
        }
        let task = task(store);
        let work = match self.later {
            Some(set) => Work::new(task, self.topic.clone(), Some(set)),
            None => jobs::work_for_list(store, task, rest),
        };
        store.queue_job(id, producer, tally, work);
        Some(id)
    }
}
