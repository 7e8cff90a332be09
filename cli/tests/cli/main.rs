//! The built `notify` binary against the shipped wasm, through a live gateway on loopback.

mod arguments;
mod clock;
mod go_between;
#[path = "../../../tests/tests/operating/icp.rs"]
mod icp;
mod identities;
mod inbox;
mod input;
mod long_input;
mod network;
mod runway;
mod sending;
mod setup;
mod unread_input;
mod usage;
