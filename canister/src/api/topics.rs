//! A producer's topics, and their members.

use candid::Principal;
use notify_types::{Done, Error, Members, MembersResult, limits};

use crate::api::access::{Call, Sender};
use crate::gate::check;
use crate::storage::notes;
use crate::storage::{Concern, Store, Topic};

pub fn add_members(call: Call<Sender>, topic: String, members: Vec<Principal>) -> MembersResult {
    members.iter().try_for_each(|&member| check::signed_in("members", member))?;
    change(call, &topic, members, |store, topic, members, serial| {
        let sets = &mut store.topics.members;
        for member in members {
            // A member added again keeps its serial, and so its place in the jobs that are queued.
            if sets.get(topic.set, member).is_none() {
                sets.insert(topic.set, member, serial);
                topic.size += 1;
            }
        }
    })
}

pub fn remove_members(call: Call<Sender>, topic: String, members: Vec<Principal>) -> MembersResult {
    change(call, &topic, members, |store, topic, mut members, serial| {
        // A queued retraction must still reach those who were members when it was asked for.
        let newest_retraction = store.jobs.waiting(Concern::Set(topic.set)).newest;
        members.retain(|&member| {
            let joined = store.topics.members.remove(topic.set, member);
            topic.size -= u64::from(joined.is_some());
            joined.is_some_and(|joined| joined < newest_retraction)
        });
        notes::note(store, Concern::Set(topic.set), &members, serial);
    })
}

fn change(
    Call { store, who, .. }: Call<Sender>,
    name: &str,
    members: Vec<Principal>,
    apply: impl FnOnce(&mut Store, &mut Topic, Vec<Principal>, u64),
) -> MembersResult {
    check::reference("topic", name)?;
    check::at_most("members", members.len(), limits::PRINCIPALS_PER_CALL)?;
    let serial = store.next_serial();
    let mut topic =
        store.topics.get(who.account.id, name).unwrap_or(Topic { set: serial, size: 0 });
    apply(store, &mut topic, members, serial);
    store.topics.save(who.account.id, name, topic);
    Ok(Members { members: topic.size })
}

pub fn members(
    call: Call<Sender>,
    topic: String,
    after: Option<Principal>,
) -> Result<Vec<Principal>, Error> {
    check::reference("topic", &topic)?;
    let topics = &call.store.topics;
    let topic = topics.get(call.who.account.id, &topic);
    let members = topic.iter().flat_map(|topic| topics.members.after(topic.set, after));
    Ok(members.map(|(member, _)| member).take(limits::PAGE_ITEMS).collect())
}

pub fn delete_topic(Call { store, who, now }: Call<Sender>, name: String) -> Done {
    check::reference("topic", &name)?;
    if let Some(topic) = store.topics.get(who.account.id, &name) {
        store.topics.save(who.account.id, &name, Topic { size: 0, ..topic });
        notes::reclaim_topic(store, topic.set, now);
    }
    Ok(())
}
