//! The cycle-runway watchdog (rule 6), on the shipped wasm. The estimator's promises are simulated
//! beside its code, in canister/src/watchdog/simulations/.

mod costs;
mod delivery;
mod engines;
mod estimates;
mod faults;
mod own_balance;
mod privacy;
mod projects;
mod reading;
mod support;
mod sweeps;
mod upgrades;
mod warnings;
