//! Upgrades without a stop, and from the watchdog of layout 1.

use pocket_ic::common::rest::BlobCompression;

use crate::support::*;

#[test]
fn an_upgrade_without_a_stop_is_safe_or_refused_at_every_round_of_a_poll() {
    let mut refusals = Vec::new();
    for rounds in 0..7 {
        let world = World::new();
        cloud(&world);
        let (proxy, direct) = (Proxy::install(&world), readable_by(&world, world.notify));
        watch(&world, proxy.project("shop", 0..3));
        watch(&world, project("direct", vec![direct]));
        proxy.report(7 * T, 20);
        proxy.hold(true);

        world.pic.advance_time(HOUR);
        let begun = world.now();
        world.ticks(rounds.min(3));
        if rounds > 3 {
            proxy.hold(false);
            world.ticks(rounds - 4);
        }
        let refusal = world.try_upgrade(None).err().map(|reject| reject.reject_message);
        assert!(refusal.iter().all(|why| why.contains("stop the canister first")), "{refusal:?}");
        refusals.push(refusal.is_some());

        proxy.hold(false);
        await_sweep(&world, begun);
        assert!(canisters_of(&world, "direct")[0].sampled_at >= Some(begun));
        let cycles: Vec<_> = canisters_of(&world, "shop").iter().map(|seen| seen.cycles).collect();
        assert_eq!(cycles, [0, 1, 2].map(|n| Some(7 * T + n)));
        sweep(&world);
        assert_eq!(subjects(world.user(1)), ["shop:30"]);
        assert_eq!((proxy.overlaps(), world.metric("notify_stalls_total")), (0, 0));
    }
    assert!(refusals.contains(&true) && refusals.last() == Some(&false), "{refusals:?}");
}

#[test]
fn a_poll_that_traps_leaves_no_upgrade_refused_and_cancels_no_other() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    proxy.answer(Answer::Reject("BAD CANISTER".into()));
    watch(&world, proxy.project("bad", 0..1));
    proxy.report(Proxy::CYCLES, 100);
    world.damage(&[b"BAD CANISTER"], 0..1);
    watch(&world, proxy.project("good", 1..20));
    let since = world.now();
    sweep(&world);
    assert!(canisters_of(&world, "good").iter().all(|seen| seen.sampled_at > Some(since)));
    assert_eq!(world.metric("notify_stalls_total"), 1);
    world.upgrade();
}

/// The released image, in which the project "store" of "shop" has warned "admin" of 300 days. Its
/// first canister is made again, since a new world gives out the same ids.
fn layout_1() -> (World, Principal) {
    let world = World::new();
    let low = readable_by(&world, world.notify);
    world.burn(low, 400 * B);
    world.advance(2 * HOUR + 10 * MINUTE);
    world.stop(world.notify);
    let image = include_bytes!("../../images/layout-1.bin.gz").to_vec();
    world.pic.set_stable_memory(world.notify, image, BlobCompression::Gzip);
    world.upgrade();
    world.restart(world.notify);
    world.ticks(5);
    (world, low)
}

#[test]
fn a_project_of_layout_1_keeps_its_canisters_its_burn_and_its_warning() {
    let (world, low) = layout_1();
    let admin = world.caller(principal("admin"));
    let seen = || admin.runway("shop", "store").unwrap().canisters.remove(0);
    let warning = only_row(admin);
    assert_eq!((seen().id, seen().balances.unwrap().len()), (low, 1));
    assert!(world.register("other").watch_project(project("mine", vec![low])).is_err());
    assert!(world.metric("notify_shortest_runway_seconds") < 60 * 86_400);

    for _ in 0..12 {
        world.burn(low, 150 * B);
        sweep(&world);
        assert!(seen().burn_per_day > Some(2 * T), "{:?}", seen());
    }
    assert_eq!((only_row(admin), seen().balances.unwrap().len()), (warning, 13));

    world.pic.add_cycles(low, 2000 * T);
    world.advance(2 * HOUR);
    assert_eq!(admin.rows(), []);
}
