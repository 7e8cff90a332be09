//! What the agent's errors mean: whether to try again, and what to tell the user.

use std::time::Duration;

use candid::Principal;
use ic_agent::AgentError;
use ic_agent::agent_error::TransportError;
use ic_agent::export::reqwest::Url;
use notify_types::Error;

use crate::report::Report;

/// Why a call has no reply.
pub enum CallError {
    /// The canister turned the call away before it ran.
    Refused(Error),
    Failed(String),
}

impl From<CallError> for Report {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Refused(error) => error.into(),
            CallError::Failed(cause) => Self::failed(cause),
        }
    }
}

pub fn explain(error: AgentError, url: &Url, canister: Principal, timeout: Duration) -> CallError {
    let origin = url.origin().ascii_serialization();
    CallError::Failed(match error {
        AgentError::CertifiedReject { reject, .. }
        | AgentError::UncertifiedReject { reject, .. } => {
            if let Some(reason) = unauthorized_reason(&reject.reject_message) {
                return CallError::Refused(Error::Unauthorized { reason: reason.to_owned() });
            }
            format!("the call to {canister} was rejected: {}", reject.reject_message)
        }
        error if is_about_time(&error) => format!(
            "cannot agree on the time with {origin}: check this machine's clock, and try again"
        ),
        AgentError::TimeoutWaitingForResponse() => {
            format!("no answer from {origin} in {} s", timeout.as_secs())
        }
        AgentError::TransportError(TransportError::Reqwest(error)) => {
            format!("no answer from {origin}: {}", anyhow::Error::new(error).root_cause())
        }
        AgentError::HttpError(http) => {
            format!("{origin} answered {}: {}", http.status, String::from_utf8_lossy(&http.content))
        }
        AgentError::CertificateVerificationFailed() => format!(
            "the answer from {origin} is not signed by the expected root key. \
                 For a test network that is not on a loopback address, give --root-key"
        ),
        other => format!("{origin}: {other}"),
    })
}

pub fn may_pass(error: &AgentError) -> bool {
    match error {
        AgentError::TransportError(_) => true,
        AgentError::HttpError(http) if matches!(http.status, 408 | 429 | 500..) => true,
        _ => is_about_time(error),
    }
}

/// The network found a request out of date, or the agent found an answer so.
pub fn is_about_time(error: &AgentError) -> bool {
    is_expiry(error) || matches!(error, AgentError::CertificateOutdated(_))
}

/// There is no code for this. Replicas say "Invalid request expiry", or name `ingress_expiry`.
pub fn is_expiry(error: &AgentError) -> bool {
    matches!(error, AgentError::HttpError(http)
        if http.status == 400 && String::from_utf8_lossy(&http.content).contains("expiry"))
}

/// `inspect_message` refuses by trapping, so its reason comes quoted in the platform's own words.
fn unauthorized_reason(reject: &str) -> Option<&str> {
    let reason = reject.split_once("unauthorized: ")?.1.lines().next()?.trim_end_matches('.');
    Some(reason.strip_suffix('\'').unwrap_or(reason))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reason_is_found_however_the_platform_quotes_it() {
        for reject in [
            "unauthorized: ask an operator",
            "trapped with message: 'unauthorized: ask an operator'.\nSome advice.",
            "trapped with message: unauthorized: ask an operator.\nSome advice.",
        ] {
            assert_eq!(unauthorized_reason(reject), Some("ask an operator"), "{reject}");
        }
        assert_eq!(unauthorized_reason("the canister is stopped"), None);
    }
}
