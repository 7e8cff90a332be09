//! Rule 4.8: quiet hours, and the rows that they hold.

use crate::support::*;

/// When [`siesta`] ends.
const TWO_PM: Timestamp = START + 2 * 3600 * 1_000_000_000;

/// Sends a new row at each instant, and checks until when it is held.
#[track_caller]
fn assert_holds(hours: QuietHours, cases: &[(&str, Option<&str>)]) {
    let world = World::new();
    let shop = world.register("shop");
    world.user(1).set_quiet_hours(Some(hours)).unwrap();
    for &(sent_at, until) in cases {
        world.jump_to(instant(sent_at));
        let receipt = shop.send(user(1), note(sent_at));
        assert_eq!(receipt.held_until, until.map(instant), "sent at {sent_at}");
        let listed = titles(world.user(1)).contains(&sent_at.to_owned());
        assert_eq!(listed, until.is_none(), "sent at {sent_at}");
    }
}

/// A world in which user 1 is inside quiet hours until [`TWO_PM`].
fn asleep() -> World {
    let world = World::new();
    world.user(1).set_quiet_hours(siesta()).unwrap();
    world
}

#[test]
fn rule_4_8_the_start_is_inside_the_window_and_the_end_outside() {
    assert_holds(
        window("13:00", "14:30", "UTC"),
        &[
            ("2027-01-11T12:59:59Z", None),
            ("2027-01-11T13:00:00Z", Some("2027-01-11T14:30Z")),
            ("2027-01-11T14:29:59Z", Some("2027-01-11T14:30Z")),
            ("2027-01-11T14:30:00Z", None),
        ],
    );
}

#[test]
fn rule_4_8_a_window_may_wrap_midnight() {
    assert_holds(
        window("22:00", "07:00", "America/New_York"),
        &[
            ("2027-01-11T21:59-05:00", None),
            ("2027-01-11T22:00-05:00", Some("2027-01-12T07:00-05:00")),
            ("2027-01-12T00:00-05:00", Some("2027-01-12T07:00-05:00")),
            ("2027-01-12T06:59-05:00", Some("2027-01-12T07:00-05:00")),
            ("2027-01-12T07:00-05:00", None),
        ],
    );
    assert_holds(
        window("22:00", "00:00", "UTC"),
        &[("2027-01-11T23:59Z", Some("2027-01-12T00:00Z")), ("2027-01-12T00:00Z", None)],
    );
}

#[test]
fn rule_4_8_equal_ends_mean_none() {
    assert_holds(
        window("13:00", "13:00", "UTC"),
        &[("2027-01-11T12:30Z", None), ("2027-01-11T13:00Z", None)],
    );
}

#[test]
fn rule_4_8_a_zone_may_be_off_by_quarters_of_an_hour() {
    assert_holds(
        window("22:00", "07:00", "Asia/Kathmandu"),
        &[
            ("2027-01-11T16:14Z", None),
            ("2027-01-11T16:15Z", Some("2027-01-12T07:00+05:45")),
            ("2027-01-12T01:15Z", None),
        ],
    );
}

#[test]
fn rule_4_8_a_night_is_shorter_in_spring_and_longer_in_autumn() {
    assert_holds(
        window("22:00", "07:00", "Europe/Berlin"),
        &[
            ("2027-03-27T23:00+01:00", Some("2027-03-28T07:00+02:00")),
            ("2027-03-28T07:00+02:00", None),
            ("2027-10-30T23:00+02:00", Some("2027-10-31T07:00+01:00")),
            ("2027-10-31T06:30+01:00", Some("2027-10-31T07:00+01:00")),
            ("2045-07-01T23:00+02:00", Some("2045-07-02T07:00+02:00")),
        ],
    );
}

#[test]
fn rule_4_8_an_end_that_is_skipped_or_repeated_holds_until_the_first_instant_outside() {
    assert_holds(
        window("22:00", "02:30", "Europe/Berlin"),
        &[
            ("2027-03-28T01:00+01:00", Some("2027-03-28T03:00+02:00")),
            ("2027-10-31T01:00+02:00", Some("2027-10-31T02:30+02:00")),
            ("2027-10-31T02:45+02:00", None),
            ("2027-10-31T02:10+01:00", Some("2027-10-31T02:30+01:00")),
        ],
    );
    // The clock falls back to before the window's start.
    assert_holds(
        window("02:30", "07:00", "Europe/Berlin"),
        &[("2027-10-31T02:45+02:00", Some("2027-10-31T02:00+01:00"))],
    );
}

#[test]
fn rule_4_8_times_and_zones_are_taken_as_people_type_them() {
    for zone in ["europe/berlin", "EUROPE/BERLIN", "CET"] {
        let held = ("2027-01-12T06:00+01:00", Some("2027-01-12T07:00+01:00"));
        assert_holds(window("0:30", "7:00", zone), &[held]);
    }
    let world = World::new();
    for zone in ["Asia/Calcutta", "us/eastern", "Europe/Kiev", "utc"] {
        world.user(1).set_quiet_hours(Some(window("22:00", "7:00", zone))).unwrap();
    }
    assert_eq!(world.user(1).preferences().quiet_hours, Some(window("22:00", "07:00", "UTC")));
}

#[test]
fn rule_4_8_any_other_time_or_zone_is_invalid_and_changes_nothing() {
    let world = asleep();
    let set = |hours| world.user(1).set_quiet_hours(Some(hours));
    for time in ["", "25:00", "07:60", "7:5", "-1:00", "+7:00", "noon", "7:00 pm", "٧:٠٠"] {
        assert_invalid(set(window(time, "08:00", "UTC")), "start");
        assert_invalid(set(window("22:00", time, "UTC")), "end");
    }
    for zone in ["", "Mars/Olympus", "Berlin", "Europe/", "Etc/Unknown"] {
        assert_invalid(set(window("22:00", "07:00", zone)), "zone");
    }
    assert_eq!(world.user(1).preferences().quiet_hours, siesta());
}

#[test]
fn rule_4_8_held_rows_surface_at_the_top_in_order_with_no_timer() {
    let world = asleep();
    let (shop, ada) = (register_urgent(&world, "shop"), world.user(1));
    send_all(shop, user(1), [note("first"), note("second").at_level(Level::Low)]);
    world.upgrade();
    world.jump_to(TWO_PM - nanos(SECOND));
    assert_eq!(shop.send(user(1), note("fire").at_level(Level::Urgent)).held_until, None);
    let seen = only_row(ada);

    // A frozen canister runs no timer, so nothing but the clock has changed when it answers again.
    world.freeze(world.notify);
    world.jump_to(TWO_PM);
    world.pic.add_cycles(world.notify, 4 * world.pic.cycle_balance(world.notify));
    let surfaced = inbox(ada);
    assert_eq!(titles(ada), ["second", "first", "fire"]);

    assert_eq!(ada.mark_all_read(Some(seen.created_at)), Change { changed: 1, unread: 2 });
    shop.send(user(1), note("after"));
    assert_eq!(inbox(ada)[1..3], surfaced[..2], "a write moved the rows that had surfaced");
}

#[test]
fn rule_4_8_events_coalesce_into_a_held_row_and_an_urgent_one_releases_it() {
    let world = asleep();
    let (shop, ada) = (register_urgent(&world, "shop"), world.user(1));
    let id = shop.add_row(user(1), note("disk"));
    shop.send(user(1), note("other"));

    let again = shop.send(user(1), note("disk"));
    assert_eq!(
        (again.outcome, again.held_until),
        (Outcome::Coalesced { id, count: 2 }, Some(TWO_PM))
    );
    assert_eq!(inbox(ada), []);

    let urgent = shop.send(user(1), note("disk").at_level(Level::Urgent));
    assert_eq!((urgent.outcome, urgent.held_until), (Outcome::Coalesced { id, count: 3 }, None));
    assert_eq!(only_row(ada).id, id);
}

#[test]
fn rule_4_8_a_visible_row_never_becomes_held() {
    let world = asleep();
    let (shop, ada) = (world.register("shop"), world.user(1));
    shop.send(user(1), note("disk"));

    // The row surfaced unseen, and the next day's quiet hours have begun.
    world.jump(DAY);
    assert_eq!(shop.send(user(1), note("disk")).held_until, None);
    assert_eq!(only_row(ada).count, 2);
    ada.set_quiet_hours(Some(window("11:00", "18:00", "UTC"))).unwrap();
    assert_eq!(only_row(ada).count, 2);
}

#[test]
fn rule_4_8_set_quiet_hours_applies_at_once_to_held_rows() {
    let world = asleep();
    let (shop, ada) = (world.register("shop"), world.user(1));
    shop.send(user(1), note("put off"));
    ada.set_quiet_hours(Some(window("11:00", "16:00", "UTC"))).unwrap();
    world.jump(3 * HOUR);
    assert_eq!(inbox(ada), []);
    ada.set_quiet_hours(Some(window("11:00", "15:30", "UTC"))).unwrap();
    world.jump(30 * MINUTE);
    assert_eq!(titles(ada), ["put off"]);

    for lifted in [None, Some(window("20:00", "21:00", "UTC"))] {
        ada.set_quiet_hours(Some(window("11:00", "18:00", "UTC"))).unwrap();
        let id = shop.add_row(user(1), note(&format!("{lifted:?}")));
        ada.set_quiet_hours(lifted).unwrap();
        assert_eq!(inbox(ada)[0].id, id);
    }
}

#[test]
fn rule_4_8_a_row_that_expires_while_held_never_shows() {
    let world = asleep();
    world.register("shop").send(user(1), note("lunch").expiring(TWO_PM - 1));
    world.jump_to(TWO_PM);
    assert_eq!(inbox(world.user(1)), []);
    let_retention_run(&world);
    assert_eq!(world.metric("notify_rows"), 0);
}

#[test]
fn rule_4_8_the_default_window_holds_for_those_without_their_own() {
    let default = |default_quiet_hours| Settings { default_quiet_hours, ..Settings::default() };
    let world = World::with_settings(default(siesta()));
    let (shop, ada) = (world.register("shop"), world.user(1));
    let held_until = |subject| shop.send(user(1), note(subject)).held_until;
    assert_eq!((ada.preferences().quiet_hours, held_until("a")), (siesta(), Some(TWO_PM)));

    ada.set_quiet_hours(Some(window("00:00", "00:00", "UTC"))).unwrap();
    assert_eq!(held_until("b"), None);
    ada.set_quiet_hours(None).unwrap();
    assert_eq!(held_until("c"), Some(TWO_PM));

    world.operator().update_settings(default(Some(window("00:00", "00:00", "UTC")))).unwrap();
    assert_eq!((ada.preferences().quiet_hours, held_until("d")), (None, None));
}
