//! The network's time, as this machine's clock and a correction.

use std::time::Duration;

use candid::Nat;
use ic_agent::{AgentError, Certificate, lookup_value};
use jiff::{SignedDuration, Timestamp};

use crate::report::timestamp;

/// How long a signed request is good for: longer than any `--timeout`, and near the middle of
/// what the network accepts, so that a clock two minutes off either way needs no correction.
const REQUEST_LIFETIME: SignedDuration = SignedDuration::from_mins(3);
/// The network takes no request that expires further ahead.
pub const LONGEST_LIFETIME: SignedDuration = SignedDuration::from_mins(5);
const MAX_ANSWER_AGE: SignedDuration = SignedDuration::from_mins(3);

/// The default takes this machine's clock to be right.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    network_lead: SignedDuration,
}

impl Clock {
    pub fn set_to(network_time: Timestamp) -> Self {
        Self { network_lead: network_time.duration_since(Timestamp::now()) }
    }

    pub fn now(self) -> u64 {
        (Timestamp::now() + self.network_lead).as_nanosecond().try_into().unwrap_or_default()
    }

    /// For a request that is signed now.
    pub fn expiry(self) -> u64 {
        self.now() + REQUEST_LIFETIME.as_nanos() as u64
    }

    /// How old a fresh answer can look to an agent, which reads only this machine's clock. To a
    /// slow clock it seems to come from the future, and agents allow that.
    pub fn max_apparent_age(self) -> Duration {
        (MAX_ANSWER_AGE - self.network_lead).try_into().unwrap_or_default()
    }
}

pub fn certified_time(certificate: &Certificate) -> Result<Timestamp, AgentError> {
    let mut leb128 = lookup_value(certificate, [b"time".as_slice()])?;
    let nanoseconds = Nat::decode(&mut leb128).ok().and_then(|time| u64::try_from(time.0).ok());
    nanoseconds.map(timestamp).ok_or(AgentError::CertificateVerificationFailed())
}
