//! The gate that every event passes (rule 4). The caller is checked by `api/access.rs`; mutes and quiet
//! hours, which differ by recipient, by `delivery/`.

pub mod check;
mod message;
pub mod quota;
pub mod rate;
pub mod refusals;

pub use message::{Checked, Message};
