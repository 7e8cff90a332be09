//! The stand-in's own behaviour, on small WAT modules.

mod agents;
mod calls;
mod cycles;
mod fixture;
mod lifecycle;
mod limits;
mod metering;
mod rollback;
mod timers;
