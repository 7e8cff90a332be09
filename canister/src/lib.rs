//! notify: a durable inbox for each principal. docs/architecture.md is the map, and docs/rules.md
//! has the rules that comments cite by number.

mod access;
mod backlog;
mod budget;
mod check;
mod delivery;
mod endpoints;
mod gate;
#[cfg(target_arch = "wasm32")]
mod heap;
mod inbox;
mod jobs;
mod metrics;
mod notices;
mod preferences;
mod producers;
mod quiet_hours;
mod reading;
mod retention;
mod retraction;
mod sending;
mod settings;
mod state;
mod storage;
#[cfg(test)]
mod tests;
mod time;
mod topics;
mod watchdog;
mod workers;
