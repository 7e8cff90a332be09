//! Rule 3: how long rows stay, and which one makes room.

use crate::support::*;

/// `count` events of one kind, titled "KIND0", "KIND1", ...
fn of_kind(kind: &str, count: usize) -> impl Iterator<Item = Event> {
    (0..count).map(move |n| Event { kind: kind.into(), ..note(&format!("{kind}{n}")) })
}

/// The titles of the rows that leave user 1's inbox when `event` is added to it.
#[track_caller]
fn evicted_by(world: &World, sender: Caller, event: Event) -> Vec<String> {
    let mut before = titles(world.user(1));
    sender.add_row(user(1), event);
    let after = titles(world.user(1));
    before.retain(|title| !after.contains(title));
    before
}

#[track_caller]
fn assert_stored(world: &World, rows: u128, texts: u128) {
    let metrics = world.metrics();
    assert_eq!((metrics.get("notify_rows"), metrics.get("notify_stored_texts")), (rows, texts));
    assert_eq!(metrics.get("notify_purges_overdue"), 0);
}

#[test]
fn rule_3_1_a_read_row_is_gone_7_days_after_it_was_read() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let id = shop.add_row(user(1), note("read"));
    shop.send(user(1), note("unread"));
    world.advance(5 * HOUR);
    ada.mark_read(&[id], None);
    let due = row(ada, id).read_at.unwrap() + nanos(7 * DAY);

    world.jump_to(due - nanos(MINUTE));
    world.advance(MINUTE - SECOND);
    assert_eq!(titles(ada), ["unread", "read"]);
    world.jump_to(due);
    assert_eq!(titles(ada), ["unread"]);
    assert_eq!(ada.clear_read().changed, 0);
}

#[test]
fn rule_3_1_a_row_is_gone_at_its_expiry_read_or_not() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let expiry = START + nanos(MINUTE);
    send_all(shop, user(1), notes(0..2).map(|note| note.expiring(expiry)));
    let both = ids(&inbox(ada));
    ada.mark_read(&both[..1], None);

    world.jump_to(expiry - nanos(SECOND));
    assert_eq!(inbox(ada).len(), 2);
    world.jump_to(expiry);
    assert_eq!(inbox(ada), []);
    assert_eq!(ada.mark_read(&both, None), Change { changed: 0, unread: 0 });
}

#[test]
fn rule_3_1_a_timer_takes_due_rows_out_of_storage_within_a_day() {
    let world = World::new();
    let shop = world.register("shop");
    send_to_each(shop, 0..3, &note("to read"));
    send_to_each(shop, 2..5, &note("to expire").expiring(START + nanos(2 * DAY)));
    shop.send(user(4), note("to stay"));
    (0..3).for_each(|n| assert_eq!(world.user(n).mark_all_read(None).unread, 0));
    world.upgrade();

    world.advance(DAY);
    assert_stored(&world, 7, 7);
    world.advance(2 * DAY);
    assert_stored(&world, 4, 4);
    world.advance(5 * DAY);
    assert_stored(&world, 1, 1);

    world.advance_in_steps(1000 * DAY, 100 * DAY);
    assert_eq!(titles(world.user(4)), ["to stay"]);
}

#[test]
fn rule_3_1_the_text_of_a_row_that_was_removed_leaves_storage_within_a_day() {
    let world = world_of(10);
    let shop = world.register("shop");
    send_all(shop, user(1), notes(0..25));
    let dismissed = shop.add_row(user(2), note("dismissed"));
    world.user(2).dismiss(&[dismissed], None);
    send_all(shop, user(3), [note("replaced").tallying("x"), note("replaced").saying("anew")]);
    shop.send(user(4), note("erased"));
    world.user(4).erase_inbox();
    shop.send(user(5), note("retracted"));
    shop.retract(to_users([5]), "retracted").unwrap();

    let_retention_run(&world);
    assert_stored(&world, 11, 11);
    assert_eq!(inbox(world.user(1)).len(), 10);
    assert_eq!(only_row(world.user(3)).body.unwrap(), "anew");
}

#[test]
fn rule_3_1_a_change_of_read_retention_applies_to_rows_already_read() {
    for (before, after) in [(7, 2), (1, 4)] {
        let days = |days| Settings { read_retention_days: Some(days), ..Settings::default() };
        let world = World::with_settings(days(before));
        world.register("shop").send(user(1), note("read"));
        world.user(1).mark_all_read(None);
        world.operator().update_settings(days(after)).unwrap();

        world.advance(after * DAY - MINUTE);
        assert_eq!(titles(world.user(1)), ["read"]);
        world.jump(MINUTE);
        assert_eq!(inbox(world.user(1)), []);
        let_retention_run(&world);
        assert_stored(&world, 0, 0);
    }
}

#[test]
fn rule_3_2_an_inbox_holds_50_rows_held_ones_included() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), notes(0..60));
    assert_eq!(inbox(ada).len(), 50);

    ada.set_quiet_hours(siesta()).unwrap();
    send_all(shop, user(1), notes(60..65));
    assert_eq!(inbox(ada).len(), 45);
    world.jump(2 * HOUR);
    let titles = titles(ada);
    assert_eq!((titles.len(), &*titles[0], &*titles[49]), (50, "n64", "n15"));
}

#[test]
fn rule_3_2_room_is_made_by_a_due_row_then_the_read_row_created_first() {
    let world = world_of(10);
    let (shop, ada) = (register_urgent(&world, "shop"), world.user(1));
    shop.send(user(1), note("low").at_level(Level::Low));
    let older = shop.add_row(user(1), note("older").at_level(Level::Urgent));
    let newer = shop.add_row(user(1), note("newer"));
    send_all(shop, user(1), notes(0..6).chain([note("due").expiring(START + nanos(MINUTE))]));
    ada.mark_read(&[newer], None);
    world.jump(MINUTE);
    ada.mark_read(&[older], None);

    assert_eq!(evicted_by(&world, shop, note("first")), [""; 0]);
    assert_eq!(evicted_by(&world, shop, note("second")), ["older"]);
    assert_eq!(evicted_by(&world, shop, note("third")), ["newer"]);
    assert_eq!(world.metric("notify_unread_rows_evicted_total"), 0);
}

#[test]
fn rule_3_3_among_unread_rows_the_producer_with_most_loses_its_lowest_level() {
    let world = world_of(10);
    let (shop, quiet) = (register_urgent(&world, "shop"), world.register("quiet"));
    let urgent = |subject| note(subject).at_level(Level::Urgent);
    quiet.send(user(1), note("another's").at_level(Level::Low));
    send_all(shop, user(1), of_kind("urgent", 7).map(|event| event.at_level(Level::Urgent)));
    send_all(shop, user(1), [note("normal"), note("low").at_level(Level::Low)]);

    assert_eq!(evicted_by(&world, shop, urgent("first")), ["low"]);
    assert_eq!(evicted_by(&world, shop, urgent("second")), ["normal"]);
    assert_eq!(evicted_by(&world, shop, urgent("third")), ["urgent0"]);
    assert_eq!(world.metric("notify_unread_rows_evicted_total"), 3);
}

#[test]
fn rule_3_3_then_its_most_numerous_kind() {
    let world = world_of(10);
    let (quiet, loud) = (world.register("quiet"), world.register("loud"));
    // The largest kind of all is the quiet producer's, and it has the oldest row.
    send_all(quiet, user(1), of_kind("bill", 4));
    send_all(loud, user(1), of_kind("like", 2).chain(of_kind("post", 3)).chain(of_kind("poke", 1)));

    assert_eq!(evicted_by(&world, quiet, note("new")), ["post0"]);
}

#[test]
fn rule_3_3_kinds_are_counted_within_the_lowest_level_alone() {
    let world = world_of(10);
    let shop = world.register("shop");
    let low = |event: Event| event.at_level(Level::Low);
    send_all(shop, user(1), [low(event("bill", "old"))].into_iter().chain(of_kind("bill", 7)));
    send_all(shop, user(1), of_kind("like", 2).map(low));

    assert_eq!(evicted_by(&world, shop, note("new")), ["like0"]);
}

#[test]
fn rule_3_3_the_new_row_is_counted_in_and_a_tie_goes_to_the_oldest() {
    let world = world_of(10);
    let [a, b, c] = ["a", "b", "c"].map(|name| world.register(name));
    send_all(b, user(1), of_kind("b", 5));
    send_all(a, user(1), of_kind("y", 2).chain(of_kind("x", 2)).chain(of_kind("z", 1)));

    // With the new row `a` has six, and its kinds y, x and z tie.
    assert_eq!(evicted_by(&world, a, event("z", "new")), ["y0"]);
    // Now `b` and `a` tie at five.
    assert_eq!(evicted_by(&world, c, note("new")), ["b0"]);
}

#[test]
fn rule_3_3_a_new_row_that_every_row_outranks_is_dropped() {
    let world = world_of(10);
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), notes(0..10));
    let before = inbox(ada);

    let low = || note("low").at_level(Level::Low);
    assert_eq!(shop.send(user(1), low()).outcome, Outcome::Dropped {});
    assert_eq!(shop.fan_out(to_users([1]), low()).unwrap().tally.dropped, 1);
    assert_eq!(inbox(ada), before);
    assert_eq!(world.metric("notify_shared_contents"), 0);
}

#[test]
fn rule_3_4_a_sweep_costs_no_more_beside_many_inboxes_with_nothing_due() {
    let cost_of_sweeping = |bystanders: usize| {
        let world = World::new();
        let shop = world.register("shop");
        shop.fan_out(to_users(10..10 + bystanders), note("stays")).unwrap();
        let_retention_run(&world);
        send_to_each(shop, 0..10, &note("goes").expiring(world.now() + nanos(HOUR)));

        let cost = world.cycles_spent(&[world.notify], || let_retention_run(&world));
        assert_eq!(world.metric("notify_rows"), bystanders as u128);
        cost
    };

    // Merely reading each inbox once would take some 50,000 instructions an inbox.
    let (few, many) = (cost_of_sweeping(10), cost_of_sweeping(5000));
    assert!(many < few + 5000 * 10_000, "{few} cycles beside 10 inboxes, {many} beside 5,000");
}

#[test]
fn rule_3_4_freed_space_is_used_again() {
    let world = World::new();
    let shop = world.register("shop");
    let body = "x".repeat(4000);
    let size_after_churning = |days: std::ops::Range<usize>| {
        for day in days {
            let event = note(&format!("day {day}")).saying(&body);
            let event = event.expiring(world.now() + nanos(HOUR));
            send_to_each(shop, 0..450, &event);
            send_to_each(shop, 450..900, &event);
            let_retention_run(&world);
            assert_stored(&world, 0, 0);
        }
        world.status(world.notify).memory_metrics.stable_memory_size
    };

    // Four more days write 14 MB, which no bucket of memory has to spare.
    assert_eq!(size_after_churning(0..2), size_after_churning(2..6));
}
