//! What people publish. Followers have a row for an activity while it is public.

use std::borrow::Cow;

use candid::{CandidType, Principal};
use ic_cdk::api::msg_caller;
use ic_stable_structures::storable::{Bound, Storable};
use notify_client::{event, topic};
use serde::Deserialize;

use crate::storage::ACTIVITIES;
use crate::{followers_of, signed_in};

const TITLE_BYTES: usize = 200;

#[derive(CandidType, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Public,
    /// Anyone who has its id may read it, but no one is told.
    Unlisted,
    Private,
}

#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct Activity {
    pub owner: Principal,
    pub title: String,
    pub visibility: Visibility,
}

#[ic_cdk::update(guard = "signed_in")]
fn publish(title: String, visibility: Visibility) -> Result<u64, String> {
    if title.trim().is_empty() || title.len() > TITLE_BYTES {
        return Err(format!("a title has 1 to {TITLE_BYTES} bytes"));
    }
    let activity = Activity { owner: msg_caller(), title, visibility };
    let id = ACTIVITIES.with_borrow(|activities| activities.len()) + 1;
    ACTIVITIES.with_borrow_mut(|activities| activities.insert(id, activity.clone()));
    if visibility == Visibility::Public {
        announce(id, activity);
    }
    Ok(id)
}

#[ic_cdk::update(guard = "signed_in")]
fn set_visibility(id: u64, visibility: Visibility) -> Result<(), String> {
    let before = activity(id).filter(|activity| activity.owner == msg_caller());
    let before = before.ok_or("you have no such activity")?;
    ACTIVITIES.with_borrow_mut(|all| all.insert(id, Activity { visibility, ..before.clone() }));
    match (before.visibility == Visibility::Public, visibility == Visibility::Public) {
        (false, true) => announce(id, before),
        (true, false) => notify_client::retract(topic(followers_of(before.owner)), subject(id)),
        _ => {}
    }
    Ok(())
}

#[ic_cdk::query]
fn activity(id: u64) -> Option<Activity> {
    let activity = ACTIVITIES.with_borrow(|activities| activities.get(&id))?;
    (activity.visibility != Visibility::Private || activity.owner == msg_caller())
        .then_some(activity)
}

fn announce(id: u64, Activity { owner, title, .. }: Activity) {
    let published = event("activity_published", title)
        .subject(subject(id))
        .actor(owner)
        .link(format!("/activities/{id}"));
    notify_client::fan_out(topic(followers_of(owner)), published);
}

fn subject(id: u64) -> String {
    format!("activity:{id}")
}

impl Storable for Activity {
    const BOUND: Bound = Bound::Unbounded;

    fn to_bytes(&self) -> Cow<'_, [u8]> {
        Cow::Owned(candid::encode_one(self).expect("an activity is Candid"))
    }

    fn into_bytes(self) -> Vec<u8> {
        self.to_bytes().into_owned()
    }

    fn from_bytes(bytes: Cow<[u8]>) -> Self {
        candid::decode_one(&bytes).expect("a stored activity decodes")
    }
}
