//! Notes for queued jobs about what happened to their audience after they were queued.
//!
//! A delivery must pass over those from whom its subject has been retracted since, and a retraction
//! must still reach those who have left its topic since. Notes are taken only while such a job is
//! queued, and go with the last one.

use candid::Principal;
use notify_types::Timestamp;

use crate::storage::{Chore, Concern, Store};

pub fn join(store: &mut Store, concern: Concern, job: u64) {
    let mut waiting = store.jobs.waiting(concern);
    waiting.jobs += 1;
    waiting.newest = job;
    store.jobs.set_waiting(concern, waiting);
}

pub fn leave(store: &mut Store, concern: Concern, now: Timestamp) {
    let mut waiting = store.jobs.waiting(concern);
    waiting.jobs -= 1;
    store.jobs.set_waiting(concern, waiting);
    if let (0, Some(notes)) = (waiting.jobs, waiting.notes) {
        store.chores.add(now, Chore::EmptySet(notes));
    }
}

/// Notes that something happened to `principals` at `serial`, if any queued job needs to know.
pub fn note(store: &mut Store, concern: Concern, principals: &[Principal], serial: u64) {
    let mut waiting = store.jobs.waiting(concern);
    if waiting.jobs > 0 && !principals.is_empty() {
        let notes = *waiting.notes.get_or_insert_with(|| store.next_serial());
        store.jobs.set_waiting(concern, waiting);
        for &principal in principals {
            let noted = store.topics.members.get(notes, principal);
            store.topics.members.insert(notes, principal, serial.max(noted.unwrap_or(0)));
        }
    }
}

/// Frees the members of a deleted topic, unless a queued retraction has yet to reach them.
pub fn reclaim_topic(store: &mut Store, set: u64, now: Timestamp) {
    if store.jobs.waiting(Concern::Set(set)).jobs == 0 {
        store.chores.add(now, Chore::EmptySet(set));
    }
}
