//! From a message to its handler: authorise, decode, call, reply.

use ic_cdk::api::{is_controller, msg_caller, time};
use notify_types::{Done, Error};

use super::state::{self, with_store};
use super::timers;
use super::wire::{self, Arguments, Reply};
use crate::api::access::{Call, Caller, Role, User, serve};

fn caller() -> Caller {
    let principal = msg_caller();
    Caller { principal, is_controller: is_controller(&principal) }
}

/// The role comes first, so that a stranger's bytes are never decoded.
pub fn dispatch<Who: Role, Args, R: Reply>(
    decode: impl FnOnce(&mut Arguments) -> candid::Result<Args>,
    handler: impl FnOnce(Call<Who>, Args) -> Result<R::Value, Error>,
) {
    let outcome = with_store(|store| {
        serve(store, caller(), time(), |call| match wire::decode(wire::SKIPPING_QUOTA, decode) {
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
pub fn admit<Who: Role>(most_bytes: usize) -> Done {
    let caller = caller();
    with_store(|store| User::of(caller, store).and_then(|_| Who::of(caller, store)))?;
    if ic0::msg_arg_data_size() > most_bytes {
        return Err(Error::invalid(
            "arguments",
            format!("must be at most {most_bytes} bytes for this method"),
        ));
    }
    Ok(())
}

/// Exports each method, and lists it for `inspect_message` and the Candid service. A line gives
/// the mode, the signature, the role, the largest ingress, the handler, and what to wake after it.
macro_rules! methods {
    ($(
        $mode:ident $name:ident($($arg:ident: $ty:ty),*) $(-> $reply:ty)?,
        $role:ty, $most_bytes:expr, $handler:path $(, then $wake:path)?;
    )*) => {
        $(
            #[ic_cdk::$mode(hidden, manual_reply)]
            fn $name() {
                dispatch::dispatch::<$role, _, methods!(@reply $($reply)?)>(
                    |_arguments| Ok(($(_arguments.next::<$ty>()?,)*)),
                    |call, ($($arg,)*)| $handler(call $(, $arg)*),
                );
                $($wake();)?
                methods!(@after $mode);
            }
        )*

        /// A query cannot keep a type that it builds, and one built during a large message would
        /// lie far up the heap, in a page that later messages then pay for.
        pub fn prepare_types() {
            $(
                $(wire::prepare_argument::<$ty>();)*
                <methods!(@reply $($reply)?) as wire::Reply>::prepare();
            )*
            wire::forget_scaffolding();
        }

        fn admit(method: &str) -> Done {
            match method {
                $(stringify!($name) => dispatch::admit::<$role>($most_bytes),)*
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
    (@after query) => {};
    (@after update) => { dispatch::after_update() };
    (@reply) => { () };
    (@reply $reply:ty) => { $reply };
}
pub(super) use methods;
