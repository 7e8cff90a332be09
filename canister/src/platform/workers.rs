//! Runs jobs and retention in slices: at most one of each in a round, so calls are served between.
//!
//! After a trap, a slice takes one step, the next two, and so on, which finds the step that traps.
//! If it keeps trapping while the canister has room and cycles, it is given up on.

use std::cell::Cell;
use std::thread::LocalKey;

use ic_cdk::api::{instruction_counter, time};

use super::state::with_store;
use super::timers::{self, Setbacks, Task};
use crate::work::budget::Budget;
use crate::work::{retention, turns};

/// How often a step must trap by itself before it is given up on.
const STRIKES: u32 = 3;

thread_local! {
    /// Steps that the next slice may take.
    static JOB_STEPS: Cell<u64> = const { Cell::new(u64::MAX) };
    static RETENTION_STEPS: Cell<u64> = const { Cell::new(u64::MAX) };
}

static JOBS: Task = Task(|setbacks| {
    let mut budget = next_budget(&JOB_STEPS, setbacks);
    with_store(|store| turns::run_slice(store, time(), &mut budget));
    // Finished jobs may have left sets to reclaim.
    wake_retention();
    with_store(|store| turns::next_due(store, time()))
});

static RETENTION: Task = Task(|setbacks| {
    let mut budget = next_budget(&RETENTION_STEPS, setbacks);
    with_store(|store| {
        retention::run_slice(store, time(), &mut budget);
        Some(retention::next_due(store, time()))
    })
});

fn next_budget(next_steps: &'static LocalKey<Cell<u64>>, setbacks: Setbacks) -> Budget {
    let steps = if setbacks.stalls > 0 { 1 } else { next_steps.get() };
    next_steps.set(steps.saturating_mul(2));
    if setbacks.strikes >= STRIKES {
        ic_cdk::println!("giving up on a step of background work that trapped {STRIKES} times");
        return Budget::giving_up(instruction_counter);
    }
    Budget::for_slice(steps, instruction_counter)
}

/// Timers do not outlive an upgrade, so this picks up whatever was left.
pub fn start() {
    with_store(|store| retention::turn_calendar(store, time()));
    wake_all();
}

pub fn wake_all() {
    wake_jobs();
    wake_retention();
}

pub fn wake_jobs() {
    if let Some(due) = with_store(|store| turns::next_due(store, time())) {
        timers::run_by(&JOBS, due);
    }
}

pub fn wake_retention() {
    timers::run_by(&RETENTION, with_store(|store| retention::next_due(store, time())));
}
