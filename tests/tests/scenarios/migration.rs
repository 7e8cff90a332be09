//! The upgrade from layout 1, with much left to migrate. `examples/write_busy_image.rs` made the
//! image with the release that had that layout; `saved_image` opens one with every kind of thing.

use pocket_ic::common::rest::BlobCompression;

use crate::support::*;

const BUSY: &[u8] = include_bytes!("../../images/layout-1-busy.bin.gz");
const SMALL: &[u8] = include_bytes!("../../images/layout-1.bin.gz");
/// A member of no topic, who set a mute under layout 1.
const STRANGER: usize = 3;

/// A canister that holds an image under other code, which runs no timer.
fn holding(image: &[u8]) -> World {
    let mut world = World::new();
    world.jump(3 * HOUR);
    world.notify = world.install_puppet();
    world.pic.set_stable_memory(world.notify, image.to_vec(), BlobCompression::Gzip);
    world
}

/// The busy image, upgraded and started.
fn upgraded() -> World {
    let world = holding(BUSY);
    world.stop(world.notify);
    world.upgrade();
    world.restart(world.notify);
    world
}

/// Checks that the image's two jobs did just what they would have done under layout 1.
#[track_caller]
fn assert_all_done(world: &World) {
    world.tick_until("all is done", || {
        let metrics = world.metrics();
        let left = ["notify_jobs_unfinished", "notify_job_notes"].map(|series| metrics.get(series));
        left == [0, 0] && metrics.get("notify_topic_members") == 50_101
    });
    let metrics = world.metrics();
    let outcomes = ["appended", "coalesced", "dropped", "retracted"]
        .map(|outcome| metrics.get(&format!(r#"notify_outcomes_total{{outcome="{outcome}"}}"#)));
    // Before the image: 100 old posts, and four rows of users 1 and 2. Since: 100 new posts.
    assert_eq!(outcomes, [204, 0, 0, 100]);
    for (member, rows) in [(0, 0), (9900, 0), (9999, 0), (10_000, 1), (10_099, 1)] {
        assert_eq!(inbox(world.caller(short_principal(member))).len(), rows, "member {member}");
    }
    assert_eq!(metrics.get("notify_unaddressed_principals"), 1);
}

#[test]
fn an_upgrade_from_layout_1_is_refused_until_the_canister_is_stopped() {
    let world = holding(SMALL);
    let memory = world.pic.get_stable_memory(world.notify);

    let message = world.try_upgrade(None).unwrap_err().reject_message;
    assert!(message.contains("stop the canister first"), "{message}");
    assert!(world.pic.get_stable_memory(world.notify) == memory, "the memory was changed");
    assert_eq!(world.burn(world.notify, 1), 1, "the old code still runs");

    world.stop(world.notify);
    world.upgrade();
    world.restart(world.notify);
    world.upgrade();
    assert_eq!(world.user(1).unread_count(), 3);
}

#[test]
fn the_upgrade_from_layout_1_costs_the_same_at_any_size() {
    let [small, busy] = [SMALL, BUSY].map(|image| {
        let world = holding(image);
        world.stop(world.notify);
        let before = world.pic.cycle_balance(world.notify);
        world.upgrade();
        before - world.pic.cycle_balance(world.notify)
    });
    // Merely reading the busy image's 70,000 members and notes would take over 100M.
    assert!(small.abs_diff(busy) < 10_000_000, "{small} cycles when small, {busy} when busy");
}

#[test]
fn rows_of_layout_1_read_rightly_and_coalesce_from_the_first_message() {
    let world = upgraded();
    let shop = world.caller(owner("shop"));
    let [shared, unsourced, sourced] = inbox(world.user(1)).try_into().unwrap();
    assert_eq!([&*shared.title, &unsourced.title, &sourced.title], ["Shared", "Own", "Sourced"]);
    assert_eq!((sourced.actor_count, sourced.earlier), (1, 0));

    let events = ["Shared", "Own"].map(full_event_without_subject);
    let again =
        Event { subject_ref: Some("order:1".into()), ..full_event_without_subject("Sourced") };
    let outcomes =
        [shared.id, unsourced.id, sourced.id].map(|id| Outcome::Coalesced { id, count: 2 });
    assert_eq!(send_all(shop, user(1), events.into_iter().chain([again.clone()])), outcomes);
    assert!(inbox(world.user(1)).iter().all(|row| (row.earlier, row.actor_count) == (0, 1)));

    // Its text has a `tally_body`, so it is kept only beside one that will expire.
    shop.send(user(1), again.titled("Changed").expiring(world.now() + nanos(HOUR)));
    assert_eq!(world.user(1).earlier(sourced.id)[0].title, "Sourced");
    let to_both = shop.fan_out(to_users(1..3), full_event_without_subject("Shared"));
    assert_eq!(to_both.unwrap().tally.coalesced, 2);
    assert_under_way(&world);
}

#[test]
fn the_migration_outlives_an_upgrade_after_every_slice() {
    let world = upgraded();
    let (mut notes, mut strangers) = (Vec::new(), Vec::new());
    while world.metric("notify_jobs_unfinished") > 0 {
        assert!(notes.len() < 100, "the migration does not end");
        notes.push(world.metric("notify_job_notes"));
        strangers.push(world.metric("notify_unaddressed_principals"));
        world.upgrade();
    }

    let half_done = |seen: &[u128], from, to| seen.iter().any(|&count| from < count && count < to);
    assert!(half_done(&notes, 0, 10_000), "no upgrade came among the retraction's notes");
    assert!(half_done(&notes, 10_000, 19_999), "no upgrade came among the leavers");
    assert!(half_done(&strangers, 1, 41), "no upgrade came while members were made known");
    assert_all_done(&world);
}

#[test]
fn what_is_asked_during_the_migration_keeps_its_order() {
    let world = upgraded();
    let shop = world.caller(owner("shop"));
    let clearing = job_of(world.operator().clear_strangers(0, None).unwrap());
    shop.retract(Audience::Recipients(vec![short_principal(10_000)]), "new post").unwrap();
    shop.send(short_principal(9900), event("post", "old post").titled("published again"));
    assert!(world.metric("notify_job_notes") < 20_000, "the migration finished too soon");

    // Members were strangers under layout 1, and must not be cleared as such.
    assert_eq!(world.operator().finish(clearing), retracted(1));
    assert_eq!(world.user(STRANGER).preferences().mutes, []);
    assert_eq!(world.caller(short_principal(59_000)).preferences().mutes, [mute_kind("like")]);
    world.tick_until("the jobs are done", || world.metric("notify_jobs_unfinished") == 0);
    assert_eq!(inbox(world.caller(short_principal(10_000))), []);
    assert_eq!(titles(world.caller(short_principal(9900))), ["published again"]);
}
