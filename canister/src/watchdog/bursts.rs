//! Hours that burn far more than usual. One such run is no rate; two alike are a habit, and one that
//! does not end is a runaway.

use std::ops::Range;

use super::falls::{Fall, PASSING_SAMPLES, Wobble};
use super::units::{Rate, SECONDS_PER_DAY, SECONDS_PER_HOUR};

/// A burst burns over this many times the quiet rate. Amounts that differ by less are alike.
const FACTOR: f64 = 2.5;
const FALLS_PER_DAY: usize = 24;
/// Bursts closer than this may be parts of one event.
const APART_SECONDS: u64 = 12 * SECONDS_PER_HOUR;
/// One payment can straddle a sample, so two steep falls prove nothing.
const RUNAWAY_FALLS: usize = 3;

pub struct Burst {
    /// Its indices among the falls.
    pub span: Range<usize>,
    pub start: u64,
    pub end: u64,
    /// What it burnt beyond the quiet rate.
    pub cycles: f64,
    /// It is over, and can no longer turn out to be a passing reading.
    pub is_settled: bool,
    /// It is settled, and so is another like it.
    pub is_habit: bool,
    peak: Rate,
}

pub fn are_alike(a: f64, b: f64) -> bool {
    a <= FACTOR * b && b <= FACTOR * a
}

/// The usual hour of the quietest day. One fall alone says nothing.
pub fn quiet_rate(falls: &[Fall]) -> Rate {
    let quietest = |falls: &[Fall]| {
        let day = falls.len().clamp(2, FALLS_PER_DAY);
        falls.rchunks_exact(day).map(median_rate).reduce(f64::min)
    };
    let Some(quiet) = quietest(falls) else { return 0.0 };
    // Less than a day may be left of the quiet hours before a runaway.
    let lull = falls.iter().rposition(|fall| FACTOR * fall.rate < quiet);
    let Some(lull) = lull.filter(|&lull| lull < 2 * FALLS_PER_DAY) else { return quiet };
    let (before, after) = falls.split_at(lull + 1);
    let is_left_behind = |rate: &Rate| after.iter().all(|fall| fall.rate > FACTOR * rate);
    quietest(before).filter(is_left_behind).map_or(quiet, |rate| rate.min(quiet))
}

/// The lower of two in the middle.
fn median_rate(falls: &[Fall]) -> Rate {
    // Rates are not negative, so their bits sort as they do, and at a twentieth of the price.
    let mut rates: Vec<u64> = falls.iter().map(|fall| fall.rate.abs().to_bits()).collect();
    f64::from_bits(*rates.select_nth_unstable((falls.len() - 1) / 2).1)
}

/// Oldest first.
pub fn bursts_in(falls: &[Fall], quiet: Rate, wobble: Wobble) -> Vec<Burst> {
    let limit = FACTOR * quiet;
    // Once a week is full, its first falls may be what is left of a reading that was too high.
    let cut_off = if falls[falls.len() - 1].end - falls[0].start > 7 * SECONDS_PER_DAY {
        PASSING_SAMPLES
    } else {
        0
    };
    let (mut bursts, mut index) = (Vec::<Burst>::new(), 0);
    for run in falls.chunk_by(|a, b| (a.rate > limit) == (b.rate > limit)) {
        let span = index..index + run.len();
        index = span.end;
        if run[0].rate > limit {
            let cycles = run.iter().map(|fall| (fall.rate - quiet) * fall.seconds()).sum();
            bursts.push(Burst {
                start: run[0].start,
                end: run[run.len() - 1].end,
                cycles,
                is_settled: span.end > cut_off && span.end + wobble.samples(cycles) <= falls.len(),
                is_habit: false,
                peak: run.iter().map(|fall| fall.rate).fold(0.0, f64::max),
                span,
            });
        }
    }
    for index in 0..bursts.len() {
        bursts[index].is_habit = bursts.iter().any(|other| bursts[index].repeats(other));
    }
    bursts
}

impl Burst {
    fn repeats(&self, other: &Self) -> bool {
        self.is_settled
            && other.is_settled
            && self.start.abs_diff(other.start) >= APART_SECONDS
            && are_alike(self.cycles, other.cycles)
    }

    /// Whether it has gone on for so long that the hours before it no longer matter.
    pub fn is_the_new_normal(&self, falls: &[Fall]) -> bool {
        self.span.end == falls.len() && self.span.len() > FALLS_PER_DAY + 1
    }

    /// Its latest rate, if it is still going on and nothing explains it.
    pub fn runaway_rate(&self, falls: &[Fall], earlier: &[Self], wobble: Wobble) -> Option<Rate> {
        let latest = falls[self.span.clone()].last_chunk::<RUNAWAY_FALLS>()?;
        if self.span.end < falls.len()
            || self.cycles <= wobble.cycles
            || latest.iter().any(|fall| fall.is_evened)
        {
            return None;
        }
        let rate = median_rate(latest);
        (!earlier.iter().any(|job| job.may_recur_as(self, rate))).then_some(rate)
    }

    /// A job is known by its habit or by its time of day, and ends about when it did before.
    fn may_recur_as(&self, later: &Self, rate: Rate) -> bool {
        let time_of_day = (later.start - self.start + SECONDS_PER_DAY / 2) % SECONDS_PER_DAY;
        let is_punctual = time_of_day.abs_diff(SECONDS_PER_DAY / 2) <= 3 * SECONDS_PER_HOUR / 2;
        (self.is_habit || is_punctual)
            && self.span.len() < FALLS_PER_DAY
            && later.span.len() < self.span.len() + 2
            && rate <= FACTOR * self.peak
    }
}
