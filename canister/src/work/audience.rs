//! Going through a job's audience from where it left off: a set of members, those who have left it,
//! or every principal in the directory.

use candid::Principal;

use super::budget::{Budget, Step};
use crate::storage::{Store, Task, Walk, Work};

/// Principals read at a time, so that the heap does not grow with the audience.
const AT_ONCE: usize = 100;

/// A principal that the cursor passes, whether or not the job is for it.
struct Stop {
    position: u64,
    principal: Principal,
    is_included: bool,
}

/// What comes after a stretch of stops.
enum Then {
    More,
    Leavers,
    Position(u64),
    End,
}

/// Visits those in the audience of the job `id`, a step each. Returns whether it reached the end.
pub fn go_through(
    store: &mut Store,
    id: u64,
    work: &mut Work,
    budget: &mut Budget,
    mut visit: impl FnMut(&mut Store, Principal, Step),
) -> bool {
    loop {
        let (stops, then) = next_stretch(store, id, work);
        for Stop { position, principal, is_included } in stops {
            let Some(step) = budget.step() else { return false };
            if is_included {
                visit(store, principal, step);
            }
            (work.position, work.cursor) = (position, Some(principal));
        }
        match then {
            Then::More => {}
            Then::Leavers => (work.among_leavers, work.cursor) = (true, None),
            Then::Position(position) => (work.position, work.cursor) = (position, None),
            Then::End => return true,
        }
        if budget.is_spent() {
            return false;
        }
    }
}

fn next_stretch(store: &Store, id: u64, work: &Work) -> (Vec<Stop>, Then) {
    let members = &store.topics.members;
    let everyone = |(position, principal)| Stop { position, principal, is_included: true };
    let in_set = |(principal, is_included)| Stop { position: 0, principal, is_included };
    match (&work.task, work.set) {
        (Task::Walk(Walk::MakeMembersKnown), _) => {
            up_to_a_stretch(members.all_after(work.position, work.cursor).map(everyone), Then::End)
        }
        (Task::Walk(_), _) => {
            let (mut found, next) = store.inboxes.scan(work.position);
            found.retain(|&(at, principal)| (at, Some(principal)) > (work.position, work.cursor));
            (found.into_iter().map(everyone).collect(), next.map_or(Then::End, Then::Position))
        }
        (_, None) => (Vec::new(), Then::End),
        (_, Some(set)) if work.among_leavers => {
            let notes = store.notes.leavers_of(set);
            let after = |last| store.notes.leaver_after(notes?, last, id);
            let leavers = std::iter::successors(after(work.cursor), |&(last, _)| after(Some(last)));
            up_to_a_stretch(leavers.map(in_set), Then::End)
        }
        (task, Some(set)) => {
            // Unlike a delivery, a retraction reaches members even if they have gone since.
            let then = if matches!(task, Task::Retract { .. }) { Then::Leavers } else { Then::End };
            let members = members.after(set, work.cursor);
            up_to_a_stretch(members.map(|(member, joined)| in_set((member, joined < id))), then)
        }
    }
}

fn up_to_a_stretch(stops: impl Iterator<Item = Stop>, at_end: Then) -> (Vec<Stop>, Then) {
    let stops: Vec<Stop> = stops.take(AT_ONCE).collect();
    let then = if stops.len() < AT_ONCE { at_end } else { Then::More };
    (stops, then)
}
