//! The promises of rule 6.3, each played out on seeded canisters of many sizes and phases.

use candid::Principal;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::alarms::{Action, Alarms};
use super::history::History;
use super::outlook::Outlook;
use super::status::Reading;
use crate::model::time::SECOND;

const SEEDS: u64 = 100;
const THRESHOLDS: [u32; 3] = [30, 14, 3];
const CALL: f64 = 42e9;

/// A canister and its watch. Time is in hours, and cycles are in days of the canister's usual burn.
struct Simulation {
    seed: u64,
    random: ChaCha8Rng,
    cycles_per_day: f64,
    balance: f64,
    /// Burn is this many times the usual.
    load: f64,
    /// A nightly job: its share of a day's burn, the hour when it starts and how long it takes.
    job: (f64, f64, f64),
    /// Each hour's burn is off by up to this share.
    noise: f64,
    hour: f64,
    sweeps: u32,
    phase: f64,
    outlook: Outlook,
    history: History,
    alarms: Alarms,
    /// The threshold and the hour of each warning.
    warnings: Vec<(u32, f64)>,
    retractions: usize,
}

impl Simulation {
    /// Burn runs from 1B to 10^27 a day. The first sample falls anywhere between two sweeps.
    fn each(play: impl Fn(&mut Self)) {
        for seed in 0..SEEDS {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let magnitude = if seed % 4 == 0 { 14.0..27.0 } else { 9.0..14.0 };
            play(&mut Self {
                seed,
                cycles_per_day: 10f64.powf(random.random_range(magnitude)),
                balance: 0.0,
                load: 1.0,
                job: (0.0, 0.0, 1.0),
                noise: 0.0,
                hour: 0.0,
                sweeps: 0,
                phase: random.random(),
                outlook: Outlook::default(),
                history: History::default(),
                alarms: Alarms::default(),
                warnings: Vec::new(),
                retractions: 0,
                random,
            });
        }
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.random.random_range(low..high)
    }

    fn start(&mut self, runway_from: f64, runway_to: f64) {
        self.balance = self.between(runway_from, runway_to);
        self.sample(0.0);
    }

    fn add_nightly_job(&mut self) {
        self.job = (self.between(0.3, 0.99), self.between(0.0, 24.0), self.between(0.02, 8.0));
    }

    fn burnt_by(&self, hour: f64) -> f64 {
        let (share, start, length) = self.job;
        let since = hour - start;
        let jobs = since.div_euclid(24.0) + (since.rem_euclid(24.0) / length).min(1.0);
        share * jobs + (1.0 - share) * hour / 24.0
    }

    /// The next sweep, up to 20 seconds late, finds `dip` missing from the balance.
    fn sweep_with_dip(&mut self, dip: f64) {
        let hour = self.phase + f64::from(self.sweeps) + self.between(0.0, 20.0 / 3600.0);
        let noise = 1.0 + self.noise * self.between(-1.0, 1.0);
        self.balance -= (self.burnt_by(hour) - self.burnt_by(self.hour)) * self.load * noise;
        (self.hour, self.sweeps) = (hour, self.sweeps + 1);
        self.sample(dip);
    }

    fn sweep(&mut self, times: u32) {
        (0..times).for_each(|_| self.sweep_with_dip(0.0));
    }

    fn sweep_between(&mut self, low: u32, high: u32) {
        let times = self.random.random_range(low..high);
        self.sweep(times);
    }

    fn sweep_until_dry(&mut self) {
        while self.balance > 0.0 {
            self.sweep(1);
        }
    }

    /// Until a day has been sampled, a nightly job's hour may be most of what is known.
    fn forget_the_first_day(&mut self) {
        self.sweep(26);
        (self.alarms, self.warnings, self.retractions) = Default::default();
    }

    fn sample(&mut self, dip: f64) {
        let now = (self.hour * 3600.0 * SECOND as f64) as u64;
        let cycles = |days: f64| (days * self.cycles_per_day) as u128;
        let reading = Reading {
            cycles: cycles(self.balance - dip + 1000.0),
            spendable: cycles(self.balance - dip),
            idle_per_day: cycles(0.005),
        };
        self.outlook.record(&mut self.history, now, reading);
        let someone = Principal::management_canister();
        for action in
            self.alarms.review(now, &[(someone, self.outlook.clone())], &[someone], &THRESHOLDS)
        {
            match action {
                Action::Warn { days, .. } => self.warnings.push((days, self.hour)),
                _ => self.retractions += 1,
            }
        }
    }

    fn assert_estimate_within(&self, share: f64) {
        let estimate = self.outlook.sample.unwrap().burn_per_day as f64 / self.cycles_per_day;
        assert!(
            (estimate - 1.0).abs() < share,
            "seed {}: {estimate} times the burn at {}",
            self.seed,
            self.hour
        );
    }

    fn assert_warned_once(&self, thresholds: &[u32]) {
        let warned: Vec<u32> = self.warnings.iter().map(|warning| warning.0).collect();
        assert_eq!(
            (&warned[..], self.retractions),
            (thresholds, 0),
            "seed {}: {:?}",
            self.seed,
            self.warnings
        );
    }
}

#[test]
fn under_even_burn_a_warning_comes_within_three_sweeps_of_the_crossing() {
    Simulation::each(|canister| {
        canister.noise = 0.002;
        canister.start(20.0, 40.0);
        let runway = canister.balance;
        canister.sweep_until_dry();
        canister.assert_warned_once(&THRESHOLDS);
        for &(days, hour) in &canister.warnings {
            let crossing = (runway - f64::from(days)).max(0.0) * 24.0;
            assert!(
                (-1.0..3.0).contains(&(hour - crossing)),
                "seed {}: {days} days at {hour}",
                canister.seed
            );
        }
    });
}

#[test]
fn a_top_up_larger_than_an_hours_burn_moves_the_estimate_by_under_a_tenth() {
    Simulation::each(|canister| {
        canister.noise = 0.04;
        canister.start(40.0, 60.0);
        canister.sweep(3);
        for _ in 0..12 {
            let hours = 1.05 * 1000f64.powf(canister.between(0.0, 1.0).powi(3));
            canister.balance += hours / 24.0;
            for _ in 0..canister.random.random_range(3..30) {
                canister.sweep(1);
                canister.assert_estimate_within(0.1);
            }
        }
    });
}

#[test]
fn a_nightly_job_gives_one_warning_a_crossing() {
    Simulation::each(|canister| {
        canister.noise = 0.05;
        canister.add_nightly_job();
        canister.start(33.0, 65.0);
        canister.forget_the_first_day();
        while canister.balance > 0.0 {
            canister.sweep(1);
            let warned_of = canister.warnings.last().map_or(f64::MAX, |warning| warning.0.into());
            assert!(canister.balance < warned_of * 1.1 + 0.5, "seed {}: too early", canister.seed);
        }
        canister.assert_warned_once(&THRESHOLDS);
    });
}

#[test]
fn daily_top_ups_around_a_threshold_warn_once() {
    for threshold in [30, 14] {
        Simulation::each(|canister| {
            canister.noise = 0.05;
            if canister.seed % 2 == 0 {
                // Not in the hour of the top-up, which would hide it.
                canister.job = (canister.between(0.1, 0.9), canister.between(4.0, 16.0), 2.0);
            }
            let level = f64::from(threshold) + canister.between(0.1, 0.5);
            canister.start(level, level + 0.01);
            canister.forget_the_first_day();
            for _ in 0..20 {
                canister.balance = level;
                canister.sweep(24);
            }
            canister.warnings.retain(|warning| warning.0 <= threshold);
            canister.assert_warned_once(&[threshold]);
        });
    }
}

#[test]
fn a_dip_that_the_next_sample_undoes_warns_no_one() {
    Simulation::each(|canister| {
        canister.noise = 0.01;
        canister.start(45.0, 46.0);
        canister.sweep_between(1, 3);
        while canister.balance > 32.0 {
            let dip = 10f64.powf(canister.between(-3.0, 3.0));
            canister.sweep_with_dip(dip);
            canister.sweep_between(1, 20);
        }
        canister.assert_warned_once(&[]);
        canister.assert_estimate_within(0.02);
    });
}

#[test]
fn a_dip_undone_together_with_a_top_up_warns_no_one() {
    Simulation::each(|canister| {
        canister.start(40.0, 41.0);
        canister.sweep_between(3, 200);
        let dip = canister.between(1.0, 40.0);
        canister.sweep_with_dip(dip);
        canister.balance += canister.between(0.5, 2.0);
        canister.sweep(24);
        canister.assert_warned_once(&[]);
    });
}

#[test]
fn a_dip_is_no_top_up() {
    Simulation::each(|canister| {
        canister.start(27.0, 29.0);
        canister.sweep_between(3, 24);
        // Runway is soon far above the threshold, where a top-up would re-arm it.
        canister.load = 0.1;
        for _ in 0..15 {
            canister.sweep_between(1, 8);
            let dip = 10f64.powf(canister.between(-3.0, 1.0));
            canister.sweep_with_dip(dip);
        }
        canister.sweep(1);
        canister.assert_warned_once(&[30]);
    });
}

#[test]
fn calls_in_flight_at_many_samples_do_not_read_as_burn() {
    Simulation::each(|canister| {
        // A call holds between a fifth of an hour's burn and ten hours'.
        canister.cycles_per_day = 10f64.powf(canister.between(11.0, 12.7));
        canister.start(100.0, 101.0);
        for _ in 0..24 * 10 {
            let calls =
                if canister.random.random_bool(0.3) { canister.between(1.0, 4.0) } else { 0.0 };
            canister.sweep_with_dip(calls.floor() * CALL / canister.cycles_per_day);
        }
        canister.sweep(1);
        canister.assert_estimate_within(0.25);
    });
}

#[test]
fn after_burn_rises_tenfold_each_warning_comes_within_26_hours() {
    Simulation::each(|canister| {
        canister.noise = 0.02;
        canister.start(50.0, 400.0);
        canister.sweep_between(2, 300);
        canister.load = 10.0;
        let (rise, runway) = (canister.hour, canister.balance / 10.0);
        canister.sweep_until_dry();
        for threshold in THRESHOLDS {
            let due = rise + (runway - f64::from(threshold)).max(0.0) * 24.0;
            let (_, hour) =
                canister.warnings.iter().find(|warning| warning.0 <= threshold).unwrap();
            assert!(
                hour - due <= 26.0,
                "seed {}: {threshold} days, {} hours late",
                canister.seed,
                hour - due
            );
        }
        assert_eq!(canister.retractions, 0);
    });
}
