//! Typed calls to the canister under measurement. Each panics if it is refused.

use candid::utils::ArgumentEncoder;
use candid::{CandidType, Principal, decode_one, encode_args};
use notify_replica::Answer;
use notify_tests::{Metrics, operator};
use notify_types::*;
use serde::de::DeserializeOwned;

use crate::rig::Rig;
use crate::traffic::Traffic;

pub trait Reply: CandidType + DeserializeOwned {}
impl<T: CandidType + DeserializeOwned> Reply for T {}

pub fn encode(args: impl ArgumentEncoder) -> Vec<u8> {
    encode_args(args).expect("the arguments encode")
}

pub fn decode<R: Reply>(method: &str, answer: Answer) -> R {
    let reply = answer.unwrap_or_else(|reject| panic!("{method} was rejected: {reject}"));
    decode_one(&reply).unwrap_or_else(|error| panic!("{method} gave a wrong type: {error}"))
}

/// Stands for the reply of a method that returns nothing.
pub type Nothing = Option<()>;

const NO_BOUND: Option<Timestamp> = None;

impl Rig<'_> {
    pub fn update<R: Reply>(
        &mut self,
        by: Principal,
        method: &str,
        args: impl ArgumentEncoder,
    ) -> R {
        decode(method, self.subnet.update(self.canister, by, method, encode(args)))
    }

    pub fn query<R: Reply>(
        &mut self,
        by: Principal,
        method: &str,
        args: impl ArgumentEncoder,
    ) -> R {
        decode(method, self.subnet.query(self.canister, by, method, encode(args)))
    }

    pub fn ok<R: Reply>(&mut self, by: Principal, method: &str, args: impl ArgumentEncoder) -> R {
        let result: Result<R, Error> = self.update(by, method, args);
        result.unwrap_or_else(|error| panic!("{method} was refused: {error}"))
    }

    pub fn done(&mut self, by: Principal, method: &str, args: impl ArgumentEncoder) {
        self.ok(by, method, args)
    }

    pub fn append(&mut self, to: Principal, event: &Event) -> Receipt {
        self.ok(self.producer, "append", (to, event))
    }

    /// Appends an event from `make`, which must start a row.
    pub fn append_row(
        &mut self,
        to: Principal,
        make: impl FnOnce(&mut Traffic) -> Event,
    ) -> Receipt {
        let event = make(&mut self.traffic);
        let receipt = self.append(to, &event);
        assert!(matches!(receipt.outcome, Outcome::Appended { .. }), "{receipt:?}");
        receipt
    }

    /// Each item must start a row.
    pub fn append_batch(&mut self, items: Vec<BatchItem>) {
        let results: Vec<AppendResult> = self.ok(self.producer, "append_batch", (&items,));
        let outcomes = results.into_iter().flatten().map(|receipt| receipt.outcome);
        let rows = outcomes.filter(|outcome| matches!(outcome, Outcome::Appended { .. }));
        assert_eq!(rows.count(), items.len(), "rows from a batch");
    }

    pub fn fan_out(&mut self, to: &[Principal], event: &Event) -> Tally {
        let audience = Audience::Recipients(to.to_vec());
        self.ok::<Delivery>(self.producer, "fan_out", (audience, event)).tally
    }

    /// Fans out a new event, which must start a row for everyone.
    pub fn fan_out_rows(&mut self, to: &[Principal]) -> Event {
        let event = self.traffic.event();
        assert_eq!(self.fan_out(to, &event).appended, to.len() as u64, "rows from a fan-out");
        event
    }

    /// Returns the job.
    pub fn fan_out_to_topic(&mut self, topic: &str, event: &Event) -> u64 {
        let audience = Audience::Topic(topic.to_owned());
        self.ok::<Delivery>(self.producer, "fan_out", (audience, event)).job.expect("a job")
    }

    pub fn retract(&mut self, audience: Audience, event: &Event) -> Delivery {
        let subject = event.subject_ref.as_ref().expect("a subject");
        self.ok(self.producer, "retract", (audience, subject))
    }

    pub fn job(&mut self, id: u64) -> Job {
        self.job_of(self.producer, id)
    }

    pub fn job_of(&mut self, caller: Principal, id: u64) -> Job {
        self.query::<Option<Job>>(caller, "job", (id,)).expect("the job is known")
    }

    /// Returns the job.
    pub fn purge_producer(&mut self) -> u64 {
        self.ok::<Delivery>(operator(), "purge_producer", ("bench",)).job.expect("a job")
    }

    /// `method` is `add_members` or `remove_members`. Returns the topic's size.
    pub fn change_members(&mut self, method: &str, topic: &str, members: &[Principal]) -> usize {
        self.ok::<Members>(self.producer, method, (topic, members)).members as usize
    }

    pub fn unread_count(&mut self, user: Principal) -> u32 {
        self.query(user, "unread_count", ())
    }

    pub fn page(&mut self, user: Principal, limit: u32) -> Vec<Notification> {
        let args = PageArgs { limit: Some(limit), ..PageArgs::default() };
        self.query::<Page>(user, "page", (args,)).rows
    }

    pub fn ids(&mut self, user: Principal, limit: u32) -> Vec<u64> {
        self.page(user, limit).iter().map(|row| row.id).collect()
    }

    /// Checks that the user's newest row shows `event` and stands for `count` events.
    #[track_caller]
    pub fn expect_newest(&mut self, user: Principal, event: &Event, count: u32) {
        let row = self.page(user, 1).remove(0);
        self.expect((&row.body, row.count), (&event.body, count));
    }

    pub fn mark_read(&mut self, user: Principal, ids: &[u64]) -> Change {
        self.update(user, "mark_read", (ids, NO_BOUND))
    }

    pub fn mark_all_read(&mut self, user: Principal) -> Change {
        self.update(user, "mark_all_read", (NO_BOUND,))
    }

    pub fn dismiss(&mut self, user: Principal, ids: &[u64]) -> Change {
        self.update(user, "dismiss", (ids, NO_BOUND))
    }

    pub fn metrics(&mut self) -> Metrics {
        let request = HttpRequest { method: "GET".into(), url: "/metrics".into() };
        let response: HttpResponse = self.query(Principal::anonymous(), "http_request", (request,));
        Metrics { text: String::from_utf8(response.body).expect("metrics are UTF-8") }
    }

    pub fn metric(&mut self, series: &str) -> usize {
        self.metrics().get(series) as usize
    }
}
