//! Checks that a request comes from its sender, and is still in date.

use candid::Principal;
use ic_transport_types::{RequestId, to_request_id};
use k256::ecdsa::signature::Verifier;
use k256::pkcs8::DecodePublicKey;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::failure::Failure;
use super::instance::wall_clock;
use crate::costs::SECOND;
use crate::subnet::Ingress;

/// Five minutes, and the drift that a replica allows between clocks.
const LONGEST_EXPIRY: u64 = 330 * SECOND;

#[derive(Deserialize)]
struct Envelope {
    content: Content,
    sender_pubkey: Option<ByteBuf>,
    sender_sig: Option<ByteBuf>,
    sender_delegation: Option<Vec<SignedDelegation>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Content {
    request_type: String,
    sender: ByteBuf,
    ingress_expiry: u64,
    nonce: Option<ByteBuf>,
    canister_id: Option<ByteBuf>,
    method_name: Option<String>,
    arg: Option<ByteBuf>,
    paths: Option<Vec<Vec<ByteBuf>>>,
}

#[derive(Deserialize)]
struct SignedDelegation {
    delegation: Delegation,
    signature: ByteBuf,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Delegation {
    pubkey: ByteBuf,
    expiration: u64,
    targets: Option<Vec<ByteBuf>>,
}

/// A request that its sender is known to have made.
pub struct Authentic {
    pub id: RequestId,
    pub sender: Principal,
    content: Content,
}

impl Authentic {
    pub fn open(body: &[u8], request_type: &str) -> Result<Self, Failure> {
        let envelope: Envelope = ciborium::from_reader(body).map_err(Failure::bad_request)?;
        let content = &envelope.content;
        check(content.request_type == request_type, "wrong request_type for this endpoint")?;
        let id = to_request_id(content).map_err(Failure::bad_request)?;
        let sender = principal(&content.sender)?;

        // Anonymous reads are exempt, so that an agent with a wrong clock can learn the time.
        let (now, expiry) = (wall_clock(), content.ingress_expiry);
        let exempt = sender == Principal::anonymous() && request_type != "call";
        if !exempt && !(now..=now + LONGEST_EXPIRY).contains(&expiry) {
            let message = format!("Invalid request expiry: {expiry} when the time is {now}");
            return Err(Failure::bad_request(message));
        }
        envelope.authenticate(sender, id, now)?;
        Ok(Self { id, sender, content: envelope.content })
    }

    pub fn into_call(self, effective_canister: Principal) -> Result<Ingress, Failure> {
        let Content { canister_id: Some(id), method_name: Some(method), arg: Some(arg), .. } =
            self.content
        else {
            return Err(Failure::bad_request("a call needs canister_id, method_name and arg"));
        };
        let canister = principal(&id)?;
        let addressed = [effective_canister, Principal::management_canister()].contains(&canister);
        check(addressed, "the request is for another canister than the one in the URL")?;
        Ok(Ingress { sender: self.sender, canister, method, arg: arg.into_vec() })
    }

    pub fn into_paths(self) -> Result<Vec<Vec<ByteBuf>>, Failure> {
        self.content.paths.ok_or_else(|| Failure::bad_request("read_state needs paths"))
    }
}

impl Envelope {
    fn authenticate(&self, sender: Principal, id: RequestId, now: u64) -> Result<(), Failure> {
        let (mut key, signature) = match (&self.sender_pubkey, &self.sender_sig) {
            (Some(key), Some(signature)) => (key, signature),
            (None, None) => return check(sender == Principal::anonymous(), "missing signature"),
            _ => return Err(Failure::bad_request("a key and a signature go together")),
        };
        check(sender == Principal::self_authenticating(key), "the key is not the sender's")?;
        for SignedDelegation { delegation, signature } in self.sender_delegation.iter().flatten() {
            let hash = to_request_id(delegation).map_err(Failure::bad_request)?;
            verify(key, &[b"\x1aic-request-auth-delegation", &hash[..]].concat(), signature)?;
            check(delegation.expiration >= now, "a delegation has expired")?;
            if let (Some(targets), Some(canister)) =
                (&delegation.targets, &self.content.canister_id)
            {
                check(targets.contains(canister), "a delegation does not cover this canister")?;
            }
            key = &delegation.pubkey;
        }
        verify(key, &id.signable(), signature)
    }
}

fn verify(key: &[u8], message: &[u8], signature: &[u8]) -> Result<(), Failure> {
    let valid = if let Ok(key) = ic_ed25519::PublicKey::deserialize_rfc8410_der(key) {
        key.verify_signature(message, signature).is_ok()
    } else if let Ok(key) = k256::ecdsa::VerifyingKey::from_public_key_der(key) {
        k256::ecdsa::Signature::from_slice(signature)
            .and_then(|it| key.verify(message, &it))
            .is_ok()
    } else if let Ok(key) = p256::ecdsa::VerifyingKey::from_public_key_der(key) {
        p256::ecdsa::Signature::from_slice(signature)
            .and_then(|it| key.verify(message, &it))
            .is_ok()
    } else {
        return Err(Failure::unsupported("keys other than Ed25519, secp256k1 and P-256"));
    };
    check(valid, "Invalid signature")
}

pub fn principal(bytes: &[u8]) -> Result<Principal, Failure> {
    Principal::try_from_slice(bytes).map_err(Failure::bad_request)
}

fn check(holds: bool, otherwise: &str) -> Result<(), Failure> {
    if holds { Ok(()) } else { Err(Failure::bad_request(otherwise)) }
}
