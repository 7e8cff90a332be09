//! Checks that nothing stored is orphaned or missing.

use std::collections::BTreeMap;

use candid::Principal;
use notify_types::Timestamp;

use crate::inbox::Retention;
use crate::storage::inboxes::{InboxCounts, Part};
use crate::storage::text::shelf;
use crate::storage::{NEVER, Stage, Store, Task, Work};

impl Store {
    /// `owners` are all that have an inbox. With `purged_by`, what was due by then must be gone.
    pub fn audit(&mut self, owners: &[Principal], purged_by: Option<Timestamp>) {
        let mut holders: BTreeMap<u64, u32> = BTreeMap::new();
        let mut counts = InboxCounts { inboxes: 0, rows: 0, texts: 0, ..self.inboxes.counts() };
        for &owner in owners {
            // At time zero nothing is due, so this is the inbox as stored.
            let retention = Retention::at(
                0,
                &crate::storage::Config { gone_if_read_by: 0, ..self.config.clone() },
            );
            let open = self.inboxes.load(owner, retention);
            let entries = open.inbox.entries();
            assert!(entries.len() <= self.config.max_rows as usize);
            assert!(entries.is_sorted_by(|a, b| a.created_at < b.created_at));

            let block = open.view(Part::Texts);
            let mut unused: Vec<u16> =
                if block.is_empty() { Vec::new() } else { shelf(&block).keys().collect() };
            assert_eq!(unused.len(), usize::from(open.header.texts));
            for entry in entries {
                assert!(entry.slot != 0 || entry.is_shared(), "a row has no text");
                if entry.slot != 0 {
                    unused.remove(
                        unused.binary_search(&entry.slot).expect("a text is missing or used twice"),
                    );
                }
                if entry.is_shared() {
                    *holders.entry(entry.serial).or_default() += 1;
                }
            }
            let due = open.inbox.next_due();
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
            counts.texts += u64::from(open.header.texts);
        }
        assert_eq!(self.inboxes.counts(), counts);

        for job in self.jobs.queued() {
            if matches!(job.stage, Stage::Queued(Work { task: Task::Deliver { .. }, .. })) {
                *holders.entry(job.id).or_default() += 1;
            }
        }
        assert_eq!(self.inboxes.shared.count(), holders.len() as u64);
        for (serial, rows) in holders {
            assert_eq!(self.inboxes.shared.holders(serial), rows);
        }
    }

    pub fn audit_empty(&self) {
        assert_eq!(
            self.inboxes.counts(),
            InboxCounts { inboxes: 0, rows: 0, texts: 0, unaddressed: 0 }
        );
        assert_eq!(
            (self.inboxes.shared.count(), self.keys.count(), self.chores.count()),
            (0, 0, 0)
        );
        assert!(self.inboxes.arenas.iter().all(|arena| arena.is_unused()));
    }
}
