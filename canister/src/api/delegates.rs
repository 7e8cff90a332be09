//! Inviting delegates, accepting, and ending a delegation.

use candid::Principal;
use notify_types::{Delegate, Done, Error, limits};

use super::access::{Call, OperatorOrOwner, Owner, User};
use crate::gate::check;

/// An invitation gives nothing and blocks nothing, so anyone may be named.
pub fn add_delegates(call: Call<Owner>, delegates: Vec<Principal>) -> Done {
    let Call { store, who: Owner(account), budget, .. } = call;
    let mut delegates = check::principals("delegates", delegates, limits::PRINCIPALS_PER_CALL)?;
    delegates.retain(|&delegate| delegate != account.owner());
    check::all_done(budget.spend_on(&delegates, |delegate| {
        store.producers.invite(account.id, delegate);
        // A flood of strangers must not keep it from accepting.
        store.inboxes.make_known(delegate);
    }))
}

pub fn remove_delegates(call: Call<Owner>, delegates: Vec<Principal>) -> Done {
    let Call { store, who: Owner(account), budget, .. } = call;
    check::at_most("delegates", delegates.len(), limits::PRINCIPALS_PER_CALL)?;
    let remove = |delegate| store.producers.remove_delegate(account.id, delegate);
    check::all_done(budget.spend_on(&delegates, remove))
}

pub fn accept_delegation(
    Call { store, who: User(caller), .. }: Call<User>,
    producer: String,
) -> Done {
    check::name("producer", &producer)?;
    let producers = &mut store.producers;
    let reason = match producers.by_sender(caller) {
        Some(own) if own.name() == producer => return Ok(()),
        Some(own) => format!("the caller already sends as the producer {}", own.name()),
        None if producers.by_name(&producer).is_some_and(|it| producers.accept(it.id, caller)) => {
            return Ok(());
        }
        None => {
            "no producer of that name has invited the caller; ask its owner to call add_delegates"
                .into()
        }
    };
    Err(Error::Unauthorized { reason })
}

pub fn delegates(
    Call { store, who: OperatorOrOwner(own), .. }: Call<OperatorOrOwner>,
    producer: String,
    after: Option<Principal>,
) -> Result<Vec<Delegate>, Error> {
    if own.is_some_and(|own| own.name() != producer) {
        return Err(Error::Unauthorized {
            reason: "an owner may list its own delegates alone".into(),
        });
    }
    let account = store.producers.by_name(&producer);
    let named =
        account.iter().flat_map(|account| store.producers.delegates_after(account.id, after));
    Ok(named.take(limits::PAGE_ITEMS).collect())
}
