//! Installing, upgrading, uninstalling, stopping and starting a canister.

use candid::Principal;
use ic_management_canister_types::{
    CanisterInstallMode, CanisterStatusType, UpgradeFlags, WasmMemoryPersistence,
};
use pocket_ic::ErrorCode;

use super::canister::Canister;
use super::messaging::{Origin, Output};
use crate::costs;
use crate::prices::Prices;
use crate::reject::{Answer, Reject, require};
use crate::wasm::{Entry, Execution, Machine, Message, Program, START, StableMemory, Target};

impl Canister {
    /// All or nothing: a failure leaves only its log lines and its cost.
    pub fn install(
        &mut self,
        time: u64,
        caller: Principal,
        mode: CanisterInstallMode,
        wasm: &[u8],
        arg: Vec<u8>,
    ) -> Result<(), Reject> {
        let upgrade = match mode {
            CanisterInstallMode::Install => {
                require!(self.machine.is_none(), CanisterNonEmpty, "Canister already has a module");
                None
            }
            CanisterInstallMode::Reinstall => None,
            CanisterInstallMode::Upgrade(flags) => {
                Some(self.program().map(|_| flags.unwrap_or_default())?)
            }
        };
        let program = Program::load(wasm)?;
        if let Some(flags) = upgrade {
            require_fitting_persistence(flags, self.program()?, &program)?;
        }
        let prices = Prices { wasm64: program.is_wasm64(), ..self.system.prices };
        let price = prices.execution(costs::INSTALL_INSTRUCTIONS);
        self.system.afford(price, ErrorCode::CanisterOutOfCycles)?;
        let machine = Machine::new(program)?;

        let (system, stable) = (self.system.clone(), self.stable.clone());
        let mut replaced = None;
        let init = Message::new(Entry::Init, time, caller, arg);
        let result = self.switch_to(machine, upgrade, init, &mut replaced);
        if result.is_err() {
            let balance = self.system.balance;
            (self.system, self.stable) = (system, stable);
            self.system.balance = balance;
            if let Some(old) = replaced {
                self.machine = old;
            }
        }
        result
    }

    fn switch_to(
        &mut self,
        mut machine: Machine,
        upgrade: Option<UpgradeFlags>,
        init: Message,
        replaced: &mut Option<Option<Machine>>,
    ) -> Result<(), Reject> {
        let message = |entry| Message::new(entry, init.time, init.caller, Vec::new());
        let hook = if let Some(flags) = upgrade {
            let parting = match flags.skip_pre_upgrade {
                Some(true) => None,
                _ => self.run_hook("canister_pre_upgrade", message(Entry::PreUpgrade))?,
            };
            if flags.wasm_memory_persistence == Some(WasmMemoryPersistence::Keep) {
                let old = self.machine.as_ref().expect("an upgrade has a module to replace");
                let heap = parting.and_then(|execution| execution.parting_heap);
                machine.adopt_heap(heap.unwrap_or_else(|| old.heap().to_vec()))?;
            }
            "canister_post_upgrade"
        } else {
            self.stable = StableMemory::default();
            self.log.clear();
            "canister_init"
        };
        self.system.prices.wasm64 = machine.program.is_wasm64();
        *replaced = Some(self.machine.replace(machine));
        self.system.timer = 0;
        self.system.version += 1;
        self.measure_memory();
        self.run_hook(START, message(Entry::Start))?;
        self.run_hook(hook, init)?;
        self.system.afford(0, ErrorCode::InsufficientCyclesInMemoryGrow)
    }

    fn run_hook(&mut self, export: &str, message: Message) -> Result<Option<Execution>, Reject> {
        self.exports(export).then(|| self.execute(Target::Export(export), message, 0).0).transpose()
    }

    pub fn uninstall(&mut self) {
        self.machine = None;
        self.stable = StableMemory::default();
        self.system.timer = 0;
        self.chunks.clear();
        self.log.clear();
        self.mailbox.orphan_contexts();
        self.measure_memory();
    }

    /// `origin` is answered by [`Self::finish_stopping`].
    pub fn stop(&mut self, origin: Origin, time: u64) {
        if self.system.status == CanisterStatusType::Running {
            self.system.status = CanisterStatusType::Stopping;
        }
        self.stop_requests.push((origin, time));
    }

    pub fn restart(&mut self) {
        self.system.status = CanisterStatusType::Running;
        let cancelled = Reject::new(ErrorCode::CanisterStoppingCancelled, "Canister was started");
        self.answer_stop_requests(u64::MAX, Err(cancelled));
    }

    pub fn finish_stopping(&mut self, time: u64) {
        if self.system.status == CanisterStatusType::Running {
            return;
        }
        if self.mailbox.has_open_contexts() {
            let timeout = Reject::new(ErrorCode::StopCanisterRequestTimeout, "Stopping timed out");
            self.answer_stop_requests(time.saturating_sub(costs::STOP_TIMEOUT), Err(timeout));
        } else {
            self.system.status = CanisterStatusType::Stopped;
            self.answer_stop_requests(u64::MAX, super::management::reply(()));
        }
    }

    fn answer_stop_requests(&mut self, made_before: u64, answer: Answer) {
        for (origin, _) in self.stop_requests.extract_if(.., |(_, made)| *made < made_before) {
            let answer = answer.clone();
            self.mailbox.outputs.push(Output::Response { origin, answer, refund: 0 });
        }
    }
}

/// Guards against losing a heap by forgetting the option, and against keeping one by mistake.
fn require_fitting_persistence(
    flags: UpgradeFlags,
    old: &Program,
    new: &Program,
) -> Result<(), Reject> {
    let persistence = flags.wasm_memory_persistence;
    require!(
        persistence.is_some() || !old.expects_its_heap_kept(),
        CanisterContractViolation,
        "Missing upgrade option: the old module's heap persists, so set `wasm_memory_persistence`"
    );
    require!(
        persistence != Some(WasmMemoryPersistence::Keep) || new.expects_its_heap_kept(),
        CanisterContractViolation,
        "Invalid upgrade option: the new module does not expect a kept heap"
    );
    Ok(())
}
