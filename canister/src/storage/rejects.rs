//! The last refusals, by caller and reason.

use ic_stable_structures::StableBTreeMap;
use notify_types::{Reject, Timestamp, limits};

use super::encoding::PrincipalKey;
use super::memory::{Region, RegionId, Regions};

/// Sorts in the order of eviction: strangers before producers, then the oldest first. It is the
/// serial of the last refusal, with the top bit set for a producer.
type Rank = u64;
const PRODUCER: Rank = 1 << 63;

pub struct Rejects {
    /// From caller and reason to rank, count and time.
    pairs: StableBTreeMap<Vec<u8>, (Rank, u64, Timestamp), Region>,
    ranked: StableBTreeMap<Rank, Vec<u8>, Region>,
}

impl Rejects {
    pub fn open(regions: &Regions) -> Self {
        Self {
            pairs: StableBTreeMap::init(regions.get(RegionId::Rejects)),
            ranked: StableBTreeMap::init(regions.get(RegionId::RejectsByAge)),
        }
    }

    pub fn record(&mut self, reject: &Reject, from_producer: bool, serial: u64) {
        let key = [&PrincipalKey::from(reject.caller).0, reject.reason.as_bytes()].concat();
        let rank = if from_producer { serial | PRODUCER } else { serial };
        let mut count = reject.count;
        if let Some((old_rank, old_count, _)) = self.pairs.get(&key) {
            self.ranked.remove(&old_rank);
            count += old_count;
        }
        self.pairs.insert(key.clone(), (rank, count, reject.last_at));
        self.ranked.insert(rank, key);
        if self.ranked.len() > limits::REJECTS as u64 {
            let (_, lowest) = self.ranked.pop_first().expect("the map is not empty");
            self.pairs.remove(&lowest);
        }
    }

    /// Newest first.
    pub fn list(&self) -> Vec<Reject> {
        let mut pairs: Vec<_> = self.pairs.iter().map(|entry| entry.into_pair()).collect();
        pairs.sort_unstable_by_key(|(_, (rank, ..))| std::cmp::Reverse(rank & !PRODUCER));
        let reject = |(key, (_, count, last_at)): (Vec<u8>, _)| {
            let (caller, reason) = key.split_first_chunk().expect("a stored refusal is damaged");
            let reason = String::from_utf8_lossy(reason).into_owned();
            Reject { caller: PrincipalKey(*caller).into(), reason, count, last_at }
        };
        pairs.into_iter().map(reject).collect()
    }
}
