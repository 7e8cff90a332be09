//! Watched projects, what is known of their canisters, and the order in which they are due.

mod codec;
mod layout_1;
pub mod queue;
pub mod records;
mod watchers;

use std::borrow::Cow;
use std::ops::Bound;

use candid::Principal;
use ic_stable_structures::{Memory, StableBTreeMap, Storable, storable};
use notify_types::Timestamp;

use self::queue::{Place, Queue};
use self::records::{Outlook, OwnWatch, Track, WatchSummary, WatchedProject};
use self::watchers::Watchers;
use super::encoding::{PrincipalKey, read_record, scoped_key};
use super::memory::{Region, RegionId, Regions, root};
use super::producers::Producers;
use super::structures::root_cell::RootCell;
use crate::model::ProducerId;

const DAMAGED: &str = "a record of the watchdog is damaged";

/// The bound keeps a node of the map in one piece: unbounded, it would be strewn over a dozen pages.
struct TrackBytes(Vec<u8>);

impl Storable for TrackBytes {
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
    queue: Queue,
    /// A canister has no entry until its first poll.
    tracks: StableBTreeMap<TrackKey, TrackBytes, Region>,
    watchers: Watchers,
}

impl Maps {
    fn open(regions: &Regions) -> Box<Self> {
        Box::new(Self {
            projects: StableBTreeMap::init(regions.get(RegionId::Projects)),
            queue: Queue::open(regions.get(RegionId::ProjectQueue)),
            tracks: StableBTreeMap::init(regions.get(RegionId::Tracks)),
            watchers: Watchers::open(regions.get(RegionId::Watchers)),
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
fn unless_damaged<T>(decoded: Option<T>) -> Option<T> {
    if decoded.is_none() {
        ic_cdk::println!("{DAMAGED}, and is passed over");
    }
    decoded
}

impl Watches {
    pub fn open(regions: &Regions) -> Self {
        Self {
            summary: RootCell::open(regions, root::WATCH_SUMMARY),
            root: regions.get(RegionId::Root),
            maps: (regions.get(RegionId::Projects).size() > 0).then(|| Maps::open(regions)),
        }
    }

    /// Must come before the first [`Self::save`] or [`Self::assign`].
    pub fn make_room(&mut self, regions: &Regions) {
        self.maps.get_or_insert_with(|| Maps::open(regions));
    }

    fn maps_mut(&mut self) -> &mut Maps {
        self.maps.as_mut().expect("room is made before a project is saved")
    }

    pub fn own(&self) -> OwnWatch {
        let length: u16 = read_record(&self.root, root::OWN_WATCH.start);
        let mut bytes = vec![0; length.into()];
        self.root.read(root::OWN_WATCH.start + 2, &mut bytes);
        codec::decode_own(&bytes).expect(DAMAGED)
    }

    pub fn save_own(&mut self, own: &OwnWatch) {
        let bytes = codec::encode_own(own);
        let framed = [&(bytes.len() as u16).to_le_bytes()[..], &bytes].concat();
        assert!(root::OWN_WATCH.contains(&(root::OWN_WATCH.start + framed.len() as u64)));
        self.root.write(root::OWN_WATCH.start, &framed);
    }

    pub fn get(&self, producer: ProducerId, id: &str) -> Option<WatchedProject> {
        let bytes = self.maps.as_ref()?.projects.get(&scoped_key(producer, id))?;
        Some(codec::decode_project(&bytes).expect(DAMAGED))
    }

    /// A producer's projects, by id.
    pub fn after(&self, producer: ProducerId, id: &str) -> impl Iterator<Item = WatchedProject> {
        let (start, end) = (scoped_key(producer, id), scoped_key(producer + 1, ""));
        let range = (Bound::Excluded(start), Bound::Excluded(end));
        let values = self.maps.as_ref().map(|maps| maps.projects.values_range(range));
        values.into_iter().flatten().map(|bytes| codec::decode_project(&bytes).expect(DAMAGED))
    }

    pub fn queue(&self) -> Option<&Queue> {
        Some(&self.maps.as_ref()?.queue)
    }

    pub fn at(&self, place: &Place) -> Option<WatchedProject> {
        self.undamaged(&place.project_key())
    }

    fn undamaged(&self, key: &Vec<u8>) -> Option<WatchedProject> {
        unless_damaged(codec::decode_project(&self.maps.as_ref()?.projects.get(key)?))
    }

    /// The earliest date of any project, to within a hundredth of its runway.
    pub fn shortest_dry_at(&self) -> Option<Timestamp> {
        self.queue()?.earliest_date()
    }

    /// Stores a project in place of `old`, and forgets the canisters that it no longer has.
    pub fn save(
        &mut self,
        producers: &mut Producers,
        project: &WatchedProject,
        old: Option<&WatchedProject>,
    ) {
        let key = scoped_key(project.producer, &project.id);
        let replaced = self.maps_mut().projects.insert(key, codec::encode_project(project));
        let was_layout_1 = replaced.is_some_and(|bytes| codec::is_layout_1(&bytes));
        self.reindex(old, Some(project), was_layout_1);

        let (before, now) = (old.map_or(0, |old| old.canisters.len()), project.canisters.len());
        if before != now {
            producers.update(project.producer, |account| {
                account.watched_canisters = account.watched_canisters + now as u64 - before as u64;
            });
        }
    }

    pub fn remove(&mut self, producers: &mut Producers, project: &WatchedProject) {
        self.delete(project);
        producers.update(project.producer, |account| {
            account.watched_canisters -= project.canisters.len() as u64;
        });
    }

    /// Frees one project of a removed producer. Returns whether there was one.
    pub fn reclaim_project(&mut self, producer: ProducerId) -> bool {
        let project = self.after(producer, "").next();
        project.inspect(|project| self.delete(project)).is_some()
    }

    fn delete(&mut self, project: &WatchedProject) {
        let removed = self.maps_mut().projects.remove(&scoped_key(project.producer, &project.id));
        self.reindex(Some(project), None, removed.is_some_and(|bytes| codec::is_layout_1(&bytes)));
    }

    /// Brings all that refers to a project from its old state to its new one.
    fn reindex(
        &mut self,
        old: Option<&WatchedProject>,
        new: Option<&WatchedProject>,
        was_layout_1: bool,
    ) {
        let maps = self.maps_mut();
        maps.queue.update(old, new);
        let [had, has] = [old, new].map(|project| project.map_or(&[][..], |it| &it.canisters));
        if had == has && !was_layout_1 {
            return;
        }

        let mut unreadable = 0;
        if let Some(old) = old {
            if was_layout_1 {
                maps.queue.remove_layout_1(old);
            }
            for &canister in had.iter().filter(|canister| !has.contains(canister)) {
                maps.watchers.remove(canister, old);
                let track = maps.tracks.remove(&track_key(old.number, canister));
                let failure = track.and_then(|track| codec::decode_outlook(&track.0)?.failure);
                unreadable += u64::from(failure.is_some());
            }
        }
        if let Some(new) = new {
            let added = has.iter().filter(|canister| was_layout_1 || !had.contains(canister));
            added.for_each(|&canister| maps.watchers.add(canister, new));
        }
        self.summary.update(|summary| {
            summary.canisters = summary.canisters + has.len() as u64 - had.len() as u64;
            summary.unreadable -= unreadable;
        });
    }

    /// Whether any project is still as layout 1 left it, and so in none of the orders.
    pub fn has_layout_1(&self) -> bool {
        self.queue().is_some_and(Queue::has_layout_1)
    }

    /// Takes the next such project, for the caller to [`save`](Self::save). A damaged one is lost.
    pub fn take_layout_1(&mut self) -> Option<WatchedProject> {
        let key = self.maps.as_mut()?.queue.pop_layout_1()?;
        self.undamaged(&key)
    }

    /// Each of a project's canisters, in its order.
    pub fn outlooks(&self, project: &WatchedProject) -> Vec<(Principal, Outlook)> {
        let outlook = |id| unless_damaged(codec::decode_outlook(&self.track_bytes(project, id)?));
        project.canisters.iter().map(|&id| (id, outlook(id).unwrap_or_default())).collect()
    }

    pub fn track(&self, project: &WatchedProject, canister: Principal) -> Track {
        let bytes = self.track_bytes(project, canister);
        bytes.and_then(|bytes| unless_damaged(codec::decode_track(&bytes))).unwrap_or_default()
    }

    fn track_bytes(&self, project: &WatchedProject, canister: Principal) -> Option<Vec<u8>> {
        Some(self.maps.as_ref()?.tracks.get(&track_key(project.number, canister))?.0)
    }

    pub fn update_track(
        &mut self,
        project: u64,
        canister: Principal,
        change: impl FnOnce(&mut Track),
    ) {
        let (tracks, key) = (&mut self.maps_mut().tracks, track_key(project, canister));
        let stored = tracks.get(&key).map(|bytes| codec::decode_track(&bytes.0).expect(DAMAGED));
        let mut track = stored.unwrap_or_default();
        let was_unreadable = track.outlook.failure.is_some();
        change(&mut track);
        tracks.insert(key, TrackBytes(codec::encode_track(&track)));
        match (was_unreadable, track.outlook.failure.is_some()) {
            (false, true) => self.summary.update(|summary| summary.unreadable += 1),
            (true, false) => self.summary.update(|summary| summary.unreadable -= 1),
            _ => {}
        }
    }

    /// Each producer that has the canister in a project, once. Some may have been removed.
    pub fn watchers(&self, canister: Principal) -> impl Iterator<Item = ProducerId> {
        self.maps.iter().flat_map(move |maps| maps.watchers.of(canister))
    }

    /// The producer to which an operator gave the canister. It may have been removed.
    pub fn assignee(&self, canister: Principal) -> Option<ProducerId> {
        let maps = self.maps.as_ref().filter(|_| self.summary.get().assigned > 0)?;
        maps.watchers.assignee(canister)
    }

    pub fn assign(&mut self, canister: Principal, producer: ProducerId) {
        if self.maps_mut().watchers.assign(canister, producer) {
            self.summary.update(|summary| summary.assigned += 1);
        }
    }
}
