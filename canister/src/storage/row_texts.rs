//! Finding, replacing and tidying the texts of one inbox's rows.
//!
//! A row's text is on the inbox's own shelf, or shared with the rest of a fan-out, or both: shared
//! content with actors of its own. A text whose row has gone stays on the shelf until a new row
//! takes its slot or the purge comes, so removing a row touches the index alone.

use candid::Principal;

use super::entry::Entry;
use super::inboxes::{OpenInbox, Part};
use super::text::{Text, read_many, shelf};

/// A set of slots. 512 are enough for the largest inbox.
#[derive(Default)]
struct Slots([u64; 8]);

impl Slots {
    fn used_by(entries: &[Entry]) -> Self {
        let mut slots = Self::default();
        // Zero is no slot, so it is never free.
        slots.0[0] = 1;
        for entry in entries {
            slots.0[usize::from(entry.slot / 64)] |= 1 << (entry.slot % 64);
        }
        slots
    }

    fn contains(&self, slot: u16) -> bool {
        self.0[usize::from(slot / 64)] & (1 << (slot % 64)) != 0
    }

    fn first_free(&self) -> u16 {
        let word = self.0.iter().position(|&word| word != u64::MAX).expect("no slot is free");
        word as u16 * 64 + self.0[word].trailing_ones() as u16
    }
}

impl OpenInbox<'_> {
    pub fn text(&self, entry: &Entry) -> Text {
        let own = (entry.slot != 0).then(|| {
            let bytes = shelf(&self.view(Part::Texts)).get(&entry.slot);
            Text::decode(&bytes.expect("a row's text is missing"))
        });
        self.complete(entry, own)
    }

    /// The texts of `entries`, in their order.
    pub fn texts(&self, entries: &[Entry]) -> impl Iterator<Item = Text> {
        let mut slots: Vec<u16> =
            entries.iter().map(|entry| entry.slot).filter(|&slot| slot != 0).collect();
        slots.sort_unstable();
        let own = read_many(&self.view(Part::Texts), &slots);
        let mut own: Vec<Option<Text>> = own.into_iter().map(Some).collect();
        entries.iter().map(move |entry| {
            let own = slots.binary_search(&entry.slot).ok().and_then(|index| own[index].take());
            self.complete(entry, own)
        })
    }

    fn complete(&self, entry: &Entry, own: Option<Text>) -> Text {
        if !entry.is_shared() {
            return own.expect("a row has no text");
        }
        let shared = self.store.shared.get(entry.serial);
        Text { actors: own.map_or(shared.actors, |own| own.actors), content: shared.content }
    }

    /// Gives the newest row the content of event `serial`, as a text of its own.
    pub fn show_own(&mut self, serial: u64, actors: &[Principal], content: &[u8]) {
        self.switch_to(serial, false);
        self.write_text(actors, content);
    }

    /// Gives the newest row the shared text of event `serial`, which the caller must then hold for
    /// it. `actors` are given when they differ from the shared text's.
    pub fn show_shared(&mut self, serial: u64, actors: Option<&[Principal]>) {
        self.switch_to(serial, true);
        match actors {
            Some(actors) => self.write_text(actors, &[]),
            None => self.inbox.newest_mut().slot = 0,
        }
    }

    /// Changes the actors of the newest row, whose content is `content`.
    pub fn set_actors(&mut self, actors: &[Principal], content: &[u8]) {
        let shared = self.inbox.newest_mut().is_shared();
        self.write_text(actors, if shared { &[] } else { content });
    }

    fn switch_to(&mut self, serial: u64, shared: bool) {
        let entry = self.inbox.newest_mut();
        if entry.is_shared() {
            self.store.shared.release(entry.serial);
        }
        entry.serial = serial;
        entry.set_shared(shared);
    }

    fn write_text(&mut self, actors: &[Principal], content: &[u8]) {
        if self.inbox.newest_mut().slot == 0 {
            self.inbox.newest_mut().slot = Slots::used_by(self.inbox.entries()).first_free();
        }
        let slot = self.inbox.newest_mut().slot;
        self.header.texts = self.edit(Part::Texts, |block| {
            let mut shelf = shelf(block);
            shelf.insert(slot, Text::encode(actors, content));
            shelf.len() as u16
        });
        self.header.most_texts = self.header.most_texts.max(self.header.texts);
    }

    fn used_texts(&self) -> u16 {
        self.inbox.entries().iter().filter(|entry| entry.slot != 0).count() as u16
    }

    pub(super) fn has_unused_texts(&self) -> bool {
        self.header.texts > 0 && self.header.texts > self.used_texts()
    }

    /// Deletes the texts that no row uses, and moves a shelf that is half empty to a smaller block.
    pub fn tidy_texts(&mut self) {
        if !self.has_unused_texts() {
            return;
        }
        let (used, slots) = (self.used_texts(), Slots::used_by(self.inbox.entries()));
        let shrink = used <= self.header.most_texts / 2;
        self.edit(Part::Texts, |block| {
            if shrink {
                let old = shelf(block);
                let kept = old.iter().filter(|entry| slots.contains(*entry.key()));
                let kept: Vec<(u16, Vec<u8>)> = kept.map(|entry| entry.into_pair()).collect();
                block.free();
                for (slot, text) in kept {
                    shelf(block).insert(slot, text);
                }
            } else {
                let mut shelf = shelf(block);
                for slot in shelf.keys().filter(|&slot| !slots.contains(slot)).collect::<Vec<_>>() {
                    shelf.remove(&slot);
                }
            }
        });
        self.header.texts = used;
        if shrink {
            self.header.most_texts = used;
        }
    }
}
