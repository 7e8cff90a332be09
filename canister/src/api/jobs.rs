//! Reading a job, and the operators' methods that start one.

use notify_types::{Delivery, DeliveryResult, Error, Job, Timestamp};

use super::access::{Call, Caller, Operator, Role};
use crate::gate::check;
use crate::model::time::MINUTE;
use crate::model::{OWN_ID, OWN_NAME};
use crate::storage::{JobRecord, Stage, Walk};
use crate::work::jobs::start_walk;

pub fn job(Call { store, who, now, .. }: Call<Caller>, id: u64) -> Result<Option<Job>, Error> {
    let is_callers = |job: &JobRecord| match job.producer {
        OWN_ID => Operator::of(who, store).is_ok(),
        producer => store.producers.by_sender(who.principal).is_some_and(|own| own.id == producer),
    };
    Ok(store.jobs.get(id).filter(is_callers).and_then(
        |JobRecord { tally, stage, .. }| match stage {
            Stage::Queued(_) => Some(Job { finished: false, tally }),
            Stage::Finished(at) => {
                (now < at + JobRecord::KEPT_FOR).then_some(Job { finished: true, tally })
            }
        },
    ))
}

pub fn purge_producer(Call { store, .. }: Call<Operator>, name: String) -> DeliveryResult {
    check::name("name", &name)?;
    // The canister's own notices have no listing.
    let is_own = name == OWN_NAME;
    let producer =
        store.producers.by_name(&name).map(|account| account.id).or(is_own.then_some(OWN_ID));
    let id = start_walk(store, Walk::PurgeProducer(name));
    if let Some(producer) = producer {
        store.producers.ledgers.update(producer, |ledger| ledger.purged_at = id);
    }
    Ok(started(id))
}

pub fn clear_strangers(
    Call { store, now, .. }: Call<Operator>,
    since: Timestamp,
    until: Option<Timestamp>,
) -> DeliveryResult {
    let until = until.unwrap_or(now).min(now);
    // Layout 1 did not note when a stranger came, so only 0 takes those in.
    if since != 0 {
        check::time("since", since)?;
    }
    if until < since {
        return Err(Error::invalid("since", "must not be after `until`, or in the future"));
    }
    Ok(started(start_walk(store, Walk::ClearStrangers { since: since - since % MINUTE, until })))
}

fn started(job: u64) -> Delivery {
    Delivery { job: Some(job), ..Delivery::default() }
}
