//! Which job runs next, and who pays for it (rule 5.4).
//!
//! Producers take turns of equal instructions. Within a producer's turn its lines take turns, and
//! within a line the oldest job runs. This order is for fairness alone: notes, and the rule that
//! keeps rows on either side of a retraction apart, make any order give the same rows.

use notify_types::Timestamp;

use super::budget::{Budget, Step};
use super::jobs;
use crate::delivery::alerts;
use crate::delivery::quiet_hours::Zones;
use crate::gate::quota::{self, Funds, Meter};
use crate::model::{OWN_ID, ProducerId};
use crate::storage::Store;

/// Twenty to a slice. Putting a job down and taking it up again costs about a hundredth of this.
const TURN_INSTRUCTIONS: u64 = 25_000_000;
/// The cycles of a timer's three executions and its call. The slice's first producer pays them.
const SLICE_FEE: u64 = 15_500_000;

/// Which of its jobs a producer may run.
#[derive(Clone, Copy)]
enum Allowed {
    All,
    /// It may add nothing, so its retractions go ahead of the deliveries that wait.
    Retractions(Funds),
}

/// The error is when to ask again.
fn allowed(store: &Store, producer: ProducerId, now: Timestamp) -> Result<Allowed, Timestamp> {
    // A removed producer's jobs only have to be wound up.
    if producer == OWN_ID || store.producers.get(producer).is_none() {
        return Ok(Allowed::All);
    }
    let Err(hold) = quota::admit_addition(store, producer, now) else { return Ok(Allowed::All) };
    let until = hold.until(now);
    store.jobs.any_retraction(producer).ok_or(until)?;
    let funds = quota::admit_removal(store, producer, now);
    funds.map(Allowed::Retractions).map_err(|hold| hold.until(now).min(until))
}

/// The next producer that may run a job, or else when one may.
fn next_turn(store: &Store, now: Timestamp) -> Result<(ProducerId, Allowed), Option<Timestamp>> {
    let mut earliest: Option<Timestamp> = None;
    for producer in store.jobs.producers_in_turn() {
        match allowed(store, producer, now) {
            Ok(allowed) => return Ok((producer, allowed)),
            Err(until) => earliest = Some(earliest.map_or(until, |other| other.min(until))),
        }
    }
    Err(earliest)
}

pub fn next_due(store: &Store, now: Timestamp) -> Option<Timestamp> {
    match store.jobs.unfinished() {
        0 => None,
        _ if store.jobs.is_migrating() => Some(now),
        _ => next_turn(store, now).map_or_else(|until| until, |_| Some(now)),
    }
}

/// Gives producers their turns until the budget is spent.
pub fn run_slice(store: &mut Store, now: Timestamp, budget: &mut Budget) {
    while store.jobs.is_migrating() {
        match budget.step() {
            Some(Step::Try) => store.migrate_job(),
            Some(Step::GiveUp) => store.abandon_unlined_job(),
            None => return,
        }
    }
    let (zones, mut fee) = (&mut Zones::default(), SLICE_FEE);
    while !budget.is_spent()
        && let Ok((producer, allowed)) = next_turn(store, now)
    {
        store.jobs.turn.set(producer);
        let meter = Meter::start(store);
        let instructions = budget.lend(TURN_INSTRUCTIONS, |budget| {
            while !budget.is_spent()
                && let Some(id) = next_job(store, producer, allowed)
            {
                jobs::advance(store, id, budget, zones, now);
            }
        });
        let funds = if let Allowed::Retractions(funds) = allowed { funds } else { Funds::Quota };
        let cost = meter.cost(store, instructions + std::mem::take(&mut fee));
        quota::charge_to(store, producer, funds, cost, now);
        alerts::after_charge(store, producer, now);
    }
}

fn next_job(store: &Store, producer: ProducerId, allowed: Allowed) -> Option<u64> {
    if let Allowed::Retractions(_) = allowed {
        return store.jobs.any_retraction(producer);
    }
    let ledgers = &store.producers.ledgers;
    let (line, id) = store.jobs.first_after_line(producer, ledgers.get(producer).last_line)?;
    ledgers.update(producer, |ledger| ledger.last_line = line);
    Some(id)
}
