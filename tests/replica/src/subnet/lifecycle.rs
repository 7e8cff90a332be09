//! Installing, upgrading, uninstalling, stopping and starting a canister.

use candid::Principal;
use ic_management_canister_types::{CanisterInstallMode, CanisterStatusType, UpgradeFlags};
use pocket_ic::ErrorCode;

use super::canister::Canister;
use super::messaging::{Origin, Output};
use crate::costs;
use crate::reject::{Answer, Reject, require};
use crate::wasm::{Entry, Machine, Message, Program, StableMemory, Target};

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
            CanisterInstallMode::Upgrade(flags) => Some(self.program().map(|_| flags)?),
        };
        let price = costs::execution_fee(costs::INSTALL_INSTRUCTIONS);
        self.system.afford(price, ErrorCode::CanisterOutOfCycles)?;
        let machine = Machine::new(Program::load(wasm)?)?;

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
        machine: Machine,
        upgrade: Option<Option<UpgradeFlags>>,
        init: Message,
        replaced: &mut Option<Option<Machine>>,
    ) -> Result<(), Reject> {
        let hook = if let Some(flags) = upgrade {
            if flags.and_then(|flags| flags.skip_pre_upgrade) != Some(true) {
                let message = Message::new(Entry::PreUpgrade, init.time, init.caller, Vec::new());
                self.run_hook("canister_pre_upgrade", message)?;
            }
            "canister_post_upgrade"
        } else {
            self.stable = StableMemory::default();
            self.log.clear();
            "canister_init"
        };
        *replaced = Some(self.machine.replace(machine));
        self.system.timer = 0;
        self.system.version += 1;
        self.measure_memory();
        self.run_hook(hook, init)?;
        self.system.afford(0, ErrorCode::InsufficientCyclesInMemoryGrow)
    }

    fn run_hook(&mut self, export: &str, message: Message) -> Result<(), Reject> {
        if self.exports(export) {
            self.execute(Target::Export(export), message, 0).0?;
        }
        Ok(())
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
