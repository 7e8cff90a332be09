//! The `ic0` imports: where each is legal, what it costs, and what it does.

use ic_management_canister_types::CanisterStatusType;
use pocket_ic::ErrorCode;
use wasmtime::{Caller, Linker, Result};

use super::execution::Entry::{self, *};
use super::execution::{Callback, Execution, OutgoingCall};
use super::machine::Host;
use super::system_call::{Direction, SystemCall};
use crate::costs::{self, PAGE, SECOND};
use crate::reject::{Reject, require};

// The sets of entry points in the interface specification's overview of imports.
const ANYWHERE: &[Entry] =
    &[Init, PreUpgrade, Update, ReplicatedQuery, Query, OnReply, OnReject, Cleanup, Inspect, Task];
const WITH_ARGUMENT: &[Entry] = &[Init, Update, ReplicatedQuery, Query, OnReply, Inspect];
const ANSWERING: &[Entry] = &[Update, ReplicatedQuery, Query, OnReply, OnReject];
const WITH_CYCLES: &[Entry] = &[Update, ReplicatedQuery, OnReply, OnReject];
const CALLING: &[Entry] = &[Update, OnReply, OnReject, Task];
const LASTING: &[Entry] = &[Init, PreUpgrade, Update, OnReply, OnReject, Cleanup, Task];
const REPLICATED: &[Entry] =
    &[Init, PreUpgrade, Update, ReplicatedQuery, OnReply, OnReject, Cleanup, Task];

/// Instructions for each byte that leaves the canister.
const SENT_BYTE: u64 = 50;

/// Defines system calls, each as `name(parameters) in entry points, instructions => body;`.
macro_rules! ic0 {
    ($linker:ident, $call:ident:
     $($name:ident($($arg:ident: $kind:ty),*) in $legal:expr, $cost:expr => $body:expr;)+) => {$(
        $linker.func_wrap(
            "ic0",
            stringify!($name),
            |caller: Caller<'_, Host>, $($arg: $kind),*| -> Result<_> {
                let $call = &mut SystemCall::begin(caller, stringify!($name), $legal, $cost)?;
                Ok($body)
            },
        )?;
    )+};
}

pub fn define(linker: &mut Linker<Host>) -> Result<()> {
    blob(linker, "msg_arg_data", WITH_ARGUMENT, |it| &it.message.arg)?;
    blob(linker, "msg_caller", ANYWHERE, |it| it.message.caller.as_slice())?;
    blob(linker, "msg_method_name", &[Inspect], |it| it.message.method.as_bytes())?;
    blob(linker, "canister_self", ANYWHERE, |it| it.system.id.as_slice())?;
    blob(linker, "msg_reject_msg", &[OnReject], |it| {
        it.message.reject.as_ref().map_or(&[], |reject| reject.message.as_bytes())
    })?;
    answering(linker)?;
    calling(linker)?;
    cycles(linker)?;
    stable_memory(linker)?;
    surroundings(linker)
}

/// Defines the `_size` and `_copy` calls through which a canister reads some bytes.
fn blob(
    linker: &mut Linker<Host>,
    name: &'static str,
    legal: &'static [Entry],
    bytes: fn(&Execution) -> &[u8],
) -> Result<()> {
    let size = move |caller: Caller<'_, Host>| -> Result<u32> {
        Ok(bytes(SystemCall::begin(caller, name, legal, 500)?.execution()).len() as u32)
    };
    let copy = move |caller: Caller<'_, Host>, to: u32, offset: u32, size: u32| -> Result<()> {
        Ok(SystemCall::begin(caller, name, legal, 500)?.write_part(bytes, to, offset, size)?)
    };
    linker.func_wrap("ic0", &format!("{name}_size"), size)?;
    linker.func_wrap("ic0", &format!("{name}_copy"), copy)?;
    Ok(())
}

fn answering(linker: &mut Linker<Host>) -> Result<()> {
    ic0! { linker, call:
        msg_deadline() in ANSWERING, 500 => call.execution().message.deadline;
        msg_reject_code() in &[OnReply, OnReject, Cleanup], 500 =>
            call.execution().message.reject.as_ref().map_or(0, |reject| reject.code() as u32);
        msg_reply_data_append(source: u32, size: u32) in ANSWERING, 500 => {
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
        msg_reject(source: u32, size: u32) in ANSWERING, 500 => {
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

fn calling(linker: &mut Linker<Host>) -> Result<()> {
    ic0! { linker, call:
        call_new(
            callee: u32, callee_size: u32, name: u32, name_size: u32,
            on_reply: u32, reply_env: u32, on_reject: u32, reject_env: u32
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
            })
        };
        call_on_cleanup(function: u32, env: u32) in CALLING, 500 => {
            let old = call.execution().unsent_call()?.on_cleanup.replace(Callback { function, env });
            require!(old.is_none(), CanisterContractViolation, "the call already has a cleanup");
        };
        call_data_append(source: u32, size: u32) in CALLING, 500 => {
            let bytes = call.read(source, size, SENT_BYTE)?;
            let unsent = call.execution().unsent_call()?;
            unsent.arg.extend(bytes);
            fits(unsent.method.len() + unsent.arg.len(), costs::SAME_SUBNET_REQUEST_BYTES)?
        };
        call_with_best_effort_response(seconds: u32) in CALLING, 500 => {
            let now = call.execution().message.time / SECOND;
            let unsent = call.execution().unsent_call()?;
            require!(unsent.deadline == 0, CanisterContractViolation, "the call has a timeout");
            unsent.deadline = (now + u64::from(seconds.min(costs::LONGEST_WAIT_SECONDS))) * SECOND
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

fn cycles(linker: &mut Linker<Host>) -> Result<()> {
    ic0! { linker, call:
        canister_cycle_balance128(to: u32) in ANYWHERE, 500 => {
            let balance = call.execution().system.balance;
            call.write_cycles(to, balance)?
        };
        canister_liquid_cycle_balance128(to: u32) in ANYWHERE, 500 => {
            let liquid = call.execution().system.liquid();
            call.write_cycles(to, liquid)?
        };
        msg_cycles_available128(to: u32) in WITH_CYCLES, 500 => {
            let available = call.execution().message.cycles;
            call.write_cycles(to, available)?
        };
        msg_cycles_refunded128(to: u32) in &[OnReply, OnReject], 500 => {
            let refunded = call.execution().message.refunded;
            call.write_cycles(to, refunded)?
        };
        msg_cycles_accept128(high: u64, low: u64, to: u32) in WITH_CYCLES, 500 => {
            let Execution { message, system, .. } = call.execution();
            let accepted = join(high, low).min(message.cycles);
            message.cycles -= accepted;
            system.balance += accepted;
            call.write_cycles(to, accepted)?
        };
        cycles_burn128(high: u64, low: u64, to: u32) in REPLICATED, 500 => {
            let system = &mut call.execution().system;
            let burned = join(high, low).min(system.liquid());
            system.balance -= burned;
            call.write_cycles(to, burned)?
        };
        cost_call(name_size: u64, payload_size: u64, to: u32) in ANYWHERE, 500 => {
            let fee = costs::request_fee(u128::from(name_size) + u128::from(payload_size));
            call.write_cycles(to, fee + costs::RESPONSE_RESERVE)?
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

fn surroundings(linker: &mut Linker<Host>) -> Result<()> {
    ic0! { linker, call:
        time() in ANYWHERE, 500 => call.execution().message.time;
        global_timer_set(due: u64) in LASTING, 500 =>
            std::mem::replace(&mut call.execution().system.timer, due);
        canister_version() in ANYWHERE, 500 => call.execution().system.version;
        canister_status() in ANYWHERE, 500 => match call.execution().system.status {
            CanisterStatusType::Running => 1,
            CanisterStatusType::Stopping => 2,
            CanisterStatusType::Stopped => 3,
        };
        in_replicated_execution() in ANYWHERE, 500 =>
            u32::from(call.execution().message.entry.is_replicated());
        is_controller(source: u32, size: u32) in ANYWHERE, 1_000 => {
            let principal = call.read_principal(source, size)?;
            u32::from(call.execution().system.is_controller(principal))
        };
        performance_counter(kind: u32) in ANYWHERE, 200 => {
            require!(kind <= 1, CanisterContractViolation, "no performance counter {kind}");
            call.instructions() + u64::from(kind) * call.execution().message.earlier_instructions
        };
        debug_print(source: u32, size: u32) in ANYWHERE, 100 => {
            // This call never traps, even on a bad address.
            let line = call.read(source, size, 52).unwrap_or_else(|error| error.message.into());
            call.execution().logs.push(line)
        };
        trap(source: u32, size: u32) in ANYWHERE, 500 => {
            let text = call.read_text(source, size, 1)?;
            let message = format!("Canister called `ic0.trap` with message: '{text}'");
            Err::<(), _>(Reject::new(ErrorCode::CanisterCalledTrap, message))?
        };
    }
    Ok(())
}

fn fits(bytes: usize, limit: u64) -> Result<(), Reject> {
    require!(bytes as u64 <= limit, CanisterContractViolation, "payload over {limit} bytes");
    Ok(())
}

fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}
