//! What the peers do not have: keys, refusals, retraction, and the largest calls.

use notify_types::{AppendResult, Audience, Event, Outcome, limits};

use crate::rig::{DAY, Rig, SAMPLES};
use crate::traffic::Traffic;

/// Expects full inboxes.
pub fn run(rig: &mut Rig) {
    gate(rig);
    retraction(rig);
    rig.time("/metrics", [()], |rig, ()| assert_eq!(rig.metric("notify_inboxes"), rig.users.len()));
    largest(rig);
}

fn gate(rig: &mut Rig) {
    rig.time_users("append with no subject_ref", |rig, user| {
        rig.append_row(user, |traffic| Event { subject_ref: None, ..traffic.event() });
    });
    rig.time_users("append that expires", |rig, user| {
        let expires_at = Some(rig.subnet.time() + 30 * DAY);
        rig.append_row(user, |traffic| Event { expires_at, ..traffic.event() });
    });
    rig.time_users("append, refused for its link", |rig, user| {
        let event = Event { link: Some("ftp://example.org".into()), ..rig.traffic.event() };
        assert!(rig.update::<AppendResult>(rig.producer, "append", (user, event)).is_err());
    });
    rig.time_each("append_batch of 1,000 with keys, each", 1000, 0..10, |rig, _| {
        let users = rig.some_users(1000);
        let items = rig.traffic.batch(&users, Traffic::keyed_event);
        rig.append_batch(items);
    });
    let users = rig.some_users(SAMPLES);
    let sent = rig.traffic.batch(&users, Traffic::keyed_event);
    rig.time("append with a key, among 10,000 keys", &sent, |rig, it| {
        _ = rig.append(it.recipient, &it.event)
    });
    rig.time("append, a duplicate", &sent, |rig, it| {
        assert_eq!(rig.append(it.recipient, &it.event).outcome, Outcome::Duplicate {});
    });
}

fn retraction(rig: &mut Rig) {
    for (name, width, runs) in [("retract from 1", 1, 40), ("retract from 1,000, each", 1000, 2)] {
        let audiences: Vec<_> = (0..runs).map(|_| rig.some_users(width)).collect();
        let sent: Vec<_> = audiences.into_iter().map(|to| (rig.fan_out_rows(&to), to)).collect();
        rig.time_each(name, width, sent, |rig, (event, to)| {
            assert_eq!(rig.retract(Audience::Recipients(to), &event).tally.retracted, width as u64);
        });
    }
}

/// Every text of a row at its limit.
fn longest_event(traffic: &mut Traffic) -> Event {
    let half_pair = limits::DATA_BYTES / limits::DATA_PAIRS / 2;
    let data = (0..limits::DATA_PAIRS).map(|_| (traffic.text(half_pair), traffic.text(half_pair)));
    Event {
        data: Some(data.collect()),
        kind: traffic.text(limits::NAME_BYTES),
        subject_ref: Some(traffic.text(limits::REFERENCE_BYTES)),
        title: traffic.text(limits::TITLE_BYTES),
        body: Some(traffic.text(limits::BODY_BYTES)),
        tally_body: Some(traffic.text(limits::BODY_BYTES)),
        link: Some(format!("/{}", "l".repeat(limits::LINK_BYTES - 1))),
        ..Event::default()
    }
}

fn largest(rig: &mut Rig) {
    let users = rig.some_users(10);
    for _ in 0..rig.shape.max_rows {
        let items = rig.traffic.batch(&users, longest_event);
        rig.append_batch(items);
    }
    rig.time("append, inbox full of the longest rows", &users, |rig, &user| {
        _ = rig.append_row(user, longest_event)
    });
    rig.time("page of the 50 longest rows", &users, |rig, &user| {
        assert_eq!(rig.page(user, 50).len(), 50)
    });

    let crowd = rig.traffic.principals(limits::PRINCIPALS_PER_CALL);
    rig.time_each("fan_out to 10,000 new inboxes, each", crowd.len(), [&crowd], |rig, crowd| {
        _ = rig.fan_out_rows(crowd)
    });
}
