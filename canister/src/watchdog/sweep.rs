//! The hourly timer, and the polls that it sets going (rule 6.1).
//!
//! No task waits for a sweep. Each response is a message of its own, which records one sample and
//! makes the next calls, so a trap costs one sample, and the next hour starts whatever has stopped.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use ic_cdk::api::{
    CanisterStatusCode, canister_liquid_cycle_balance, canister_status, instruction_counter, time,
};
use ic_cdk_timers::{set_timer, set_timer_interval_serial};
use notify_types::Timestamp;

use super::calls::{self, Ticket};
use super::schedule::{MOST_IN_FLIGHT, Next, Schedule, Target, Visit};
use super::units::Cycles;
use super::{own, projects};
use crate::state::with_store;
use crate::storage::Store;
use crate::time::HOUR;

/// A message that has used this many looks for no more to poll, and leaves that to a timer.
const SEARCH_INSTRUCTIONS: u64 = 500_000_000;

thread_local! {
    static SCHEDULE: RefCell<Schedule> = RefCell::default();
    /// Whether a sweep of everything is under way, and not first samples alone.
    static SWEEPING: Cell<bool> = const { Cell::new(false) };
    static WAKING: Cell<bool> = const { Cell::new(false) };
}

pub fn with_schedule<R>(change: impl FnOnce(&mut Schedule) -> R) -> R {
    SCHEDULE.with_borrow_mut(change)
}

/// Sweeps keep to the hours since the install, so that upgrades neither delay nor add any.
pub fn start() {
    calls::start();
    let (now, summary) = (time(), with_store(|store| store.watches.summary.get()));
    if summary.epoch == 0 {
        with_store(|store| store.watches.summary.update(|summary| summary.epoch = now));
        return tick_hourly();
    }
    let until_the_hour = HOUR - now.saturating_sub(summary.epoch) % HOUR;
    set_timer(Duration::from_nanos(until_the_hour), async {
        tick_hourly();
        // A trap here would undo the line above.
        set_timer(Duration::ZERO, async { tick() });
    });
    if summary.canisters > 0 {
        begin_sweep();
        wake();
    }
}

/// A serial timer outlives traps, and does not make up for the hours that it missed while frozen.
fn tick_hourly() {
    set_timer_interval_serial(Duration::from_nanos(HOUR), async || tick());
}

fn tick() {
    WAKING.set(false);
    own::watch(held());
    begin_sweep();
    advance();
}

fn begin_sweep() {
    SWEEPING.set(true);
    with_schedule(Schedule::look_everywhere);
}

/// Goes on in a message of its own, if anything is left to poll.
pub fn wake() {
    if with_schedule(|schedule| schedule.has_work() || SWEEPING.get()) && !WAKING.replace(true) {
        set_timer(Duration::ZERO, async {
            WAKING.set(false);
            advance();
        });
    }
}

/// The cycles that polls in flight hold.
fn held() -> Cycles {
    calls::deposit() * with_schedule(|schedule| schedule.in_flight()) as Cycles
}

/// One poll may take what there is. More than one leave half of the liquid balance for sends.
fn can_afford_a_poll() -> bool {
    let (held, deposit) = (held(), calls::deposit());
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
                let ticket = calls::ask(target.visit.reader, target.canister);
                with_schedule(|schedule| schedule.asked(target, ticket, now));
            }
            Next::Again => {}
            Next::Nothing => break,
        }
    }
    if with_schedule(|schedule| schedule.in_flight() == 0 && !schedule.has_work()) {
        // This frees the heap that the sweep took.
        SCHEDULE.take();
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
                let response = calls::response(visit.reader, canister);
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

/// Runs where no call can be made and nothing may trap, so it leaves the rest to timers: one for
/// the project, which may well trap again, and one for all the others.
pub fn trapped(ticket: Ticket) {
    with_store(|store| store.totals.update(|totals| totals.stalls += 1));
    let target = with_schedule(|schedule| schedule.end_poll(ticket, time()));
    if let Some(visit) = target.and_then(|target| Rc::into_inner(target.visit)) {
        set_timer(Duration::ZERO, async move {
            end_visit(&visit);
            advance();
        });
    }
    wake();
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
