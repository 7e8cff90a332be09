//! Which canister is polled next.
//!
//! A free call goes to the producer with the fewest in flight, so no number of projects or hung
//! proxies gets one producer more than its share. All of this is on the heap. What lasts is the queue
//! in storage, where a project stays due until its visit ends: after an upgrade, the sweep goes on
//! with the projects that it had not finished.

use std::cell::RefCell;
use std::collections::BTreeMap;

use candid::Principal;
use notify_types::Timestamp;

use super::lanes::Lanes;
pub use super::lanes::{Next, Target};
use super::visits::{self, Visit};
use crate::model::ProducerId;
use crate::storage::Store;

/// Half of what the platform queues to one callee. Were every poll to time out, 10,000 would take
/// 40 minutes.
pub const MOST_IN_FLIGHT: usize = 250;

thread_local! {
    static SCHEDULE: RefCell<Schedule> = RefCell::default();
}

pub fn with_schedule<R>(change: impl FnOnce(&mut Schedule) -> R) -> R {
    SCHEDULE.with_borrow_mut(change)
}

/// A poll in flight.
#[derive(Clone, Copy)]
pub struct Ticket {
    number: u64,
    pub producer: ProducerId,
    pub reader: Principal,
    pub canister: Principal,
    sent_at: Timestamp,
}

#[derive(Default)]
pub struct Schedule {
    /// Where a walk over the producers goes on. It gives each its lanes.
    walk_from: Option<ProducerId>,
    producers: BTreeMap<ProducerId, Lanes>,
    /// By the ticket's number. The target is absent once its project has been changed or removed.
    polls: Vec<(u64, Option<Target>)>,
    last_ticket: u64,
    /// Visits that have no poll left to end them.
    pub to_end: Vec<Visit>,
}

impl Schedule {
    pub fn in_flight(&self) -> usize {
        self.polls.len()
    }

    /// Whether anything may be left to ask for.
    pub fn has_work(&self) -> bool {
        self.walk_from.is_some()
            || !self.to_end.is_empty()
            || self.producers.values().any(Lanes::has_work)
    }

    /// Looks for everything that is due. A sweep that is still running takes that on.
    pub fn look_everywhere(&mut self) {
        self.walk_from = Some(0);
    }

    /// Looks for what has come due among a producer's projects at one reader.
    pub fn look_at(&mut self, producer: ProducerId, reader: Principal) {
        self.lanes(producer).look_at(reader);
    }

    /// Abandons any visit to a project. Replies that are on their way will be dropped.
    pub fn forget(&mut self, producer: ProducerId, project: u64) {
        for (_, target) in &mut self.polls {
            target.take_if(|target| target.visit.number == project);
        }
        self.to_end.retain(|visit| visit.number != project);
        if let Some(lanes) = self.producers.get_mut(&producer) {
            lanes.forget(project);
        }
    }

    pub fn unblock(&mut self) {
        self.producers.retain(|_, lanes| !lanes.is_finished());
        self.producers.values_mut().for_each(Lanes::unblock);
    }

    /// Takes one bounded step. It only reads storage, and passes over what is damaged there. A
    /// target that it gives must go to [`Self::start_poll`].
    pub fn next(&mut self, store: &Store, now: Timestamp) -> Next {
        let walk_from = self.walk_from.take();
        let Some(queue) = store.watches.queue() else { return Next::Nothing };
        if let Some(producer) = walk_from.and_then(|from| queue.producer_from(from)) {
            self.lanes(producer).look_everywhere();
            self.walk_from = Some(producer + 1);
            return Next::Again;
        }
        let ready = self.producers.iter_mut().filter(|(_, lanes)| lanes.is_ready());
        let Some((&producer, lanes)) = ready.min_by_key(|(_, lanes)| lanes.load) else {
            return Next::Nothing;
        };
        let targets = || self.polls.iter().filter_map(|(_, target)| target.as_ref());
        let is_visited = |project| targets().any(|target| target.visit.number == project);
        lanes.next(store, queue, (producer, visits::hour(store, now)), is_visited)
    }

    pub fn start_poll(&mut self, target: Target, now: Timestamp) -> Ticket {
        self.last_ticket += 1;
        let (Visit { producer, reader, .. }, canister) = (&*target.visit, target.canister);
        let (number, producer, reader) = (self.last_ticket, *producer, *reader);
        self.polls.push((number, Some(target)));
        Ticket { number, producer, reader, canister, sent_at: now }
    }

    /// Gives nothing for a poll that was abandoned.
    pub fn end_poll(&mut self, ticket: Ticket, now: Timestamp) -> Option<Target> {
        let index = self.polls.iter().position(|(number, _)| *number == ticket.number)?;
        self.lanes(ticket.producer).end_poll(ticket.reader, now - ticket.sent_at);
        self.polls.swap_remove(index).1
    }

    /// For a poll whose call could not be made. It is tried again after [`Self::unblock`].
    pub fn put_back(&mut self, ticket: Ticket) {
        if let Some(target) = self.end_poll(ticket, ticket.sent_at) {
            self.lanes(ticket.producer).put_back(target);
        }
    }

    fn lanes(&mut self, producer: ProducerId) -> &mut Lanes {
        self.producers.entry(producer).or_default()
    }
}
