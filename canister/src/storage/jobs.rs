//! Topic jobs, and the order in which they run.

use candid::Principal;
use ic_stable_structures::StableBTreeMap;
use notify_types::{Tally, Timestamp};
use serde::{Deserialize, Serialize};

use super::encoding::{Cbor, scoped_key};
use super::memory::{Region, RegionId, Regions, root};
use super::structures::root_cell::RootCell;
use crate::model::ProducerId;
use crate::model::{SharedId, Terms};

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

impl JobRecord {
    fn retraction_key(&self) -> Option<Vec<u8>> {
        match &self.stage {
            Stage::Queued(Work { task: Task::Retract { subject_ref }, set: Some(_), .. }) => {
                Some(retraction_key(self.producer, subject_ref, self.id))
            }
            _ => None,
        }
    }
}

/// No subject has a zero byte, so one subject's keys are a range.
fn retraction_key(producer: ProducerId, subject_ref: &str, id: u64) -> Vec<u8> {
    [&scoped_key(producer, subject_ref)[..], &[0], &id.to_be_bytes()].concat()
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
    /// The id of the last of them.
    pub newest: u64,
    /// The set of principals that have been noted for them.
    pub notes: Option<u64>,
}

pub struct Jobs {
    records: StableBTreeMap<u64, Cbor<JobRecord>, Region>,
    queue: StableBTreeMap<(ProducerId, u64), (), Region>,
    concerns: StableBTreeMap<Vec<u8>, (u64, u64, u64), Region>,
    /// The queued retractions that have a set, by producer, subject and id.
    retractions: StableBTreeMap<Vec<u8>, (), Region>,
    /// The producer that had the last turn.
    turn: RootCell<ProducerId>,
}

impl Jobs {
    pub fn open(regions: &Regions) -> Self {
        Self {
            records: StableBTreeMap::init(regions.get(RegionId::Jobs)),
            queue: StableBTreeMap::init(regions.get(RegionId::JobQueue)),
            concerns: StableBTreeMap::init(regions.get(RegionId::JobConcerns)),
            retractions: StableBTreeMap::init(regions.get(RegionId::QueuedRetractions)),
            turn: RootCell::open(regions, root::JOB_TURN),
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
        if let Some(key) = job.retraction_key() {
            self.retractions.insert(key, ());
        }
        self.save(job);
    }

    pub fn save(&mut self, job: JobRecord) {
        self.records.insert(job.id, Cbor(job));
    }

    pub fn finish(&mut self, job: JobRecord, now: Timestamp) {
        self.queue.remove(&(job.producer, job.id));
        if let Some(key) = job.retraction_key() {
            self.retractions.remove(&key);
        }
        self.save(JobRecord { stage: Stage::Finished(now), ..job });
    }

    /// The ids of the queued retractions of a subject, in order. With none at all, it reads nothing.
    pub fn retractions_of(&self, producer: ProducerId, subject_ref: &str) -> Vec<u64> {
        if self.retractions.is_empty() {
            return Vec::new();
        }
        let [first, last] = [0, u64::MAX].map(|id| retraction_key(producer, subject_ref, id));
        let id_in = |key: Vec<u8>| u64::from_be_bytes(*key.last_chunk().expect("a key is damaged"));
        self.retractions.keys_range(first..last).map(id_in).collect()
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
        let (jobs, newest, notes) = self.concerns.get(&concern.key()).unwrap_or_default();
        Waiting { jobs, newest, notes: (notes != 0).then_some(notes) }
    }

    pub fn set_waiting(&mut self, concern: Concern, Waiting { jobs, newest, notes }: Waiting) {
        if jobs == 0 {
            self.concerns.remove(&concern.key());
        } else {
            self.concerns.insert(concern.key(), (jobs, newest, notes.unwrap_or(0)));
        }
    }
}
