use std::fmt;

use candid::utils::ArgumentEncoder;
use candid::{CandidType, Principal};
use ic_cdk::call::{Call, CallFailed};
use notify_types::{
    AppendResult, Audience, BatchItem, Delegate, Delivery, Error, Event, Job, Members, Operation,
    OperationResult, Project, Receipt, Runway,
};
use serde::de::DeserializeOwned;

use crate::encoding::decode;

/// Plain calls to notify, for code that wants the answer. Each is made once, at once: it is not
/// retried, and it overtakes whatever waits in the outbox.
#[derive(Clone, Copy, Debug)]
pub struct Client {
    notify: Principal,
    timeout_seconds: Option<u32>,
}

/// Why a plain call has no result.
#[derive(Clone, Debug)]
pub enum CallError {
    /// notify answered, and said no.
    Refused(Error),
    /// The call was not made, or was rejected. After `SYS_UNKNOWN` it may still have run.
    Failed(CallFailed),
    /// The reply is not what notify would send.
    BadReply(String),
}

type Answer<T> = Result<T, CallError>;

impl Client {
    /// A client whose calls wait until notify answers, so that their outcome is always known.
    pub fn new(notify: Principal) -> Self {
        Self { notify, timeout_seconds: None }
    }

    /// Stops waiting after `seconds` (the platform allows up to 300), with `SYS_UNKNOWN`. A call
    /// into or out of a cloud engine needs this.
    #[must_use]
    pub fn bounded_wait(self, seconds: u32) -> Self {
        Self { timeout_seconds: Some(seconds), ..self }
    }

    /// Puts an event in one inbox.
    pub async fn append(self, recipient: Principal, event: impl Into<Event>) -> Answer<Receipt> {
        self.ask("append", (recipient, event.into())).await
    }

    /// Sends up to 1,000 events, and gives an answer for each, in order.
    pub async fn append_batch(self, items: &[BatchItem]) -> Answer<Vec<AppendResult>> {
        let answers: Vec<AppendResult> = self.ask("append_batch", (items,)).await?;
        if answers.len() != items.len() {
            let counts = format!("{} answers to {} items", answers.len(), items.len());
            return Err(CallError::BadReply(counts));
        }
        Ok(answers)
    }

    /// Sends one event to many. For a topic the answer names a [job](Self::job).
    pub async fn fan_out(self, audience: Audience, event: impl Into<Event>) -> Answer<Delivery> {
        self.ask("fan_out", (audience, event.into())).await
    }

    /// Deletes this producer's rows on a subject from the audience's inboxes.
    pub async fn retract(self, audience: Audience, subject_ref: &str) -> Answer<Delivery> {
        self.ask("retract", (audience, subject_ref)).await
    }

    /// Does operations of any sort in order, and answers the first of them, as many as notify had
    /// the budget for. `serials` make a resend harmless. notify keeps one sequence of them for
    /// each caller, so give none in a canister that also uses the outbox.
    pub async fn submit(
        self,
        operations: &[Operation],
        serials: Option<&[u64]>,
    ) -> Answer<Vec<OperationResult>> {
        self.ask("submit", (operations, serials)).await
    }

    /// How far one of this producer's jobs has come.
    pub async fn job(self, id: u64) -> Answer<Option<Job>> {
        self.call("job", (id,)).await
    }

    /// Adds up to 10,000 members to a topic.
    pub async fn add_members(self, topic: &str, members: &[Principal]) -> Answer<Members> {
        self.ask("add_members", (topic, members)).await
    }

    /// Removes up to 10,000 members from a topic.
    pub async fn remove_members(self, topic: &str, members: &[Principal]) -> Answer<Members> {
        self.ask("remove_members", (topic, members)).await
    }

    /// Up to 100 members of a topic, after the one given.
    pub async fn members(self, topic: &str, after: Option<Principal>) -> Answer<Vec<Principal>> {
        self.call("members", (topic, after)).await
    }

    /// Forgets a topic and its members.
    pub async fn delete_topic(self, topic: &str) -> Answer<()> {
        self.ask("delete_topic", (topic,)).await
    }

    /// Has the watchdog warn a project's admins before its canisters run out of cycles.
    pub async fn watch_project(self, project: &Project) -> Answer<()> {
        self.ask("watch_project", (project,)).await
    }

    /// Ends the watch on a project.
    pub async fn unwatch_project(self, id: &str) -> Answer<()> {
        self.ask("unwatch_project", (id,)).await
    }

    /// Up to 100 of this producer's watched projects, after the id given.
    pub async fn projects(self, after: Option<&str>) -> Answer<Vec<Runway>> {
        self.call("projects", (after,)).await
    }

    /// One watched project's runway.
    pub async fn runway(self, producer: &str, id: &str) -> Answer<Option<Runway>> {
        self.call("runway", (producer, id)).await
    }

    /// Invites other principals to send as the producer that the caller owns.
    pub async fn add_delegates(self, delegates: &[Principal]) -> Answer<()> {
        self.ask("add_delegates", (delegates,)).await
    }

    /// Accepts such an invitation. The caller then sends under the name `producer`.
    pub async fn accept_delegation(self, producer: &str) -> Answer<()> {
        self.ask("accept_delegation", (producer,)).await
    }

    /// Up to 100 of a producer's delegates, after the one given. For its owner, and operators.
    pub async fn delegates(
        self,
        producer: &str,
        after: Option<Principal>,
    ) -> Answer<Vec<Delegate>> {
        self.call("delegates", (producer, after)).await
    }

    /// Removes delegates, and withdraws invitations.
    pub async fn remove_delegates(self, delegates: &[Principal]) -> Answer<()> {
        self.ask("remove_delegates", (delegates,)).await
    }

    /// Calls a method that can refuse.
    async fn ask<T: CandidType + DeserializeOwned>(
        self,
        method: &str,
        args: impl ArgumentEncoder,
    ) -> Answer<T> {
        self.call::<Result<T, Error>>(method, args).await?.map_err(CallError::Refused)
    }

    async fn call<T: CandidType + DeserializeOwned>(
        self,
        method: &str,
        args: impl ArgumentEncoder,
    ) -> Answer<T> {
        let call = match self.timeout_seconds {
            Some(seconds) => Call::bounded_wait(self.notify, method).change_timeout(seconds),
            None => Call::unbounded_wait(self.notify, method),
        };
        let reply = call.with_args(&args).await.map_err(CallError::Failed)?;
        decode(&reply)
    }
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(error) => error.fmt(f),
            Self::Failed(error) => error.fmt(f),
            Self::BadReply(cause) => write!(f, "the reply is not notify's: {cause}"),
        }
    }
}

impl std::error::Error for CallError {}
