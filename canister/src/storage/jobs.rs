//! Topic jobs, and the order in which they run.

use candid::Principal;
use ic_stable_structures::StableBTreeMap;
use notify_types::{Tally, Timestamp};
use serde::{Deserialize, Serialize};

use super::encoding::{Cbor, scoped_key};
use super::memory::{Region, RegionId, Regions, root};
use super::producers::ProducerId;
use super::shared::SharedId;
use super::slot::Slot;

/// What an event carries beside its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    #[serde(with = "super::encoding::level")]
    pub level: notify_types::Level,
    pub expires_at: Timestamp,
}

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
}

/// What an unfinished job has still to do.
#[derive(Clone, Serialize, Deserialize)]
pub struct Work {
    pub task: Task,
    pub topic: String,
    /// The topic's set when the job was queued, if it had one.
    pub set: Option<u64>,
    /// The last member dealt with.
    pub cursor: Option<Principal>,
    /// A retraction has been through the members, and the cursor is among those who left.
    pub among_leavers: bool,
}

impl Work {
    pub fn concern(&self, producer: ProducerId) -> Option<Concern<'_>> {
        match &self.task {
            Task::Deliver { subject_ref, .. } => {
                Some(Concern::Subject(producer, subject_ref.as_ref()?))
            }
            Task::Retract { .. } => self.set.map(Concern::Set),
        }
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

/// What queued jobs need to hear about.
#[derive(Clone, Copy)]
pub enum Concern<'a> {
    /// Retractions of a subject that they are to deliver.
    Subject(ProducerId, &'a str),
    /// Departures from a topic's set that they are to retract from.
    Set(u64),
}

impl Concern<'_> {
    fn key(self) -> Vec<u8> {
        match self {
            Self::Subject(producer, subject_ref) => scoped_key(producer, subject_ref),
            Self::Set(set) => [&ProducerId::MAX.to_be_bytes()[..], &set.to_be_bytes()].concat(),
        }
    }
}

/// The queued jobs with one concern.
#[derive(Clone, Copy)]
pub struct Waiting {
    pub jobs: u64,
    /// The set of principals that have been noted for them.
    pub notes: Option<u64>,
}

pub struct Jobs {
    records: StableBTreeMap<u64, Cbor<JobRecord>, Region>,
    queue: StableBTreeMap<(ProducerId, u64), (), Region>,
    concerns: StableBTreeMap<Vec<u8>, (u64, u64), Region>,
    /// The producer that had the last turn.
    turn: Slot<ProducerId>,
}

impl Jobs {
    pub fn open(regions: &Regions) -> Self {
        Self {
            records: StableBTreeMap::init(regions.get(RegionId::Jobs)),
            queue: StableBTreeMap::init(regions.get(RegionId::JobQueue)),
            concerns: StableBTreeMap::init(regions.get(RegionId::JobConcerns)),
            turn: Slot::open(regions, root::JOB_TURN),
        }
    }

    pub fn unfinished(&self) -> u64 {
        self.queue.len()
    }

    pub fn get(&self, id: u64) -> Option<JobRecord> {
        self.records.get(&id).map(|Cbor(job)| job)
    }

    #[cfg(test)]
    pub fn queued(&self) -> impl Iterator<Item = JobRecord> {
        self.queue.keys().filter_map(|(_, id)| self.get(id))
    }

    pub fn enqueue(&mut self, job: JobRecord) {
        self.queue.insert((job.producer, job.id), ());
        self.save(job);
    }

    pub fn save(&mut self, job: JobRecord) {
        if matches!(job.stage, Stage::Finished(_)) {
            self.queue.remove(&(job.producer, job.id));
        }
        self.records.insert(job.id, Cbor(job));
    }

    pub fn forget(&mut self, id: u64) {
        self.records.remove(&id);
    }

    /// The oldest unfinished job of the producer whose turn is next.
    pub fn take_turn(&mut self) -> Option<JobRecord> {
        let later = self.queue.keys_range((self.turn.get() + 1, 0)..).next();
        let (producer, id) = later.or_else(|| self.queue.keys().next())?;
        self.turn.set(producer);
        Some(self.get(id).expect("a queued job is missing"))
    }

    pub fn waiting(&self, concern: Concern) -> Waiting {
        let (jobs, notes) = self.concerns.get(&concern.key()).unwrap_or_default();
        Waiting { jobs, notes: (notes != 0).then_some(notes) }
    }

    pub fn set_waiting(&mut self, concern: Concern, Waiting { jobs, notes }: Waiting) {
        if jobs == 0 {
            self.concerns.remove(&concern.key());
        } else {
            self.concerns.insert(concern.key(), (jobs, notes.unwrap_or(0)));
        }
    }
}
