//! Registering producers, and what operators see of them.

use notify_types::{
    Done, Error, Level, Producer, ProducerArgs, Quota, Rate, Reject, Timestamp, limits,
};

use super::access::{Call, Operator};
use crate::gate::{check, quota, rate};
use crate::model::OWN_NAME;
use crate::storage::{Chore, Store};

pub fn set_producer(call: Call<Operator>, args: ProducerArgs) -> Done {
    register(call.store, args, call.now)
}

pub fn register(store: &mut Store, args: ProducerArgs, now: Timestamp) -> Done {
    let ProducerArgs { name, owner, level_cap, rate, default_recipients, quota, drop_delegates } =
        checked(store, args)?;
    let producers = &mut store.producers;
    let known = producers.by_name(&name).map(|account| account.id);
    let id = known.unwrap_or_else(|| producers.create(&name));
    producers.set_owner(id, owner);
    let account = producers.update(id, |account| {
        if known.is_none() {
            account.set_level_cap(Level::Normal);
            account.bucket = rate::full(rate::DEFAULT, now);
        }
        level_cap.inspect(|&level| account.set_level_cap(level));
        rate.inspect(|&rate| rate::change(&mut account.bucket, rate, now));
        *account
    });
    if let Some((account, recipients)) = account.zip(default_recipients) {
        producers.set_default_recipients(&account, recipients);
    }
    if let Some(Quota { bytes_per_day, cycles_per_day }) = quota {
        producers.ledgers.update(id, |ledger| {
            ledger.bytes_per_day = bytes_per_day.unwrap_or(ledger.bytes_per_day);
            ledger.cycles_per_day = cycles_per_day.unwrap_or(ledger.cycles_per_day);
            ledger.reported_on = 0;
        });
    }
    if drop_delegates == Some(true) {
        store.chores.add(now, Chore::ClearDelegates(producers.drop_delegates(id)));
    }
    Ok(())
}

fn checked(store: &Store, mut args: ProducerArgs) -> Result<ProducerArgs, Error> {
    check::name("name", &args.name)?;
    if args.name == OWN_NAME {
        return Err(Error::invalid("name", format!("{OWN_NAME} is the canister's own name")));
    }
    check::signed_in("owner", args.owner)?;
    if let Some(holder) = store.producers.by_sender(args.owner).filter(|it| it.name() != args.name)
    {
        let reason = format!("already belongs to the producer {}", holder.name());
        return Err(Error::invalid("owner", reason));
    }
    if let Some(Rate { burst, per_day }) = args.rate {
        check::within("rate.burst", burst, 1..=u32::MAX)?;
        check::within("rate.per_day", per_day, 1..=u32::MAX)?;
    }
    let Quota { bytes_per_day, cycles_per_day } = args.quota.unwrap_or_default();
    check::within("quota.bytes_per_day", bytes_per_day.unwrap_or(1), 1..=u64::MAX)?;
    check::within("quota.cycles_per_day", cycles_per_day.unwrap_or(1), 1..=u64::MAX)?;
    args.default_recipients = (args.default_recipients)
        .map(|list| check::principals("default_recipients", list, limits::PRINCIPALS_PER_LIST))
        .transpose()?;
    Ok(args)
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
    let producers = page.map(|(account, default_recipients)| {
        let ledger = call.store.producers.ledgers.get(account.id);
        let most = quota::limits(&ledger);
        Producer {
            name: account.name().to_owned(),
            owner: account.owner(),
            level_cap: account.level_cap(),
            rate: Rate { burst: account.bucket.burst, per_day: account.bucket.per_day },
            default_recipients,
            quota: Quota { bytes_per_day: Some(most.bytes), cycles_per_day: Some(most.cycles) },
            used_today: quota::used(&ledger, call.now),
            delegates: account.delegates,
            delivered: account.delivered,
            suppressed: account.suppressed,
            last_seen: (account.last_seen != 0).then_some(account.last_seen),
        }
    });
    Ok(producers.collect())
}

pub fn rejects(call: Call<Operator>) -> Result<Vec<Reject>, Error> {
    Ok(call.store.rejects.list())
}
