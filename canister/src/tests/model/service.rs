//! Producers and their gate, as docs/rules.md tells them.

use std::collections::{BTreeMap, BTreeSet};

use candid::Principal;
use notify_types::{Event, Level, Rate, Timestamp};

use super::inbox::{Fate, Inbox, Quiet, Sent};
use super::jobs::Job;
use crate::model::time::DAY;

pub const MAX_ROWS: usize = 12;

pub struct Producer {
    pub number: u64,
    pub name: String,
    pub cap: Level,
    pub rate: Rate,
    /// Tokens times a day's nanoseconds.
    pub credit: u128,
    /// When each key was used, by recipient or, for a fan-out, none.
    pub keys: BTreeMap<(Option<Principal>, String), Timestamp>,
    pub topics: BTreeMap<String, BTreeSet<Principal>>,
}

pub enum Verdict {
    Duplicate,
    RateLimited,
    Passed(Box<Sent>),
}

#[derive(Default)]
pub struct Service {
    pub now: Timestamp,
    pub retention_days: u64,
    pub default_quiet: Option<Quiet>,
    pub inboxes: BTreeMap<Principal, Inbox>,
    /// By owner.
    pub producers: BTreeMap<Principal, Producer>,
    /// The unfinished ones.
    pub jobs: Vec<Job>,
    pub order: u64,
}

impl Service {
    pub fn next_order(&mut self) -> u64 {
        self.order += 1;
        self.order
    }

    pub fn inbox(&mut self, user: Principal) -> &mut Inbox {
        self.inboxes.entry(user).or_default()
    }

    pub fn producer(&mut self, owner: Principal) -> &mut Producer {
        self.producers.get_mut(&owner).unwrap()
    }

    pub fn pass(&mut self, nanos: u64) {
        self.now += nanos;
        for inbox in self.inboxes.values_mut() {
            inbox.pass_time(self.now, self.retention_days);
        }
        for producer in self.producers.values_mut() {
            producer.gain(u128::from(nanos) * u128::from(producer.rate.per_day));
            producer.keys.retain(|_, used| *used + DAY > self.now);
        }
    }

    pub fn gate(&mut self, owner: Principal, scope: Option<Principal>, event: &Event) -> Verdict {
        let (now, order) = (self.now, self.next_order());
        let producer = self.producer(owner);
        let key = event.idempotency_key.clone().map(|key| (scope, key));
        if key.as_ref().is_some_and(|key| producer.keys.contains_key(key)) {
            return Verdict::Duplicate;
        }
        if producer.credit < u128::from(DAY) {
            return Verdict::RateLimited;
        }
        producer.credit -= u128::from(DAY);
        let has_expired = event.expires_at.is_some_and(|at| at <= now);
        producer.keys.extend(key.filter(|_| !has_expired).map(|key| (key, now)));
        let level = event.level.unwrap_or(Level::Normal).min(producer.cap);
        let name = producer.name.clone();
        Verdict::Passed(Box::new(Sent {
            producer: producer.number,
            name,
            order,
            level,
            event: event.clone(),
        }))
    }

    pub fn deliver(&mut self, sent: &Sent, user: Principal) -> Fate {
        let (now, quiet, dividers) = (self.now, self.default_quiet, self.dividers(sent));
        self.inbox(user).take(sent, now, quiet, MAX_ROWS, &dividers)
    }

    /// Gives the token back for an exact repeat that stored nothing.
    pub fn refund(&mut self, owner: Principal, event: &Event, fates: &[Fate]) {
        let is_repeat = |fate: &Fate| matches!(fate, Fate::Coalesced { repeat: true, .. });
        if !fates.is_empty() && fates.iter().all(is_repeat) && event.idempotency_key.is_none() {
            self.producer(owner).gain(DAY.into());
        }
    }
}

impl Producer {
    pub fn gain(&mut self, credit: u128) {
        self.credit = (self.credit + credit).min(u128::from(self.rate.burst) * u128::from(DAY));
    }
}
