//! Rule 6.8: a canister is watched by one producer at a time.

use crate::support::*;

#[track_caller]
fn assert_taken(refusal: Done, canister: Principal) {
    let Err(Error::Invalid { field, reason }) = refusal else { panic!("{refusal:?}") };
    assert_eq!(field, "canisters");
    assert!(reason.contains(&canister.to_text()) && reason.contains("assign_canister"), "{reason}");
    assert!(!reason.contains("cloud"), "it names the other producer: {reason}");
}

#[test]
fn a_second_producer_is_refused_until_the_first_has_let_go_of_the_canister() {
    let world = World::new();
    let (cloud, other) = (cloud(&world), world.register("other"));
    let ask = |numbers| other.watch_project(project("mine", imaginary(numbers)));
    let shared = imaginary(1..2)[0];
    for id in ["a", "b"] {
        cloud.watch_project(project(id, imaginary(1..3))).unwrap();
    }
    assert_taken(ask(0..2), shared);
    cloud.unwatch_project("a").unwrap();
    assert_taken(ask(0..2), shared);
    assert_eq!(other.projects(None), []);
    assert_taken(ask(2..3), imaginary(2..3)[0]);
    let [one_line_for_both_canisters] = world.operator().rejects().try_into().unwrap();
    assert_eq!(one_line_for_both_canisters.count, 3);

    cloud.watch_project(project("b", imaginary(2..3))).unwrap();
    ask(0..2).unwrap();
    assert_taken(cloud.watch_project(project("a", vec![shared])), shared);
    world.operator().remove_producer("cloud").unwrap();
    ask(0..3).unwrap();
}

#[test]
fn an_operator_takes_a_canister_and_its_samples_from_one_producer_for_another() {
    let world = World::new();
    let (cloud, rightful) = (cloud(&world), world.register("rightful"));
    let (proxy, canister) = (Proxy::install(&world), imaginary(0..1)[0]);
    proxy.report(Proxy::CYCLES, 20);
    watch(&world, proxy.project("shop", 0..1));
    assert!(matches!(
        world.operator().assign_canister(canister, "nobody"),
        Err(Error::Invalid { .. })
    ));
    world.operator().assign_canister(canister, "rightful").unwrap();

    let assert_hidden = || {
        let seen = canisters_of(&world, "shop").remove(0);
        assert_eq!((seen.cycles, seen.dry_at, seen.balances), (None, None, Some(vec![])));
        assert!(seen.error.unwrap().contains("assigned"));
    };
    assert_hidden();
    assert_taken(cloud.watch_project(proxy.project("shop", 0..1)), canister);
    world.advance(26 * HOUR);
    assert_eq!((proxy.asked(), subjects(world.user(1))), (1, vec!["shop:unreadable".into()]));

    rightful.watch_project(Project { admins: users([2]), ..proxy.project("mine", 0..1) }).unwrap();
    sweep(&world);
    assert_eq!(subjects(world.user(2)), ["mine:30"]);
    world.operator().remove_producer("rightful").unwrap();
    world.register("heir").watch_project(project("mine", vec![canister])).unwrap();
    sweep(&world);
    assert_hidden();

    world.operator().assign_canister(canister, "cloud").unwrap();
    sweep(&world);
    assert_eq!(canisters_of(&world, "shop")[0].balances.as_ref().unwrap().len(), 1);
    assert_eq!(subjects(world.user(1)), ["shop:30"]);
}
