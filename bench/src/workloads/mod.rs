//! The work that is measured. Every workload checks its answers as it goes.

pub mod churn;
pub mod extremes;
pub mod features;
pub mod outbox;
pub mod patterns;
pub mod preferences;
pub mod purges;
pub mod table;
pub mod tools;
pub mod topics;
pub mod watchdog;
