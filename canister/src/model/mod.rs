//! The types that the rules and storage share.

mod config;
mod content;
mod entry;
mod hash;
mod ids;
mod preferences;
pub mod terms;
mod text;
pub mod time;

pub use config::Config;
pub use content::{Content, Heading};
pub use entry::Entry;
pub use hash::hash;
pub use ids::{OWN_ID, OWN_NAME, ProducerId, SharedId};
pub use preferences::{MuteRule, Preferences, Window};
pub use terms::Terms;
pub use text::{Actors, Gist, Text, Version};
pub use time::NEVER;
