//! PocketIC's REST protocol. Every operation finishes within its request, so clients never poll.

use std::collections::HashMap;
use std::io::Read;
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, header};
use axum::routing::{any, delete, get, post};
use axum::{Json, Router};
use candid::Principal;
use flate2::read::GzDecoder;
use pocket_ic::common::rest::{
    CanisterCyclesCostSchedule, CreateHttpGatewayResponse, CreateInstanceResponse,
    HttpGatewayBackend, HttpGatewayConfig, HttpGatewayInfo, InitialTime, InstanceConfig,
    RawAddCycles, RawCanisterCall, RawCanisterId, RawCanisterResult, RawCycles,
    RawIngressStatusArgs, RawMessageId, RawPrincipalId, RawSetStableMemory, RawStableMemory,
    RawSubnetId, RawTime,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::certificate::KEYS;
use super::failure::{Failure, unknown_route};
use super::instance::Instance;
use super::topology::{place, subnet_id, topology};
use super::{Listener, gateway};
use crate::subnet::{Ingress, MessageId};
use crate::{Answer, Subnet};

#[derive(Default)]
struct Registry {
    instances: HashMap<usize, Arc<Instance>>,
    /// Each gateway with the instance that it serves.
    gateways: HashMap<usize, (usize, Listener)>,
    blobs: HashMap<Vec<u8>, Bytes>,
    last_id: usize,
}

type Shared = State<Arc<Mutex<Registry>>>;

impl Registry {
    fn next_id(&mut self) -> usize {
        self.last_id += 1;
        self.last_id
    }

    fn instance(&self, id: usize) -> Result<Arc<Instance>, Failure> {
        self.instances.get(&id).cloned().ok_or_else(|| Failure::bad_request("no such instance"))
    }

    fn open_gateway(&mut self, config: HttpGatewayConfig) -> Result<HttpGatewayInfo, Failure> {
        let plain = config.https_config.is_none()
            && config.ip_addr.is_none_or(|address| address == "127.0.0.1");
        let (true, HttpGatewayBackend::PocketIcInstance(served)) = (plain, config.forward_to)
        else {
            return Err(Failure::unsupported("a gateway with TLS, off loopback, or to a replica"));
        };
        let router = gateway::router(self.instance(served)?);
        let port = config.port.unwrap_or(0);
        let listener = Listener::bind(port, router)
            .map_err(|error| Failure::bad_request(format!("cannot listen on {port}: {error}")))?;
        let info = HttpGatewayInfo { instance_id: self.next_id(), port: listener.port };
        self.gateways.insert(info.instance_id, (served, listener));
        Ok(info)
    }
}

pub fn router() -> Router {
    Router::new()
        .route("/instances", post(create_instance))
        .route("/instances/{id}/", delete(delete_instance))
        .route("/instances/{id}/auto_progress", get(is_live).post(start_progress))
        .route("/instances/{id}/stop_progress", post(stop_progress))
        .route("/instances/{id}/update/set_stable_memory", post(set_stable_memory))
        .route("/instances/{id}/update/{operation}", post(operate))
        .route("/instances/{id}/read/{operation}", any(operate))
        .route("/blobstore/", post(store_blob))
        .route("/http_gateway", post(open_gateway))
        .route("/http_gateway/{id}/stop", post(close_gateway))
        .fallback(unknown_route)
        .with_state(Arc::default())
}

async fn create_instance(
    State(registry): Shared,
    Json(config): Json<InstanceConfig>,
) -> Json<CreateInstanceResponse> {
    if config.state_dir.is_some() || config.http_gateway_config.is_some() {
        let what = "a state directory, or a gateway made with its instance (use make_live)";
        return Json(CreateInstanceResponse::Error { message: Failure::unsupported(what).1 });
    }
    let subnets = config.subnet_config_set;
    let free = CanisterCyclesCostSchedule::Free;
    if subnets.application.iter().any(|spec| spec.get_cost_schedule() == free) {
        let what = "a free cost schedule on a subnet that is no cloud engine";
        return Json(CreateInstanceResponse::Error { message: Failure::unsupported(what).1 });
    }
    if let Err(message) = subnets.validate() {
        return Json(CreateInstanceResponse::Error { message });
    }
    let instance = Arc::<Instance>::default();
    let add_engines = move |subnet: &mut Subnet| {
        for _ in subnets.cloud_engine {
            subnet.add_engine();
        }
        topology(subnet)
    };
    let topology = instance.with(add_engines).await;
    match config.initial_time {
        Some(InitialTime::Timestamp(time)) => {
            instance.with(move |subnet| subnet.skip_to(time.nanos_since_epoch)).await;
        }
        Some(InitialTime::AutoProgress(_)) => instance.start_progress().await,
        None => {}
    }
    let mut registry = registry.lock().unwrap();
    let instance_id = registry.next_id();
    registry.instances.insert(instance_id, instance);
    Json(CreateInstanceResponse::Created { instance_id, topology, http_gateway_info: None })
}

async fn delete_instance(State(registry): Shared, Path(id): Path<usize>) {
    let mut registry = registry.lock().unwrap();
    registry.gateways.retain(|_, (served, _)| *served != id);
    if let Some(instance) = registry.instances.remove(&id) {
        instance.stop_progress();
    }
}

async fn is_live(State(registry): Shared, Path(id): Path<usize>) -> Result<Json<bool>, Failure> {
    Ok(Json(registry.lock().unwrap().instance(id)?.is_live()))
}

async fn start_progress(
    State(registry): Shared,
    Path(id): Path<usize>,
) -> Result<Json<()>, Failure> {
    let instance = registry.lock().unwrap().instance(id)?;
    instance.start_progress().await;
    Ok(Json(()))
}

async fn stop_progress(
    State(registry): Shared,
    Path(id): Path<usize>,
) -> Result<Json<()>, Failure> {
    registry.lock().unwrap().instance(id)?.stop_progress();
    Ok(Json(()))
}

async fn open_gateway(
    State(registry): Shared,
    Json(config): Json<HttpGatewayConfig>,
) -> Json<CreateHttpGatewayResponse> {
    Json(match registry.lock().unwrap().open_gateway(config) {
        Ok(info) => CreateHttpGatewayResponse::Created(info),
        Err(Failure(_, message)) => CreateHttpGatewayResponse::Error { message },
    })
}

async fn close_gateway(State(registry): Shared, Path(id): Path<usize>) -> Json<()> {
    registry.lock().unwrap().gateways.remove(&id);
    Json(())
}

async fn store_blob(
    State(registry): Shared,
    headers: HeaderMap,
    mut blob: Bytes,
) -> Result<String, Failure> {
    if headers.contains_key(header::CONTENT_ENCODING) {
        let mut plain = Vec::new();
        GzDecoder::new(&blob[..]).read_to_end(&mut plain).map_err(Failure::bad_request)?;
        blob = plain.into();
    }
    let mut registry = registry.lock().unwrap();
    let id = registry.next_id() as u64;
    registry.blobs.insert(id.to_be_bytes().to_vec(), blob);
    Ok(format!("{id:016x}"))
}

async fn set_stable_memory(
    State(registry): Shared,
    Path(id): Path<usize>,
    Json(args): Json<RawSetStableMemory>,
) -> Result<Json<()>, Failure> {
    let instance = registry.lock().unwrap().instance(id)?;
    let blob = registry.lock().unwrap().blobs.remove(&args.blob_id.0);
    let blob = blob.ok_or_else(|| Failure::bad_request("no such blob"))?;
    let canister = Principal::from_slice(&args.canister_id);
    Ok(Json(instance.with(move |subnet| subnet.set_stable_memory(canister, &blob)).await?))
}

async fn operate(
    State(registry): Shared,
    Path((id, operation)): Path<(usize, String)>,
    body: Bytes,
) -> Result<Vec<u8>, Failure> {
    let instance = registry.lock().unwrap().instance(id)?;
    instance.with(move |subnet| perform(subnet, &operation, &body)).await
}

fn perform(subnet: &mut Subnet, operation: &str, body: &[u8]) -> Result<Vec<u8>, Failure> {
    let canister = || parse::<RawCanisterId>(body).map(Principal::from);
    match operation {
        "tick" => {
            subnet.tick();
            json(())
        }
        "get_time" => json(RawTime { nanos_since_epoch: subnet.time() }),
        "set_time" | "set_certified_time" => {
            let time = parse::<RawTime>(body)?.nanos_since_epoch;
            if time < subnet.time() {
                return Err(Failure::forbidden("time cannot be set into the past"));
            }
            subnet.skip_to(time);
            json(())
        }
        "submit_ingress_message" => {
            let call: RawCanisterCall = parse(body)?;
            let (id, effective_principal) =
                (subnet.next_message_id(), call.effective_principal.clone());
            let mut ingress = ingress(call)?;
            place(subnet, &mut ingress, &effective_principal)?;
            let submitted = subnet.submit(id, ingress);
            let id = RawMessageId { effective_principal, message_id: id.to_vec() };
            json(submitted.map(|()| id).map_err(|reject| reject.into_response(false)))
        }
        "await_ingress_message" => match subnet.await_answer(message_id(parse(body)?)?) {
            Some(answer) => json(raw_result(answer, true)),
            None => Err(Failure::bad_request("the message was not answered in 100 rounds")),
        },
        "ingress_status" => {
            let RawIngressStatusArgs { raw_message_id, raw_caller } = parse(body)?;
            let status = subnet.ingress_status(message_id(raw_message_id)?);
            if status.zip(raw_caller).is_some_and(|(it, caller)| it.sender != caller.into()) {
                return Err(Failure::forbidden("only its sender may read a message's status"));
            }
            json(status.and_then(|it| it.answer.clone()).map(|answer| raw_result(answer, true)))
        }
        "query" => {
            let Ingress { canister, sender, method, arg } = ingress(parse(body)?)?;
            json(raw_result(subnet.query(canister, sender, &method, arg), false))
        }
        "add_cycles" => {
            let RawAddCycles { canister_id, amount } = parse(body)?;
            json(RawCycles { cycles: subnet.top_up(Principal::from_slice(&canister_id), amount)? })
        }
        "get_cycles" => json(RawCycles { cycles: subnet.balance(canister()?)? }),
        "get_stable_memory" => {
            json(RawStableMemory { blob: subnet.canister(canister()?)?.stable.to_bytes() })
        }
        "get_controllers" => {
            let controllers = &subnet.canister(canister()?)?.system.settings.controllers;
            json(controllers.iter().copied().map(RawPrincipalId::from).collect::<Vec<_>>())
        }
        "get_subnet" => {
            let home = RawSubnetId::from(subnet_id(subnet.engine_of(canister()?)));
            json(subnet.canister(canister()?).ok().map(|_| home))
        }
        "pub_key" => json(&KEYS.root_key),
        "topology" => json(topology(subnet)),
        _ => Err(Failure::unsupported(format!("the PocketIC operation {operation}"))),
    }
}

fn ingress(call: RawCanisterCall) -> Result<Ingress, Failure> {
    if call.sender_info.is_some() {
        return Err(Failure::unsupported("sender_info"));
    }
    Ok(Ingress {
        sender: Principal::from_slice(&call.sender),
        canister: Principal::from_slice(&call.canister_id),
        method: call.method,
        arg: call.payload,
    })
}

fn message_id(raw: RawMessageId) -> Result<MessageId, Failure> {
    MessageId::try_from(&raw.message_id[..]).map_err(Failure::bad_request)
}

fn raw_result(answer: Answer, certified: bool) -> RawCanisterResult {
    answer.map_err(|reject| reject.into_response(certified)).into()
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(body).map_err(Failure::bad_request)
}

fn json(value: impl Serialize) -> Result<Vec<u8>, Failure> {
    serde_json::to_vec(&value).map_err(Failure::bad_request)
}
