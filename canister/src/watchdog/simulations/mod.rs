//! The estimator and the alarms, played on seeded canisters of many sizes and phases.

mod canister;
mod promises;
mod survey;
