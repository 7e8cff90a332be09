use candid::Principal;
use notify_types::Timestamp;

use crate::backlog;
use crate::gate::Message;
use crate::storage::{Concern, Content, ProducerId, Store};

/// Takes back a producer's rows on one subject.
pub struct Retraction<'a> {
    pub producer: ProducerId,
    pub subject_ref: &'a str,
    /// When it was asked for. A row that shows a later event stays.
    pub serial: u64,
}

impl Retraction<'_> {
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
        let source = Message::source_hash(self.subject_ref.as_bytes());
        let mut open = store.load_inbox(recipient, now);
        let hinted = open.inbox.entries().iter().filter(|entry| {
            entry.producer == self.producer && entry.source == source && entry.serial < self.serial
        });
        let on_subject = hinted.filter(|entry| {
            Content::decode(&open.text(entry).content).subject_ref.as_deref()
                == Some(self.subject_ref)
        });
        let ids: Vec<u64> = on_subject.map(|entry| entry.id).collect();
        if !ids.is_empty() {
            open.inbox.remove_where(|entry| ids.contains(&entry.id));
            open.save();
            store.totals.update(|totals| totals.retracted += ids.len() as u64);
        }
        ids.len() as u64
    }
}
