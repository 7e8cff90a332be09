//! Learns a canister's burn from the last week's changes of its balance (rule 6.3).

use notify_types::Timestamp;
use serde::{Deserialize, Serialize};

use super::units::{Cycles, SECONDS_PER_DAY, scale};
use crate::model::time::{DAY, SECOND};

const DAYS: usize = 7;
/// A week of hourly samples, and a few to spare.
const MAX_INTERVALS: usize = 180;
/// A shorter interval says more about the moment than about the burn.
const MIN_INTERVAL_SECONDS: u64 = 30 * 60;
/// Each call that a canister has in flight holds about 42B of its balance. Up to a dozen calls'
/// worth may stay out for `DIP_INTERVALS` samples and still be taken for a dip.
const CALLS_IN_FLIGHT: Cycles = 12 * 42_000_000_000;
const DIP_INTERVALS: usize = 6;

/// The time between two samples in seconds, and what was burnt in it unless a top-up hid that.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
struct Interval(u32, Option<Cycles>);

impl Interval {
    fn per_day(&self) -> Option<Cycles> {
        Some(scale(self.1?, SECONDS_PER_DAY, self.0))
    }
}

/// Cycles burnt in the part of some period that could be measured.
#[derive(Clone, Copy, Default)]
struct Burnt {
    seconds: u32,
    cycles: Cycles,
}

impl Burnt {
    fn and(self, other: Self) -> Self {
        Self {
            seconds: self.seconds + other.seconds,
            cycles: self.cycles.saturating_add(other.cycles),
        }
    }

    fn per_day(periods: &[Self]) -> Option<Cycles> {
        let all = periods.iter().copied().fold(Self::default(), Self::and);
        (all.seconds > 0).then(|| scale(all.cycles, SECONDS_PER_DAY, all.seconds))
    }
}

/// What a sample turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The first, or too soon after the last to learn from.
    Early,
    Burn,
    TopUp,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    /// The time and balance at which the newest interval ends.
    #[serde(rename = "e")]
    end: Option<(Timestamp, Cycles)>,
    /// Oldest first.
    #[serde(rename = "i")]
    intervals: Vec<Interval>,
    /// When a fall was last left out because a top-up followed it.
    #[serde(rename = "d")]
    doubted_at: Option<Timestamp>,
}

impl History {
    pub fn learn(&mut self, at: Timestamp, balance: Cycles) -> Step {
        let (since, before) = *self.end.get_or_insert((at, balance));
        let seconds = (at / SECOND).saturating_sub(since / SECOND);
        if seconds < MIN_INTERVAL_SECONDS {
            return Step::Early;
        }
        let seconds = u32::try_from(seconds).unwrap_or(u32::MAX);
        self.end = Some((at, balance));

        let rise = balance.saturating_sub(before);
        let above_last_fall =
            rise.saturating_sub(self.intervals.last().and_then(|last| last.1).unwrap_or(0));
        let reach = if above_last_fall <= CALLS_IN_FLIGHT { DIP_INTERVALS } else { 1 };
        if rise == 0 {
            self.intervals.push(Interval(seconds, Some(before - balance)));
        } else if !self.undo_dip(seconds, rise, reach) {
            self.doubt_last_fall(at);
            self.intervals.push(Interval(seconds, None));
        }
        self.forget_old_intervals();
        if above_last_fall > 0 { Step::TopUp } else { Step::Burn }
    }

    /// The mean of the last whole days, up to seven, so that a daily load counts once for each.
    /// The last 24 hours take its place while every day since some point has burnt 2.5 times as
    /// much as the days before it.
    pub fn burn_per_day(&self) -> Option<Cycles> {
        let days = self.days();
        let surged = |length: usize| {
            let (recent, before) = days.split_at(length);
            let least = recent.iter().map(|&day| Burnt::per_day(&[day])).min().flatten();
            least
                .zip(Burnt::per_day(before))
                .is_some_and(|(least, before)| least >= scale(before, 5u8, 2u8))
        };
        let mean = Burnt::per_day(&days);
        if (1..days.len()).any(surged) { mean.max(Burnt::per_day(&days[..1])) } else { mean }
    }

    /// If one of the last `reach` samples stood at least as high as the balance does after `rise`,
    /// the ones since were dips: their intervals and the new one share the net fall.
    fn undo_dip(&mut self, seconds: u32, rise: Cycles, reach: usize) -> bool {
        let mut fallen: Cycles = 0;
        let mut falls = self.intervals.iter().rev().take(reach).map_while(|interval| interval.1);
        let Some(dipped) = falls.position(|fall| {
            fallen = fallen.saturating_add(fall);
            fallen >= rise
        }) else {
            return false;
        };

        // A top-up of a few hours' burn looks the same, and must not read as a lull. So the share
        // is at least the lowest of the recent rates. A lone rate may be the dip's own.
        let recent = self.intervals.iter().rev().filter_map(Interval::per_day).take(DIP_INTERVALS);
        let lowest = recent.clone().nth(1).and(recent.min()).unwrap_or(0);
        let first = self.intervals.len() - 1 - dipped;
        self.intervals.push(Interval(seconds, None));
        let shared = &mut self.intervals[first..];
        let rate = scale(fallen - rise, SECONDS_PER_DAY, seconds_of(shared)).max(lowest);
        for Interval(seconds, burnt) in shared {
            *burnt = Some(scale(rate, *seconds, SECONDS_PER_DAY));
        }
        true
    }

    /// A fall without precedent just before a top-up may have been a dip, so it is left out. A
    /// second within a week is believed: that is a job whose cost is made good as soon as it runs.
    fn doubt_last_fall(&mut self, at: Timestamp) {
        let Some((last, earlier)) = self.intervals.split_last_mut() else { return };
        let Some(highest) = earlier.iter().filter_map(Interval::per_day).max() else { return };
        let lately = self.doubted_at.is_some_and(|doubted| at - doubted < DAYS as u64 * DAY);
        if !lately && last.per_day() > Some(scale(highest, 3u8, 2u8)) {
            last.1 = None;
            self.doubted_at = Some(at);
        }
    }

    fn forget_old_intervals(&mut self) {
        let week = DAYS as u64 * u64::from(SECONDS_PER_DAY);
        while self.intervals.len() > MAX_INTERVALS || seconds_of(&self.intervals[1..]) >= week {
            self.intervals.remove(0);
        }
    }

    /// Each whole 24 hours back from the last sample, newest first; or what there is of the first.
    fn days(&self) -> Vec<Burnt> {
        let whole =
            (seconds_of(&self.intervals) / u64::from(SECONDS_PER_DAY)).clamp(1, DAYS as u64);
        let mut days = vec![Burnt::default(); whole as usize];
        let (mut day, mut room) = (0, SECONDS_PER_DAY);
        for &Interval(length, burnt) in self.intervals.iter().rev() {
            let mut left = length;
            while left > 0 && day < days.len() {
                let seconds = left.min(room);
                if let Some(burnt) = burnt {
                    let cycles =
                        if seconds == length { burnt } else { scale(burnt, seconds, length) };
                    days[day] = days[day].and(Burnt { seconds, cycles });
                }
                left -= seconds;
                room -= seconds;
                if room == 0 {
                    (day, room) = (day + 1, SECONDS_PER_DAY);
                }
            }
        }
        days
    }
}

fn seconds_of(intervals: &[Interval]) -> u64 {
    intervals.iter().map(|interval| u64::from(interval.0)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::time::HOUR;

    const T: Cycles = 1_000_000_000_000;

    /// Hourly samples of these balances, in T.
    fn learn(balances: &[Cycles]) -> (History, Step) {
        let mut history = History::default();
        let steps =
            (0..).zip(balances).map(|(hour, balance)| history.learn(hour * HOUR, balance * T));
        let last = steps.collect::<Vec<_>>().pop().unwrap();
        (history, last)
    }

    fn hourly_burn(balances: &[Cycles]) -> Option<Cycles> {
        learn(balances).0.burn_per_day().map(|burn| burn / 24 / T)
    }

    #[test]
    fn a_top_up_is_not_read_as_zero_burn() {
        assert_eq!(hourly_burn(&[100, 90, 500]), Some(10));
        assert_eq!(hourly_burn(&[100, 90, 500, 490]), Some(10));
        assert_eq!(hourly_burn(&[100, 90, 80, 85]), Some(10));
        assert_eq!(hourly_burn(&[100, 500]), None);
        assert_eq!(learn(&[100, 90, 500]).1, Step::TopUp);
    }

    #[test]
    fn an_undone_dip_is_neither_burn_nor_a_top_up() {
        for balances in [&[100, 90, 20, 70][..], &[100, 20, 80]] {
            assert_eq!(hourly_burn(balances), Some(10));
            assert_eq!(learn(balances).1, Step::Burn);
        }
    }

    #[test]
    fn a_fall_before_a_top_up_is_believed_the_second_time() {
        assert_eq!(hourly_burn(&[100, 90, 20, 500]), Some(10));
        assert_eq!(hourly_burn(&[100, 90, 20, 500, 490, 420, 900]), Some(30));
    }

    #[test]
    fn two_samples_at_one_instant_teach_nothing() {
        let (mut history, _) = learn(&[100, 90]);
        let before = history.clone();
        for at in [HOUR, HOUR + 1, HOUR + 60 * SECOND, 0] {
            assert_eq!(history.learn(at, 50 * T), Step::Early);
        }
        assert_eq!(history, before);
    }

    #[test]
    fn a_gap_in_the_samples_counts_for_its_length() {
        let (mut history, _) = learn(&[1000, 999]);
        history.learn(241 * HOUR, 759 * T);
        assert_eq!(history.burn_per_day(), Some(24 * T));
    }

    #[test]
    fn a_week_later_old_burn_is_forgotten() {
        let heavy = (0..48).map(|hour| 10_000 - 100 * hour);
        let light = (0..=168).map(|hour| 5_200 - hour);
        assert_eq!(hourly_burn(&heavy.chain(light).collect::<Vec<_>>()), Some(1));
    }

    #[test]
    fn its_size_is_bounded_however_often_it_is_sampled() {
        let mut history = History::default();
        for minute in 0..20_000 {
            history.learn(minute * 60 * SECOND, 1_000_000 * T - Cycles::from(minute) * T);
        }
        let mut stored = Vec::new();
        ciborium::into_writer(&history, &mut stored).unwrap();
        assert!(stored.len() < 2500, "{} bytes", stored.len());
        assert_eq!(history.burn_per_day(), Some(1440 * T));
    }
}
