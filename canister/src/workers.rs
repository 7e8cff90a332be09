//! Timers that run jobs and retention in slices, and keep them running.
//!
//! Each slice sets the timer for the next, so at most one runs in a round and calls are served
//! between them. A trap ends that chain, so while there is work a repeating guard looks for
//! progress. Finding none, it starts the chain again one step at a time; a step that keeps trapping
//! while the canister has room and cycles is given up on. With no work, neither timer is set.

use std::cell::Cell;
use std::thread::LocalKey;
use std::time::Duration;

use ic_cdk::api::{canister_liquid_cycle_balance, global_timer_set, instruction_counter, time};
use ic_cdk_timers::{TimerId, clear_timer, set_timer, set_timer_interval_serial};
use notify_types::Timestamp;

use crate::budget::Budget;
use crate::state::with_store;
use crate::storage::Store;
use crate::{jobs, retention};

/// A slice starts no step past this. The longest step is far below as much again.
const SLICE_INSTRUCTIONS: u64 = 500_000_000;
/// With the queue's six-hour periods, this purges what is due within 18 hours.
const RETENTION_INTERVAL: Duration = Duration::from_secs(12 * 3600);
/// It doubles with each stall in a row, up to about ten minutes.
const GUARD_INTERVAL: Duration = Duration::from_secs(5);
const MOST_DOUBLINGS: u32 = 7;
/// How often a step must trap by itself before it is given up on.
const STRIKES: u32 = 3;
/// Below this, a slice may have failed for want of cycles: a timer's call holds about 42B, and its
/// execution 40B more.
const AMPLE_CYCLES: u128 = 200_000_000_000;
/// More heap than any one step needs.
const AMPLE_HEAP_BYTES: usize = 2 << 20;

#[derive(Clone, Copy)]
struct Chain {
    slice_timer: TimerId,
    guard_timer: TimerId,
    progressed: bool,
    /// Steps that the next slice may take. It falls to one at a stall, then doubles.
    steps: u64,
    stalls: u32,
    strikes: u32,
}

pub struct Worker {
    has_work: fn(&Store, Timestamp) -> bool,
    run_slice: fn(&mut Store, Timestamp, &mut Budget),
    chain: &'static LocalKey<Cell<Option<Chain>>>,
}

thread_local! {
    static JOBS_CHAIN: Cell<Option<Chain>> = const { Cell::new(None) };
    static RETENTION_CHAIN: Cell<Option<Chain>> = const { Cell::new(None) };
}

static JOBS: Worker =
    Worker { has_work: jobs::any_waiting, run_slice: jobs::run_slice, chain: &JOBS_CHAIN };
static RETENTION: Worker = Worker {
    has_work: retention::any_due,
    run_slice: retention::run_slice,
    chain: &RETENTION_CHAIN,
};

/// Timers do not outlive an upgrade, so this picks up whatever was left.
pub fn start() {
    set_timer_interval_serial(RETENTION_INTERVAL, async || turn_calendar());
    turn_calendar();
    wake_jobs();
}

fn turn_calendar() {
    with_store(|store| retention::turn_calendar(store, time()));
    wake_retention();
}

/// Some timer is always set here, so a clear global timer means that the platform has dropped it, as
/// loading a snapshot can. The library would never notice.
pub fn revive_timers() {
    let due = global_timer_set(time());
    if due != 0 {
        global_timer_set(due);
    }
}

pub fn wake_all() {
    wake_jobs();
    wake_retention();
}

pub fn wake_jobs() {
    JOBS.wake();
}

pub fn wake_retention() {
    RETENTION.wake();
}

impl Worker {
    fn is_wanted(&self) -> bool {
        with_store(|store| (self.has_work)(store, time()))
    }

    fn wake(&'static self) {
        if self.chain.get().is_none() && self.is_wanted() {
            self.begin(u64::MAX, 0, 0);
        }
    }

    fn begin(&'static self, steps: u64, stalls: u32, strikes: u32) {
        let (slice_timer, guard_timer) = (self.set_slice_timer(), self.set_guard_timer(stalls));
        self.chain.set(Some(Chain {
            slice_timer,
            guard_timer,
            progressed: false,
            steps,
            stalls,
            strikes,
        }));
    }

    fn end(&self) {
        if let Some(chain) = self.chain.take() {
            clear_timer(chain.slice_timer);
            clear_timer(chain.guard_timer);
        }
    }

    fn set_slice_timer(&'static self) -> TimerId {
        set_timer(Duration::ZERO, async { self.slice() })
    }

    fn set_guard_timer(&'static self, stalls: u32) -> TimerId {
        let interval = GUARD_INTERVAL * (1 << stalls.min(MOST_DOUBLINGS));
        set_timer_interval_serial(interval, async || self.guard())
    }

    fn slice(&'static self) {
        let Some(chain) = self.chain.get() else { return };
        let mut budget = if chain.strikes >= STRIKES {
            ic_cdk::println!("giving up on a step of background work that trapped {STRIKES} times");
            Budget::giving_up()
        } else {
            Budget::new(chain.steps, || instruction_counter() > SLICE_INSTRUCTIONS)
        };
        with_store(|store| (self.run_slice)(store, time(), &mut budget));

        let steps = chain.steps.saturating_mul(2);
        if !self.is_wanted() {
            self.end();
            // Finished jobs may have left sets to reclaim.
            wake_retention();
        } else if chain.stalls > 0 {
            self.end();
            self.begin(steps, 0, 0);
        } else {
            self.chain.set(Some(Chain {
                slice_timer: self.set_slice_timer(),
                progressed: true,
                steps,
                ..chain
            }));
        }
    }

    fn guard(&'static self) {
        let Some(chain) = self.chain.get() else { return };
        if chain.progressed {
            return self.chain.set(Some(Chain { progressed: false, ..chain }));
        }
        with_store(|store| store.totals.update(|totals| totals.stalls += 1));
        let strikes = if chain.steps == 1 && lacks_nothing() { chain.strikes + 1 } else { 0 };
        self.end();
        self.begin(1, chain.stalls + 1, strikes);
    }
}

/// Whether a trap must have been the step's own fault.
fn lacks_nothing() -> bool {
    let mut heap = Vec::<u8>::new();
    canister_liquid_cycle_balance() >= AMPLE_CYCLES
        && std::hint::black_box(&mut heap).try_reserve(AMPLE_HEAP_BYTES).is_ok()
        && with_store(|store| store.regions.reserve_spare())
}
