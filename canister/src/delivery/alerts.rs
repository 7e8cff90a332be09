//! What operators are told of, and how often.

use candid::Principal;
use notify_types::{Event, Level, Timestamp};

use super::notices::alert;
use crate::gate::quota;
use crate::model::ProducerId;
use crate::model::time::{HOUR, day_of};
use crate::storage::Store;

const NEARLY_FULL_PERCENT: u64 = 80;

fn event(kind: &str, subject_ref: String, title: String, body: String) -> Event {
    Event {
        kind: kind.into(),
        subject_ref: Some(subject_ref),
        title,
        body: Some(body),
        ..Event::default()
    }
}

fn about_producer(kind: &str, name: &str, title: String, body: String) -> Event {
    let data = Some(vec![("producer".into(), name.into())]);
    Event { data, ..event(kind, format!("producer:{name}"), title, body) }
}

/// A producer's events are being refused. Once an hour at most.
pub fn rate_limited(store: &mut Store, producer: ProducerId, now: Timestamp) {
    let is_due = |reported_at| reported_at == 0 || now >= reported_at + HOUR;
    let Some(account) = store.producers.get(producer).filter(|account| is_due(account.reported_at))
    else {
        return;
    };
    store.producers.update(producer, |account| account.reported_at = now);
    let (name, bucket) = (account.name(), &account.bucket);
    let body = format!(
        "It has spent its burst of {} and gains {} a day, so its events are being refused. \
         Look for a loop, or raise its rate with set_producer.",
        bucket.burst, bucket.per_day,
    );
    let title = format!("{name} is being rate-limited");
    alert(store, about_producer("producer_rate_limited", name, title, body), now);
}

/// For after a producer has been charged: tells of its quota, and of storage, each once a day.
pub fn after_charge(store: &mut Store, producer: ProducerId, now: Timestamp) {
    let ledger = store.producers.ledgers.get(producer);
    if ledger.reported_on != day_of(now)
        && let Some(exhausted) = quota::exhausted(&ledger, now)
        && let Some(account) = store.producers.get(producer)
    {
        store.producers.ledgers.update(producer, |ledger| ledger.reported_on = day_of(now));
        let (name, used) = (account.name(), quota::used(&ledger, now));
        let body = format!(
            "It has used {} cycles and stored {} new bytes today, which reaches its {exhausted}. Its \
             sends are refused, and its jobs wait, until midnight UTC. Look for a loop, or raise its \
             quota with set_producer.",
            used.cycles, used.bytes,
        );
        let title = format!("{name} has used up its quota");
        alert(store, about_producer("producer_over_quota", name, title, body), now);
    }
    filling(store, Room::Storage, quota::percent_full(store), now);
}

/// For after a stranger has stored preferences, or has found no place for them.
pub fn strangers_places(store: &mut Store, now: Timestamp) {
    let percent = store.inboxes.counts().strangers * 100 / store.config().stranger_places;
    filling(store, Room::StrangersPlaces, percent, now);
}

#[derive(Clone, Copy)]
enum Room {
    Storage,
    StrangersPlaces,
}

/// Once a day while it is nearly full, and once more on the day that it fills.
fn filling(store: &mut Store, room: Room, percent: u64, now: Timestamp) {
    let (is_full, mut guard) = (percent >= 100, store.guard.get());
    let told_on = if is_full { &mut guard.told_full } else { &mut guard.told_nearly_full };
    if percent < NEARLY_FULL_PERCENT || told_on[room as usize] == day_of(now) {
        return;
    }
    told_on[room as usize] = day_of(now);
    store.guard.set(guard);
    let (kind, what, body) = match room {
        Room::Storage => (
            "storage_filling",
            "Storage",
            "Once it is full, producers' new data is refused. `producers` shows who is storing most \
             today. Purge one with purge_producer, raise capacity_bytes, or shard.",
        ),
        Room::StrangersPlaces => (
            "strangers_filling",
            "The room for new users' preferences",
            "Once it is full, users whom no producer knows yet cannot set mutes or quiet hours. If \
             this is a flood, delete it with clear_strangers; if not, raise stranger_places.",
        ),
    };
    let title = format!("{what} is {}% full", percent.min(100));
    let level = is_full.then_some(Level::Urgent);
    alert(store, Event { level, ..event(kind, "capacity".into(), title, body.into()) }, now);
}

/// A user, or with none all strangers together, has just spent the day's allowance.
pub fn allowance_spent(store: &mut Store, user: Option<Principal>, now: Timestamp) {
    let (subject_ref, who, setting) = match user {
        Some(_) => ("users", "A user has", "user_cycles_per_day"),
        None => ("strangers", "Principals that no producer knows have", "stranger_cycles_per_day"),
    };
    let title = format!("{who} spent the daily allowance");
    let body = format!(
        "Their updates are turned away until midnight UTC. If this is real use, raise {setting}."
    );
    let event = event("allowance_spent", subject_ref.into(), title, body);
    alert(store, Event { actor: user, ..event }, now);
}
