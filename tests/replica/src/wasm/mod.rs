//! Runs one message of one canister: metered, within its limits, and all or nothing.

mod execution;
mod instrument;
mod machine;
mod metering;
mod program;
mod stable;
mod system_api;
mod system_call;
mod width;

pub use execution::{Entry, Execution, Message, OutgoingCall};
pub use instrument::START;
pub use machine::{Cost, Machine, Target};
pub use program::Program;
pub use stable::StableMemory;
