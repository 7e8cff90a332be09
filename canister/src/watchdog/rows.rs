//! Which rows a project's admins should have, and which of them each is owed (rules 6.4 and 6.6).
//!
//! A project has one row for each threshold and one for unreadable canisters, however many canisters
//! it has. A row that changes replaces the one before.

use candid::Principal;
use notify_types::Timestamp;

use super::alarms::{self, DRY, Outlooks};
use crate::model::time::{DAY, HOUR};
use crate::storage::watches::records::{Alarm, Alarms, Failure, Matter, Row};

const REPORT_FAILURE_AFTER: u64 = DAY;
const REPORT_FAILURE_EVERY: u64 = 7 * DAY;

/// Brings `alarms` up to date, now that each of the project's canisters has been polled.
/// `thresholds` are highest first.
pub fn review(
    alarms: &mut Alarms,
    now: Timestamp,
    outlooks: &Outlooks,
    admins: &[Principal],
    thresholds: &[u32],
) {
    let raised = alarms::update(&alarms.raised, now, outlooks, thresholds);
    let before = std::mem::replace(&mut alarms.raised, raised);
    let newcomers = change_admins(alarms, admins);
    let mut review = Review { alarms, now, everyone: set_of(admins, |_| true), newcomers };

    for row in &mut review.alarms.rows {
        if matches!(row.matter, Matter::Threshold(days) if !thresholds.contains(&days)) {
            take_back(row, review.everyone);
        }
    }
    for &days in thresholds {
        review.threshold(days, thresholds.last() == Some(&days), &before);
    }
    review.failures(outlooks);
    tidy(alarms);
}

/// Forgets the rows that no inbox has any more.
pub fn tidy(alarms: &mut Alarms) {
    alarms.rows.retain(|row| row.stands || row.owed != 0);
    if alarms.rows.is_empty() {
        alarms.admins.clear();
    }
}

/// Owes nothing more to anyone but `admins`.
pub fn keep_only(alarms: &mut Alarms, admins: &[Principal]) {
    let kept = set_of(&alarms.admins, |admin| admins.contains(admin));
    alarms.rows.iter_mut().for_each(|row| row.owed &= kept);
}

pub fn is_anything_owed(alarms: &Alarms) -> bool {
    alarms.rows.iter().any(|row| row.owed != 0)
}

/// The canisters that the row of a threshold names.
pub fn under(alarms: &Alarms, days: u32) -> impl Iterator<Item = Principal> {
    let standing = alarms.raised.iter().filter(move |alarm| alarm.days == days && !alarm.muffled);
    standing.map(|alarm| alarm.canister)
}

/// The canisters that the row about failures names.
pub fn unreadable(
    outlooks: &Outlooks,
    now: Timestamp,
) -> impl Iterator<Item = (Principal, &Failure)> {
    let failing =
        outlooks.iter().filter_map(|(id, outlook)| Some((*id, outlook.failure.as_ref()?)));
    failing.filter(move |(_, failure)| failure.since + REPORT_FAILURE_AFTER <= now)
}

/// A bit for each admin that `is_in` picks. A project has at most 100.
fn set_of(admins: &[Principal], is_in: impl Fn(&Principal) -> bool) -> u128 {
    (0..u128::BITS).zip(admins).map(|(bit, admin)| u128::from(is_in(admin)) << bit).sum()
}

/// Returns the admins who are new.
fn change_admins(alarms: &mut Alarms, admins: &[Principal]) -> u128 {
    if alarms.admins == admins {
        return 0;
    }
    let old = std::mem::replace(&mut alarms.admins, admins.to_vec());
    let old_bit = |admin: &Principal| old.iter().position(|other| other == admin);
    for row in &mut alarms.rows {
        row.owed =
            set_of(admins, |admin| old_bit(admin).is_some_and(|bit| row.owed >> bit & 1 == 1));
    }
    set_of(admins, |admin| old_bit(admin).is_none())
}

fn take_back(row: &mut Row, everyone: u128) {
    if row.stands {
        *row = Row { stands: false, owed: everyone, outdated: false, next_at: 0, ..*row };
    }
}

struct Review<'a> {
    alarms: &'a mut Alarms,
    now: Timestamp,
    everyone: u128,
    newcomers: u128,
}

impl Review<'_> {
    /// The lowest threshold's row also tells of canisters that are dry.
    fn threshold(&mut self, days: u32, is_lowest: bool, before: &[Alarm]) {
        let belongs = |alarm: &Alarm| {
            !alarm.muffled && (alarm.days == days || is_lowest && alarm.days == DRY)
        };
        let raised = &self.alarms.raised;
        let has_lost_one = before.iter().filter(|old| belongs(old)).any(|old| {
            !raised
                .iter()
                .any(|new| (new.days, new.canister) == (old.days, old.canister) && belongs(new))
        });
        // A canister that is under a lower threshold too is that row's business.
        let (mut is_needed, mut has_news) = (false, false);
        for own in raised.chunk_by(|a, b| a.canister == b.canister) {
            if own.iter().rfind(|alarm| !alarm.muffled).is_some_and(belongs) {
                is_needed = true;
                has_news |= own.iter().any(|alarm| belongs(alarm) && !alarm.announced);
            }
        }
        let names_any = raised.iter().any(belongs);

        let Self { now, everyone, newcomers, .. } = *self;
        let row = self.row(Matter::Threshold(days));
        row.outdated |= has_lost_one && row.stands;
        if !is_needed {
            if row.outdated || !names_any {
                take_back(row, everyone);
            } else if row.stands {
                row.owed = 0;
            }
            return;
        }
        row.stands = true;
        row.owed |= newcomers;
        if (has_news || row.outdated) && now >= row.next_at {
            // Two in a row go out at once, and from then on one in each pause.
            let pause = (u64::from(days) * DAY / 12).clamp(HOUR, DAY);
            row.next_at = row.next_at.max(now.saturating_sub(pause)) + pause;
            (row.owed, row.outdated) = (everyone, false);
            let named = self.alarms.raised.iter_mut().filter(|alarm| belongs(alarm));
            named.for_each(|alarm| alarm.announced = true);
        }
    }

    /// Reports a canister that has newly failed for a day, but not twice in a day; then each week.
    fn failures(&mut self, outlooks: &Outlooks) {
        let Self { now, everyone, newcomers, .. } = *self;
        let row = self.row(Matter::Unreadable);
        let Some(latest) = unreadable(outlooks, now).map(|(_, failure)| failure.since).max() else {
            return take_back(row, everyone);
        };
        let sent_at = row.next_at.saturating_sub(REPORT_FAILURE_EVERY);
        let has_news = latest + REPORT_FAILURE_AFTER > sent_at && now >= sent_at + DAY;
        row.owed |= newcomers;
        if has_news || now >= row.next_at {
            (row.stands, row.owed, row.next_at) = (true, everyone, now + REPORT_FAILURE_EVERY);
        }
    }

    /// One that is new stands for nobody, and is forgotten again unless that changes.
    fn row(&mut self, matter: Matter) -> &mut Row {
        let rows = &mut self.alarms.rows;
        let index = rows.iter().position(|row| row.matter == matter).unwrap_or_else(|| {
            rows.push(Row { matter, stands: false, owed: 0, outdated: false, next_at: 0 });
            rows.len() - 1
        });
        &mut rows[index]
    }
}

#[cfg(test)]
mod tests;
