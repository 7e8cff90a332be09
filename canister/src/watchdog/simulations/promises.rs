//! The promises of rule 6.3. Each holds for every one of 100 canisters.

use rand::Rng;

use super::canister::{Job, Simulation, THRESHOLDS};

fn each(play: impl FnMut(&mut Simulation)) {
    Simulation::each(0..100, play);
}

#[test]
fn under_even_burn_a_warning_comes_within_three_sweeps_of_the_crossing() {
    each(|canister| {
        canister.noise = 0.002;
        canister.start(20.0, 40.0);
        let runway = canister.balance;
        canister.sweep_until_dry();
        canister.sweep(2);
        canister.assert_warned_once(&THRESHOLDS);
        assert_eq!(canister.warnings.len(), 4, "it is said once to be dry");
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
    each(|canister| {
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
    each(|canister| {
        canister.noise = 0.05;
        canister.add_job(24.0);
        canister.start(35.0, 65.0);
        canister.forget_the_first_two_days();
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
    for threshold in THRESHOLDS {
        each(|canister| {
            canister.noise = 0.05;
            if canister.seed % 2 == 0 {
                // Not in the hour of the top-up, which would hide it.
                let (share, start) = (canister.between(0.1, 0.9), canister.between(4.0, 12.0));
                canister.job = Job { share, start: start + 16.0, length: 2.0, period: 24.0 };
            }
            let level = f64::from(threshold) + canister.between(0.1, 0.9);
            canister.start(level + 2.6, level + 2.61);
            canister.forget_the_first_two_days();
            for _ in 0..20 {
                canister.balance = level;
                canister.sweep(24);
            }
            canister.warnings.retain(|warning| warning.0 <= threshold);
            assert_eq!(
                canister.warnings.len(),
                1,
                "seed {}: {:?}",
                canister.seed,
                canister.warnings
            );

            canister.sweep(2 * 24 + 12);
            assert!(canister.standing().any(|days| days == threshold), "seed {}", canister.seed);
        });
    }
}

#[test]
fn a_dip_that_the_next_sample_undoes_warns_no_one() {
    each(|canister| {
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
    each(|canister| {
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
fn a_passing_reading_takes_no_warning_back() {
    each(|canister| {
        canister.start(27.0, 29.0);
        canister.sweep_between(5, 24);
        for _ in 0..15 {
            let sign = if canister.random.random() { 1.0 } else { -1.0 };
            let error = sign * canister.of_any_size(0.001, 1000.0);
            canister.sweep_with_dip(error);
            canister.sweep_between(8, 14);
        }
        canister.assert_warned_once(&[30]);
    });
}

#[test]
fn a_reading_that_is_too_high_moves_no_estimate() {
    each(|canister| {
        canister.cycles_per_day = 3.55e9;
        canister.start(97.0, 98.0);
        canister.sweep_between(3, 200);
        for _ in 0..4 {
            for _ in 0..canister.random.random_range(1..=5) {
                canister.sweep_with_dip(-70.0 / 3.55);
            }
            for _ in 0..canister.random.random_range(8..200) {
                canister.sweep(1);
                canister.assert_estimate_within(0.02);
            }
        }
        canister.assert_warned_once(&[]);
    });
}

#[test]
fn one_step_down_is_not_a_rate() {
    each(|canister| {
        canister.noise = 0.02;
        canister.start(590.0, 600.0);
        canister.sweep_between(4, 300);
        // It may straddle a sample.
        let (payment, first_part) =
            (canister.of_any_size(0.2, 500.0), canister.between(0.0, 2.0).min(1.0));
        for part in [first_part, 1.0 - first_part] {
            canister.balance -= payment * part;
            canister.sweep(1);
        }
        for _ in 0..24 * 9 {
            canister.sweep(1);
            canister.assert_estimate_within(0.2);
        }
        canister.assert_warned_once(&[]);
    });
}

#[test]
fn a_cost_that_comes_every_week_or_month_is_a_rate_from_its_second_time() {
    for days in [7.0, 30.0] {
        each(|canister| {
            canister.job = Job {
                share: 0.9,
                start: canister.between(5.0, 100.0),
                length: 0.1,
                period: 24.0 * days,
            };
            canister.start(200.0, 210.0);
            canister.sweep(24 * days as u32 + 110);
            for _ in 0..24 * days as u32 / 6 {
                canister.sweep(7);
                canister.assert_estimate_within(0.1);
            }
        });
    }
}

#[test]
fn a_runaway_warns_within_three_sweeps_with_a_date_from_its_own_burn() {
    each(|canister| {
        canister.noise = 0.02;
        canister.start(300.0, 400.0);
        canister.sweep_between(4, 300);
        canister.load = canister.of_any_size(15.0, 300.0);
        canister.sweep(3);
        let lowest =
            THRESHOLDS.into_iter().rfind(|&days| canister.runway() < 0.97 * f64::from(days));
        assert!(canister.standing().any(|days| Some(days) <= lowest), "seed {}", canister.seed);
        while canister.balance > 0.0 {
            canister.assert_estimate_within(0.05);
            canister.sweep(1);
        }
        assert_eq!(canister.retractions, 0);
    });
}

#[test]
fn when_a_runaway_ends_its_warning_is_taken_back_within_a_day() {
    each(|canister| {
        canister.noise = 0.02;
        canister.start(600.0, 700.0);
        canister.sweep_between(4, 300);
        canister.load = 50.0;
        let hours = canister.of_any_size(3.0, 240.0);
        canister.sweep(hours as u32);
        assert!(canister.standing().next().is_some(), "seed {}", canister.seed);
        canister.load = 1.0;
        canister.sweep(24);
        assert_eq!(canister.standing().next(), None, "seed {} after {hours}", canister.seed);
    });
}

#[test]
fn calls_in_flight_at_many_samples_do_not_read_as_burn() {
    each(|canister| {
        canister.cycles_per_day = canister.of_any_size(1e10, 5e12);
        canister.start(100.0, 101.0);
        for _ in 0..24 * 10 {
            let dip = canister.calls_in_flight();
            canister.sweep_with_dip(dip);
        }
        canister.sweep(1);
        canister.assert_estimate_within(0.25);
    });
}

#[test]
fn after_burn_rises_tenfold_each_warning_comes_within_four_sweeps() {
    each(|canister| {
        canister.noise = 0.002;
        canister.start(50.0, 400.0);
        canister.sweep_between(3, 300);
        canister.load = 10.0;
        let (rise, runway) = (canister.hour, canister.balance / 10.0);
        canister.sweep_until_dry();
        for threshold in THRESHOLDS {
            let due = rise + (runway - f64::from(threshold)).max(0.0) * 24.0;
            let (_, hour) =
                canister.warnings.iter().find(|warning| warning.0 <= threshold).unwrap();
            assert!(
                hour - due <= 4.0,
                "seed {}: {threshold} days, {} hours late",
                canister.seed,
                hour - due
            );
        }
        assert_eq!(canister.retractions, 0);
    });
}
