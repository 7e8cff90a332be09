//! The management canister.

use candid::utils::ArgumentEncoder;
use candid::{CandidType, Nat, Principal};
use ic_management_canister_types::{
    CanisterIdRecord, CanisterInstallMode, CanisterStatusResult, CanisterStatusType, ChunkHash,
    FetchCanisterLogsArgs, FetchCanisterLogsResult, InstallChunkedCodeArgs, MemoryMetrics,
    ProvisionalCreateCanisterWithCyclesArgs, ProvisionalTopUpCanisterArgs, QueryStats,
    UpdateSettingsArgs, UploadChunkArgs,
};
use pocket_ic::ErrorCode;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;
use sha2::{Digest, Sha256};

use super::Subnet;
use super::canister::Canister;
use super::messaging::{Output, Request};
use crate::reject::{Answer, Reject, require};

pub const CREATE: &str = "provisional_create_canister_with_cycles";
const DEFAULT_CYCLES: u128 = 100_000_000_000_000;

/// The library's own type decodes a module byte by byte, which is slow.
#[derive(CandidType, Deserialize)]
struct InstallCodeArgs {
    mode: CanisterInstallMode,
    wasm_module: ByteBuf,
    arg: ByteBuf,
}

impl Subnet {
    /// The canister that a management call is about, if the caller may make that call.
    pub(super) fn authorise(
        &mut self,
        caller: Principal,
        method: &str,
        arg: &[u8],
    ) -> Result<Option<&mut Canister>, Reject> {
        let Some(id) = subject(method, arg)? else { return Ok(None) };
        let canister = self.canister(id)?;
        let system = &canister.system;
        let (allowed, code) = match method {
            "deposit_cycles" | "provisional_top_up_canister" => return Ok(Some(canister)),
            "canister_status" => {
                (system.shows_status_to(caller), ErrorCode::CanisterStatusAccessDenied)
            }
            "fetch_canister_logs" => {
                (system.shows_logs_to(caller), ErrorCode::CanisterRejectedMessage)
            }
            _ => (system.is_controller(caller), ErrorCode::CanisterInvalidController),
        };
        let refusal = || Reject::new(code, format!("{caller} may not call {method} on {id}"));
        allowed.then_some(Some(canister)).ok_or_else(refusal)
    }

    pub(super) fn manage(&mut self, mut request: Request) {
        if let Some(answer) = self.perform(&mut request).transpose() {
            self.route(Output::Response { origin: request.origin, answer, refund: request.cycles });
        }
    }

    pub(super) fn management_query(&mut self, caller: Principal, name: &str, arg: &[u8]) -> Answer {
        match (name, self.authorise(caller, name, arg)?) {
            ("canister_status", Some(canister)) => reply((status(canister),)),
            ("fetch_canister_logs", Some(canister)) => {
                let filter = decode::<FetchCanisterLogsArgs>(arg)?.filter;
                reply((FetchCanisterLogsResult {
                    canister_log_records: canister.log.fetch(filter),
                },))
            }
            _ => Err(Reject::new(ErrorCode::CanisterMethodNotFound, format!("no query {name}"))),
        }
    }

    /// Returns `None` if the answer will come later.
    fn perform(&mut self, request: &mut Request) -> Result<Option<Vec<u8>>, Reject> {
        let (time, caller, arg) = (self.time, request.caller, &request.arg);
        request.require_unexpired(time)?;
        let Some(canister) = self.authorise(caller, &request.method, arg)? else {
            return self.create_for(caller, decode(arg)?).map(Some);
        };
        let id = canister.system.id;
        match request.method.as_str() {
            "canister_status" => return reply((status(canister),)).map(Some),
            "stop_canister" => {
                canister.stop(request.origin, time);
                return Ok(None);
            }
            "upload_chunk" => {
                let chunk = decode::<UploadChunkArgs>(arg)?.chunk;
                let hash = Sha256::digest(&chunk).to_vec();
                canister.chunks.insert(hash.clone(), chunk);
                return reply((ChunkHash { hash },)).map(Some);
            }
            "stored_chunks" => {
                let hashes = canister.chunks.keys().map(|hash| ChunkHash { hash: hash.clone() });
                return reply((hashes.collect::<Vec<_>>(),)).map(Some);
            }
            "clear_chunk_store" => canister.chunks.clear(),
            "install_code" => {
                let InstallCodeArgs { mode, wasm_module, arg } = decode(arg)?;
                canister.install(time, caller, mode, &wasm_module, arg.into_vec())?;
            }
            "install_chunked_code" => {
                let args: InstallChunkedCodeArgs = decode(arg)?;
                let wasm = join_chunks(canister, &args)?;
                canister.install(time, caller, args.mode, &wasm, args.arg)?;
            }
            "uninstall_code" => canister.uninstall(),
            "start_canister" => canister.restart(),
            "update_settings" => {
                canister.system.change_settings(decode::<UpdateSettingsArgs>(arg)?.settings)?;
                canister.system.version += 1;
            }
            "deposit_cycles" => canister.system.balance += std::mem::take(&mut request.cycles),
            "provisional_top_up_canister" => {
                canister.system.balance +=
                    cycles(decode::<ProvisionalTopUpCanisterArgs>(arg)?.amount)?;
            }
            "delete_canister" => {
                let stopped = canister.system.status == CanisterStatusType::Stopped;
                require!(stopped, CanisterNotStopped, "Canister {id} must be stopped first");
                let idle = !canister.mailbox.has_input() && canister.stop_requests.is_empty();
                require!(idle, CanisterQueueNotEmpty, "Canister {id} has messages queued");
                self.canisters.remove(&id);
            }
            method => return Err(Reject::unsupported(format!("{method} as an update"))),
        }
        reply(()).map(Some)
    }

    fn create_for(
        &mut self,
        caller: Principal,
        args: ProvisionalCreateCanisterWithCyclesArgs,
    ) -> Answer {
        let id = args.specified_id.unwrap_or_else(|| self.next_canister_id(self.engine_of(caller)));
        require!(!self.canisters.contains_key(&id), CanisterIdAlreadyExists, "{id} exists");
        let mut system =
            self.new_system_state(id, caller, args.amount.map_or(Ok(DEFAULT_CYCLES), cycles)?);
        system.change_settings(args.settings.unwrap_or_default())?;
        self.insert(system);
        reply((CanisterIdRecord { canister_id: id },))
    }
}

/// The canister that a management call is about. A call that creates one has none.
pub(super) fn subject(method: &str, arg: &[u8]) -> Result<Option<Principal>, Reject> {
    let id = match method {
        CREATE => return Ok(None),
        "install_chunked_code" => decode::<InstallChunkedCodeArgs>(arg)?.target_canister,
        "canister_status"
        | "clear_chunk_store"
        | "delete_canister"
        | "deposit_cycles"
        | "fetch_canister_logs"
        | "install_code"
        | "provisional_top_up_canister"
        | "start_canister"
        | "stop_canister"
        | "stored_chunks"
        | "uninstall_code"
        | "update_settings"
        | "upload_chunk" => decode::<CanisterIdRecord>(arg)?.canister_id,
        _ => return Err(Reject::unsupported(format!("the management method {method}"))),
    };
    Ok(Some(id))
}

fn join_chunks(canister: &Canister, args: &InstallChunkedCodeArgs) -> Result<Vec<u8>, Reject> {
    if args.store_canister.is_some_and(|store| store != args.target_canister) {
        return Err(Reject::unsupported("chunks kept by another canister"));
    }
    let chunks = args.chunk_hashes_list.iter().filter_map(|it| canister.chunks.get(&it.hash));
    let wasm = chunks.map(Vec::as_slice).collect::<Vec<_>>().concat();
    let whole = Sha256::digest(&wasm)[..] == args.wasm_module_hash;
    require!(whole, CanisterContractViolation, "the stored chunks do not make up that module");
    Ok(wasm)
}

fn status(canister: &Canister) -> CanisterStatusResult {
    let (system, zero) = (&canister.system, Nat::default);
    CanisterStatusResult {
        status: system.status,
        ready_for_migration: false,
        version: system.version,
        settings: system.settings.clone(),
        module_hash: canister.program().ok().map(|program| program.hash.to_vec()),
        memory_size: system.memory_bytes().into(),
        memory_metrics: MemoryMetrics {
            wasm_memory_size: system.heap_bytes.into(),
            stable_memory_size: system.stable_bytes.into(),
            wasm_binary_size: system.code_bytes.into(),
            global_memory_size: zero(),
            custom_sections_size: zero(),
            canister_history_size: zero(),
            wasm_chunk_store_size: zero(),
            snapshots_size: zero(),
            log_memory_store_size: zero(),
        },
        cycles: system.balance.into(),
        reserved_cycles: zero(),
        idle_cycles_burned_per_day: system.idle_fee(86_400).into(),
        query_stats: QueryStats {
            num_calls_total: zero(),
            num_instructions_total: zero(),
            request_payload_bytes_total: zero(),
            response_payload_bytes_total: zero(),
        },
    }
}

pub(super) fn reply(values: impl ArgumentEncoder) -> Answer {
    Ok(candid::encode_args(values).expect("management types encode"))
}

fn decode<T: CandidType + DeserializeOwned>(arg: &[u8]) -> Result<T, Reject> {
    candid::decode_one(arg).map_err(bad_payload)
}

fn cycles(amount: Nat) -> Result<u128, Reject> {
    u128::try_from(amount.0).map_err(bad_payload)
}

fn bad_payload(error: impl ToString) -> Reject {
    Reject::new(ErrorCode::InvalidManagementPayload, error.to_string())
}
