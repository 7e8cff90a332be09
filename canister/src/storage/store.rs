use candid::Principal;
use ic_stable_structures::{DefaultMemoryImpl, Memory};
use notify_types::Timestamp;

use super::inboxes::OpenInbox;
use super::memory::{RegionId, Regions, root};
use super::structures::root_cell::RootCell;
use super::totals::{Guard, Totals};
use super::{
    chores, encoding, inboxes, job_queue, keys, notes, producers, rejects, topics, watches,
};
use crate::inbox::Retention;
use crate::model::Config;

/// The canister's state. It holds little but handles: opening it costs the same at any size, and
/// nothing needs saving before an upgrade.
pub struct Store {
    pub regions: Regions,
    pub(super) config: Config,
    last_serial: RootCell<u64>,
    pub totals: RootCell<Totals>,
    pub guard: RootCell<Guard>,
    pub inboxes: inboxes::Inboxes,
    pub keys: keys::Keys,
    pub producers: producers::Producers,
    pub topics: topics::Topics,
    pub jobs: job_queue::JobQueue,
    pub notes: notes::Notes,
    pub chores: chores::Chores,
    pub rejects: rejects::Rejects,
    pub watches: watches::Watches,
    deferred: u64,
}

impl Store {
    /// Claims empty memory, or opens what an earlier build left. The error says why not.
    pub fn open(memory: DefaultMemoryImpl) -> Result<Self, String> {
        let regions = Regions::open(memory)?;
        let config = encoding::read_document(&regions.get(RegionId::Root), root::SETTINGS.start);
        Ok(Self {
            config: config.unwrap_or_default(),
            last_serial: RootCell::open(&regions, root::LAST_SERIAL),
            totals: RootCell::open(&regions, root::TOTALS),
            guard: RootCell::open(&regions, root::GUARD),
            inboxes: inboxes::Inboxes::open(&regions),
            keys: keys::Keys::open(&regions),
            producers: producers::Producers::open(&regions),
            topics: topics::Topics::open(&regions),
            jobs: job_queue::JobQueue::open(&regions),
            notes: notes::Notes::open(&regions),
            chores: chores::Chores::open(&regions),
            rejects: rejects::Rejects::open(&regions),
            watches: watches::Watches::open(&regions),
            deferred: 0,
            regions,
        })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn config_and_inboxes(&mut self) -> (&Config, &mut inboxes::Inboxes) {
        (&self.config, &mut self.inboxes)
    }

    pub fn load_inbox(&mut self, owner: Principal, now: Timestamp) -> OpenInbox<'_> {
        self.inboxes.load(owner, Retention::at(now, &self.config))
    }

    pub fn set_config(&mut self, config: Config) {
        let bytes = encoding::document(&config);
        assert!(root::SETTINGS.contains(&(root::SETTINGS.start + bytes.len() as u64)));
        self.regions.get(RegionId::Root).write(root::SETTINGS.start, &bytes);
        self.config = config;
    }

    /// The room that the data takes, without the free space that stable memory keeps for good.
    /// Blocks and tables are counted exactly, and the entries of maps at their usual size.
    pub fn bytes_in_use(&self) -> u64 {
        let principals =
            self.topics.members.count() + self.notes.count() + 3 * self.producers.delegates.count();
        let named = self.topics.count() + self.jobs.count() + self.jobs.unfinished();
        let watched = self.watches.summary.get().canisters;
        self.inboxes.bytes() + self.keys.bytes() + 80 * principals + 256 * named + 8600 * watched
    }

    /// Notes that retention has been left this many more steps to take.
    pub fn defer(&mut self, steps: u64) {
        self.deferred += steps;
    }

    /// Steps left to retention since the store was opened.
    pub fn deferred_steps(&self) -> u64 {
        self.deferred + self.inboxes.due.queued
    }

    /// A number above all given before. Serials order events, memberships and retractions, and are
    /// the ids of rows, jobs and sets.
    pub fn next_serial(&mut self) -> u64 {
        self.last_serial.update(|serial| *serial += 1);
        self.last_serial.get()
    }
}
