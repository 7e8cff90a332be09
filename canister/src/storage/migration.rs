//! From layout 1 to layout 2.
//!
//! Inboxes, texts and accounts are read as they lie. What is left to move depends on how much is
//! stored, so the upgrade only sets it going and the jobs' timer does it in steps.

use notify_types::Tally;

use super::job_record::{Task, Walk, Work};
use super::jobs::concern_of;
use super::memory::LAYOUT_VERSION;
use super::notes::Concern;
use super::store::Store;
use crate::model::OWN_ID;

impl Store {
    pub fn has_older_layout(&self) -> bool {
        self.regions.layout() < LAYOUT_VERSION
    }

    /// Takes constant time, and must come before any other change.
    pub fn begin_migration(&mut self) {
        self.inboxes.arenas.iter().for_each(|arena| arena.count_all_pages_as_used());
        self.inboxes.shared.shelves.count_all_pages_as_used();
        if self.topics.members.count() > 0 {
            let (id, task) = (self.next_serial(), Task::Walk(Walk::MakeMembersKnown));
            self.queue_job(id, OWN_ID, Tally::default(), Work::new(task, None, None));
        }
        self.regions.raise_layout();
    }

    /// Moves one of the first unlined job's notes out from among the topics' members, or with none
    /// left puts the job in its line.
    pub fn migrate_job(&mut self) {
        let Some((producer, id)) = self.jobs.unlined.first_key(..) else { return };
        let job = self.jobs.get(id).expect("a queued job is missing");
        let work = job.work().expect("a finished job is queued");
        if let Some(concern) = concern_of(producer, work)
            && let Some(notes) = self.notes.waiting(concern).notes
            && let Some((principal, serial)) = { self.topics.members.after(notes, None).next() }
        {
            self.topics.members.remove(notes, principal);
            match concern {
                Concern::Subject(..) => self.notes.note_retraction(notes, principal, serial),
                // Layout 1 did not note when a leaver had joined.
                Concern::Set(_) => self.notes.note_leaver(notes, principal, 0, serial),
            }
        } else {
            self.jobs.add_to_line(&job, work);
            self.jobs.unlined.remove(&(producer, id));
        }
    }

    /// For a job that traps whenever it is read. What it holds cannot be known, and stays.
    pub fn abandon_unlined_job(&mut self) {
        if let Some((producer, id)) = self.jobs.unlined.first_key(..) {
            self.jobs.unlined.remove(&(producer, id));
            self.producers.update(producer, |account| account.unfinished_jobs -= 1);
        }
    }
}
