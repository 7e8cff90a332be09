//! The canister's rules (docs/rules.md), tried on the shipped wasm from outside. A test's name says
//! which rule it guards. They make one binary, because each links and warms up a replica.

mod access;
mod allowances;
mod capacity;
mod fan_out;
mod faults;
mod flood_control;
mod full_inboxes;
mod gate;
mod hostile_input;
mod inbox;
mod interface;
mod limits;
mod merged_rows;
mod metrics;
mod migration;
mod missed;
mod one_call;
mod purge;
mod quotas;
mod retention;
mod retraction;
mod runaways;
mod settings;
mod stored_data;
mod strangers;
mod submit;
mod support;
mod topics;
mod turns;
mod unstopped_upgrades;
