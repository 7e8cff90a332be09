//! Deleting what readers can no longer see, and reclaiming space (rules 3.1, 3.4 and 5.6).

use notify_types::Timestamp;

use super::budget::{Budget, Step};
use crate::model::time::{HOUR, next_multiple};
use crate::storage::{Chore, Store};

/// With the queue's six-hour periods, this purges what is due within 18 hours.
const INTERVAL: u64 = 12 * HOUR;

pub fn next_due(store: &Store, now: Timestamp) -> Timestamp {
    let is_due = store.inboxes.due.has_due(now) || store.chores.first_due(now).is_some();
    if is_due { now } else { next_multiple(INTERVAL, now) }
}

/// What a passing day frees in one step.
pub fn turn_calendar(store: &mut Store, now: Timestamp) {
    store.keys.prune(now);
    store.inboxes.due.advance(now);
}

/// Inboxes come first, since their text has a deadline.
pub fn run_slice(store: &mut Store, now: Timestamp, budget: &mut Budget) {
    turn_calendar(store, now);
    while let Some(step) = budget.step() {
        if let Some((owner, period)) = store.inboxes.due.pop(now) {
            if step == Step::Try {
                let mut open = store.load_inbox(owner, now);
                open.dequeued(period);
                open.tidy_texts();
                open.save();
            }
        } else if let Some((due, chore)) = store.chores.first_due(now) {
            if step == Step::GiveUp || !advance(store, chore, now) {
                store.chores.remove(due, chore);
            }
        } else {
            break;
        }
    }
}

/// Does one piece of a chore. Returns whether there may be more.
fn advance(store: &mut Store, chore: Chore, now: Timestamp) -> bool {
    match chore {
        Chore::ForgetJob(id) => {
            store.jobs.forget(id);
            false
        }
        Chore::EmptySet(set) => store.topics.members.pop(set).is_some() || store.notes.pop(set),
        Chore::ClearDelegates(set) => store.producers.reclaim_delegate(set),
        Chore::ClearProducer(id) => match store.topics.pop(id) {
            Some(set) => {
                store.chores.add(now, Chore::EmptySet(set));
                true
            }
            None => {
                store.watches.reclaim_project(id)
                    || store.producers.reclaim_delegate(store.producers.set_of(id))
            }
        },
    }
}
