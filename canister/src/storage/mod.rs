//! Every lasting byte. Only this module knows where each lies; docs/storage.md says the same.

mod chores;
mod delegates;
mod directory;
mod encoding;
mod inboxes;
mod job_queue;
mod job_record;
mod jobs;
mod keys;
mod ledger;
mod memory;
mod migration;
mod notes;
mod page_count;
mod producers;
mod rejects;
mod row_texts;
mod shared_texts;
mod shelf;
mod slots;
mod store;
mod stored_text;
mod structures;
#[cfg(test)]
mod tests;
mod topics;
mod totals;
pub mod watches;

pub use chores::Chore;
pub use directory::Standing;
pub use inboxes::OpenInbox;
pub use job_record::{JobRecord, Stage, Task, Walk, Work};
pub use keys::KeyDigest;
pub use ledger::Ledger;
pub use memory::LAYOUT_VERSION;
pub use page_count::PageCount;
pub use producers::{Account, Bucket};
pub use store::Store;
pub use topics::Topic;
