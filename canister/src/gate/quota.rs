//! Each producer's daily quota of new bytes and of cycles, and the canister's capacity (rule 8).
//!
//! Work is let in while anything is left, and charged afterwards at what it really cost.

use notify_types::{Timestamp, Usage};

use crate::model::time::{DAY, HOUR, day_of, next_multiple};
use crate::model::{OWN_ID, ProducerId};
use crate::storage::{Ledger, Store};

/// A million new users' first rows, or some 6 million events in batches, in a day. The cycles come
/// to about $4.
const DEFAULT: Usage = Usage { bytes: 2 << 30, cycles: 3_000_000_000_000 };

/// Past its cycles, a producer's removals are paid for by time: a cycle takes this many nanoseconds,
/// which makes 400B a day.
const NANOS_A_CYCLE: u64 = 216;
/// How far ahead they may run, which lets 100B go at once.
const REMOVALS_AHEAD: u64 = 6 * HOUR;

/// What one step of retention costs, about. It is charged to whoever left it to be done.
const DEFERRED_STEP_CYCLES: u64 = 200_000;
/// Stable memory ends at 128 GiB. It never shrinks, and space that one region has freed is no use
/// to another, so it can come near its end with less than the capacity in use.
const MOST_STABLE_BYTES: u64 = 124 << 30;

pub type Cost = Usage;

/// What pays for a piece of work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Funds {
    Quota,
    /// The allowance for removals, once the quota's cycles are gone.
    Reserve,
}

/// Why a producer must wait.
#[derive(Clone, Copy)]
pub enum Hold {
    /// `name` is a field of `Quota`.
    Quota {
        name: &'static str,
        until: Timestamp,
    },
    Capacity,
}

impl Hold {
    /// When it is worth trying again.
    pub fn until(self, now: Timestamp) -> Timestamp {
        match self {
            Self::Quota { until, .. } => until,
            Self::Capacity => next_multiple(HOUR, now),
        }
    }
}

pub fn limits(ledger: &Ledger) -> Usage {
    let or = |set: u64, default| if set == 0 { default } else { set };
    Usage {
        bytes: or(ledger.bytes_per_day, DEFAULT.bytes),
        cycles: or(ledger.cycles_per_day, DEFAULT.cycles),
    }
}

pub fn used(ledger: &Ledger, now: Timestamp) -> Usage {
    let stored = Usage { bytes: ledger.bytes, cycles: ledger.cycles };
    if ledger.day == day_of(now) { stored } else { Usage::default() }
}

/// The quota that is used up, if one is.
pub fn exhausted(ledger: &Ledger, now: Timestamp) -> Option<&'static str> {
    let (used, limits) = (used(ledger, now), limits(ledger));
    let cycles = (used.cycles >= limits.cycles).then_some("cycles_per_day");
    cycles.or((used.bytes >= limits.bytes).then_some("bytes_per_day"))
}

/// How full the canister is, in percent of what it may hold.
pub fn percent_full(store: &Store) -> u64 {
    let in_use = store.bytes_in_use() * 100 / store.config().capacity_bytes;
    in_use.max(store.regions.bytes() * 100 / MOST_STABLE_BYTES)
}

/// For work that may store something new.
pub fn admit_addition(store: &Store, producer: ProducerId, now: Timestamp) -> Result<Funds, Hold> {
    if let Some(name) = exhausted(&store.producers.ledgers.get(producer), now) {
        return Err(Hold::Quota { name, until: next_multiple(DAY, now) });
    }
    if percent_full(store) >= 100 { Err(Hold::Capacity) } else { Ok(Funds::Quota) }
}

/// For work that only takes away. Nothing but a flood of other removals can delay it.
pub fn admit_removal(store: &Store, producer: ProducerId, now: Timestamp) -> Result<Funds, Hold> {
    let ledger = store.producers.ledgers.get(producer);
    let open_at = ledger.removals_paid_at.saturating_sub(REMOVALS_AHEAD);
    if used(&ledger, now).cycles < limits(&ledger).cycles {
        Ok(Funds::Quota)
    } else if open_at <= now {
        Ok(Funds::Reserve)
    } else {
        Err(Hold::Quota { name: "cycles_per_day", until: open_at.min(next_multiple(DAY, now)) })
    }
}

pub fn charge(store: &mut Store, producer: ProducerId, cost: Cost, now: Timestamp) {
    charge_to(store, producer, Funds::Quota, cost, now);
}

pub fn charge_to(
    store: &mut Store,
    producer: ProducerId,
    funds: Funds,
    cost: Cost,
    now: Timestamp,
) {
    if producer == OWN_ID {
        return;
    }
    store.producers.ledgers.update(producer, |ledger| {
        let before = used(ledger, now);
        ledger.day = day_of(now);
        (ledger.bytes, ledger.cycles) = (before.bytes + cost.bytes, before.cycles + cost.cycles);
        if funds == Funds::Reserve {
            ledger.removals_paid_at =
                ledger.removals_paid_at.max(now) + cost.cycles * NANOS_A_CYCLE;
        }
    });
}

/// The store as it was before some work.
#[derive(Clone, Copy)]
pub struct Meter {
    bytes: u64,
    deferred_steps: u64,
}

impl Meter {
    pub fn start(store: &Store) -> Self {
        Self { bytes: store.bytes_in_use(), deferred_steps: store.deferred_steps() }
    }

    /// The cost of the work since, which took `cycles` to run.
    pub fn cost(self, store: &Store, cycles: u64) -> Cost {
        let deferred = (store.deferred_steps() - self.deferred_steps) * DEFERRED_STEP_CYCLES;
        Cost { bytes: store.bytes_in_use().saturating_sub(self.bytes), cycles: cycles + deferred }
    }
}
