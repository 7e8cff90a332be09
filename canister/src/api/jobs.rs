//! What a producer can read of its jobs.

use notify_types::{Error, Job};

use super::access::{Call, Caller};
use crate::storage::{JobRecord, Stage};
use crate::work::jobs::KEPT_FOR;

pub fn job(call: Call<Caller>, id: u64) -> Result<Option<Job>, Error> {
    let producer = call.store.producers.by_sender(call.who.principal).map(|account| account.id);
    let job = call.store.jobs.get(id).filter(|job| Some(job.producer) == producer);
    Ok(job.and_then(|JobRecord { tally, stage, .. }| match stage {
        Stage::Queued(_) => Some(Job { finished: false, tally }),
        Stage::Finished(at) => (call.now < at + KEPT_FOR).then_some(Job { finished: true, tally }),
    }))
}
