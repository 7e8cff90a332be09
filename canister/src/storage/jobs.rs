//! A job's life in the store. All that must change with it changes here: its line, its producer's
//! count, the notes that are taken for it, and what it holds.

use candid::Principal;
use notify_types::{Tally, Timestamp};

use super::chores::Chore;
use super::job_record::{JobRecord, Stage, Task, Work};
use super::notes::{Concern, Waiting};
use super::store::Store;
use crate::model::ProducerId;

pub(super) fn concern_of(producer: ProducerId, work: &Work) -> Option<Concern<'_>> {
    match &work.task {
        Task::Deliver { subject_ref, .. } => {
            Some(Concern::Subject(producer, subject_ref.as_ref()?))
        }
        Task::Retract { .. } => work.set.map(Concern::Set),
        Task::Walk(_) => None,
    }
}

impl Store {
    /// `tally` is what has been done already.
    pub fn queue_job(&mut self, id: u64, producer: ProducerId, tally: Tally, work: Work) {
        if let Some(concern) = concern_of(producer, &work) {
            let waiting = self.notes.waiting(concern);
            self.notes
                .set_waiting(concern, Waiting { jobs: waiting.jobs + 1, newest: id, ..waiting });
        }
        self.producers.update(producer, |account| account.unfinished_jobs += 1);
        let job = JobRecord { id, producer, tally, stage: Stage::Queued(work.clone()) };
        self.jobs.add_to_line(&job, &work);
        self.jobs.save(job);
    }

    pub fn finish_job(&mut self, job: &JobRecord, now: Timestamp) {
        let work = job.work().expect("a job finishes once");
        self.jobs.take_from_line(job, work);
        self.producers.update(job.producer, |account| account.unfinished_jobs -= 1);
        if let Some(concern) = concern_of(job.producer, work) {
            let waiting = self.notes.waiting(concern);
            self.notes.set_waiting(concern, Waiting { jobs: waiting.jobs - 1, ..waiting });
            if let (1, Some(notes)) = (waiting.jobs, waiting.notes) {
                self.chores.add(now, Chore::EmptySet(notes));
            }
        }
        if let Task::Deliver { text, .. } = work.task {
            self.inboxes.shared.release(text);
        }
        let is_retraction = matches!(work.task, Task::Retract { .. });
        let held_set =
            work.topic.is_none() || (is_retraction && !self.topic_stands(job.producer, work));
        if let Some(set) = work.set.filter(|_| held_set) {
            self.reclaim_set(set, now);
        }
        self.record_finished_job(job.id, job.producer, job.tally, now);
    }

    /// Keeps a tally for its producer to read.
    pub fn record_finished_job(
        &mut self,
        id: u64,
        producer: ProducerId,
        tally: Tally,
        now: Timestamp,
    ) {
        self.jobs.save(JobRecord { id, producer, tally, stage: Stage::Finished(now) });
        self.chores.add(now + JobRecord::KEPT_FOR, Chore::ForgetJob(id));
        self.defer(1);
    }

    /// Whether a job's topic, if it has one, has not been deleted since the job was queued.
    pub fn topic_stands(&self, producer: ProducerId, work: &Work) -> bool {
        let set_now = |name: &String| self.topics.get(producer, name).map(|topic| topic.set);
        work.topic.as_ref().is_none_or(|name| set_now(name) == work.set)
    }

    /// Frees the members of a deleted topic, unless a queued retraction has yet to reach them.
    pub fn reclaim_set(&mut self, set: u64, now: Timestamp) {
        if self.notes.waiting(Concern::Set(set)).jobs == 0 {
            self.chores.add(now, Chore::EmptySet(set));
        }
    }

    /// Where a retraction must note whom it reaches, if an earlier delivery is still queued.
    pub fn notes_for_retraction(
        &mut self,
        producer: ProducerId,
        subject_ref: &str,
        serial: u64,
    ) -> Option<u64> {
        let is_needed = self.jobs.may_deliver_before(producer, subject_ref, serial);
        is_needed.then(|| self.notes_for(Concern::Subject(producer, subject_ref)))?
    }

    /// Takes a member out of a topic's set at `serial`, and returns whether it was in. The queued
    /// retractions that it was a member for will still reach it.
    pub fn remove_member(&mut self, set: u64, member: Principal, serial: u64) -> bool {
        let Some(joined) = self.topics.members.remove(set, member) else { return false };
        if joined < self.notes.waiting(Concern::Set(set)).newest
            && let Some(notes) = self.notes_for(Concern::Set(set))
        {
            self.notes.note_leaver(notes, member, joined, serial);
            self.defer(1);
        }
        true
    }

    fn notes_for(&mut self, concern: Concern) -> Option<u64> {
        let mut waiting = self.notes.waiting(concern);
        if waiting.jobs > 0 && waiting.notes.is_none() {
            waiting.notes = Some(self.next_serial());
            self.notes.set_waiting(concern, waiting);
        }
        waiting.notes
    }
}
