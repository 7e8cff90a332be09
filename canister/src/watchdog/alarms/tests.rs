use super::super::history::History;
use super::super::status::{Reading, Unread};
use super::*;
use crate::model::time::HOUR;

const ANN: Principal = Principal::from_slice(&[1]);
const BOB: Principal = Principal::from_slice(&[2]);
const CANISTERS: [Principal; 2] = [Principal::from_slice(&[3]), Principal::from_slice(&[4])];

/// Two canisters whose runways the test sets outright, through their idle burn.
struct Project {
    now: Timestamp,
    alarms: Alarms,
    admins: Vec<Principal>,
    thresholds: Vec<u32>,
    outlooks: Vec<(Principal, Outlook)>,
    histories: [History; 2],
    balances: [u128; 2],
}

impl Project {
    fn new() -> Self {
        Self {
            now: 0,
            alarms: Alarms::default(),
            admins: vec![ANN],
            thresholds: vec![30, 14, 3],
            outlooks: CANISTERS.map(|id| (id, Outlook::default())).to_vec(),
            histories: Default::default(),
            balances: [1 << 60; 2],
        }
    }

    /// Sweeps `times` times. A canister without a runway, in days, cannot be read.
    fn sweep(&mut self, times: usize, runways: [Option<f64>; 2]) -> Vec<Action> {
        let mut actions = Vec::new();
        for _ in 0..times {
            self.now += HOUR;
            for (index, runway) in runways.into_iter().enumerate() {
                let outlook = &mut self.outlooks[index].1;
                let reading = |days| Reading {
                    cycles: self.balances[index],
                    spendable: (days * 1000.0) as u128,
                    idle_per_day: 1000,
                };
                match runway.map(reading) {
                    Some(reading) => outlook.record(&mut self.histories[index], self.now, reading),
                    None => outlook
                        .record_failure(self.now, Unread { cause: "gone".into(), dry: false }),
                }
            }
            actions.extend(self.alarms.review(
                self.now,
                &self.outlooks,
                &self.admins,
                &self.thresholds,
            ));
        }
        actions
    }

    fn stay_at(&mut self, days: f64, sweeps: usize) -> Vec<Action> {
        self.sweep(sweeps, [Some(days), Some(500.0)])
    }

    fn top_up_to(&mut self, days: f64) -> Vec<Action> {
        self.balances[0] += 1 << 50;
        self.stay_at(days, 1)
    }
}

fn warn(days: u32, admins: &[Principal]) -> Action {
    Action::Warn { days, canister: CANISTERS[0], admins: admins.to_vec() }
}

#[test]
fn each_threshold_warns_once() {
    let mut project = Project::new();
    assert_eq!(project.stay_at(31.0, 5), []);
    for days in [30, 14, 3] {
        assert_eq!(project.stay_at(f64::from(days) - 0.1, 400), [warn(days, &[ANN])]);
    }
}

#[test]
fn of_several_crossed_at_once_the_lowest_is_sent_and_all_are_fired() {
    let mut project = Project::new();
    assert_eq!(project.stay_at(2.0, 1), [warn(3, &[ANN])]);
    assert_eq!(project.top_up_to(10.0), [Action::Retract { days: 3 }]);
    assert_eq!(project.stay_at(10.0, 400), []);
}

#[test]
fn a_top_up_rearms_only_a_tenth_above_the_threshold() {
    let mut project = Project::new();
    project.stay_at(29.0, 1);
    assert_eq!(project.top_up_to(32.9), []);
    assert_eq!(project.stay_at(29.0, 5), []);
    assert_eq!(project.top_up_to(33.0), [Action::Retract { days: 30 }]);
    assert_eq!(project.stay_at(29.0, 5), [warn(30, &[ANN])]);
}

#[test]
fn without_a_top_up_it_takes_seven_unbroken_days_above() {
    let mut project = Project::new();
    project.stay_at(29.0, 1);
    assert_eq!(project.stay_at(90.0, 100), []);
    assert_eq!(project.stay_at(29.0, 2), []);
    assert_eq!(project.stay_at(30.5, 168), []);
    assert_eq!(project.stay_at(30.5, 1), [Action::Retract { days: 30 }]);
}

#[test]
fn a_top_up_of_another_canister_rearms_nothing() {
    let mut project = Project::new();
    project.stay_at(29.0, 1);
    project.balances[1] += 1 << 50;
    assert_eq!(project.stay_at(40.0, 5), []);
}

#[test]
fn with_two_canisters_low_the_second_top_up_rearms() {
    let mut project = Project::new();
    project.sweep(1, [Some(20.0), Some(25.0)]);
    project.balances[0] += 1 << 50;
    assert_eq!(project.sweep(3, [Some(90.0), Some(25.0)]), []);
    project.balances[1] += 1 << 50;
    assert_eq!(project.sweep(1, [Some(90.0), Some(90.0)]), [Action::Retract { days: 30 }]);
}

#[test]
fn an_admin_added_later_gets_the_standing_warning() {
    let mut project = Project::new();
    project.stay_at(10.0, 1);
    project.admins.push(BOB);
    assert_eq!(project.stay_at(10.0, 5), [warn(14, &[BOB])]);
    assert_eq!(project.stay_at(2.0, 5), [warn(3, &[ANN, BOB])]);
}

#[test]
fn new_thresholds_replace_the_old_warning_unless_a_lower_one_stands() {
    let mut project = Project::new();
    project.stay_at(10.0, 1);
    project.thresholds = vec![30, 20, 14];
    assert_eq!(project.stay_at(10.0, 1), []);
    project.thresholds = vec![30, 20, 12];
    assert_eq!(project.stay_at(10.0, 1), [Action::Retract { days: 14 }, warn(12, &[ANN])]);
}

#[test]
fn failure_is_reported_after_a_day_then_weekly_and_retracted_on_recovery() {
    let mut project = Project::new();
    let report = |count: usize| [Action::ReportFailure { canisters: CANISTERS[..count].to_vec() }];
    assert_eq!(project.sweep(24, [None, Some(500.0)]), []);
    assert_eq!(project.sweep(1, [None, Some(500.0)]), report(1));
    assert_eq!(project.sweep(167, [None, Some(500.0)]), []);
    assert_eq!(project.sweep(1, [None, Some(500.0)]), report(1));
    assert_eq!(project.sweep(25, [None, None]), report(2));
    assert_eq!(project.stay_at(500.0, 3), [Action::RetractFailure]);
}

#[test]
fn one_good_poll_restarts_the_day_of_failures() {
    let mut project = Project::new();
    for _ in 0..3 {
        assert_eq!(project.sweep(24, [None, Some(500.0)]), []);
        assert_eq!(project.stay_at(500.0, 1), []);
    }
}
