//! The rules of one inbox, as plain functions over its entries and their texts.

mod eviction;
mod flood;
mod merging;
mod reading;
mod rows;

pub use flood::{Arrival, Home, Likeness};
pub use rows::{Inbox, Retention};
