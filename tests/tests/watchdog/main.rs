//! The cycle-runway watchdog (rule 6), on the shipped wasm. The estimator's promises are simulated
//! beside its code, in canister/src/watchdog/simulations.rs.

mod costs;
mod faults;
mod own_balance;
mod projects;
mod reading;
mod support;
mod sweeps;
mod warnings;
