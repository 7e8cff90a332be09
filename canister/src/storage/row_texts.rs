//! Finding, replacing and tidying the texts of one inbox's rows.
//!
//! A row's text is on the inbox's own shelf, or shared with the rest of a fan-out, or both: shared
//! content with actors and a history of its own. A text whose row has gone stays on the shelf until
//! a new row takes its slot or the purge comes, so removing a row touches the index alone.

use super::directory::Part;
use super::inboxes::OpenInbox;
use super::shared_texts::SharedTexts;
use super::shelf::{read_many, shelf};
use super::slots::Slots;
use super::stored_text::StoredText;
use crate::model::{Entry, Text, Version};

/// A longer earlier version goes among the shared texts, so that a row stays quick to rewrite and
/// the largest inbox fits its block.
const MOST_BYTES_KEPT_IN_ROW: usize = 1024;

impl OpenInbox<'_> {
    pub fn text(&self, entry: &Entry) -> Text {
        let own = entry.has_own_text().then(|| {
            shelf(&self.view(Part::Texts)).get(&entry.slot).expect("a row's text is missing")
        });
        self.complete(entry, own)
    }

    /// The texts of `entries`, in their order.
    pub fn texts(&self, entries: &[Entry]) -> impl Iterator<Item = Text> {
        let mut slots: Vec<u16> =
            entries.iter().filter(|entry| entry.has_own_text()).map(|entry| entry.slot).collect();
        slots.sort_unstable();
        let mut own = read_many(&self.view(Part::Texts), &slots);
        entries.iter().map(move |entry| {
            let index = slots.binary_search(&entry.slot).ok();
            self.complete(entry, index.map(|index| std::mem::take(&mut own[index])))
        })
    }

    /// The text of a row that has none of its own, from that of another row with its serial.
    pub fn text_like(&self, entry: &Entry, other: &Version) -> Text {
        let (actors, content) = (other.actor.into_iter().collect(), other.content.clone());
        let mut text = StoredText { actors, history: None, content }.into_text(entry);
        text.shown.gist = other.gist;
        text
    }

    fn complete(&self, entry: &Entry, own: Option<Vec<u8>>) -> Text {
        let shared = || self.store.shared.get(entry.shared().expect("a row has no text"));
        let mut text = own.map_or_else(shared, StoredText::decode).into_text(entry);
        if entry.expires_in_parts() {
            text.drop_expired(self.inbox.now());
        }
        self.load_content(&mut text.shown);
        text
    }

    pub fn load_content(&self, version: &mut Version) {
        if let (Some(id), true) = (version.shared, version.content.is_empty()) {
            version.content = self.store.shared.get(id).content;
        }
    }

    pub fn shared_texts(&mut self) -> &mut SharedTexts {
        &mut self.store.shared
    }

    /// Gives the row at `index` its text. The row then lives as long as the last version does.
    pub fn set_text(&mut self, index: usize, mut text: Text) {
        let shared = &mut self.store.shared;
        for version in &mut text.earlier {
            if let Some(id) = version.shared {
                shared.hold(id);
            } else if version.content.len() > MOST_BYTES_KEPT_IN_ROW {
                version.shared = Some(shared.store(version.actor, &version.content));
            }
        }
        let entry = self.inbox.entry_mut(index);
        text.shown.shared.inspect(|&id| shared.hold(id));
        entry.shared().inspect(|&id| shared.release(id));
        entry.set_shared(text.shown.shared);
        entry.serial = text.shown.serial;
        entry.set_expiries(text.expiries());
        if entry.expires_in_parts() {
            self.purge_by = self.purge_by.min(text.expiries().0);
        }

        let has_one_actor = text.actors.recent == text.shown.actor.as_slice();
        let stored = StoredText::of(text, entry);
        if stored.content.is_empty() && stored.history.is_none() && has_one_actor {
            entry.slot = 0;
        } else {
            self.write_text(index, stored.encode());
        }
    }

    fn write_text(&mut self, index: usize, text: Vec<u8>) {
        if !self.inbox.entries()[index].has_own_text() {
            let used = Slots::used_by(self.inbox.entries());
            let unused = self.header.filled.first_outside(&used);
            let free = unused.or_else(|| Slots::ALL.first_outside(&used));
            self.inbox.entry_mut(index).slot = free.expect("no slot is free");
        }
        let slot = self.inbox.entries()[index].slot;
        let old = self.edit(Part::Texts, |block| shelf(block).insert(slot, text));
        self.header.filled.insert(slot);
        self.release_holdings(old);
    }

    /// For texts that have left the shelf. An emptied slot gives no bytes.
    fn release_holdings(&mut self, texts: impl IntoIterator<Item = Vec<u8>>) {
        for text in texts.into_iter().filter(|text| !text.is_empty()) {
            StoredText::decode(text).holdings().for_each(|id| self.store.shared.release(id));
        }
    }

    /// Deletes the versions that have expired, and the texts that no row uses.
    pub fn tidy_texts(&mut self) {
        for index in 0..self.inbox.entries().len() {
            let entry = self.inbox.entries()[index];
            if entry.expires_in_parts() {
                self.set_text(index, self.text(&entry));
            }
        }
        if self.has_unused_texts() {
            let unused = self.take_unused_texts();
            self.release_holdings(unused);
        }
    }

    /// Their slots are emptied and kept, which spares the map its rebalancing, until half are empty:
    /// then the rest move to a smaller block.
    fn take_unused_texts(&mut self) -> Vec<Vec<u8>> {
        let used = Slots::used_by(self.inbox.entries());
        let filled = std::mem::replace(&mut self.header.filled, used);
        self.edit(Part::Texts, |block| {
            let (mut old, mut unused) = (shelf(block), Vec::new());
            if u64::from(used.count()) > old.len() / 2 {
                let mut done = used;
                while let Some(slot) = filled.first_outside(&done) {
                    unused.extend(old.insert(slot, Vec::new()));
                    done.insert(slot);
                }
            } else {
                let all: Vec<(u16, Vec<u8>)> = old.iter().map(|entry| entry.into_pair()).collect();
                block.free();
                for (slot, text) in all {
                    if used.contains(slot) {
                        shelf(block).insert(slot, text);
                    } else {
                        unused.push(text);
                    }
                }
            }
            unused
        })
    }
}
