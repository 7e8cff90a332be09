//! Which entries travel together.

use candid::Principal;
use notify_types::limits::PRINCIPALS_PER_CALL;
use notify_types::{Audience, BatchItem, Error, Event};

use super::entry::{CALL_BYTES, Entry};
use super::ring::{Ring, Slot};
use crate::{CallError, Client};

/// The entries that a request stands for.
pub struct Batch {
    pub(super) slots: Vec<Slot>,
}

impl Batch {
    pub fn entries(&self) -> usize {
        self.slots.len()
    }
}

/// One call to notify.
#[derive(Debug, PartialEq)]
pub enum Request {
    AppendBatch(Vec<BatchItem>),
    FanOut(Audience, Box<Event>),
    Retract(Audience, String),
    AddMembers(String, Vec<Principal>),
    RemoveMembers(String, Vec<Principal>),
    DeleteTopic(String),
}

/// Joins to the first entry those right behind it that the same call can carry.
pub fn gather(ring: &Ring, slot: Slot, first: Entry, window: usize) -> (Batch, Request) {
    let mut request = Request::from(first);
    let mut slots = vec![slot];
    let mut bytes = slot.length as usize;
    for slot in ring.slots().take(window).skip(1) {
        bytes += slot.length as usize;
        if bytes > CALL_BYTES
            || !Entry::load(&ring.record(slot)).is_ok_and(|entry| request.absorb(entry))
        {
            break;
        }
        slots.push(slot);
    }
    (Batch { slots }, request)
}

impl From<Entry> for Request {
    fn from(entry: Entry) -> Self {
        match entry {
            Entry::Append(recipient, event) => {
                Self::AppendBatch(vec![BatchItem { recipient, event }])
            }
            Entry::FanOut(audience, event) => Self::FanOut(audience, Box::new(event)),
            Entry::Retract(audience, subject) => Self::Retract(audience, subject),
            Entry::AddMembers(topic, members) => Self::AddMembers(topic, members),
            Entry::RemoveMembers(topic, members) => Self::RemoveMembers(topic, members),
            Entry::DeleteTopic(topic) => Self::DeleteTopic(topic),
        }
    }
}

impl Request {
    fn absorb(&mut self, entry: Entry) -> bool {
        match (self, entry) {
            (Self::AppendBatch(items), Entry::Append(recipient, event)) => {
                items.push(BatchItem { recipient, event });
            }
            (Self::AddMembers(topic, members), Entry::AddMembers(same, more))
            | (Self::RemoveMembers(topic, members), Entry::RemoveMembers(same, more))
                if *topic == same && members.len() + more.len() <= PRINCIPALS_PER_CALL =>
            {
                members.extend(more);
            }
            _ => return false,
        }
        true
    }

    /// Makes the call, and gives an answer for each of its `entries`.
    pub async fn send(
        self,
        client: Client,
        entries: usize,
    ) -> Result<Vec<Result<(), Error>>, CallError> {
        match self {
            Self::AppendBatch(items) => {
                let answers = client.append_batch(&items).await?;
                return Ok(answers.into_iter().map(|answer| answer.map(drop)).collect());
            }
            Self::FanOut(audience, event) => client.fan_out(audience, *event).await.map(drop),
            Self::Retract(audience, subject) => client.retract(audience, &subject).await.map(drop),
            Self::AddMembers(topic, all) => client.add_members(&topic, &all).await.map(drop),
            Self::RemoveMembers(topic, all) => client.remove_members(&topic, &all).await.map(drop),
            Self::DeleteTopic(topic) => client.delete_topic(&topic).await,
        }?;
        Ok(vec![Ok(()); entries])
    }
}
