//! What producers and operators do, played on both sides.

use std::collections::BTreeSet;

use candid::Principal;
use notify_types::{
    AppendResult, Audience, BatchItem, Delivery, Error, Event, Outcome, ProducerArgs, Rate,
};

use super::Game;
use super::dice::PRODUCERS;
use super::inbox::Fate;
use super::jobs::{Errand, Job};
use super::service::{Producer, Verdict};
use crate::api::access::Call;
use crate::api::{jobs, producers, sending, topics};
use crate::tests::{operator, principal};

impl Game {
    fn any_producer(&mut self) -> (&'static str, Principal) {
        let index = self.dice.below(PRODUCERS.len() as u64);
        (PRODUCERS[index as usize], principal(100 + index as u8))
    }

    /// A producer's owner, registered now if it was not.
    fn owner(&mut self) -> Principal {
        let (name, owner) = self.any_producer();
        if !self.model.producers.contains_key(&owner) {
            let (cap, number) = (self.dice.level(), self.model.next_order());
            let rate = self
                .dice
                .pick(&[Rate { burst: 5, per_day: 288 }, Rate { burst: 999, per_day: 99_999 }]);
            let args = ProducerArgs {
                level_cap: Some(cap),
                rate: Some(rate),
                ..ProducerArgs::new(name, owner)
            };
            self.real.call(operator(), |call| producers::set_producer(call, args)).unwrap();
            let (keys, topics) = Default::default();
            let mut producer =
                Producer { number, name: name.into(), cap, rate, credit: 0, keys, topics };
            producer.gain(u128::MAX / 2);
            self.model.producers.insert(owner, producer);
        }
        owner
    }

    pub fn remove_producer(&mut self) {
        let (name, owner) = self.any_producer();
        self.real.call(operator(), |call| producers::remove_producer(call, name.into())).unwrap();
        self.model.producers.remove(&owner);
        self.model.jobs.retain(|job| job.caller != owner);
        let refusal = self.real.call(owner, |call| sending::append_batch(call, Vec::new()));
        assert!(matches!(refusal, Err(Error::Unauthorized { .. })));
    }

    pub fn append(&mut self) {
        let (owner, user, event) =
            (self.owner(), self.dice.user(), self.dice.event(self.model.now));
        let result = self.real.call(owner, |call| sending::append(call, user, event.clone()));
        self.expect_receipt(owner, user, &event, result);
    }

    /// Enough events on one subject to pass the limit on a row's earlier texts.
    pub fn converse(&mut self) {
        let (owner, user) = (self.owner(), self.dice.user());
        for n in 0..30 {
            let (subject_ref, title) = (Some("subject0".into()), format!("Line {n}"));
            let event = Event { subject_ref, title, ..self.dice.event(self.model.now) };
            let result = self.real.call(owner, |call| sending::append(call, user, event.clone()));
            self.expect_receipt(owner, user, &event, result);
        }
    }

    pub fn append_batch(&mut self) {
        let owner = self.owner();
        let item = |recipient| BatchItem { recipient, event: self.dice.event(self.model.now) };
        let items: Vec<BatchItem> =
            [principal(0); 4].into_iter().chain((0..4).map(principal)).map(item).collect();
        let results =
            self.real.call(owner, |call| sending::append_batch(call, items.clone())).unwrap();
        assert_eq!(results.len(), items.len());
        for (item, result) in items.iter().zip(results) {
            self.expect_receipt(owner, item.recipient, &item.event, result);
        }
    }

    fn expect_receipt(
        &mut self,
        owner: Principal,
        user: Principal,
        event: &Event,
        result: AppendResult,
    ) {
        let sent = match self.model.gate(owner, Some(user), event) {
            Verdict::Duplicate => {
                return assert_eq!(result.unwrap().outcome, Outcome::Duplicate {});
            }
            Verdict::RateLimited => {
                return assert!(matches!(result, Err(Error::RateLimited { .. })));
            }
            Verdict::Passed(sent) => sent,
        };
        let receipt = result.unwrap();
        assert_eq!(
            receipt.clamped_to,
            Some(sent.level).filter(|&level| level < event.level.unwrap_or_default())
        );
        let fate = self.model.deliver(&sent, user);
        self.model.refund(owner, event, &[fate]);
        match (fate, receipt.outcome) {
            (Fate::Appended { held_until }, Outcome::Appended { .. }) => {
                assert_eq!(receipt.held_until, held_until)
            }
            (Fate::Coalesced { count, held_until, .. }, Outcome::Coalesced { count: real, .. }) => {
                assert_eq!((real, receipt.held_until), (count, held_until));
            }
            (Fate::Muted, Outcome::Muted {}) | (Fate::Dropped, Outcome::Dropped {}) => {}
            (fate, outcome) => panic!("expected {fate:?}, got {outcome:?}"),
        }
    }

    fn audience(&mut self) -> Audience {
        if self.dice.below(2) == 0 {
            Audience::Topic(self.dice.topic())
        } else {
            Audience::Recipients(self.dice.users())
        }
    }

    /// How many recipients a call has the budget for.
    fn steps(&mut self) -> u64 {
        self.dice.pick(&[0, 0, 2, u64::MAX, u64::MAX])
    }

    pub fn fan_out(&mut self) {
        let (owner, audience, event) =
            (self.owner(), self.audience(), self.dice.event(self.model.now));
        let steps = self.steps();
        let send = |call: Call<_>| sending::fan_out(call, audience.clone(), event.clone());
        let result = self.real.call_within(steps, owner, send);
        match self.model.gate(owner, None, &event) {
            Verdict::Duplicate => assert!(result.unwrap().duplicate),
            Verdict::RateLimited => assert!(matches!(result, Err(Error::RateLimited { .. }))),
            Verdict::Passed(sent) => {
                let (job, delivery) = (Job::new(owner, Errand::Deliver(sent)), result.unwrap());
                let fates = self.expect_delivery(job, audience, steps, delivery);
                if delivery.job.is_none() {
                    self.model.refund(owner, &event, &fates);
                }
            }
        }
    }

    pub fn retract(&mut self) {
        let (owner, audience, subject) = (self.owner(), self.audience(), self.dice.subject());
        let steps = self.steps();
        let send = |call: Call<_>| sending::retract(call, audience.clone(), subject.clone());
        let delivery = self.real.call_within(steps, owner, send).unwrap();
        let (producer, order) = (self.model.producer(owner).number, self.model.next_order());
        let job = Job::new(owner, Errand::Retract { producer, subject, order });
        self.expect_delivery(job, audience, steps, delivery);
    }

    /// Plays what the call had the budget for, and queues the rest.
    fn expect_delivery(
        &mut self,
        mut job: Job,
        audience: Audience,
        steps: u64,
        delivery: Delivery,
    ) -> Vec<Fate> {
        let mut users = Vec::new();
        let mut is_queued = false;
        match &audience {
            Audience::Recipients(list) => {
                list.iter().for_each(|user| users.extend((!users.contains(user)).then_some(*user)));
            }
            Audience::Topic(topic) => {
                users.extend(
                    self.model.producer(job.caller).topics.get(topic).into_iter().flatten(),
                );
                is_queued = users.len() as u64 > steps
                    || self.model.jobs_of_topic(job.caller, topic).count() > 0;
                if let Errand::Deliver(sent) = &job.errand {
                    users.retain(|&user| Some(user) != sent.event.actor);
                }
                job.topic = Some(topic.clone());
            }
            Audience::Default => unreachable!(),
        }
        let (at_once, rest) =
            users.split_at(if is_queued { 0 } else { users.len().min(steps as usize) });
        let fates = at_once.iter().filter_map(|&user| self.model.reach(&mut job, user)).collect();
        is_queued |= !rest.is_empty();
        assert_eq!(
            (delivery.tally, delivery.job.is_some()),
            (job.tally, is_queued || job.topic.is_some())
        );
        if let Some(id) = delivery.job {
            (job.id, job.waiting) = (id, rest.iter().copied().collect());
            assert_eq!(self.is_finished(&job), !is_queued);
            self.model.jobs.extend(is_queued.then_some(job));
        }
        fates
    }

    pub fn purge_producer(&mut self) {
        let (name, owner) = self.any_producer();
        let purge = self.real.call(operator(), |call| jobs::purge_producer(call, name.into()));
        for job in self.model.jobs.iter_mut().filter(|job| job.caller == owner && job.is_delivery())
        {
            job.waiting.clear();
        }
        let errand = Errand::Purge { name: name.into(), order: self.model.next_order() };
        let (id, waiting) =
            (purge.unwrap().job.unwrap(), self.model.inboxes.keys().copied().collect());
        self.model.jobs.push(Job { id, waiting, ..Job::new(operator(), errand) });
    }

    pub fn change_topic(&mut self) {
        let (owner, topic, users) = (self.owner(), self.dice.topic(), self.dice.users());
        let name = topic.clone();
        match self.dice.below(8) {
            0 => {
                self.real.call(owner, |call| topics::delete_topic(call, name)).unwrap();
                self.model.delete_topic(owner, &topic);
            }
            1 | 2 => {
                let size =
                    self.real.call(owner, |call| topics::remove_members(call, name, users.clone()));
                assert_eq!(size.unwrap().members, self.model.remove_members(owner, &topic, &users));
            }
            _ => {
                let size =
                    self.real.call(owner, |call| topics::add_members(call, name, users.clone()));
                let members = self.model.producer(owner).topics.entry(topic.clone()).or_default();
                members.extend(users);
                assert_eq!(size.unwrap().members, members.len() as u64);
            }
        }
        let listed =
            self.real.call(owner, |call| topics::members(call, topic.clone(), None)).unwrap();
        assert_eq!(
            listed.into_iter().collect::<BTreeSet<_>>(),
            self.model.producer(owner).topics[&topic]
        );
    }

    /// One step a slice, so that the model can follow whose turn it was.
    pub fn run_jobs(&mut self, steps: u64) {
        for _ in 0..steps {
            self.real.run_jobs(1);
            for id in self.model.jobs.iter().map(|job| job.id).collect::<Vec<_>>() {
                self.follow_job(id);
            }
        }
    }

    fn follow_job(&mut self, id: u64) {
        let index = self.model.jobs.iter().position(|job| job.id == id).unwrap();
        let mut job = self.model.jobs.remove(index);
        for user in job.reached_by(self.real.store.jobs.get(id).unwrap().stage) {
            self.model.reach(&mut job, user);
        }
        if !self.is_finished(&job) {
            self.model.jobs.insert(index, job);
        }
    }

    /// Also compares the tallies.
    fn is_finished(&mut self, job: &Job) -> bool {
        let seen = self.real.call(job.caller, |call| jobs::job(call, job.id)).unwrap().unwrap();
        assert_eq!(seen.tally, job.tally);
        seen.finished
    }
}
