//! What the scenarios share beyond the harness.

mod asserts;
mod costs;
mod events;
mod jobs;
mod quotas;
mod reading;
mod sending;

pub use asserts::*;
pub use costs::*;
pub use events::*;
pub use jobs::*;
pub use notify_tests::*;
pub use notify_types::*;
pub use quotas::*;
pub use reading::*;
pub use sending::*;
