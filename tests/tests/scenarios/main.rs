//! The canister's rules (docs/rules.md), tried on the shipped wasm from outside. A test's name says
//! which rule it guards. They make one binary, because each links and warms up a replica.

mod access;
mod fan_out;
mod faults;
mod flood_control;
mod full_inboxes;
mod gate;
mod hostile_input;
mod inbox;
mod interface;
mod limits;
mod metrics;
mod retention;
mod retraction;
mod settings;
mod stored_data;
mod support;
mod topics;
