//! When one canister's alarm for one threshold is raised, and when it is taken back (rule 6.5).

use candid::Principal;
use notify_types::Timestamp;

use super::outlook::{self, confirmed_dry_at, is_topped_up};
use crate::model::time::{DAY, HOUR};
use crate::storage::watches::records::{Alarm, Outlook};

/// The threshold of a canister that is dry.
pub const DRY: u32 = 0;
/// More than a daily top-up moves runway.
const DAILY_SWING: u64 = 30 * HOUR;
/// Longer than any reading that is passing.
const DISPROVED_AFTER: u64 = 8 * HOUR;
const OUTLIVED_AFTER: u64 = 7 * DAY;

pub type Outlooks = [(Principal, Outlook)];

/// The alarms that follow from `old` now, by canister and then highest threshold first.
/// `thresholds` are highest first.
pub fn update(
    old: &[Alarm],
    now: Timestamp,
    outlooks: &Outlooks,
    thresholds: &[u32],
) -> Vec<Alarm> {
    let levels = thresholds.iter().copied().chain((!thresholds.is_empty()).then_some(DRY));
    let mut alarms = Vec::new();
    for (canister, outlook) in outlooks {
        let Some(dry_at) = confirmed_dry_at(outlook, now) else { continue };
        let (runway, topped_up) = (dry_at.saturating_sub(now), is_topped_up(outlook));
        let own: Vec<_> = old.iter().filter(|alarm| alarm.canister == *canister).copied().collect();
        for days in levels.clone() {
            let Some(mut alarm) = own.iter().copied().find(|alarm| alarm.days == days) else {
                alarms.extend((runway <= length(days)).then(|| raised(*canister, days)));
                continue;
            };
            // Whoever heeded the warning of a lower threshold needs none of this one.
            alarm.announced |= topped_up && own.iter().any(|low| low.days < days && low.announced);
            alarms.extend(follow(alarm, now, runway, outlook));
        }
    }
    alarms
}

fn raised(canister: Principal, days: u32) -> Alarm {
    let (announced, muffled) = (false, false);
    Alarm { canister, days, announced, muffled, above_since: None, well_above_since: None }
}

fn follow(mut alarm: Alarm, now: Timestamp, runway: u64, outlook: &Outlook) -> Option<Alarm> {
    let threshold = length(alarm.days);
    let margin = (threshold / 10).max(6 * HOUR);
    let since = |holds: bool, since: Option<Timestamp>| holds.then(|| since.unwrap_or(now));
    alarm.above_since = since(runway > threshold, alarm.above_since);
    alarm.well_above_since = since(runway >= threshold + margin, alarm.well_above_since);
    // `runway` gives a dip the benefit of the doubt, and so a high reading too.
    let is_well_above = outlook::dry_at(outlook).is_none_or(|at| at >= now + threshold + margin);
    let is_lasting =
        |since| is_topped_up(outlook) || alarm.muffled || now - since >= DISPROVED_AFTER;
    let has_recovered = is_well_above && alarm.well_above_since.is_some_and(is_lasting);

    if alarm.above_since.is_some_and(|since| now - since >= OUTLIVED_AFTER)
        || (has_recovered && runway >= threshold + DAILY_SWING)
    {
        return None;
    }
    // Daily top-ups take a canister back and forth across a threshold. It is news when they stop.
    if alarm.muffled && runway <= threshold - DAILY_SWING.min(threshold / 2) {
        return Some(raised(alarm.canister, alarm.days));
    }
    alarm.muffled |= has_recovered;
    Some(alarm)
}

fn length(days: u32) -> u64 {
    u64::from(days) * DAY
}
