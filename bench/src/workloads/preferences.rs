//! Quiet hours and mutes: setting them, and sending to those who have them.

use candid::Principal;
use notify_tests::operator;
use notify_types::{Event, Mute, Outcome, QuietHours, Settings, limits};

use crate::rig::{DAY, Rig, SAMPLES};
use crate::traffic::Traffic;

const ZONES: [&str; 4] = ["Europe/Berlin", "Europe/London", "Africa/Lagos", "Europe/Athens"];

/// Expects full inboxes.
pub fn run(rig: &mut Rig) {
    let users = rig.some_users(usize::MAX);
    let (muters, sleepers) = users.split_at(SAMPLES);
    mutes(rig, muters);
    quiet_hours(rig, sleepers);
}

fn mute(rig: &mut Rig, user: Principal, subject: usize) {
    let rule = Mute { subject_ref: Some(format!("thread:{subject}")), ..Mute::default() };
    rig.done(user, "mute", (rule,));
}

fn mutes(rig: &mut Rig, users: &[Principal]) {
    rig.time("mute", users, |rig, &user| mute(rig, user, 0));
    rig.time("append, 1 mute that does not match", users, |rig, &user| {
        _ = rig.append_row(user, Traffic::event)
    });
    rig.time("append, muted", users, |rig, &user| {
        let event = Event { subject_ref: Some("thread:0".into()), ..rig.traffic.event() };
        assert_eq!(rig.append(user, &event).outcome, Outcome::Muted {});
    });
    let few = &users[..5];
    for &user in few {
        (1..limits::MUTES).for_each(|subject| mute(rig, user, subject));
    }
    rig.time("append, 100 mutes that do not match", few, |rig, &user| {
        _ = rig.append_row(user, Traffic::event)
    });
}

fn night(zone: &str) -> QuietHours {
    QuietHours { start: "22:00".into(), end: "08:00".into(), zone: zone.into() }
}

fn set_night(rig: &mut Rig, user: Principal) {
    let zone = ZONES[rig.traffic.below(ZONES.len())];
    rig.done(user, "set_quiet_hours", (Some(night(zone)),));
}

/// Waits for midnight UTC, which is inside the window in each of the zones.
fn wait_for_night(rig: &mut Rig) {
    rig.subnet.advance(DAY - rig.subnet.time() % DAY);
}

fn time_held_fan_out(rig: &mut Rig, name: &str, to: &[Principal]) {
    rig.time_each(name, to.len(), [to], |rig, to| {
        let event = rig.traffic.event();
        assert_eq!(rig.fan_out(to, &event).held, to.len() as u64);
    });
}

fn quiet_hours(rig: &mut Rig, users: &[Principal]) {
    let (sample, crowd) = (&users[..SAMPLES], &users[..1000]);
    let append = |held| {
        move |rig: &mut Rig, &user: &Principal| {
            assert_eq!(rig.append_row(user, Traffic::event).held_until.is_some(), held);
        }
    };
    let set_default = |rig: &mut Rig, window| {
        let settings = Settings { default_quiet_hours: Some(window), ..Settings::default() };
        rig.done(operator(), "update_settings", (settings,));
    };

    set_default(rig, night(ZONES[0]));
    wait_for_night(rig);
    time_held_fan_out(rig, "fan_out to 1,000, held by the default window, each", crowd);
    set_default(rig, QuietHours { end: "22:00".into(), ..night(ZONES[0]) });

    rig.time("set_quiet_hours", sample, |rig, &user| set_night(rig, user));
    crowd[SAMPLES..].iter().for_each(|&user| set_night(rig, user));
    wait_for_night(rig);
    rig.time("append, held", sample, append(true));
    time_held_fan_out(rig, "fan_out to 1,000, held by their own windows, each", crowd);
    rig.subnet.advance(DAY / 2);
    rig.time("append, outside quiet hours", sample, append(false));
}
