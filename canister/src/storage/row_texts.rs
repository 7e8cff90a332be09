//! Finding, replacing and tidying the texts of one inbox's rows.
//!
//! A row's text is on the inbox's own shelf, or shared with the rest of a fan-out, or both: shared
//! content with actors of its own. A text whose row has gone stays on the shelf until a new row
//! takes its slot or the purge comes, so removing a row touches the index alone.

use bytemuck::{Pod, Zeroable};
use candid::Principal;

use super::inboxes::{OpenInbox, Part};
use super::shared::SharedTexts;
use super::text::{Text, read_many, shelf};
use crate::model::Entry;
use crate::model::SharedId;

/// A set of slots, which count from 1. 512 are enough for the largest inbox.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Slots([u64; 8]);

impl Slots {
    fn used_by(entries: &[Entry]) -> Self {
        let mut slots = Self::zeroed();
        entries
            .iter()
            .filter(|entry| entry.has_own_text())
            .for_each(|entry| slots.insert(entry.slot));
        slots
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    fn insert(&mut self, slot: u16) {
        self.0[usize::from((slot - 1) / 64)] |= 1 << ((slot - 1) % 64);
    }

    /// The lowest slot that is not in `other`.
    fn first_outside(&self, other: &Self) -> Option<u16> {
        let words = self.0.iter().zip(other.0).map(|(word, other)| word & !other);
        let (index, word) = words.enumerate().find(|&(_, word)| word != 0)?;
        Some(index as u16 * 64 + word.trailing_zeros() as u16 + 1)
    }
}

impl OpenInbox<'_> {
    pub fn text(&self, entry: &Entry) -> Text {
        let own = entry.has_own_text().then(|| {
            let bytes = shelf(&self.view(Part::Texts)).get(&entry.slot);
            Text::decode(&bytes.expect("a row's text is missing"))
        });
        self.complete(entry, own)
    }

    /// The texts of `entries`, in their order.
    pub fn texts(&self, entries: &[Entry]) -> impl Iterator<Item = Text> {
        let mut slots: Vec<u16> =
            entries.iter().filter(|entry| entry.has_own_text()).map(|entry| entry.slot).collect();
        slots.sort_unstable();
        let own = read_many(&self.view(Part::Texts), &slots);
        let mut own: Vec<Option<Text>> = own.into_iter().map(Some).collect();
        entries.iter().map(move |entry| {
            let own = slots.binary_search(&entry.slot).ok().and_then(|index| own[index].take());
            self.complete(entry, own)
        })
    }

    fn complete(&self, entry: &Entry, own: Option<Text>) -> Text {
        let Some(id) = entry.shared() else { return own.expect("a row has no text") };
        let shared = self.store.shared.get(id);
        Text { actors: own.map_or(shared.actors, |own| own.actors), content: shared.content }
    }

    /// Gives the newest row a text of its own.
    pub fn show_own(&mut self, actors: &[Principal], content: &[u8]) {
        self.set_shared(None);
        self.write_text(actors, content);
    }

    /// Gives the newest row a shared text, which the caller must hold for it. `actors` are given
    /// when they differ from that text's.
    pub fn show_shared(&mut self, id: SharedId, actors: Option<&[Principal]>) {
        self.set_shared(Some(id));
        match actors {
            Some(actors) => self.write_text(actors, &[]),
            None => self.inbox.newest_mut().slot = 0,
        }
    }

    /// Changes the actors of the newest row, whose content is `content`.
    pub fn set_actors(&mut self, actors: &[Principal], content: &[u8]) {
        let is_shared = self.inbox.newest_mut().shared().is_some();
        self.write_text(actors, if is_shared { &[] } else { content });
    }

    pub fn shared_texts(&mut self) -> &mut SharedTexts {
        &mut self.store.shared
    }

    fn set_shared(&mut self, id: Option<SharedId>) {
        let entry = self.inbox.newest_mut();
        if let Some(old) = entry.shared() {
            self.store.shared.release(old);
        }
        entry.set_shared(id);
    }

    fn write_text(&mut self, actors: &[Principal], content: &[u8]) {
        if !self.inbox.newest_mut().has_own_text() {
            let used = Slots::used_by(self.inbox.entries());
            let unused = self.header.filled.first_outside(&used);
            let free = unused.or_else(|| Slots([u64::MAX; 8]).first_outside(&used));
            self.inbox.newest_mut().slot = free.expect("no slot is free");
        }
        let slot = self.inbox.newest_mut().slot;
        self.edit(Part::Texts, |block| shelf(block).insert(slot, Text::encode(actors, content)));
        self.header.filled.insert(slot);
    }

    pub(super) fn has_unused_texts(&self) -> bool {
        let filled = self.header.filled.count() as usize;
        filled > 0
            && filled > self.inbox.entries().iter().filter(|entry| entry.has_own_text()).count()
    }

    /// Deletes the texts that no row uses. Their slots are emptied and kept, which spares the map
    /// its rebalancing, until half are empty: then the rest move to a smaller block.
    pub fn tidy_texts(&mut self) {
        if !self.has_unused_texts() {
            return;
        }
        let used = Slots::used_by(self.inbox.entries());
        let filled = std::mem::replace(&mut self.header.filled, used);
        let slots: Vec<u16> = self.inbox.entries().iter().map(|entry| entry.slot).collect();
        self.edit(Part::Texts, |block| {
            let mut old = shelf(block);
            if u64::from(used.count()) > old.len() / 2 {
                let mut done = used;
                while let Some(slot) = filled.first_outside(&done) {
                    old.insert(slot, Vec::new());
                    done.insert(slot);
                }
            } else {
                let kept = old.iter().filter(|entry| slots.contains(entry.key()));
                let kept: Vec<(u16, Vec<u8>)> = kept.map(|entry| entry.into_pair()).collect();
                block.free();
                for (slot, text) in kept {
                    shelf(block).insert(slot, text);
                }
            }
        });
    }
}
