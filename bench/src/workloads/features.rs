//! What the peers do not have: keys, refusals, earlier texts, retraction, and the largest calls.

use notify_types::{AppendResult, Audience, BatchItem, Earlier, Event, Outcome, limits};

use crate::rig::{DAY, Rig, SAMPLES};
use crate::traffic::Traffic;

/// Expects full inboxes.
pub fn run(rig: &mut Rig) {
    gate(rig);
    merging(rig);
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

fn merging(rig: &mut Rig) {
    let users = rig.some_users(SAMPLES);
    let mut sent = rig.traffic.batch(&users, Traffic::event);
    let send_again = |rig: &mut Rig, it: &mut BatchItem| {
        (it.event.body, it.event.actor) = (rig.traffic.body(), Some(rig.traffic.principal()));
        rig.append(it.recipient, &it.event);
    };
    for _ in 0..=limits::EARLIER_TEXTS {
        sent.iter_mut().for_each(|it| send_again(rig, it));
    }
    rig.time("append, coalescing into 8 earlier texts", &mut sent, send_again);
    let rows: Vec<_> = users.iter().map(|&user| (user, rig.ids(user, 1)[0])).collect();
    rig.time("earlier, 8 texts", rows, |rig, (user, id)| {
        assert_eq!(rig.query::<Vec<Earlier>>(user, "earlier", (id,)).len(), limits::EARLIER_TEXTS);
    });

    let followers = rig.some_users(1000);
    let mut event = Event { tally_body: Some("{count} new".into()), ..rig.traffic.event() };
    rig.fan_out(&followers, &event);
    rig.time_each("fan_out to 1,000, coalescing with a tally_body, each", 1000, 0..3, |rig, _| {
        event.body = rig.traffic.body();
        assert_eq!(rig.fan_out(&followers, &event).coalesced, 1000);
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

fn largest(rig: &mut Rig) {
    let users = rig.some_users(10);
    for _ in 0..rig.shape.max_rows {
        let items = rig.traffic.batch(&users, Traffic::longest_event);
        rig.append_batch(items);
    }
    rig.time("append, inbox full of the longest rows", &users, |rig, &user| {
        _ = rig.append_row(user, Traffic::longest_event)
    });
    rig.time("page of the 50 longest rows", &users, |rig, &user| {
        assert_eq!(rig.page(user, 50).len(), 50)
    });

    let crowd = rig.traffic.principals(limits::PRINCIPALS_PER_CALL);
    rig.time_each("fan_out to 10,000 new inboxes, each", crowd.len(), [&crowd], |rig, crowd| {
        _ = rig.fan_out_rows(crowd)
    });
}
