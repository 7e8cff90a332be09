//! Taking rows back.

use std::collections::BTreeSet;

use candid::Principal;
use notify_types::Timestamp;

use crate::gate::Message;
use crate::model::{Entry, Heading, ProducerId};
use crate::storage::{OpenInbox, Store};

/// As many as the largest inbox has rows.
const MOST_REMEMBERED: usize = 500;

/// Takes back a producer's rows on one subject.
pub struct Retraction<'a> {
    producer: ProducerId,
    subject_ref: &'a str,
    kind: Option<&'a str>,
    source: u32,
    /// When it was asked for. Rows of later events stay.
    serial: u64,
    /// Where it notes whom it has reached, so that earlier jobs do not bring the rows back.
    notes: Option<u64>,
    /// The fan-outs found to be on the subject, by serial: most recipients have the same ones.
    confirmed: BTreeSet<u64>,
}

impl<'a> Retraction<'a> {
    pub fn new(store: &mut Store, producer: ProducerId, subject_ref: &'a str, serial: u64) -> Self {
        let notes = store.notes_for_retraction(producer, subject_ref, serial);
        Self { notes, ..Self::of_rows(producer, subject_ref, None, serial) }
    }

    /// Takes the rows that are there, and leaves queued jobs alone.
    pub fn of_rows(
        producer: ProducerId,
        subject_ref: &'a str,
        kind: Option<&'a str>,
        serial: u64,
    ) -> Self {
        let source = Message::source_hash(subject_ref.as_bytes());
        Self {
            producer,
            subject_ref,
            kind,
            source,
            serial,
            notes: None,
            confirmed: BTreeSet::new(),
        }
    }

    /// Returns how many rows it deleted.
    pub fn apply(&mut self, store: &mut Store, recipient: Principal, now: Timestamp) -> u64 {
        if let Some(notes) = self.notes {
            store.notes.note_retraction(notes, recipient, self.serial);
            store.defer(1);
        }
        take_back(store, recipient, now, |open| self.rows_in(open))
    }

    /// Hashes choose the rows to look at, and their texts have the last word.
    fn rows_in(&mut self, open: &OpenInbox) -> Vec<u64> {
        let hinted = open.inbox.entries().iter().filter(|entry| {
            entry.producer == self.producer
                && entry.source == self.source
                && entry.serial < self.serial
        });
        let (mut rows, unchecked): (Vec<Entry>, Vec<Entry>) =
            hinted.partition(|entry| self.confirmed.contains(&entry.serial));
        for (entry, text) in unchecked.iter().zip(open.texts(&unchecked)) {
            let Heading { kind, subject_ref, .. } = Heading::of(&text.shown.content);
            if subject_ref == Some(self.subject_ref) && self.kind.is_none_or(|only| only == kind) {
                if !entry.has_own_text() && self.confirmed.len() < MOST_REMEMBERED {
                    self.confirmed.insert(entry.serial);
                }
                rows.push(*entry);
            }
        }
        rows.iter().map(|entry| entry.id).collect()
    }
}

/// Deletes the rows whose ids `choose` gives, and returns how many.
pub fn take_back(
    store: &mut Store,
    owner: Principal,
    now: Timestamp,
    choose: impl FnOnce(&OpenInbox) -> Vec<u64>,
) -> u64 {
    let mut open = store.load_inbox(owner, now);
    let mut ids = choose(&open);
    if !ids.is_empty() {
        ids.sort_unstable();
        open.inbox.remove_where(|entry| ids.binary_search(&entry.id).is_ok());
        open.save();
        store.totals.update(|totals| totals.retracted += ids.len() as u64);
    }
    ids.len() as u64
}
