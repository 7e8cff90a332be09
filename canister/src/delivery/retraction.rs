use std::cell::RefCell;
use std::collections::BTreeSet;

use candid::Principal;
use notify_types::Timestamp;

use crate::gate::Message;
use crate::model::{Entry, ProducerId};
use crate::storage::notes;
use crate::storage::{Concern, Content, OpenInbox, Stage, Store, Work};

/// As many as the largest inbox has rows.
const MOST_REMEMBERED: usize = 500;

/// Takes back a producer's rows on one subject.
pub struct Retraction<'a> {
    producer: ProducerId,
    subject_ref: &'a str,
    source: u32,
    /// When it was asked for. Rows of later events stay.
    serial: u64,
    /// The fan-outs found to be on the subject, by serial: most recipients have the same ones.
    confirmed: RefCell<BTreeSet<u64>>,
}

impl<'a> Retraction<'a> {
    pub fn new(producer: ProducerId, subject_ref: &'a str, serial: u64) -> Self {
        let source = Message::source_hash(subject_ref.as_bytes());
        Self { producer, subject_ref, source, serial, confirmed: RefCell::default() }
    }

    /// Deletes the rows now, and keeps the jobs queued before it from bringing them back. Returns
    /// how many rows it deleted.
    pub fn apply_to_all(&self, store: &mut Store, recipients: &[Principal], now: Timestamp) -> u64 {
        notes::note(
            store,
            Concern::Subject(self.producer, self.subject_ref),
            recipients,
            self.serial,
        );
        recipients.iter().map(|&recipient| self.apply(store, recipient, now)).sum()
    }

    /// Returns how many rows it deleted.
    pub fn apply(&self, store: &mut Store, recipient: Principal, now: Timestamp) -> u64 {
        let mut open = store.load_inbox(recipient, now);
        let ids = self.rows_in(&open);
        if !ids.is_empty() {
            open.inbox.remove_where(|entry| ids.binary_search(&entry.id).is_ok());
            open.save();
            store.totals.update(|totals| totals.retracted += ids.len() as u64);
        }
        ids.len() as u64
    }

    /// Hashes choose the rows to look at, and their texts have the last word.
    fn rows_in(&self, open: &OpenInbox) -> Vec<u64> {
        let hinted = open.inbox.entries().iter().filter(|entry| {
            entry.producer == self.producer
                && entry.source == self.source
                && entry.serial < self.serial
        });
        let mut confirmed = self.confirmed.borrow_mut();
        let (mut rows, unchecked): (Vec<Entry>, Vec<Entry>) =
            hinted.partition(|entry| confirmed.contains(&entry.serial));
        for (entry, text) in unchecked.iter().zip(open.texts(&unchecked)) {
            if Content::kind_and_subject(&text.content).1.as_deref() == Some(self.subject_ref) {
                if !entry.has_own_text() && confirmed.len() < MOST_REMEMBERED {
                    confirmed.insert(entry.serial);
                }
                rows.push(*entry);
            }
        }
        let mut ids: Vec<u64> = rows.iter().map(|entry| entry.id).collect();
        ids.sort_unstable();
        ids
    }
}

/// Lets the queued retractions of a message's subject reach its recipients before it does. Otherwise
/// it could coalesce with what they are yet to delete, and be deleted too.
pub fn catch_up(store: &mut Store, message: &Message, recipients: &[Principal], now: Timestamp) {
    let Some(subject_ref) = &message.content().subject_ref else { return };
    let producer = message.arrival().producer;
    for id in store.jobs.retractions_of(producer, subject_ref) {
        let mut job = store.jobs.get(id).expect("a queued job is missing");
        let Stage::Queued(Work { set: Some(set), .. }) = job.stage else { continue };
        let (sets, leavers) = (&store.topics.members, store.jobs.waiting(Concern::Set(set)).notes);
        let was_member = |&recipient: &Principal| {
            sets.get(set, recipient).is_some_and(|joined| joined < id)
                || leavers
                    .and_then(|leavers| sets.get(leavers, recipient))
                    .is_some_and(|left| left > id)
        };
        let members: Vec<Principal> = recipients.iter().copied().filter(was_member).collect();
        let retracted =
            Retraction::new(producer, subject_ref, id).apply_to_all(store, &members, now);
        if retracted > 0 {
            job.tally.retracted += retracted;
            store.jobs.save(job);
        }
    }
}
