//! One attempt at a call. Requests are signed here, since an agent would date them by this
//! machine's clock.

use std::borrow::Cow;
use std::sync::Arc;

use candid::Principal;
use ic_agent::agent::{CallResponse, Envelope, EnvelopeContent, RequestStatusResponse};
use ic_agent::{Agent, AgentError, Identity, RequestId};
use jiff::SignedDuration;

use super::clock::{Clock, LONGEST_LIFETIME, certified_time};
use super::error::is_expiry;
use crate::report::timestamp;

pub struct Caller {
    pub agent: Agent,
    pub identity: Arc<dyn Identity>,
    pub canister: Principal,
    pub clock: Clock,
}

/// An update, from one attempt to the next.
pub struct Update<'a> {
    method: &'a str,
    arg: Vec<u8>,
    message: Option<Signed>,
    found_out_of_date: bool,
}

impl<'a> Update<'a> {
    pub fn new(method: &'a str, arg: Vec<u8>) -> Self {
        Self { method, arg, message: None, found_out_of_date: false }
    }
}

struct Signed {
    id: RequestId,
    expiry: u64,
    bytes: Vec<u8>,
}

impl Caller {
    pub async fn query(&self, method: &str, arg: &[u8]) -> Result<Vec<u8>, AgentError> {
        let query = self.sign(|sender, ingress_expiry| EnvelopeContent::Query {
            sender,
            ingress_expiry,
            canister_id: self.canister,
            method_name: method.to_owned(),
            arg: arg.to_vec(),
            nonce: None,
            sender_info: None,
        })?;
        self.agent.query_signed(self.canister, query.bytes).await
    }

    /// Each attempt resends the same bytes. The network runs a message once however often it
    /// arrives, and answers each copy with the first one's reply. A message signed anew would run
    /// again, so that is done only when the network has not taken the old one, and now will not.
    pub async fn update(&self, update: &mut Update<'_>) -> Result<Vec<u8>, AgentError> {
        if update.found_out_of_date
            && let Some(Signed { id, expiry, .. }) = update.message
        {
            let request = self.status_request(id)?;
            let (status, certificate) =
                self.agent.request_status_signed(&id, self.canister, request).await?;
            if !matches!(status, RequestStatusResponse::Unknown) {
                return self.await_reply(id).await;
            }
            let time_left = timestamp(expiry).duration_since(certified_time(&certificate)?);
            if !(SignedDuration::ZERO..=LONGEST_LIFETIME).contains(&time_left) {
                update.message = None;
            }
        }
        let message = match &mut update.message {
            Some(message) => message,
            unsigned => unsigned.insert(self.sign_update(update.method, &update.arg)?),
        };
        let response = self.agent.update_signed(self.canister, message.bytes.clone()).await;
        update.found_out_of_date = response.as_ref().is_err_and(is_expiry);
        match response? {
            CallResponse::Response(reply) => Ok(reply),
            CallResponse::Poll(id) => self.await_reply(id).await,
        }
    }

    async fn await_reply(&self, id: RequestId) -> Result<Vec<u8>, AgentError> {
        Ok(self.agent.wait_signed(&id, self.canister, self.status_request(id)?).await?.0)
    }

    fn sign_update(&self, method: &str, arg: &[u8]) -> Result<Signed, AgentError> {
        self.sign(|sender, ingress_expiry| EnvelopeContent::Call {
            sender,
            ingress_expiry,
            canister_id: self.canister,
            method_name: method.to_owned(),
            arg: arg.to_vec(),
            nonce: Some(rand::random::<[u8; 16]>().to_vec()),
            sender_info: None,
        })
    }

    fn status_request(&self, id: RequestId) -> Result<Vec<u8>, AgentError> {
        let paths = vec![vec!["request_status".into(), id.to_vec().into()]];
        let content =
            |sender, ingress_expiry| EnvelopeContent::ReadState { sender, ingress_expiry, paths };
        Ok(self.sign(content)?.bytes)
    }

    /// `content` gets the sender and the expiry.
    fn sign(
        &self,
        content: impl FnOnce(Principal, u64) -> EnvelopeContent,
    ) -> Result<Signed, AgentError> {
        let expiry = self.clock.expiry();
        let content = content(self.identity.sender().map_err(AgentError::SigningError)?, expiry);
        let signature = self.identity.sign(&content).map_err(AgentError::SigningError)?;
        let envelope = Envelope {
            content: Cow::Borrowed(&content),
            sender_pubkey: signature.public_key,
            sender_sig: signature.signature,
            sender_delegation: signature.delegations,
        };
        Ok(Signed { id: content.to_request_id(), expiry, bytes: envelope.encode_bytes() })
    }
}
