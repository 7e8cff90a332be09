//! Where everything lies in stable memory. These numbers are the layout: never reuse or move one.

use ic_stable_structures::memory_manager::{MemoryId, MemoryManager, VirtualMemory};
use ic_stable_structures::{DefaultMemoryImpl, Memory};

use super::page_count::Counted;
pub use super::page_count::PAGE_BYTES;

pub const LAYOUT_VERSION: u32 = 2;

const MAGIC: [u8; 8] = *b"NOTIFY\0\0";
/// 4 MiB. Each region in use takes one, and 32,768 of them cap the canister at 128 GiB.
const BUCKET_PAGES: u16 = 64;

pub type Region = VirtualMemory<Counted>;

#[derive(Clone, Copy)]
pub enum RegionId {
    Root = 0,
    Directory = 1,
    DirectoryOverflow = 2,
    Indexes = 3,
    Texts = 4,
    Preferences = 5,
    SharedTexts = 6,
    SharedPlaces = 7,
    SharedHolders = 8,
    DueQueue = 9,
    EvenDayKeys = 10,
    EvenDayKeysOverflow = 11,
    OddDayKeys = 12,
    OddDayKeysOverflow = 13,
    ProducerNames = 14,
    Senders = 15,
    Delegates = 16,
    Topics = 17,
    Members = 18,
    Jobs = 19,
    Layout1JobQueue = 20,
    JobConcerns = 21,
    Chores = 22,
    Rejects = 23,
    RejectsByAge = 24,
    Projects = 25,
    ProjectQueue = 26,
    Tracks = 27,
    QueuedRetractions = 28,
    QueuedDeliveries = 29,
    JobLines = 30,
    RetractedFrom = 31,
    Leavers = 32,
    Ledgers = 33,
    Submitted = 34,
    Watchers = 35,
}
const REGIONS: u8 = 64;

/// Offsets in the root region. Whatever most sends change shares its first page, which is paid
/// for once.
pub mod root {
    pub const LAST_SERIAL: u64 = 64;
    pub const LAST_PRODUCER: u64 = 128;
    pub const JOB_TURN: u64 = 192;
    pub const TOTALS: u64 = 256;
    pub const INBOX_COUNTS: u64 = 512;
    pub const SHARED_STATE: u64 = 576;
    pub const KEY_DAYS: u64 = 640;
    pub const GUARD: u64 = 704;
    pub const DIRECTORY: u64 = 768;
    pub const EVEN_DAY_KEYS: u64 = 896;
    pub const ODD_DAY_KEYS: u64 = 960;
    pub const INDEXES: u64 = 1024;
    pub const TEXTS: u64 = 1152;
    pub const PREFERENCES: u64 = 1280;
    pub const SHARED_TEXTS: u64 = 1408;
    pub const DUE_QUEUE: u64 = 2048;
    pub const DUE_LISTS: u64 = 4096;
    pub const SETTINGS: std::ops::Range<u64> = 8192..16_384;
    pub const WATCH_SUMMARY: u64 = 16_384;
    pub const OWN_WATCH: std::ops::Range<u64> = 16_512..24_576;
    /// The ledgers of the first producers. The rest have a region.
    pub const LEDGERS: std::ops::Range<u64> = 24_576..32_768;
    /// One record for each producer ever registered, to the end of the region.
    pub const PRODUCERS: u64 = 32_768;
}

pub struct Regions {
    raw: DefaultMemoryImpl,
    manager: MemoryManager<Counted>,
}

impl Regions {
    /// Claims empty memory, or opens notify's own. Anything else is refused and left as it is:
    /// the library alone would silently start afresh on it.
    pub fn open(raw: DefaultMemoryImpl) -> Result<Self, String> {
        const FOREIGN: &str = "stable memory holds data that is not notify's, so it was left \
            untouched; install notify in an empty canister";
        let fresh = raw.size() == 0;
        if !fresh && read_array(&raw, 0) != *b"MGR\x01" {
            return Err(FOREIGN.into());
        }
        #[allow(clippy::clone_on_copy, reason = "it is only `Copy` on wasm")]
        let manager = MemoryManager::init_with_bucket_size(Counted(raw.clone()), BUCKET_PAGES);
        let regions = Self { raw, manager };
        let root = regions.get(RegionId::Root);
        if fresh {
            write_growing(&root, 0, &MAGIC);
            regions.raise_layout();
        } else if root.size() == 0 || read_array(&root, 0) != MAGIC {
            return Err(FOREIGN.into());
        }
        match regions.layout() {
            1..=LAYOUT_VERSION => Ok(regions),
            other => Err(format!(
                "stable memory has layout {other} and this build reads layouts up to \
                 {LAYOUT_VERSION}, so it was left untouched; upgrade to the release that wrote it, or a later one"
            )),
        }
    }

    pub fn layout(&self) -> u32 {
        u32::from_le_bytes(read_array(&self.get(RegionId::Root), MAGIC.len() as u64))
    }

    /// From here on, a build that reads only older layouts refuses this memory.
    pub fn raise_layout(&self) {
        self.get(RegionId::Root).write(MAGIC.len() as u64, &LAYOUT_VERSION.to_le_bytes());
    }

    pub fn get(&self, id: RegionId) -> Region {
        self.manager.get(MemoryId::new(id as u8))
    }

    pub fn bytes(&self) -> u64 {
        self.raw.size() * PAGE_BYTES
    }

    /// Grows stable memory ahead of need, far enough for any one delivery. When this succeeds, a
    /// delivery that traps afterwards did not trap for want of room.
    pub fn reserve_spare(&self) -> bool {
        const SPARE_BUCKETS: u64 = 6;
        let bucket = u64::from(BUCKET_PAGES);
        let buckets_of = |id| self.manager.get(MemoryId::new(id)).size().div_ceil(bucket);
        let wanted = 1 + ((0..REGIONS).map(buckets_of).sum::<u64>() + SPARE_BUCKETS) * bucket;
        self.raw.size() >= wanted || self.raw.grow(wanted - self.raw.size()) >= 0
    }
}

fn read_array<const N: usize>(memory: &impl Memory, offset: u64) -> [u8; N] {
    let mut bytes = [0; N];
    memory.read(offset, &mut bytes);
    bytes
}

/// Makes the region at least `bytes` long. A failure traps, which undoes the whole message.
pub fn grow_to(region: &Region, bytes: u64) {
    let missing = bytes.div_ceil(PAGE_BYTES).saturating_sub(region.size());
    assert!(missing == 0 || region.grow(missing) >= 0, "stable memory cannot grow");
}

pub fn write_growing(region: &Region, offset: u64, bytes: &[u8]) {
    grow_to(region, offset + bytes.len() as u64);
    region.write(offset, bytes);
}
