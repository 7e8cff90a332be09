use candid::Principal;
use ic_stable_structures::{DefaultMemoryImpl, Memory};
use notify_types::Timestamp;

use super::inboxes::OpenInbox;
use super::memory::{RegionId, Regions, root};
use super::structures::root_cell::RootCell;
use super::totals::Totals;
use super::{chores, encoding, inboxes, jobs, keys, producers, rejects, topics, watches};
use crate::inbox::Retention;
use crate::model::Config;

/// The canister's state. It holds little but handles: opening it costs the same at any size, and
/// nothing needs saving before an upgrade.
pub struct Store {
    pub regions: Regions,
    pub(super) config: Config,
    last_serial: RootCell<u64>,
    pub totals: RootCell<Totals>,
    pub inboxes: inboxes::Inboxes,
    pub keys: keys::Keys,
    pub producers: producers::Producers,
    pub topics: topics::Topics,
    pub jobs: jobs::Jobs,
    pub chores: chores::Chores,
    pub rejects: rejects::Rejects,
    pub watches: watches::Watches,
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
            inboxes: inboxes::Inboxes::open(&regions),
            keys: keys::Keys::open(&regions),
            producers: producers::Producers::open(&regions),
            topics: topics::Topics::open(&regions),
            jobs: jobs::Jobs::open(&regions),
            chores: chores::Chores::open(&regions),
            rejects: rejects::Rejects::open(&regions),
            watches: watches::Watches::open(&regions),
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

    /// A number above all given before. Serials order events, memberships and retractions, and are
    /// the ids of rows, jobs and sets.
    pub fn next_serial(&mut self) -> u64 {
        self.last_serial.update(|serial| *serial += 1);
        self.last_serial.get()
    }
}
