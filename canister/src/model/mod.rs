//! The types that the rules and storage share.

mod config;
mod entry;
mod ids;
mod preferences;
pub mod terms;
pub mod time;

pub use config::Config;
pub use entry::Entry;
pub use ids::{OWN_ID, OWN_NAME, ProducerId, SharedId};
pub use preferences::{MuteRule, Preferences, Window};
pub use terms::Terms;
pub use time::NEVER;
