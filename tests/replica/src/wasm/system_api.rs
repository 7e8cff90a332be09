//! The `ic0` imports: where each is legal, what it costs, and what it does.

use ic_management_canister_types::CanisterStatusType;
use pocket_ic::ErrorCode;
use wasmtime::{Caller, Linker, Result, WasmTy};

use super::execution::Entry::{self, *};
use super::execution::{Callback, Execution, OutgoingCall};
use super::machine::Host;
use super::system_call::{Direction, SystemCall};
use crate::costs::{self, PAGE, SECOND};
use crate::reject::{Reject, require};

// The sets of entry points in the interface specification's overview of imports.
const ANYWHERE: &[Entry] = &[
    Start,
    Init,
    PreUpgrade,
    Update,
    ReplicatedQuery,
    Query,
    OnReply,
    OnReject,
    Cleanup,
    Inspect,
    Task,
];
const AFTER_START: &[Entry] = ANYWHERE.split_at(1).1;
const WITH_ARGUMENT: &[Entry] = &[Init, Update, ReplicatedQuery, Query, OnReply, Inspect];
const ANSWERING: &[Entry] = &[Update, ReplicatedQuery, Query, OnReply, OnReject];
const WITH_CYCLES: &[Entry] = &[Update, ReplicatedQuery, OnReply, OnReject];
const CALLING: &[Entry] = &[Update, OnReply, OnReject, Task];
const LASTING: &[Entry] = &[Init, PreUpgrade, Update, OnReply, OnReject, Cleanup, Task];
const REPLICATED: &[Entry] =
    &[Init, PreUpgrade, Update, ReplicatedQuery, OnReply, OnReject, Cleanup, Task];

/// Instructions for each byte that leaves the canister.
const SENT_BYTE: u64 = 50;

/// An address, a size or a table index: `u32` or `u64`, as the module's memory is.
pub trait Address: WasmTy + Copy + Into<u64> + 'static {
    fn from_size(size: usize) -> Self;
}

impl Address for u32 {
    fn from_size(size: usize) -> Self {
        size as u32
    }
}

impl Address for u64 {
    fn from_size(size: usize) -> Self {
        size as u64
    }
}

/// Defines system calls, each as `name(parameters) in entry points, instructions => body;`.
/// The body sees every parameter as a `u64`.
macro_rules! ic0 {
    ($linker:ident, $call:ident:
     $($name:ident($($arg:ident: $kind:ty),*) in $legal:expr, $cost:expr => $body:expr;)+) => {$(
        $linker.func_wrap(
            "ic0",
            stringify!($name),
            |caller: Caller<'_, Host>, $($arg: $kind),*| -> Result<_> {
                let $call = &mut SystemCall::begin(caller, stringify!($name), $legal, $cost)?;
                $(let $arg = widen($arg);)*
                Ok($body)
            },
        )?;
    )+};
}

pub fn define<I: Address>(linker: &mut Linker<Host>) -> Result<()> {
    blob::<I>(linker, "msg_arg_data", WITH_ARGUMENT, |it| &it.message.arg)?;
    blob::<I>(linker, "msg_caller", AFTER_START, |it| it.message.caller.as_slice())?;
    blob::<I>(linker, "msg_method_name", &[Inspect], |it| it.message.method.as_bytes())?;
    blob::<I>(linker, "canister_self", AFTER_START, |it| it.system.id.as_slice())?;
    blob::<I>(linker, "msg_reject_msg", &[OnReject], |it| {
        it.message.reject.as_ref().map_or(&[], |reject| reject.message.as_bytes())
    })?;
    answering::<I>(linker)?;
    calling::<I>(linker)?;
    cycles::<I>(linker)?;
    stable_memory(linker)?;
    environment::<I>(linker)?;
    surroundings::<I>(linker)
}

/// Defines the `_size` and `_copy` calls through which a canister reads some bytes.
fn blob<I: Address>(
    linker: &mut Linker<Host>,
    name: &'static str,
    legal: &'static [Entry],
    bytes: fn(&Execution) -> &[u8],
) -> Result<()> {
    let size = move |caller: Caller<'_, Host>| -> Result<I> {
        Ok(I::from_size(bytes(SystemCall::begin(caller, name, legal, 500)?.execution()).len()))
    };
    let copy = move |caller: Caller<'_, Host>, to: I, offset: I, size: I| -> Result<()> {
        let mut call = SystemCall::begin(caller, name, legal, 500)?;
        Ok(call.write_part(bytes, to.into(), offset.into(), size.into())?)
    };
    linker.func_wrap("ic0", &format!("{name}_size"), size)?;
    linker.func_wrap("ic0", &format!("{name}_copy"), copy)?;
    Ok(())
}

fn answering<I: Address>(linker: &mut Linker<Host>) -> Result<()> {
    ic0! { linker, call:
        msg_deadline() in ANSWERING, 500 => call.execution().message.deadline;
        msg_reject_code() in &[OnReply, OnReject, Cleanup], 500 =>
            call.execution().message.reject.as_ref().map_or(0, |reject| reject.code() as u32);
        msg_reply_data_append(source: I, size: I) in ANSWERING, 500 => {
            let bytes = call.read(source, size, SENT_BYTE)?;
            let execution = call.execution();
            execution.require_unanswered()?;
            execution.reply.extend(bytes);
            fits(execution.reply.len(), execution.message.entry.reply_limit())?
        };
        msg_reply() in ANSWERING, 500 => {
            let reply = std::mem::take(&mut call.execution().reply);
            call.execution().respond(Ok(reply))?
        };
        msg_reject(source: I, size: I) in ANSWERING, 500 => {
            let text = call.read_text(source, size, SENT_BYTE)?;
            fits(text.len(), call.execution().message.entry.reply_limit())?;
            call.execution().respond(Err(Reject::new(ErrorCode::CanisterRejectedMessage, text)))?
        };
        accept_message() in &[Inspect], 500 => {
            let again = std::mem::replace(&mut call.execution().accepted, true);
            require!(!again, CanisterContractViolation, "the message is already accepted");
        };
    }
    Ok(())
}

fn calling<I: Address>(linker: &mut Linker<Host>) -> Result<()> {
    ic0! { linker, call:
        call_new(
            callee: I, callee_size: I, name: I, name_size: I,
            on_reply: I, reply_env: I, on_reject: I, reject_env: I
        ) in CALLING, 1_500 => {
            call.execution().abandon_call();
            call.execution().unsent_call = Some(OutgoingCall {
                callee: call.read_principal(callee, callee_size)?,
                method: call.read_text(name, name_size, 1)?,
                arg: Vec::new(),
                cycles: 0,
                deadline: 0,
                on_reply: Callback { function: on_reply, env: reply_env },
                on_reject: Callback { function: on_reject, env: reject_env },
                on_cleanup: None,
                prices: call.execution().system.prices,
            })
        };
        call_on_cleanup(function: I, env: I) in CALLING, 500 => {
            let old = call.execution().unsent_call()?.on_cleanup.replace(Callback { function, env });
            require!(old.is_none(), CanisterContractViolation, "the call already has a cleanup");
        };
        call_data_append(source: I, size: I) in CALLING, 500 => {
            let bytes = call.read(source, size, SENT_BYTE)?;
            let unsent = call.execution().unsent_call()?;
            unsent.arg.extend(bytes);
            fits(unsent.method.len() + unsent.arg.len(), costs::SAME_SUBNET_REQUEST_BYTES)?
        };
        call_with_best_effort_response(seconds: u32) in CALLING, 500 => {
            let now = call.execution().message.time / SECOND;
            let unsent = call.execution().unsent_call()?;
            require!(unsent.deadline == 0, CanisterContractViolation, "the call has a timeout");
            unsent.deadline = (now + seconds.min(costs::LONGEST_WAIT_SECONDS)) * SECOND
        };
        call_cycles_add128(high: u64, low: u64) in CALLING, 500 => {
            let execution = call.execution();
            execution.unsent_call()?;
            execution.system.withdraw(join(high, low))?;
            execution.unsent_call()?.cycles += join(high, low)
        };
        call_perform() in CALLING, 5_000 =>
            if call.execution().send_call()? { 0 } else { pocket_ic::RejectCode::SysTransient as u32 };
    }
    Ok(())
}

fn cycles<I: Address>(linker: &mut Linker<Host>) -> Result<()> {
    ic0! { linker, call:
        canister_cycle_balance128(to: I) in AFTER_START, 500 => {
            let balance = call.execution().system.balance;
            call.write_cycles(to, balance)?
        };
        canister_liquid_cycle_balance128(to: I) in AFTER_START, 500 => {
            let liquid = call.execution().system.liquid();
            call.write_cycles(to, liquid)?
        };
        msg_cycles_available128(to: I) in WITH_CYCLES, 500 => {
            let available = call.execution().message.cycles;
            call.write_cycles(to, available)?
        };
        msg_cycles_refunded128(to: I) in &[OnReply, OnReject], 500 => {
            let refunded = call.execution().message.refunded;
            call.write_cycles(to, refunded)?
        };
        msg_cycles_accept128(high: u64, low: u64, to: I) in WITH_CYCLES, 500 => {
            let Execution { message, system, .. } = call.execution();
            let accepted = join(high, low).min(message.cycles);
            message.cycles -= accepted;
            system.balance += accepted;
            call.write_cycles(to, accepted)?
        };
        cycles_burn128(high: u64, low: u64, to: I) in REPLICATED, 500 => {
            let system = &mut call.execution().system;
            let burned = join(high, low).min(system.liquid());
            system.balance -= burned;
            call.write_cycles(to, burned)?
        };
        cost_call(name_size: u64, payload_size: u64, to: I) in ANYWHERE, 500 => {
            let prices = call.execution().system.prices;
            let fee = prices.request(u128::from(name_size) + u128::from(payload_size));
            call.write_cycles(to, fee + prices.response_reserve())?
        };
    }
    Ok(())
}

fn stable_memory(linker: &mut Linker<Host>) -> Result<()> {
    ic0! { linker, call:
        stable64_size() in ANYWHERE, 0 => call.execution().stable.bytes() / PAGE as u64;
        stable64_grow(pages: u64) in ANYWHERE, 100 => call.grow_stable(pages)?;
        stable64_read(to: u64, offset: u64, size: u64) in ANYWHERE, 20 =>
            call.copy_stable(Direction::ToHeap, to, offset, size)?;
        stable64_write(offset: u64, source: u64, size: u64) in ANYWHERE, 20 =>
            call.copy_stable(Direction::ToStable, source, offset, size)?;
    }
    Ok(())
}

fn environment<I: Address>(linker: &mut Linker<Host>) -> Result<()> {
    ic0! { linker, call:
        env_var_count() in AFTER_START, 500 => I::from_size(call.execution().variables().len());
        env_var_name_size(index: I) in AFTER_START, 500 =>
            I::from_size(call.execution().variable_at(index)?.name.len());
        env_var_name_copy(index: I, to: I, offset: I, size: I) in AFTER_START, 500 => {
            call.execution().variable_at(index)?;
            call.write_part(|it| it.variables()[index as usize].name.as_bytes(), to, offset, size)?
        };
        env_var_name_exists(name: I, name_size: I) in AFTER_START, 500 => {
            let name = call.read_text(name, name_size, 1)?;
            u32::from(call.execution().variable_named(&name).is_ok())
        };
        env_var_value_size(name: I, name_size: I) in AFTER_START, 500 => {
            let name = call.read_text(name, name_size, 1)?;
            let index = call.execution().variable_named(&name)?;
            I::from_size(call.execution().variables()[index].value.len())
        };
        env_var_value_copy(name: I, name_size: I, to: I, offset: I, size: I) in AFTER_START, 500 => {
            let name = call.read_text(name, name_size, 1)?;
            let index = call.execution().variable_named(&name)?;
            call.write_part(|it| it.variables()[index].value.as_bytes(), to, offset, size)?
        };
    }
    Ok(())
}

fn surroundings<I: Address>(linker: &mut Linker<Host>) -> Result<()> {
    ic0! { linker, call:
        time() in AFTER_START, 500 => call.execution().message.time;
        global_timer_set(due: u64) in LASTING, 500 =>
            std::mem::replace(&mut call.execution().system.timer, due);
        canister_version() in AFTER_START, 500 => call.execution().system.version;
        canister_status() in AFTER_START, 500 => match call.execution().system.status {
            CanisterStatusType::Running => 1,
            CanisterStatusType::Stopping => 2,
            CanisterStatusType::Stopped => 3,
        };
        in_replicated_execution() in ANYWHERE, 500 =>
            u32::from(call.execution().message.entry.is_replicated());
        is_controller(source: I, size: I) in ANYWHERE, 1_000 => {
            let principal = call.read_principal(source, size)?;
            u32::from(call.execution().system.is_controller(principal))
        };
        performance_counter(kind: u32) in ANYWHERE, 200 => {
            require!(kind <= 1, CanisterContractViolation, "no performance counter {kind}");
            call.instructions() + kind * call.execution().message.earlier_instructions
        };
        debug_print(source: I, size: I) in ANYWHERE, 100 => {
            // This call never traps, even on a bad address.
            let line = call.read(source, size, 52).unwrap_or_else(|error| error.message.into());
            call.execution().logs.push(line)
        };
        trap(source: I, size: I) in ANYWHERE, 500 => {
            let text = call.read_text(source, size, 1)?;
            let message = format!("Canister called `ic0.trap` with message: '{text}'");
            Err::<(), _>(Reject::new(ErrorCode::CanisterCalledTrap, message))?
        };
    }
    Ok(())
}

fn widen(parameter: impl Into<u64>) -> u64 {
    parameter.into()
}

fn fits(bytes: usize, limit: u64) -> Result<(), Reject> {
    require!(bytes as u64 <= limit, CanisterContractViolation, "payload over {limit} bytes");
    Ok(())
}

fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}
