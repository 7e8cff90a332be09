//! Fan-outs and retractions to a topic, which run in slices (rule 5).
//!
//! A slice stores its cursor in the same message as its rows, so both last or neither does: that is
//! all that exactly-once needs.

use candid::Principal;
use notify_types::{Tally, Timestamp};

use crate::delivery::courier::{Copies, Courier};
use crate::delivery::quiet_hours::Clock;
use crate::delivery::retraction::Retraction;
use crate::gate::Message;
use crate::model::time::DAY;
use crate::storage::notes;
use crate::storage::{Account, Chore, JobRecord, Stage, Store, Task, Work};
use crate::work::budget::{Budget, Step};

/// How long a finished job can be read.
pub const KEPT_FOR: u64 = 7 * DAY;
/// Members read at a time, so that the heap does not grow with the topic.
const MEMBERS_AT_ONCE: usize = 100;

/// Returns the job's id.
pub fn queue_message(
    store: &mut Store,
    account: &mut Account,
    topic: String,
    message: &Message,
) -> u64 {
    let (arrival, subject_ref) = (message.arrival(), message.content().subject_ref.clone());
    let text = store.inboxes.shared.store(message.shared_text());
    queue(
        store,
        account,
        arrival.serial,
        topic,
        Task::Deliver { text, terms: arrival.terms, subject_ref },
    );
    arrival.serial
}

pub fn queue(store: &mut Store, account: &mut Account, id: u64, topic: String, task: Task) {
    let set = store.topics.get(account.id, &topic).map(|topic| topic.set);
    let work = Work { task, topic, set, cursor: None, among_leavers: false };
    if let Some(concern) = work.concern(account.id) {
        notes::join(store, concern, id);
    }
    let stage = Stage::Queued(work);
    store.jobs.enqueue(JobRecord { id, producer: account.id, tally: Tally::default(), stage });
    account.unfinished_jobs += 1;
}

pub fn next_due(store: &Store, now: Timestamp) -> Option<Timestamp> {
    (store.jobs.unfinished() > 0).then_some(now)
}

/// Gives producers their turns until the budget is spent.
pub fn run_slice(store: &mut Store, now: Timestamp, budget: &mut Budget) {
    let clock = &mut Clock::at(now);
    while !budget.is_spent()
        && let Some(mut job) = store.jobs.take_turn()
    {
        let Stage::Queued(work) = &job.stage else { panic!("a finished job is queued") };
        let mut run = Run { job: &job, work: work.clone(), tally: job.tally, budget };
        let finished = run.advance(store, clock);
        let Run { work, tally, .. } = run;
        job.tally = tally;
        if finished {
            budget.step();
            wind_up(store, &job, &work, now);
            store.jobs.finish(job, now);
        } else {
            store.jobs.save(JobRecord { stage: Stage::Queued(work), ..job });
        }
    }
}

/// One job's turn.
struct Run<'a> {
    job: &'a JobRecord,
    work: Work,
    tally: Tally,
    budget: &'a mut Budget,
}

impl Run<'_> {
    /// Returns whether the job is finished.
    fn advance(&mut self, store: &mut Store, clock: &mut Clock) -> bool {
        let producer = store.producers.get(self.job.producer);
        let (Some(set), Some(_)) = (self.work.set, producer) else { return true };
        let notes = self
            .work
            .concern(self.job.producer)
            .and_then(|concern| store.jobs.waiting(concern).notes);
        match self.work.task.clone() {
            Task::Retract { subject_ref } => {
                self.retract(store, &subject_ref, set, notes, clock.now)
            }
            Task::Deliver { .. } if !topic_stands(store, self.job, &self.work) => true,
            // Giving up must not need the text, which may be the very thing that traps.
            Task::Deliver { .. } if self.budget.gives_up_next() => {
                self.walk(store, set, |_, _, _| {})
            }
            Task::Deliver { text, terms, .. } => {
                let message = Message::of_job(store, self.job, text, terms);
                let courier = Courier::new(&message, Copies::Shared(text), clock);
                self.deliver(store, courier, set, notes)
            }
        }
    }

    fn deliver(
        &mut self,
        store: &mut Store,
        mut courier: Courier,
        set: u64,
        retracted_from: Option<u64>,
    ) -> bool {
        let (id, actor) = (self.job.id, courier.message.actor());
        let finished = self.walk(store, set, |store, member, tally| {
            if Some(member) == actor {
                return;
            }
            let retracted_at = retracted_from.and_then(|set| store.topics.members.get(set, member));
            if retracted_at.is_some_and(|serial| serial > id) {
                tally.retracted += 1;
            } else {
                courier.deliver(store, member);
            }
        });
        add(&mut self.tally, courier.finish(store).tally);
        finished
    }

    /// Unlike a delivery, this reaches members even if they, or the topic, have gone since.
    fn retract(
        &mut self,
        store: &mut Store,
        subject_ref: &str,
        set: u64,
        leavers: Option<u64>,
        now: Timestamp,
    ) -> bool {
        let retraction = Retraction::new(self.job.producer, subject_ref, self.job.id);
        let apply = |store: &mut Store, member, tally: &mut Tally| {
            tally.retracted += retraction.apply(store, member, now);
        };
        if !self.work.among_leavers {
            if !self.walk(store, set, apply) {
                return false;
            }
            (self.work.among_leavers, self.work.cursor) = (true, None);
        }
        leavers.is_none_or(|leavers| self.walk(store, leavers, apply))
    }

    /// From the cursor on, visits the members who joined before the job was queued, or the leavers
    /// who left after. Returns whether it reached the end.
    fn walk(
        &mut self,
        store: &mut Store,
        set: u64,
        mut visit: impl FnMut(&mut Store, Principal, &mut Tally),
    ) -> bool {
        loop {
            let members = store.topics.members.after(set, self.work.cursor);
            let members: Vec<(Principal, u64)> = members.take(MEMBERS_AT_ONCE).collect();
            for &(member, serial) in &members {
                match self.budget.step() {
                    None => return false,
                    Some(_) if (serial > self.job.id) != self.work.among_leavers => {}
                    Some(Step::Try) => visit(store, member, &mut self.tally),
                    Some(Step::GiveUp) => {
                        self.tally.dropped += 1;
                        store.totals.update(|totals| totals.dropped += 1);
                    }
                }
                self.work.cursor = Some(member);
            }
            if members.len() < MEMBERS_AT_ONCE {
                return true;
            }
        }
    }
}

/// Whether the job's topic has not been deleted since it was queued.
fn topic_stands(store: &Store, job: &JobRecord, work: &Work) -> bool {
    store.topics.get(job.producer, &work.topic).map(|topic| topic.set) == work.set
}

/// Lets go of what a job held while it was queued.
fn wind_up(store: &mut Store, job: &JobRecord, work: &Work, now: Timestamp) {
    if let Some(concern) = work.concern(job.producer) {
        notes::leave(store, concern, now);
    }
    match (&work.task, work.set) {
        (Task::Deliver { text, .. }, _) => store.inboxes.shared.release(*text),
        (Task::Retract { .. }, Some(set)) if !topic_stands(store, job, work) => {
            notes::reclaim_topic(store, set, now)
        }
        (Task::Retract { .. }, _) => {}
    }
    if let Some(mut account) = store.producers.get(job.producer) {
        account.unfinished_jobs -= 1;
        store.producers.save(&account);
    }
    store.chores.add(now + KEPT_FOR, Chore::ForgetJob(job.id));
}

fn add(tally: &mut Tally, more: Tally) {
    tally.appended += more.appended;
    tally.held += more.held;
    tally.coalesced += more.coalesced;
    tally.muted += more.muted;
    tally.dropped += more.dropped;
}
