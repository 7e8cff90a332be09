//! Rule 4.7: mutes, and events that come too late.

use crate::support::*;

const MUTED: Outcome = Outcome::Muted {};

#[test]
fn rule_4_7_a_mute_matches_when_every_field_that_is_set_matches() {
    let world = World::new();
    let (shop, blog, ada) = (world.register("shop"), world.register("blog"), world.user(1));
    let sends = [
        (shop, event("like", "post:1").by(user(2))),
        (blog, event("like", "post:1").by(user(2))),
        (shop, event("reply", "post:1").by(user(2))),
        (shop, event("like", "post:10").by(user(2))),
        (shop, event("like", "post:1").by(user(3))),
        (shop, Event { subject_ref: None, ..event("like", "post:1") }),
    ];
    let (producer, kind) = (Some("shop".to_owned()), Some("like".to_owned()));
    let (subject_ref, actor) = (Some("post:1".to_owned()), Some(user(2)));
    let none = Mute::default;

    for (mute, muted) in [
        (Mute { producer: producer.clone(), ..none() }, &[0, 2, 3, 4, 5][..]),
        (Mute { kind: kind.clone(), ..none() }, &[0, 1, 3, 4, 5]),
        (Mute { subject_ref: subject_ref.clone(), ..none() }, &[0, 1, 2, 4]),
        (Mute { actor, ..none() }, &[0, 1, 2, 3]),
        (Mute { producer, kind, subject_ref, actor }, &[0]),
    ] {
        ada.mute(mute.clone()).unwrap();
        for (n, (sender, event)) in sends.iter().enumerate() {
            let outcome = sender.send(user(1), event.clone()).outcome;
            assert_eq!(outcome == MUTED, muted.contains(&n), "event {n} under {mute:?}");
        }
        ada.unmute(mute).unwrap();
    }
}

#[test]
fn rule_4_7_rows_already_there_stay_and_other_users_are_not_muted() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), world.user(1));
    shop.send(user(1), note("before"));
    let before = only_row(ada);
    ada.mute(mute_kind("note")).unwrap();
    world.upgrade();

    assert_eq!(shop.send(user(1), note("before")).outcome, MUTED);
    subscribe(shop, "fans", 1..3);
    let tally = shop.finish(publish(shop, "fans", note("news")));
    assert_eq!(tally, Tally { muted: 1, ..appended(1) });
    assert_eq!(only_row(ada), before);
}

#[test]
fn rule_4_7_urgent_is_never_muted() {
    let world = World::new();
    world.user(1).mute(mute_kind("note")).unwrap();
    register_urgent(&world, "shop").add_row(user(1), note("fire").at_level(Level::Urgent));
    assert_eq!(titles(world.user(1)), ["fire"]);
}

#[test]
fn rule_4_7_an_event_at_or_past_its_expiry_is_dropped() {
    let world = World::new();
    let shop = world.register("shop");
    shop.send(user(1), note("offer"));
    let before = only_row(world.user(1));

    for subject in ["offer", "another"] {
        for expiry in [START - nanos(DAY), world.now()] {
            assert_eq!(
                shop.send(user(1), note(subject).expiring(expiry)).outcome,
                Outcome::Dropped {}
            );
        }
    }
    assert_eq!(only_row(world.user(1)), before);
}

#[test]
fn mutes_are_a_set_that_preferences_lists() {
    let world = World::new();
    let ada = world.user(1);
    assert_invalid(ada.mute(Mute::default()), "");
    ada.unmute(mute_kind("never muted")).unwrap();

    for kind in ["like", "reply", "like"] {
        ada.mute(mute_kind(kind)).unwrap();
    }
    assert_eq!(ada.preferences().mutes.len(), 2);
    ada.unmute(mute_kind("like")).unwrap();
    ada.unmute(Mute { actor: Some(user(2)), ..mute_kind("reply") }).unwrap();
    assert_eq!(ada.preferences().mutes, [mute_kind("reply")]);
}
