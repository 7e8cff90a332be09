//! Who follows whom. An owner's accepted followers are the members of the owner's topic.

use candid::{CandidType, Principal};
use ic_cdk::api::msg_caller;
use notify_client::event;
use serde::Deserialize;

use crate::storage::{FOLLOWS, OPEN_ACCOUNTS};
use crate::{followers_of, signed_in};

#[derive(CandidType, Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follow {
    Pending,
    Accepted,
}

#[ic_cdk::update(guard = "signed_in")]
fn set_open(open: bool) {
    let owner = msg_caller();
    OPEN_ACCOUNTS.with_borrow_mut(|all| if open { all.insert(owner) } else { all.remove(&owner) });
}

#[ic_cdk::update(guard = "signed_in")]
fn follow(owner: Principal) -> Result<Follow, String> {
    let follower = msg_caller();
    if owner == follower || owner == Principal::anonymous() {
        return Err("only another signed-in account can be followed".into());
    }
    let is_open = OPEN_ACCOUNTS.with_borrow(|open| open.contains(&owner));
    match state(owner, follower) {
        Some(Follow::Accepted) => Ok(Follow::Accepted),
        _ if is_open => {
            accept(owner, follower);
            let news = event("new_follower", "You have a new follower")
                .tally_body("{count} new followers");
            notify_client::send(owner, news.subject("followers").actor(follower));
            Ok(Follow::Accepted)
        }
        Some(Follow::Pending) => Ok(Follow::Pending),
        None => {
            FOLLOWS.with_borrow_mut(|follows| follows.insert((owner, follower), false));
            let request = event("follow_requested", "Someone asks to follow you")
                .tally_body("{count} follow requests");
            notify_client::send(owner, request.subject("followers").actor(follower));
            Ok(Follow::Pending)
        }
    }
}

#[ic_cdk::update(guard = "signed_in")]
fn approve(follower: Principal) -> Result<(), String> {
    let owner = msg_caller();
    if state(owner, follower).ok_or("they have not asked to follow you")? == Follow::Pending {
        accept(owner, follower);
    }
    Ok(())
}

#[ic_cdk::update(guard = "signed_in")]
fn unfollow(owner: Principal) {
    let follower = msg_caller();
    if FOLLOWS.with_borrow_mut(|follows| follows.remove(&(owner, follower))) == Some(true) {
        notify_client::remove_members(followers_of(owner), [follower]);
    }
}

fn state(owner: Principal, follower: Principal) -> Option<Follow> {
    let accepted = FOLLOWS.with_borrow(|follows| follows.get(&(owner, follower)))?;
    Some(if accepted { Follow::Accepted } else { Follow::Pending })
}

fn accept(owner: Principal, follower: Principal) {
    FOLLOWS.with_borrow_mut(|follows| follows.insert((owner, follower), true));
    notify_client::add_members(followers_of(owner), [follower]);
    let accepted = event("follow_accepted", "Your follow request was accepted");
    notify_client::send(follower, accepted.subject(format!("account:{owner}")).actor(owner));
}
