//! Rules 4.1 and 4.2: who may send, and how loudly.

use crate::support::*;

#[test]
fn rule_4_1_a_stranger_is_unauthorized_and_told_how_to_register() {
    let world = World::new();
    let canister = world.through(world.install_puppet());
    let Err(Error::Unauthorized { reason }) = canister.append(user(1), note("early")) else {
        panic!("a stranger got through")
    };
    assert!(reason.contains("set_producer"), "{reason}");

    world.register_with(ProducerArgs::new("shop", canister.principal));
    canister.send(user(1), note("registered"));
    assert_eq!(titles(world.user(1)), ["registered"]);
}

#[test]
fn rule_4_1_a_new_producer_has_the_default_cap_rate_and_quota() {
    let world = World::new();
    world.register("shop");
    let expected = Producer {
        name: "shop".into(),
        owner: owner("shop"),
        level_cap: Level::Normal,
        rate: Rate { burst: 20_000, per_day: 5_000_000 },
        default_recipients: vec![],
        quota: Quota { bytes_per_day: Some(2 << 30), cycles_per_day: Some(3_000_000_000_000) },
        used_today: Usage::default(),
        delegates: 0,
        delivered: 0,
        suppressed: 0,
        last_seen: None,
    };
    assert_eq!(world.operator().producers(None), [expected]);
}

#[test]
fn rule_4_1_delegates_send_as_the_producer_until_they_are_removed() {
    let world = World::new();
    let (shop, delegate) = (world.register("shop"), world.user(7));
    appoint(&world, "shop", 7..9);
    shop.add_delegates(&users([7, 8, 7])).unwrap();
    assert_eq!(producer(&world, "shop").delegates, 2);

    let id = shop.add_row(user(1), note("order"));
    assert_eq!(delegate.send(user(1), note("order")).outcome, Outcome::Coalesced { id, count: 2 });
    assert_eq!(only_row(world.user(1)).producer, "shop");

    shop.remove_delegates(&users([7, 7, 9])).unwrap();
    assert_eq!(producer(&world, "shop").delegates, 1);
    assert_cannot_send(delegate);
    world.user(8).send(user(1), note("order"));
}

#[test]
fn rule_4_1_a_principal_belongs_to_one_producer() {
    let world = World::new();
    let (_, blog) = (world.register("shop"), world.register("blog"));
    appoint(&world, "shop", 7..8);

    for taken in [owner("shop"), user(7)] {
        assert_invalid(world.operator().set_producer(ProducerArgs::new("new", taken)), "owner");
        assert_invalid(world.operator().set_producer(ProducerArgs::new("blog", taken)), "owner");
        blog.add_delegates(&[user(8), taken]).unwrap();
        let refusal = world.caller(taken).accept_delegation("blog").unwrap_err();
        assert!(refusal.to_string().contains("already sends as the producer shop"), "{refusal}");
        blog.remove_delegates(&[taken]).unwrap();
        world.caller(taken).send(user(1), note("still the shop's"));
    }
    assert_eq!(only_row(world.user(1)).producer, "shop");
    assert_cannot_send(world.user(8));
}

#[test]
fn rule_4_1_an_owner_stays_the_owner_whatever_it_does_with_delegates() {
    let world = World::new();
    let shop = world.register("shop");
    shop.add_delegates(&[shop.principal]).unwrap();
    shop.remove_delegates(&[shop.principal]).unwrap();

    appoint(&world, "shop", 7..8);
    assert_eq!(producer(&world, "shop").delegates, 1);
}

#[test]
fn rule_4_1_a_new_owner_rotates_the_key_and_keeps_the_rest() {
    let world = World::new();
    let old = world.register_with(ProducerArgs {
        level_cap: Some(Level::Urgent),
        rate: Some(Rate { burst: 9, per_day: 99 }),
        default_recipients: Some(users([1])),
        ..producer_args("shop")
    });
    appoint(&world, "shop", 7..8);
    subscribe(old, "fans", 2..3);
    let job = publish(old, "fans", note("news"));
    let id = old.add_row(user(1), note("order").keyed("key"));
    let before = producer(&world, "shop");

    let new = world.register_with(ProducerArgs::new("shop", user(9)));
    assert_cannot_send(old);
    assert_eq!(producer(&world, "shop"), Producer { owner: user(9), ..before });
    assert_eq!(new.members("fans", None), users([2]));
    assert_eq!(new.finish(job), appended(1));
    assert_eq!(new.send(user(1), note("order").keyed("key")).outcome, Outcome::Duplicate {});
    let receipt = world.user(7).send(user(1), note("order"));
    assert_eq!(receipt.outcome, Outcome::Coalesced { id, count: 2 });
}

#[test]
fn rule_4_1_removal_is_at_once_and_a_namesake_inherits_nothing() {
    let world = World::new();
    let shop = register_urgent(&world, "shop");
    appoint(&world, "shop", 7..8);
    subscribe(shop, "fans", 2..3);
    let job = publish(shop, "fans", note("news"));
    shop.finish(job);
    shop.watch_project(project("site", vec![world.notify])).unwrap();
    shop.send(user(1), note("order").keyed("key"));
    let sent = only_row(world.user(1));

    world.operator().remove_producer("shop").unwrap();
    world.operator().remove_producer("shop").unwrap();
    assert_eq!(world.operator().producers(None), []);
    assert_cannot_send(shop);
    assert_cannot_send(world.user(7));

    let namesake = world.register("shop");
    let fresh = producer(&world, "shop");
    assert_eq!((fresh.level_cap, fresh.delegates, fresh.delivered), (Level::Normal, 0, 0));
    assert_cannot_send(world.user(7));
    assert_eq!((namesake.members("fans", None), namesake.job(job)), (vec![], None));
    assert_eq!((namesake.projects(None), world.user(3).runway("shop", "site")), (vec![], None));
    namesake.add_row(user(1), note("order").keyed("key"));
    assert_eq!(namesake.retract(to_users([1]), "order").unwrap().tally.retracted, 1);

    let_retention_run(&world);
    assert_eq!(only_row(world.user(1)), sent);
}

#[test]
fn rule_4_1_a_removed_producers_delegate_is_free_at_once_and_stays_with_its_next() {
    let world = World::new();
    let (shop, blog) = (world.register("shop"), world.register("blog"));
    let delegates = users(0..5000);
    let last = *delegates.iter().max().unwrap();
    shop.add_delegates(&delegates).unwrap();
    world.caller(last).accept_delegation("shop").unwrap();
    world.operator().remove_producer("shop").unwrap();

    blog.add_delegates(&[last]).unwrap();
    world.caller(last).accept_delegation("blog").unwrap();
    let_retention_run(&world);
    world.caller(last).send(user(1), note("moved"));
    assert_eq!(only_row(world.user(1)).producer, "blog");
}

#[test]
fn rule_4_1_the_name_notify_is_the_canisters_own() {
    let world = World::new();
    assert_invalid(world.operator().set_producer(producer_args("notify")), "name");
    assert_cannot_send(world.caller(owner("notify")));
}

#[test]
fn rule_4_2_a_level_above_the_cap_is_lowered_and_flagged() {
    use Level::{Low, Normal, Urgent};
    let world = World::new();
    for (cap, sent, shown, clamped_to) in [
        (None, None, Normal, None),
        (None, Some(Low), Low, None),
        (None, Some(Urgent), Normal, Some(Normal)),
        (Some(Urgent), Some(Urgent), Urgent, None),
        (Some(Urgent), None, Normal, None),
        (Some(Low), None, Low, Some(Low)),
        (Some(Low), Some(Urgent), Low, Some(Low)),
    ] {
        let shop = world.register_with(ProducerArgs { level_cap: cap, ..producer_args("shop") });
        let event = Event { level: sent, ..note("alarm") };
        assert_eq!(shop.send(user(1), event.clone()).clamped_to, clamped_to);
        assert_eq!(shop.fan_out(to_users([2]), event).unwrap().clamped_to, clamped_to);
        for reader in [world.user(1), world.user(2)] {
            assert_eq!(only_row(reader).level, shown, "{sent:?} under the cap {cap:?}");
            reader.erase_inbox();
        }
    }
}

#[test]
fn rule_4_2_a_lowered_event_passes_neither_a_mute_nor_quiet_hours() {
    let world = World::new();
    let shop = world.register("shop");
    world.user(1).mute(mute_kind("note")).unwrap();
    world.user(2).set_quiet_hours(siesta()).unwrap();

    let tally =
        shop.fan_out(to_users([1, 2]), note("alarm").at_level(Level::Urgent)).unwrap().tally;
    assert_eq!(tally, Tally { muted: 1, held: 1, ..appended(1) });
}
