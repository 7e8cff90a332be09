//! Rules 5.1 and 5.2: batches, and fan-out to a list.

use candid::Principal;

use crate::support::*;

#[test]
fn rule_5_1_a_batch_is_answered_in_order_and_a_bad_item_stops_no_other() {
    let world = World::new();
    let shop = register_rated(&world, "shop", 4, 1);
    world.user(3).mute(mute_kind("note")).unwrap();
    let items = [
        (user(1), note("order")),
        (user(2), note("order").linking("nowhere")),
        (Principal::anonymous(), note("order")),
        (user(1), note("order").saying("changed")),
        (user(3), note("order")),
        (user(2), note("order")),
        (user(4), note("order")),
    ];
    let items = items.map(|(recipient, event)| BatchItem { recipient, event });

    let answers = shop.append_batch(items.to_vec()).unwrap();
    let outcomes: Vec<_> = answers.into_iter().map(|answer| answer.map(|r| r.outcome)).collect();
    let [first, second] = [1, 2].map(|n| only_row(world.user(n)).id);
    assert_eq!(outcomes.len(), 7);
    assert_eq!(outcomes[0], Ok(Outcome::Appended { id: first }));
    assert_invalid(outcomes[1].clone(), "link");
    assert_invalid(outcomes[2].clone(), "recipient");
    assert_eq!(outcomes[3], Ok(Outcome::Coalesced { id: first, count: 2 }));
    assert_eq!(outcomes[4], Ok(Outcome::Muted {}));
    assert_eq!(outcomes[5], Ok(Outcome::Appended { id: second }));
    assert!(matches!(outcomes[6], Err(Error::RateLimited { .. })));
    assert_eq!(shop.append_batch(vec![]), Ok(vec![]));
}

#[test]
fn rule_5_2_everyone_has_the_event_when_fan_out_returns() {
    let world = world_of(10);
    let shop = world.register("shop");
    let news = note("news").saying("Read all about it").at_level(Level::Low).by(user(1));
    world.user(2).set_quiet_hours(siesta()).unwrap();
    world.user(3).mute(mute_kind("note")).unwrap();
    shop.send(user(4), news.clone());
    send_all(shop, user(5), notes(0..10));

    let tally = Tally { appended: 3, held: 1, coalesced: 1, muted: 1, dropped: 1, retracted: 0 };
    let delivery = shop.fan_out(to_users([0, 1, 2, 3, 4, 5, 0, 4]), news).unwrap();
    assert_eq!(delivery, Delivery { tally, ..Delivery::default() });
    // The actor was named, so gets it too; those named twice get it once.
    for (reader, count) in [(0, 1), (1, 1), (4, 2)] {
        let row = only_row(world.user(reader));
        assert_eq!((row.count, row.body.unwrap()), (count, "Read all about it".into()));
    }
    assert_eq!(shop.fan_out(to_users([]), note("none")).unwrap().tally, Tally::default());
}

#[test]
fn rule_5_2_on_an_error_no_one_has_the_event() {
    let world = World::new();
    let shop = world.register("shop");
    let with_nobody = Audience::Recipients(vec![user(1), Principal::anonymous(), user(2)]);

    assert_invalid(shop.fan_out(with_nobody, note("news")), "");
    assert_invalid(shop.fan_out(to_users([1, 2]), note("news").titled("")), "title");
    let metrics = world.metrics();
    assert_eq!((metrics.get("notify_rows"), metrics.get("notify_shared_contents")), (0, 0));
    assert_eq!(producer(&world, "shop").delivered, 0);
}

#[test]
fn rule_5_2_the_default_audience_is_the_producers_else_the_alert_recipients() {
    let world = World::new();
    let script = world.register("script");
    script.fan_out(Audience::Default, note("to operators")).unwrap();

    let alerts = Settings { alert_recipients: Some(users([1])), ..Settings::default() };
    world.operator().update_settings(alerts).unwrap();
    script.fan_out(Audience::Default, note("to alert recipients")).unwrap();

    let default_recipients = Some(users([2, 3, 2]));
    world.register_with(ProducerArgs { default_recipients, ..producer_args("script") });
    assert_eq!(script.fan_out(Audience::Default, note("to its own")).unwrap().tally, appended(2));

    assert_eq!(titles(world.operator()), ["to operators"]);
    assert_eq!(titles(world.user(1)), ["to alert recipients"]);
    assert_eq!(titles(world.user(2)), ["to its own"]);
}

#[test]
fn fan_out_content_is_stored_once_and_freed_with_its_last_row() {
    let world = world_of(10);
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..7);
    let news = || note("news").saying("shared").tallying("{count} times");
    let by_list = || assert_eq!(shop.fan_out(to_users(0..7), news()).unwrap().tally, appended(7));
    let by_topic = || assert_eq!(shop.finish(publish(shop, "fans", news())), appended(7));

    for fan_out in [&by_list as &dyn Fn(), &by_topic] {
        (0..7).for_each(|n| world.user(n).erase_inbox());
        let_retention_run(&world);
        fan_out();
        let metrics = world.metrics();
        assert_eq!(metrics.get("notify_shared_contents"), 1);
        assert_eq!(metrics.get("notify_stored_texts"), 0);

        // Six rows let go of it, each in another way.
        world.user(0).dismiss(&ids(&inbox(world.user(0))), None);
        world.user(1).erase_inbox();
        world.user(2).mark_all_read(None);
        shop.retract(to_users([3]), "news").unwrap();
        shop.send(user(4), news().saying("replaced"));
        send_all(shop, user(5), notes(0..10));
        world.advance_in_steps(8 * DAY, 6 * HOUR);
        assert_eq!(only_row(world.user(6)).body.unwrap(), "shared");
        assert_eq!(world.metric("notify_shared_contents"), 1);

        world.user(6).mark_all_read(None);
        world.user(6).clear_read();
        let_retention_run(&world);
        assert_eq!(world.metric("notify_shared_contents"), 0);
    }
}
