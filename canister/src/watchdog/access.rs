//! Who may watch a canister (rule 6.8). To watch one is to see its balance, so one producer does.
//!
//! The first to ask has it, unless an operator assigns it. Producers that shared a canister under
//! layout 1 all keep it until then: to pick one could silence its real owner's warnings.

use candid::Principal;
use notify_types::{Done, Error, Timestamp};

use crate::gate::refusals::BEFORE_INPUT;
use crate::model::ProducerId;
use crate::storage::Store;
use crate::storage::watches::records::{Failure, Outlook, WatchedProject};

const ASSIGNED_AWAY: &str = "an operator has assigned this canister to another producer";

/// Checks that `producer` may put all of `canisters` in a project, and gives it those whose
/// assignee has been removed.
pub fn claim(store: &mut Store, producer: ProducerId, canisters: &[Principal]) -> Done {
    let exists = |id| store.producers.get(id).is_some();
    let mut orphans = Vec::new();
    for &canister in canisters {
        let is_free = match store.watches.assignee(canister) {
            Some(assignee) if exists(assignee) => assignee == producer,
            Some(_) => {
                orphans.push(canister);
                true
            }
            None => {
                let watchers: Vec<_> = store.watches.watchers(canister).collect();
                watchers.contains(&producer) || !watchers.into_iter().any(exists)
            }
        };
        if !is_free {
            let reason = format!(
                "one is another producer's to watch; if it is yours, ask an operator to call \
                 assign_canister{BEFORE_INPUT}{canister}"
            );
            return Err(Error::invalid("canisters", reason));
        }
    }
    orphans.into_iter().for_each(|canister| store.watches.assign(canister, producer));
    Ok(())
}

/// Whether a canister that is in one of the producer's projects has been taken from it.
pub fn is_barred(store: &Store, producer: ProducerId, canister: Principal) -> bool {
    store.watches.assignee(canister).is_some_and(|assignee| assignee != producer)
}

/// Each of a project's canisters as its producer may see it: a barred one is unreadable, and has no
/// samples.
pub fn visible_outlooks(
    store: &Store,
    project: &WatchedProject,
    now: Timestamp,
) -> Vec<(Principal, Outlook)> {
    let mut outlooks = store.watches.outlooks(project);
    for (canister, outlook) in &mut outlooks {
        if is_barred(store, project.producer, *canister) {
            let since = outlook.failure.as_ref().map_or(now, |failure| failure.since);
            let failure = Failure { since, cause: ASSIGNED_AWAY.into(), dry_since: None };
            *outlook = Outlook { sample: None, failure: Some(failure) };
        }
    }
    outlooks
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `watch_project` checks, but a project of layout 1 is stored as it is.
    #[test]
    fn producers_that_already_share_a_canister_keep_it_until_it_is_assigned() {
        let store = &mut Store::open(Default::default()).unwrap();
        store.watches.make_room(&store.regions);
        let canister = Principal::from_slice(&[1]);
        let [first, second, third] = ["a", "b", "c"].map(|name| store.producers.create(name));
        for producer in [first, second] {
            let (number, canisters) = (store.next_serial(), vec![canister]);
            let project = WatchedProject { producer, number, canisters, ..Default::default() };
            store.watches.save(&mut store.producers, &project, None);
        }
        let may_watch = |store: &mut Store| {
            [first, second, third].map(|producer| {
                claim(store, producer, &[canister]).is_ok() && !is_barred(store, producer, canister)
            })
        };
        assert_eq!(may_watch(store), [true, true, false]);
        store.watches.assign(canister, second);
        assert_eq!(may_watch(store), [false, true, false]);
    }
}
