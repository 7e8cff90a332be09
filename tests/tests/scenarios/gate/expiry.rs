//! Rules 4.3 and 4.7: an expiry in the wrong unit, and an event that comes too late.

use crate::support::*;

#[test]
fn rule_4_3_an_expiry_before_2020_is_invalid_and_leaves_the_key_unused() {
    let world = World::new();
    let shop = world.register("shop");
    let offer = |at| note("offer").keyed("key").expiring(at);
    let in_an_hour = START + nanos(HOUR);
    let (seconds, milliseconds) = (in_an_hour / 1_000_000_000, in_an_hour / 1_000_000);
    let first_valid = instant("2020-01-01T00:00Z");

    for mistake in [0, seconds, milliseconds, nanos(30 * DAY), first_valid - 1] {
        let reason = assert_invalid(shop.append(user(1), offer(mistake)), "expires_at");
        assert!(reason.contains("nanoseconds"), "{reason}");
        assert_invalid(shop.fan_out(to_users([1]), offer(mistake)), "expires_at");
    }
    assert_eq!(shop.send(user(1), offer(first_valid)).outcome, Outcome::Dropped {});
    assert_eq!(producer(&world, "shop").delivered, 0);
    shop.add_row(user(1), offer(in_an_hour));
}

#[test]
fn rule_4_7_an_expired_event_does_not_show_who_has_muted_it() {
    let world = World::new();
    let shop = world.register("shop");
    world.user(1).mute(mute_kind("note")).unwrap();
    subscribe(shop, "fans", 1..3);

    assert_eq!(shop.send(user(1), expired("probe")), shop.send(user(2), expired("probe")));
    for audience in [to_users(1..3), to_topic("fans")] {
        let tally = shop.fan_out(audience, expired("probe")).unwrap().tally;
        assert_eq!(tally, Tally { dropped: 2, ..Tally::default() });
    }
}

#[test]
fn rule_4_7_delivered_counts_the_events_that_made_or_joined_a_row() {
    let world = world_of(10);
    let shop = world.register("shop");
    let delivered = || producer(&world, "shop").delivered;
    world.user(2).mute(mute_kind("note")).unwrap();
    subscribe(shop, "fans", 0..200);
    send_all(shop, user(1), notes(0..10).chain(notes(0..1)));
    assert_eq!(delivered(), 11);

    shop.send(user(1), expired("too late"));
    shop.send(user(1), note("does not fit").at_level(Level::Low));
    shop.send(user(2), note("muted"));
    shop.fan_out(to_users([]), note("to no one")).unwrap();
    shop.finish(publish(shop, "fans", expired("too late")));
    assert_eq!(delivered(), 11);

    shop.finish(publish(shop, "fans", note("to many")));
    assert_eq!(delivered(), 12);
}
