//! Producers, topics and jobs as docs/rules.md tells them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use candid::Principal;
use notify_types::{Event, Level, Rate, Tally, Timestamp};

use super::inbox::{Fate, Inbox, Quiet, Sent};
use crate::model::time::DAY;
use crate::storage::Stage;
use crate::tests::principal;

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
    pub jobs: VecDeque<Job>,
}

pub enum Errand {
    Deliver(Box<Sent>),
    Retract { subject: String, order: u64 },
}

pub struct Job {
    pub id: u64,
    pub topic: String,
    pub errand: Errand,
    /// Members at the start who have stayed, and are not yet done.
    pub waiting: BTreeSet<Principal>,
    /// The same, with those that are done.
    pub stayed: BTreeSet<Principal>,
    pub retracted_from: BTreeSet<Principal>,
    /// The topic has had members ever since.
    pub topic_stands: bool,
    /// Those who have left since, whom a retraction visits last, and how far it has got with them.
    pub leavers: BTreeSet<Principal>,
    pub last_leaver: Option<Principal>,
    pub tally: Tally,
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
        producer.keys.extend(key.map(|key| (key, now)));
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

    fn deliver(&mut self, sent: &Sent, user: Principal) -> Fate {
        let (now, quiet) = (self.now, self.default_quiet);
        self.inbox(user).take(sent, now, quiet, MAX_ROWS)
    }

    /// Delivers at once, and gives the token back for an exact repeat.
    pub fn send(
        &mut self,
        owner: Principal,
        sent: &Sent,
        users: &BTreeSet<Principal>,
    ) -> Vec<Fate> {
        self.retract_first(owner, sent, users);
        let fates: Vec<Fate> = users.iter().map(|&user| self.deliver(sent, user)).collect();
        if !fates.is_empty()
            && fates.iter().all(|fate| matches!(fate, Fate::Coalesced { repeat: true, .. }))
        {
            self.producer(owner).gain(DAY.into());
        }
        fates
    }

    /// What was retracted before an event was sent is gone before it lands, queued or not.
    fn retract_first(&mut self, owner: Principal, sent: &Sent, users: &BTreeSet<Principal>) {
        let mut jobs = std::mem::take(&mut self.producer(owner).jobs);
        for index in 0..jobs.len() {
            let job = &mut jobs[index];
            let Errand::Retract { subject, order } = &job.errand else { continue };
            if Some(subject) != sent.event.subject_ref.as_ref() {
                continue;
            }
            let reached = &(&job.stayed | &job.leavers) & users;
            for &user in &reached {
                job.tally.retracted += self.inbox(user).retract(sent.producer, subject, *order);
            }
            for earlier in jobs.range_mut(..index) {
                if matches!(&earlier.errand, Errand::Deliver(old) if old.event.subject_ref == sent.event.subject_ref)
                {
                    earlier.retracted_from.extend(&reached);
                }
            }
        }
        self.producer(owner).jobs = jobs;
    }

    pub fn queue(&mut self, owner: Principal, id: u64, topic: String, errand: Errand) {
        let producer = self.producer(owner);
        let waiting = producer.topics.get(&topic).cloned().unwrap_or_default();
        let (topic_stands, (retracted_from, leavers, last_leaver, tally)) =
            (!waiting.is_empty(), Default::default());
        let stayed = waiting.clone();
        let job = Job {
            id,
            stayed,
            topic,
            errand,
            waiting,
            retracted_from,
            topic_stands,
            leavers,
            last_leaver,
            tally,
        };
        producer.jobs.push_back(job);
    }

    /// Takes a job as far as the canister's has got. How far is the canister's choice; what each
    /// member gets is not.
    pub fn run_job(&mut self, producer: u64, job: &mut Job, stage: Stage) {
        let (cursor, among_leavers) = match stage {
            Stage::Queued(work) => (work.cursor, work.among_leavers),
            Stage::Finished(_) => (Some(principal(u8::MAX)), true),
        };
        let mut users: Vec<Principal> =
            job.waiting.extract_if(.., |&user| among_leavers || Some(user) <= cursor).collect();
        if among_leavers {
            users.extend(
                job.leavers
                    .iter()
                    .filter(|&&user| job.last_leaver < Some(user) && Some(user) <= cursor),
            );
            job.last_leaver = cursor;
        }
        for user in users {
            match &job.errand {
                Errand::Deliver(sent) if sent.event.actor == Some(user) => {}
                Errand::Deliver(_) if job.retracted_from.contains(&user) => {
                    job.tally.retracted += 1
                }
                Errand::Deliver(sent) => count(&mut job.tally, self.deliver(sent, user)),
                Errand::Retract { subject, order } => {
                    job.tally.retracted += self.inbox(user).retract(producer, subject, *order);
                }
            }
        }
    }
}

impl Producer {
    pub fn gain(&mut self, credit: u128) {
        self.credit = (self.credit + credit).min(u128::from(self.rate.burst) * u128::from(DAY));
    }

    pub fn remove_members(&mut self, topic: &str, users: &[Principal]) -> u64 {
        let members = self.topics.entry(topic.into()).or_default();
        let left: Vec<Principal> = members.extract_if(.., |user| users.contains(user)).collect();
        // Those whom the newest retraction is owed to are visited by the earlier ones as well.
        let mut owed = None;
        for job in self.jobs.iter_mut().rev().filter(|job| job.topic == topic && job.topic_stands) {
            job.waiting.retain(|user| !left.contains(user));
            job.topic_stands = !members.is_empty();
            let gone: Vec<Principal> =
                job.stayed.extract_if(.., |user| left.contains(user)).collect();
            if matches!(job.errand, Errand::Retract { .. }) {
                job.leavers.extend(owed.get_or_insert(gone).iter());
            }
        }
        members.len() as u64
    }

    pub fn delete_topic(&mut self, topic: &str) {
        self.topics.insert(topic.into(), BTreeSet::new());
        for job in self.jobs.iter_mut().filter(|job| job.topic == topic) {
            job.topic_stands = false;
            if matches!(job.errand, Errand::Deliver(_)) {
                job.waiting.clear();
            }
        }
    }
}

pub fn count(tally: &mut Tally, fate: Fate) {
    match fate {
        Fate::Appended { held_until } => {
            tally.appended += 1;
            tally.held += u64::from(held_until.is_some());
        }
        Fate::Coalesced { .. } => tally.coalesced += 1,
        Fate::Muted => tally.muted += 1,
        Fate::Dropped => tally.dropped += 1,
    }
}
