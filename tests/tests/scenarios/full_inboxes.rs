//! Rule 7: with full inboxes of the longest rows, no call passes a limit of the platform.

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

fn every_call_is_within_the_platforms_limits(max_rows: usize) {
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

    // The longest list would take gigabytes, so its cost is worked out from each further inbox's.
    let assert_10_000_would_fit = |what: &str, call: &dyn Fn(Audience)| {
        let one = cycles_spent_working(&world, || call(to_users(0..1)));
        let rest = cycles_spent_working(&world, || call(to_users(1..INBOXES)));
        let each = rest.saturating_sub(one) / (INBOXES as u128 - 2);
        assert!(each * 10_000 < UPDATE_INSTRUCTIONS, "{what} takes {each} cycles an inbox");
    };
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
    every_call_is_within_the_platforms_limits(50);
}

#[test]
fn rule_7_with_500_of_the_longest_rows_an_inbox() {
    every_call_is_within_the_platforms_limits(500);
}
