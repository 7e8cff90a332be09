//! Running one job (rule 5).
//!
//! A job saves its progress in the same message as the rows that it delivered, so a trap or an
//! upgrade undoes both or neither. That is why each recipient is reached exactly once.

use candid::Principal;
use notify_types::{Tally, Timestamp};

use super::audience::go_through;
use super::budget::{Budget, Step};
use super::walks::Walker;
use crate::delivery::courier::{Copies, Courier};
use crate::delivery::quiet_hours::Zones;
use crate::delivery::retraction::Retraction;
use crate::gate::Message;
use crate::model::{OWN_ID, ProducerId};
use crate::storage::{JobRecord, Stage, Store, Task, Walk, Work};

/// The task of delivering a message later. It holds a copy of the text.
pub fn delivery_of(store: &mut Store, message: &Message) -> Task {
    let text = store.inboxes.shared.store(message.actor(), message.encoded());
    let subject_ref = message.content().subject_ref.clone();
    Task::Deliver { text, terms: message.arrival().terms, subject_ref }
}

/// The work of doing `task` for the rest of a list, which is stored as a set of the job's own.
pub fn work_for_list(store: &mut Store, task: Task, rest: &[Principal]) -> Work {
    let set = store.next_serial();
    for &recipient in rest {
        store.topics.members.insert(set, recipient, 0);
    }
    store.defer(rest.len() as u64);
    Work::new(task, None, Some(set))
}

/// Returns the job's id.
pub fn start_walk(store: &mut Store, walk: Walk) -> u64 {
    let id = store.next_serial();
    store.queue_job(id, OWN_ID, Tally::default(), Work::new(Task::Walk(walk), None, None));
    id
}

/// Counts an event as delivered when its tally first shows a row.
pub fn count_delivery(store: &mut Store, producer: ProducerId, before: Tally, after: Tally) {
    let has_row = |tally: Tally| tally.appended + tally.coalesced > 0;
    if has_row(after) && !has_row(before) {
        store.producers.update(producer, |account| account.delivered += 1);
    }
}

/// Takes a queued job as far as the budget allows.
pub fn advance(store: &mut Store, id: u64, budget: &mut Budget, zones: &mut Zones, now: Timestamp) {
    let job = store.jobs.get(id).expect("a queued job is missing");
    let work = job.work().expect("a finished job is queued").clone();
    let mut run = Run { job: &job, work, tally: job.tally, budget, now };
    let is_finished = run.is_cancelled(store) || run.go_on(store, zones);

    let Run { work, tally, .. } = run;
    count_delivery(store, job.producer, job.tally, tally);
    let job = JobRecord { tally, stage: Stage::Queued(work), ..job };
    if is_finished {
        budget.step();
        store.finish_job(&job, now);
    } else {
        store.jobs.save(job);
    }
}

/// One job's turn.
struct Run<'a> {
    job: &'a JobRecord,
    work: Work,
    tally: Tally,
    budget: &'a mut Budget,
    now: Timestamp,
}

impl Run<'_> {
    fn is_cancelled(&self, store: &Store) -> bool {
        let JobRecord { id, producer, .. } = *self.job;
        let is_purged = || id < store.producers.ledgers.get(producer).purged_at;
        store.producers.get(producer).is_none()
            || (matches!(self.work.task, Task::Deliver { .. })
                && (is_purged() || !store.topic_stands(producer, &self.work)))
    }

    /// Returns whether the job is finished.
    fn go_on(&mut self, store: &mut Store, zones: &mut Zones) -> bool {
        let (&JobRecord { id, producer, .. }, now) = (self.job, self.now);
        match self.work.task.clone() {
            // Giving up must not need the text, which may be the very thing that traps.
            _ if self.budget.gives_up_next() => self.each(store, |_, _| 0),
            Task::Deliver { text, terms, .. } => {
                let message = Message::of_job(store, self.job, text, terms);
                let courier = Courier::new(store, &message, Copies::Shared(text), zones, now);
                self.deliver(store, &message, courier)
            }
            Task::Retract { subject_ref } => {
                let mut retraction = Retraction::new(store, producer, &subject_ref, id);
                self.each(store, |store, member| retraction.apply(store, member, now))
            }
            Task::Walk(walk) => {
                let mut walker = Walker::new(&walk, id, now);
                self.each(store, |store, principal| walker.visit(store, principal))
            }
        }
    }

    fn deliver(&mut self, store: &mut Store, message: &Message, mut courier: Courier) -> bool {
        let JobRecord { id, producer, .. } = *self.job;
        let passed_over = message.actor().filter(|_| self.work.topic.is_some());
        let subject_ref = message.content().subject_ref.as_ref();
        let notes = subject_ref.and_then(|subject| store.notes.retractions_of(producer, subject));
        let is_finished = self.each(store, |store, member| {
            if Some(member) == passed_over {
                return 0;
            }
            let is_retracted =
                notes.is_some_and(|notes| store.notes.was_retracted_after(notes, member, id));
            if !is_retracted {
                courier.deliver(store, member);
            }
            is_retracted.into()
        });
        let more = courier.finish(store).tally;
        self.tally.appended += more.appended;
        self.tally.held += more.held;
        self.tally.coalesced += more.coalesced;
        self.tally.muted += more.muted;
        self.tally.dropped += more.dropped;
        is_finished
    }

    /// `visit` returns what it adds to the tally's `retracted`.
    fn each(
        &mut self,
        store: &mut Store,
        mut visit: impl FnMut(&mut Store, Principal) -> u64,
    ) -> bool {
        let Self { job, work, tally, budget, .. } = self;
        go_through(store, job.id, work, budget, |store, principal, step| match step {
            Step::Try => tally.retracted += visit(store, principal),
            Step::GiveUp => {
                tally.dropped += 1;
                store.totals.update(|totals| totals.dropped += 1);
            }
        })
    }
}
