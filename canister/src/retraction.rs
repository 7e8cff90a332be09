use std::cell::RefCell;
use std::collections::BTreeSet;

use candid::Principal;
use notify_types::Timestamp;

use crate::backlog;
use crate::gate::Message;
use crate::storage::{Concern, Content, Entry, OpenInbox, ProducerId, Store};

/// As many as the largest inbox has rows.
const MOST_REMEMBERED: usize = 500;

/// Takes back a producer's rows on one subject.
pub struct Retraction<'a> {
    producer: ProducerId,
    subject_ref: &'a str,
    source: u32,
    /// When it was asked for. A row that shows a later event stays.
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
        backlog::note(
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
