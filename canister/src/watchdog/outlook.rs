//! When one canister will be dry, going by the polls so far.

use notify_types::{Balance, Timestamp};

use super::burn::{self, Burn};
use super::falls::{Wobble, falls_of};
use super::status::{Reading, Unread};
use super::units::{Cycles, SECONDS_PER_DAY, SECONDS_PER_HOUR, scale};
use crate::model::NEVER;
use crate::model::time::{DAY, HOUR, SECOND};
use crate::storage::watches::records::{Failure, History, Outlook, Point, Sample, Track};

/// A week of hourly samples, and enough more to see the start of last week's job.
const MOST_POINTS: usize = 180;
/// A shorter interval says more about the moment than about the burn.
const MIN_INTERVAL_SECONDS: u64 = SECONDS_PER_HOUR / 2;
/// A sample stands alone once the next two polls have failed.
const CONFIRMATION_WAIT: Timestamp = 3 * HOUR / 2;

pub fn record(track: &mut Track, at: Timestamp, reading: Reading) {
    let Track { outlook, history } = track;
    let now = Point { second: at / SECOND, cycles: reading.cycles };
    extend(history, now);
    let (mut falls, wobble) = falls_of(&history.points);
    let idle = reading.idle_per_day as f64 / SECONDS_PER_DAY as f64;
    let burn = burn::estimate(&mut falls, wobble, idle, &mut history.rare_costs);
    let burn_per_day = match burn.rate > idle {
        true => (burn.rate * SECONDS_PER_DAY as f64).round() as Cycles,
        false => reading.idle_per_day,
    };

    let dry_at = |cycles: Cycles| {
        let spendable = cycles.saturating_sub(reading.floor);
        let seconds = match burn_per_day {
            0 => NEVER,
            _ => scale(spendable, SECONDS_PER_DAY, burn_per_day).try_into().unwrap_or(NEVER),
        };
        let seconds =
            seconds.min(until_a_cost_is_too_much(&burn, spendable, now.second).unwrap_or(NEVER));
        at.saturating_add(seconds.saturating_mul(SECOND))
    };
    let was_dry = outlook.failure.take().is_some_and(|failure| failure.dry_since.is_some());
    outlook.sample = Some(Sample {
        at,
        cycles: now.cycles,
        burn_per_day,
        dry_at: dry_at(now.cycles),
        dry_at_if_dip: Some(dry_at(balance_if_dip(history, now, burn_per_day, wobble))),
        topped_up: was_dry || has_risen_twice(history, wobble),
    });
}

/// A weekly job can take six days of runway at once, so its date counts as well as its rate.
fn until_a_cost_is_too_much(burn: &Burn, spendable: Cycles, now: u64) -> Option<u64> {
    let cost = burn.next_cost?;
    let wait = cost.second.saturating_sub(now);
    (spendable as f64 <= (burn.rate - cost.rate) * wait as f64 + cost.cycles).then_some(wait)
}

fn extend(history: &mut History, now: Point) {
    let points = &mut history.points;
    if points.last().is_none_or(|last| now.second >= last.second + MIN_INTERVAL_SECONDS) {
        points.push(now);
    }
    let dropped = points.len().saturating_sub(MOST_POINTS);
    points.drain(..dropped);
    history.inferred = history.inferred.saturating_sub(dropped);
}

/// The balance that earlier samples lead one to expect. The last before this one counts in full.
/// Those before it count as far as calls in flight could explain the difference, and all but the
/// highest, which may have been too high.
fn balance_if_dip(history: &History, now: Point, burn_per_day: Cycles, wobble: Wobble) -> Cycles {
    let recent = history.points.iter().rev().take(wobble.samples(wobble.cycles) + 2);
    let expected = recent.map(|point| {
        let seconds = now.second.saturating_sub(point.second);
        point.cycles.saturating_sub(scale(burn_per_day, seconds, SECONDS_PER_DAY))
    });
    let lately = expected.clone().take(2).fold(now.cycles, Cycles::max);
    if wobble.cycles == 0.0 {
        return lately;
    }
    let (_, second_highest) = expected
        .fold((0, 0), |(first, second), cycles| (cycles.max(first), cycles.min(first).max(second)));
    lately.max(second_highest.min(now.cycles.saturating_add(wobble.cycles as Cycles)))
}

/// One high reading may pass. Two in a row are a top-up.
fn has_risen_twice(history: &History, wobble: Wobble) -> bool {
    history.points.last_chunk().is_some_and(|[before, first, second]| {
        first.cycles.min(second.cycles) > before.cycles.saturating_add(wobble.cycles as Cycles)
    })
}

pub fn record_failure(outlook: &mut Outlook, at: Timestamp, unread: Unread) {
    let earlier = outlook.failure.take();
    outlook.failure = Some(Failure {
        since: earlier.as_ref().map_or(at, |failure| failure.since),
        dry_since: earlier.and_then(|failure| failure.dry_since).or(unread.dry.then_some(at)),
        cause: unread.cause,
    });
}

/// The projection from the last sample. A canister that burns nothing has none.
pub fn dry_at(outlook: &Outlook) -> Option<Timestamp> {
    or_found_dry(outlook, outlook.sample.map(|sample| sample.dry_at)).filter(|&at| at != NEVER)
}

/// The projection that warnings go by, which one dip does not move. It may be [`NEVER`].
pub fn confirmed_dry_at(outlook: &Outlook, now: Timestamp) -> Option<Timestamp> {
    let projected = outlook.sample.map(|sample| match sample.dry_at_if_dip {
        Some(later) if now.saturating_sub(sample.at) < CONFIRMATION_WAIT => {
            later.max(sample.dry_at)
        }
        _ => sample.dry_at,
    });
    or_found_dry(outlook, projected)
}

fn or_found_dry(outlook: &Outlook, projected: Option<Timestamp>) -> Option<Timestamp> {
    let found = outlook.failure.as_ref().and_then(|failure| failure.dry_since);
    projected.into_iter().chain(found).min()
}

/// Whether the last poll confirmed a top-up.
pub fn is_topped_up(outlook: &Outlook) -> bool {
    outlook.failure.is_none() && outlook.sample.is_some_and(|sample| sample.topped_up)
}

/// The balances read in the week up to the last sample, oldest first.
pub fn week_of_balances(Track { outlook, history }: &Track) -> Vec<Balance> {
    let Some(last) = outlook.sample else { return Vec::new() };
    let read = history.points.iter().skip(history.inferred);
    read.filter(|point| point.second < last.at / SECOND)
        .map(|point| Balance { at: point.second * SECOND, cycles: point.cycles })
        .filter(|balance| last.at - balance.at <= 7 * DAY)
        .chain([Balance { at: last.at, cycles: last.cycles }])
        .collect()
}

#[cfg(test)]
mod tests;
