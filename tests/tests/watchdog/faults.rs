//! Sweeps resume by themselves, and one project's trouble is no other's.

use candid::CandidType;

use crate::support::*;

/// Interrupts a sweep that has polls in flight and more to make. The next must be whole, and one.
fn sweeps_outlive(fault: impl FnOnce(&World, Proxy)) {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    proxy.hold(true);
    proxy.watch_hundreds(0..3);
    world.tick_until("the proxy is asked", || proxy.asked() == 250);

    fault(&world, proxy);
    proxy.report(Proxy::CYCLES, 20);
    world.advance(2 * HOUR);
    let (asked, since) = (proxy.asked(), world.now());
    sweep(&world);
    assert_all_sampled(&world, since, Proxy::CYCLES, 300);
    assert_eq!(proxy.asked(), asked + 300);
    let mut warned = subjects(world.user(1));
    warned.sort();
    assert_eq!(warned, ["p0:30", "p1:30", "p2:30"]);
}

#[test]
fn sweeps_resume_after_notify_is_frozen_and_topped_up() {
    sweeps_outlive(|world, proxy| {
        world.freeze(world.notify);
        proxy.hold(false);
        world.advance_in_steps(3 * DAY, 12 * HOUR);
        assert_eq!(proxy.asked(), 250);
        world.thaw(world.notify);
        world.ticks(10);
        assert!((300..=600).contains(&(proxy.asked() - 250)), "missed hours are not made up for");
    });
}

#[test]
fn sweeps_resume_after_every_timer_has_trapped() {
    sweeps_outlive(|world, proxy| {
        world.limit_heap(1);
        proxy.hold(false);
        world.advance(3 * HOUR);
        assert!(proxy.asked() <= 300, "a timer ran");
        world.limit_heap(3 << 30);
    });
}

#[test]
fn a_stop_waits_only_for_the_polls_in_flight_and_the_sweep_goes_on_at_the_start() {
    #[derive(CandidType)]
    struct CanisterId {
        canister_id: Principal,
    }

    sweeps_outlive(|world, proxy| {
        let stop =
            manage(world, world.notify, "stop_canister", CanisterId { canister_id: world.notify });
        world.advance_in_steps(70 * SECOND, 35 * SECOND);
        world.pic.ingress_status(stop).expect("the stop has ended").unwrap();
        proxy.hold(false);
        assert_eq!(proxy.asked(), 250);
        world.restart(world.notify);
        world.tick_until("the rest are asked", || proxy.asked() == 300);
    });
}

#[test]
fn a_project_a_canister_or_an_admin_that_always_traps_blocks_no_other() {
    let world = World::new();
    let cloud = cloud(&world);
    let proxy = Proxy::install(&world);
    world.user(2).mute(Mute { kind: Some("BAD INBOX".into()), ..Mute::default() }).unwrap();
    watch(&world, Project { name: "BAD PROJECT".into(), ..proxy.project("a", 0..1) });
    watch(&world, Project { admins: users([2]), ..proxy.project("b", 1..2) });
    proxy.answer(Answer::Reject("BAD CANISTER".into()));
    watch(&world, proxy.project("c", 3..4));
    proxy.hold(true);
    proxy.report(Proxy::CYCLES, 20);
    cloud.watch_project(proxy.project("c", 2..4)).unwrap();
    cloud.watch_project(proxy.project("d", 4..5)).unwrap();
    world.damage(&[b"BAD INBOX", b"BAD PROJECT", b"BAD CANISTER"], 0..1);
    proxy.hold(false);

    for _ in 0..3 {
        sweep(&world);
    }
    world.tick_until("the others are warned", || world.user(1).rows().len() == 2);
    let mut warned = subjects(world.user(1));
    warned.sort();
    assert_eq!(warned, ["c:30", "d:30"]);
    assert!(canisters_of(&world, "d")[0].sampled_at > Some(world.now() - nanos(MINUTE)));
    assert!(world.metric("notify_stalls_total") >= 5);
}
