//! Rules 8.6 and 5.8: the places for strangers' preferences, and clearing a flood of them.

use std::ops::Range;

use crate::support::*;

fn world_with_places(places: u64) -> World {
    World::with_settings(Settings { stranger_places: Some(places), ..Settings::default() })
}

fn mute_likes(world: &World, numbers: Range<usize>) {
    let calls = users(numbers).into_iter().map(|sender| (sender, (mute_kind("like"),)));
    assert!(call_at_once::<_, Done>(world, "mute", calls).iter().all(Result::is_ok));
}

fn has_muted(world: &World, n: usize) -> bool {
    world.user(n).preferences().mutes == [mute_kind("like")]
}

#[test]
fn rule_8_6_ten_thousand_strangers_lock_no_one_out() {
    let world = World::new();
    mute_likes(&world, 0..10_001);
    world.user(10_001).set_quiet_hours(siesta()).unwrap();

    assert_eq!(world.metric("notify_unaddressed_principals"), 10_002);
    assert_eq!(inbox(world.operator()), []);
}

#[test]
fn rule_8_6_past_the_places_only_a_new_stranger_is_refused() {
    let world = world_with_places(10);
    let shop = world.register("shop");
    shop.send(user(20), note("sent to, and erased since"));
    world.user(20).erase_inbox();
    subscribe(shop, "fans", 21..22);
    shop.add_delegates(&users([22])).unwrap();
    mute_likes(&world, 0..10);

    assert_past_limit(world.user(10).mute(mute_kind("like")), 10);
    assert_past_limit(world.user(10).set_quiet_hours(siesta()), 10);
    world.user(0).set_quiet_hours(siesta()).unwrap();
    mute_likes(&world, 20..23);

    world.advance_in_steps(1000 * DAY, 100 * DAY);
    assert!((0..10).all(|n| has_muted(&world, n)), "time took a stranger's preferences");
}

#[test]
fn rule_8_6_a_place_comes_free_when_its_holder_becomes_known_or_has_no_preferences_left() {
    let world = world_with_places(10);
    let shop = world.register("shop");
    mute_likes(&world, 0..10);

    shop.send(user(0), event("like", "muted, but sent to"));
    subscribe(shop, "fans", 1..2);
    world.user(2).erase_inbox();
    world.user(3).unmute(mute_kind("like")).unwrap();
    mute_likes(&world, 10..14);
    assert_past_limit(world.user(14).mute(mute_kind("like")), 10);
}

#[test]
fn rule_8_6_operators_are_told_daily_from_80_percent_and_urgently_when_it_is_full() {
    let world = world_with_places(20);
    let alert = || {
        let row = only_row(world.operator());
        assert_eq!(row.kind, "strangers_filling");
        (row.count, row.level)
    };
    mute_likes(&world, 0..15);
    assert_eq!(inbox(world.operator()), []);

    mute_likes(&world, 15..18);
    assert_eq!(alert(), (1, Level::Normal));
    world.jump_to(MIDNIGHT);
    mute_likes(&world, 18..19);
    assert_eq!(alert(), (2, Level::Normal));
    mute_likes(&world, 19..20);
    assert_eq!(alert(), (3, Level::Urgent));
}

#[test]
fn rule_5_8_clear_strangers_deletes_the_flood_of_its_span_and_spares_everyone_else() {
    let world = world_with_places(1000);
    let shop = world.register("shop");
    mute_likes(&world, 0..1);
    world.jump(HOUR);
    let since = world.now();
    mute_likes(&world, 2..1000);
    // What counts is when a stranger first set any.
    world.user(0).set_quiet_hours(siesta()).unwrap();
    let until = world.now();
    world.jump(MINUTE);
    mute_likes(&world, 1..2);
    subscribe(shop, "fans", 2..3);
    shop.send(user(3), note("welcome"));

    let job = job_of(world.operator().clear_strangers(since, Some(until)).unwrap());
    assert_eq!(world.operator().finish(job), retracted(996));
    assert_eq!([0, 1, 2, 3, 4].map(|n| has_muted(&world, n)), [true, true, true, true, false]);
    assert_eq!(world.metric("notify_unaddressed_principals"), 2);

    let job = job_of(world.operator().clear_strangers(since, None).unwrap());
    assert_eq!(world.operator().finish(job), retracted(1));
    assert!(has_muted(&world, 0));
}

#[test]
fn rule_5_8_a_span_in_seconds_or_in_the_future_is_invalid() {
    let world = World::new();
    for since in [START / 1_000_000_000, START + nanos(HOUR)] {
        assert_invalid(world.operator().clear_strangers(since, None), "since");
    }
}
