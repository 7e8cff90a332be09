//! What one message can see, and what it has done so far.

use candid::Principal;
use ic_management_canister_types::EnvironmentVariable;
use pocket_ic::ErrorCode;

use super::stable::StableMemory;
use crate::costs::{self, GIB};
use crate::prices::Prices;
use crate::reject::{Answer, Reject, require};
use crate::system_state::{SystemState, to_u64};

/// The kinds of entry point, which decide a message's limits and its legal system calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// The module's start function.
    Start,
    /// `canister_init` and `canister_post_upgrade`.
    Init,
    PreUpgrade,
    Update,
    /// A query method called as an update, or by a canister.
    ReplicatedQuery,
    Query,
    OnReply,
    OnReject,
    Cleanup,
    Inspect,
    /// The global timer and the heartbeat.
    Task,
}

impl Entry {
    pub fn is_replicated(self) -> bool {
        !matches!(self, Self::Query | Self::Inspect)
    }

    pub fn keeps_memory(self) -> bool {
        self.is_replicated() && self != Self::ReplicatedQuery
    }

    pub fn instruction_limit(self) -> u64 {
        match self {
            Self::Start | Self::Init | Self::PreUpgrade => costs::INSTALL_INSTRUCTIONS,
            Self::Query | Self::ReplicatedQuery => costs::QUERY_INSTRUCTIONS,
            Self::Inspect => costs::INSPECT_INSTRUCTIONS,
            Self::Cleanup => costs::CLEANUP_INSTRUCTIONS,
            Self::Update | Self::OnReply | Self::OnReject | Self::Task => {
                costs::UPDATE_INSTRUCTIONS
            }
        }
    }

    pub(super) fn stable_access_limit(self) -> u64 {
        match self {
            Self::Start | Self::Init | Self::PreUpgrade => 8 * GIB,
            Self::Query | Self::ReplicatedQuery | Self::Inspect => GIB,
            _ => 2 * GIB,
        }
    }

    pub(super) fn reply_limit(self) -> u64 {
        if self == Self::Query { costs::QUERY_REPLY_BYTES } else { costs::MESSAGE_BYTES }
    }
}

/// The input to one execution.
#[derive(Clone)]
pub struct Message {
    pub entry: Entry,
    pub time: u64,
    pub caller: Principal,
    pub method: String,
    pub arg: Vec<u8>,
    pub reject: Option<Reject>,
    /// Attached by the caller, and not yet accepted.
    pub cycles: u128,
    pub refunded: u128,
    pub deadline: u64,
    /// False once the call has been answered, and in a task, which has nobody to answer.
    pub awaits_answer: bool,
    /// Spent by earlier executions in the same call context.
    pub earlier_instructions: u64,
}

impl Message {
    pub fn new(entry: Entry, time: u64, caller: Principal, arg: Vec<u8>) -> Self {
        Self {
            entry,
            time,
            caller,
            method: String::new(),
            arg,
            reject: None,
            cycles: 0,
            refunded: 0,
            deadline: 0,
            awaits_answer: entry != Entry::Task,
            earlier_instructions: 0,
        }
    }
}

/// A function in the canister's table, and the argument to give it.
#[derive(Clone, Copy)]
pub struct Callback {
    pub function: u64,
    pub env: u64,
}

pub struct OutgoingCall {
    pub callee: Principal,
    pub method: String,
    pub arg: Vec<u8>,
    pub cycles: u128,
    /// 0 for an unbounded wait.
    pub deadline: u64,
    pub on_reply: Callback,
    pub on_reject: Callback,
    pub on_cleanup: Option<Callback>,
    pub prices: Prices,
}

impl OutgoingCall {
    pub fn fee(&self) -> u128 {
        self.prices.request((self.method.len() + self.arg.len()) as u128)
    }
}

pub struct Execution {
    pub message: Message,
    pub system: SystemState,
    pub stable: StableMemory,
    pub answer: Option<Answer>,
    pub calls: Vec<OutgoingCall>,
    pub logs: Vec<Vec<u8>>,
    pub accepted: bool,
    /// The heap as `canister_pre_upgrade` left it, for an upgrade that keeps it.
    pub parting_heap: Option<Vec<u8>>,
    pub(super) reply: Vec<u8>,
    pub(super) unsent_call: Option<OutgoingCall>,
    /// Instructions charged by system calls; the wasm counts its own.
    pub(super) system_instructions: u64,
}

impl Execution {
    pub fn new(message: Message, system: SystemState, stable: StableMemory) -> Self {
        Self {
            message,
            system,
            stable,
            answer: None,
            calls: Vec::new(),
            logs: Vec::new(),
            accepted: false,
            parting_heap: None,
            reply: Vec::new(),
            unsent_call: None,
            system_instructions: 0,
        }
    }

    pub(super) fn require_unanswered(&self) -> Result<(), Reject> {
        require!(self.message.awaits_answer, CanisterContractViolation, "no call awaits an answer");
        Ok(())
    }

    pub(super) fn respond(&mut self, answer: Answer) -> Result<(), Reject> {
        self.require_unanswered()?;
        self.message.awaits_answer = false;
        self.answer = Some(answer);
        Ok(())
    }

    pub(super) fn unsent_call(&mut self) -> Result<&mut OutgoingCall, Reject> {
        self.unsent_call.as_mut().ok_or_else(|| {
            Reject::new(ErrorCode::CanisterContractViolation, "no call is under construction")
        })
    }

    pub(super) fn variables(&self) -> &[EnvironmentVariable] {
        &self.system.settings.environment_variables
    }

    pub(super) fn variable_at(&self, index: u64) -> Result<&EnvironmentVariable, Reject> {
        self.variables().get(index as usize).ok_or_else(|| no_variable(index))
    }

    /// The variable's index.
    pub(super) fn variable_named(&self, name: &str) -> Result<usize, Reject> {
        self.variables().iter().position(|it| it.name == name).ok_or_else(|| no_variable(name))
    }

    /// Takes back the cycles attached to a call that will not be sent.
    pub(super) fn abandon_call(&mut self) {
        self.system.balance += self.unsent_call.take().map_or(0, |call| call.cycles);
    }

    /// Returns false if the queue to the callee is full or the canister cannot pay.
    pub(super) fn send_call(&mut self) -> Result<bool, Reject> {
        let call = self.unsent_call()?;
        let (callee, cost) = (call.callee, call.fee() + call.prices.response_reserve());
        let queued = self.system.in_flight.get(&callee).copied().unwrap_or(0);
        let sent = queued < costs::QUEUED_CALLS && self.system.withdraw(cost).is_ok();
        if sent {
            self.system.in_flight.insert(callee, queued + 1);
            self.calls.extend(self.unsent_call.take());
        }
        self.abandon_call();
        Ok(sent)
    }

    /// Callbacks and queries may grow past the freezing limit; an install is checked at its end.
    pub(super) fn pay_for_growth(&self) -> Result<(), Reject> {
        match self.message.entry {
            Entry::Update | Entry::Task => {
                self.system.afford(0, ErrorCode::InsufficientCyclesInMemoryGrow)
            }
            _ => Ok(()),
        }
    }

    /// The limit binds installs and updates, even those that find the heap already over it.
    pub(super) fn require_heap_within_limit(&self) -> Result<(), Reject> {
        let limit = to_u64(&self.system.settings.wasm_memory_limit);
        let limited =
            limit > 0 && matches!(self.message.entry, Entry::Start | Entry::Init | Entry::Update);
        require!(
            !limited || self.system.heap_bytes <= limit,
            CanisterWasmMemoryLimitExceeded,
            "Canister exceeded its wasm memory limit of {limit} bytes"
        );
        Ok(())
    }

    pub(super) fn grow_heap(&mut self, bytes: u64) -> Result<(), Reject> {
        self.system.heap_bytes = bytes;
        self.require_heap_within_limit()?;
        self.pay_for_growth()
    }
}

fn no_variable(which: impl std::fmt::Display) -> Reject {
    Reject::new(ErrorCode::CanisterContractViolation, format!("no environment variable {which}"))
}
