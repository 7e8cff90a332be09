//! Rule 1: reading and changing one's own inbox.

use std::collections::BTreeSet;

use candid::Principal;

use crate::support::*;

fn change(changed: u32, unread: u32) -> Change {
    Change { changed, unread }
}

fn limited(limit: u32) -> PageArgs {
    PageArgs { limit: Some(limit), ..PageArgs::default() }
}

#[test]
fn a_row_shows_what_was_sent_and_outlives_an_upgrade() {
    let world = World::new();
    let data = pairs(&[("order", "17"), ("amount", "3 ICP")]);
    let sent = event("claim", "vendor:42").saying("Ada claimed it").linking("/claims/17");
    let id = world.register("shop").add_row(user(1), sent.by(user(2)).carrying(data.clone()));

    let row = only_row(world.user(1));
    assert!((START..START + nanos(SECOND)).contains(&row.created_at));
    let expected = Notification {
        id,
        producer: "shop".into(),
        kind: "claim".into(),
        subject_ref: Some("vendor:42".into()),
        title: "claim on vendor:42".into(),
        body: Some("Ada claimed it".into()),
        link: Some("/claims/17".into()),
        level: Level::Normal,
        actors: vec![user(2)],
        actor_count: 1,
        data,
        count: 1,
        earlier: 0,
        mixed: false,
        first_at: row.created_at,
        created_at: row.created_at,
        read_at: None,
    };
    assert_eq!(row, expected);
    world.upgrade();
    assert_eq!(only_row(world.user(1)), expected);
}

#[test]
fn rule_1_1_inbox_methods_touch_the_callers_inbox_alone() {
    let world = World::new();
    let shop = world.register("shop");
    send_all(shop, user(1), notes(0..3));
    let (ada, bob) = (world.user(1), world.user(2));
    ada.mark_read(&ids(&inbox(ada))[..1], None);
    let before = inbox(ada);

    for other in [bob, shop, world.operator()] {
        assert_eq!(inbox(other), []);
        assert_eq!(other.mark_read(&ids(&before), None), change(0, 0));
        assert_eq!(other.mark_all_read(None), change(0, 0));
        assert_eq!(other.dismiss(&ids(&before), None), change(0, 0));
        assert_eq!(other.clear_read(), change(0, 0));
        other.erase_inbox();
        other.mute(mute_kind("note")).unwrap();
    }
    assert_eq!(inbox(ada), before);
    assert_eq!(ada.preferences(), Preferences::default());
}

#[test]
fn rule_1_1_principals_that_start_alike_have_their_own_inboxes() {
    let world = World::new();
    let shop = world.register("shop");
    let alike = [&[7][..], &[7, 0], &[7, 0, 0], &[7; 28], &[7; 29]].map(Principal::from_slice);
    for reader in alike {
        shop.send(reader, note(&reader.to_text()));
    }
    for reader in alike {
        assert_eq!(titles(world.caller(reader)), [reader.to_text()]);
    }
}

#[test]
fn rule_1_1_the_anonymous_principal_can_hold_no_role() {
    let world = World::new();
    let shop = world.register("shop");
    let nobody = Principal::anonymous();

    assert_invalid(world.operator().set_producer(ProducerArgs::new("ghost", nobody)), "owner");
    assert_invalid(shop.add_delegates(&[nobody]), "delegate");
    let operators = Settings { operators: Some(vec![nobody]), ..Settings::default() };
    assert_invalid(world.operator().update_settings(operators), "operators");
    assert_invalid(shop.append(nobody, note("lost")), "recipient");
    assert_invalid(shop.add_members("news", &[nobody]), "member");

    world.pic.set_controllers(world.notify, Some(operator()), vec![operator(), nobody]).unwrap();
    let refusal = world.caller(nobody).try_query::<(Settings,)>("settings", ()).unwrap_err();
    assert!(refusal.message.to_lowercase().contains("sign in"), "{refusal:?}");
}

#[test]
fn rule_1_2_pages_are_newest_first_with_a_clamped_limit() {
    let world = world_of(120);
    send_all(world.register("shop"), user(1), notes(0..120));
    let ada = world.user(1);

    let newest_first: Vec<_> = notes(0..120).map(|note| note.title).collect();
    assert!(titles(ada).iter().eq(newest_first.iter().rev()));
    assert_eq!(ada.page(PageArgs::default()).rows.len(), 20);
    for (limit, rows) in [(0, 1), (1, 1), (100, 100), (101, 100), (u32::MAX, 100)] {
        let page = ada.page(limited(limit));
        assert_eq!((page.rows.len(), page.unread), (rows, 120), "limit {limit}");
    }
    assert_eq!(ada.walk(limited(7)), inbox(ada));
}

#[test]
fn rule_1_2_next_is_absent_on_the_last_page_even_when_it_is_full() {
    let world = World::new();
    let ada = world.user(1);
    assert_eq!(
        ada.page(PageArgs::default()),
        Page { rows: vec![], next: None, unread: 0, missed: 0 }
    );
    send_all(world.register("shop"), user(1), notes(0..4));

    let last = ada.page(PageArgs { cursor: ada.page(limited(2)).next, ..limited(2) });
    assert_eq!((last.rows.len(), last.next), (2, None));

    // Rows that a filter hides do not make another page either.
    ada.mark_read(&ids(&last.rows), None);
    let unread = ada.page(PageArgs { unread_only: Some(true), ..limited(2) });
    assert_eq!((unread.rows, unread.next), (inbox(ada)[..2].to_vec(), None));
}

#[test]
fn rule_1_2_a_walk_neither_repeats_nor_skips_while_the_inbox_changes() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), notes(0..10));
    let titles_of = |page: &Page| page.rows.iter().map(|row| row.title.clone()).collect::<Vec<_>>();

    let first = ada.page(limited(3));
    assert_eq!(titles_of(&first), ["n9", "n8", "n7"]);
    // A row arrives, a row already shown coalesces, and the cursor's own row goes.
    send_all(shop, user(1), [note("new"), note("n8")]);
    ada.dismiss(&[first.rows[2].id], None);

    let second = ada.page(PageArgs { cursor: first.next, ..limited(3) });
    assert_eq!(titles_of(&second), ["n6", "n5", "n4"]);
    // The cursor's own row coalesces, and so moves to the top.
    shop.send(user(1), note("n4"));

    let third = ada.page(PageArgs { cursor: second.next, ..limited(3) });
    assert_eq!(titles_of(&third), ["n3", "n2", "n1"]);
    assert_eq!(titles_of(&ada.page(PageArgs { cursor: third.next, ..limited(3) })), ["n0"]);
}

#[test]
fn rule_1_3_the_badge_leaves_out_read_expired_and_held_rows() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let read = shop.add_row(user(1), note("read"));
    send_all(shop, user(1), [note("twice"), note("twice")]);
    shop.send(user(1), note("fleeting").expiring(START + nanos(MINUTE)));
    ada.mark_read(&[read], None);
    ada.set_quiet_hours(siesta()).unwrap();
    shop.send(user(1), note("held"));

    for (wait, unread) in [(SECOND, 2), (MINUTE, 1), (2 * HOUR, 2)] {
        world.jump(wait);
        let listed = ada.walk(PageArgs { unread_only: Some(true), ..limited(1) }).len() as u32;
        assert_eq!((ada.unread_count(), ada.page(limited(1)).unread), (unread, unread));
        assert_eq!((listed, ada.mark_read(&[], None).unread), (unread, unread));
    }
}

#[test]
fn rule_1_4_rows_of_one_message_get_ever_later_times() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), notes(0..40).chain([note("n3")]));
    assert_eq!(titles(ada)[..3], ["n3", "n39", "n38"]);

    // Those times ran ahead of the clock, and a later row must still be later.
    let top = inbox(ada).remove(0);
    shop.send(user(1), note("later"));
    assert!(inbox(ada)[0].created_at > top.created_at);
    assert_eq!(titles(ada)[0], "later");
}

#[test]
fn rule_1_4_a_row_is_later_than_one_that_was_seen_and_has_gone() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), notes(0..40));
    let seen = inbox(ada);
    ada.dismiss(&ids(&seen), None);

    shop.send(user(1), note("unseen"));
    assert_eq!(ada.mark_all_read(Some(seen[0].created_at)), change(0, 1));
}

#[test]
fn rule_1_5_rows_newer_than_seen_up_to_are_left_alone() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), notes(0..2));
    let seen_up_to = Some(inbox(ada)[0].created_at);
    send_all(shop, user(1), [note("n0"), note("new")]);
    let all = ids(&inbox(ada));

    assert_eq!(ada.mark_read(&all[..2], seen_up_to), change(0, 3));
    assert_eq!(ada.mark_all_read(seen_up_to), change(1, 2));
    assert_eq!(ada.dismiss(&all, seen_up_to), change(1, 2));
    assert_eq!(titles(ada), ["new", "n0"]);
    assert_eq!(ada.mark_all_read(None), change(2, 0));
}

#[test]
fn rule_1_5_held_rows_are_left_alone() {
    let world = World::new();
    let ada = world.user(1);
    ada.set_quiet_hours(siesta()).unwrap();
    let held = world.register("shop").add_row(user(1), note("held"));

    for seen_up_to in [None, Some(u64::MAX)] {
        assert_eq!(ada.mark_read(&[held], seen_up_to), change(0, 0));
        assert_eq!(ada.mark_all_read(seen_up_to), change(0, 0));
        assert_eq!(ada.dismiss(&[held], seen_up_to), change(0, 0));
    }
    world.jump(2 * HOUR);
    assert_eq!(only_row(ada).read_at, None);
}

#[test]
fn rule_1_5_odd_ids_are_no_error_and_the_first_read_at_stays() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let id = shop.add_row(user(1), note("first"));
    shop.send(user(1), note("second"));

    assert_eq!(ada.mark_read(&[id, u64::MAX, id], None), change(1, 1));
    let read_at = row(ada, id).read_at.unwrap();
    assert!((START..START + nanos(SECOND)).contains(&read_at));

    world.jump(HOUR);
    assert_eq!(ada.mark_read(&[id], None), change(0, 1));
    assert_eq!(ada.mark_all_read(None), change(1, 0));
    assert_eq!(row(ada, id).read_at, Some(read_at));
    assert_eq!(ada.dismiss(&[id, u64::MAX, id], None), change(1, 0));
    assert_eq!(ada.dismiss(&[id], None), change(0, 0));
}

#[test]
fn rule_1_5_an_id_is_never_used_again() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let mut used = BTreeSet::new();
    let mut send_some = || {
        send_all(shop, user(1), notes(0..30));
        assert!(ids(&inbox(ada)).into_iter().all(|id| used.insert(id)), "an id came back");
    };

    send_some();
    ada.dismiss(&ids(&inbox(ada)), None);
    send_some();
    ada.erase_inbox();
    send_some();
    ada.erase_inbox();
    world.upgrade();
    send_some();
    ada.erase_inbox();
    let_retention_run(&world);
    send_some();
}

#[test]
fn rule_1_6_dismiss_and_clear_read_delete_rows() {
    let world = World::new();
    let ada = world.user(1);
    send_all(world.register("shop"), user(1), notes(0..5));
    let all = ids(&inbox(ada));

    assert_eq!(ada.dismiss(&all[..1], None), change(1, 4));
    ada.mark_read(&all[1..3], None);
    assert_eq!(ada.clear_read(), change(2, 2));
    assert_eq!(titles(ada), ["n1", "n0"]);
    assert_eq!(world.metric("notify_rows"), 2);
}

#[test]
fn rule_1_6_erase_inbox_deletes_rows_held_ones_too_and_preferences() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    shop.fan_out(to_users([1]), note("shared")).unwrap();
    shop.send(user(1), note("own"));
    ada.mute(mute_kind("claim")).unwrap();
    ada.set_quiet_hours(siesta()).unwrap();
    shop.send(user(1), note("held"));

    ada.erase_inbox();
    assert_eq!(ada.preferences(), Preferences::default());
    assert_eq!(world.metric("notify_rows"), 0);
    assert_eq!(shop.send(user(1), event("claim", "after")).held_until, None);
    world.jump(2 * HOUR);
    assert_eq!(titles(ada), ["claim on after"]);
}
