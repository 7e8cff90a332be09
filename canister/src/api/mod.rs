//! Who may call what, and a handler for each method.

pub mod access;
mod allowances;
pub mod billing;
pub mod delegates;
pub mod jobs;
pub mod metrics;
pub mod preferences;
pub mod producers;
pub mod projects;
pub mod reading;
pub mod sending;
pub mod settings;
pub mod submit;
pub mod topics;
