//! How often warnings are late or false, over shapes of burn and their mixtures. docs/watchdog.md
//! has the table that `--nocapture` prints.

use rand::Rng;

use super::canister::{Simulation, THRESHOLDS};

const SEEDS: u64 = 200;

/// Something about a canister, other than even burn.
#[derive(Clone, Copy, PartialEq)]
enum Trait {
    BusyDays,
    NightlyJob,
    WeeklyJob,
    CallsInFlight,
    HighReadings,
    OnePayment,
    Runaway,
    TopUps,
}
use Trait::*;

#[derive(Default)]
struct Tally {
    crossings: u32,
    /// No warning stood three sweeps after true runway was a tenth under the threshold.
    late: u32,
    /// Nor did one a day later.
    day_late: u32,
    /// It ran dry with no warning of the lowest threshold before.
    missed: u32,
    warnings: u32,
    /// Sent while true runway was over a quarter and a day above the threshold.
    wrong: u32,
    /// Still wrong, and still there, a day later.
    lasting: u32,
}

fn is_wrong(canister: &Simulation, days: u32) -> bool {
    canister.runway() > 1.25 * f64::from(days) + 1.0
}

/// Watches a canister from its first hour until it is dry. Its true runway is its balance over the
/// mean of the burn that it has at that moment.
fn play(canister: &mut Simulation, traits: &[Trait], tally: &mut Tally) {
    let has = |wanted| traits.contains(&wanted);
    canister.cycles_per_day = canister.of_any_size(3e9, 1e13);
    canister.noise = canister.between(0.0, 0.3);
    canister.wave = if has(BusyDays) { canister.between(0.5, 1.0) } else { 0.0 };
    if has(NightlyJob) || has(WeeklyJob) {
        canister.add_job(if has(NightlyJob) { 24.0 } else { 168.0 });
    }
    canister.start(45.0, 70.0);
    let [pays_at, runs_away_at] = [(); 2].map(|()| canister.random.random_range(4..24 * 30));

    // Sweeps since true runway was a tenth under each threshold, and the false warnings so far.
    let (mut under, mut wrong) = ([0; 3], Vec::new());
    for sweep in 0.. {
        if has(OnePayment) && sweep == pays_at {
            canister.balance *= canister.between(0.7, 0.95);
        }
        if has(Runaway) && sweep == runs_away_at {
            canister.load = canister.between(3.0, 10.0);
        }
        if has(TopUps) && sweep < 24 * 40 && canister.random.random_bool(0.01) {
            canister.balance += canister.of_any_size(0.1, 5.0);
        }
        let mut error = if has(CallsInFlight) { canister.calls_in_flight() } else { 0.0 };
        if has(HighReadings) && canister.random.random_bool(0.01) {
            error -= canister.of_any_size(1e10, 1e12) / canister.cycles_per_day;
        }
        let before = canister.warnings.len();
        canister.sweep_with_dip(error);
        if canister.balance <= 0.0 {
            let warned =
                canister.warnings[..before].iter().any(|warning| warning.0 <= THRESHOLDS[2]);
            tally.missed += u32::from(!warned);
            return;
        }

        for &(days, _) in &canister.warnings[before..] {
            tally.warnings += 1;
            if is_wrong(canister, days) {
                tally.wrong += 1;
                wrong.push((days, sweep + 24));
            }
        }
        for &(days, _) in wrong.iter().filter(|&&(_, due)| due == sweep) {
            let stands = canister.standing().any(|standing| standing == days);
            tally.lasting += u32::from(stands && is_wrong(canister, days));
        }
        for (sweeps, days) in under.iter_mut().zip(THRESHOLDS) {
            *sweeps = if canister.runway() < 0.9 * f64::from(days) { *sweeps + 1 } else { 0 };
            tally.day_late +=
                u32::from(*sweeps == 27 && canister.standing().all(|standing| standing > days));
            if *sweeps == 3 {
                tally.crossings += 1;
                tally.late += u32::from(canister.standing().all(|standing| standing > days));
            }
        }
    }
}

/// Each canister has each of `traits` with this chance. The most allowed are percentages.
fn survey(name: &str, traits: &[Trait], chance: f64, most_late: f64, most_wrong: f64) {
    let mut tally = Tally::default();
    Simulation::each(0..SEEDS, |canister| {
        let own: Vec<_> =
            traits.iter().copied().filter(|_| canister.random.random_bool(chance)).collect();
        play(canister, &own, &mut tally);
    });
    let Tally { crossings, late, day_late, missed, warnings, wrong, lasting } = tally;
    let percent = |part, whole| 100.0 * f64::from(part) / f64::from(whole);
    let [late, wrong, lasting] =
        [percent(late, crossings), percent(wrong, warnings), percent(lasting, warnings)];
    let day_late = percent(day_late, crossings);
    println!("| {name} | {late:.1}% | {day_late:.1}% | {missed} | {wrong:.1}% | {lasting:.1}% |");
    assert!(late <= most_late && wrong <= most_wrong, "{name}");
}

#[test]
fn steady_shapes() {
    survey("Even burn", &[], 1.0, 0.0, 0.0);
    survey("Busy days and quiet nights", &[BusyDays], 1.0, 1.0, 9.0);
    survey("A nightly job", &[NightlyJob], 1.0, 1.0, 11.0);
    survey("A weekly job", &[WeeklyJob], 1.0, 2.0, 12.0);
}

#[test]
fn disturbances() {
    survey("Calls in flight", &[CallsInFlight], 1.0, 1.0, 5.0);
    survey("High readings", &[HighReadings], 1.0, 1.0, 1.0);
    survey("One payment", &[OnePayment], 1.0, 0.0, 0.0);
    survey("A lasting rise", &[Runaway], 1.0, 1.0, 1.0);
    survey("Top-ups", &[TopUps], 1.0, 0.0, 0.0);
}

#[test]
fn mixtures() {
    let all =
        [BusyDays, NightlyJob, WeeklyJob, CallsInFlight, HighReadings, OnePayment, Runaway, TopUps];
    survey("Mixtures", &all, 1.0 / 3.0, 13.0, 14.0);
}
