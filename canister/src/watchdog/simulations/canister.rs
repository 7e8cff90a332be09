//! A simulated canister and its watch. Time is in hours, and cycles are in days of its usual burn.

use std::f64::consts::TAU;
use std::ops::Range;

use candid::Principal;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::model::time::SECOND;
use crate::storage::watches::records::{Alarms, Matter, Track};
use crate::watchdog::status::Reading;
use crate::watchdog::{outlook, rows};

pub const THRESHOLDS: [u32; 3] = [30, 14, 3];
/// The cycles that a call in flight holds.
pub const CALL: f64 = 42e9;

/// A cost that comes back.
#[derive(Clone, Copy)]
pub struct Job {
    /// Of all burn.
    pub share: f64,
    pub start: f64,
    pub length: f64,
    pub period: f64,
}

pub struct Simulation {
    pub seed: u64,
    pub random: ChaCha8Rng,
    pub cycles_per_day: f64,
    pub balance: f64,
    /// Burn is this many times the usual.
    pub load: f64,
    pub job: Job,
    /// How far the rest of the burn swings between day and night, as a share of it.
    pub wave: f64,
    /// Each hour's burn is off by up to this share.
    pub noise: f64,
    pub hour: f64,
    sweeps: u32,
    phase: f64,
    track: Track,
    alarms: Alarms,
    /// The threshold and the hour of each warning. Zero is the notice that it is dry.
    pub warnings: Vec<(u32, f64)>,
    pub retractions: usize,
}

impl Simulation {
    /// Burn runs from 1B to 10^27 a day. The first sample falls anywhere between two sweeps.
    pub fn each(seeds: Range<u64>, mut play: impl FnMut(&mut Self)) {
        for seed in seeds {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let magnitude = if seed % 4 == 0 { 14.0..27.0 } else { 9.0..14.0 };
            play(&mut Self {
                seed,
                cycles_per_day: 10f64.powf(random.random_range(magnitude)),
                balance: 0.0,
                load: 1.0,
                job: Job { share: 0.0, start: 0.0, length: 1.0, period: 24.0 },
                wave: 0.0,
                noise: 0.0,
                hour: 0.0,
                sweeps: 0,
                phase: random.random(),
                track: Track::default(),
                alarms: Alarms::default(),
                warnings: Vec::new(),
                retractions: 0,
                random,
            });
        }
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.random.random_range(low..high)
    }

    /// As likely to be in one power of ten as in another.
    pub fn of_any_size(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    pub fn start(&mut self, runway_from: f64, runway_to: f64) {
        self.balance = self.between(runway_from, runway_to);
        self.sample(0.0);
    }

    pub fn add_job(&mut self, period: f64) {
        let (share, start) = (self.between(0.3, 0.99), self.between(0.0, period));
        self.job = Job { share, start, length: self.of_any_size(0.02, 8.0), period };
    }

    /// Its balance over its mean burn; or the days to its next job, if it cannot pay for that.
    pub fn runway(&self) -> f64 {
        let Job { start, length, period, .. } = self.job;
        let wait = (start + length - self.hour).rem_euclid(period);
        let needed = (self.burnt_by(self.hour + wait) - self.burnt_by(self.hour)) * self.load;
        let mean = self.balance / self.load;
        if needed > self.balance { mean.min(wait / 24.0) } else { mean }
    }

    fn burnt_by(&self, hour: f64) -> f64 {
        let Job { share, start, length, period } = self.job;
        let since = hour - start;
        let jobs = since.div_euclid(period) + (since.rem_euclid(period) / length).min(1.0);
        let rest = hour / 24.0 + self.wave * (TAU * (hour / 24.0 + self.phase)).sin() / TAU;
        share * jobs * period / 24.0 + (1.0 - share) * rest
    }

    /// The next sweep, up to 20 seconds late, finds `dip` missing from the balance.
    pub fn sweep_with_dip(&mut self, dip: f64) {
        let hour = self.phase + f64::from(self.sweeps) + self.between(0.0, 20.0 / 3600.0);
        let noise = 1.0 + self.noise * self.between(-1.0, 1.0);
        self.balance -= (self.burnt_by(hour) - self.burnt_by(self.hour)) * self.load * noise;
        (self.hour, self.sweeps) = (hour, self.sweeps + 1);
        self.sample(dip);
    }

    pub fn sweep(&mut self, times: u32) {
        (0..times).for_each(|_| self.sweep_with_dip(0.0));
    }

    pub fn sweep_between(&mut self, low: u32, high: u32) {
        let times = self.random.random_range(low..high);
        self.sweep(times);
    }

    pub fn sweep_until_dry(&mut self) {
        while self.balance > 0.0 {
            self.sweep(1);
        }
    }

    /// Until a job has run twice, it is either no rate or a runaway.
    pub fn forget_the_first_two_days(&mut self) {
        self.sweep(64);
        (self.alarms, self.warnings, self.retractions) = Default::default();
    }

    /// What up to three calls in flight hold, at three samples in ten.
    pub fn calls_in_flight(&mut self) -> f64 {
        let calls = if self.random.random_bool(0.3) { self.between(1.0, 4.0) } else { 0.0 };
        calls.floor() * CALL / self.cycles_per_day
    }

    fn sample(&mut self, dip: f64) {
        let now = (self.hour * 3600.0 * SECOND as f64) as u64;
        let cycles = |days: f64| (days * self.cycles_per_day) as u128;
        let reading = Reading {
            cycles: cycles(self.balance - dip + 1000.0),
            floor: cycles(1000.0),
            idle_per_day: cycles(0.005),
        };
        outlook::record(&mut self.track, now, reading);
        let someone = Principal::management_canister();
        let outlooks = [(someone, self.track.outlook.clone())];
        rows::review(&mut self.alarms, now, &outlooks, &[someone], &THRESHOLDS);
        let is_dry = rows::under(&self.alarms, 0).next().is_some();
        for row in self.alarms.rows.iter_mut().filter(|row| row.owed != 0) {
            match row.matter {
                Matter::Threshold(days) if row.stands => {
                    self.warnings.push((if is_dry { 0 } else { days }, self.hour));
                }
                _ => self.retractions += 1,
            }
            row.owed = 0;
        }
        rows::tidy(&mut self.alarms);
    }

    /// The thresholds whose rows the admin has.
    pub fn standing(&self) -> impl Iterator<Item = u32> {
        self.alarms.rows.iter().filter_map(|row| match row.matter {
            Matter::Threshold(days) => Some(days),
            Matter::Unreadable => None,
        })
    }

    #[track_caller]
    pub fn assert_estimate_within(&self, share: f64) {
        let burn = self.track.outlook.sample.unwrap().burn_per_day as f64;
        let estimate = burn / self.cycles_per_day / self.load;
        let Self { seed, hour, .. } = self;
        assert!((estimate - 1.0).abs() < share, "seed {seed}: {estimate} times the burn at {hour}");
    }

    /// Leaves out the notice that it is dry.
    #[track_caller]
    pub fn assert_warned_once(&self, thresholds: &[u32]) {
        let Self { seed, warnings, retractions, .. } = self;
        let warned: Vec<u32> =
            warnings.iter().map(|warning| warning.0).filter(|&days| days > 0).collect();
        assert_eq!((&warned[..], *retractions), (thresholds, 0), "seed {seed}: {warnings:?}");
    }
}
