//! A visit is one round of polls of a project. This records its samples, and reviews it at its end.

use candid::Principal;
use notify_types::Timestamp;

use super::status::{DEFAULT_RESERVE, Reading, Unread};
use super::units::Cycles;
use super::{access, errands, outlook, rows};
use crate::model::time::HOUR;
use crate::model::{OWN_ID, OWN_NAME, ProducerId};
use crate::storage::Store;
use crate::storage::watches::records::{Outlook, Track, WatchedProject};

pub struct Visit {
    pub producer: ProducerId,
    pub id: String,
    pub number: u64,
    pub reader: Principal,
    pub reserve: Cycles,
    pub hour: u32,
}

impl Visit {
    pub fn to(project: &WatchedProject, hour: u32) -> Self {
        Self {
            producer: project.producer,
            id: project.id.clone(),
            number: project.number,
            reader: project.reader(),
            reserve: project.reserve.unwrap_or(DEFAULT_RESERVE),
            hour,
        }
    }

    pub fn record(
        &self,
        store: &mut Store,
        canister: Principal,
        response: Result<Reading, Unread>,
        now: Timestamp,
    ) {
        // A removed producer's projects may be gone already, and must not leave a track behind.
        if store.producers.get(self.producer).is_none() {
            return;
        }
        store.watches.update_track(self.number, canister, |track| match response {
            Ok(reading) => outlook::record(track, now, reading),
            Err(unread) => outlook::record_failure(&mut track.outlook, now, unread),
        });
    }

    /// Decides what the samples call for, and makes the project due in the next hour.
    pub fn end(&self, store: &mut Store, now: Timestamp) {
        let exists = store.producers.get(self.producer).is_some();
        let Some(old) = store.watches.get(self.producer, &self.id).filter(|_| exists) else {
            return;
        };
        let outlooks = access::visible_outlooks(store, &old, now);
        for (canister, outlook) in &outlooks {
            if access::is_barred(store, self.producer, *canister) {
                let emptied = Track { outlook: outlook.clone(), ..Track::default() };
                store.watches.update_track(old.number, *canister, |track| *track = emptied);
            }
        }

        let dry_at = listed_date(old.dry_at, &outlooks, now);
        let mut project = WatchedProject { due_hour: self.hour + 1, dry_at, ..old.clone() };
        let thresholds = &store.config().runway_thresholds_days;
        rows::review(&mut project.alarms, now, &outlooks, &project.admins, thresholds);
        store.watches.save(&mut store.producers, &project, Some(&old));
        if rows::is_anything_owed(&project.alarms) {
            errands::add(project.producer, project.id);
        }
    }
}

/// A date moves a little at every sample. To list it anew each time would add to every poll's cost.
fn listed_date(
    listed: Option<Timestamp>,
    outlooks: &[(Principal, Outlook)],
    now: Timestamp,
) -> Option<Timestamp> {
    let date = outlooks.iter().filter_map(|(_, outlook)| outlook::dry_at(outlook)).min()?;
    let is_close = |listed: &Timestamp| {
        listed.max(&now).abs_diff(date.max(now)) <= date.saturating_sub(now) / 100
    };
    Some(listed.filter(is_close).unwrap_or(date))
}

/// Records a sample of notify itself, and decides what it calls for.
pub fn visit_own(store: &mut Store, notify: Principal, reading: Reading, now: Timestamp) {
    let (mut own, config) = (store.watches.own(), store.config());
    outlook::record(&mut own.track, now, reading);
    let (outlooks, admins) = ([(notify, own.track.outlook.clone())], config.who_is_alerted());
    rows::review(&mut own.alarms, now, &outlooks, &admins, &config.runway_thresholds_days);
    store.watches.save_own(&own);
    if rows::is_anything_owed(&own.alarms) {
        errands::add(OWN_ID, OWN_NAME.into());
    }
}

/// Stores one project of layout 1 anew, which puts it in every order and among its canisters'
/// watchers. Returns whether any is left.
pub fn convert_one(store: &mut Store, now: Timestamp) -> bool {
    if let Some(old) = store.watches.take_layout_1() {
        let dry_at = listed_date(None, &store.watches.outlooks(&old), now);
        store.watches.save(
            &mut store.producers,
            &WatchedProject { dry_at, ..old.clone() },
            Some(&old),
        );
    }
    store.watches.has_layout_1()
}

/// The number of the hour, counted from the install.
pub fn hour(store: &Store, now: Timestamp) -> u32 {
    (now.saturating_sub(store.watches.summary.get().epoch) / HOUR) as u32
}
