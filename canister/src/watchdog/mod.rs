//! The cycle-runway watchdog (rule 6). docs/watchdog.md says how it reads and estimates.
//!
//! `schedule` gives the order in which canisters are polled. `status` turns a reply into a reading,
//! `history` and `outlook` turn readings into a projection, `alarms` decides what follows from it,
//! and `warnings` sends that.
//!
//! [`History`], [`Outlook`] and [`Alarms`] are stored as CBOR, so their fields are part of the layout.

pub mod alarms;
mod history;
pub mod outlook;
pub mod schedule;
#[cfg(test)]
mod simulations;
pub mod status;
pub mod units;
pub mod warnings;

pub use alarms::Alarms;
pub use history::History;
pub use outlook::Outlook;
#[cfg(test)]
pub use status::{CAUSE_BYTES, Reading, Unread};
