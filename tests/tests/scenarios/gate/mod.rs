//! Rule 4: the steps that every event passes.

mod cleaning;
mod delegates;
mod expiry;
mod idempotency;
mod mutes;
mod producers;
mod quiet_hours;
mod rate;
mod rejects;
