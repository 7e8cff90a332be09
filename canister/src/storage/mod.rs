//! Every lasting byte. Only this module knows where each lies; docs/storage.md says the same.

mod chores;
mod encoding;
mod inboxes;
mod jobs;
mod keys;
mod memory;
pub mod notes;
mod producers;
mod rejects;
mod row_texts;
mod shared;
mod store;
mod structures;
#[cfg(test)]
mod tests;
mod text;
mod topics;
mod totals;
mod watches;

pub use chores::Chore;
pub use encoding::hash;
pub use inboxes::OpenInbox;
pub use jobs::{Concern, JobRecord, Stage, Task, Work};
pub use keys::KeyDigest;
pub use memory::LAYOUT_VERSION;
pub use producers::{Account, Bucket};
pub use store::Store;
pub use text::{Content, Text};
pub use topics::Topic;
pub use watches::{OwnWatch, Place, WatchedProject};
