//! How fast a canister burns cycles, from a week of falls in its balance (rule 6.3).

use super::bursts::{Burst, are_alike, bursts_in, quiet_rate};
use super::falls::{Fall, PASSING_SAMPLES, Wobble};
use super::units::{Rate, SECONDS_PER_DAY};
use crate::storage::watches::records::RareCost;

const DAYS: u64 = 7;
/// Recent days set the rate once each has burnt this many times any day before them.
const GROWTH: f64 = 1.5;
/// Long enough to see a monthly cost twice.
const RARE_COST_SECONDS: u64 = 70 * SECONDS_PER_DAY;
const MOST_RARE_COSTS: usize = 4;

pub struct Burn {
    /// At least the idle burn.
    pub rate: Rate,
    /// The largest rare cost that is expected again. `rate` includes it.
    pub next_cost: Option<NextCost>,
}

#[derive(Clone, Copy)]
pub struct NextCost {
    /// When it is due, in seconds since 1970.
    pub second: u64,
    pub cycles: f64,
    pub rate: Rate,
}

/// Bursts with nothing like them in the week are noted in `rare_costs`.
pub fn estimate(
    falls: &mut [Fall],
    wobble: Wobble,
    idle: Rate,
    rare_costs: &mut Vec<RareCost>,
) -> Burn {
    let Some(last) = falls.len().checked_sub(1) else {
        return Burn { rate: idle, next_cost: None };
    };
    let (now, quiet) = (falls[last].end, quiet_rate(falls).max(idle));
    let bursts = bursts_in(falls, quiet, wobble);
    let runaway = match bursts.split_last() {
        Some((last, _)) if last.is_the_new_normal(falls) => {
            // Its first hour may have been partly quiet.
            return estimate(&mut falls[last.span.start + 1..], wobble, idle, rare_costs);
        }
        Some((last, earlier)) => last.runaway_rate(falls, earlier, wobble),
        None => None,
    };

    for burst in bursts.iter().filter(|burst| !burst.is_habit) {
        if burst.is_settled && burst.span.end + PASSING_SAMPLES <= falls.len() {
            remember(rare_costs, burst);
        }
        burst.span.clone().for_each(|index| lower_to_usual(falls, index, quiet));
    }
    // The last sample may have met a dip that is too small to stand out.
    lower_to_usual(falls, last, quiet);

    rare_costs.retain(|cost| now < cost.second + RARE_COST_SECONDS);
    let expected = rare_costs.iter().filter_map(|cost| expected_again(cost, &bursts, now));
    let rare: Rate = expected.clone().map(|cost| cost.rate).sum();
    let rate = daily_rate(falls, now) + rare + runaway.map_or(0.0, |rate| rate - quiet);
    // A burst of about the time that it is due may be that very cost, paid already.
    let is_ahead = |cost: &NextCost| {
        let mut lately = bursts.iter().filter(|burst| burst.end + SECONDS_PER_DAY > cost.second);
        now < cost.second && lately.all(|burst| burst.cycles < cost.cycles / 10.0)
    };
    let next_cost = expected.filter(is_ahead).max_by(|a, b| a.cycles.total_cmp(&b.cycles));
    Burn { rate: rate.max(idle), next_cost }
}

fn lower_to_usual(falls: &mut [Fall], index: usize, quiet: Rate) {
    falls[index].rate = falls[index].rate.min(a_day_before(falls, index).unwrap_or(quiet));
}

fn a_day_before(falls: &[Fall], index: usize) -> Option<Rate> {
    let then = falls[index].start.midpoint(falls[index].end).checked_sub(SECONDS_PER_DAY)?;
    let fall = falls[..index].get(falls.partition_point(|fall| fall.end <= then))?;
    (fall.start <= then).then_some(fall.rate)
}

/// Keeps the latest cost of each size, with the time since the one before.
fn remember(costs: &mut Vec<RareCost>, burst: &Burst) {
    if costs.last().is_some_and(|last| burst.start <= last.second) {
        return;
    }
    let alike = costs.extract_if(.., |cost| are_alike(cost.cycles as f64, burst.cycles)).last();
    if costs.len() == MOST_RARE_COSTS {
        let smallest = (0..costs.len()).min_by_key(|&index| costs[index].cycles);
        costs.remove(smallest.unwrap_or(0));
    }
    let period = alike.map(|earlier| (burst.end - earlier.second).max(DAYS * SECONDS_PER_DAY));
    costs.push(RareCost { second: burst.end, cycles: burst.cycles as u128, period });
}

/// A rare cost is a rate from its second time until it is long overdue, unless the week counts it.
fn expected_again(cost: &RareCost, bursts: &[Burst], now: u64) -> Option<NextCost> {
    let (cycles, period) = (cost.cycles as f64, cost.period?);
    let is_counted = bursts.iter().any(|burst| burst.is_habit && are_alike(burst.cycles, cycles));
    let next = NextCost { second: cost.second + period, cycles, rate: cycles / period as f64 };
    (now < next.second + period && !is_counted).then_some(next)
}

/// Cycles burnt in the part of a day that could be measured.
#[derive(Clone, Copy, Default)]
struct Day {
    seconds: u64,
    cycles: f64,
}

fn mean(days: &[Day]) -> Rate {
    let seconds: u64 = days.iter().map(|day| day.seconds).sum();
    days.iter().map(|day| day.cycles).sum::<f64>() / seconds.max(1) as f64
}

/// The mean of whole days, so that a nightly job counts once a day at any hour.
fn daily_rate(falls: &[Fall], now: u64) -> Rate {
    let days = days_back(falls, now);
    let whole = ((now - falls[0].start) / SECONDS_PER_DAY).clamp(1, DAYS) as usize;
    let (whole, part) = (&days[..whole], days[whole]);
    let measured = whole.iter().filter(|day| day.seconds > 0);
    let rates: Vec<Rate> = measured.map(|&day| mean(&[day])).collect();
    let has_grown = (1..rates.len()).any(|recent| {
        // Last week's job may lie in the hours before the oldest whole day.
        let oldest = part.cycles / SECONDS_PER_DAY as f64;
        let highest_before = rates[recent..].iter().copied().fold(oldest, f64::max);
        rates[..recent].iter().all(|&rate| rate > GROWTH * highest_before)
    });
    if has_grown { rates[0] } else { mean(whole) }
}

/// Each 24 hours back from `now`, newest first.
fn days_back(falls: &[Fall], now: u64) -> [Day; DAYS as usize + 1] {
    let mut days = [Day::default(); _];
    for fall in falls {
        let (mut age, oldest) = (now - fall.end, now - fall.start);
        while age < oldest
            && let Some(day) = days.get_mut((age / SECONDS_PER_DAY) as usize)
        {
            let seconds = (oldest - age).min(SECONDS_PER_DAY - age % SECONDS_PER_DAY);
            day.seconds += seconds;
            day.cycles += fall.rate * seconds as f64;
            age += seconds;
        }
    }
    days
}
