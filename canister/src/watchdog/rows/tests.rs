use super::*;
use crate::storage::watches::records::{Outlook, Sample};
use crate::watchdog::outlook::record_failure;
use crate::watchdog::status::Unread;

const ANN: Principal = Principal::from_slice(&[1]);
const BOB: Principal = Principal::from_slice(&[2]);

/// What an admin's inbox is sent.
#[derive(Debug, PartialEq)]
enum Sent {
    /// The threshold, the numbers of the canisters that are named, and who is told.
    Warning(u32, Vec<u8>, Vec<Principal>),
    /// How many canisters are unreadable.
    Failure(usize),
    TakenBack(Matter),
}

fn warning(days: u32, canisters: &[u8]) -> Sent {
    Sent::Warning(days, canisters.to_vec(), vec![ANN])
}

fn taken_back(days: u32) -> Sent {
    Sent::TakenBack(Matter::Threshold(days))
}

/// Canisters whose runways the test sets outright.
struct Project {
    now: Timestamp,
    alarms: Alarms,
    admins: Vec<Principal>,
    /// No row lands in this inbox.
    deaf: Option<Principal>,
    thresholds: Vec<u32>,
    outlooks: Vec<(Principal, Outlook)>,
    topped_up: Option<usize>,
}

impl Project {
    fn of(canisters: u8) -> Self {
        Self {
            now: 100 * DAY,
            alarms: Alarms::default(),
            admins: vec![ANN],
            deaf: None,
            thresholds: vec![30, 14, 3],
            outlooks: (0..canisters)
                .map(|n| (Principal::from_slice(&[n]), Outlook::default()))
                .collect(),
            topped_up: None,
        }
    }

    /// Sweeps `times` times. Runways are in days, and a canister whose runway is NaN cannot be read.
    fn sweep(&mut self, times: usize, runways: &[f64]) -> Vec<Sent> {
        (0..times).flat_map(|_| self.sweep_once(runways)).collect()
    }

    fn top_up(&mut self, canister: usize, runways: &[f64]) -> Vec<Sent> {
        self.topped_up = Some(canister);
        self.sweep_once(runways)
    }

    fn sweep_once(&mut self, runways: &[f64]) -> Vec<Sent> {
        self.now += HOUR;
        let (at, topped_up) = (self.now, self.topped_up.take());
        for (index, ((_, outlook), days)) in self.outlooks.iter_mut().zip(runways).enumerate() {
            if days.is_nan() {
                record_failure(outlook, at, Unread { cause: "gone".into(), dry: false });
                continue;
            }
            let (dry_at, topped_up) = (at + (days * DAY as f64) as u64, topped_up == Some(index));
            let sample =
                Sample { at, cycles: 1, burn_per_day: 1, dry_at, dry_at_if_dip: None, topped_up };
            *outlook = Outlook { sample: Some(sample), failure: None };
        }
        review(&mut self.alarms, at, &self.outlooks, &self.admins, &self.thresholds);

        let deaf = set_of(&self.admins, |&admin| Some(admin) == self.deaf);
        let owed = self.alarms.rows.iter().filter(|row| row.owed & !deaf != 0);
        let sent = owed.map(|row| match row.matter {
            matter if !row.stands => Sent::TakenBack(matter),
            Matter::Unreadable => Sent::Failure(unreadable(&self.outlooks, at).count()),
            Matter::Threshold(days) => {
                let named = under(&self.alarms, days).map(|id| id.as_slice()[0]);
                let told = self
                    .admins
                    .iter()
                    .enumerate()
                    .filter(|(bit, _)| (row.owed & !deaf) >> bit & 1 == 1);
                Sent::Warning(days, named.collect(), told.map(|(_, admin)| *admin).collect())
            }
        });
        let sent = sent.collect();
        self.alarms.rows.iter_mut().for_each(|row| row.owed &= deaf);
        tidy(&mut self.alarms);
        sent
    }
}

#[test]
fn each_threshold_warns_once_and_so_does_running_dry() {
    let mut project = Project::of(1);
    assert_eq!(project.sweep(5, &[31.0]), []);
    for (runway, days) in [(29.9, 30), (13.9, 14), (2.9, 3), (0.0, 3)] {
        assert_eq!(project.sweep(400, &[runway]), [warning(days, &[0])]);
    }
    assert_eq!(project.top_up(0, &[90.0]), [30, 14, 3].map(taken_back));
    assert_eq!(project.alarms, Alarms::default());
}

#[test]
fn of_several_crossed_at_once_the_lowest_is_sent_and_a_top_up_brings_no_other() {
    let mut project = Project::of(1);
    assert_eq!(project.sweep(1, &[2.0]), [warning(3, &[0])]);
    assert_eq!(project.top_up(0, &[10.0]), [taken_back(3)]);
    assert_eq!(project.sweep(400, &[10.0]), []);
}

#[test]
fn a_disproved_warning_gives_way_to_the_one_that_is_true() {
    let mut project = Project::of(1);
    project.sweep(1, &[2.0]);
    assert_eq!(project.sweep(8, &[25.0]), []);
    assert_eq!(project.sweep(1, &[25.0]), [taken_back(3), warning(30, &[0])]);
}

#[test]
fn a_top_up_rearms_only_a_tenth_above_the_threshold() {
    let mut project = Project::of(1);
    project.sweep(1, &[29.0]);
    assert_eq!(project.top_up(0, &[32.9]), []);
    assert_eq!(project.sweep(5, &[29.0]), []);
    assert_eq!(project.top_up(0, &[33.1]), [taken_back(30)]);
    assert_eq!(project.sweep(5, &[29.0]), [warning(30, &[0])]);
}

#[test]
fn after_a_narrow_top_up_the_lowest_threshold_waits_until_the_top_ups_have_stopped() {
    let mut project = Project::of(1);
    project.sweep(1, &[2.6]);
    assert_eq!(project.top_up(0, &[3.6]), [taken_back(3)]);
    for _ in 0..5 {
        assert_eq!((project.sweep(23, &[2.6]), project.top_up(0, &[3.6])), (vec![], vec![]));
    }
    assert_eq!(project.sweep(5, &[1.7]), [warning(3, &[0])]);
}

#[test]
fn just_above_the_threshold_it_takes_seven_unbroken_days() {
    let mut project = Project::of(1);
    project.sweep(1, &[29.0]);
    assert_eq!(project.sweep(100, &[30.5]), []);
    assert_eq!(project.sweep(2, &[29.0]), []);
    assert_eq!(project.sweep(168, &[30.5]), []);
    assert_eq!(project.sweep(1, &[30.5]), [taken_back(30)]);
}

#[test]
fn each_canister_is_named_when_it_crosses_and_until_it_is_topped_up() {
    let mut project = Project::of(3);
    assert_eq!(project.sweep(5, &[4.0, 4.2, 90.0]), [warning(14, &[0, 1])]);
    assert_eq!(project.sweep(5, &[2.9, 3.1, 90.0]), [warning(3, &[0])]);
    assert_eq!(project.sweep(9, &[2.7, 2.9, 90.0]), [warning(3, &[0, 1])]);
    assert_eq!(project.top_up(2, &[2.5, 2.7, 99.0]), []);
    assert_eq!(project.top_up(0, &[90.0, 2.5, 99.0]), [taken_back(14), warning(3, &[1])]);
    assert_eq!(project.sweep(24, &[90.0, 0.0, 99.0]), [warning(3, &[1])]);
}

#[test]
fn a_hundred_canisters_that_cross_by_the_hour_are_all_named_in_a_few_rows() {
    for (days, most_rows, pause) in [(30, 7, 24), (3, 19, 6)] {
        let mut project = Project::of(100);
        project.thresholds = vec![days];
        let (mut rows, mut named) = (0, 0);
        for hour in 0..130 {
            let runway = |n| f64::from(days) + if n <= hour { -0.5 } else { 0.2 };
            if let [Sent::Warning(_, canisters, _)] =
                &project.sweep(1, &Vec::from_iter((0..100).map(runway)))[..]
            {
                (rows, named) = (rows + 1, canisters.len());
            }
            assert!(named + pause > hour.min(99), "{named} are named at hour {hour}");
        }
        assert!(rows <= most_rows && named == 100, "{rows} rows name {named}");
    }
}

#[test]
fn an_admin_gets_the_standing_warning_when_added_or_when_it_can_first_land() {
    let mut project = Project::of(1);
    project.sweep(1, &[20.0]);
    project.sweep(1, &[10.0]);
    project.admins = vec![BOB, ANN];
    assert_eq!(project.sweep(5, &[10.0]), [Sent::Warning(14, vec![0], vec![BOB])]);
    project.deaf = Some(BOB);
    assert_eq!(project.sweep(5, &[2.0]), [warning(3, &[0])]);
    (project.admins, project.deaf) = (vec![ANN, BOB], None);
    assert_eq!(project.sweep(5, &[2.0]), [Sent::Warning(3, vec![0], vec![BOB])]);
}

#[test]
fn new_thresholds_replace_the_old_warning_unless_a_lower_one_stands() {
    let mut project = Project::of(1);
    project.sweep(1, &[10.0]);
    project.thresholds = vec![30, 20, 14];
    assert_eq!(project.sweep(1, &[10.0]), []);
    project.thresholds = vec![30, 20, 12];
    assert_eq!(project.sweep(1, &[10.0]), [taken_back(14), warning(12, &[0])]);
    project.thresholds = vec![];
    assert_eq!(project.sweep(1, &[0.0]), [taken_back(12)]);
}

#[test]
fn failure_is_reported_after_a_day_then_weekly_and_taken_back_on_recovery() {
    let mut project = Project::of(2);
    let one_fails = [f64::NAN, 500.0];
    assert_eq!(project.sweep(24, &one_fails), []);
    assert_eq!(project.sweep(1, &one_fails), [Sent::Failure(1)]);
    assert_eq!(project.sweep(167, &one_fails), []);
    assert_eq!(project.sweep(1, &one_fails), [Sent::Failure(1)]);
    assert_eq!(project.sweep(25, &[f64::NAN; 2]), [Sent::Failure(2)]);
    assert_eq!(project.sweep(3, &[500.0; 2]), [Sent::TakenBack(Matter::Unreadable)]);
}

#[test]
fn one_good_poll_restarts_the_day_of_failures() {
    let mut project = Project::of(1);
    for _ in 0..3 {
        assert_eq!((project.sweep(24, &[f64::NAN]), project.sweep(1, &[500.0])), (vec![], vec![]));
    }
}
