//! The stand-in's own behaviour, on small WAT modules.

mod agents;
mod calls;
mod cycles;
mod engines;
mod fixture;
mod idle_fees;
mod lifecycle;
mod limits;
mod metering;
mod one_way;
mod persistence;
mod rollback;
mod timers;
mod wasm64;
