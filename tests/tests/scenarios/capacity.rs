//! Rule 8.4: a canister that is filling up.

use crate::support::*;

const CAPACITY: u64 = 4 << 20;

fn capacity(bytes: u64) -> Settings {
    Settings { capacity_bytes: Some(bytes), ..Settings::default() }
}

/// Stores long texts for new users, until so many percent of the capacity are in use.
fn fill_to(world: &World, percent: u128) {
    let long = note("long").saying(&"x".repeat(4000));
    while world.metric("notify_data_bytes") * 100 < u128::from(CAPACITY) * percent {
        let first = 1000 + world.metric("notify_inboxes") as usize;
        send_to_each(world.caller(owner("hoarder")), first..first + 20, &long);
    }
}

fn filled_to(percent: u128) -> World {
    let world = World::with_settings(capacity(CAPACITY));
    world.register("hoarder");
    fill_to(&world, percent);
    world
}

#[test]
fn rule_8_4_operators_are_told_daily_from_80_percent_and_urgently_when_it_is_full() {
    let world = filled_to(70);
    let alert = || {
        let row = only_row(world.operator());
        assert_eq!(row.kind, "storage_filling");
        (row.count, row.level)
    };
    assert_eq!(inbox(world.operator()), []);

    fill_to(&world, 90);
    assert_eq!(alert(), (1, Level::Normal));
    world.jump_to(MIDNIGHT);
    world.register("shop").send(user(1), note("news"));
    assert_eq!(alert(), (2, Level::Normal));
    fill_to(&world, 100);
    assert_eq!(alert(), (3, Level::Urgent));
}

#[test]
fn rule_8_4_when_it_is_full_new_data_is_refused_and_a_purge_makes_room() {
    let world = filled_to(50);
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), notes(0..2));
    fill_to(&world, 100);

    for refusal in [
        shop.append(user(1), note("more")).map(drop),
        shop.fan_out(to_users([1]), note("more")).map(drop),
        shop.add_members("fans", &users([1])).map(drop),
        shop.add_delegates(&users([7])),
    ] {
        assert!(matches!(refusal, Err(Error::AtCapacity { .. })), "{refusal:?}");
        assert_past_limit(refusal, CAPACITY as usize);
    }
    assert_eq!(shop.retract(to_users([1]), "n0").unwrap().tally, retracted(1));
    assert_eq!(ada.mark_all_read(None).changed, 1);
    ada.mute(mute_kind("like")).unwrap();

    world.operator().finish(job_of(world.operator().purge_producer("hoarder").unwrap()));
    let_retention_run(&world);
    shop.add_row(user(1), note("more"));
}

#[test]
fn rule_8_4_a_job_stops_at_the_capacity_and_goes_on_when_it_is_raised() {
    let world = World::with_settings(capacity(CAPACITY));
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..CROWD);
    let series = Series::begin(&world, shop, 20);
    world.advance(3 * HOUR);

    assert_under_way(&world);
    assert!(world.metric("notify_data_bytes") < u128::from(CAPACITY) * 9 / 8);
    world.operator().update_settings(capacity(10 * CAPACITY)).unwrap();
    series.assert_reaches_once(0..CROWD);
}
