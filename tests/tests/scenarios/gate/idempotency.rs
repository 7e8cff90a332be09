//! Rule 4.5: a retry changes nothing.

use crate::support::*;

const DUPLICATE: Outcome = Outcome::Duplicate {};

fn order() -> Event {
    note("order").keyed("order-17")
}

#[test]
fn rule_4_5_a_used_key_changes_nothing_whatever_the_event_says() {
    let world = World::new();
    let shop = world.register("shop");
    assert_eq!(send_all(shop, user(1), [order(), order()])[1], DUPLICATE);
    let first = only_row(world.user(1));
    assert_eq!(first.count, 1);

    assert_eq!(shop.send(user(1), order()).outcome, DUPLICATE);
    assert_eq!(shop.send(user(1), note("another").keyed("order-17")).outcome, DUPLICATE);
    assert_eq!(only_row(world.user(1)), first);
    assert_eq!(producer(&world, "shop").delivered, 1);
}

#[test]
fn rule_4_5_a_retry_is_a_duplicate_after_reading_dismissal_erasure_and_an_upgrade() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let id = shop.add_row(user(1), order());
    let retry = || assert_eq!(shop.send(user(1), order()).outcome, DUPLICATE);

    ada.mark_read(&[id], None);
    retry();
    ada.dismiss(&[id], None);
    retry();
    world.upgrade();
    retry();
    ada.erase_inbox();
    retry();
    assert_eq!(inbox(ada), []);
}

#[test]
fn rule_4_5_a_key_is_one_producers_for_one_recipient_or_for_any_fan_out() {
    let world = World::new();
    let (shop, blog) = (world.register("shop"), world.register("blog"));
    appoint(&world, "shop", 7..8);
    shop.add_row(user(1), order());

    shop.add_row(user(2), order());
    blog.add_row(user(1), order());
    assert_eq!(world.user(7).send(user(1), order()).outcome, DUPLICATE);

    assert_eq!(shop.fan_out(to_users([1, 3]), order()).unwrap().tally.coalesced, 1);
    let again = shop.fan_out(to_users([4]), order()).unwrap();
    assert_eq!(again, Delivery { duplicate: true, ..Delivery::default() });
    assert_eq!(inbox(world.user(4)), []);
    assert_ne!(shop.send(user(3), order()).outcome, DUPLICATE);
    assert!(!blog.fan_out(to_users([4]), order()).unwrap().duplicate);
}

#[test]
fn rule_4_5_a_duplicate_topic_fan_out_names_the_first_job() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 0..3);
    let job = publish(shop, "fans", order());
    world.upgrade();

    let again = shop.fan_out(to_topic("fans"), order()).unwrap();
    assert_eq!((again.duplicate, again.job), (true, Some(job)));
    assert_eq!(shop.finish(job), appended(3));
    world.advance(MINUTE);
    assert_eq!(only_row(world.user(1)).count, 1);
}

#[test]
fn rule_4_5_a_key_lasts_24_hours_from_its_use_and_is_then_pruned() {
    let world = World::new();
    let shop = world.register("shop");
    world.advance(5 * HOUR);
    let id = shop.add_row(user(1), order());

    world.advance(DAY - SECOND);
    assert_eq!(shop.send(user(1), order()).outcome, DUPLICATE);
    world.jump(SECOND);
    assert_eq!(shop.send(user(1), order()).outcome, Outcome::Coalesced { id, count: 2 });

    // Pruning the first use must not take the second with it.
    world.advance(DAY - SECOND);
    assert_eq!(shop.send(user(1), order()).outcome, DUPLICATE);
    assert_ne!(world.metric("notify_idempotency_keys"), 0);
    world.advance(2 * DAY);
    assert_eq!(world.metric("notify_idempotency_keys"), 0);
}

#[test]
fn rule_4_5_a_refused_event_does_not_use_up_its_key() {
    let world = World::new();
    let shop = register_rated(&world, "shop", 1, 24);
    assert_invalid(shop.append(user(1), order().linking("nowhere")), "link");
    assert_past_limit(shop.fan_out(to_users(0..10_001), order()), 10_000);
    shop.send(user(2), note("takes the only token"));
    assert!(matches!(shop.append(user(1), order()), Err(Error::RateLimited { .. })));
    assert!(matches!(shop.fan_out(to_users([3]), order()), Err(Error::RateLimited { .. })));

    world.jump(HOUR);
    shop.add_row(user(1), order());
    world.jump(HOUR);
    assert_eq!(shop.fan_out(to_users([3]), order()).unwrap().tally, appended(1));
}

#[test]
fn rule_4_5_a_muted_event_has_used_its_key() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    ada.mute(mute_kind("note")).unwrap();
    assert_eq!(shop.send(user(1), order()).outcome, Outcome::Muted {});
    ada.unmute(mute_kind("note")).unwrap();
    assert_eq!(shop.send(user(1), order()).outcome, DUPLICATE);
}

#[test]
fn rule_4_the_key_is_checked_after_the_text_and_before_the_rate() {
    let world = World::new();
    let shop = register_rated(&world, "shop", 1, 1);
    shop.send(user(1), order());

    assert_invalid(shop.append(user(1), order().titled("").linking("nowhere")), "title");
    assert_invalid(shop.append(user(1), order().linking("nowhere")), "link");
    assert_eq!(shop.send(user(1), order()).outcome, DUPLICATE);
    assert_eq!(producer(&world, "shop").suppressed, 0);
}
