//! A canister's calls: those that it serves, those that it awaits, and its timer.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use candid::Principal;
use pocket_ic::ErrorCode;

use super::MessageId;
use super::canister::Canister;
use crate::costs;
use crate::reject::{Answer, Reject, require};
use crate::wasm::{Entry, Execution, Message, OutgoingCall, Target};

/// Where the answer to a request goes.
#[derive(Clone, Copy)]
pub enum Origin {
    Ingress(MessageId),
    Call { caller: Principal, id: u64 },
}

pub struct Request {
    pub origin: Origin,
    pub caller: Principal,
    pub callee: Principal,
    pub method: String,
    pub arg: Vec<u8>,
    pub cycles: u128,
    /// 0 for an unbounded wait.
    pub deadline: u64,
}

impl Request {
    pub fn is_ingress(&self) -> bool {
        matches!(self.origin, Origin::Ingress(_))
    }

    pub fn require_unexpired(&self, time: u64) -> Result<(), Reject> {
        require!(!expired(self.deadline, time), DeadlineExpired, "the call's deadline has passed");
        Ok(())
    }
}

pub enum Output {
    Request(Request),
    Response { origin: Origin, answer: Answer, refund: u128 },
}

enum Input {
    Request(Request),
    Response { call: AwaitedCall, answer: Answer, refund: u128 },
}

struct AwaitedCall {
    context: u64,
    call: OutgoingCall,
}

/// An incoming call or a task, open until every call made on its behalf has come back.
struct CallContext {
    /// `None` once it is answered, and for a task.
    origin: Option<Origin>,
    caller: Principal,
    cycles: u128,
    deadline: u64,
    open_calls: usize,
    instructions: u64,
    /// The code that made the calls was uninstalled, so their callbacks must not run.
    orphaned: bool,
}

impl CallContext {
    fn new(origin: Option<Origin>, caller: Principal, cycles: u128, deadline: u64) -> Self {
        Self { origin, caller, cycles, deadline, open_calls: 0, instructions: 0, orphaned: false }
    }

    fn message(&self, entry: Entry, time: u64, arg: Vec<u8>) -> Message {
        Message {
            cycles: self.cycles,
            deadline: self.deadline,
            awaits_answer: self.origin.is_some(),
            earlier_instructions: self.instructions,
            ..Message::new(entry, time, self.caller, arg)
        }
    }

    fn answer(&mut self, answer: Answer) -> Option<Output> {
        let origin = self.origin.take()?;
        Some(Output::Response { origin, answer, refund: mem::take(&mut self.cycles) })
    }
}

/// One queue holds all input, so the messages from each sender keep their order.
#[derive(Default)]
pub struct Mailbox {
    inputs: VecDeque<Input>,
    pub outputs: Vec<Output>,
    contexts: BTreeMap<u64, CallContext>,
    awaited: BTreeMap<u64, AwaitedCall>,
    last_id: u64,
}

impl Mailbox {
    pub fn has_input(&self) -> bool {
        !self.inputs.is_empty()
    }

    pub fn has_open_contexts(&self) -> bool {
        !self.contexts.is_empty()
    }

    pub fn receive_request(&mut self, request: Request) {
        self.inputs.push_back(Input::Request(request));
    }

    /// Gives up on the bounded-wait calls whose deadline has passed.
    pub fn expire_calls(&mut self, time: u64) {
        for (_, call) in self.awaited.extract_if(.., |_, it| expired(it.call.deadline, time)) {
            let answer = Err(Reject::new(ErrorCode::DeadlineExpired, "Call deadline has expired."));
            self.inputs.push_back(Input::Response { call, answer, refund: 0 });
        }
    }

    pub fn orphan_contexts(&mut self) {
        for context in self.contexts.values_mut() {
            let reject =
                Reject::new(ErrorCode::CanisterRejectedMessage, "Canister was uninstalled");
            self.outputs.extend(context.answer(Err(reject)));
            context.orphaned = true;
        }
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}

impl Canister {
    /// A response that comes after its call has expired is dropped, but for its cycles.
    pub fn receive_response(&mut self, id: u64, answer: Answer, refund: u128) {
        match self.mailbox.awaited.remove(&id) {
            Some(call) => self.mailbox.inputs.push_back(Input::Response { call, answer, refund }),
            None => self.system.balance += refund,
        }
    }

    /// When the global timer will fire. It stays set while the canister is stopped or frozen.
    pub fn next_timer(&self) -> Option<u64> {
        (self.system.timer > 0 && self.can_run_tasks()).then_some(self.system.timer)
    }

    fn can_run_tasks(&self) -> bool {
        let price = self.system.prices.execution(Entry::Task.instruction_limit());
        self.system.require_running().is_ok() && self.system.liquid() >= price
    }

    pub fn run_tasks(&mut self, time: u64) {
        if self.next_timer().is_some_and(|due| due <= time) {
            self.system.timer = 0;
            self.run_task("canister_global_timer", time);
        }
        self.run_task("canister_heartbeat", time);
    }

    fn run_task(&mut self, export: &str, time: u64) {
        if self.exports(export)
            && self.can_run_tasks()
            && let Ok(prepaid) = self.prepay(Entry::Task)
        {
            let context = CallContext::new(None, Principal::management_canister(), 0, 0);
            let message = context.message(Entry::Task, time, Vec::new());
            let outcome = self.execute(Target::Export(export), message, prepaid);
            let id = self.mailbox.next_id();
            self.conclude(id, context, outcome);
        }
    }

    pub fn process_input(&mut self, time: u64) {
        match self.mailbox.inputs.pop_front() {
            Some(Input::Request(request)) => self.serve(request, time),
            Some(Input::Response { call, answer, refund }) => {
                self.resume(call, answer, refund, time);
            }
            None => {}
        }
    }

    fn serve(&mut self, request: Request, time: u64) {
        let Request { origin, caller, cycles, deadline, .. } = request;
        let context = CallContext::new(Some(origin), caller, cycles, deadline);
        let outcome = match self.start(&request, time) {
            Ok((export, entry, prepaid)) => {
                let message = context.message(entry, time, request.arg);
                self.execute(Target::Export(&export), message, prepaid)
            }
            Err(reject) => (Err(reject), 0),
        };
        let id = self.mailbox.next_id();
        self.conclude(id, context, outcome);
    }

    fn start(&mut self, request: &Request, time: u64) -> Result<(String, Entry, u128), Reject> {
        request.require_unexpired(time)?;
        self.system.require_running()?;
        let (export, entry) = self.find_method(&request.method, true)?;
        Ok((export, entry, self.prepay(entry)?))
    }

    /// Runs the callback of a call that has come back. It was paid for when the call was made.
    fn resume(&mut self, awaited: AwaitedCall, answer: Answer, refunded: u128, time: u64) {
        let AwaitedCall { context: id, call } = awaited;
        let mut context = self.mailbox.contexts.remove(&id).expect("an open call keeps it open");
        context.open_calls -= 1;
        self.system.in_flight.entry(call.callee).and_modify(|calls| *calls -= 1);
        self.system.in_flight.retain(|_, calls| *calls > 0);

        let bytes = answer.as_ref().map_or_else(|reject| reject.message.len(), Vec::len);
        // The prices of when the call was made, which an upgrade may have changed since.
        let fee = call.prices.response(bytes as u64);
        let prepaid = call.prices.execution(costs::UPDATE_INSTRUCTIONS);
        self.usage.fees += fee;
        self.system.balance += refunded + call.prices.response_reserve() - prepaid - fee;
        if context.orphaned {
            self.system.balance += prepaid;
            return self.conclude(id, context, (Err(self.did_not_reply()), 0));
        }

        let (callback, entry, arg, reject) = match answer {
            Ok(reply) => (call.on_reply, Entry::OnReply, reply, None),
            Err(reject) => (call.on_reject, Entry::OnReject, Vec::new(), Some(reject)),
        };
        let message =
            Message { reject: reject.clone(), refunded, ..context.message(entry, time, arg) };
        let outcome = self.execute(Target::Callback(callback), message, prepaid);
        if let (Err(_), Some(cleanup)) = (&outcome.0, call.on_cleanup) {
            let message = Message { reject, ..context.message(Entry::Cleanup, time, Vec::new()) };
            // The caller hears of the callback's trap, whatever becomes of the cleanup.
            _ = self.execute(Target::Callback(cleanup), message, 0);
        }
        self.conclude(id, context, outcome);
    }

    /// Sends what an execution produced, and closes its context if nothing more can happen there.
    fn conclude(
        &mut self,
        id: u64,
        mut context: CallContext,
        (result, instructions): (Result<Execution, Reject>, u64),
    ) {
        context.instructions += instructions;
        let trap = match result {
            Ok(Execution { message, calls, answer, .. }) => {
                context.cycles = message.cycles;
                context.open_calls += calls.len();
                calls.into_iter().for_each(|call| self.send(id, call));
                self.mailbox.outputs.extend(answer.and_then(|answer| context.answer(answer)));
                None
            }
            Err(trap) => Some(trap),
        };
        if context.open_calls > 0 {
            self.mailbox.contexts.insert(id, context);
        } else if context.origin.is_some() {
            let reject = trap.unwrap_or_else(|| self.did_not_reply());
            self.mailbox.outputs.extend(context.answer(Err(reject)));
        }
    }

    fn send(&mut self, context: u64, mut call: OutgoingCall) {
        let (caller, id) = (self.system.id, self.mailbox.next_id());
        self.usage.fees += call.fee();
        self.mailbox.outputs.push(Output::Request(Request {
            origin: Origin::Call { caller, id },
            caller,
            callee: call.callee,
            method: mem::take(&mut call.method),
            arg: mem::take(&mut call.arg),
            cycles: call.cycles,
            deadline: call.deadline,
        }));
        self.mailbox.awaited.insert(id, AwaitedCall { context, call });
    }
}

fn expired(deadline: u64, time: u64) -> bool {
    deadline != 0 && deadline / costs::SECOND < time / costs::SECOND
}
