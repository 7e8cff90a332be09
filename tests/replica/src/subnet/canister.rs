//! One canister: its state, and the running and charging of a single execution.

use std::collections::BTreeMap;
use std::mem;

use candid::Principal;
use pocket_ic::ErrorCode;

use super::log::Log;
use super::messaging::{Mailbox, Origin};
use super::usage::Usage;
use crate::costs::{self, SECOND};
use crate::reject::{Answer, Reject, require};
use crate::system_state::{SystemState, to_u64};
use crate::wasm::{Entry, Execution, Machine, Message, Program, StableMemory, Target};

pub struct Canister {
    pub system: SystemState,
    pub machine: Option<Machine>,
    pub stable: StableMemory,
    pub mailbox: Mailbox,
    pub log: Log,
    pub chunks: BTreeMap<Vec<u8>, Vec<u8>>,
    /// Who waits for the canister to stop, and since when.
    pub stop_requests: Vec<(Origin, u64)>,
    pub usage: Usage,
    pub round_instructions: u64,
    paid_until: u64,
}

impl Canister {
    pub fn new(system: SystemState, time: u64) -> Self {
        Self {
            system,
            machine: None,
            stable: StableMemory::default(),
            mailbox: Mailbox::default(),
            log: Log::default(),
            chunks: BTreeMap::new(),
            stop_requests: Vec::new(),
            usage: Usage::default(),
            round_instructions: 0,
            paid_until: time,
        }
    }

    pub fn program(&self) -> Result<&Program, Reject> {
        self.machine.as_ref().map(|machine| &*machine.program).ok_or_else(|| {
            let message = format!("Canister {} has no wasm module", self.system.id);
            Reject::new(ErrorCode::CanisterWasmModuleNotFound, message)
        })
    }

    pub fn exports(&self, name: &str) -> bool {
        self.machine.as_ref().is_some_and(|machine| machine.program.exports(name))
    }

    /// The export that serves `method`, and how it is entered.
    pub fn find_method(&self, method: &str, replicated: bool) -> Result<(String, Entry), Reject> {
        let program = self.program()?;
        let (update, query) =
            (format!("canister_update {method}"), format!("canister_query {method}"));
        if replicated && program.exports(&update) {
            return Ok((update, Entry::Update));
        }
        if program.exports(&format!("canister_composite_query {method}")) {
            return Err(Reject::unsupported("composite queries"));
        }
        require!(
            program.exports(&query),
            CanisterMethodNotFound,
            "Canister {} has no {} method '{method}'",
            self.system.id,
            if replicated { "update" } else { "query" }
        );
        Ok((query, if replicated { Entry::ReplicatedQuery } else { Entry::Query }))
    }

    /// Runs a message while `prepaid` cycles are held back, then returns what it did not use.
    /// Also gives the instructions that it took.
    pub fn execute(
        &mut self,
        target: Target,
        message: Message,
        prepaid: u128,
    ) -> (Result<Execution, Reject>, u64) {
        let (entry, time) = (message.entry, message.time);
        let machine = self.machine.as_mut().expect("callers check that there is a module");
        let execution = Execution::new(message, self.system.clone(), mem::take(&mut self.stable));
        let (mut execution, cost, result) = machine.run(target, execution);
        self.stable = mem::take(&mut execution.stable);

        if entry != Entry::Inspect {
            self.usage.add(cost);
        }
        if entry.is_replicated() {
            if result.is_ok() {
                mem::swap(&mut self.system, &mut execution.system);
                self.system.version += u64::from(entry.keeps_memory() && entry != Entry::Start);
                self.measure_memory();
            }
            let prices = self.system.prices;
            let fee = match entry {
                // These are part of a message that pays the fee for being run.
                Entry::Start | Entry::Cleanup => prices.instructions(cost.instructions),
                _ => prices.execution(cost.instructions),
            };
            self.system.balance = (self.system.balance + prepaid).saturating_sub(fee);
            self.usage.fees += fee.saturating_sub(cost.instructions.into());
            self.round_instructions += cost.instructions + costs::SCHEDULING_INSTRUCTIONS;

            // Other failures, such as the missing callback of a one-way call, are not logged.
            let trap = result.as_ref().err().filter(|failure| failure.is_trap());
            let trap = trap.map(|trap| format!("[TRAP]: {}", trap.message));
            let capacity = to_u64(&self.system.settings.log_memory_limit) as usize;
            for line in execution.logs.drain(..).chain(trap.map(String::into_bytes)) {
                self.log.push(time, line, capacity);
            }
        }
        (result.map(|()| execution), cost.instructions)
    }

    /// Holds back the price of the longest execution of this kind, and returns it.
    pub fn prepay(&mut self, entry: Entry) -> Result<u128, Reject> {
        let price = self.system.prices.execution(entry.instruction_limit());
        self.system.withdraw(price).map(|()| price)
    }

    pub fn measure_memory(&mut self) {
        let machine = self.machine.as_ref();
        self.system.code_bytes = machine.map_or(0, |machine| machine.program.bytes);
        self.system.heap_bytes = machine.map_or(0, Machine::heap_bytes);
        self.system.stable_bytes = self.stable.bytes();
    }

    pub fn query(&mut self, time: u64, caller: Principal, method: &str, arg: Vec<u8>) -> Answer {
        self.system.require_running()?;
        self.system.afford(0, ErrorCode::CanisterOutOfCycles)?;
        let (export, entry) = self.find_method(method, false)?;
        let message = Message::new(entry, time, caller, arg);
        let execution = self.execute(Target::Export(&export), message, 0).0?;
        execution.answer.unwrap_or_else(|| Err(self.did_not_reply()))
    }

    /// Asks `canister_inspect_message`, if there is one, whether to let an ingress message in.
    pub fn inspect(&mut self, message: Message) -> Result<(), Reject> {
        const HOOK: &str = "canister_inspect_message";
        if self.program()?.exports(HOOK) {
            let accepted = self.execute(Target::Export(HOOK), message, 0).0?.accepted;
            require!(accepted, CanisterRejectedMessage, "Canister rejected the message");
        }
        Ok(())
    }

    pub fn did_not_reply(&self) -> Reject {
        let message = format!("Canister {} did not reply to the call", self.system.id);
        Reject::new(ErrorCode::CanisterDidNotReply, message)
    }

    /// Collects the idle fees up to `time`, at the present size, even from a frozen canister.
    /// A canister that cannot pay loses its code, its data and the rest of its cycles.
    pub fn pay_idle_fees(&mut self, time: u64) {
        let seconds = (time - self.paid_until) / SECOND;
        if seconds < costs::SHORTEST_CHARGED_SECONDS {
            return;
        }
        self.paid_until += seconds * SECOND;
        let fee = self.system.idle_fee(seconds);
        if fee > self.system.balance {
            self.uninstall();
            self.system.settings.compute_allocation = 0_u8.into();
            self.system.settings.memory_allocation = 0_u8.into();
        }
        self.system.balance = self.system.balance.saturating_sub(fee);
    }
}
