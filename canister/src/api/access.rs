//! Who may call what. A handler takes a [`Call`], which only a caller with its role can produce.

use candid::Principal;
use notify_types::{Error, Timestamp};

use crate::gate::refusals;
use crate::storage::{Account, Store};

/// Anyone at all.
#[derive(Clone, Copy)]
pub struct Caller {
    pub principal: Principal,
    pub is_controller: bool,
}

/// A signed-in principal.
pub struct User(pub Principal);

/// A producer's owner, or one of its delegates.
pub struct Sender {
    pub principal: Principal,
    pub account: Account,
}

/// A producer's owner.
pub struct Owner(pub Account);

/// A controller, or a principal in `Settings.operators`.
pub struct Operator;

pub trait Role: Sized {
    /// Whether refusals of this role's methods are listed by `rejects`.
    const RECORDED: bool = false;

    fn of(caller: Caller, store: &Store) -> Result<Self, Error>;
}

fn unauthorized(reason: &str) -> Error {
    Error::Unauthorized { reason: reason.into() }
}

impl Role for Caller {
    fn of(caller: Caller, _: &Store) -> Result<Self, Error> {
        Ok(caller)
    }
}

impl Role for User {
    fn of(caller: Caller, _: &Store) -> Result<Self, Error> {
        if caller.principal == Principal::anonymous() {
            return Err(unauthorized(
                "sign in first: the anonymous principal has no inbox and no role",
            ));
        }
        Ok(Self(caller.principal))
    }
}

impl Role for Sender {
    const RECORDED: bool = true;

    fn of(caller: Caller, store: &Store) -> Result<Self, Error> {
        let User(principal) = User::of(caller, store)?;
        let account = store.producers.by_sender(principal).ok_or_else(|| {
            unauthorized(
                "the caller is not a producer; ask an operator to register its principal with \
                 set_producer, or a producer's owner to add it with add_delegates",
            )
        })?;
        Ok(Self { principal, account })
    }
}

impl Role for Owner {
    const RECORDED: bool = true;

    fn of(caller: Caller, store: &Store) -> Result<Self, Error> {
        let Sender { principal, account } = Sender::of(caller, store)?;
        if principal != account.owner() {
            return Err(unauthorized("only the producer's owner may do this, not a delegate"));
        }
        Ok(Self(account))
    }
}

impl Role for Operator {
    fn of(caller: Caller, store: &Store) -> Result<Self, Error> {
        let User(principal) = User::of(caller, store)?;
        if !caller.is_controller && !store.config().operators.contains(&principal) {
            return Err(unauthorized(
                "only an operator may do this: a controller, or a principal in Settings.operators",
            ));
        }
        Ok(Self)
    }
}

/// One call by someone who has the role `Who`.
pub struct Call<'a, Who> {
    pub store: &'a mut Store,
    pub who: Who,
    pub now: Timestamp,
}

/// Runs `handler` if the caller has its role.
pub fn serve<Who: Role, T>(
    store: &mut Store,
    caller: Caller,
    now: Timestamp,
    handler: impl FnOnce(Call<Who>) -> Result<T, Error>,
) -> Result<T, Error> {
    let outcome = Who::of(caller, store).and_then(|who| handler(Call { store, who, now }));
    if let (true, Err(error)) = (Who::RECORDED, &outcome) {
        refusals::record(store, caller.principal, [error], now);
    }
    outcome
}
