//! A user's mutes and quiet hours.

use notify_types::{Done, Error, Mute, QuietHours, limits};

use super::access::{Call, User};
use crate::delivery::{alerts, quiet_hours};
use crate::gate::check;
use crate::inbox::Inbox;
use crate::model::{MuteRule, Preferences};
use crate::storage::Standing;

pub fn preferences(call: Call<User>) -> Result<notify_types::Preferences, Error> {
    let default = call.store.config().default_quiet_hours.clone();
    let Preferences { quiet_hours, mutes } =
        call.store.load_inbox(call.who.0, call.now).preferences();
    let mute = |MuteRule { producer, kind, subject_ref, actor }| Mute {
        producer,
        kind,
        subject_ref,
        actor,
    };
    Ok(notify_types::Preferences {
        quiet_hours: quiet_hours.or(default).as_ref().and_then(quiet_hours::show),
        mutes: mutes.into_iter().map(mute).collect(),
    })
}

pub fn set_quiet_hours(call: Call<User>, hours: Option<QuietHours>) -> Done {
    let own = hours.map(|hours| quiet_hours::parse("", &hours)).transpose()?;
    let in_force = own.as_ref().or(call.store.config().default_quiet_hours.as_ref());
    let held_until = in_force.and_then(|window| call.zones.quiet_until(window, call.now));
    change(call, |preferences, inbox| {
        preferences.quiet_hours = own;
        inbox.hold_until(held_until);
        Ok(())
    })
}

pub fn mute(call: Call<User>, mute: Mute) -> Done {
    let rule = checked(mute)?;
    change(call, |Preferences { mutes, .. }, _| {
        if !mutes.contains(&rule) {
            if mutes.len() >= limits::MUTES {
                return Err(Error::AtCapacity {
                    what: format!("a user's {} mutes", limits::MUTES),
                });
            }
            mutes.push(rule);
        }
        Ok(())
    })
}

pub fn unmute(call: Call<User>, mute: Mute) -> Done {
    let rule = checked(mute)?;
    change(call, |preferences, _| {
        preferences.mutes.retain(|other| *other != rule);
        Ok(())
    })
}

fn checked(mute: Mute) -> Result<MuteRule, Error> {
    if mute == Mute::default() {
        let reason = "must set at least one of producer, kind, subject_ref and actor";
        return Err(Error::invalid("mute", reason));
    }
    let Mute { producer, kind, subject_ref, actor } = mute;
    producer.iter().try_for_each(|producer| check::name("producer", producer))?;
    kind.iter().try_for_each(|kind| check::name("kind", kind))?;
    subject_ref.iter().try_for_each(|subject| check::reference("subject_ref", subject))?;
    Ok(MuteRule { producer, kind, subject_ref, actor })
}

fn change(call: Call<User>, apply: impl FnOnce(&mut Preferences, &mut Inbox) -> Done) -> Done {
    let Call { store, who: User(user), now, .. } = call;
    let (taken, places) = (store.inboxes.counts().strangers, store.config().stranger_places);
    let mut open = store.load_inbox(user, now);
    let mut preferences = open.preferences();
    apply(&mut preferences, &mut open.inbox)?;
    // Anyone can make principals, so those that no producer knows must not fill the canister.
    let needs_place = open.standing() == Standing::Stranger { since: None }
        && preferences != Preferences::default();
    let is_refused = needs_place && taken >= places;
    if !is_refused {
        open.set_preferences(&preferences);
        open.save();
    }
    if needs_place {
        alerts::strangers_places(store, now);
    }
    if is_refused {
        let what = format!("the {places} places for preferences of users whom no producer knows");
        return Err(Error::AtCapacity { what });
    }
    Ok(())
}
