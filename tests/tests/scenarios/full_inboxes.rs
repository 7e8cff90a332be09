//! Rule 7: calls on full inboxes, against the platform's limits on instructions and replies.

use crate::support::*;

const INBOXES: usize = 4;
const UPDATE_INSTRUCTIONS: u128 = 40_000_000_000;

fn subject(n: usize) -> String {
    format!("{n:0128}")
}

/// Every field at its limit. `filler` tells contents of one source apart.
fn longest(n: usize, filler: &str) -> Event {
    event(&"k".repeat(64), &subject(n))
        .titled(&filler.repeat(256))
        .saying(&filler.repeat(4096))
        .tallying(&filler.repeat(4096))
        .linking(&format!("/{}", filler.repeat(2047)))
        .carrying((0..16).map(|n| (format!("{n:064}"), filler.repeat(64))).collect())
        .by(principal(filler))
}

/// So many full inboxes would take gigabytes, so a list's instructions are worked out from what
/// each further inbox costs. The stable memory that a call touches cannot be seen from here.
fn assert_list_would_fit(world: &World, recipients: u128, what: &str, call: &dyn Fn(Audience)) {
    let one = world.cycles_spent(&[world.notify], || call(to_users(0..1)));
    let rest = world.cycles_spent(&[world.notify], || call(to_users(1..INBOXES)));
    let each = rest.checked_sub(one).expect("more inboxes cost more") / (INBOXES as u128 - 2);
    assert!(each * recipients < UPDATE_INSTRUCTIONS, "{what} takes {each} cycles an inbox");
}

fn every_call_keeps_to_the_limits(max_rows: usize) {
    let world = world_of(max_rows as u32);
    let (shop, ada) = (world.register(&"p".repeat(64)), world.user(0));
    for recipient in users(0..INBOXES) {
        for first in (0..max_rows).step_by(125) {
            send_all(shop, recipient, (first..max_rows.min(first + 125)).map(|n| longest(n, "a")));
        }
    }

    let rows = ada.rows();
    assert_eq!(rows.len(), max_rows);
    // As an update, a reply has the smaller limit.
    let largest = PageArgs { limit: Some(100), ..PageArgs::default() };
    let (page,): (Page,) = ada.try_update("page", (largest,)).unwrap();
    assert_eq!(page.rows, rows[..max_rows.min(100)]);

    let assert_10_000_would_fit =
        |what: &str, call: &dyn Fn(Audience)| assert_list_would_fit(&world, 10_000, what, call);
    let fan_out = |audience, event| shop.fan_out(audience, event).unwrap().tally;
    assert_10_000_would_fit("evicting", &|to| {
        assert_ne!(fan_out(to, longest(max_rows, "b")).appended, 0)
    });
    assert_10_000_would_fit("coalescing", &|to| {
        assert_ne!(fan_out(to, longest(7, "c")).coalesced, 0)
    });
    assert_10_000_would_fit("counting", &|to| {
        assert_ne!(fan_out(to, longest(8, "d").at_level(Level::Low)).coalesced, 0);
    });
    assert_10_000_would_fit("retracting", &|to| {
        assert_ne!(shop.retract(to, &subject(9)).unwrap().tally.retracted, 0);
    });

    // The longest batch, each item of which evicts a row.
    assert_eq!(send_all(shop, user(1), notes(0..1000)).len(), 1000);

    let all = ids(&ada.rows());
    assert_eq!(ada.mark_read(&all, None).changed as usize, all.len());
    assert_eq!(ada.dismiss(&all[..all.len() / 2], None).changed as usize, all.len() / 2);
    world.user(1).erase_inbox();
    world.user(2).mark_all_read(None);
    assert_eq!(world.user(2).clear_read().changed as usize, max_rows - 1);
    world.user(3).mark_all_read(None);
    world.upgrade();

    world.advance_in_steps(8 * DAY, 6 * HOUR);
    let metrics = world.metrics();
    for series in ["notify_rows", "notify_stored_texts", "notify_shared_contents"] {
        assert_eq!(metrics.get(series), 0, "{series}");
    }
}

#[test]
fn rule_7_with_50_of_the_longest_rows_an_inbox() {
    every_call_keeps_to_the_limits(50);
}

#[test]
fn rule_7_with_500_of_the_longest_rows_an_inbox() {
    every_call_keeps_to_the_limits(500);
}

/// Read rows never coalesce, so one busy subject can fill an inbox.
#[test]
fn rule_7_retracting_a_subject_that_fills_every_inbox() {
    for (max_rows, recipients) in [(50, 10_000), (500, 4000)] {
        let world = world_of(max_rows);
        let shop = world.register("shop");
        let kinds = || (0..5).map(|n| event(&format!("kind{n}"), "busy").saying(&"x".repeat(70)));
        for _ in 0..max_rows / 5 {
            let items = users(0..INBOXES).into_iter().flat_map(|to| batch(to, kinds()));
            shop.append_batch(items.collect()).unwrap();
            let readers = users(0..INBOXES).into_iter().map(|reader| (reader, ()));
            call_at_once::<_, Change>(&world, "mark_all_read", readers);
        }
        assert_eq!(world.metric("notify_rows"), u128::from(max_rows) * INBOXES as u128);

        let retract = |to| assert_ne!(shop.retract(to, "busy").unwrap().tally.retracted, 0);
        assert_list_would_fit(&world, recipients, "retracting", &retract);
        assert_eq!(world.metric("notify_rows"), 0);
    }
}
