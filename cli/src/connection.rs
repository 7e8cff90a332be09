//! Calls to the canister: whose signatures to trust, and when to try again.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use candid::utils::ArgumentEncoder;
use candid::{CandidType, Deserialize, Principal, decode_one, encode_args};
use ic_agent::agent::CallResponse;
use ic_agent::agent_error::TransportError;
use ic_agent::export::reqwest::{Client, Url, redirect};
use ic_agent::{Agent, AgentError};
use notify_types::Error;
use tokio::time::{Instant, sleep, timeout_at};

use crate::args::Target;
use crate::identity;
use crate::report::Report;

const PAUSES_MS: [u64; 5] = [250, 500, 1000, 2000, 4000];
/// One request may take this share of the timeout, so that a silent server leaves time to retry.
const REQUESTS_PER_TIMEOUT: u32 = 3;
/// The platform's largest reply, with room for its certificate.
const MAX_RESPONSE_BYTES: usize = 4 * 1024 * 1024;

/// A canister and an identity. Nothing touches the network until [`open`](Self::open).
pub struct Endpoint {
    agent: Agent,
    canister: Principal,
    url: Url,
    fetches_root_key: bool,
    timeout: Duration,
}

/// An endpoint whose timeout is running.
pub struct Connection {
    endpoint: Endpoint,
    deadline: Instant,
}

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

impl Endpoint {
    pub fn new(target: &Target) -> Result<Self, Report> {
        let canister = target.canister.ok_or_else(|| {
            Report::usage("no canister: give its id in --canister or NOTIFY_CANISTER")
        })?;
        let timeout = Duration::from_secs(target.timeout);
        let agent = Agent::builder()
            .with_url(target.url.as_str())
            .with_boxed_identity(identity::load(target)?)
            .with_http_client(http_client(&target.url, timeout / REQUESTS_PER_TIMEOUT)?)
            .with_max_response_body_size(MAX_RESPONSE_BYTES)
            .build()
            .map_err(Report::failed)?;
        if let Some(key) = &target.root_key {
            agent.set_root_key(key.to_vec());
        }
        let fetches_root_key = target.root_key.is_none() && is_loopback(&target.url);
        Ok(Self { agent, canister, url: target.url.clone(), fetches_root_key, timeout })
    }

    pub async fn open(self) -> Result<Connection, CallError> {
        let connection = Connection { deadline: Instant::now() + self.timeout, endpoint: self };
        if connection.endpoint.fetches_root_key {
            connection.persist(async || connection.endpoint.agent.fetch_root_key().await).await?;
        }
        Ok(connection)
    }
}

impl Connection {
    pub async fn query<R>(&self, method: &str, args: impl ArgumentEncoder) -> Result<R, CallError>
    where
        R: CandidType + for<'a> Deserialize<'a>,
    {
        let Endpoint { agent, canister, .. } = &self.endpoint;
        let query = agent.query(canister, method).with_arg(encode(args));
        decode(&self.persist(async || query.clone().call().await).await?)
    }

    /// Signs once and resends those very bytes. The network runs a message once however often it
    /// arrives, and answers each copy with the first one's reply.
    pub async fn update<R>(&self, method: &str, args: impl ArgumentEncoder) -> Result<R, CallError>
    where
        R: CandidType + for<'a> Deserialize<'a>,
    {
        let Endpoint { agent, canister, .. } = &self.endpoint;
        let update = agent.update(canister, method).with_arg(encode(args));
        let message = update.sign().map_err(|error| self.explain(error))?.signed_update;
        let submit = async || match agent.update_signed(*canister, message.clone()).await? {
            CallResponse::Response(reply) => Ok(reply),
            CallResponse::Poll(request) => Ok(agent.wait(&request, *canister).await?.0),
        };
        decode(&self.persist(submit).await?)
    }

    async fn persist<T>(
        &self,
        attempt: impl AsyncFn() -> Result<T, AgentError>,
    ) -> Result<T, CallError> {
        let mut pauses = PAUSES_MS.into_iter().map(Duration::from_millis);
        loop {
            let error = match timeout_at(self.deadline, attempt()).await {
                Ok(Ok(value)) => return Ok(value),
                Ok(Err(error)) => error,
                Err(_) => AgentError::TimeoutWaitingForResponse(),
            };
            match pauses.next() {
                Some(pause) if may_pass(&error) && Instant::now() + pause < self.deadline => {
                    sleep(pause).await;
                }
                _ => return Err(self.explain(error)),
            }
        }
    }

    fn explain(&self, error: AgentError) -> CallError {
        let Endpoint { url, canister, timeout, .. } = &self.endpoint;
        let origin = url.origin().ascii_serialization();
        CallError::Failed(match error {
            AgentError::CertifiedReject { reject, .. }
            | AgentError::UncertifiedReject { reject, .. } => {
                if let Some(reason) = unauthorized_reason(&reject.reject_message) {
                    return CallError::Refused(Error::Unauthorized { reason: reason.to_owned() });
                }
                format!("the call to {canister} was rejected: {}", reject.reject_message)
            }
            AgentError::TimeoutWaitingForResponse() => {
                format!("no answer from {origin} in {} s", timeout.as_secs())
            }
            AgentError::TransportError(TransportError::Reqwest(error)) => {
                format!("no answer from {origin}: {}", anyhow::Error::new(error).root_cause())
            }
            AgentError::HttpError(http) => {
                format!(
                    "{origin} answered {}: {}",
                    http.status,
                    String::from_utf8_lossy(&http.content)
                )
            }
            AgentError::CertificateVerificationFailed() => format!(
                "the answer from {origin} is not signed by the expected root key. \
                 For a test network that is not on a loopback address, give --root-key"
            ),
            other => format!("{origin}: {other}"),
        })
    }
}

fn encode(args: impl ArgumentEncoder) -> Vec<u8> {
    encode_args(args).expect("the interface's types encode")
}

fn decode<R: CandidType + for<'a> Deserialize<'a>>(reply: &[u8]) -> Result<R, CallError> {
    decode_one(reply).map_err(|_| {
        CallError::Failed("the reply is not a notify canister's: check the canister id".to_owned())
    })
}

fn may_pass(error: &AgentError) -> bool {
    match error {
        AgentError::TransportError(_) => true,
        AgentError::HttpError(http) => matches!(http.status, 408 | 429 | 500..),
        _ => false,
    }
}

/// `inspect_message` refuses by trapping, so its reason comes quoted in the platform's own words.
fn unauthorized_reason(reject: &str) -> Option<&str> {
    let reason = reject.split_once("unauthorized: ")?.1.lines().next()?.trim_end_matches('.');
    Some(reason.strip_suffix('\'').unwrap_or(reason))
}

/// Whoever supplies the root key can forge every answer, so only this machine may supply it.
fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

fn http_client(url: &Url, timeout: Duration) -> Result<Client, Report> {
    let mut builder = Client::builder().timeout(timeout);
    if url.scheme() == "http" {
        // Otherwise a container with no CA certificates could not reach even a local network.
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(url) {
        // Neither a proxy, a redirect nor a name server may take these requests off the machine.
        builder = builder.no_proxy().redirect(redirect::Policy::none());
        if let Some(name) = url.domain() {
            let loopback: [SocketAddr; 2] =
                [(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()];
            builder = builder.resolve_to_addrs(name, &loopback);
        }
    }
    builder.build().map_err(|error| Report::failed(format!("{:#}", anyhow::Error::new(error))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_loopback() {
        let loopback = |host| is_loopback(&Url::parse(&format!("http://{host}:8000")).unwrap());
        for host in ["localhost", "LocalHost", "app.localhost", "127.0.0.1", "127.9.9.9", "[::1]"] {
            assert!(loopback(host), "{host}");
        }
        for host in [
            "localhost.example",
            "127.0.0.1.example",
            "notlocalhost",
            "localhost@example.test",
            "192.0.2.1",
            "0.0.0.0",
            "[2001:db8::1]",
        ] {
            assert!(!loopback(host), "{host}");
        }
    }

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
