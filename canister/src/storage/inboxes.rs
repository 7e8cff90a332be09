//! Every inbox: a directory from principal to three blocks, which hold its index, its texts and
//! its preferences. Indexes lie together, apart from texts, so a fan-out writes few pages.

use bytemuck::{Pod, Zeroable};
use candid::Principal;
use ic_stable_structures::Memory;
use notify_types::Timestamp;

use super::encoding::{PrincipalKey, document, read_document, read_record, write_record};
use super::memory::{RegionId, Regions, root};
use super::row_texts::Slots;
use super::shared::SharedTexts;
use super::structures::arena::{Arena, Block, Extent};
use super::structures::due_queue::{DueQueue, Period, same_list};
use super::structures::root_cell::RootCell;
use super::structures::table::Table;
use crate::inbox::{Inbox, Retention};
use crate::model::Preferences;
use crate::model::{Entry, NEVER};

#[derive(Clone, Copy)]
pub(super) enum Part {
    Index,
    Texts,
    Preferences,
}

/// A principal's line in the directory. It outlives the inbox, as the memory that a producer has
/// addressed the principal.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
struct Record {
    blocks: [Extent; 3],
    addressed: u64,
}

/// The start of an index. The entries follow, oldest first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    last_stamp: Timestamp,
    pub queued_for: Period,
    rows: u16,
    unused: u16,
    /// The slots that hold a text, those that no row uses any more included.
    pub filled: Slots,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct InboxCounts {
    /// Inboxes with a stored row.
    pub inboxes: u64,
    pub rows: u64,
    /// Texts on inboxes' own shelves, those awaiting deletion included.
    pub texts: u64,
    /// Principals with preferences that no producer has ever addressed.
    pub unaddressed: u64,
}

pub struct Inboxes {
    directory: Table<PrincipalKey, Record>,
    pub(super) arenas: [Arena<PrincipalKey>; 3],
    counts: RootCell<InboxCounts>,
    pub shared: SharedTexts,
    pub due: DueQueue,
}

impl Inboxes {
    pub fn open(regions: &Regions) -> Self {
        use RegionId::{Directory, DirectoryOverflow};
        Self {
            directory: Table::open(regions, root::DIRECTORY, Directory, DirectoryOverflow),
            arenas: [
                Arena::open(regions, root::INDEXES, RegionId::Indexes),
                Arena::open(regions, root::TEXTS, RegionId::Texts),
                Arena::open(regions, root::PREFERENCES, RegionId::Preferences),
            ],
            counts: RootCell::open(regions, root::INBOX_COUNTS),
            shared: SharedTexts::open(regions),
            due: DueQueue::open(regions),
        }
    }

    pub fn counts(&self) -> InboxCounts {
        self.counts.get()
    }

    /// Loads an inbox as it stands at `retention.now`. Changes must end in [`OpenInbox::save`].
    pub fn load(&mut self, owner: Principal, retention: Retention) -> OpenInbox<'_> {
        let key = PrincipalKey::from(owner);
        let record = self.directory.get(&key).unwrap_or(Record::zeroed());
        let block = &self.arenas[Part::Index as usize].view(record.blocks[Part::Index as usize]);
        let header = if block.is_empty() { Header::zeroed() } else { read_record(&block, 0) };
        // With room for the row that may arrive.
        let mut entries = bytemuck::zeroed_vec::<Entry>(usize::from(header.rows) + 1);
        entries.pop();
        block.read(size_of::<Header>() as u64, bytemuck::cast_slice_mut(&mut entries));
        let inbox = Inbox::new(entries, header.last_stamp, retention);
        OpenInbox { store: self, key, loaded: (record, header), record, header, inbox }
    }
}

/// One inbox, loaded. It borrows all of them, because changing it can move another's blocks.
pub struct OpenInbox<'a> {
    pub(super) store: &'a mut Inboxes,
    key: PrincipalKey,
    loaded: (Record, Header),
    record: Record,
    pub(super) header: Header,
    pub inbox: Inbox,
}

impl OpenInbox<'_> {
    /// Whether keeping preferences here would take one more place among unaddressed principals.
    pub fn is_unknown(&self) -> bool {
        self.record == Record::zeroed()
    }

    pub fn mark_addressed(&mut self) {
        self.record.addressed = 1;
    }

    pub fn preferences(&self) -> Preferences {
        let block = &self.view(Part::Preferences);
        if block.is_empty() {
            return Preferences::default();
        }
        read_document(&block, 0).expect("stored preferences are missing")
    }

    pub fn set_preferences(&mut self, preferences: &Preferences) {
        self.edit(Part::Preferences, |block| {
            block.free();
            if *preferences != Preferences::default() {
                block.write(0, &document(preferences));
            }
        });
    }

    /// Notes that the due queue no longer lists this inbox under `period`.
    pub fn dequeued(&mut self, period: Period) {
        if same_list(self.header.queued_for, period) {
            self.header.queued_for = 0;
        }
    }

    pub fn save(mut self) {
        for id in self.inbox.take_removed().iter().filter_map(Entry::shared) {
            self.store.shared.release(id);
        }
        self.header.rows = self.inbox.entries().len() as u16;
        self.header.last_stamp = self.inbox.last_stamp();
        // An empty index is kept until the clock passes its last stamp, so stamps never go back.
        let needed = self.header.rows > 0
            || self.header.filled.count() > 0
            || self.header.last_stamp >= self.inbox.now();
        if needed {
            self.schedule();
            self.write_index();
        } else {
            self.edit(Part::Index, |block| block.free());
        }
        self.write_record();
        self.write_counts();
    }

    fn schedule(&mut self) {
        let now = self.inbox.now();
        let untidy = self.header.rows == 0 || self.has_unused_texts();
        let due = if untidy { now } else { self.inbox.next_due() };
        if due != NEVER {
            let queued = &mut self.header.queued_for;
            *queued = self.store.due.schedule(self.key.into(), *queued, due, now);
        }
    }

    fn write_index(&mut self) {
        let (header, entries) = (self.header, self.inbox.take_entries());
        self.edit(Part::Index, |block| {
            block.write(size_of::<Header>() as u64, bytemuck::cast_slice(&entries));
            write_record(&block, 0, &header);
        });
    }

    fn write_record(&mut self) {
        if self.record == self.loaded.0 {
            return;
        }
        if self.is_unknown() {
            self.store.directory.remove(&self.key);
        } else {
            self.store.directory.insert(&self.key, &self.record);
        }
    }

    fn write_counts(&self) {
        let share = |record: &Record, header: &Header| InboxCounts {
            inboxes: (header.rows > 0).into(),
            rows: header.rows.into(),
            texts: header.filled.count().into(),
            unaddressed: (record.addressed == 0 && *record != Record::zeroed()).into(),
        };
        let (old, new) = (share(&self.loaded.0, &self.loaded.1), share(&self.record, &self.header));
        if old != new {
            self.store.counts.update(|all| {
                all.inboxes = all.inboxes + new.inboxes - old.inboxes;
                all.rows = all.rows + new.rows - old.rows;
                all.texts = all.texts + new.texts - old.texts;
                all.unaddressed = all.unaddressed + new.unaddressed - old.unaddressed;
            });
        }
    }

    pub(super) fn view(&self, part: Part) -> Block<'_, PrincipalKey> {
        self.store.arenas[part as usize].view(self.record.blocks[part as usize])
    }

    pub(super) fn edit<R>(
        &mut self,
        part: Part,
        change: impl FnOnce(&Block<PrincipalKey>) -> R,
    ) -> R {
        let part = part as usize;
        let Inboxes { directory, arenas, .. } = &mut *self.store;
        let on_move = |other, to| directory.update(&other, |record| record.blocks[part] = to);
        arenas[part].edit(self.key, &mut self.record.blocks[part], on_move, change)
    }
}
