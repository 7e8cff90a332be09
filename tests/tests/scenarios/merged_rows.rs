//! Rules 2.4 and 2.6: what a row keeps of the events that it does not show.

use crate::support::*;

fn message(title: &str) -> Event {
    event("message", "chat:7").titled(title)
}

fn on_auction(kind: &str) -> Event {
    event(kind, "auction:1").titled(kind)
}

/// The titles of a row: the one that it shows, then its earlier ones.
#[track_caller]
fn texts(reader: Caller, row: &Notification) -> Vec<String> {
    let earlier = reader.earlier(row.id);
    assert_eq!(earlier.len(), row.earlier as usize);
    [row.title.clone()].into_iter().chain(earlier.into_iter().map(|text| text.title)).collect()
}

#[track_caller]
fn top_texts(reader: Caller) -> Vec<String> {
    texts(reader, &inbox(reader)[0])
}

#[test]
fn rule_2_4_the_door_code_can_be_read_behind_the_ok() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let data = pairs(&[("door", "back")]);
    let code = message("The door code is 4711").saying("Until noon").linking("/doors/2");
    let id = shop.add_row(user(1), code.by(user(2)).carrying(data.clone()).at_level(Level::Low));
    let at = only_row(ada).created_at;
    world.jump(MINUTE);
    shop.send(user(1), message("ok").by(user(3)));
    world.upgrade();

    assert_eq!(top_texts(ada), ["ok", "The door code is 4711"]);
    let expected = Earlier {
        kind: "message".into(),
        title: "The door code is 4711".into(),
        body: Some("Until noon".into()),
        link: Some("/doors/2".into()),
        level: Level::Low,
        actor: Some(user(2)),
        data,
        at,
    };
    ada.mark_all_read(None);
    assert_eq!(ada.earlier(id), [expected]);
}

#[test]
fn rule_2_4_the_sale_shows_and_what_it_folded_into_can_be_read() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), ["bid", "like", "comment", "outbid", "ending", "sale"].map(on_auction));

    assert_eq!(titles(ada), ["sale", "outbid", "comment", "like", "bid"]);
    assert_eq!(top_texts(ada), ["sale", "ending"]);

    shop.send(user(1), on_auction("survey").at_level(Level::Low));
    assert_eq!(top_texts(ada), ["sale", "survey", "ending"]);
}

#[test]
fn rule_2_4_a_row_keeps_the_last_8_distinct_texts_however_they_were_sent() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 1..3);
    for n in (0..12).chain([7]) {
        // Long ones are stored apart from the row, as a fan-out's are.
        let event = message(&n.to_string()).saying(&"x".repeat(n * 300));
        match n % 3 {
            0 => _ = shop.send(user(1), event),
            1 => _ = shop.fan_out(to_users(1..3), event).unwrap(),
            _ => _ = publish(shop, "fans", event),
        }
    }
    let row = only_row(world.user(1));
    assert_eq!(texts(world.user(1), &row), ["7", "11", "10", "9", "8", "6", "5", "4", "3"]);
    assert_eq!(row.count, 13);
    for text in world.user(1).earlier(row.id) {
        assert_eq!(text.body.unwrap().len(), text.title.parse::<usize>().unwrap() * 300);
    }

    shop.retract(to_users(1..3), "chat:7").unwrap();
    let_retention_run(&world);
    let metrics = world.metrics();
    assert_eq!((metrics.get("notify_stored_texts"), metrics.get("notify_shared_contents")), (0, 0));
}

#[test]
fn rule_2_4_a_higher_levels_text_outlasts_the_others() {
    let world = World::new();
    let shop = register_urgent(&world, "shop");
    shop.send(user(1), message("Build FAILED").at_level(Level::Urgent));
    send_all(shop, user(1), (0..20).map(|n| message(&n.to_string())));

    assert_eq!(top_texts(world.user(1))[6..], ["13", "12", "Build FAILED"]);
}

#[test]
fn rule_2_4_a_kinds_only_text_outlasts_the_others_whatever_its_level() {
    let world = World::new();
    let shop = world.register("shop");
    send_all(shop, user(1), ["like", "comment", "outbid", "ending"].map(on_auction));
    shop.send(user(1), on_auction("sale").at_level(Level::Low));
    send_all(shop, user(1), (0..20).map(|n| on_auction("bid").titled(&n.to_string())));

    assert_eq!(top_texts(world.user(1))[6..], ["13", "12", "sale"]);
}

#[test]
fn rule_2_4_equal_events_have_one_text_with_the_higher_level_and_the_later_expiry() {
    let world = World::new();
    let (shop, ada) = (register_urgent(&world, "shop"), world.user(1));
    let id = shop.add_row(user(1), message("down").at_level(Level::Urgent));
    send_all(shop, user(1), [message("down").expiring(START + nanos(HOUR)), message("up")]);
    world.jump(HOUR);

    assert_eq!(top_texts(ada), ["up", "down"]);
    assert_eq!(ada.earlier(id)[0].level, Level::Urgent);
}

#[test]
fn rule_2_4_a_text_with_a_tally_body_is_not_kept_beside_a_later_one_that_lasts_as_long() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let like = |who: &str| message(who).tallying("{count} likes");
    send_all(shop, user(1), ["Bo", "Cy", "Di"].map(like));
    assert_eq!(top_texts(ada), ["Di"]);

    shop.send(user(1), like("Ed").expiring(START + nanos(HOUR)));
    assert_eq!(top_texts(ada), ["Ed", "Di"]);
}

#[test]
fn rule_2_4_an_expiring_text_goes_at_its_time_and_the_one_before_takes_its_place() {
    let world = World::new();
    let (shop, ada) = (register_urgent(&world, "shop"), world.user(1));
    let (soon, later) = (START + nanos(HOUR), START + nanos(2 * HOUR));
    send_all(shop, user(1), [message("Auction open"), message("Ends today").expiring(later)]);
    let ending = message("Ends in 1 hour").expiring(soon).at_level(Level::Urgent);
    shop.fan_out(to_users(1..3), ending).unwrap();

    world.jump_to(soon - nanos(SECOND));
    assert_eq!(top_texts(ada), ["Ends in 1 hour", "Ends today", "Auction open"]);
    world.jump_to(soon);
    assert_eq!(top_texts(ada), ["Ends today", "Auction open"]);
    world.jump_to(later);
    assert_eq!(top_texts(ada), ["Auction open"]);

    let_retention_run(&world);
    assert_eq!(world.metric("notify_shared_contents"), 0);
    world.jump(30 * DAY);
    let row = only_row(ada);
    assert_eq!((&*row.title, row.count, row.level), ("Auction open", 3, Level::Urgent));
}

#[test]
fn rule_2_4_a_hidden_text_expires_too_and_the_row_goes_with_its_last() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let code = message("Your code is 4711").expiring(START + nanos(HOUR));
    let id = shop.add_row(user(1), code);
    shop.send(user(1), message("ok").expiring(START + nanos(2 * HOUR)));

    world.jump(HOUR);
    assert_eq!(top_texts(ada), ["ok"]);
    world.jump(HOUR);
    assert_eq!((inbox(ada), ada.earlier(id)), (vec![], vec![]));
}

#[test]
fn rule_2_4_earlier_shows_nothing_of_a_row_that_is_held_dismissed_or_anothers() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    ada.set_quiet_hours(siesta()).unwrap();
    let id = shop.add_row(user(1), message("first"));
    shop.send(user(1), message("second"));
    assert_eq!(ada.earlier(id), []);

    world.jump(2 * HOUR);
    assert_eq!((ada.earlier(id).len(), world.user(2).earlier(id).len()), (1, 0));
    ada.dismiss(&[id], None);
    assert_eq!(ada.earlier(id), []);
}

#[test]
fn rule_2_6_actor_count_counts_people_and_is_exact_to_100() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let like = |n| message("like").tallying("{actors} people, {count} likes").by(user(n));
    let body = || only_row(ada).body.unwrap();

    send_all(shop, user(1), [2, 2, 2, 3].map(like));
    assert_eq!(body(), "2 people, 4 likes");
    send_all(shop, user(1), (0..100).chain(0..100).map(like));
    world.upgrade();
    shop.fan_out(to_users(1..3), like(0)).unwrap();
    assert_eq!((body(), only_row(ada).actor_count), ("100 people, 205 likes".into(), 100));

    // User 100 pushes user 1 out of the last 100.
    send_all(shop, user(1), [100, 2, 1].map(like));
    assert_eq!(only_row(ada).actor_count, 102);
}
