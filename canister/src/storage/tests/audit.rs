//! Checks that nothing stored is orphaned or missing.

use std::collections::BTreeMap;

use candid::Principal;
use notify_types::Timestamp;

use crate::inbox::Retention;
use crate::model::{NEVER, SharedId};
use crate::storage::directory::Part;
use crate::storage::inboxes::InboxCounts;
use crate::storage::shelf::shelf;
use crate::storage::stored_text::StoredText;
use crate::storage::{Stage, Store, Task, Work};

impl Store {
    /// `owners` are all that have an inbox. With `purged_by`, what was due by then must be gone.
    pub fn audit(&mut self, owners: &[Principal], purged_by: Option<Timestamp>) {
        let mut holders: BTreeMap<SharedId, u32> = BTreeMap::new();
        let mut counts = InboxCounts { inboxes: 0, rows: 0, texts: 0, ..self.inboxes.counts() };
        for &owner in owners {
            // At time zero nothing is due, so this is the inbox as stored.
            let retention = Retention::at(
                0,
                &crate::model::Config { gone_if_read_by: 0, ..self.config.clone() },
            );
            let open = self.inboxes.load(owner, retention);
            let entries = open.inbox.entries();
            assert!(entries.len() <= self.config.max_rows as usize);
            assert!(entries.is_sorted_by(|a, b| a.created_at < b.created_at));

            let block = open.view(Part::Texts);
            let mut unused: Vec<u16> = Vec::new();
            if !block.is_empty() {
                for text in shelf(&block).iter().filter(|text| !text.value().is_empty()) {
                    unused.push(*text.key());
                    for id in StoredText::decode(text.value()).holdings() {
                        *holders.entry(id).or_default() += 1;
                    }
                }
            }
            assert_eq!(unused.len(), open.header.filled.count() as usize);
            for entry in entries {
                assert!(entry.slot != 0 || entry.shared().is_some(), "a row has no text");
                if entry.slot != 0 {
                    unused.remove(
                        unused.binary_search(&entry.slot).expect("a text is missing or used twice"),
                    );
                }
                if let Some(id) = entry.shared() {
                    *holders.entry(id).or_default() += 1;
                }
            }
            let first_expiries = open.texts(entries).map(|text| text.expiries().0);
            let due = first_expiries.fold(open.inbox.next_due(), Timestamp::min);
            assert!(
                open.header.queued_for != 0 || (unused.is_empty() && due == NEVER),
                "a purge is not queued"
            );
            assert!(
                purged_by.is_none_or(|time| unused.is_empty() && due > time),
                "a purge was missed"
            );
            counts.inboxes += u64::from(!entries.is_empty());
            counts.rows += entries.len() as u64;
            counts.texts += u64::from(open.header.filled.count());
        }
        assert_eq!(self.inboxes.counts(), counts);

        for job in self.jobs.queued() {
            if let Stage::Queued(Work { task: Task::Deliver { text, .. }, .. }) = job.stage {
                *holders.entry(text).or_default() += 1;
            }
        }
        assert_eq!(self.inboxes.shared.count(), holders.len() as u64);
        for (id, rows) in holders {
            assert_eq!(self.inboxes.shared.holders(id), rows);
        }
    }

    pub fn audit_empty(&self) {
        assert_eq!(
            self.inboxes.counts(),
            InboxCounts { inboxes: 0, rows: 0, texts: 0, strangers: 0 }
        );
        assert_eq!(
            (self.inboxes.shared.count(), self.keys.count(), self.chores.count()),
            (0, 0, 0)
        );
        assert!(self.inboxes.arenas.iter().all(|arena| arena.is_unused()));
        assert!(self.inboxes.shared.shelves.is_unused());
        assert_eq!(self.inboxes.arenas.iter().map(|arena| arena.bytes()).sum::<u64>(), 0);
        assert_eq!((self.notes.count(), self.jobs.count()), (0, 0));
    }
}
