//! Sends and retractions to many, as docs/rules.md tells them.

use std::collections::BTreeSet;

use candid::Principal;
use notify_types::Tally;

use super::inbox::{Fate, Sent};
use super::service::Service;
use crate::storage::Stage;

pub enum Errand {
    Deliver(Box<Sent>),
    Retract { producer: u64, subject: String, order: u64 },
    Purge { name: String, order: u64 },
}

pub struct Job {
    pub id: u64,
    /// Who may read it.
    pub caller: Principal,
    pub errand: Errand,
    /// Absent for a list, and once the topic has been deleted or emptied.
    pub topic: Option<String>,
    /// Whom it has still to reach.
    pub waiting: BTreeSet<Principal>,
    /// Those of them who have left the topic. A retraction reaches them last.
    pub leavers: BTreeSet<Principal>,
    pub retracted_from: BTreeSet<Principal>,
    pub tally: Tally,
}

impl Job {
    pub fn new(caller: Principal, errand: Errand) -> Self {
        let (waiting, leavers, retracted_from, tally) = Default::default();
        Self { id: 0, caller, errand, topic: None, waiting, leavers, retracted_from, tally }
    }

    pub fn is_delivery(&self) -> bool {
        matches!(self.errand, Errand::Deliver(_))
    }

    /// Whom the canister's job has got to. How far is its choice; what each one gets is not.
    pub fn reached_by(&mut self, stage: Stage) -> Vec<Principal> {
        let is_reached = |user: &Principal| match (&stage, &self.errand) {
            (Stage::Finished(_), _) => true,
            (Stage::Queued(work), Errand::Purge { .. }) => work.cursor == Some(*user),
            (Stage::Queued(work), _) if self.leavers.contains(user) => {
                work.among_leavers && Some(*user) <= work.cursor
            }
            (Stage::Queued(work), _) => work.among_leavers || Some(*user) <= work.cursor,
        };
        self.waiting.extract_if(.., is_reached).collect()
    }
}

impl Service {
    /// `job` is not among the queued ones meanwhile.
    pub fn reach(&mut self, job: &mut Job, user: Principal) -> Option<Fate> {
        match &job.errand {
            Errand::Deliver(_) if job.retracted_from.contains(&user) => job.tally.retracted += 1,
            Errand::Deliver(sent) => {
                let fate = self.deliver(sent, user);
                count(&mut job.tally, fate);
                return Some(fate);
            }
            Errand::Retract { producer, subject, order } => {
                let meant = |sent: &Sent| {
                    sent.producer == *producer && sent.event.subject_ref.as_ref() == Some(subject)
                };
                job.tally.retracted += self.inbox(user).take_back(*order, meant);
                for other in &mut self.jobs {
                    if matches!(&other.errand, Errand::Deliver(sent) if meant(sent) && sent.order < *order)
                    {
                        other.retracted_from.insert(user);
                    }
                }
            }
            Errand::Purge { name, order } => {
                job.tally.retracted +=
                    self.inbox(user).take_back(*order, |sent| sent.name == *name);
            }
        }
        None
    }

    /// The retractions and purges that are under way for rows that `sent` might join.
    pub fn dividers(&self, sent: &Sent) -> Vec<u64> {
        let divider = |job: &Job| match &job.errand {
            Errand::Retract { producer, subject, order } => {
                let is_its =
                    *producer == sent.producer && sent.event.subject_ref.as_ref() == Some(subject);
                is_its.then_some(*order)
            }
            Errand::Purge { name, order } => (*name == sent.name).then_some(*order),
            Errand::Deliver(_) => None,
        };
        self.jobs.iter().filter_map(divider).collect()
    }

    /// Returns the topic's size.
    pub fn remove_members(&mut self, owner: Principal, topic: &str, users: &[Principal]) -> u64 {
        let members = self.producer(owner).topics.entry(topic.into()).or_default();
        members.retain(|member| !users.contains(member));
        let size = members.len() as u64;
        for job in self.jobs_of_topic(owner, topic) {
            if job.is_delivery() {
                job.waiting.retain(|user| !users.contains(user));
            } else {
                job.leavers.extend(users);
            }
        }
        if size == 0 {
            self.delete_topic(owner, topic);
        }
        size
    }

    pub fn delete_topic(&mut self, owner: Principal, topic: &str) {
        self.producer(owner).topics.insert(topic.into(), BTreeSet::new());
        for job in self.jobs_of_topic(owner, topic) {
            job.topic = None;
            if job.is_delivery() {
                job.waiting.clear();
            }
        }
    }

    pub fn jobs_of_topic(
        &mut self,
        owner: Principal,
        topic: &str,
    ) -> impl Iterator<Item = &mut Job> {
        self.jobs
            .iter_mut()
            .filter(move |job| job.caller == owner && job.topic.as_deref() == Some(topic))
    }
}

fn count(tally: &mut Tally, fate: Fate) {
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
