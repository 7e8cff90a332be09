use candid::{CandidType, Principal};
use serde::Deserialize;

use crate::{Error, Timestamp};

/// How much an event may intrude. `Urgent` passes mutes and quiet hours.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Low,
    #[default]
    Normal,
    Urgent,
}

/// Something that happened, as a producer tells it.
#[derive(CandidType, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Event {
    /// What happened, such as `claim_received`.
    pub kind: String,
    /// What the event is about, such as `vendor:42`. Coalescing and the per-source cap go by it.
    pub subject_ref: Option<String>,
    pub title: String,
    pub body: Option<String>,
    /// Shown instead of `body` once the row has coalesced; `{count}` and `{actors}` are filled in.
    /// It says that the count is enough, so a later event of the kind replaces this one's text.
    pub tally_body: Option<String>,
    /// `https://…`, `http://…`, or a path with one leading `/`.
    pub link: Option<String>,
    /// `Normal` when absent, and lowered to the producer's cap.
    pub level: Option<Level>,
    /// Who did it. A topic fan-out passes the actor over.
    pub actor: Option<Principal>,
    /// Pairs for the app that shows the row.
    pub data: Option<Vec<(String, String)>>,
    /// Nanoseconds since 1970. A time before 2020 is taken for a mistake, and refused.
    pub expires_at: Option<Timestamp>,
    /// Sending again with this key within 24 hours changes nothing.
    pub idempotency_key: Option<String>,
}

/// What became of an event in one inbox.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Appended {
        id: u64,
    },
    Coalesced {
        id: u64,
        count: u32,
    },
    Duplicate {},
    Muted {},
    /// Already expired, or every row of a full inbox outranks it.
    Dropped {},
}

#[derive(CandidType, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub outcome: Outcome,
    /// The level that the event was lowered to.
    pub clamped_to: Option<Level>,
    /// Whether the title or a body was cut.
    pub truncated: bool,
    /// When the recipient's quiet hours end, if the row waits for that.
    pub held_until: Option<Timestamp>,
}

pub type AppendResult = Result<Receipt, Error>;

#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct BatchItem {
    pub recipient: Principal,
    pub event: Event,
}

/// One answer for each item, in order, unless the batch as a whole was refused.
pub type BatchResult = Result<Vec<AppendResult>, Error>;

#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub enum Audience {
    Recipients(Vec<Principal>),
    Topic(String),
    /// The producer's `default_recipients`, else `Settings::alert_recipients`.
    Default,
}

/// Outcomes across an audience.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub appended: u64,
    /// The part of `appended` that waits for quiet hours to end.
    pub held: u64,
    pub coalesced: u64,
    pub muted: u64,
    pub dropped: u64,
    pub retracted: u64,
}

#[derive(CandidType, Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Delivery {
    pub tally: Tally,
    /// Set for a topic, also on a duplicate, and for a list that was too much work for one call.
    /// `tally` is then what the call itself did, and the job has the whole.
    pub job: Option<u64>,
    pub duplicate: bool,
    pub clamped_to: Option<Level>,
    pub truncated: bool,
}

pub type DeliveryResult = Result<Delivery, Error>;

#[derive(CandidType, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Job {
    pub finished: bool,
    pub tally: Tally,
}

/// A topic's size after a change.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Members {
    pub members: u64,
}

pub type MembersResult = Result<Members, Error>;

/// One thing that `submit` does, as the method of the same name would.
#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Append { recipient: Principal, event: Event },
    FanOut { audience: Audience, event: Event },
    Retract { audience: Audience, subject_ref: String },
    AddMembers { topic: String, members: Vec<Principal> },
    RemoveMembers { topic: String, members: Vec<Principal> },
    DeleteTopic { topic: String },
}

/// An operation was done, now or by an earlier call.
#[derive(CandidType, Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Submitted {
    /// The job that it started now, if it started one.
    pub job: Option<u64>,
    /// Its serial or its idempotency key showed that it had been done before.
    pub duplicate: bool,
}

pub type OperationResult = Result<Submitted, Error>;

/// Answers for the first operations, in order. `Invalid` is final; any other error is the last
/// answer, and that operation is to be sent again with those after it.
pub type SubmitResult = Result<Vec<OperationResult>, Error>;
