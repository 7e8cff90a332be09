//! Who may call what. A handler takes a [`Call`], which only a caller with its role can produce.

use candid::Principal;
use notify_types::{Error, Timestamp};

use super::billing::{Bill, Payer, Purpose};
use crate::delivery::quiet_hours::Zones;
use crate::gate::refusals;
use crate::storage::{Account, Store};
use crate::work::budget::Budget;

/// Anyone at all.
#[derive(Clone, Copy)]
pub struct Caller {
    pub principal: Principal,
    pub is_controller: bool,
}

/// A signed-in principal.
pub struct User(pub Principal);

/// A producer's owner, or one of its delegates.
#[derive(Clone, Copy)]
pub struct Sender {
    pub principal: Principal,
    /// As it was when the call began.
    pub account: Account,
}

/// A producer's owner.
pub struct Owner(pub Account);

/// A controller, or a principal in `Settings.operators`.
pub struct Operator;

/// An operator, or else a producer's owner, with its account.
pub struct OperatorOrOwner(pub Option<Account>);

pub trait Role: Sized {
    /// Whether refusals of this role's methods are listed by `rejects`.
    const RECORDED: bool = false;

    fn of(caller: Caller, store: &Store) -> Result<Self, Error>;

    fn payer(&self) -> Payer;
}

fn unauthorized(reason: &str) -> Error {
    Error::Unauthorized { reason: reason.into() }
}

impl Role for Caller {
    fn of(caller: Caller, _: &Store) -> Result<Self, Error> {
        Ok(caller)
    }

    fn payer(&self) -> Payer {
        Payer::User(self.principal)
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

    fn payer(&self) -> Payer {
        Payer::User(self.0)
    }
}

impl Role for Sender {
    const RECORDED: bool = true;

    fn of(caller: Caller, store: &Store) -> Result<Self, Error> {
        let User(principal) = User::of(caller, store)?;
        let account = store.producers.by_sender(principal).ok_or_else(|| {
            unauthorized(
                "the caller is not a producer; ask an operator to register its principal with \
                 set_producer, or call accept_delegation once a producer's owner has invited it \
                 with add_delegates",
            )
        })?;
        Ok(Self { principal, account })
    }

    fn payer(&self) -> Payer {
        Payer::Producer(self.account.id)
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

    fn payer(&self) -> Payer {
        Payer::Producer(self.0.id)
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

    fn payer(&self) -> Payer {
        Payer::Operator
    }
}

impl Role for OperatorOrOwner {
    fn of(caller: Caller, store: &Store) -> Result<Self, Error> {
        let account = Operator::of(caller, store).map(|Operator| None);
        let account = account.or_else(|_| Owner::of(caller, store).map(|owner| Some(owner.0)));
        account
            .map(Self)
            .map_err(|_| unauthorized("only an operator or the producer's owner may do this"))
    }

    fn payer(&self) -> Payer {
        self.0.map_or(Payer::Operator, |account| Payer::Producer(account.id))
    }
}

/// A message as it arrives.
pub struct Request {
    pub caller: Caller,
    pub now: Timestamp,
    pub purpose: Purpose,
    /// The cycles that it costs beside its instructions.
    pub fee: fn() -> u64,
    pub budget: Budget,
}

/// One call by someone who has the role `Who`.
pub struct Call<'a, Who> {
    pub store: &'a mut Store,
    pub who: Who,
    pub now: Timestamp,
    pub budget: &'a mut Budget,
    pub bill: &'a mut Bill,
    pub zones: &'a mut Zones,
}

impl<Who: Copy> Call<'_, Who> {
    /// For one of several things that a call does.
    pub fn again(&mut self) -> Call<'_, Who> {
        let Self { store, who, now, budget, bill, zones } = self;
        Call { store, who: *who, now: *now, budget, bill, zones }
    }
}

/// Runs `handler` if the caller has its role and may pay, and charges for the call either way.
pub fn serve<Who: Role, T>(
    store: &mut Store,
    Request { caller, now, purpose, fee, mut budget }: Request,
    handler: impl FnOnce(Call<Who>) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut bill = None;
    let outcome = Who::of(caller, store).and_then(|who| {
        let bill = bill.insert(Bill::open(store, who.payer(), purpose));
        bill.admit(store, purpose, now)?;
        handler(Call { store, who, now, budget: &mut budget, bill, zones: &mut Zones::default() })
    });
    if let (true, Err(error)) = (Who::RECORDED, &outcome) {
        refusals::record(store, caller.principal, [error], now);
    }
    if let Some(bill) = bill {
        bill.settle(store, || fee() + budget.instructions(), now);
    }
    outcome
}
