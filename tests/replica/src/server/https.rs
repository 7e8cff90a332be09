//! The interface that agents speak: status, query, call and read_state.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use candid::Principal;
use ciborium::Value;
use ic_transport_types::{RequestId, to_request_id};
use serde_bytes::ByteBuf;

use super::certificate::{KEYS, StateTree, cbor};
use super::envelope::{Authentic, principal};
use super::failure::{Failure, unknown_route};
use super::instance::Instance;
use crate::subnet::{Ingress, MessageId};
use crate::{Answer, Reject, Subnet};

type Fields = Vec<(&'static str, Value)>;

pub fn router() -> Router<Arc<Instance>> {
    Router::new()
        .route("/api/v2/status", get(status))
        .route("/api/v3/canister/{id}/query", post(query))
        .route("/api/v4/canister/{id}/call", post(call))
        .route("/api/v3/canister/{id}/read_state", post(read_state))
        .route("/api/v3/subnet/{id}/read_state", post(read_state))
        .route("/api/{*rest}", any(unknown_route))
}

async fn status() -> Response {
    respond(vec![
        ("root_key", KEYS.root_key[..].into()),
        ("replica_health_status", "healthy".into()),
    ])
}

async fn query(
    State(instance): State<Arc<Instance>>,
    Path(effective): Path<Principal>,
    body: Bytes,
) -> Result<Response, Failure> {
    let request = Authentic::open(&body, "query")?;
    let id = request.id;
    let Ingress { canister, sender, method, arg } = request.into_call(effective)?;
    let query = move |subnet: &mut Subnet| subnet.query(canister, sender, &method, arg);
    let (answer, time) = instance.stamped(query).await;
    Ok(respond(signed_by_node(answer, id, time)))
}

fn signed_by_node(answer: Answer, id: RequestId, time: u64) -> Fields {
    let mut fields = match answer {
        Ok(arg) => vec![("status", "replied".into()), ("reply", map(vec![("arg", arg.into())]))],
        Err(reject) => rejection("rejected", reject),
    };
    let timestamp = ("timestamp", Value::from(time));
    let signed = [fields.clone(), vec![timestamp.clone(), ("request_id", id[..].into())]].concat();
    let hash = to_request_id(&map(signed)).expect("text, bytes and numbers can be hashed");
    let signature = KEYS.node.sign_message(&[b"\x0bic-response", &hash[..]].concat());
    let identity = ("identity", KEYS.node_id.as_slice().into());
    let signature = map(vec![timestamp, ("signature", signature[..].into()), identity]);
    fields.push(("signatures", Value::Array(vec![signature])));
    fields
}

async fn call(
    State(instance): State<Arc<Instance>>,
    Path(effective): Path<Principal>,
    body: Bytes,
) -> Result<Response, Failure> {
    let request = Authentic::open(&body, "call")?;
    let (id, live) = (*request.id, instance.is_live());
    let ingress = request.into_call(effective)?;
    let submit = move |subnet: &mut Subnet| {
        subnet.submit(id, ingress).map(|()| if live { subnet.await_answer(id) } else { None })
    };
    let (outcome, time) = instance.stamped(submit).await;
    Ok(match outcome {
        Err(reject) => respond(rejection("non_replicated_rejection", reject)),
        Ok(None) => StatusCode::ACCEPTED.into_response(),
        Ok(Some(answer)) => {
            let mut tree = StateTree::default();
            tree.insert_request(&id, Some(&answer));
            respond(vec![("status", "replied".into()), ("certificate", tree.certify(time).into())])
        }
    })
}

async fn read_state(
    State(instance): State<Arc<Instance>>,
    body: Bytes,
) -> Result<Response, Failure> {
    let request = Authentic::open(&body, "read_state")?;
    let (sender, paths) = (request.sender, request.into_paths()?);
    let read = move |subnet: &mut Subnet| {
        let mut tree = StateTree::default();
        paths.iter().try_for_each(|path| reveal(subnet, sender, path, &mut tree)).map(|()| tree)
    };
    let (tree, time) = instance.stamped(read).await;
    Ok(respond(vec![("certificate", tree?.certify(time).into())]))
}

/// Adds what lies at `path` to the tree, if there is anything and `sender` may see it.
fn reveal(
    subnet: &mut Subnet,
    sender: Principal,
    path: &[ByteBuf],
    tree: &mut StateTree,
) -> Result<(), Failure> {
    let path: Vec<&[u8]> = path.iter().map(|label| &label[..]).collect();
    match path[..] {
        [b"time"] => {}
        [b"subnet" | b"canister_ranges", ..] => tree.insert_subnet(),
        [b"request_status", id, ..] => {
            let id = MessageId::try_from(id).map_err(Failure::bad_request)?;
            if let Some(status) = subnet.ingress_status(id) {
                if status.sender != sender {
                    return Err(Failure::forbidden("only its sender may read a request's status"));
                }
                tree.insert_request(&id, status.answer.as_ref());
            }
        }
        [b"canister", id, ref property @ ..] => {
            let Ok(canister) = subnet.canister(principal(id)?) else { return Ok(()) };
            let program = canister.program().ok();
            let value = match property {
                [b"controllers"] => {
                    let controllers = canister.system.settings.controllers.iter();
                    Some(cbor(&Value::Array(controllers.map(|it| it.as_slice().into()).collect())))
                }
                [b"module_hash"] => program.map(|program| program.hash.to_vec()),
                [b"metadata", name] => {
                    let name = String::from_utf8_lossy(name);
                    let section = |kind| program?.metadata.get(&format!("icp:{kind} {name}"));
                    if section("private").is_some() && !canister.system.is_controller(sender) {
                        return Err(Failure::forbidden("only controllers may read this metadata"));
                    }
                    section("public").or(section("private")).cloned()
                }
                _ => return Err(Failure::unsupported("this property of a canister")),
            };
            if let Some(value) = value {
                tree.insert(&path, value);
            }
        }
        _ => return Err(Failure::unsupported("this path in the state tree")),
    }
    Ok(())
}

fn rejection(status: &str, reject: Reject) -> Fields {
    vec![
        ("status", status.into()),
        ("reject_code", (reject.code() as u64).into()),
        ("error_code", reject.error_code.to_string().into()),
        ("reject_message", reject.message.into()),
    ]
}

fn map(fields: Fields) -> Value {
    Value::Map(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

fn respond(fields: Fields) -> Response {
    ([(header::CONTENT_TYPE, "application/cbor")], cbor(&map(fields))).into_response()
}
