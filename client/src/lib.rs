#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]
#![warn(missing_docs)]

mod builder;
mod calls;
mod config;
mod encoding;
mod link;
mod outbox;
mod pace;
mod pump;
mod sending;
mod status;
#[cfg_attr(feature = "ic-cdk-timers", path = "timer/shared.rs")]
#[cfg_attr(not(feature = "ic-cdk-timers"), path = "timer/own.rs")]
mod timer;
mod timer_calls;

pub use builder::{EventBuilder, event, topic};
pub use calls::{CallError, Client};
pub use config::{Config, start};
pub use notify_types::*;
pub use sending::{
    add_members, delete_topic, fan_out, remove_members, retract, retry_now, send, status,
};
pub use status::{GivenUp, Status};

/// Compiles the code of the guide, which `sending.md` links to.
#[cfg(doctest)]
#[doc = include_str!("../sending.md")]
struct Guide;

const SECOND: u64 = 1_000_000_000;

fn log(line: impl std::fmt::Display) {
    ic_cdk::println!("[notify-client] {line}");
}
