//! When one canister will be dry, going by the polls so far.

use notify_types::Timestamp;
use serde::{Deserialize, Serialize};

use super::history::{History, Step};
use super::status::{Reading, Unread};
use super::units::{Cycles, SECONDS_PER_DAY, scale};
use crate::model::time::{HOUR, SECOND};

/// A sample stands alone once the next two polls have failed.
const CONFIRMATION_WAIT: Timestamp = 3 * HOUR / 2;

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    #[serde(rename = "t")]
    pub at: Timestamp,
    #[serde(rename = "c")]
    pub cycles: Cycles,
    #[serde(rename = "b")]
    pub burn_per_day: Cycles,
    #[serde(rename = "d")]
    pub dry_at: Timestamp,
    /// What the sample before this one projected.
    #[serde(rename = "p")]
    earlier_dry_at: Option<Timestamp>,
    #[serde(rename = "u")]
    topped_up: bool,
}

/// An unbroken run of failed polls.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    #[serde(rename = "t")]
    pub since: Timestamp,
    #[serde(rename = "c")]
    pub cause: String,
    /// When a poll was first refused because the canister had run out.
    #[serde(rename = "d")]
    dry_since: Option<Timestamp>,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Outlook {
    #[serde(rename = "s")]
    pub sample: Option<Sample>,
    #[serde(rename = "f")]
    pub failure: Option<Failure>,
}

impl Outlook {
    pub fn record(&mut self, history: &mut History, at: Timestamp, reading: Reading) {
        let step = history.learn(at, reading.cycles);
        let burn_per_day = history.burn_per_day().unwrap_or(0).max(reading.idle_per_day);
        let seconds = scale(reading.spendable, SECONDS_PER_DAY, burn_per_day.max(1));
        let dry_at =
            at.saturating_add(u64::try_from(seconds).unwrap_or(u64::MAX).saturating_mul(SECOND));

        let was_dry = self.failure.take().is_some_and(|failure| failure.dry_since.is_some());
        let (earlier_dry_at, topped_up) = match (self.sample, step) {
            (None, _) => (None, false),
            // So soon after the last sample, this one may have met the same dip: it confirms nothing.
            (Some(last), Step::Early) => {
                (last.earlier_dry_at.or(Some(last.dry_at)), last.topped_up)
            }
            (Some(last), _) => (Some(last.dry_at), step == Step::TopUp),
        };
        let topped_up = topped_up || was_dry;
        self.sample = Some(Sample {
            at,
            cycles: reading.cycles,
            burn_per_day,
            dry_at,
            earlier_dry_at,
            topped_up,
        });
    }

    pub fn record_failure(&mut self, at: Timestamp, unread: Unread) {
        let earlier = self.failure.take();
        self.failure = Some(Failure {
            since: earlier.as_ref().map_or(at, |failure| failure.since),
            dry_since: earlier.and_then(|failure| failure.dry_since).or(unread.dry.then_some(at)),
            cause: unread.cause,
        });
    }

    /// The projection from the last sample.
    pub fn dry_at(&self) -> Option<Timestamp> {
        self.or_found_dry(self.sample.map(|sample| sample.dry_at))
    }

    /// The projection that warnings go by: the later of the last two, so that one dip moves nothing.
    pub fn confirmed_dry_at(&self, now: Timestamp) -> Option<Timestamp> {
        self.or_found_dry(self.sample.map(|sample| match sample.earlier_dry_at {
            Some(earlier) if now.saturating_sub(sample.at) < CONFIRMATION_WAIT => {
                earlier.max(sample.dry_at)
            }
            _ => sample.dry_at,
        }))
    }

    /// Whether the last poll found a top-up.
    pub fn topped_up(&self) -> bool {
        self.failure.is_none() && self.sample.is_some_and(|sample| sample.topped_up)
    }

    fn or_found_dry(&self, projected: Option<Timestamp>) -> Option<Timestamp> {
        projected
            .into_iter()
            .chain(self.failure.as_ref().and_then(|failure| failure.dry_since))
            .min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::time::DAY;

    /// Hourly samples of a canister that can spend its whole balance.
    fn sampled(balances: &[Cycles], idle_per_day: Cycles) -> Outlook {
        let (mut outlook, mut history) = (Outlook::default(), History::default());
        for (hour, &cycles) in (0..).zip(balances) {
            outlook.record(
                &mut history,
                hour * HOUR,
                Reading { cycles, spendable: cycles, idle_per_day },
            );
        }
        outlook
    }

    fn unread(dry: bool) -> Unread {
        Unread { cause: "no".into(), dry }
    }

    #[test]
    fn idle_burn_serves_for_the_first_sample_and_is_the_floor() {
        assert_eq!(sampled(&[1000], 100).confirmed_dry_at(0), Some(10 * DAY));
        assert_eq!(sampled(&[1001, 1000], 100).dry_at(), Some(HOUR + 10 * DAY));
    }

    #[test]
    fn balances_past_64_bits_project_as_small_ones_do() {
        for unit in [1, 1 << 64, 1 << 100] {
            assert_eq!(sampled(&[241 * unit, 240 * unit], 0).dry_at(), Some(HOUR + 10 * DAY));
        }
        assert_eq!(sampled(&[u128::MAX], 0).dry_at(), Some(u64::MAX));
        assert_eq!(sampled(&[u128::MAX, 0, u128::MAX, 1, 0], u128::MAX).dry_at(), Some(4 * HOUR));
    }

    #[test]
    fn a_second_sample_at_the_same_instant_shows_but_confirms_nothing() {
        let (mut outlook, mut history) = (Outlook::default(), History::default());
        for cycles in [1000, 100, 100] {
            outlook.record(
                &mut history,
                0,
                Reading { cycles, spendable: cycles, idle_per_day: 100 },
            );
        }
        assert_eq!(outlook.dry_at(), Some(DAY));
        assert_eq!(outlook.confirmed_dry_at(0), Some(10 * DAY));
    }

    #[test]
    fn an_unreadable_canister_is_projected_from_its_last_sample() {
        let mut outlook = sampled(&[241, 240], 1);
        outlook.record_failure(2 * HOUR, unread(false));
        assert_eq!(outlook.confirmed_dry_at(2 * HOUR), Some(241 * DAY));
        outlook.record_failure(3 * HOUR, unread(false));
        assert_eq!(outlook.confirmed_dry_at(3 * HOUR), Some(HOUR + 10 * DAY));
        assert_eq!(outlook.failure.unwrap().since, 2 * HOUR);
    }

    #[test]
    fn an_out_of_cycles_reject_is_dry_until_a_reading_shows_a_top_up() {
        let mut outlook = Outlook::default();
        outlook.record_failure(HOUR, unread(true));
        outlook.record_failure(2 * HOUR, unread(false));
        assert_eq!(outlook.confirmed_dry_at(2 * HOUR), Some(HOUR));
        outlook.record(
            &mut History::default(),
            DAY,
            Reading { cycles: 9, spendable: 9, idle_per_day: 1 },
        );
        assert_eq!(outlook.confirmed_dry_at(DAY), Some(10 * DAY));
        assert!(outlook.topped_up());
    }
}
