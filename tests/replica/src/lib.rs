//! A development-only stand-in for an Internet Computer replica, which runs real wasm.
//!
//! [`Server`] speaks to the `pocket-ic` crate and to agents. [`Subnet`] is the same replica with no
//! network, and tells what each call cost.

mod costs;
mod prices;
mod reject;
mod server;
mod subnet;
mod system_state;
mod wasm;

pub use ic_management_canister_types::{CanisterInstallMode, UpgradeFlags, WasmMemoryPersistence};
pub use reject::{Answer, Reject};
pub use server::Server;
pub use subnet::{Engine, Footprint, Subnet, Usage};
