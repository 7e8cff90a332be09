//! Rule 6.1: sweeps at scale, beside slow proxies, and with few cycles.

use pocket_ic::CreateCanisterParams;

use crate::support::*;

#[test]
fn a_sweep_of_ten_thousand_outlives_upgrades_and_ends_within_its_hour() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    proxy.watch_hundreds(0..100);
    world.tick_until("all are sampled", || proxy.asked() == 10_000);
    proxy.report(Proxy::CYCLES - B, 100);
    let heap = world.metric("notify_heap_memory_bytes");

    world.jump(HOUR);
    let begun = world.now();
    for asked in [13_000, 16_000] {
        world.tick_until("the sweep has gone on", || proxy.asked() > asked);
        world.stop(world.notify);
        assert!(proxy.asked() < asked + 3000, "the sweep went on too far");
        world.upgrade();
        world.restart(world.notify);
    }
    await_sweep(&world, begun);
    assert!(world.now() < begun + nanos(10 * MINUTE));
    assert_all_sampled(&world, begun, Proxy::CYCLES - B, 10_000);
    assert!(proxy.asked() <= 20_800, "only unfinished projects are polled again");
    assert!(heap < 2 << 20, "the heap grew to {heap}");
}

#[test]
fn upgrades_neither_starve_sweeps_nor_add_any() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    watch(&world, proxy.project("shop", 0..1));
    for step in 1..=12 {
        world.upgrade();
        world.advance_in_steps(25 * MINUTE, 5 * MINUTE);
        assert_eq!(proxy.asked(), 1 + step * 25 / 60);
    }
}

#[test]
fn a_sweep_that_runs_into_the_next_hour_is_not_overlapped() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    world.jump(HOUR - 20 * SECOND);
    proxy.hold(true);
    proxy.watch_hundreds(0..2);
    world.advance_in_steps(40 * SECOND, 10 * SECOND);
    assert_eq!(proxy.asked(), 200);
    proxy.hold(false);
    await_sweep(&world, world.now());
    assert_eq!(proxy.overlaps(), 0);
    assert_all_sampled(&world, START, Proxy::CYCLES, 200);
}

#[test]
fn a_proxy_that_hangs_holds_up_no_other_and_times_out() {
    let world = World::new();
    cloud(&world);
    let (hung, healthy) = (Proxy::install(&world), Proxy::install(&world));
    hung.watch_hundreds(0..4);
    healthy.watch_hundreds(4..8);
    let direct = readable_by(&world, world.notify);
    watch(&world, project("direct", vec![direct]));
    hung.hold(true);

    world.jump(HOUR);
    let begun = world.now();
    let is_fresh =
        |id| canisters_of(&world, id).iter().all(|canister| canister.sampled_at >= Some(begun));
    world.tick_until("the others are sampled", || {
        ["p4", "p5", "p6", "p7", "direct"].into_iter().all(is_fresh)
    });
    assert_eq!(world.metric("notify_unreadable_canisters"), 0, "they did not wait for a timeout");

    world.advance_in_steps(3 * MINUTE, 61 * SECOND);
    await_sweep(&world, begun);
    assert_eq!(world.metric("notify_unreadable_canisters"), 400);
    assert!(canisters_of(&world, "p3")[99].error.as_ref().unwrap().starts_with("SYS_UNKNOWN"));
}

#[test]
fn ten_thousand_hung_polls_hold_up_no_other_producer_even_on_two_trillion_cycles() {
    let mut world = World::new();
    let params = CreateCanisterParams { cycles: Some(2 * T), settings: None, placement: None };
    world.notify = world.pic.create_canister_with_params(Some(operator()), params).unwrap();
    let arg = candid::encode_one(None::<Settings>).unwrap();
    world.pic.install_canister(world.notify, wasm("notify"), arg, Some(operator()));
    let (cloud, hog) = (cloud(&world), world.register("hog"));
    let healthy = Proxy::install(&world);
    watch(&world, healthy.project("shop", 0..10));
    let hung = [(); 40].map(|()| Proxy::install(&world));
    hung.iter().for_each(|proxy| proxy.hold(true));
    for (n, proxy) in (1..=100).zip(hung.iter().cycle()) {
        hog.watch_project(proxy.project(&n.to_string(), 100 * n..100 * (n + 1))).unwrap();
    }

    for _ in 0..2 {
        world.jump(HOUR);
        let begun = world.now();
        world.advance_in_steps(2 * MINUTE, 61 * SECOND);
        assert_all_sampled(&world, begun, Proxy::CYCLES, 10);
    }
    cloud.watch_project(healthy.project("new", 10..11)).unwrap();
    world.advance_in_steps(2 * MINUTE, 61 * SECOND);
    assert!(canisters_of(&world, "new")[0].sampled_at.is_some());
    assert!(hung.iter().map(Proxy::asked).sum::<u64>() < 1000, "the hog's sweep is far from over");
}

#[test]
fn polls_are_billed_to_their_producer_and_go_on_past_its_quota() {
    let world = World::new();
    let quota = Some(Quota { cycles_per_day: Some(200_000_000), bytes_per_day: None });
    world.register_with(ProducerArgs { quota, ..ProducerArgs::new("cloud", owner("cloud")) });
    let proxy = Proxy::install(&world);
    watch(&world, proxy.project("shop", 0..100));
    let used = || u128::from(world.operator().producers(None)[0].used_today.cycles);
    let (before, since) = (used(), world.now());
    assert!(before > 200_000_000);
    proxy.report(Proxy::CYCLES, 20);
    let spent = world.cycles_spent(&[world.notify], || sweep(&world));
    assert!((used() - before).abs_diff(spent) < spent / 10, "{} for {spent}", used() - before);
    assert_all_sampled(&world, since, Proxy::CYCLES, 100);
    assert_eq!(subjects(world.user(1)), ["shop:30"]);
}

#[test]
fn more_proxies_than_calls_in_flight_are_all_asked() {
    let world = World::new();
    let cloud = cloud(&world);
    for (n, missing) in imaginary(0..300).into_iter().enumerate() {
        let status_proxy = Some(missing);
        cloud
            .watch_project(Project { status_proxy, ..project(&n.to_string(), imaginary(0..1)) })
            .unwrap();
    }
    sweep(&world);
    world.advance_in_steps(DAY + HOUR, DAY + HOUR);
    await_sweep(&world, world.now() - nanos(MINUTE));
    assert_eq!(world.metric("notify_outcomes_total{outcome=\"appended\"}"), 300);
}

#[test]
fn polls_leave_half_of_the_liquid_balance_for_sends() {
    let world = World::new();
    let cloud = cloud(&world);
    let proxy = Proxy::install(&world);
    watch(&world, proxy.project("shop", 0..100));
    drain(&world, T);
    proxy.hold(true);
    world.advance(HOUR);
    let in_flight = proxy.asked() - 100;
    assert!((8..=12).contains(&in_flight), "{in_flight} calls of 42B each");
    cloud.add_row(user(2), event("still", "served"));
    proxy.hold(false);
    await_sweep(&world, world.now());
    assert_all_sampled(&world, START + nanos(HOUR), Proxy::CYCLES, 100);
}
