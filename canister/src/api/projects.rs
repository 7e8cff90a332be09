//! Watching and unwatching projects, reading their runway, and assigning canisters.

use candid::Principal;
use notify_types::{CanisterRunway, Done, Error, Project, Runway, Timestamp, limits};

use crate::api::access::{Call, Caller, Operator, Role, Sender};
use crate::gate::check;
use crate::storage::Store;
use crate::storage::watches::records::WatchedProject;
use crate::watchdog::schedule::with_schedule;
use crate::watchdog::{access, outlook};

/// A canister takes at most 450 bytes of a reply and the rest of a project 5,500, so a page of this
/// many stays under 2 MiB.
const CANISTERS_PER_PAGE: usize = 2500;

fn checked(project: Project) -> Result<Project, Error> {
    check::name("id", &project.id)?;
    check::reference("name", &project.name)?;
    let billing_link = project.billing_link.filter(|link| !link.is_empty());
    billing_link.iter().try_for_each(|link| check::link("billing_link", link))?;
    project.status_proxy.iter().try_for_each(|&proxy| check::signed_in("status_proxy", proxy))?;
    let admins = check::principals("admins", project.admins, limits::PRINCIPALS_PER_LIST)?;
    let canisters = check::principals("canisters", project.canisters, limits::PRINCIPALS_PER_LIST)?;
    if canisters.is_empty() {
        return Err(Error::invalid("canisters", "must have at least 1 item"));
    }
    canisters.iter().try_for_each(|&canister| has_cycles("canisters", canister))?;
    Ok(Project { admins, canisters, billing_link, ..project })
}

fn has_cycles(field: &str, canister: Principal) -> Done {
    if canister == Principal::management_canister() {
        return Err(Error::invalid(
            field,
            "must not name the management canister, which has no cycles",
        ));
    }
    Ok(())
}

/// The project is due at once, whether it is new or not, so that a change shows its effect.
pub fn watch_project(call: Call<Sender>, project: Project) -> Done {
    let Call { store, who: Sender { account, .. }, .. } = call;
    let Project { id, name, admins, canisters, billing_link, status_proxy, reserve } =
        checked(project)?;
    let old = store.watches.get(account.id, &id);
    let replaced = old.as_ref().map_or(0, |old| old.canisters.len());
    let limit = limits::WATCHED_CANISTERS_PER_PRODUCER;
    if account.watched_canisters as usize + canisters.len() - replaced > limit {
        return Err(Error::AtCapacity {
            what: format!("a producer can watch at most {limit} canisters"),
        });
    }
    access::claim(store, account.id, &canisters)?;

    let project = WatchedProject {
        producer: account.id,
        id,
        number: old.as_ref().map_or_else(|| store.next_serial(), |old| old.number),
        name,
        admins,
        canisters,
        billing_link,
        proxy: status_proxy,
        reserve,
        due_hour: 0,
        dry_at: old.as_ref().and_then(|old| old.dry_at),
        alarms: old.as_ref().map(|old| old.alarms.clone()).unwrap_or_default(),
    };
    store.watches.make_room(&store.regions);
    store.watches.save(&mut store.producers, &project, old.as_ref());
    with_schedule(|schedule| {
        schedule.forget(account.id, project.number);
        schedule.look_at(account.id, project.reader());
    });
    Ok(())
}

pub fn unwatch_project(call: Call<Sender>, id: String) -> Done {
    let Call { store, who: Sender { account, .. }, .. } = call;
    check::name("id", &id)?;
    if let Some(project) = store.watches.get(account.id, &id) {
        store.watches.remove(&mut store.producers, &project);
        with_schedule(|schedule| schedule.forget(account.id, project.number));
    }
    Ok(())
}

/// Other producers lose sight of the canister at once, and its samples at their next review.
pub fn assign_canister(call: Call<Operator>, canister: Principal, producer: String) -> Done {
    has_cycles("canister", canister)?;
    let account = call.store.producers.by_name(&producer);
    let account = account.ok_or_else(|| Error::invalid("producer", "is not registered"))?;
    call.store.watches.make_room(&call.store.regions);
    call.store.watches.assign(canister, account.id);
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
    Ok(page.map(|project| runway_of(call.store, project, false, call.now)).collect())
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
    Ok(readable.map(|project| runway_of(store, project, true, call.now)))
}

fn runway_of(
    store: &Store,
    project: WatchedProject,
    with_balances: bool,
    now: Timestamp,
) -> Runway {
    let outlooks = access::visible_outlooks(store, &project, now).into_iter();
    let canisters = outlooks.map(|(id, seen)| CanisterRunway {
        id,
        cycles: seen.sample.map(|sample| sample.cycles),
        burn_per_day: seen.sample.map(|sample| sample.burn_per_day),
        dry_at: outlook::dry_at(&seen),
        sampled_at: seen.sample.map(|sample| sample.at),
        balances: with_balances.then(|| match seen.sample {
            Some(_) => outlook::week_of_balances(&store.watches.track(&project, id)),
            None => Vec::new(),
        }),
        error: seen.failure.map(|failure| failure.cause),
    });
    let runways: Vec<_> = canisters.collect();
    let WatchedProject { id, name, admins, canisters, billing_link, proxy, reserve, .. } = project;
    Runway {
        project: Project {
            id,
            name,
            admins,
            canisters,
            billing_link,
            status_proxy: proxy,
            reserve,
        },
        dry_at: runways.iter().filter_map(|canister| canister.dry_at).min(),
        canisters: runways,
    }
}
