//! From a message to its handler: authorise, decode, call, reply.

use ic_cdk::api::{instruction_counter, is_controller, msg_caller, time};
use notify_types::{Done, Error, Operation};

use super::state::{self, with_store};
use super::timers;
use super::wire::{self, Arguments, Reply};
use crate::api::access::{Call, Caller, Request, Role, User, serve};
use crate::api::billing::{self, Purpose};
use crate::api::submit;
use crate::work::budget::Budget;

// Cycles, on a subnet of 13 nodes. The receiver pays for ingress, and the caller for a call.
const EXECUTION_FEE: u64 = 5_000_000;
const INGRESS_FEE: u64 = 1_200_000;
const INGRESS_BYTE_FEE: u64 = 2000;

fn caller() -> Caller {
    let principal = msg_caller();
    Caller { principal, is_controller: is_controller(&principal) }
}

fn fee() -> u64 {
    /// The last byte of a canister's id.
    const OPAQUE: u8 = 1;
    if msg_caller().as_slice().last() == Some(&OPAQUE) {
        return EXECUTION_FEE;
    }
    EXECUTION_FEE + INGRESS_FEE + INGRESS_BYTE_FEE * ic0::msg_arg_data_size() as u64
}

/// The role and the quota come first, so that the bytes of a call that is refused are never decoded.
pub fn dispatch<Who: Role, Args, R: Reply>(
    purpose: Purpose,
    decode: impl FnOnce(&mut Arguments) -> candid::Result<Args>,
    handler: impl FnOnce(Call<Who>, Args) -> Result<R::Value, Error>,
) {
    let budget = Budget::for_call(u64::MAX, instruction_counter);
    let request = Request { caller: caller(), now: time(), purpose, fee, budget };
    let outcome = with_store(|store| {
        serve(store, request, |call| match wire::decode(wire::SKIPPING_QUOTA, decode) {
            Ok(arguments) => handler(call, arguments).map(Ok),
            Err(undecodable) => Ok(Err(undecodable)),
        })
    });
    match outcome {
        Ok(Ok(value)) => R::send(Ok(value)),
        Err(refusal) => R::send(Err(refusal)),
        // A caller whose arguments have another type may not be able to read a typed answer.
        Ok(Err(undecodable)) => wire::reject(&undecodable),
    }
}

pub fn after_update() {
    state::settle();
    timers::revive();
}

/// Whether an ingress message is worth paying for. This saves cycles and is no access control.
pub fn admit<Who: Role>(
    purpose: Purpose,
    most_bytes: usize,
    decode: fn(&mut Arguments) -> candid::Result<()>,
) -> Done {
    let caller = caller();
    let who = with_store(|store| User::of(caller, store).and_then(|_| Who::of(caller, store)))?;
    if ic0::msg_arg_data_size() > most_bytes {
        return Err(Error::invalid(
            "arguments",
            format!("must be at most {most_bytes} bytes for this method"),
        ));
    }
    let purpose = if purpose == Purpose::Varies {
        let operations: Vec<Operation> = wire::decode(wire::SKIPPING_QUOTA, |arguments| {
            Ok((arguments.next()?, arguments.next::<Option<Vec<u64>>>()?).0)
        })?;
        operations.first().map_or(Purpose::Changes, submit::purpose_of)
    } else {
        wire::decode(wire::SKIPPING_QUOTA, decode).map(|()| purpose)?
    };
    with_store(|store| billing::let_in(store, who.payer(), purpose, time()))
}

/// Exports each method, and lists it for `inspect_message` and the Candid service. A line gives
/// the mode, the signature, the role and the purpose, the largest ingress, the handler, and what
/// to wake after it.
macro_rules! methods {
    ($(
        $(#[$busy:ident])? $mode:ident $name:ident($($arg:ident: $ty:ty),*) $(-> $reply:ty)?,
        $role:ident $purpose:ident, $most_bytes:expr, $handler:path $(, then $wake:path)?;
    )*) => {
        $(
            #[ic_cdk::$mode(hidden, manual_reply)]
            fn $name() {
                dispatch::dispatch::<$role, _, methods!(@reply $($reply)?)>(
                    Purpose::$purpose,
                    |_arguments| Ok(($(_arguments.next::<$ty>()?,)*)),
                    |call, ($($arg,)*)| $handler(call $(, $arg)*),
                );
                $($wake();)?
                methods!(@after $mode);
            }
        )*

        /// Only the methods that come in crowds have their types built ahead, so that these leave
        /// room for a message's own data in the heap's first page.
        pub fn prepare_types() {
            $(if methods!(@is $($busy)?) { <methods!(@reply $($reply)?) as wire::Reply>::prepare(); })*
            $(if methods!(@is $($busy)?) { $(wire::prepare_argument::<$ty>();)* })*
            wire::forget_scaffolding();
        }

        fn admit(method: &str) -> Done {
            match method {
                $(stringify!($name) => dispatch::admit::<$role>(Purpose::$purpose, $most_bytes, |_arguments| {
                    $(_arguments.next::<$ty>()?;)*
                    Ok(())
                }),)*
                _ => Err(notify_types::Error::invalid("method", "is not one that can be called")),
            }
        }

        #[cfg(test)]
        #[allow(dead_code, unused_variables, reason = "only the signatures are read")]
        mod service {
            use super::*;
            $(
                #[candid::candid_method($mode)]
                fn $name($($arg: $ty),*) $(-> $reply)? { unreachable!() }
            )*
            #[candid::candid_method(init)]
            fn init(settings: Option<Settings>) {}
            candid::export_service!();
            pub fn text() -> String { __export_service() }
        }
    };
    (@is busy) => { true };
    (@is) => { false };
    (@after query) => {};
    (@after update) => { dispatch::after_update() };
    (@reply) => { () };
    (@reply $reply:ty) => { $reply };
}
pub(super) use methods;
