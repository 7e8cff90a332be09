//! Rule 2: coalescing and the per-source cap.

use crate::support::*;

fn claim() -> Event {
    event("claim", "vendor:42")
}

/// Every part of the content says `word`.
fn claim_saying(word: &str) -> Event {
    let link = format!("/{word}");
    claim().titled(word).saying(word).linking(&link).carrying(pairs(&[("word", word)]))
}

#[track_caller]
fn assert_says(row: &Notification, word: &str) {
    assert_eq!((row.title.as_str(), row.body.as_deref()), (word, Some(word)));
    assert_eq!((&row.link, &row.data), (&Some(format!("/{word}")), &pairs(&[("word", word)])));
}

fn unsourced(title: &str) -> Event {
    Event { subject_ref: None, ..note(title) }
}

/// Five kinds about one vendor: the most that a source holds.
fn five_kinds() -> impl Iterator<Item = Event> {
    (1..=5).map(|n| event(&format!("kind{n}"), "vendor:42"))
}

#[test]
fn rule_2_1_an_unread_row_takes_an_event_of_its_source_and_kind() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let id = shop.add_row(user(1), claim_saying("first"));
    let first = only_row(ada);
    send_all(shop, user(1), [event("claim", "vendor:43"), event("review", "vendor:42")]);

    world.jump(MINUTE);
    let receipt = shop.send(user(1), claim_saying("second"));
    assert_eq!(receipt.outcome, Outcome::Coalesced { id, count: 2 });
    let rows = inbox(ada);
    assert_eq!(rows.len(), 3);
    let top = &rows[0];
    assert_eq!((top.id, top.count, top.first_at, top.mixed), (id, 2, first.first_at, false));
    assert!(top.created_at >= START + nanos(MINUTE));
    assert_says(top, "second");

    shop.send(user(1), claim());
    let bare = row(ada, id);
    assert_eq!((bare.body, bare.link, bare.data), (None, None, vec![]));
}

#[test]
fn rule_2_6_a_row_keeps_the_last_8_distinct_actors_newest_first() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), [11, 12, 11].map(|n| claim().by(user(n))));
    shop.send(user(1), claim());
    assert_eq!(only_row(ada).actors, users([11, 12]));

    send_all(shop, user(1), (20..30).chain([25]).map(|n| claim().by(user(n))));
    assert_eq!(only_row(ada).actors, users([25, 29, 28, 27, 26, 24, 23, 22]));
}

#[test]
fn rule_2_1_a_row_shows_the_latest_event_and_has_the_highest_level() {
    let world = World::new();
    let (shop, ada) = (register_urgent(&world, "shop"), world.user(1));
    for (word, sent, kept) in [
        ("first", Level::Normal, Level::Normal),
        ("low", Level::Low, Level::Normal),
        ("Build FAILED", Level::Urgent, Level::Urgent),
        ("Build fixed", Level::Normal, Level::Urgent),
    ] {
        shop.send(user(1), claim_saying(word).at_level(sent));
        let row = only_row(ada);
        assert_says(&row, word);
        assert_eq!(row.level, kept);
    }
    assert_eq!(only_row(ada).count, 4);
}

#[test]
fn rule_2_1_an_event_accepted_earlier_does_not_replace_later_content() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 1..3);
    keep_busy(shop, "fans");
    let job = publish(shop, "fans", claim_saying("earlier"));
    shop.send(user(1), claim_saying("later"));
    shop.send(user(2), claim_saying("later").at_level(Level::Low));
    let_run(shop, "fans", job);

    assert_eq!(shop.finish(job).coalesced, 2);
    for row in [1, 2].map(|n| only_row(world.user(n))) {
        assert_says(&row, "later");
        assert_eq!((row.level, row.earlier), (Level::Normal, 1));
    }
}

#[test]
fn rule_2_1_a_row_takes_the_later_expiry_and_absent_is_never() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let (soon, late) = (Some(START + nanos(HOUR)), Some(START + nanos(2 * HOUR)));
    for (subject, expiries) in [
        ("soon, late", [soon, late]),
        ("late, soon", [late, soon]),
        ("soon, never", [soon, None]),
        ("never, soon", [None, soon]),
    ] {
        send_all(shop, user(1), expiries.map(|expires_at| Event { expires_at, ..note(subject) }));
    }

    world.jump(HOUR);
    assert_eq!(inbox(ada).len(), 4);
    world.jump(HOUR);
    assert_eq!(titles(ada), ["never, soon", "soon, never"]);
}

#[test]
fn rule_2_1_a_read_or_expired_row_never_coalesces() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let read = shop.add_row(user(1), claim());
    ada.mark_read(&[read], None);
    let closed = only_row(ada);

    shop.add_row(user(1), claim().expiring(START + nanos(MINUTE)));
    world.jump(MINUTE);
    let fresh = shop.add_row(user(1), claim());
    assert_eq!(ids(&inbox(ada)), [fresh, read]);
    assert_eq!((row(ada, fresh).count, row(ada, read)), (1, closed));
}

#[test]
fn rule_2_1_every_way_of_sending_coalesces_into_the_same_row() {
    let world = World::new();
    let shop = world.register("shop");
    subscribe(shop, "fans", 1..2);
    shop.send(user(1), claim());
    shop.fan_out(to_users([1]), claim()).unwrap();
    world.upgrade();
    send_all(shop, user(1), [claim()]);
    shop.finish(publish(shop, "fans", claim_saying("last")));

    let row = only_row(world.user(1));
    assert_eq!(row.count, 4);
    assert_says(&row, "last");
}

#[test]
fn rule_2_2_without_a_subject_only_the_same_content_coalesces() {
    let world = World::new();
    let shop = world.register("shop");
    let backup = || unsourced("Backup done");
    let id = shop.add_row(user(1), backup());

    // More than five, since each is a source of its own.
    for different in [
        unsourced("Backup failed"),
        Event { kind: "other".into(), ..backup() },
        backup().saying("x"),
        backup().tallying("x"),
        backup().linking("/x"),
        backup().carrying(pairs(&[("x", "y")])),
        backup().carrying(pairs(&[("xy", "")])),
        note("Backup done"),
    ] {
        shop.add_row(user(1), different);
    }
    let same = [
        backup().at_level(Level::Low),
        backup().by(user(2)).keyed("key").expiring(u64::MAX),
        unsourced(" \x1b[32mBackup\tdone\x1b[0m\r\n"),
    ];
    let counts = [2, 3, 4].map(|count| Outcome::Coalesced { id, count });
    assert_eq!(send_all(shop, user(1), same), counts);
    assert_eq!(shop.fan_out(to_users([1]), backup()).unwrap().tally.coalesced, 1);
}

#[test]
fn rule_2_3_a_sixth_kind_folds_into_the_sources_newest_unread_row() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), five_kinds());
    shop.send(user(1), event("kind2", "vendor:42"));
    let newest = inbox(ada).remove(0);
    shop.add_row(user(1), event("kind6", "vendor:43"));

    let receipt = shop.send(user(1), event("kind6", "vendor:42").by(user(2)));
    assert_eq!(receipt.outcome, Outcome::Coalesced { id: newest.id, count: 3 });
    let rows = inbox(ada);
    assert_eq!(rows.len(), 6);
    let folded = Notification {
        kind: "kind6".into(),
        title: "kind6 on vendor:42".into(),
        actors: users([2]),
        actor_count: 1,
        count: 3,
        earlier: 1,
        mixed: true,
        created_at: rows[0].created_at,
        ..newest
    };
    assert_eq!(rows[0], folded);

    shop.send(user(1), event("kind2", "vendor:42"));
    assert!(row(ada, folded.id).mixed, "mixed is set for good");
}

#[test]
fn rule_2_3_a_folded_event_is_shown_if_its_level_is_at_least_the_rows() {
    let world = World::new();
    let (shop, ada) = (register_urgent(&world, "shop"), world.user(1));
    send_all(shop, user(1), five_kinds());

    shop.send(user(1), claim_saying("urgent").at_level(Level::Urgent));
    shop.send(user(1), event("kind7", "vendor:42"));
    let top = inbox(ada).remove(0);
    assert_says(&top, "urgent");
    assert_eq!((top.kind.as_str(), top.level, top.count), ("claim", Level::Urgent, 3));

    // The row is now of the kind that it shows.
    shop.send(user(1), event("kind1", "vendor:42"));
    assert_eq!(shop.send(user(1), claim()).outcome, Outcome::Coalesced { id: top.id, count: 4 });
}

#[test]
fn rule_2_3_read_rows_do_not_count_towards_the_cap() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    send_all(shop, user(1), five_kinds());
    ada.mark_read(&ids(&inbox(ada))[..1], None);

    let id = shop.add_row(user(1), claim());
    let receipt = shop.send(user(1), event("kind7", "vendor:42"));
    assert_eq!(receipt.outcome, Outcome::Coalesced { id, count: 2 });
}

#[test]
fn rule_2_7_the_tally_body_shows_once_a_row_has_coalesced_unless_it_is_mixed() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    let tallied = || claim().saying("One {count}").tallying("{count} claims ({count} new)");
    send_all(shop, user(1), five_kinds().take(4));
    let id = shop.add_row(user(1), tallied());
    assert_eq!(row(ada, id).body.unwrap(), "One {count}");

    send_all(shop, user(1), vec![tallied(); 11]);
    assert_eq!(row(ada, id).body.unwrap(), "12 claims (12 new)");

    shop.send(user(1), event("kind6", "vendor:42").at_level(Level::Low));
    assert_eq!(row(ada, id).body.unwrap(), "One {count}");
}

#[test]
fn rule_2_5_no_producer_can_touch_anothers_row() {
    let world = World::new();
    let (shop, rival) = (world.register("shop"), register_urgent(&world, "rival"));
    send_all(shop, user(1), five_kinds().chain([unsourced("Backup done")]));
    let before = inbox(world.user(1));

    for event in five_kinds().chain([unsourced("Backup done")]) {
        rival.add_row(user(1), event.at_level(Level::Urgent));
    }
    assert_eq!(rival.retract(to_users([1]), "vendor:42").unwrap().tally.retracted, 5);
    assert_eq!(inbox(world.user(1))[1..], before);
}

#[test]
fn rule_2_5_names_that_join_to_the_same_text_are_different_sources() {
    let world = World::new();
    let (a, ab) = (world.register("a"), world.register("ab"));
    a.add_row(user(1), event("cd", "b"));
    a.add_row(user(1), event("d", "bc"));
    ab.add_row(user(1), event("d", "c"));
    a.add_row(user(1), unsourced("xy").saying("z"));
    a.add_row(user(1), unsourced("x").saying("yz"));
}

/// The hashes of these two subjects have the same low 32 bits, which is all that an index keeps.
#[test]
fn rule_2_5_a_hash_collision_does_not_merge_two_sources() {
    let world = World::new();
    let shop = world.register("shop");
    let [one, other] = ["vendor:13213", "vendor:86406"];
    shop.add_row(user(1), note(one));
    shop.add_row(user(1), note(other));

    shop.retract(to_users([1]), other).unwrap();
    assert_eq!(titles(world.user(1)), [one]);
}
