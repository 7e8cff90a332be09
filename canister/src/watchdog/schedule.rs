//! Which canister is polled next.
//!
//! Each reader (a proxy, or the management canister) is a lane, and a free call goes to the lane
//! with the fewest in flight. So a reader that hangs holds its share and no more. All of this is on
//! the heap, and bounded. What lasts is the queue in storage, where a project stays due until its
//! visit ends: after an upgrade, the sweep goes on with the projects that it had not finished.

use std::cell::RefCell;
use std::rc::Rc;

use candid::Principal;
use notify_types::Timestamp;

use crate::model::ProducerId;
use crate::storage::{Place, Store, WatchedProject};

/// Half of what the platform queues to one callee, so that an upgrade's orphans leave room. Were
/// every poll to time out, 10,000 would take 40 minutes.
pub const MOST_IN_FLIGHT: usize = 250;

thread_local! {
    static SCHEDULE: RefCell<Schedule> = RefCell::default();
}

pub fn with_schedule<R>(change: impl FnOnce(&mut Schedule) -> R) -> R {
    SCHEDULE.with_borrow_mut(change)
}

/// Names a poll in flight.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket(pub usize);

/// One round of polls of a project, shared by those of them that have not ended.
pub struct Visit {
    pub producer: ProducerId,
    pub id: String,
    pub number: u64,
    pub reader: Principal,
    pub hour: u32,
}

pub struct Target {
    pub canister: Principal,
    pub visit: Rc<Visit>,
}

struct Poll {
    ticket: Ticket,
    reader: Principal,
    sent_at: Timestamp,
    /// Absent once the project has been changed or removed.
    target: Option<Target>,
}

struct Lane {
    reader: Principal,
    /// The last project that it took from the queue.
    after: Option<Place>,
    may_have_more: bool,
    waiting: Vec<Target>,
    in_flight: usize,
    /// How long its polls have taken. This breaks ties, which matters when one call is affordable.
    waited: u64,
    /// Set while the platform's queue to the reader is full.
    blocked: bool,
}

impl Lane {
    fn has_work(&self) -> bool {
        self.may_have_more || !self.waiting.is_empty()
    }

    fn rewind(&mut self) {
        (self.after, self.may_have_more) = (None, true);
    }
}

/// A walk over all readers, which gives each a lane.
#[derive(Default)]
struct Walk {
    after: Option<Principal>,
    /// Something came due behind it, so it is to start again when it ends.
    again: bool,
}

pub enum Next {
    Poll(Target),
    /// A step was taken that found nothing to poll.
    Again,
    Nothing,
}

#[derive(Default)]
pub struct Schedule {
    walk: Option<Walk>,
    lanes: Vec<Lane>,
    polls: Vec<Poll>,
}

impl Schedule {
    pub fn in_flight(&self) -> usize {
        self.polls.len()
    }

    /// Whether anything may be left to ask for.
    pub fn has_work(&self) -> bool {
        self.walk.is_some() || self.lanes.iter().any(Lane::has_work)
    }

    /// Looks for everything that is due. A sweep that is still running takes that on.
    pub fn look_everywhere(&mut self) {
        self.lanes.iter_mut().for_each(Lane::rewind);
        match &mut self.walk {
            Some(walk) => walk.again = walk.after.is_some(),
            None => self.walk = Some(Walk::default()),
        }
    }

    /// Looks for what has come due at one reader.
    pub fn look_at(&mut self, reader: Principal) {
        if self.lanes.len() < MOST_IN_FLIGHT {
            self.lane(reader).rewind();
        } else {
            self.look_everywhere();
        }
    }

    /// Abandons any visit to a project. Replies that are on their way will be dropped.
    pub fn forget(&mut self, project: u64) {
        for poll in &mut self.polls {
            poll.target.take_if(|target| target.visit.number == project);
        }
        for lane in &mut self.lanes {
            lane.waiting.retain(|target| target.visit.number != project);
        }
    }

    pub fn unblock(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.blocked = false);
    }

    /// Takes one bounded step. It only reads storage, and passes over what is damaged there.
    pub fn next(&mut self, store: &Store, hour: u32) -> Next {
        self.lanes.retain(|lane| lane.has_work() || lane.in_flight > 0);
        if self.walk.is_some() && self.lanes.len() < MOST_IN_FLIGHT {
            self.walk_on(store);
            return Next::Again;
        }
        let ready = self.lanes.iter_mut().filter(|lane| lane.has_work() && !lane.blocked);
        let Some(lane) = ready.min_by_key(|lane| (lane.in_flight, lane.waited)) else {
            return Next::Nothing;
        };
        if let Some(target) = lane.waiting.pop() {
            return Next::Poll(target);
        }

        lane.after = store.watches.due_after(lane.reader, lane.after.as_ref(), hour);
        lane.may_have_more = lane.after.is_some();
        let mut visited =
            self.polls.iter().filter_map(|poll| Some(poll.target.as_ref()?.visit.number));
        if let Some(project) = lane.after.as_ref().and_then(|place| store.watches.at(place))
            && store.producers.get(project.producer).is_some()
            && visited.all(|number| number != project.number)
        {
            let WatchedProject { producer, id, number, canisters, .. } = project;
            let visit = Rc::new(Visit { producer, id, number, reader: lane.reader, hour });
            let target = |canister| Target { canister, visit: visit.clone() };
            lane.waiting = canisters.into_iter().rev().map(target).collect();
        }
        Next::Again
    }

    /// Notes the call that was made for a target, or that none could be.
    pub fn asked(&mut self, target: Target, ticket: Option<Ticket>, now: Timestamp) {
        let reader = target.visit.reader;
        let lane = self.lane(reader);
        if let Some(ticket) = ticket {
            lane.in_flight += 1;
            self.polls.push(Poll { ticket, reader, sent_at: now, target: Some(target) });
        } else {
            lane.blocked = true;
            lane.waiting.push(target);
        }
    }

    /// Ends a poll. Gives nothing for one that was abandoned, or made before an upgrade.
    pub fn end_poll(&mut self, ticket: Ticket, now: Timestamp) -> Option<Target> {
        let poll =
            self.polls.swap_remove(self.polls.iter().position(|poll| poll.ticket == ticket)?);
        let lane = self.lane(poll.reader);
        lane.in_flight -= 1;
        lane.waited = lane.waited.saturating_add(now - poll.sent_at);
        poll.target
    }

    fn walk_on(&mut self, store: &Store) {
        let Some(walk) = self.walk.take() else { return };
        self.walk = match store.watches.reader_after(walk.after) {
            Some(reader) => {
                self.lane(reader);
                Some(Walk { after: Some(reader), ..walk })
            }
            None => walk.again.then(Walk::default),
        };
    }

    fn lane(&mut self, reader: Principal) -> &mut Lane {
        let index = self.lanes.iter().position(|lane| lane.reader == reader).unwrap_or_else(|| {
            self.lanes.push(Lane {
                reader,
                after: None,
                may_have_more: true,
                waiting: Vec::new(),
                in_flight: 0,
                waited: 0,
                blocked: false,
            });
            self.lanes.len() - 1
        });
        &mut self.lanes[index]
    }
}
