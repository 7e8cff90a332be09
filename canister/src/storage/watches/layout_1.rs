//! The records of layout 1, each converted as it is read.

use candid::Principal;
use notify_types::Timestamp;
use serde::Deserialize;

use super::records::{self, Alarm, Matter, Outlook, Point, Row, Track, WatchedProject};
use crate::model::ProducerId;
use crate::model::time::{DAY, SECOND};

#[derive(Deserialize)]
pub struct Project {
    producer: ProducerId,
    id: String,
    number: u64,
    name: String,
    admins: Vec<Principal>,
    canisters: Vec<Principal>,
    billing_link: Option<String>,
    proxy: Option<Principal>,
    due_hour: u32,
    alarms: Alarms,
}

#[derive(Deserialize)]
pub struct OwnWatch {
    outlook: Outlook,
    history: History,
    alarms: Alarms,
}

/// It kept what was burnt between samples, and the last balance alone.
#[derive(Deserialize)]
pub struct History {
    #[serde(rename = "e")]
    end: Option<(Timestamp, u128)>,
    /// Seconds, and the cycles burnt in them unless a top-up hid that. Oldest first.
    #[serde(rename = "i")]
    intervals: Vec<(u32, Option<u128>)>,
}

/// Thresholds fired for a project, and its rows named the shortest canister alone.
#[derive(Deserialize)]
struct Alarms {
    #[serde(rename = "f")]
    fired: Vec<Fired>,
    #[serde(rename = "w")]
    warned: Vec<Principal>,
    #[serde(rename = "s")]
    shortest: Option<Principal>,
    #[serde(rename = "r")]
    failure_reported_at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Fired {
    #[serde(rename = "d")]
    days: u32,
    #[serde(rename = "a")]
    above_since: Option<Timestamp>,
}

impl From<Project> for WatchedProject {
    fn from(old: Project) -> Self {
        Self {
            alarms: old.alarms.converted(&old.admins),
            producer: old.producer,
            id: old.id,
            number: old.number,
            name: old.name,
            admins: old.admins,
            canisters: old.canisters,
            billing_link: old.billing_link,
            proxy: old.proxy,
            reserve: None,
            due_hour: old.due_hour,
            dry_at: None,
        }
    }
}

impl From<OwnWatch> for records::OwnWatch {
    fn from(OwnWatch { outlook, history, alarms }: OwnWatch) -> Self {
        Self { track: Track { outlook, history: history.into() }, alarms: alarms.converted(&[]) }
    }
}

impl From<History> for records::History {
    /// Works back from the last balance. An interval that a top-up hid burns at the mean rate.
    fn from(History { end, intervals }: History) -> Self {
        let Some((at, cycles)) = end else { return Self::default() };
        let known =
            intervals.iter().filter_map(|&(seconds, burnt)| Some((f64::from(seconds), burnt?)));
        let (seconds, burnt) =
            known.fold((0.0, 0.0), |sum, (seconds, burnt)| (sum.0 + seconds, sum.1 + burnt as f64));
        let mean = burnt / f64::max(seconds, 1.0);

        let mut point = Point { second: at / SECOND, cycles };
        let mut points = vec![point];
        for &(seconds, burnt) in intervals.iter().rev() {
            let burnt = burnt.unwrap_or((mean * f64::from(seconds)) as u128);
            point.second = point.second.saturating_sub(seconds.into());
            point.cycles = point.cycles.saturating_add(burnt);
            points.push(point);
        }
        points.reverse();
        Self { points, inferred: intervals.len(), rare_costs: Vec::new() }
    }
}

impl Alarms {
    fn converted(self, admins: &[Principal]) -> records::Alarms {
        let row = |matter, next_at| Row { matter, stands: true, owed: 0, outdated: false, next_at };
        let warnings = self.fired.iter().map(|fired| row(Matter::Threshold(fired.days), 0));
        let failure = self.failure_reported_at.map(|at| row(Matter::Unreadable, at + 7 * DAY));
        let raised = self.fired.iter().filter_map(|&Fired { days, above_since }| {
            Some(Alarm {
                canister: self.shortest?,
                days,
                announced: true,
                muffled: false,
                above_since,
                well_above_since: None,
            })
        });
        records::Alarms {
            raised: raised.collect(),
            rows: warnings.chain(failure).collect(),
            admins: if self.fired.is_empty() { admins.to_vec() } else { self.warned },
        }
    }
}
