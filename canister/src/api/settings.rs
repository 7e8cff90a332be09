//! The operators' settings.

use candid::Principal;
use notify_types::{Done, Error, Settings, Timestamp, limits};

use super::access::{Call, Operator};
use super::producers;
use crate::delivery::quiet_hours;
use crate::gate::check;
use crate::inbox::Retention;
use crate::model::Config;
use crate::storage::Store;

/// The installer is the first operator, unless `settings` names others.
pub fn install(
    store: &mut Store,
    installer: Principal,
    settings: Settings,
    now: Timestamp,
) -> Done {
    let mut config = Config::default();
    if installer != Principal::anonymous() {
        config.operators.push(installer);
    }
    if let Some(max_rows) = settings.max_rows {
        check::within("max_rows", max_rows, limits::MAX_ROWS)?;
        config.max_rows = max_rows;
    }
    store.set_config(config);
    upgrade(store, settings, now)
}

/// Tools send the same argument at each deploy, so a producer that exists is left as it is: it may
/// have been given a new owner since.
///
/// An error leaves changes behind, so the caller must fail the whole install or upgrade.
pub fn upgrade(store: &mut Store, mut settings: Settings, now: Timestamp) -> Done {
    let producers = settings.producers.take().unwrap_or_default();
    apply(store, settings, now)?;
    for args in producers {
        if store.producers.by_name(&args.name).is_none() {
            producers::register(store, args, now)?;
        }
    }
    Ok(())
}

pub fn update_settings(call: Call<Operator>, settings: Settings) -> Done {
    if settings.producers.as_ref().is_some_and(|producers| !producers.is_empty()) {
        let reason = "can be given at an install or an upgrade only; use set_producer";
        return Err(Error::invalid("producers", reason));
    }
    apply(call.store, settings, call.now)
}

fn apply(store: &mut Store, settings: Settings, now: Timestamp) -> Done {
    let mut config = store.config().clone();
    if settings.max_rows.is_some_and(|max_rows| max_rows != config.max_rows) {
        let reason = format!("can be set at install only, and is {}", config.max_rows);
        return Err(Error::invalid("max_rows", reason));
    }
    if let Some(list) = settings.operators {
        config.operators = check::principals("operators", list, limits::PRINCIPALS_PER_LIST)?;
    }
    if let Some(list) = settings.alert_recipients {
        config.alert_recipients =
            check::principals("alert_recipients", list, limits::PRINCIPALS_PER_LIST)?;
    }
    if let Some(hours) = settings.default_quiet_hours {
        let window = quiet_hours::parse("default_quiet_hours.", &hours)?;
        config.default_quiet_hours = Some(window).filter(|window| window.start != window.end);
    }
    if let Some(thresholds) = settings.runway_thresholds_days {
        config.runway_thresholds_days = checked_thresholds(thresholds)?;
    }
    if let Some(days) = settings.read_retention_days {
        check::within("read_retention_days", days, limits::READ_RETENTION_DAYS)?;
        config.gone_if_read_by = Retention::at(now, &config).read_cutoff;
        config.read_retention_days = days;
    }
    for (field, value, range, stored) in [
        (
            "capacity_bytes",
            settings.capacity_bytes,
            limits::CAPACITY_BYTES,
            &mut config.capacity_bytes,
        ),
        (
            "user_cycles_per_day",
            settings.user_cycles_per_day,
            limits::USER_CYCLES_PER_DAY,
            &mut config.user_cycles_per_day,
        ),
        (
            "stranger_cycles_per_day",
            settings.stranger_cycles_per_day,
            1..=u64::MAX,
            &mut config.stranger_cycles_per_day,
        ),
        ("stranger_places", settings.stranger_places, 1..=u64::MAX, &mut config.stranger_places),
    ] {
        *stored = value.unwrap_or(*stored);
        check::within(field, *stored, range)?;
    }

    if config.read_retention_days < store.config().read_retention_days {
        store.inboxes.due.wake_all(now);
    }
    store.set_config(config);
    Ok(())
}

fn checked_thresholds(mut thresholds: Vec<u32>) -> Result<Vec<u32>, Error> {
    const FIELD: &str = "runway_thresholds_days";
    check::at_most(FIELD, thresholds.len(), limits::RUNWAY_THRESHOLDS)?;
    thresholds
        .iter()
        .try_for_each(|&days| check::within(FIELD, days, limits::RUNWAY_THRESHOLD_DAYS))?;
    thresholds.sort_unstable_by(|a, b| b.cmp(a));
    thresholds.dedup();
    Ok(thresholds)
}

pub fn settings(call: Call<Operator>) -> Result<Settings, Error> {
    let config = call.store.config().clone();
    Ok(Settings {
        operators: Some(config.operators),
        alert_recipients: Some(config.alert_recipients),
        max_rows: Some(config.max_rows),
        read_retention_days: Some(config.read_retention_days),
        default_quiet_hours: config.default_quiet_hours.as_ref().and_then(quiet_hours::show),
        runway_thresholds_days: Some(config.runway_thresholds_days),
        capacity_bytes: Some(config.capacity_bytes),
        user_cycles_per_day: Some(config.user_cycles_per_day),
        stranger_cycles_per_day: Some(config.stranger_cycles_per_day),
        stranger_places: Some(config.stranger_places),
        producers: None,
    })
}
