//! Queries and updates to the canister, tried again through lost answers and a wrong clock.

mod caller;
mod clock;
mod error;
mod gateway;

use std::sync::Arc;
use std::time::Duration;

use candid::utils::ArgumentEncoder;
use candid::{CandidType, Deserialize, Principal, decode_one, encode_args};
use ic_agent::{AgentError, Identity};
use tokio::time::{Instant, sleep, timeout_at};

use crate::args::Target;
use crate::identity;
use crate::report::Report;
use caller::{Caller, Update};
use clock::{Clock, certified_time};
pub use error::CallError;
use error::{explain, is_about_time, may_pass};
use gateway::Gateway;

const PAUSES_MS: [u64; 5] = [250, 500, 1000, 2000, 4000];
/// One request may take this share of the timeout, so that a silent server leaves time to retry.
const REQUESTS_PER_TIMEOUT: u32 = 3;
/// The answer that tells the time cannot be judged by the clock that it is to correct.
const ANY_AGE: Duration = Duration::from_secs(200 * 365 * 24 * 3600);

pub trait Reply: CandidType + for<'a> Deserialize<'a> {}
impl<T: CandidType + for<'a> Deserialize<'a>> Reply for T {}

pub struct Connection {
    gateway: Gateway,
    identity: Arc<dyn Identity>,
    canister: Principal,
    timeout: Duration,
    deadline: Instant,
    caller: Option<Caller>,
    doubts_clock: bool,
}

impl Connection {
    /// Starts the timeout. Nothing touches the network until the first call.
    pub fn new(target: &Target) -> Result<Self, Report> {
        let canister = target.canister.ok_or_else(|| {
            Report::usage("no canister: give its id in --canister or NOTIFY_CANISTER")
        })?;
        let timeout = target.timeout;
        Ok(Self {
            identity: identity::load(target)?.into(),
            gateway: Gateway::new(target, timeout / REQUESTS_PER_TIMEOUT)?,
            canister,
            timeout,
            deadline: Instant::now() + timeout,
            caller: None,
            doubts_clock: false,
        })
    }

    /// For a command whose number of calls has no bound.
    pub fn restart_timeout(&mut self) {
        self.deadline = Instant::now() + self.timeout;
    }

    /// The network's time, to within what it has accepted in a request.
    pub fn now(&self) -> u64 {
        self.caller.as_ref().map(|caller| caller.clock).unwrap_or_default().now()
    }

    pub async fn query<R: Reply>(
        &mut self,
        method: &str,
        args: impl ArgumentEncoder,
    ) -> Result<R, CallError> {
        let arg = encode(args);
        decode(&self.persist(async |caller| caller.query(method, &arg).await).await?)
    }

    /// Runs at most once, however many attempts it takes.
    pub async fn update<R: Reply>(
        &mut self,
        method: &str,
        args: impl ArgumentEncoder,
    ) -> Result<R, CallError> {
        let mut update = Update::new(method, encode(args));
        decode(&self.persist(async |caller| caller.update(&mut update).await).await?)
    }

    async fn persist(
        &mut self,
        mut attempt: impl AsyncFnMut(&Caller) -> Result<Vec<u8>, AgentError>,
    ) -> Result<Vec<u8>, CallError> {
        let deadline = self.deadline;
        let mut pauses = PAUSES_MS.into_iter().map(Duration::from_millis);
        loop {
            let outcome = timeout_at(deadline, async { attempt(self.caller().await?).await });
            let error = match outcome.await {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(error)) => error,
                Err(_) => AgentError::TimeoutWaitingForResponse(),
            };
            if is_about_time(&error) {
                (self.caller, self.doubts_clock) = (None, true);
            }
            match pauses.next() {
                Some(pause) if may_pass(&error) && Instant::now() + pause < deadline => {
                    sleep(pause).await;
                }
                _ => return Err(explain(error, &self.gateway.url, self.canister, self.timeout)),
            }
        }
    }

    async fn caller(&mut self) -> Result<&Caller, AgentError> {
        let caller = match self.caller.take() {
            Some(caller) => caller,
            None => {
                let clock =
                    if self.doubts_clock { self.network_clock().await? } else { Clock::default() };
                let agent = self.gateway.agent(clock.max_apparent_age()).await?;
                Caller { agent, identity: self.identity.clone(), canister: self.canister, clock }
            }
        };
        Ok(self.caller.insert(caller))
    }

    /// From a certificate, and not from an error's text: whoever could make up the time could
    /// have a message signed for any day to come.
    async fn network_clock(&mut self) -> Result<Clock, AgentError> {
        let agent = self.gateway.agent(ANY_AGE).await?;
        let certificate = agent.read_state_raw(vec![vec!["time".into()]], self.canister).await?;
        Ok(Clock::set_to(certified_time(&certificate)?))
    }
}

fn encode(args: impl ArgumentEncoder) -> Vec<u8> {
    encode_args(args).expect("the interface's types encode")
}

fn decode<R: Reply>(reply: &[u8]) -> Result<R, CallError> {
    decode_one(reply).map_err(|_| {
        CallError::Failed("the reply is not a notify canister's: check the canister id".to_owned())
    })
}
