//! The cycle-runway watchdog (rule 6). docs/watchdog.md says how it reads and estimates.
//!
//! `sweep` polls canisters through `calls`, in the order that `schedule` gives. `status` turns a
//! reply into a reading, `history` and `outlook` turn readings into a projection, `alarms` decides
//! what follows from it, and `warnings` sends that.
//!
//! [`History`], [`Outlook`] and [`Alarms`] are stored as CBOR, so their fields are part of the layout.

mod alarms;
mod calls;
mod history;
mod outlook;
mod own;
mod projects;
mod schedule;
#[cfg(test)]
mod simulations;
mod status;
mod sweep;
mod units;
mod warnings;

pub use alarms::Alarms;
pub use history::History;
pub use outlook::Outlook;
pub use projects::{projects, runway, unwatch_project, watch_project};
#[cfg(test)]
pub use status::{CAUSE_BYTES, Reading, Unread};
pub use sweep::{start, wake};
