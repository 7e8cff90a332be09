//! Decides who is warned about a project, and when a warning is taken back (rules 6.4 to 6.6).

use candid::Principal;
use notify_types::Timestamp;
use serde::{Deserialize, Serialize};

use super::outlook::Outlook;
use crate::model::time::DAY;

const REARM_AFTER: Timestamp = 7 * DAY;
const REPORT_FAILURE_AFTER: Timestamp = DAY;
const REPORT_FAILURE_EVERY: Timestamp = 7 * DAY;

pub type Outlooks = [(Principal, Outlook)];

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
struct Fired {
    #[serde(rename = "d")]
    days: u32,
    #[serde(rename = "a")]
    above_since: Option<Timestamp>,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq)]
pub struct Alarms {
    #[serde(rename = "f")]
    fired: Vec<Fired>,
    /// The admins who have had the standing warning.
    #[serde(rename = "w")]
    warned: Vec<Principal>,
    /// While a threshold is fired, the canister that last had the shortest runway. Only its top-up
    /// re-arms, or another's daily refill would undo the hysteresis.
    #[serde(rename = "s")]
    shortest: Option<Principal>,
    #[serde(rename = "r")]
    failure_reported_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Warn { days: u32, canister: Principal, admins: Vec<Principal> },
    Retract { days: u32 },
    ReportFailure { canisters: Vec<Principal> },
    RetractFailure,
}

impl Alarms {
    /// What to do, now that each of the project's canisters has been polled.
    pub fn review(
        &mut self,
        now: Timestamp,
        outlooks: &Outlooks,
        admins: &[Principal],
        thresholds: &[u32],
    ) -> Vec<Action> {
        let mut actions = Vec::new();
        let projections =
            outlooks.iter().filter_map(|(id, outlook)| Some((outlook.confirmed_dry_at(now)?, *id)));
        if let Some((dry_at, canister)) = projections.min() {
            let runway = dry_at.saturating_sub(now);
            let topped_up = outlooks
                .iter()
                .any(|(id, outlook)| Some(*id) == self.shortest && outlook.topped_up());
            actions = self.rearm(now, runway, topped_up, thresholds);
            actions.extend(self.fire(runway, canister, admins, thresholds));
            self.shortest = (!self.fired.is_empty()).then_some(canister);
        }
        actions.extend(self.review_failures(now, outlooks));
        actions
    }

    fn rearm(
        &mut self,
        now: Timestamp,
        runway: u64,
        topped_up: bool,
        thresholds: &[u32],
    ) -> Vec<Action> {
        let rearmed = self.fired.extract_if(.., |fired| {
            let threshold = length(fired.days);
            fired.above_since = (runway > threshold).then(|| fired.above_since.unwrap_or(now));
            (topped_up && runway >= threshold + threshold / 10)
                || fired.above_since.is_some_and(|since| now - since >= REARM_AFTER)
                || !thresholds.contains(&fired.days)
        });
        rearmed.map(|fired| Action::Retract { days: fired.days }).collect()
    }

    fn fire(
        &mut self,
        runway: u64,
        canister: Principal,
        admins: &[Principal],
        thresholds: &[u32],
    ) -> Option<Action> {
        let crossed = thresholds.iter().copied().filter(|&days| runway <= length(days));
        let lowest = crossed.clone().min()?;
        for days in crossed {
            if self.fired.iter().all(|fired| fired.days != days) {
                self.fired.push(Fired { days, above_since: None });
                if days == lowest {
                    self.warned.clear();
                }
            }
        }
        let unwarned: Vec<_> =
            admins.iter().copied().filter(|admin| !self.warned.contains(admin)).collect();
        self.warned = admins.to_vec();
        (!unwarned.is_empty()).then_some(Action::Warn { days: lowest, canister, admins: unwarned })
    }

    /// One row covers all the project's unreadable canisters, so a proxy that fails floods no inbox.
    fn review_failures(&mut self, now: Timestamp, outlooks: &Outlooks) -> Option<Action> {
        let (canisters, due_times): (Vec<_>, Vec<_>) = outlooks
            .iter()
            .filter_map(|(id, outlook)| {
                Some((*id, outlook.failure.as_ref()?.since + REPORT_FAILURE_AFTER))
            })
            .filter(|&(_, due)| due <= now)
            .unzip();
        let Some(latest_due) = due_times.into_iter().max() else {
            return self.failure_reported_at.take().map(|_| Action::RetractFailure);
        };
        if self
            .failure_reported_at
            .is_some_and(|at| latest_due <= at && now < at + REPORT_FAILURE_EVERY)
        {
            return None;
        }
        self.failure_reported_at = Some(now);
        Some(Action::ReportFailure { canisters })
    }
}

fn length(days: u32) -> u64 {
    u64::from(days) * DAY
}

#[cfg(test)]
mod tests;
