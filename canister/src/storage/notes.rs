//! Notes for queued jobs about what has happened to their audience since they were queued.
//!
//! A delivery must pass over those from whom its subject has been retracted, and a retraction must
//! still reach those who have left its topic. Notes are taken only while such a job is queued, and go
//! with the last one.

use candid::Principal;

use super::encoding::scoped_key;
use super::memory::{RegionId, Regions};
use super::structures::lazy_map::LazyMap;
use super::structures::sets::{self, Sets};
use crate::model::ProducerId;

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
    /// The number under which notes have been taken for them.
    pub notes: Option<u64>,
}

pub struct Notes {
    concerns: LazyMap<Vec<u8>, (u64, u64, u64)>,
    /// Each principal with the serial of its latest retraction.
    retracted: Sets,
    /// From the notes' number, a principal and when it left, to when it had joined. Someone who
    /// came and went twice has two.
    leavers: LazyMap<(sets::Key, u64), u64>,
}

impl Notes {
    pub fn open(regions: &Regions) -> Self {
        Self {
            concerns: LazyMap::open(regions, RegionId::JobConcerns),
            retracted: Sets::open(regions, RegionId::RetractedFrom),
            leavers: LazyMap::open(regions, RegionId::Leavers),
        }
    }

    pub fn count(&self) -> u64 {
        self.retracted.count() + self.leavers.len()
    }

    pub(super) fn waiting(&self, concern: Concern) -> Waiting {
        let stored = (!self.concerns.is_empty()).then(|| self.concerns.get(&concern.key()));
        let (jobs, newest, notes) = stored.flatten().unwrap_or_default();
        Waiting { jobs, newest, notes: (notes != 0).then_some(notes) }
    }

    pub(super) fn set_waiting(&mut self, concern: Concern, waiting: Waiting) {
        let Waiting { jobs, newest, notes } = waiting;
        if jobs == 0 {
            self.concerns.remove(&concern.key());
        } else {
            self.concerns.insert(concern.key(), (jobs, newest, notes.unwrap_or(0)));
        }
    }

    pub fn retractions_of(&self, producer: ProducerId, subject_ref: &str) -> Option<u64> {
        self.waiting(Concern::Subject(producer, subject_ref)).notes
    }

    pub fn note_retraction(&mut self, notes: u64, recipient: Principal, serial: u64) {
        if !self.was_retracted_after(notes, recipient, serial) {
            self.retracted.insert(notes, recipient, serial);
        }
    }

    pub fn was_retracted_after(&self, notes: u64, recipient: Principal, serial: u64) -> bool {
        self.retracted.get(notes, recipient).is_some_and(|retracted| retracted > serial)
    }

    pub fn leavers_of(&self, set: u64) -> Option<u64> {
        self.waiting(Concern::Set(set)).notes
    }

    pub(super) fn note_leaver(&mut self, notes: u64, member: Principal, joined: u64, left: u64) {
        self.leavers.insert((sets::key(notes, member), left), joined);
    }

    /// The next leaver after the one given, and whether it was a member at `serial`.
    pub fn leaver_after(
        &self,
        notes: u64,
        after: Option<Principal>,
        serial: u64,
    ) -> Option<(Principal, bool)> {
        let start =
            after.map_or((sets::first(notes), 0), |after| (sets::key(notes, after), u64::MAX));
        let (key, _) = self.leavers.first_key(start..(sets::first(notes + 1), 0))?;
        let next_departure = self.leavers.range((key, serial)..(key, u64::MAX)).next();
        Some((sets::member_of(&key), next_departure.is_some_and(|(_, joined)| joined < serial)))
    }

    /// Deletes one of the notes with this number. Returns whether there was one.
    pub fn pop(&mut self, notes: u64) -> bool {
        let leaver = self.leavers.first_key((sets::first(notes), 0)..(sets::first(notes + 1), 0));
        leaver.and_then(|key| self.leavers.remove(&key)).is_some()
            || self.retracted.pop(notes).is_some()
    }
}
