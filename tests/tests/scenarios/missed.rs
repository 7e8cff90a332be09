//! Rules 3.3 and 3.5: whose rows a full inbox loses, and how the reader learns of it.

use crate::support::*;

fn missed(reader: Caller) -> u32 {
    reader.page(PageArgs::default()).missed
}

#[test]
fn rule_3_3_a_flood_loses_its_own_rows_and_not_anothers_low_ones() {
    let world = World::new();
    let (loud, quiet, ada) = (world.register("loud"), world.register("quiet"), world.user(1));
    let rows_of = |name: &str| inbox(ada).iter().filter(|row| row.producer == name).count();
    send_all(quiet, user(1), notes(0..10).map(|note| note.at_level(Level::Low)));
    send_all(loud, user(1), notes(0..50));
    assert_eq!((rows_of("quiet"), rows_of("loud"), missed(ada)), (10, 40, 10));

    quiet.add_row(user(1), note("new").at_level(Level::Low));
    assert_eq!((rows_of("quiet"), rows_of("loud"), missed(ada)), (11, 39, 11));
}

#[test]
fn rule_3_5_missed_counts_unread_rows_that_were_pushed_out_or_did_not_fit() {
    let world = world_of(10);
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), notes(0..10));
    ada.mark_read(&ids(&inbox(ada))[..2], None);

    send_all(shop, user(1), notes(10..12));
    assert_eq!(missed(ada), 0, "read rows made the room");
    send_all(shop, user(1), notes(12..15));
    shop.send(user(1), note("does not fit").at_level(Level::Low));
    shop.send(user(1), expired("too late"));
    shop.retract(to_users([1]), "n14").unwrap();
    world.upgrade();
    assert_eq!((missed(ada), missed(world.user(2))), (4, 0));
}

#[test]
fn rule_3_5_missed_stays_until_the_reader_marks_all_read_and_has_seen_everything() {
    let world = world_of(10);
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), notes(0..12));
    let seen = inbox(ada);
    shop.send(user(1), note("unseen"));

    ada.mark_all_read(Some(seen[0].created_at));
    assert_eq!(missed(ada), 3);
    ada.dismiss(&ids(&inbox(ada)), None);
    let_retention_run(&world);
    assert_eq!((inbox(ada), missed(ada)), (vec![], 3));

    ada.mark_all_read(None);
    assert_eq!(missed(ada), 0);
}

#[test]
fn rule_3_5_erasure_clears_missed() {
    let world = world_of(10);
    send_all(world.register("shop"), user(1), notes(0..12));
    world.user(1).erase_inbox();
    assert_eq!(missed(world.user(1)), 0);
}
