//! What producers and operators do, played on both sides.

use std::collections::BTreeSet;

use candid::Principal;
use notify_types::{
    AppendResult, Audience, BatchItem, Error, Event, Outcome, ProducerArgs, Rate, Tally,
};

use super::Game;
use super::dice::PRODUCERS;
use super::inbox::Fate;
use super::service::{Errand, Producer, Verdict, count};
use crate::api::producers;
use crate::api::sending;
use crate::api::topics;
use crate::tests::{operator, principal};
use crate::work::budget::Budget;
use crate::work::jobs;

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
            let (keys, topics, jobs) = Default::default();
            let mut producer =
                Producer { number, name: name.into(), cap, rate, credit: 0, keys, topics, jobs };
            producer.gain(u128::MAX / 2);
            self.model.producers.insert(owner, producer);
        }
        owner
    }

    pub fn remove_producer(&mut self) {
        let (name, owner) = self.any_producer();
        self.real.call(operator(), |call| producers::remove_producer(call, name.into())).unwrap();
        self.model.producers.remove(&owner);
        let refusal = self.real.call(owner, |call| sending::append_batch(call, Vec::new()));
        assert!(matches!(refusal, Err(Error::Unauthorized { .. })));
    }

    pub fn append(&mut self) {
        let (owner, user, event) =
            (self.owner(), self.dice.user(), self.dice.event(self.model.now));
        let result = self.real.call(owner, |call| sending::append(call, user, event.clone()));
        self.expect_receipt(owner, user, &event, result);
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
        match (self.model.send(owner, &sent, &[user].into())[0], receipt.outcome) {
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

    pub fn fan_out(&mut self) {
        let (owner, audience, event) =
            (self.owner(), self.audience(), self.dice.event(self.model.now));
        let result =
            self.real.call(owner, |call| sending::fan_out(call, audience.clone(), event.clone()));
        match (self.model.gate(owner, None, &event), audience) {
            (Verdict::Duplicate, _) => assert!(result.unwrap().duplicate),
            (Verdict::RateLimited, _) => assert!(matches!(result, Err(Error::RateLimited { .. }))),
            (Verdict::Passed(sent), Audience::Recipients(users)) => {
                let mut tally = Tally::default();
                for fate in self.model.send(owner, &sent, &users.into_iter().collect()) {
                    count(&mut tally, fate);
                }
                assert_eq!(result.unwrap().tally, tally);
            }
            (Verdict::Passed(sent), Audience::Topic(topic)) => {
                self.model.queue(owner, result.unwrap().job.unwrap(), topic, Errand::Deliver(sent));
            }
            (_, Audience::Default) => unreachable!(),
        }
    }

    pub fn retract(&mut self) {
        let (owner, audience, subject) = (self.owner(), self.audience(), self.dice.subject());
        let delivery = self
            .real
            .call(owner, |call| sending::retract(call, audience.clone(), subject.clone()))
            .unwrap();
        let order = self.model.next_order();
        match audience {
            Audience::Recipients(users) => {
                let producer = self.model.producer(owner);
                for job in &mut producer.jobs {
                    if matches!(&job.errand, Errand::Deliver(sent) if sent.event.subject_ref.as_ref() == Some(&subject))
                    {
                        job.retracted_from.extend(&users);
                    }
                }
                let number = producer.number;
                let rows = users
                    .iter()
                    .map(|&user| self.model.inbox(user).retract(number, &subject, order));
                assert_eq!(delivery.tally.retracted, rows.sum::<u64>());
            }
            Audience::Topic(topic) => self.model.queue(
                owner,
                delivery.job.unwrap(),
                topic,
                Errand::Retract { subject, order },
            ),
            Audience::Default => unreachable!(),
        }
    }

    pub fn change_topic(&mut self) {
        let (owner, topic, users) = (self.owner(), self.dice.topic(), self.dice.users());
        let (producer, name) = (self.model.producer(owner), topic.clone());
        match self.dice.below(8) {
            0 => {
                self.real.call(owner, |call| topics::delete_topic(call, name)).unwrap();
                producer.delete_topic(&topic);
            }
            1 | 2 => {
                let size =
                    self.real.call(owner, |call| topics::remove_members(call, name, users.clone()));
                assert_eq!(size.unwrap().members, producer.remove_members(&topic, &users));
            }
            _ => {
                let size =
                    self.real.call(owner, |call| topics::add_members(call, name, users.clone()));
                let members = producer.topics.entry(topic.clone()).or_default();
                members.extend(users);
                assert_eq!(size.unwrap().members, members.len() as u64);
            }
        }
        let listed =
            self.real.call(owner, |call| topics::members(call, topic.clone(), None)).unwrap();
        assert_eq!(listed.into_iter().collect::<BTreeSet<_>>(), producer.topics[&topic]);
    }

    /// One step a slice, so that the model can follow whose turn it was.
    pub fn run_jobs(&mut self, steps: u64) {
        for _ in 0..steps {
            jobs::run_slice(&mut self.real.store, self.real.now, &mut Budget::new(1, || false));
            for owner in self.model.producers.keys().copied().collect::<Vec<_>>() {
                self.follow_first_job(owner);
            }
        }
    }

    fn follow_first_job(&mut self, owner: Principal) {
        let producer = self.model.producer(owner);
        let (number, Some(mut job)) = (producer.number, producer.jobs.pop_front()) else { return };
        let stage = self.real.store.jobs.get(job.id).unwrap().stage;
        self.model.run_job(number, &mut job, stage);
        let seen =
            self.real.call(owner, |call| crate::api::jobs::job(call, job.id)).unwrap().unwrap();
        assert_eq!(seen.tally, job.tally);
        if !seen.finished {
            self.model.producer(owner).jobs.push_front(job);
        }
    }
}
