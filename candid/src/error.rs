use std::fmt;

use candid::CandidType;
use serde::Deserialize;

use crate::Timestamp;

/// The answer of a method that returns nothing else.
pub type Done = Result<(), Error>;

/// Why a call was refused. A refused call changes nothing but the records of refusals.
#[derive(CandidType, Deserialize, Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The caller lacks the method's role.
    Unauthorized { reason: String },
    /// `field` breaks a rule or a limit. The same input will be refused again.
    Invalid { field: String, reason: String },
    /// The producer must wait until `retry_at`: for a token, or for the `quota` named, which is a
    /// field of [`Quota`](crate::Quota). `suppressed` counts the refusals since it last got through,
    /// the first of which was at `since`.
    RateLimited { retry_at: Timestamp, suppressed: u64, since: Timestamp, quota: Option<String> },
    /// A bounded queue or table is full.
    AtCapacity { what: String },
    /// Room for later causes, since a variant in a reply can never gain a tag.
    Other { code: String, message: String },
}

impl Error {
    pub fn invalid(field: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::Invalid { field: field.into(), reason: reason.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unauthorized { reason } => write!(f, "unauthorized: {reason}"),
            Self::Invalid { field, reason } => write!(f, "invalid {field}: {reason}"),
            Self::RateLimited { retry_at, quota: Some(quota), .. } => {
                write!(f, "the quota {quota} is used up: retry at {retry_at}")
            }
            Self::RateLimited { retry_at, suppressed, .. } => {
                write!(f, "rate limited: {suppressed} refused, retry at {retry_at}")
            }
            Self::AtCapacity { what } => write!(f, "at capacity: {what}"),
            Self::Other { code, message } => write!(f, "{code}: {message}"),
        }
    }
}

impl std::error::Error for Error {}
