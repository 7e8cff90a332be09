//! One subnet and its canisters, with no network around it.

mod canister;
mod engines;
mod ingress;
mod lifecycle;
mod log;
mod management;
mod messaging;
mod rounds;
mod usage;

use std::collections::{BTreeMap, HashMap};

use candid::Principal;
use ic_management_canister_types::CanisterInstallMode;
use pocket_ic::ErrorCode;

use self::canister::Canister;
pub use self::engines::Engine;
pub(crate) use self::ingress::Ingress;
use self::ingress::IngressStatus;
pub(crate) use self::management::CREATE;
use self::messaging::Request;
pub use self::usage::{Footprint, Usage};
use crate::Reject;
use crate::system_state::SystemState;
use crate::wasm::StableMemory;

pub(crate) type MessageId = [u8; 32];

/// 6 May 2021, where PocketIC's clock starts.
const GENESIS: u64 = 1_620_328_630_000_000_000;
/// Canisters are numbered from here, as on PocketIC's first application subnet.
pub(crate) const FIRST_CANISTER: u64 = 0x7fff_ffff_ffe0_0000;

/// The replica as a library, for benchmarks. Times are nanoseconds since 1970.
pub struct Subnet {
    /// How far each round moves the clock: 1 ns at first, as on PocketIC.
    pub round_nanos: u64,
    /// On at first: [`advance`](Self::advance) leaves out the rounds with nothing to do, in which
    /// a live subnet would collect idle fees, so every round begins by catching up with them.
    /// When off, as behind a [`Server`](crate::Server), only every 50th round collects them.
    pub catches_up_on_idle_fees: bool,
    time: u64,
    round: u64,
    canisters: BTreeMap<Principal, Canister>,
    management_queue: Vec<Request>,
    ingress: HashMap<MessageId, IngressStatus>,
    /// Calls on their way into or out of an engine.
    crossing: Vec<Request>,
    engines_added: u64,
    canisters_numbered: HashMap<Option<Engine>, u64>,
    messages_numbered: u64,
}

impl Default for Subnet {
    fn default() -> Self {
        Self {
            round_nanos: 1,
            catches_up_on_idle_fees: true,
            time: GENESIS,
            round: 0,
            canisters: BTreeMap::new(),
            management_queue: Vec::new(),
            ingress: HashMap::new(),
            crossing: Vec::new(),
            engines_added: 0,
            canisters_numbered: HashMap::new(),
            messages_numbered: 0,
        }
    }
}

impl Subnet {
    pub fn time(&self) -> u64 {
        self.time
    }

    pub fn create(&mut self, controller: Principal, cycles: u128) -> Principal {
        let id = self.next_canister_id(None);
        self.insert(self.new_system_state(id, controller, cycles));
        id
    }

    /// Installs a module of any size, gzipped or not, at once and as `sender`.
    pub fn install(
        &mut self,
        canister: Principal,
        sender: Principal,
        mode: CanisterInstallMode,
        wasm: &[u8],
        arg: Vec<u8>,
    ) -> Result<(), Reject> {
        let time = self.time;
        self.canister(canister)?.install(time, sender, mode, wasm, arg)
    }

    /// Returns the new balance.
    pub fn top_up(&mut self, canister: Principal, cycles: u128) -> Result<u128, Reject> {
        let balance = &mut self.canister(canister)?.system.balance;
        *balance = balance.saturating_add(cycles);
        Ok(*balance)
    }

    pub fn balance(&mut self, canister: Principal) -> Result<u128, Reject> {
        Ok(self.canister(canister)?.system.balance)
    }

    /// What the canister has used since this was last called.
    pub fn take_usage(&mut self, canister: Principal) -> Result<Usage, Reject> {
        Ok(std::mem::take(&mut self.canister(canister)?.usage))
    }

    pub fn footprint(&mut self, canister: Principal) -> Result<Footprint, Reject> {
        let Canister { system, stable, .. } = self.canister(canister)?;
        Ok(Footprint {
            heap: system.heap_bytes,
            stable_allocated: stable.bytes(),
            stable_written: stable.bytes_written(),
        })
    }

    pub(crate) fn set_stable_memory(&mut self, id: Principal, bytes: &[u8]) -> Result<(), Reject> {
        let canister = self.canister(id)?;
        canister.program()?;
        canister.stable = StableMemory::from_bytes(bytes);
        canister.measure_memory();
        Ok(())
    }

    pub(crate) fn canister(&mut self, id: Principal) -> Result<&mut Canister, Reject> {
        let missing =
            || Reject::new(ErrorCode::CanisterNotFound, format!("Canister {id} not found"));
        self.canisters.get_mut(&id).ok_or_else(missing)
    }

    fn new_system_state(&self, id: Principal, controller: Principal, cycles: u128) -> SystemState {
        let mut system = SystemState::new(id, controller, cycles);
        system.prices.free = self.engine_of(id).is_some();
        system
    }

    fn insert(&mut self, system: SystemState) {
        self.canisters.insert(system.id, Canister::new(system, self.time));
    }

    pub(crate) fn next_canister_id(&mut self, engine: Option<Engine>) -> Principal {
        let first = engine.map_or(FIRST_CANISTER, |engine| engine.numbers().start);
        let numbered = self.canisters_numbered.entry(engine).or_default();
        loop {
            let id = canister_id(first + *numbered);
            *numbered += 1;
            if !self.canisters.contains_key(&id) {
                return id;
            }
        }
    }
}

pub(crate) fn canister_id(number: u64) -> Principal {
    Principal::from_slice(&[&number.to_be_bytes()[..], &[1, 1]].concat())
}
