//! A quarter of a year in which a fixed set of users is sent to, reads, dismisses and erases.

use candid::Principal;
use notify_types::{Audience, Event};

use crate::calls::Nothing;
use crate::figures::Value;
use crate::rig::{DAY, Rig};
use crate::traffic::Traffic;

const WEEKS: usize = 13;
/// By then even the inboxes that nobody reads are full.
const SETTLED_WEEK: usize = 8;
const TOPIC: &str = "news";

pub fn run(rig: &mut Rig) {
    let mut written = Vec::new();
    for week in 1..=WEEKS {
        (0..7).for_each(|_| day(rig));
        written.push(rig.footprint().stable_written);
        rig.record_bytes(&format!("stable bytes written, week {week}"), 0, 1);
    }
    let growth = written[WEEKS - 1] as f64 / written[SETTLED_WEEK - 1] as f64;
    assert!(growth < 1.05, "storage has not levelled off: {written:?}");

    let metrics = rig.metrics();
    assert_eq!(metrics.get("notify_purges_overdue"), 0);
    let appended = metrics.get(r#"notify_outcomes_total{outcome="appended"}"#);
    rig.sheet.push("rows made in the quarter", Value::Count(appended as u64));
    rig.sheet.push("rows stored at its end", Value::Count(metrics.get("notify_rows") as u64));
}

fn day(rig: &mut Rig) {
    let users = rig.users.clone();
    send(rig);
    rig.subnet.advance(DAY / 2);
    // A fifth of the users never look.
    for user in rig.traffic.sample(&users[users.len() / 5..], users.len() / 4) {
        visit(rig, user);
    }
    rig.subnet.advance(DAY - rig.subnet.time() % DAY);
}

fn send(rig: &mut Rig) {
    let (users, now) = (rig.users.len(), rig.subnet.time());
    let everyone = rig.some_users(users);
    for some in everyone.chunks(100) {
        let items = rig.traffic.batch(some, |traffic| varied_event(traffic, now));
        rig.append_batch(items);
    }
    for some in everyone.chunks(50).take(10) {
        let event = rig.fan_out_rows(some);
        if rig.traffic.below(5) == 0 {
            rig.retract(Audience::Recipients(some.to_vec()), &event);
        }
    }
    rig.change_members("add_members", TOPIC, &everyone[..users / 5]);
    rig.change_members("remove_members", TOPIC, &everyone[users * 4 / 5..]);
    let event = rig.traffic.event();
    rig.fan_out_to_topic(TOPIC, &event);
}

/// With a key and a body of any length up to 600 bytes. One in four expires.
fn varied_event(traffic: &mut Traffic, now: u64) -> Event {
    let body_bytes = 1 + traffic.below(600);
    let expires_at = (traffic.below(4) == 0).then_some(now + 3 * DAY);
    Event { body: Some(traffic.text(body_bytes)), expires_at, ..traffic.keyed_event() }
}

fn visit(rig: &mut Rig, user: Principal) {
    match rig.traffic.below(100) {
        0 => _ = rig.update::<Nothing>(user, "erase_inbox", ()),
        1..20 => {
            let ids = rig.ids(user, 3);
            rig.dismiss(user, &ids);
        }
        _ => _ = rig.mark_all_read(user),
    }
}
