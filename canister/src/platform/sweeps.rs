//! The hourly timer, and the polls that it sets going (rule 6.1).
//!
//! No task waits for a sweep. Each response is a message of its own, which records one sample and
//! makes the next calls, so a trap costs one sample, and the next hour starts whatever has stopped.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ic_cdk::api::{
    CanisterStatusCode, canister_liquid_cycle_balance, canister_status, instruction_counter, time,
};
use notify_types::Timestamp;

use super::own_watch;
use super::polls;
use super::state::with_store;
use super::timers::{self, Task};
use crate::api::projects;
use crate::model::time::{HOUR, next_multiple};
use crate::storage::Store;
use crate::watchdog::schedule::{
    MOST_IN_FLIGHT, Next, Schedule, Target, Ticket, Visit, with_schedule,
};
use crate::watchdog::units::Cycles;

/// A message that has used this many looks for no more to poll, and leaves that to a timer.
const SEARCH_INSTRUCTIONS: u64 = 500_000_000;

thread_local! {
    /// Whether a sweep of everything is under way, and not first samples alone.
    static SWEEPING: Cell<bool> = const { Cell::new(false) };
    /// Visits whose last poll trapped.
    static TO_END: RefCell<Vec<Visit>> = const { RefCell::new(Vec::new()) };
}

static HOURLY: Task = Task(|_| {
    own_watch::watch(held());
    begin_sweep();
    advance();
    Some(next_hour())
});

static GO_ON: Task = Task(|setbacks| {
    // A visit that traps here too is dropped. Its project is still due at the next sweep.
    for visit in TO_END.take().iter().filter(|_| setbacks.stalls == 0) {
        end_visit(visit);
    }
    advance();
    None
});

pub fn start() {
    polls::start();
    let summary = with_store(|store| store.watches.summary.get());
    if summary.epoch == 0 {
        with_store(|store| store.watches.summary.update(|summary| summary.epoch = time()));
    }
    timers::run_by(&HOURLY, next_hour());
    if summary.canisters > 0 {
        begin_sweep();
        wake();
    }
}

/// Sweeps keep to the hours since the install, so that upgrades neither delay nor add any.
fn next_hour() -> Timestamp {
    let epoch = with_store(|store| store.watches.summary.get().epoch);
    epoch + next_multiple(HOUR, time().saturating_sub(epoch))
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

/// The cycles that polls in flight hold.
fn held() -> Cycles {
    polls::deposit() * with_schedule(|schedule| schedule.in_flight()) as Cycles
}

/// One poll may take what there is. More than one leave half of the liquid balance for sends.
fn can_afford_a_poll() -> bool {
    let (held, deposit) = (held(), polls::deposit());
    canister_liquid_cycle_balance() >= if held == 0 { deposit } else { held + 2 * deposit }
}

/// Makes as many calls as it may.
fn advance() {
    // Calls would keep the canister from stopping. The timer fires when it is started again.
    if canister_status() != CanisterStatusCode::Running {
        return wake();
    }
    let now = time();
    with_schedule(Schedule::unblock);
    while with_schedule(|schedule| schedule.in_flight()) < MOST_IN_FLIGHT && can_afford_a_poll() {
        if instruction_counter() > SEARCH_INSTRUCTIONS {
            return wake();
        }
        match with_store(|store| with_schedule(|schedule| schedule.next(store, hour(store, now)))) {
            Next::Poll(target) => {
                let ticket = polls::ask(target.visit.reader, target.canister);
                with_schedule(|schedule| schedule.asked(target, ticket, now));
            }
            Next::Again => {}
            Next::Nothing => break,
        }
    }
    if with_schedule(|schedule| schedule.in_flight() == 0 && !schedule.has_work()) {
        // This frees the heap that the sweep took.
        with_schedule(std::mem::take);
        if SWEEPING.take() {
            with_store(|store| store.watches.summary.update(|summary| summary.last_sweep_at = now));
        }
    }
}

fn hour(store: &Store, now: Timestamp) -> u32 {
    (now.saturating_sub(store.watches.summary.get().epoch) / HOUR) as u32
}

pub fn answered(ticket: Ticket) {
    let now = time();
    if let Some(Target { canister, visit }) =
        with_schedule(|schedule| schedule.end_poll(ticket, now))
    {
        with_store(|store| {
            // A removed producer's projects may be gone already, and must not leave a track behind.
            if store.producers.get(visit.producer).is_some() {
                let response = polls::response(visit.reader, canister);
                store.watches.update_track(
                    visit.number,
                    canister,
                    |outlook, history| match response {
                        Ok(reading) => outlook.record(history, now, reading),
                        Err(unread) => outlook.record_failure(now, unread),
                    },
                );
            }
        });
        Rc::into_inner(visit).inspect(end_visit);
    }
    advance();
}

/// Runs where no call can be made and nothing may trap, so it leaves the rest to a timer.
pub fn trapped(ticket: Ticket) {
    with_store(|store| store.totals.update(|totals| totals.stalls += 1));
    let target = with_schedule(|schedule| schedule.end_poll(ticket, time()));
    if let Some(visit) = target.and_then(|target| Rc::into_inner(target.visit)) {
        TO_END.with_borrow_mut(|visits| visits.push(visit));
    }
    timers::run_by(&GO_ON, time());
}

fn end_visit(visit: &Visit) {
    with_store(|store| {
        projects::review(store, visit, time());
        // It ran into a later hour, whose sweep passed over the project as busy.
        if visit.hour < hour(store, time()) {
            with_schedule(|schedule| schedule.look_at(visit.reader));
        }
    });
}
