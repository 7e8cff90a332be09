//! Jobs by id, and the unfinished ones by line and by subject.

use std::ops::Range;

use ic_stable_structures::StableBTreeMap;

use super::encoding::{Cbor, scoped_key};
use super::job_record::{JobRecord, Task, Work};
use super::memory::{Region, RegionId, Regions, root};
use super::structures::lazy_map::LazyMap;
use super::structures::root_cell::RootCell;
use crate::model::ProducerId;

/// Queued jobs by producer, subject and id.
type BySubject = LazyMap<Vec<u8>, ()>;

/// No subject has a zero byte, so one subject's keys are a range.
fn subject_key(producer: ProducerId, subject_ref: &str, id: u64) -> Vec<u8> {
    [&scoped_key(producer, subject_ref)[..], &[0], &id.to_be_bytes()].concat()
}

fn id_in(key: &[u8]) -> u64 {
    u64::from_be_bytes(*key.last_chunk().expect("a stored key is damaged"))
}

pub struct JobQueue {
    records: StableBTreeMap<u64, Cbor<JobRecord>, Region>,
    /// Producer, line and id.
    lines: LazyMap<(ProducerId, u64, u64), ()>,
    deliveries: BySubject,
    retractions: BySubject,
    /// Jobs that layout 1 queued, and that are not yet in a line.
    pub(super) unlined: LazyMap<(ProducerId, u64), ()>,
    /// The producer that had the last turn.
    pub turn: RootCell<ProducerId>,
}

impl JobQueue {
    pub fn open(regions: &Regions) -> Self {
        Self {
            records: StableBTreeMap::init(regions.get(RegionId::Jobs)),
            lines: LazyMap::open(regions, RegionId::JobLines),
            deliveries: LazyMap::open(regions, RegionId::QueuedDeliveries),
            retractions: LazyMap::open(regions, RegionId::QueuedRetractions),
            unlined: LazyMap::open(regions, RegionId::Layout1JobQueue),
            turn: RootCell::open(regions, root::JOB_TURN),
        }
    }

    pub fn count(&self) -> u64 {
        self.records.len()
    }

    pub fn unfinished(&self) -> u64 {
        self.lines.len() + self.unlined.len()
    }

    /// While it is, no job may run.
    pub fn is_migrating(&self) -> bool {
        !self.unlined.is_empty()
    }

    pub fn get(&self, id: u64) -> Option<JobRecord> {
        self.records.get(&id).map(|Cbor(job)| job)
    }

    #[cfg(test)]
    pub fn queued(&self) -> impl Iterator<Item = JobRecord> {
        self.lines.range(..).filter_map(|((.., id), ())| self.get(id))
    }

    /// Saves a job's progress.
    pub fn save(&mut self, job: JobRecord) {
        self.records.insert(job.id, Cbor(job));
    }

    pub fn forget(&mut self, id: u64) {
        self.records.remove(&id);
    }

    pub(super) fn add_to_line(&mut self, job: &JobRecord, work: &Work) {
        self.lines.insert((job.producer, work.line(), job.id), ());
        if let Some((index, key)) = self.place_by_subject(job, work) {
            index.insert(key, ());
        }
    }

    pub(super) fn take_from_line(&mut self, job: &JobRecord, work: &Work) {
        self.lines.remove(&(job.producer, work.line(), job.id));
        if let Some((index, key)) = self.place_by_subject(job, work) {
            index.remove(&key);
        }
    }

    fn place_by_subject(
        &mut self,
        job: &JobRecord,
        work: &Work,
    ) -> Option<(&mut BySubject, Vec<u8>)> {
        let (index, subject_ref) = match &work.task {
            Task::Deliver { subject_ref, .. } => (&mut self.deliveries, subject_ref.as_ref()?),
            Task::Retract { subject_ref } => (&mut self.retractions, subject_ref),
            Task::Walk(_) => return None,
        };
        Some((index, subject_key(job.producer, subject_ref, job.id)))
    }

    pub fn is_line_free(&self, producer: ProducerId, line: u64) -> bool {
        let its_jobs = (producer, line, 0)..(producer, line + 1, 0);
        self.unfinished() == 0 || (!self.is_migrating() && self.lines.first_key(its_jobs).is_none())
    }

    /// The producers with unfinished jobs, once each, from the one after the last turn's.
    pub fn producers_in_turn(&self) -> impl Iterator<Item = ProducerId> {
        let from = |producer| Some(self.lines.first_key((producer, 0, 0)..)?.0);
        let all_from = move |first| std::iter::successors(from(first), move |last| from(last + 1));
        let last = self.turn.get();
        let up_to_last = std::iter::once(0).flat_map(all_from).take_while(move |&id| id <= last);
        all_from(last + 1).chain(up_to_last)
    }

    /// The producer's next line after `line`, going round, and the first job in it.
    pub fn first_after_line(&self, producer: ProducerId, line: u64) -> Option<(u64, u64)> {
        let from = |line| self.lines.first_key((producer, line, 0)..(producer + 1, 0, 0));
        from(line + 1).or_else(|| from(0)).map(|(_, line, id)| (line, id))
    }

    pub fn any_retraction(&self, producer: ProducerId) -> Option<u64> {
        let all = scoped_key(producer, "")..scoped_key(producer + 1, "");
        self.retractions.first_key(all).map(|key| id_in(&key))
    }

    /// The serials around `serial` that no queued retraction of the subject divides.
    pub fn between_retractions(
        &self,
        producer: ProducerId,
        subject_ref: &str,
        serial: u64,
    ) -> Range<u64> {
        if self.retractions.is_empty() {
            return 0..u64::MAX;
        }
        let key = |id| subject_key(producer, subject_ref, id);
        let before = self.retractions.range(key(0)..key(serial)).next_back();
        let after = self.retractions.first_key(key(serial)..key(u64::MAX));
        before.map_or(0, |(key, ())| id_in(&key))..after.map_or(u64::MAX, |key| id_in(&key))
    }

    pub(super) fn may_deliver_before(
        &self,
        producer: ProducerId,
        subject_ref: &str,
        serial: u64,
    ) -> bool {
        let key = |id| subject_key(producer, subject_ref, id);
        self.is_migrating()
            || (!self.deliveries.is_empty()
                && self.deliveries.first_key(key(0)..key(serial)).is_some())
    }
}
