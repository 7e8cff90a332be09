//! Traffic of other shapes than the table's, which the peers can serve too.

use notify_types::{Event, Outcome};

use crate::rig::{Rig, SAMPLES};
use crate::traffic::Traffic;

pub fn run(rig: &mut Rig) {
    sparse(rig);
    rig.fill(rig.shape.max_rows);
    other_events(rig);
    fan_outs(rig);
}

fn sparse(rig: &mut Rig) {
    rig.fill(1);
    rig.time_users("unread_count, inbox of 1 row", |rig, user| {
        assert_eq!(rig.unread_count(user), 1)
    });
    rig.time_users("page, inbox of 1 row", |rig, user| assert_eq!(rig.page(user, 20).len(), 1));
    rig.time_users("mark_all_read, inbox of 1 row", |rig, user| {
        assert_eq!(rig.mark_all_read(user).changed, 1)
    });
    rig.time_users("append, inbox of 1 row", |rig, user| _ = rig.append_row(user, Traffic::event));

    let newcomers = rig.traffic.principals(SAMPLES);
    rig.time("append, new inbox", newcomers, |rig, user| _ = rig.append_row(user, Traffic::event));
    let written = rig.footprint().stable_written;
    rig.time_each("append_batch of 100, new inboxes, each", 100, 0..50, |rig, _| {
        let newcomers = rig.traffic.principals(100);
        let items = rig.traffic.batch(&newcomers, Traffic::event);
        rig.append_batch(items);
    });
    rig.record_bytes("stable bytes written, an inbox of 1 row", written, 5000);
    rig.time_each("fan_out to 1,000 new inboxes, each", 1000, 0..2, |rig, _| {
        let newcomers = rig.traffic.principals(1000);
        rig.fan_out_rows(&newcomers);
    });
}

fn with_actor(traffic: &mut Traffic) -> Event {
    Event { actor: Some(traffic.principal()), ..traffic.event() }
}

fn other_events(rig: &mut Rig) {
    rig.time_users("page of 50", |rig, user| assert_eq!(rig.page(user, 50).len(), 50));
    let users = rig.some_users(SAMPLES);
    let mut sent = rig.traffic.batch(&users, with_actor);
    rig.time("append with an actor", &sent, |rig, it| _ = rig.append(it.recipient, &it.event));
    rig.time("append, coalescing, another actor", &mut sent, |rig, it| {
        it.event.actor = Some(rig.traffic.principal());
        let outcome = rig.append(it.recipient, &it.event).outcome;
        assert!(matches!(outcome, Outcome::Coalesced { count: 2, .. }), "{outcome:?}");
    });
    rig.time_users("append, 500 bytes of Japanese", |rig, user| {
        rig.append_row(user, |traffic| Event {
            body: Some("通知が届きました。".repeat(19)),
            ..traffic.event()
        });
    });
}

fn fan_outs(rig: &mut Rig) {
    let followers = rig.some_users(1000);
    let mut event = rig.fan_out_rows(&followers);
    for (name, has_actor) in [
        ("fan_out to 1,000, coalescing, each", false),
        ("fan_out to 1,000, coalescing, another actor, each", true),
    ] {
        rig.time_each(name, followers.len(), 0..3, |rig, _| {
            event.body = rig.traffic.body();
            event.actor = has_actor.then(|| rig.traffic.principal());
            assert_eq!(rig.fan_out(&followers, &event).coalesced, followers.len() as u64);
        });
    }
    rig.expect_newest(followers[0], &event, 7);

    // Fan-outs to others come between, so that the contents of a page are not stored side by side.
    let everyone = rig.some_users(usize::MAX);
    let (readers, others) = everyone.split_at(SAMPLES);
    for _ in 0..20 {
        rig.fan_out_rows(readers);
        for pair in others.chunks(2).take(250) {
            rig.fan_out_rows(pair);
        }
    }
    rig.time("page of 20, from 20 of 5,000 fan-outs", readers, |rig, &user| {
        assert_eq!(rig.page(user, 20).len(), 20);
    });
    for _ in 20..rig.shape.max_rows {
        rig.fan_out_rows(readers);
    }
    rig.time("append, inbox full of fan-outs", readers, |rig, &user| {
        _ = rig.append_row(user, Traffic::event)
    });
    rig.time_users("fan_out to 1", |rig, user| _ = rig.fan_out_rows(&[user]));
}
