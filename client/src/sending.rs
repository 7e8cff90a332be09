//! What a producer calls to put something in the outbox.

use candid::Principal;
use notify_types::limits::PRINCIPALS_PER_CALL;
use notify_types::{Audience, Event};

use crate::outbox::Entry;
use crate::{Status, pump};

/// Sends an event to one inbox.
pub fn send(recipient: Principal, event: impl Into<Event>) {
    pump::push(Entry::Append(recipient, event.into()));
}

/// Sends one event to a [`topic`](crate::topic), to up to 10,000 recipients, or to the producer's
/// default recipients.
pub fn fan_out(audience: Audience, event: impl Into<Event>) {
    pump::push(Entry::FanOut(audience, event.into()));
}

/// Deletes this producer's rows on a subject, read or not, from the audience's inboxes.
pub fn retract(audience: Audience, subject_ref: impl Into<String>) {
    pump::push(Entry::Retract(audience, subject_ref.into()));
}

/// Adds any number of members to a topic, which need not exist yet.
pub fn add_members(topic: impl Into<String>, members: impl IntoIterator<Item = Principal>) {
    change_members(Entry::AddMembers, &topic.into(), members);
}

/// Removes any number of members from a topic.
pub fn remove_members(topic: impl Into<String>, members: impl IntoIterator<Item = Principal>) {
    change_members(Entry::RemoveMembers, &topic.into(), members);
}

/// Forgets a topic and its members.
pub fn delete_topic(topic: impl Into<String>) {
    pump::push(Entry::DeleteTopic(topic.into()));
}

/// What waits, what has arrived, what was given up on, and what holds the outbox up.
pub fn status() -> Status {
    pump::status()
}

/// Ends the wait before a retry, for when its cause is known to be gone.
pub fn retry_now() {
    pump::retry_now();
}

fn change_members(
    change: fn(String, Vec<Principal>) -> Entry,
    topic: &str,
    members: impl IntoIterator<Item = Principal>,
) {
    let mut members = members.into_iter().peekable();
    while members.peek().is_some() {
        pump::push(change(topic.into(), members.by_ref().take(PRINCIPALS_PER_CALL).collect()));
    }
}
