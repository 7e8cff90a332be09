//! The types of the notify canister's interface, `notify.did`, and its limits.

mod error;
mod http;
pub mod limits;
mod operating;
mod reading;
mod sending;
pub mod text;
mod watching;

pub use error::{Done, Error};
pub use http::{HttpRequest, HttpResponse};
pub use operating::{Delegate, Producer, ProducerArgs, Quota, Rate, Reject, Settings, Usage};
pub use reading::{Change, Earlier, Mute, Notification, Page, PageArgs, Preferences, QuietHours};
pub use sending::{
    AppendResult, Audience, BatchItem, BatchResult, Delivery, DeliveryResult, Event, Job, Level,
    Members, MembersResult, Operation, OperationResult, Outcome, Receipt, SubmitResult, Submitted,
    Tally,
};
pub use watching::{Balance, CanisterRunway, Project, Runway};

/// Nanoseconds since 1970, UTC.
pub type Timestamp = u64;
