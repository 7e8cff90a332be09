//! Rule 7: one call's work, and what becomes of the rest.

use crate::support::*;

fn retraction(topic: &str, subject: &str) -> Operation {
    Operation::Retract { audience: to_topic(topic), subject_ref: subject.into() }
}

#[test]
fn rule_7_queued_retractions_of_its_subject_do_not_make_a_fan_out_dearer() {
    let charge_beside = |pairs: usize| {
        let world = World::new();
        let shop = world.register("shop");
        subscribe(shop, "fans", 0..101);
        // The fan-out comes last in one call, so that no job runs before it.
        let pair = [retraction("fans", "post"), post("fans", note("post"))];
        let mut operations: Vec<_> = pair.into_iter().cycle().take(2 * pairs).collect();
        operations.push(Operation::FanOut { audience: to_users(0..10_000), event: note("post") });
        let before = producer(&world, "shop").used_today.cycles;
        assert_eq!(shop.submit(&operations, None).unwrap().len(), 2 * pairs + 1);

        assert_eq!(world.metric("notify_jobs_unfinished"), 2 * pairs as u128);
        assert_eq!(world.metric("notify_rows"), 10_000);
        producer(&world, "shop").used_today.cycles - before
    };

    let (alone, beside) = (charge_beside(0), charge_beside(32));
    assert!(beside < alone + 100_000_000, "{alone} cycles alone, {beside} beside 32 pairs");
}

const SLOW_INBOXES: usize = 1200;

/// Gives each inbox 49 long, unread rows on one subject, all of which a new kind on that subject is
/// compared with. Queued retractions, which are for other users, keep the rows from merging.
fn with_slow_inboxes(world: &World) -> Caller<'_> {
    let shop = world.register("shop");
    keep_busy(shop, "others");
    let long = "x".repeat(4096);
    let event = note("post").saying(&long).tallying(&long).linking(&format!("/{}", &long[..2000]));
    subscribe(shop, "fans", 0..SLOW_INBOXES);
    let pair = [post("fans", event), retraction("others", "post")];
    let operations: Vec<_> = pair.into_iter().cycle().take(2 * 49).collect();
    let jobs = submit_posts(shop, &operations);

    shop.finish(jobs[jobs.len() - 2]);
    shop.delete_topic("others").unwrap();
    shop.finish(jobs[jobs.len() - 1]);
    assert_eq!(inbox(world.user(0)).len(), 49);
    shop
}

#[test]
fn rule_7_what_one_call_has_no_budget_for_is_left_to_a_job_or_sent_again() {
    let world = World::new();
    let shop = with_slow_inboxes(&world);
    let sale = event("sale", "post").keyed("key");

    let delivery = shop.fan_out(to_users(0..SLOW_INBOXES), sale.clone()).unwrap();
    let job = delivery.job.expect("the list was too much work for one call");
    assert!((1..SLOW_INBOXES as u64).contains(&delivery.tally.coalesced));
    world.upgrade();
    let retry = shop.fan_out(to_users(0..SLOW_INBOXES), sale).unwrap();
    assert_eq!((retry.duplicate, retry.job), (true, Some(job)));

    assert_eq!(shop.finish(job), Tally { coalesced: SLOW_INBOXES as u64, ..Tally::default() });
    for reader in [0, SLOW_INBOXES / 2, SLOW_INBOXES - 1].map(|n| world.user(n)) {
        let top = reader.page(PageArgs::default()).rows.remove(0);
        assert_eq!((&*top.kind, top.count), ("sale", 2));
    }
    world.tick_until("the rest of the list is reclaimed", || {
        world.metric("notify_topic_members") == SLOW_INBOXES as u128
    });

    let items = users(0..1000).into_iter().flat_map(|to| batch(to, [event("refund", "post")]));
    let answers = shop.append_batch(items.collect()).unwrap();
    let done = answers.iter().take_while(|answer| answer.is_ok()).count();
    assert!((1..1000).contains(&done), "{done}");
    assert!(answers[done..].iter().all(|answer| matches!(answer, Err(Error::AtCapacity { .. }))));
    assert_eq!([done - 1, done].map(|n| inbox(world.user(n))[0].count), [3, 2]);
}
