//! Registering producers and their delegates, and what operators see of them.

use candid::Principal;
use notify_types::{Done, Error, Level, Producer, ProducerArgs, Rate, Reject, limits};

use crate::api::access::{Call, Operator, Owner};
use crate::gate::check;
use crate::gate::rate;
use crate::model::OWN_NAME;
use crate::storage::{Account, Chore, Store};

pub fn set_producer(Call { store, now, .. }: Call<Operator>, args: ProducerArgs) -> Done {
    let ProducerArgs { name, owner, level_cap, rate, default_recipients } = args;
    check::name("name", &name)?;
    if name == OWN_NAME {
        return Err(Error::invalid("name", format!("{OWN_NAME} is the canister's own name")));
    }
    check::signed_in("owner", owner)?;
    if let Some(holder) = other_producer(store, owner, &name) {
        return Err(Error::invalid(
            "owner",
            format!("already belongs to the producer {}", holder.name()),
        ));
    }
    if let Some(Rate { burst, per_day }) = rate {
        check::within("rate.burst", burst, 1..=u32::MAX)?;
        check::within("rate.per_day", per_day, 1..=u32::MAX)?;
    }
    let default_recipients = default_recipients
        .map(|list| check::principals("default_recipients", list, limits::PRINCIPALS_PER_LIST))
        .transpose()?;

    let producers = &mut store.producers;
    let mut account = producers.by_name(&name).unwrap_or_else(|| {
        let mut account = producers.create(&name);
        account.set_level_cap(Level::Normal);
        account.bucket = rate::full(rate::DEFAULT, now);
        account
    });
    producers.set_owner(&mut account, owner);
    if let Some(level) = level_cap {
        account.set_level_cap(level);
    }
    if let Some(rate) = rate {
        rate::change(&mut account.bucket, rate, now);
    }
    if let Some(recipients) = default_recipients {
        producers.set_default_recipients(&account, recipients);
    }
    producers.save(&account);
    Ok(())
}

/// Its number is never used again, so all that it owned is out of reach at once.
pub fn remove_producer(Call { store, now, .. }: Call<Operator>, name: String) -> Done {
    check::name("name", &name)?;
    if let Some(account) = store.producers.by_name(&name) {
        store.producers.remove(&account);
        store.chores.add(now, Chore::ClearProducer(account.id));
    }
    Ok(())
}

pub fn producers(call: Call<Operator>, after: Option<String>) -> Result<Vec<Producer>, Error> {
    let page = call.store.producers.after(after).take(limits::PAGE_ITEMS);
    let producers = page.map(|(account, default_recipients)| Producer {
        name: account.name().to_owned(),
        owner: account.owner(),
        level_cap: account.level_cap(),
        rate: Rate { burst: account.bucket.burst, per_day: account.bucket.per_day },
        default_recipients,
        delegates: account.delegates,
        delivered: account.delivered,
        suppressed: account.suppressed,
        last_seen: (account.last_seen != 0).then_some(account.last_seen),
    });
    Ok(producers.collect())
}

pub fn rejects(call: Call<Operator>) -> Result<Vec<Reject>, Error> {
    Ok(call.store.rejects.list())
}

pub fn add_delegates(call: Call<Owner>, delegates: Vec<Principal>) -> Done {
    let Call { store, who: Owner(mut account), .. } = call;
    let mut delegates = check::principals("delegates", delegates, limits::PRINCIPALS_PER_CALL)?;
    delegates.retain(|&delegate| delegate != account.owner());
    let taken = |&&delegate: &&Principal| other_producer(store, delegate, account.name()).is_some();
    if let Some(delegate) = delegates.iter().find(taken) {
        return Err(Error::invalid(
            "delegates",
            format!("{delegate} already belongs to another producer"),
        ));
    }
    for delegate in delegates {
        store.producers.add_delegate(&mut account, delegate);
    }
    store.producers.save(&account);
    Ok(())
}

pub fn remove_delegates(call: Call<Owner>, delegates: Vec<Principal>) -> Done {
    let Call { store, who: Owner(mut account), .. } = call;
    check::at_most("delegates", delegates.len(), limits::PRINCIPALS_PER_CALL)?;
    for delegate in delegates {
        store.producers.remove_delegate(&mut account, delegate);
    }
    store.producers.save(&account);
    Ok(())
}

fn other_producer(store: &Store, sender: Principal, producer: &str) -> Option<Account> {
    store.producers.by_sender(sender).filter(|other| other.name() != producer)
}
