use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, SystemTime};

use candid::Principal;
use ic_agent::agent::{CallResponse, EnvelopeContent};
use ic_agent::identity::{
    AnonymousIdentity, BasicIdentity, DelegatedIdentity, Delegation, Prime256v1Identity,
    Secp256k1Identity, SignedDelegation,
};
use ic_agent::{Agent, AgentError, Identity};
use ic_transport_types::Envelope;
use pocket_ic::PocketIc;
use tokio::runtime::Runtime;

use crate::fixture::{count, deploy, pocket_ic};

const WHO: &str = r#"
(@custom "icp:public candid:service" "service : {}")
(@custom "icp:private secret" "hidden")
(func (export "canister_query who")
  (call $caller_copy (i32.const 64) (i32.const 0) (call $caller_size))
  (call $reply_data (i32.const 64) (call $caller_size))
  (call $reply))"#;

struct Live {
    pic: PocketIc,
    id: Principal,
    port: u16,
    runtime: Runtime,
}

impl Live {
    fn new(body: &str) -> Self {
        let mut pic = pocket_ic();
        let id = deploy(&pic, body);
        let port = pic.make_live(None).port().unwrap();
        Self { pic, id, port, runtime: Runtime::new().unwrap() }
    }

    fn agent(&self, identity: impl Identity + 'static) -> Agent {
        let url = format!("http://127.0.0.1:{}", self.port);
        let agent = Agent::builder().with_url(url).with_identity(identity).build().unwrap();
        self.runtime.block_on(agent.fetch_root_key()).unwrap();
        agent
    }

    /// A signed call to `bump`, for a test to spoil.
    fn envelope(&self, sender: Principal, signer: &dyn Identity, expiry: u64) -> Envelope<'static> {
        let content = EnvelopeContent::Call {
            nonce: None,
            ingress_expiry: expiry,
            sender,
            canister_id: self.id,
            method_name: "bump".into(),
            arg: vec![],
            sender_info: None,
        };
        let signed = signer.sign(&content).unwrap();
        Envelope {
            content: std::borrow::Cow::Owned(content),
            sender_pubkey: signed.public_key,
            sender_sig: signed.signature,
            sender_delegation: signed.delegations,
        }
    }

    fn send(&self, envelope: &Envelope) -> Result<CallResponse<Vec<u8>>, AgentError> {
        let agent = self.agent(AnonymousIdentity);
        self.runtime.block_on(agent.update_signed(self.id, envelope.encode_bytes()))
    }

    fn http(&self, request_line: &str, host: &str) -> String {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        write!(stream, "{request_line} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n")
            .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }
}

fn user(seed: u8) -> BasicIdentity {
    BasicIdentity::from_raw_key(&[seed; 32])
}

fn in_minutes(minutes: i64) -> u64 {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64;
    now.saturating_add_signed(minutes * Duration::from_secs(60).as_nanos() as i64)
}

/// User 2's key acting for user 1, on `signer`'s word.
fn delegated(signer: u8, expiration: u64, target: Principal) -> DelegatedIdentity {
    let pubkey = user(2).public_key().unwrap();
    let delegation =
        Delegation { pubkey, expiration, targets: Some(vec![target]), permissions: None };
    let signature = user(signer).sign_delegation(&delegation).unwrap().signature.unwrap();
    let chain = vec![SignedDelegation { delegation, signature }];
    DelegatedIdentity::new_unchecked(user(1).public_key().unwrap(), Box::new(user(2)), chain)
}

#[test]
fn each_kind_of_sender_is_the_caller_and_can_verify_the_answer() {
    let live = Live::new(WHO);
    for agent in [
        live.agent(AnonymousIdentity),
        live.agent(user(1)),
        live.agent(Secp256k1Identity::from_private_key(
            k256::SecretKey::from_slice(&[1; 32]).unwrap(),
        )),
        live.agent(Prime256v1Identity::from_private_key(
            p256::SecretKey::from_slice(&[1; 32]).unwrap(),
        )),
        live.agent(delegated(1, in_minutes(9), live.id)),
    ] {
        let sender = agent.get_principal().unwrap();
        live.runtime.block_on(async {
            assert_eq!(agent.query(&live.id, "who").await.unwrap(), sender.as_slice());
            assert_eq!(agent.update(&live.id, "who").await.unwrap(), sender.as_slice());
        });
    }
}

#[test]
fn rejects_and_metadata_reach_an_agent() {
    let live = Live::new(WHO);
    let (agent, id) = (live.agent(user(1)), live.id);
    live.runtime.block_on(async {
        let query = agent.query(&id, "missing").await;
        assert!(matches!(query, Err(AgentError::UncertifiedReject { .. })), "{query:?}");
        let update = agent.update(&id, "missing").await;
        assert!(matches!(update, Err(AgentError::CertifiedReject { .. })), "{update:?}");
        let metadata = |name| agent.read_state_canister_metadata(id, name);
        assert_eq!(metadata("candid:service").await.unwrap(), b"service : {}");
        metadata("secret").await.unwrap_err();
        let controllers = agent.read_state_canister_controllers(id).await.unwrap();
        assert_eq!(controllers, [Principal::anonymous()]);
    });
}

#[test]
fn forged_expired_and_borrowed_envelopes_are_refused() {
    let live = Live::new("");
    let (sender, soon) = (user(1).sender().unwrap(), in_minutes(2));
    let honest = || live.envelope(sender, &user(1), soon);
    let another_signature = live.envelope(sender, &user(1), soon + 1).sender_sig;
    let elsewhere = Principal::from_slice(&[9]);
    for (fault, envelope) in [
        ("forged", Envelope { sender_sig: another_signature, ..honest() }),
        ("unsigned", live.envelope(sender, &AnonymousIdentity, soon)),
        ("another's key", live.envelope(sender, &user(2), soon)),
        ("expired", live.envelope(sender, &user(1), in_minutes(-1))),
        ("too far ahead", live.envelope(sender, &user(1), in_minutes(9))),
        ("forged delegation", live.envelope(sender, &delegated(2, soon, live.id), soon)),
        ("expired delegation", live.envelope(sender, &delegated(1, in_minutes(-1), live.id), soon)),
        ("other targets", live.envelope(sender, &delegated(1, soon, elsewhere), soon)),
    ] {
        let result = live.send(&envelope);
        assert!(
            matches!(&result, Err(AgentError::HttpError(it)) if it.status == 400),
            "{fault}: {result:?}"
        );
    }
    assert_eq!(count(&live.pic, live.id), 0);
}

#[test]
fn a_replayed_call_runs_once_and_only_its_sender_reads_its_status() {
    let live = Live::new("");
    let envelope = live.envelope(user(1).sender().unwrap(), &user(1), in_minutes(2));
    assert_eq!(live.send(&envelope).unwrap(), live.send(&envelope).unwrap());
    assert_eq!(count(&live.pic, live.id), 1);

    let request = envelope.content.to_request_id();
    let status = |seed| live.runtime.block_on(live.agent(user(seed)).wait(&request, live.id));
    assert_eq!(status(1).unwrap().0, 1_u64.to_le_bytes());
    status(2).unwrap_err();
}

#[test]
fn browsers_reach_http_request_from_any_origin() {
    #[derive(candid::CandidType)]
    struct Response {
        status_code: u16,
        headers: Vec<(&'static str, &'static str)>,
        body: &'static [u8],
    }
    let page = Response { status_code: 200, headers: vec![("x-kind", "test")], body: b"hello" };
    let page = candid::encode_one(page).unwrap();
    let live = Live::new(&format!(
        r#"(data (i32.const 128) "{}")
        (func (export "canister_query http_request") (call $reply_data (i32.const 128) (i32.const {})) (call $reply))"#,
        page.iter().map(|byte| format!("\\{byte:02x}")).collect::<String>(),
        page.len()
    ));
    for response in [
        live.http("GET /metrics", &format!("{}.raw.localhost", live.id)),
        live.http(&format!("GET /metrics?canisterId={}", live.id), "localhost"),
    ] {
        assert!(response.contains("x-kind: test") && response.ends_with("hello"), "{response}");
    }
    let preflight = live.http(&format!("OPTIONS /api/v4/canister/{}/call", live.id), "localhost");
    assert!(preflight.contains(" 204 ") && preflight.contains("access-control-allow-origin: *"));
}
