use candid::Principal;
use proptest::prelude::*;

use super::*;
use crate::storage::Store;
use crate::storage::watches::records::RareCost;
use crate::watchdog::status::CAUSE_BYTES;

const T: Cycles = 1_000_000_000_000;

fn reading(cycles: Cycles, idle_per_day: Cycles) -> Reading {
    Reading { cycles, floor: 0, idle_per_day }
}

/// Hourly samples of a canister that can spend its whole balance.
fn sampled(balances: impl IntoIterator<Item = Cycles>, idle_per_day: Cycles) -> Track {
    let mut track = Track::default();
    for (hour, cycles) in (0..).zip(balances) {
        record(&mut track, hour * HOUR, reading(cycles, idle_per_day));
    }
    track
}

/// Balances and the result are in T.
fn hourly_burn(balances: &[Cycles]) -> Cycles {
    let track = sampled(balances.iter().map(|balance| balance * T), 0);
    (track.outlook.sample.unwrap().burn_per_day + T) / 24 / T
}

fn unread(dry: bool) -> Unread {
    Unread { cause: "no".into(), dry }
}

#[test]
fn idle_burn_serves_for_the_first_samples_and_is_the_floor() {
    assert_eq!(confirmed_dry_at(&sampled([1000], 100).outlook, 0), Some(10 * DAY));
    assert_eq!(dry_at(&sampled([9000, 1000], 100).outlook), Some(HOUR + 10 * DAY));
    assert_eq!(dry_at(&sampled([1002, 1001, 1000], 100).outlook), Some(2 * HOUR + 10 * DAY));
}

#[test]
fn a_top_up_is_not_read_as_zero_burn() {
    assert_eq!(hourly_burn(&[110, 100, 90, 500]), 10);
    assert_eq!(hourly_burn(&[100, 90, 500, 490]), 10);
    assert_eq!(hourly_burn(&[100, 90, 80, 85]), 10);
}

#[test]
fn a_passing_reading_is_undone_whether_low_or_high() {
    for balances in [&[100, 90, 20, 70][..], &[100, 20, 80], &[100, 90, 900, 70], &[100, 900, 80]] {
        assert_eq!(hourly_burn(balances), 10, "{balances:?}");
    }
}

#[test]
fn two_steep_falls_are_no_rate_and_the_third_sets_it() {
    let start = [1000, 999, 998, 997, 996];
    assert_eq!(hourly_burn(&[&start[..], &[950, 850]].concat()), 1);
    assert_eq!(hourly_burn(&[&start[..], &[950, 850, 750]].concat()), 100);
    assert_eq!(hourly_burn(&[&start[..], &[950, 850, 750, 749]].concat()), 1);
}

#[test]
fn a_canister_that_burns_nothing_is_never_dry() {
    let track = sampled([0, 0, 0], 0);
    assert_eq!((dry_at(&track.outlook), confirmed_dry_at(&track.outlook, 0)), (None, Some(NEVER)));
}

#[test]
fn balances_past_64_bits_project_as_small_ones_do() {
    for unit in [1, 1 << 64, 1 << 100] {
        let date = dry_at(&sampled([242, 241, 240].map(|n| n * unit), 0).outlook).unwrap();
        assert!(date.abs_diff(2 * HOUR + 10 * DAY) <= SECOND);
    }
}

#[test]
fn a_second_sample_at_the_same_instant_shows_but_confirms_nothing() {
    let mut track = Track::default();
    for cycles in [1000, 100, 100] {
        record(&mut track, 0, reading(cycles, 100));
    }
    assert_eq!(dry_at(&track.outlook), Some(DAY));
    assert_eq!(confirmed_dry_at(&track.outlook, 0), Some(10 * DAY));
}

#[test]
fn a_gap_in_the_samples_counts_for_its_length() {
    let mut track = sampled([1000 * T, 999 * T], 0);
    record(&mut track, 241 * HOUR, reading(759 * T, 0));
    assert_eq!(track.outlook.sample.unwrap().burn_per_day, 24 * T);
}

#[test]
fn an_unreadable_canister_is_projected_from_its_last_sample() {
    let mut outlook = sampled([2401, 240], 24).outlook;
    record_failure(&mut outlook, 2 * HOUR, unread(false));
    assert_eq!(confirmed_dry_at(&outlook, 2 * HOUR), Some(HOUR + 100 * DAY));
    record_failure(&mut outlook, 3 * HOUR, unread(false));
    assert_eq!(confirmed_dry_at(&outlook, 3 * HOUR), Some(HOUR + 10 * DAY));
    assert_eq!(outlook.failure.unwrap().since, 2 * HOUR);
}

#[test]
fn an_out_of_cycles_reject_is_dry_until_a_reading_shows_a_top_up() {
    let mut track = Track::default();
    record_failure(&mut track.outlook, HOUR, unread(true));
    record_failure(&mut track.outlook, 2 * HOUR, unread(false));
    assert_eq!(confirmed_dry_at(&track.outlook, 2 * HOUR), Some(HOUR));
    record(&mut track, DAY, reading(9, 1));
    assert_eq!(confirmed_dry_at(&track.outlook, DAY), Some(10 * DAY));
    assert!(is_topped_up(&track.outlook));
}

#[test]
fn a_week_of_balances_is_kept_as_it_was_read() {
    let balance = |hour: u64| 1000 * T - Cycles::from(hour * hour % 97) * T;
    let expected = (232..=400).map(|hour| Balance { at: hour * HOUR, cycles: balance(hour) });
    assert_eq!(week_of_balances(&sampled((0..=400).map(balance), 1)), Vec::from_iter(expected));
}

#[test]
fn the_largest_track_is_within_its_bound() {
    let mut store = Store::open(Default::default()).unwrap();
    store.watches.make_room(&store.regions);
    for step in 0..200 {
        let (at, cycles) = ((1 << 62) + step * HOUR, u128::MAX - (u128::from(step % 2) << 126));
        store.watches.update_track(1, Principal::anonymous(), |track| {
            record(track, at, reading(cycles, u128::MAX));
            track.history.rare_costs =
                vec![RareCost { second: 1 << 40, cycles, period: Some(1 << 40) }; 4];
            let unread = Unread { cause: "x".repeat(CAUSE_BYTES), dry: true };
            record_failure(&mut track.outlook, at, unread);
        });
    }
    assert_eq!(store.watches.summary.get().unreadable, 1);
}

proptest! {
    #[test]
    fn no_balances_overflow_or_outgrow_the_history(
        samples in prop::collection::vec((0..40u64, any::<u128>(), 0..128u8, any::<bool>()), 1..250),
    ) {
        let (mut track, mut at) = (Track::default(), 0);
        for (wait, number, shift, is_free) in samples {
            at += wait.pow(3) * SECOND * if wait == 39 { 100 } else { 1 };
            let idle_per_day = if is_free { 0 } else { number.reverse_bits() >> shift };
            record(&mut track, at, reading(number >> shift, idle_per_day));
            let sample = track.outlook.sample.unwrap();
            prop_assert!(sample.dry_at >= at && sample.dry_at_if_dip >= Some(sample.dry_at));
            prop_assert!(track.history.points.len() <= MOST_POINTS);
        }
    }
}
