//! The dearest calls that the limits allow. The stand-in fails any that passes the platform's.

use candid::Principal;
use notify_types::{Audience, Delivery, Event, Operation, OperationResult, Outcome, Tally, limits};

use crate::calls::Nothing;
use crate::figures::Value;
use crate::rig::{DAY, Rig};
use crate::traffic::Traffic;

/// With 50 of the longest rows each, a fan-out to all would touch more than a message's 2 GiB.
pub const INBOXES_OF_LONG_ROWS: usize = 4600;
/// The longest events that fit one message.
const LONGEST_IN_A_BATCH: usize = 150;

/// Runs `call` and whatever it leaves to timers that day, and records the longest message.
fn longest_message<T>(rig: &mut Rig, name: &str, call: impl FnOnce(&mut Rig) -> T) -> T {
    rig.start_meter();
    let answer = call(rig);
    rig.subnet.advance(DAY);
    let longest = rig.take_usage().longest;
    rig.sheet.push(name, Value::Instructions(longest));
    answer
}

/// What the call did, and its job if it has one.
fn whole_tally(rig: &mut Rig, delivery: Delivery) -> Tally {
    delivery.job.map_or(delivery.tally, |job| rig.job(job).tally)
}

pub fn inboxes_of_long_rows(rig: &mut Rig) {
    let (users, shared) = (rig.users.clone(), rig.traffic.longest_event());
    for row in 0..rig.shape.max_rows {
        for some in users.chunks(LONGEST_IN_A_BATCH) {
            let items = rig.traffic.batch(some, |_| match row {
                0 => shared.clone(),
                _ => Event { subject_ref: Some(format!("row:{row}")), ..shared.clone() },
            });
            rig.append_batch(items);
        }
    }
    let everyone = || Audience::Recipients(users.clone());
    let event = Event { subject_ref: Some("row:25".into()), title: "New".into(), ..shared.clone() };
    let delivery: Delivery =
        longest_message(rig, "fan_out that coalesces, 4,600 inboxes of the longest rows", |rig| {
            rig.ok(rig.producer, "fan_out", (everyone(), &event))
        });
    let left = users.len() as u64 - delivery.tally.coalesced;
    assert!(left > 0, "the call did not meet its limit on pages");
    rig.sheet.push("inboxes that it left to a job", Value::Count(left));
    assert_eq!(whole_tally(rig, delivery).coalesced, users.len() as u64);
    let delivery =
        longest_message(rig, "retract from the same", |rig| rig.retract(everyone(), &shared));
    assert_eq!(whole_tally(rig, delivery).retracted, users.len() as u64);
    longest_message(rig, "append_batch of 1,000 to the same", |rig| {
        let items = rig.traffic.batch(&users[..limits::BATCH_ITEMS], Traffic::event);
        rig.append_batch(items);
    });
}

/// Expects the largest `max_rows`.
pub fn the_largest_inbox(rig: &mut Rig) {
    let (user, subject) = (rig.users[0], rig.traffic.longest_event());
    // The longest texts that a row keeps with it, and then those that it keeps among the shared.
    for body_bytes in [750, limits::BODY_BYTES] {
        fill_with_histories(rig, user, &subject, body_bytes);
        let name = format!("retract 500 rows, each with 8 earlier texts of {body_bytes} bytes");
        let everyone = Audience::Recipients(vec![user]);
        let delivery = longest_message(rig, &name, |rig| rig.retract(everyone, &subject));
        assert_eq!(delivery.tally.retracted, u64::from(rig.shape.max_rows));
    }
    fill_with_histories(rig, user, &subject, limits::BODY_BYTES);
    longest_message(rig, "page of 100 such rows", |rig| assert_eq!(rig.page(user, 100).len(), 100));
    longest_message(rig, "erase_inbox of the same", |rig| {
        rig.update::<Nothing>(user, "erase_inbox", ())
    });
    assert_eq!(rig.metric("notify_shared_contents"), 0);
}

/// Every row is on one subject, since a row that is read takes no more events.
fn fill_with_histories(rig: &mut Rig, user: Principal, last: &Event, body_bytes: usize) {
    for _ in 0..rig.shape.max_rows {
        for _ in 0..limits::EARLIER_TEXTS {
            let (kind, subject_ref) = (last.kind.clone(), last.subject_ref.clone());
            let body = Some(rig.traffic.text(body_bytes));
            rig.append(
                user,
                &Event { kind, subject_ref, title: "Earlier".into(), body, ..Event::default() },
            );
        }
        assert!(matches!(rig.append(user, last).outcome, Outcome::Coalesced { count: 9, .. }));
        rig.mark_all_read(user);
    }
}

/// Expects 10,000 users.
pub fn behind_queued_jobs(rig: &mut Rig) {
    let (users, event) = (rig.users.clone(), rig.traffic.event());
    rig.change_members("add_members", "all", &users);
    rig.fan_out(&users, &event);
    longest_message(
        rig,
        "fan_out to 10,000, behind 32 queued pairs of retract and fan_out",
        |rig| {
            let (audience, subject_ref) =
                (Audience::Topic("all".into()), event.subject_ref.clone());
            let pair = [
                Operation::Retract {
                    audience: audience.clone(),
                    subject_ref: subject_ref.expect("a subject"),
                },
                Operation::FanOut { audience, event: event.clone() },
            ];
            let pairs: Vec<_> = pair.into_iter().cycle().take(64).collect();
            assert_eq!(rig.ok::<Vec<OperationResult>>(rig.producer, "submit", (pairs,)).len(), 64);
            rig.fan_out(&users, &event);
            assert!(rig.metric("notify_jobs_unfinished") > 50, "the jobs ran too soon");
        },
    );
    rig.expect_newest(users[0], &event, 2);
}
