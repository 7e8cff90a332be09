//! From balances to what was burnt between them: top-ups are left out, and passing readings undone.

use std::ops::Range;

use super::units::Rate;
use crate::storage::watches::records::Point;

/// Each call that a canister has in flight holds about 42B of its balance.
const CALLS_IN_FLIGHT: f64 = 12.0 * 42e9;
/// How many samples in a row calls in flight may lower, before any have been seen.
pub const PASSING_SAMPLES: usize = 6;

/// The time between two samples, in seconds since 1970, and how fast the balance fell in it.
#[derive(Clone, Copy, Debug)]
pub struct Fall {
    pub start: u64,
    pub end: u64,
    pub rate: Rate,
    /// Its rate is that of a span with a passing reading in it.
    pub is_evened: bool,
}

impl Fall {
    pub fn seconds(&self) -> f64 {
        (self.end - self.start) as f64
    }

    fn cycles(&self) -> f64 {
        self.rate * self.seconds()
    }
}

/// How far a canister's readings stray, going by those that have passed this week.
#[derive(Clone, Copy, Default)]
pub struct Wobble {
    pub cycles: f64,
}

impl Wobble {
    /// For how many samples in a row a reading may be off by `cycles`.
    pub fn samples(self, cycles: f64) -> usize {
        match cycles {
            _ if cycles <= self.cycles => 2 * PASSING_SAMPLES,
            _ if cycles <= CALLS_IN_FLIGHT => PASSING_SAMPLES,
            _ => 1,
        }
    }
}

/// Oldest first, with a gap for each top-up.
pub fn falls_of(points: &[Point]) -> (Vec<Fall>, Wobble) {
    let fall = |pair: &[Point]| {
        let (before, after) = (pair[0], pair[1]);
        let size = before.cycles.abs_diff(after.cycles) as f64;
        let cycles = if after.cycles > before.cycles { -size } else { size };
        let rate = cycles / (after.second - before.second) as f64;
        Fall { start: before.second, end: after.second, rate, is_evened: false }
    };
    let mut falls: Vec<Fall> = points[start(points)..].windows(2).map(fall).collect();
    let mut wobble = Wobble::default();
    if falls.iter().all(|fall| fall.rate >= 0.0) {
        return (falls, wobble);
    }

    let read = falls.clone();
    // The last fall may be a dip that has yet to end.
    let mut is_ordinary: Vec<bool> = read.iter().map(|fall| fall.rate >= 0.0).collect();
    is_ordinary[read.len() - 1] = false;
    let (mut evened, mut top_ups) = (Vec::new(), Vec::new());
    for rise in 0..falls.len() {
        if falls[rise].rate >= 0.0 {
            continue;
        }
        let size = -falls[rise].cycles();
        let found = spans_around(rise, wobble.samples(size), falls.len()).find_map(|span| {
            let rate = net_rate(&falls[span.clone()], size)?;
            let steepest = span.clone().max_by(|&a, &b| read[a].rate.total_cmp(&read[b].rate))?;
            // Hours of ordinary burn may add up to a rise too, but they do not explain it.
            (read[steepest].cycles() >= size / 4.0).then_some((span, steepest, rate))
        });
        let Some((span, steepest, rate)) = found else {
            top_ups.push((rise, size));
            continue;
        };
        is_ordinary[steepest] = false;
        falls[span.clone()].iter_mut().for_each(|fall| (fall.rate, fall.is_evened) = (rate, true));
        if span.start < rise && size <= CALLS_IN_FLIGHT {
            wobble.cycles = wobble.cycles.max(1.5 * size);
        }
        evened.push(span);
    }

    let lowest_near = |span: &Range<usize>| {
        let near =
            span.start.saturating_sub(PASSING_SAMPLES)..read.len().min(span.end + PASSING_SAMPLES);
        let rates = near.filter(|&index| is_ordinary[index]).map(|index| read[index].rate);
        rates.reduce(f64::min).unwrap_or(0.0)
    };
    // A top-up of a few hours' burn looks the same as a dip, and must not read as a lull.
    for span in evened {
        let lowest = lowest_near(&span);
        falls[span].iter_mut().for_each(|fall| fall.rate = fall.rate.max(lowest));
    }
    // Where calls in flight are common, a top-up may hide the end of a dip.
    for (rise, size) in top_ups {
        let span = rise.saturating_sub(2 * PASSING_SAMPLES)..rise;
        let lowest = lowest_near(&span);
        flatten(&mut falls[span], lowest, size.min(wobble.cycles));
    }
    falls.retain(|fall| fall.rate >= 0.0);
    (falls, wobble)
}

/// Seen from inside a dip, every true reading looks too high. So a history that can spare a few
/// samples starts at the highest of them.
fn start(points: &[Point]) -> usize {
    let spare = if points.len() > 8 * PASSING_SAMPLES { PASSING_SAMPLES } else { 0 };
    let first = points.iter().enumerate().take(spare + 1);
    first.max_by_key(|(_, point)| point.cycles).map_or(0, |(index, _)| index)
}

/// Lowers steep falls to `ordinary`, latest first, as far as `cycles` could explain them.
fn flatten(falls: &mut [Fall], ordinary: Rate, mut cycles: f64) {
    for fall in falls.iter_mut().rev().filter(|fall| fall.rate > 2.0 * ordinary) {
        let excess = (fall.rate - ordinary) * fall.seconds();
        if excess <= 1.1 * cycles {
            (fall.rate, cycles) = (ordinary, cycles - excess);
        }
    }
}

/// Those that end with the rise, in which the samples were a dip; then those that start with it, in
/// which they read too high. The shortest come first.
fn spans_around(rise: usize, reach: usize, falls: usize) -> impl Iterator<Item = Range<usize>> {
    let dips = (1..=reach.min(rise)).map(move |n| rise - n..rise + 1);
    let highs = (1..=reach.min(PASSING_SAMPLES)).map(move |n| rise..rise + n + 1);
    dips.chain(highs.filter(move |span| span.end <= falls))
}

/// The rate over a span with a rise in it, unless the balance ended higher than it began.
fn net_rate(span: &[Fall], rise: f64) -> Option<Rate> {
    const ROUNDING: f64 = 1e-9;
    let cycles: f64 = span.iter().map(Fall::cycles).sum();
    let seconds = span.last()?.end - span.first()?.start;
    (cycles >= -rise * ROUNDING).then(|| cycles.max(0.0) / seconds as f64)
}
