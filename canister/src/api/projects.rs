//! Watching and unwatching projects, reading their runway, and reviewing one after its polls.

use candid::Principal;
use notify_types::{CanisterRunway, Done, Error, Project, Runway, Timestamp, limits};

use crate::api::access::{Call, Caller, Operator, Role, Sender};
use crate::gate::check;
use crate::storage::{Store, WatchedProject};
use crate::watchdog::schedule::Visit;
use crate::watchdog::schedule::with_schedule;
use crate::watchdog::warnings::Subject;

/// A canister takes at most 450 bytes of a reply and the rest of a project 5,500, so a page of this
/// many stays under 2 MiB.
const CANISTERS_PER_PAGE: usize = 2500;

fn checked(project: Project) -> Result<Project, Error> {
    check::name("id", &project.id)?;
    check::reference("name", &project.name)?;
    project.billing_link.iter().try_for_each(|link| check::link("billing_link", link))?;
    project.status_proxy.iter().try_for_each(|&proxy| check::signed_in("status_proxy", proxy))?;
    let admins = check::principals("admins", project.admins, limits::PRINCIPALS_PER_LIST)?;
    let canisters = check::principals("canisters", project.canisters, limits::PRINCIPALS_PER_LIST)?;
    if canisters.is_empty() {
        return Err(Error::invalid("canisters", "must have at least 1 item"));
    }
    if canisters.contains(&Principal::management_canister()) {
        return Err(Error::invalid(
            "canisters",
            "must not hold the management canister, which has no cycles",
        ));
    }
    Ok(Project { admins, canisters, ..project })
}

/// The project is due at once, whether it is new or not, so that a change shows its effect.
pub fn watch_project(call: Call<Sender>, project: Project) -> Done {
    let Call { store, who: Sender { mut account, .. }, .. } = call;
    let Project { id, name, admins, canisters, billing_link, status_proxy } = checked(project)?;
    let old = store.watches.get(account.id, &id);
    account.watched_canisters += canisters.len() as u64;
    account.watched_canisters -= old.as_ref().map_or(0, |old| old.canisters.len() as u64);
    let limit = limits::WATCHED_CANISTERS_PER_PRODUCER;
    if account.watched_canisters > limit as u64 {
        return Err(Error::AtCapacity {
            what: format!("a producer can watch at most {limit} canisters"),
        });
    }

    let project = WatchedProject {
        producer: account.id,
        id,
        number: old.as_ref().map_or_else(|| store.next_serial(), |old| old.number),
        name,
        admins,
        canisters,
        billing_link,
        proxy: status_proxy,
        due_hour: 0,
        alarms: old.as_ref().map(|old| old.alarms.clone()).unwrap_or_default(),
    };
    store.watches.make_room(&store.regions);
    store.watches.save(&project, old.as_ref());
    store.producers.save(&account);
    with_schedule(|schedule| {
        schedule.forget(project.number);
        schedule.look_at(project.reader());
    });
    Ok(())
}

pub fn unwatch_project(call: Call<Sender>, id: String) -> Done {
    let Call { store, who: Sender { mut account, .. }, .. } = call;
    check::name("id", &id)?;
    if let Some(project) = store.watches.get(account.id, &id) {
        store.watches.remove(&project);
        account.watched_canisters -= project.canisters.len() as u64;
        store.producers.save(&account);
        with_schedule(|schedule| schedule.forget(project.number));
    }
    Ok(())
}

pub fn projects(call: Call<Sender>, after: Option<String>) -> Result<Vec<Runway>, Error> {
    let mut canisters = 0;
    let after = after.unwrap_or_default();
    let all = call.store.watches.after(call.who.account.id, &after);
    let page = all.take(limits::PAGE_ITEMS).take_while(|project| {
        canisters += project.canisters.len();
        canisters <= CANISTERS_PER_PAGE
    });
    Ok(page.map(|project| runway_of(call.store, project)).collect())
}

pub fn runway(call: Call<Caller>, producer: String, id: String) -> Result<Option<Runway>, Error> {
    let (store, caller) = (&*call.store, call.who);
    let project =
        store.producers.by_name(&producer).and_then(|account| store.watches.get(account.id, &id));
    let readable = project.filter(|project| {
        project.admins.contains(&caller.principal)
            || Operator::of(caller, store).is_ok()
            || Sender::of(caller, store).is_ok_and(|sender| sender.account.id == project.producer)
    });
    Ok(readable.map(|project| runway_of(store, project)))
}

fn runway_of(store: &Store, project: WatchedProject) -> Runway {
    let outlooks = store.watches.outlooks(&project).into_iter();
    let canisters = outlooks.map(|(id, outlook)| CanisterRunway {
        id,
        cycles: outlook.sample.map(|sample| sample.cycles),
        burn_per_day: outlook.sample.map(|sample| sample.burn_per_day),
        dry_at: outlook.dry_at(),
        sampled_at: outlook.sample.map(|sample| sample.at),
        error: outlook.failure.map(|failure| failure.cause),
    });
    let runways: Vec<_> = canisters.collect();
    let WatchedProject { id, name, admins, canisters, billing_link, proxy, .. } = project;
    Runway {
        project: Project { id, name, admins, canisters, billing_link, status_proxy: proxy },
        dry_at: runways.iter().filter_map(|canister| canister.dry_at).min(),
        canisters: runways,
    }
}

/// Sends what a visit's samples call for, and makes the project due in the next hour.
pub fn review(store: &mut Store, visit: &Visit, now: Timestamp) {
    let Some(account) = store.producers.get(visit.producer) else { return };
    let Some(old) = store.watches.get(account.id, &visit.id) else { return };
    let mut project = WatchedProject { due_hour: visit.hour + 1, ..old.clone() };
    let outlooks = store.watches.outlooks(&project);
    let thresholds = &store.config().runway_thresholds_days;
    let actions = project.alarms.review(now, &outlooks, &project.admins, thresholds);
    store.watches.save(&project, Some(&old));
    let WatchedProject { id, name, billing_link, admins, .. } = &project;
    Subject { id, name, link: billing_link.as_deref(), admins, outlooks: &outlooks }
        .carry_out(store, &account, actions, now);
}
