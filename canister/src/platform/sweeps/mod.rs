//! The hourly timer, and the polls that it sets going (rule 6.1).
//!
//! No task waits for a sweep. Each response is a message of its own, which records one sample and
//! makes the next calls, so a trap costs one sample, and the next hour starts whatever has stopped.

mod telling;

use std::cell::Cell;
use std::rc::Rc;

use ic_cdk::api::{
    CanisterStatusCode, canister_liquid_cycle_balance, canister_status, instruction_counter, time,
};
use ic_cdk::futures::{is_recovering_from_trap, spawn_migratory};
use notify_types::Timestamp;

use super::state::with_store;
use super::timers::{self, Task};
use super::{own_watch, polls};
use crate::gate::quota::Cost;
use crate::model::time::{HOUR, next_multiple};
use crate::watchdog::billing::bill;
use crate::watchdog::schedule::{MOST_IN_FLIGHT, Next, Schedule, Ticket, with_schedule};
use crate::watchdog::units::Cycles;
use crate::watchdog::visits::{self, Visit};

/// A message that has used this many starts nothing more, and leaves that to a timer.
const SLICE_INSTRUCTIONS: u64 = 500_000_000;

thread_local! {
    /// Whether a sweep of everything is under way, and not first samples alone.
    static SWEEPING: Cell<bool> = const { Cell::new(false) };
}

static HOURLY: Task = Task(|_| {
    own_watch::watch(held());
    begin_sweep();
    advance();
    Some(next_hour())
});

static GO_ON: Task = Task(|setbacks| {
    // A visit that traps here too is dropped. Its project is still due at the next sweep.
    if setbacks.stalls > 0 {
        with_schedule(|schedule| schedule.to_end.clear());
    }
    while has_time()
        && let Some(visit) = with_schedule(|schedule| schedule.to_end.pop())
    {
        end_visit(&visit);
    }
    advance();
    with_schedule(|schedule| !schedule.to_end.is_empty()).then(time)
});

/// Converts the projects of layout 1, and then sweeps them.
static CONVERT: Task = Task(|_| {
    while has_time() {
        if !with_store(|store| visits::convert_one(store, time())) {
            begin_sweep();
            wake();
            return None;
        }
    }
    Some(time())
});

pub fn start() {
    let summary = with_store(|store| store.watches.summary.get());
    // A reply would be handed to a heap that never asked for it.
    if summary.polls_in_flight > 0 && canister_status() != CanisterStatusCode::Stopped {
        ic_cdk::trap(
            "the watchdog has calls in flight, so nothing was changed; stop the canister first, \
             then upgrade it and start it again",
        );
    }
    store_in_flight();
    if summary.epoch == 0 {
        with_store(|store| store.watches.summary.update(|summary| summary.epoch = time()));
    }
    timers::run_by(&HOURLY, next_hour());
    if with_store(|store| store.watches.has_layout_1()) {
        timers::run_by(&CONVERT, time());
    } else if summary.canisters > 0 {
        begin_sweep();
        wake();
    }
}

/// Sweeps keep to the hours since the install, so that upgrades neither delay nor add any.
fn next_hour() -> Timestamp {
    let epoch = with_store(|store| store.watches.summary.get().epoch);
    epoch + next_multiple(HOUR, time().saturating_sub(epoch))
}

fn has_time() -> bool {
    instruction_counter() < SLICE_INSTRUCTIONS
}

fn begin_sweep() {
    SWEEPING.set(true);
    with_schedule(Schedule::look_everywhere);
}

/// Goes on in a message of its own, if anything is left to poll.
pub fn wake() {
    if with_schedule(|schedule| schedule.has_work()) || SWEEPING.get() {
        timers::run_by(&GO_ON, time());
    }
}

fn in_flight() -> usize {
    with_schedule(|schedule| schedule.in_flight())
}

fn store_in_flight() {
    let count = in_flight() as u64;
    with_store(|store| {
        if store.watches.summary.get().polls_in_flight != count {
            store.watches.summary.update(|summary| summary.polls_in_flight = count);
        }
    });
}

/// The cycles that polls in flight hold.
fn held() -> Cycles {
    polls::deposit() * in_flight() as Cycles
}

/// One poll may take what there is. More than one leave half of the liquid balance for sends.
fn affordable_in_flight() -> usize {
    let (deposit, cycles) = (polls::deposit(), canister_liquid_cycle_balance() + held());
    let calls = cycles.checked_div(deposit).unwrap_or(Cycles::MAX);
    (calls / 2).max(calls.min(1)).min(MOST_IN_FLIGHT as Cycles) as usize
}

/// Makes as many calls as it may.
fn advance() {
    // Calls would keep the canister from stopping. The timer fires when it is started again.
    if canister_status() == CanisterStatusCode::Running {
        start_polls();
    } else {
        wake();
    }
    store_in_flight();
    telling::wake();
    if with_schedule(|schedule| schedule.in_flight() == 0 && !schedule.has_work()) {
        // This frees the heap that the sweep took.
        with_schedule(std::mem::take);
        if SWEEPING.take() {
            with_store(|store| {
                store.watches.summary.update(|summary| summary.last_sweep_at = time())
            });
        }
    }
}

fn start_polls() {
    let (now, most) = (time(), affordable_in_flight());
    with_schedule(Schedule::unblock);
    while in_flight() < most {
        if !has_time() {
            return wake();
        }
        match with_store(|store| with_schedule(|schedule| schedule.next(store, now))) {
            Next::Poll(target) => {
                // With `spawn`, a trap in one poll would cancel all that began in the same call.
                spawn_migratory(poll(with_schedule(|schedule| schedule.start_poll(target, now))));
            }
            Next::End(visit) => end_later(visit),
            Next::Again => {}
            Next::Nothing => break,
        }
    }
}

async fn poll(ticket: Ticket) {
    let _on_trap = OnTrap(ticket);
    let Ticket { producer, reader, canister, .. } = ticket;
    let Some(answer) = polls::ask(reader, canister).await else {
        with_schedule(|schedule| schedule.put_back(ticket));
        return store_in_flight();
    };
    let now = time();
    if let Some(target) = with_schedule(|schedule| schedule.end_poll(ticket, now)) {
        let response = answer.read(reader, canister, target.visit.reserve);
        with_store(|store| target.visit.record(store, canister, response, now));
        Rc::into_inner(target.visit).inspect(end_visit);
    }
    with_store(|store| bill(store, producer, Cost { cycles: answer.cycles(), bytes: 0 }, now));
    advance();
}

/// Ends a poll whose response trapped.
struct OnTrap(Ticket);

impl Drop for OnTrap {
    /// Runs where no call can be made and nothing may trap, so it leaves the rest to a timer.
    fn drop(&mut self) {
        if !is_recovering_from_trap() {
            return;
        }
        with_store(|store| store.totals.update(|totals| totals.stalls += 1));
        let target = with_schedule(|schedule| schedule.end_poll(self.0, time()));
        store_in_flight();
        if let Some(visit) = target.and_then(|target| Rc::into_inner(target.visit)) {
            end_later(visit);
        }
        timers::run_by(&GO_ON, time());
    }
}

fn end_later(visit: Visit) {
    with_schedule(|schedule| schedule.to_end.push(visit));
    timers::run_by(&GO_ON, time());
}

fn end_visit(visit: &Visit) {
    with_store(|store| {
        visit.end(store, time());
        // It ran into a later hour, whose sweep passed over the project as busy.
        if visit.hour < visits::hour(store, time()) {
            with_schedule(|schedule| schedule.look_at(visit.producer, visit.reader));
        }
    });
}
