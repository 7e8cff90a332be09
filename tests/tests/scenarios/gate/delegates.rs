//! Rule 4.1: naming a delegate is an invitation.

use crate::support::*;

#[track_caller]
fn assert_not_invited(caller: Caller, producer: &str) {
    let refusal = caller.accept_delegation(producer);
    assert!(matches!(&refusal, Err(Error::Unauthorized { reason }) if reason.contains("invited")));
}

#[test]
fn rule_4_1_an_invitation_gives_nothing_until_it_is_accepted() {
    let world = World::new();
    let shop = world.register("shop");
    let shard = world.through(world.install_puppet());
    subscribe(shop, "fans", 1..2);
    assert_not_invited(shard, "shop");

    shop.add_delegates(&[shard.principal]).unwrap();
    world.upgrade();
    assert!(matches!(shard.append(user(1), note("early")), Err(Error::Unauthorized { .. })));
    shard.try_query::<(Vec<candid::Principal>,)>("members", ("fans",)).unwrap_err();
    assert_not_invited(shard, "no such producer");
    assert_eq!(producer(&world, "shop").delegates, 0);

    for _twice in 0..2 {
        shard.accept_delegation("shop").unwrap();
    }
    shard.send(user(1), note("accepted"));
    assert_eq!(only_row(world.user(1)).producer, "shop");
    assert_eq!(producer(&world, "shop").delegates, 1);
}

#[test]
fn rule_4_1_an_invitation_blocks_nothing_and_shows_its_sender_nothing() {
    let world = World::new();
    let squatter = world.register("squatter");
    let [app, shard] = [(); 2].map(|()| world.through(world.install_puppet()));
    squatter.add_delegates(&[app.principal, shard.principal]).unwrap();

    world.register_with(ProducerArgs::new("app", app.principal));
    app.add_delegates(&[shard.principal]).unwrap();
    shard.accept_delegation("app").unwrap();
    squatter.remove_delegates(&[app.principal, shard.principal]).unwrap();

    subscribe(shard, "followers", 1..2);
    publish(app, "followers", note("news"));
    assert_eq!(only_row(world.user(1)).producer, "app");
    assert_eq!(squatter.members("followers", None), []);
}

#[test]
fn rule_4_1_an_invitation_can_be_withdrawn_and_ends_with_its_producer() {
    let world = World::new();
    let shop = world.register("shop");
    shop.add_delegates(&users([7, 8])).unwrap();
    shop.remove_delegates(&users([7])).unwrap();
    assert_not_invited(world.user(7), "shop");

    world.operator().remove_producer("shop").unwrap();
    world.register("shop");
    assert_not_invited(world.user(8), "shop");
}

#[test]
fn rule_4_1_the_owner_and_operators_list_delegates_100_at_a_time() {
    let world = World::new();
    let shop = world.register("shop");
    shop.add_delegates(&users(0..150)).unwrap();
    appoint(&world, "shop", 0..3);
    let mut expected: Vec<_> =
        (0..150).map(|n| Delegate { id: user(n), accepted: n < 3 }).collect();
    expected.sort_by_key(|delegate| delegate.id);

    for lister in [shop, world.operator()] {
        assert_eq!(lister.delegates("shop", None), expected[..100]);
        assert_eq!(lister.delegates("shop", Some(expected[99].id)), expected[100..]);
    }
    assert_eq!(world.operator().delegates("no such producer", None), []);
}

#[test]
fn rule_4_1_a_rotation_can_drop_every_delegation_and_invitation_at_once() {
    let world = World::new();
    world.register("shop").add_delegates(&users(0..CROWD)).unwrap();
    appoint(&world, "shop", 7..10);

    let rotation = ProducerArgs::new("shop", principal("new key"));
    let shop = world.register_with(ProducerArgs { drop_delegates: Some(true), ..rotation });
    (7..10).for_each(|n| assert_cannot_send(world.user(n)));
    assert_not_invited(world.user(1), "shop");
    assert_eq!((shop.delegates("shop", None), producer(&world, "shop").delegates), (vec![], 0));

    // One returns and one moves on, and reclaiming the old delegations takes nothing from either.
    appoint(&world, "shop", 7..8);
    world.register("blog");
    appoint(&world, "blog", 8..9);
    world.tick_until("the old ones are reclaimed", || world.metric("notify_chores") == 0);
    for (delegate, name) in [(7, "shop"), (8, "blog")] {
        world.user(delegate).send(user(1), note("sent"));
        assert_eq!(inbox(world.user(1))[0].producer, name);
    }
    assert_cannot_send(world.user(9));
}
