//! General structures in stable memory. They know nothing of inboxes or producers.

pub mod arena;
pub mod due_queue;
pub mod lazy_map;
pub mod root_cell;
pub mod sets;
pub mod table;
