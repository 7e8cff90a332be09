//! The everyday operations, on inboxes that are filled to their cap.

use notify_types::Event;

use crate::figures::Value;
use crate::rig::{DAY, Design, Rig, SAMPLES};
use crate::traffic::Traffic;

/// The workload pages through 20 rows, and dismisses the 21st.
pub const FEWEST_ROWS: u32 = 21;

pub fn run(rig: &mut Rig) {
    let written = rig.footprint().stable_written;
    appends(rig);
    many_recipients(rig);
    reading(rig);
    // In a canister that was empty, what it wrote at its install counts too.
    let rows = rig.users.len() * rig.shape.max_rows as usize;
    let earlier = if rig.users.len() == rig.shape.inboxes { 0 } else { written };
    rig.record_bytes("stable bytes written, a row", earlier, rows);
    if rig.subject.design == Design::Notify {
        keys_and_timers(rig);
    }
    rig.record_heap("heap");
    rig.sheet.push("module", Value::Bytes(rig.subject.wasm.len() as u64));
}

fn appends(rig: &mut Rig) {
    let half = rig.shape.max_rows / 2;
    rig.fill(half);
    rig.time_users("append, inbox half full", |rig, user| _ = rig.append_row(user, Traffic::event));
    rig.fill(rig.shape.max_rows - half);

    let users = rig.some_users(SAMPLES);
    let mut sent = rig.traffic.batch(&users, Traffic::event);
    rig.time("append, inbox full", &sent, |rig, it| _ = rig.append(it.recipient, &it.event));
    sent.iter().for_each(|it| rig.expect_newest(it.recipient, &it.event, 1));
    rig.time("append, coalescing", &mut sent, |rig, it| {
        it.event.body = rig.traffic.body();
        rig.append(it.recipient, &it.event);
    });
    sent.iter().for_each(|it| rig.expect_newest(it.recipient, &it.event, 2));
}

fn many_recipients(rig: &mut Rig) {
    rig.time_each("append_batch of 100, each", rig.users.len().min(100), 0..4, |rig, _| {
        let users = rig.some_users(100);
        let items = rig.traffic.batch(&users, Traffic::event);
        rig.append_batch(items);
    });
    for (name, width, runs) in
        [("fan_out to 20, each", 20, 20), ("fan_out to 1,000, each", 1000, 2)]
    {
        let (mut users, mut event) = (Vec::new(), Event::default());
        rig.time_each(name, rig.users.len().min(width), 0..runs, |rig, _| {
            users = rig.some_users(width);
            event = rig.fan_out_rows(&users);
        });
        users.iter().take(20).for_each(|&user| rig.expect_newest(user, &event, 1));
    }
}

fn reading(rig: &mut Rig) {
    let full = rig.shape.max_rows;
    rig.time_users("unread_count", |rig, user| {
        let unread = rig.unread_count(user);
        rig.expect(unread, full);
    });
    rig.time_users("page of 20", |rig, user| assert_eq!(rig.page(user, 20).len(), 20));

    let users = rig.some_users(SAMPLES);
    let readers: Vec<_> = users.iter().map(|&user| (user, rig.ids(user, FEWEST_ROWS))).collect();
    rig.time("mark_read of 1", &readers, |rig, (user, ids)| {
        let change = rig.mark_read(*user, &[ids[10]]);
        rig.expect(change.unread, full - 1);
    });
    rig.time("dismiss of 1", &readers, |rig, (user, ids)| {
        let change = rig.dismiss(*user, &[ids[20]]);
        rig.expect(change.unread, full - 2);
    });
    rig.time("mark_all_read", users, |rig, user| {
        let change = rig.mark_all_read(user);
        rig.expect(change.changed, full - 2);
    });
}

fn keys_and_timers(rig: &mut Rig) {
    rig.time_users("append with a key", |rig, user| _ = rig.append_row(user, Traffic::keyed_event));
    // By then the read rows have been purged.
    rig.subnet.advance(9 * DAY);
    let idle = rig.wait(2);
    rig.record("timers, an idle day", idle, 2);
    rig.time_upgrade();
}
