//! One producer's part of a sweep.
//!
//! Each reader (a proxy, or the management canister) is a lane, and the producer's next call goes to
//! the lane with the fewest in flight. So a reader that hangs holds its share and no more.

use std::rc::Rc;

use candid::Principal;

use super::access;
use super::visits::Visit;
use crate::model::ProducerId;
use crate::storage::Store;
use crate::storage::watches::queue::{Place, Queue};

/// No more readers than this can have a call in flight.
const MOST_LANES: usize = 250;

pub struct Target {
    pub canister: Principal,
    /// Shared by the project's polls that have not ended.
    pub visit: Rc<Visit>,
}

pub enum Next {
    Poll(Target),
    /// A visit that has nothing to poll.
    End(Visit),
    /// A step was taken that found nothing to poll.
    Again,
    Nothing,
}

/// What a producer or a lane has had. The least goes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Load {
    in_flight: usize,
    /// How long its polls have taken. This breaks ties, which matters when one call is affordable.
    waited: u64,
}

struct Lane {
    reader: Principal,
    /// The last project that it took from the queue.
    after: Option<Place>,
    may_have_more: bool,
    waiting: Vec<Target>,
    load: Load,
    /// Set while the platform's queue to the reader is full.
    blocked: bool,
}

impl Lane {
    fn has_work(&self) -> bool {
        self.may_have_more || !self.waiting.is_empty()
    }

    fn is_ready(&self) -> bool {
        self.has_work() && !self.blocked
    }

    fn rewind(&mut self) {
        (self.after, self.may_have_more) = (None, true);
    }
}

/// A walk over the producer's readers, which gives each a lane.
#[derive(Default)]
struct Walk {
    after: Option<Principal>,
    /// Something came due behind it, so it is to start again when it ends.
    again: bool,
}

#[derive(Default)]
pub struct Lanes {
    pub load: Load,
    walk: Option<Walk>,
    lanes: Vec<Lane>,
}

impl Lanes {
    pub fn has_work(&self) -> bool {
        self.walk.is_some() || self.lanes.iter().any(Lane::has_work)
    }

    pub fn is_finished(&self) -> bool {
        self.load.in_flight == 0 && !self.has_work()
    }

    /// Whether [`Self::next`] would get anywhere.
    pub fn is_ready(&self) -> bool {
        self.can_walk() || self.lanes.iter().any(Lane::is_ready)
    }

    fn can_walk(&self) -> bool {
        self.walk.is_some() && self.lanes.len() < MOST_LANES
    }

    pub fn look_everywhere(&mut self) {
        self.lanes.iter_mut().for_each(Lane::rewind);
        match &mut self.walk {
            Some(walk) => walk.again = walk.after.is_some(),
            None => self.walk = Some(Walk::default()),
        }
    }

    pub fn look_at(&mut self, reader: Principal) {
        if self.lanes.len() < MOST_LANES {
            self.lane(reader).rewind();
        } else {
            self.look_everywhere();
        }
    }

    pub fn forget(&mut self, project: u64) {
        for lane in &mut self.lanes {
            lane.waiting.retain(|target| target.visit.number != project);
        }
        self.drop_finished_lanes();
    }

    pub fn unblock(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.blocked = false);
    }

    /// Takes one bounded step. `is_visited` says whether a project has polls in flight.
    pub fn next(
        &mut self,
        store: &Store,
        queue: &Queue,
        (producer, hour): (ProducerId, u32),
        is_visited: impl Fn(u64) -> bool,
    ) -> Next {
        if self.can_walk() {
            self.walk_on(queue, producer);
            return Next::Again;
        }
        let ready = self.lanes.iter_mut().filter(|lane| lane.is_ready());
        let Some(lane) = ready.min_by_key(|lane| lane.load) else { return Next::Nothing };
        if let Some(target) = lane.waiting.pop() {
            lane.load.in_flight += 1;
            self.load.in_flight += 1;
            return Next::Poll(target);
        }

        let exists = store.producers.get(producer).is_some();
        lane.after =
            queue.due_after(producer, lane.reader, lane.after.take(), hour).filter(|_| exists);
        lane.may_have_more = lane.after.is_some();
        let project = lane.after.as_ref().and_then(|place| store.watches.at(place));
        let Some(project) = project.filter(|project| !is_visited(project.number)) else {
            self.drop_finished_lanes();
            return Next::Again;
        };
        let visit = Rc::new(Visit::to(&project, hour));
        lane.waiting = (project.canisters.into_iter().rev())
            .filter(|&canister| !access::is_barred(store, producer, canister))
            .map(|canister| Target { canister, visit: visit.clone() })
            .collect();
        Rc::into_inner(visit).map_or(Next::Again, Next::End)
    }

    /// Notes that a poll from [`Self::next`] is over.
    pub fn end_poll(&mut self, reader: Principal, waited: u64) {
        let end = |load: &mut Load| {
            *load =
                Load { in_flight: load.in_flight - 1, waited: load.waited.saturating_add(waited) };
        };
        end(&mut self.load);
        end(&mut self.lane(reader).load);
        self.drop_finished_lanes();
    }

    /// Keeps a target whose call could not be made, until [`Self::unblock`].
    pub fn put_back(&mut self, target: Target) {
        let lane = self.lane(target.visit.reader);
        lane.blocked = true;
        lane.waiting.push(target);
    }

    fn drop_finished_lanes(&mut self) {
        self.lanes.retain(|lane| lane.has_work() || lane.load.in_flight > 0);
    }

    fn walk_on(&mut self, queue: &Queue, producer: ProducerId) {
        let Some(walk) = self.walk.take() else { return };
        self.walk = match queue.reader_after(producer, walk.after) {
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
                load: Load::default(),
                blocked: false,
            });
            self.lanes.len() - 1
        });
        &mut self.lanes[index]
    }
}
