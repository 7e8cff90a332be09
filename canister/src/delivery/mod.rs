//! The one path into an inbox, and the way back out.

pub mod alerts;
pub mod courier;
pub mod notices;
pub mod quiet_hours;
pub mod retraction;
