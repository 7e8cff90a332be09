//! Topics and their jobs.

use candid::Principal;
use notify_tests::operator;
use notify_types::{Audience, Event, Tally, limits};

use crate::figures::Value;
use crate::rig::{Rig, SAMPLES};
use crate::traffic::Traffic;

const TOPIC: &str = "everyone";
const SLICE_LIMIT: u64 = 1_000_000_000;
/// Less than a byte for each member of the largest topic.
const HEAP_SLACK: u64 = 512 << 10;

/// Makes every user a member, and delivers one event to them.
pub fn first_delivery(rig: &mut Rig) {
    let members = rig.users.clone();
    let written = rig.footprint().stable_written;
    rig.start_meter();
    for some in members.chunks(limits::PRINCIPALS_PER_CALL) {
        rig.change_members("add_members", TOPIC, some);
    }
    let usage = rig.stop_meter();
    rig.record("add_members of 10,000, each", usage, members.len());
    rig.record_bytes("stable bytes written, a member", written, members.len());

    let (written, heap) = (rig.footprint().stable_written, rig.record_heap("heap before the job"));
    let event = deliver_amid_sends(rig, members.len());
    assert!(rig.record_heap("heap after the job") <= heap + HEAP_SLACK, "the heap grew");
    rig.record_bytes("stable bytes written, an inbox of 1 shared row", written, members.len());
    expect_once_each(rig, &members, &event);

    let newcomers = rig.traffic.principals(SAMPLES);
    for method in ["add_members", "remove_members"] {
        rig.time(&format!("{method} of 1"), &newcomers, |rig, &one| {
            _ = rig.change_members(method, TOPIC, &[one])
        });
    }
    assert_eq!(rig.metric("notify_topic_members"), members.len());
}

/// Sends to a bystander in every round of the job. Those sends are under 1% of its cost.
fn deliver_amid_sends(rig: &mut Rig, members: usize) -> Event {
    let (event, bystander) = (rig.traffic.event(), rig.traffic.principal());
    rig.start_meter();
    let job = rig.fan_out_to_topic(TOPIC, &event);
    let mut rounds = 0;
    while !rig.job(job).finished {
        let sent_at = rig.subnet.time();
        rig.append_row(bystander, Traffic::event);
        assert_eq!(rig.subnet.time() - sent_at, rig.subnet.round_nanos, "a send had to wait");
        rounds += 1;
    }
    let usage = rig.stop_meter();
    assert!(usage.longest <= SLICE_LIMIT, "a slice took {} instructions", usage.longest);
    assert_eq!(rig.job(job).tally, Tally { appended: members as u64, ..Tally::default() });

    rig.record("job to new inboxes, each", usage, members);
    rig.sheet.push("longest slice", Value::Instructions(usage.longest));
    rig.sheet.push("rounds that the job took", Value::Count(rounds));
    event
}

/// A second copy would have coalesced, which the counter would show.
fn expect_once_each(rig: &mut Rig, members: &[Principal], event: &Event) {
    assert_eq!(rig.metric(r#"notify_outcomes_total{outcome="coalesced"}"#), 0);
    assert_eq!(rig.metric("notify_shared_contents"), 1);
    members.iter().for_each(|&member| assert_eq!(rig.unread_count(member), 1));
    members.iter().take(SAMPLES).for_each(|&member| rig.expect_newest(member, event, 1));
}

/// What follows [`first_delivery`] in a topic's life.
pub fn later_life(rig: &mut Rig) {
    let (members, event) = (rig.users.len(), rig.traffic.event());
    let mut job = 0;
    rig.time_each("job to inboxes of 1 row, each", members, [()], |rig, ()| {
        job = rig.fan_out_to_topic(TOPIC, &event)
    });
    assert_eq!(rig.job(job).tally.appended, members as u64);
    rig.time_each("retraction job, each", members, [()], |rig, ()| {
        job = rig.retract(Audience::Topic(TOPIC.into()), &event).job.expect("a job");
    });
    assert_eq!(rig.job(job).tally.retracted, members as u64);
    rig.time_each("delete_topic, a member", members, [()], |rig, ()| {
        rig.done(rig.producer, "delete_topic", (TOPIC,))
    });
    assert_eq!(rig.metric("notify_topic_members"), 0);

    let few = rig.some_users(10);
    rig.change_members("add_members", "few", &few);
    rig.time("fan_out to a topic of 10", 0..20, |rig, _| {
        let event = rig.traffic.event();
        job = rig.fan_out_to_topic("few", &event);
    });
    assert_eq!(rig.job(job).tally.appended, 10);

    let rows = rig.metric("notify_rows") as u64;
    rig.time_each("purge_producer, an inbox", members, [()], |rig, ()| job = rig.purge_producer());
    assert_eq!(rig.job_of(operator(), job).tally.retracted, rows);
}
