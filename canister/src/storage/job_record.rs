//! A job: what it does, to whom, and how far it has got.

use candid::Principal;
use notify_types::{Tally, Timestamp};
use serde::{Deserialize, Serialize};

use crate::model::{ProducerId, SharedId, Terms};

#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    /// The job holds the text.
    Deliver {
        text: SharedId,
        terms: Terms,
        subject_ref: Option<String>,
    },
    Retract {
        subject_ref: String,
    },
    Walk(Walk),
}

/// The canister's own jobs, which go through all that is stored.
#[derive(Clone, Serialize, Deserialize)]
pub enum Walk {
    /// Deletes the earlier rows of the producers that have had this name.
    PurgeProducer(String),
    /// Deletes the preferences of the strangers who first set any in this span.
    ClearStrangers { since: Timestamp, until: Timestamp },
    /// Makes the members of topics known, which layout 1 did not.
    MakeMembersKnown,
}

/// What an unfinished job has still to do.
#[derive(Clone, Serialize, Deserialize)]
pub struct Work {
    pub task: Task,
    /// Absent for a walk, and for the rest of a list.
    pub topic: Option<String>,
    /// The topic's set when the job was queued, or the job's own with the rest of its list.
    pub set: Option<u64>,
    /// How far a walk has come.
    #[serde(default)]
    pub position: u64,
    /// The last principal dealt with.
    pub cursor: Option<Principal>,
    /// A retraction has been through the members, and the cursor is among those who left.
    pub among_leavers: bool,
}

impl Work {
    pub fn new(task: Task, topic: Option<String>, set: Option<u64>) -> Self {
        Self { task, topic, set, position: 0, cursor: None, among_leavers: false }
    }

    /// The jobs of one line run in order: those of a topic, or the walks.
    pub fn line(&self) -> u64 {
        self.set.unwrap_or(0)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Stage {
    Queued(Work),
    Finished(Timestamp),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct JobRecord {
    /// The serial at which the job was accepted.
    pub id: u64,
    pub producer: ProducerId,
    #[serde(with = "StoredTally")]
    pub tally: Tally,
    pub stage: Stage,
}

impl JobRecord {
    /// How long a finished job can be read.
    pub const KEPT_FOR: u64 = 7 * crate::model::time::DAY;

    pub fn work(&self) -> Option<&Work> {
        match &self.stage {
            Stage::Queued(work) => Some(work),
            Stage::Finished(_) => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Tally")]
struct StoredTally {
    appended: u64,
    held: u64,
    coalesced: u64,
    muted: u64,
    dropped: u64,
    retracted: u64,
}
