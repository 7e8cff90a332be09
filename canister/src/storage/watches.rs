//! Watched projects, what is known of their canisters, and the order in which they are due.

use std::borrow::Cow;
use std::ops::Bound;

use bytemuck::{Pod, Zeroable};
use candid::Principal;
use ic_stable_structures::{Memory, StableBTreeMap, Storable, storable};
use notify_types::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::encoding::{PrincipalKey, document, from_cbor, read_document, scoped_key, to_cbor};
use super::memory::{Region, RegionId, Regions, root};
use super::structures::root_cell::RootCell;
use crate::model::ProducerId;
use crate::watchdog::{Alarms, History, Outlook};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WatchSummary {
    /// Sweeps are a whole number of hours after this, the time of the install.
    pub epoch: Timestamp,
    pub last_sweep_at: Timestamp,
    pub canisters: u64,
    pub unreadable: u64,
}

#[derive(Serialize, Deserialize, Clone)]
pub struct WatchedProject {
    pub producer: ProducerId,
    pub id: String,
    /// A serial, under which its canisters are stored.
    pub number: u64,
    pub name: String,
    pub admins: Vec<Principal>,
    pub canisters: Vec<Principal>,
    pub billing_link: Option<String>,
    pub proxy: Option<Principal>,
    /// The hour, counted from the epoch, from which it is to be polled again.
    pub due_hour: u32,
    pub alarms: Alarms,
}

impl WatchedProject {
    /// Whom to ask for its canisters' status.
    pub fn reader(&self) -> Principal {
        self.proxy.unwrap_or(Principal::management_canister())
    }

    fn place(&self) -> Place {
        Place::new(self.reader(), self.due_hour, &scoped_key(self.producer, &self.id))
    }
}

/// notify's watch on itself.
#[derive(Serialize, Deserialize, Default)]
pub struct OwnWatch {
    pub outlook: Outlook,
    pub history: History,
    pub alarms: Alarms,
}

/// A project's place in the queue: its reader, the hour when it is due, and its key.
pub struct Place(Vec<u8>);

impl Place {
    const PROJECT_AT: usize = size_of::<PrincipalKey>() + size_of::<u32>();

    fn new(reader: Principal, hour: u32, project: &[u8]) -> Self {
        Self([&PrincipalKey::from(reader).0[..], &hour.to_be_bytes(), project].concat())
    }
}

/// An [`Outlook`] and then a [`History`], so that the first can be decoded alone. The bound keeps a
/// node of the map in one piece: unbounded, it would be strewn over a dozen pages.
struct Track(Vec<u8>);

impl Storable for Track {
    const BOUND: storable::Bound =
        storable::Bound::Bounded { max_size: 5120, is_fixed_size: false };

    fn to_bytes(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.0)
    }

    fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    fn from_bytes(bytes: Cow<[u8]>) -> Self {
        Self(bytes.into_owned())
    }
}

type TrackKey = (u64, [u8; 32]);

fn track_key(project: u64, canister: Principal) -> TrackKey {
    (project, PrincipalKey::from(canister).0)
}

struct Maps {
    projects: StableBTreeMap<Vec<u8>, Vec<u8>, Region>,
    queue: StableBTreeMap<Vec<u8>, (), Region>,
    /// A canister has no entry until its first poll.
    tracks: StableBTreeMap<TrackKey, Track, Region>,
}

impl Maps {
    fn open(regions: &Regions) -> Box<Self> {
        Box::new(Self {
            projects: StableBTreeMap::init(regions.get(RegionId::Projects)),
            queue: StableBTreeMap::init(regions.get(RegionId::ProjectQueue)),
            tracks: StableBTreeMap::init(regions.get(RegionId::Tracks)),
        })
    }
}

pub struct Watches {
    pub summary: RootCell<WatchSummary>,
    root: Region,
    /// Absent until a project is first watched, since each map takes a bucket of stable memory.
    maps: Option<Box<Maps>>,
}

/// For a reader that must go on to the next record, and writes nothing back.
fn unless_damaged<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let decoded = ciborium::from_reader(bytes);
    decoded.inspect_err(|_| ic_cdk::println!("passing over a damaged record of the watchdog")).ok()
}

impl Watches {
    pub fn open(regions: &Regions) -> Self {
        Self {
            summary: RootCell::open(regions, root::WATCH_SUMMARY),
            root: regions.get(RegionId::Root),
            maps: (regions.get(RegionId::Projects).size() > 0).then(|| Maps::open(regions)),
        }
    }

    /// Must come before the first [`Self::save`].
    pub fn make_room(&mut self, regions: &Regions) {
        self.maps.get_or_insert_with(|| Maps::open(regions));
    }

    fn maps_mut(&mut self) -> &mut Maps {
        self.maps.as_mut().expect("room is made before a project is saved")
    }

    pub fn own(&self) -> OwnWatch {
        read_document(&self.root, root::OWN_WATCH.start).unwrap_or_default()
    }

    pub fn save_own(&mut self, own: &OwnWatch) {
        let bytes = document(own);
        assert!(root::OWN_WATCH.contains(&(root::OWN_WATCH.start + bytes.len() as u64)));
        self.root.write(root::OWN_WATCH.start, &bytes);
    }

    pub fn get(&self, producer: ProducerId, id: &str) -> Option<WatchedProject> {
        let bytes = self.maps.as_ref()?.projects.get(&scoped_key(producer, id))?;
        Some(from_cbor(&mut &bytes[..]))
    }

    /// A producer's projects, by id.
    pub fn after(&self, producer: ProducerId, id: &str) -> impl Iterator<Item = WatchedProject> {
        let (start, end) = (scoped_key(producer, id), scoped_key(producer + 1, ""));
        let range = (Bound::Excluded(start), Bound::Excluded(end));
        let values = self.maps.as_ref().map(|maps| maps.projects.values_range(range));
        values.into_iter().flatten().map(|bytes| from_cbor(&mut &bytes[..]))
    }

    /// Stores a project in place of `old`, and forgets the canisters that it no longer has.
    pub fn save(&mut self, project: &WatchedProject, old: Option<&WatchedProject>) {
        if let Some(old) = old {
            self.release(old, &project.canisters);
        }
        let maps = self.maps_mut();
        maps.projects.insert(scoped_key(project.producer, &project.id), to_cbor(project));
        maps.queue.insert(project.place().0, ());
        self.summary.update(|summary| summary.canisters += project.canisters.len() as u64);
    }

    pub fn remove(&mut self, project: &WatchedProject) {
        self.release(project, &[]);
        self.maps_mut().projects.remove(&scoped_key(project.producer, &project.id));
    }

    /// Frees one project of a removed producer. Returns whether there was one.
    pub fn reclaim_project(&mut self, producer: ProducerId) -> bool {
        let project = self.after(producer, "").next();
        project.inspect(|project| self.remove(project)).is_some()
    }

    fn release(&mut self, project: &WatchedProject, kept: &[Principal]) {
        let maps = self.maps_mut();
        maps.queue.remove(&project.place().0);
        let unreadable = (project.canisters.iter())
            .filter(|canister| !kept.contains(canister))
            .filter_map(|&canister| maps.tracks.remove(&track_key(project.number, canister)))
            .filter_map(|track| unless_damaged::<Outlook>(&track.0)?.failure)
            .count();
        self.summary.update(|summary| {
            summary.canisters -= project.canisters.len() as u64;
            summary.unreadable -= unreadable as u64;
        });
    }

    /// Each of a project's canisters, in its order.
    pub fn outlooks(&self, project: &WatchedProject) -> Vec<(Principal, Outlook)> {
        let outlook = |canister| {
            unless_damaged(&self.maps.as_ref()?.tracks.get(&track_key(project.number, canister))?.0)
        };
        project.canisters.iter().map(|&id| (id, outlook(id).unwrap_or_default())).collect()
    }

    pub fn update_track(
        &mut self,
        project: u64,
        canister: Principal,
        change: impl FnOnce(&mut Outlook, &mut History),
    ) {
        let (tracks, key) = (&mut self.maps_mut().tracks, track_key(project, canister));
        let (mut outlook, mut history): (Outlook, History) =
            tracks.get(&key).map_or_else(Default::default, |track| {
                let bytes = &mut &track.0[..];
                (from_cbor(bytes), from_cbor(bytes))
            });
        let was_unreadable = outlook.failure.is_some();
        change(&mut outlook, &mut history);
        tracks.insert(key, Track([to_cbor(&outlook), to_cbor(&history)].concat()));
        match (was_unreadable, outlook.failure.is_some()) {
            (false, true) => self.summary.update(|summary| summary.unreadable += 1),
            (true, false) => self.summary.update(|summary| summary.unreadable -= 1),
            _ => {}
        }
    }

    /// The next reader that has any project.
    pub fn reader_after(&self, reader: Option<Principal>) -> Option<Principal> {
        let start = reader.map(|reader| Place::new(reader, u32::MAX, &[]).0).unwrap_or_default();
        let place = self.maps.as_ref()?.queue.keys_range(start..).next()?;
        Some(PrincipalKey(*place.first_chunk()?).into())
    }

    /// The next of a reader's projects that is due by `hour`, longest due first.
    pub fn due_after(&self, reader: Principal, after: Option<&Place>, hour: u32) -> Option<Place> {
        let start = after.map_or_else(|| Place::new(reader, 0, &[]).0, |place| place.0.clone());
        let range = (Bound::Excluded(start), Bound::Excluded(Place::new(reader, hour + 1, &[]).0));
        self.maps.as_ref()?.queue.keys_range(range).next().map(Place)
    }

    pub fn at(&self, place: &Place) -> Option<WatchedProject> {
        unless_damaged(&self.maps.as_ref()?.projects.get(&place.0[Place::PROJECT_AT..].to_vec())?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::time::HOUR;
    use crate::storage::Store;
    use crate::watchdog::{CAUSE_BYTES, Reading, Unread};

    #[test]
    fn the_largest_track_is_within_its_bound() {
        let mut store = Store::open(Default::default()).unwrap();
        store.watches.make_room(&store.regions);
        for step in 0..200 {
            let (at, cycles) = ((1 << 62) + step * HOUR / 2, u128::MAX - (u128::from(step) << 120));
            store.watches.update_track(1, Principal::anonymous(), |outlook, history| {
                outlook.record(history, at, Reading { cycles, spendable: cycles, idle_per_day: 0 });
                outlook.record_failure(at, Unread { cause: "x".repeat(CAUSE_BYTES), dry: true });
            });
        }
        assert_eq!(store.watches.summary.get().unreadable, 1);
    }
}
