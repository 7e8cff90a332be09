//! The projects in two orders: by when they are to be polled, and by when they will be dry.
//!
//! The orders share a map, and so a bucket of stable memory. A key's first byte says which it is
//! in. Layout 1's keys start with a principal's length, and sort before both.

use std::ops::Bound::Excluded;

use candid::Principal;
use ic_stable_structures::StableBTreeMap;
use notify_types::Timestamp;

use super::records::WatchedProject;
use crate::model::ProducerId;
use crate::storage::encoding::{PrincipalKey, scoped_key};
use crate::storage::memory::Region;

const BY_TURN: u8 = 0x80;
const BY_DATE: u8 = 0x81;
/// The bytes of a reader and an hour.
const READER_AND_HOUR: usize = size_of::<PrincipalKey>() + size_of::<u32>();

/// A project's place in the polling order: its producer, reader, hour when it is due, and id.
pub struct Place(Vec<u8>);

impl Place {
    const READER_AT: usize = 1 + size_of::<ProducerId>();

    fn new(producer: ProducerId, reader: Principal, hour: u32, id: &str) -> Self {
        let (producer, reader) = (producer.to_be_bytes(), PrincipalKey::from(reader).0);
        Self([&[BY_TURN][..], &producer, &reader, &hour.to_be_bytes(), id.as_bytes()].concat())
    }

    fn of(project: &WatchedProject) -> Self {
        Self::new(project.producer, project.reader(), project.due_hour, &project.id)
    }

    pub(super) fn project_key(&self) -> Vec<u8> {
        [&self.0[1..Self::READER_AT], &self.0[Self::READER_AT + READER_AND_HOUR..]].concat()
    }
}

fn date_key(project: &WatchedProject) -> Option<Vec<u8>> {
    Some([&[BY_DATE][..], &project.dry_at?.to_be_bytes(), &project.number.to_be_bytes()].concat())
}

pub struct Queue(StableBTreeMap<Vec<u8>, (), Region>);

impl Queue {
    pub(super) fn open(region: Region) -> Self {
        Self(StableBTreeMap::init(region))
    }

    /// Adds, moves or removes a project.
    pub(super) fn update(&mut self, old: Option<&WatchedProject>, new: Option<&WatchedProject>) {
        let [old_date, new_date] = [old, new].map(|project| project.and_then(date_key));
        let [old_turn, new_turn] = [old, new].map(|project| Some(Place::of(project?).0));
        let dates = (old_date != new_date).then_some((old_date, new_date));
        for (old, new) in dates.into_iter().chain([(old_turn, new_turn)]) {
            old.map(|key| self.0.remove(&key));
            new.map(|key| self.0.insert(key, ()));
        }
    }

    pub(super) fn remove_layout_1(&mut self, project: &WatchedProject) {
        let reader = PrincipalKey::from(project.reader()).0;
        let key = scoped_key(project.producer, &project.id);
        self.0.remove(&[&reader[..], &project.due_hour.to_be_bytes(), &key].concat());
    }

    pub(super) fn has_layout_1(&self) -> bool {
        self.first_between(Vec::new(), vec![BY_TURN]).is_some()
    }

    /// Takes out one project that is queued as in layout 1, and returns its key.
    pub(super) fn pop_layout_1(&mut self) -> Option<Vec<u8>> {
        let key = self.first_between(Vec::new(), vec![BY_TURN])?;
        self.0.remove(&key);
        Some(key[READER_AND_HOUR..].to_vec())
    }

    pub(super) fn earliest_date(&self) -> Option<Timestamp> {
        let key = self.first_between(vec![BY_DATE], vec![BY_DATE + 1])?;
        Some(Timestamp::from_be_bytes(*key[1..].first_chunk()?))
    }

    /// The first producer from `producer` on that has any project.
    pub fn producer_from(&self, producer: ProducerId) -> Option<ProducerId> {
        let key = self.first_between(start_of(producer), vec![BY_TURN + 1])?;
        Some(ProducerId::from_be_bytes(*key[1..].first_chunk()?))
    }

    /// The next reader that any of a producer's projects has.
    pub fn reader_after(
        &self,
        producer: ProducerId,
        after: Option<Principal>,
    ) -> Option<Principal> {
        let start = after.map(|reader| Place::new(producer, reader, u32::MAX, "").0);
        let start = start.unwrap_or_else(|| start_of(producer));
        let key = self.first_between(start, start_of(producer + 1))?;
        Some(PrincipalKey(*key[Place::READER_AT..].first_chunk()?).into())
    }

    /// The next of a producer's projects at one reader that is due by `hour`, longest due first.
    pub fn due_after(
        &self,
        producer: ProducerId,
        reader: Principal,
        after: Option<Place>,
        hour: u32,
    ) -> Option<Place> {
        let start = after.unwrap_or_else(|| Place::new(producer, reader, 0, ""));
        self.first_between(start.0, Place::new(producer, reader, hour + 1, "").0).map(Place)
    }

    fn first_between(&self, start: Vec<u8>, end: Vec<u8>) -> Option<Vec<u8>> {
        self.0.keys_range((Excluded(start), Excluded(end))).next()
    }
}

fn start_of(producer: ProducerId) -> Vec<u8> {
    [&[BY_TURN][..], &producer.to_be_bytes()].concat()
}
