//! notify: a durable inbox for each principal. docs/architecture.md is the map, and docs/rules.md
//! has the rules that comments cite by number.
//!
//! Each folder uses only those listed after it.

mod platform;

mod api;

mod watchdog;

mod work;

mod delivery;

mod gate;

mod storage;

mod inbox;

mod model;

#[cfg(test)]
mod tests;
