//! Sends the watchdog's rows, in messages of their own so that a trap in an inbox loses no sample.
//!
//! After a trap it tries one admin, then two, and so on. One who traps alone is passed over.

use std::cell::Cell;

use ic_cdk::api::{canister_self, instruction_counter, time};

use crate::gate::quota::Meter;
use crate::platform::state::with_store;
use crate::platform::timers::{self, Task};
use crate::watchdog::billing::bill;
use crate::watchdog::errands;

/// A message starts on no project past this.
const SLICE_INSTRUCTIONS: u64 = 500_000_000;

thread_local! {
    /// Admins that the next message may try.
    static STEPS: Cell<usize> = const { Cell::new(usize::MAX) };
}

static TELL: Task = Task(|setbacks| {
    if setbacks.stalls == 0 {
        tell(STEPS.replace(STEPS.get().saturating_mul(2)));
    } else if STEPS.replace(1) == 1 {
        errands::pass_over_one();
    }
    if !errands::are_waiting() {
        STEPS.set(usize::MAX);
    }
    errands::are_waiting().then(time)
});

pub fn wake() {
    if errands::are_waiting() {
        timers::run_by(&TELL, time());
    }
}

fn tell(mut steps: usize) {
    with_store(|store| {
        while steps > 0 && instruction_counter() < SLICE_INSTRUCTIONS {
            let (meter, before) = (Meter::start(store), instruction_counter());
            let Some(producer) = errands::run_next(store, canister_self(), &mut steps, time())
            else {
                return;
            };
            bill(store, producer, meter.cost(store, instruction_counter() - before), time());
        }
    });
}
