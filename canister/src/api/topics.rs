//! A producer's topics, and their members.

use candid::Principal;
use notify_types::{Done, Error, Members, MembersResult, limits};

use super::access::{Call, Sender};
use crate::gate::check;
use crate::storage::{Store, Topic};

pub fn add_members(call: Call<Sender>, topic: String, members: Vec<Principal>) -> MembersResult {
    members.iter().try_for_each(|&member| check::signed_in("members", member))?;
    change(call, &topic, &members, |store, topic, member, serial| {
        // A member added again keeps its serial, and so its place in the jobs that are queued.
        if store.topics.members.get(topic.set, member).is_none() {
            store.topics.members.insert(topic.set, member, serial);
            store.inboxes.make_known(member);
            topic.size += 1;
        }
    })
}

pub fn remove_members(call: Call<Sender>, topic: String, members: Vec<Principal>) -> MembersResult {
    change(call, &topic, &members, |store, topic, member, serial| {
        topic.size -= u64::from(store.remove_member(topic.set, member, serial));
    })
}

fn change(
    Call { store, who, budget, .. }: Call<Sender>,
    name: &str,
    members: &[Principal],
    apply: impl Fn(&mut Store, &mut Topic, Principal, u64),
) -> MembersResult {
    check::reference("topic", name)?;
    check::at_most("members", members.len(), limits::PRINCIPALS_PER_CALL)?;
    let serial = store.next_serial();
    let mut topic =
        store.topics.get(who.account.id, name).unwrap_or(Topic { set: serial, size: 0 });
    let rest = budget.spend_on(members, |member| apply(store, &mut topic, member, serial));
    store.topics.save(who.account.id, name, topic);
    check::all_done(rest)?;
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

pub fn delete_topic(Call { store, who, now, .. }: Call<Sender>, name: String) -> Done {
    check::reference("topic", &name)?;
    if let Some(topic) = store.topics.get(who.account.id, &name) {
        store.topics.save(who.account.id, &name, Topic { size: 0, ..topic });
        store.reclaim_set(topic.set, now);
        store.defer(topic.size);
    }
    Ok(())
}
