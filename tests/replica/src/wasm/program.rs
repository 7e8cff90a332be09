//! Compiles canister modules, once for each process and once for each checkout.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use flate2::read::GzDecoder;
use pocket_ic::ErrorCode;
use sha2::{Digest, Sha256};
use wasmparser::{Parser, Payload};
use wasmtime::{Config, Engine, InstancePre, Linker, Module, OptLevel};

use super::instrument::instrument;
use super::machine::Host;
use super::system_api;
use super::width::Width;
use crate::Reject;

const CACHE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/replica");
/// Part of each cached file's name, so that a change to the metering recompiles everything.
const INSTRUMENTER: [&str; 2] = [include_str!("instrument.rs"), include_str!("metering.rs")];

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut config = Config::new();
    config.cranelift_opt_level(OptLevel::None).wasm_backtrace_max_frames(None);
    Engine::new(&config).expect("the configuration is valid")
});

/// A module that is ready to instantiate.
pub struct Program {
    /// Of the bytes as they were installed, gzipped or not.
    pub hash: [u8; 32],
    pub bytes: u64,
    /// Custom sections by their whole name, such as `icp:public candid:service`.
    pub metadata: BTreeMap<String, Vec<u8>>,
    pub(super) width: Width,
    pub(super) linked: InstancePre<Host>,
}

impl Program {
    pub fn load(installed: &[u8]) -> Result<Arc<Self>, Reject> {
        type Slot = Arc<OnceLock<Result<Arc<Program>, Reject>>>;
        static LOADED: LazyLock<Mutex<HashMap<[u8; 32], Slot>>> = LazyLock::new(Mutex::default);

        let hash = Sha256::digest(installed).into();
        let slot = LOADED.lock().unwrap().entry(hash).or_default().clone();
        slot.get_or_init(|| Self::build(hash, installed).map(Arc::new)).clone()
    }

    fn build(hash: [u8; 32], installed: &[u8]) -> Result<Self, Reject> {
        let mut wasm = Vec::new();
        if installed.starts_with(&[0x1f, 0x8b]) {
            GzDecoder::new(installed).read_to_end(&mut wasm).map_err(invalid)?;
        } else {
            wasm.extend(installed);
        }
        let mut metadata = BTreeMap::new();
        for payload in Parser::new(0).parse_all(&wasm) {
            if let Payload::CustomSection(section) = payload.map_err(invalid)? {
                metadata.insert(section.name().to_owned(), section.data().to_vec());
            }
        }
        let width = Width::of(&wasm).map_err(invalid)?;
        let module = cached(&hash, || compile(&wasm, width))?;
        let mut linker = Linker::new(&ENGINE);
        let defined = match width {
            Width::Bits32 => system_api::define::<u32>(&mut linker),
            Width::Bits64 => system_api::define::<u64>(&mut linker),
        };
        defined.expect("each system call is defined once");
        let linked = linker.instantiate_pre(&module).map_err(Reject::unsupported)?;
        Ok(Self { hash, bytes: installed.len() as u64, metadata, width, linked })
    }

    pub fn is_wasm64(&self) -> bool {
        self.width == Width::Bits64
    }

    /// Whether it declares enhanced orthogonal persistence, as Motoko's modules do.
    pub fn expects_its_heap_kept(&self) -> bool {
        ["public", "private"].iter().any(|visibility| {
            self.metadata.contains_key(&format!("icp:{visibility} enhanced-orthogonal-persistence"))
        })
    }

    pub fn exports(&self, name: &str) -> bool {
        self.linked.module().get_export_index(name).is_some()
    }
}

fn compile(wasm: &[u8], width: Width) -> Result<Vec<u8>, Reject> {
    Module::validate(&ENGINE, wasm).map_err(invalid)?;
    let metered = instrument(wasm, width).map_err(Reject::unsupported)?;
    ENGINE.precompile_module(&metered).map_err(invalid)
}

fn cached(
    hash: &[u8; 32],
    compile: impl FnOnce() -> Result<Vec<u8>, Reject>,
) -> Result<Module, Reject> {
    let mut key = DefaultHasher::new();
    (hash, INSTRUMENTER, ENGINE.precompile_compatibility_hash()).hash(&mut key);
    let path = Path::new(CACHE).join(format!("{:016x}.cwasm", key.finish()));
    let writable = "the cache under target/ is writable";

    // The lock makes test binaries that start together wait for one compilation.
    fs::create_dir_all(CACHE).expect(writable);
    let lock = File::create(path.with_extension("lock")).expect(writable);
    lock.lock().expect(writable);
    if !path.exists() {
        let partial = path.with_extension("partial");
        fs::write(&partial, compile()?).and_then(|()| fs::rename(partial, &path)).expect(writable);
    }
    // SAFETY: this function wrote the file, whole, from this engine's output, and never changes it.
    unsafe { Module::deserialize_file(&ENGINE, &path) }.map_err(invalid)
}

fn invalid(error: impl std::fmt::Display) -> Reject {
    Reject::new(ErrorCode::CanisterInvalidWasm, format!("invalid wasm module: {error:#}"))
}
