//! Brings admins' inboxes up to date with their project's rows (rule 6.4).
//!
//! What each admin is owed is stored with the project, and paid off only when the row has landed.
//! The list here is on the heap: whatever is lost or passed over, the next review adds again.

use std::cell::RefCell;
use std::collections::BTreeMap;

use candid::Principal;
use notify_types::{Outcome, Timestamp};

use super::status::DEFAULT_RESERVE;
use super::wording::{self, Subject};
use super::{access, rows};
use crate::delivery::notices;
use crate::model::{OWN_ID, ProducerId};
use crate::storage::watches::records::Alarms;
use crate::storage::{Account, Store};

thread_local! {
    /// Projects whose admins are owed something, each with the first admin who is yet to be tried.
    static ERRANDS: RefCell<BTreeMap<(ProducerId, String), usize>> = RefCell::default();
}

pub fn add(producer: ProducerId, project: String) {
    ERRANDS.with_borrow_mut(|errands| errands.insert((producer, project), 0));
}

pub fn are_waiting() -> bool {
    ERRANDS.with_borrow(|errands| !errands.is_empty())
}

/// Leaves the next admin until the project's next review.
pub fn pass_over_one() {
    ERRANDS.with_borrow_mut(|errands| {
        if let Some(mut first) = errands.first_entry() {
            *first.get_mut() += 1;
            if *first.get() >= notify_types::limits::PRINCIPALS_PER_LIST {
                first.remove();
            }
        }
    });
}

/// Goes through the next project's admins, as many as `steps` has left. Returns its producer.
pub fn run_next(
    store: &mut Store,
    notify: Principal,
    steps: &mut usize,
    now: Timestamp,
) -> Option<ProducerId> {
    let ((producer, id), first) = ERRANDS.with_borrow_mut(BTreeMap::pop_first)?;
    let Some(sender) = store.producers.get(producer) else { return Some(producer) };
    let thresholds = &store.config().runway_thresholds_days.clone();
    let errand = Errand { sender, first, steps: *steps, now };

    let admins = if producer == OWN_ID {
        let mut own = store.watches.own();
        let outlooks = &[(notify, own.track.outlook.clone())];
        let subject =
            Subject { id: &id, name: &id, link: None, reserve: None, outlooks, thresholds };
        let admins = errand.run(store, &subject, &mut own.alarms);
        store.watches.save_own(&own);
        admins
    } else if let Some(old) = store.watches.get(producer, &id) {
        let subject = Subject {
            id: &id,
            name: &old.name,
            link: old.billing_link.as_deref(),
            reserve: Some(old.reserve.unwrap_or(DEFAULT_RESERVE)),
            outlooks: &access::visible_outlooks(store, &old, now),
            thresholds,
        };
        let mut project = old.clone();
        // An admin may have been removed since the review.
        rows::keep_only(&mut project.alarms, &old.admins);
        let admins = errand.run(store, &subject, &mut project.alarms);
        store.watches.save(&mut store.producers, &project, Some(&old));
        admins
    } else {
        0
    };

    let left = admins.saturating_sub(first);
    if left > *steps {
        ERRANDS.with_borrow_mut(|errands| errands.insert((producer, id), first + *steps));
    }
    *steps = steps.saturating_sub(left.max(1));
    Some(producer)
}

struct Errand {
    sender: Account,
    first: usize,
    steps: usize,
    now: Timestamp,
}

impl Errand {
    /// Returns how many admins the project has.
    fn run(&self, store: &mut Store, subject: &Subject, alarms: &mut Alarms) -> usize {
        let Self { sender, first, steps, now } = *self;
        for index in 0..alarms.rows.len() {
            let row = alarms.rows[index];
            let (kind, reference) = (wording::kind(row.matter), subject.reference(row.matter));
            let is_to_send = row.stands && row.owed != 0;
            let event = is_to_send.then(|| subject.event(row.matter, alarms, now)).flatten();
            let admins = alarms.admins.iter().enumerate().skip(first).take(steps);
            for (bit, &admin) in admins.filter(|(bit, _)| row.owed >> bit & 1 == 1) {
                notices::withdraw(store, sender.id, &[admin], kind, &reference, now);
                let is_done = event.clone().is_none_or(|event| {
                    let outcome = notices::warn(store, &sender, admin, event, now);
                    matches!(outcome, Outcome::Appended { .. } | Outcome::Coalesced { .. })
                });
                alarms.rows[index].owed &= !(u128::from(is_done) << bit);
            }
        }
        let admins = alarms.admins.len();
        rows::tidy(alarms);
        admins
    }
}
