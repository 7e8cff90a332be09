//! Watching, changing, listing and removing projects. The limits of single fields, and who may call
//! what, are among the other scenarios.

use crate::support::*;

#[test]
fn watching_again_keeps_the_history_of_the_canisters_that_stay() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    watch(&world, proxy.project("shop", 0..2));
    for hour in 1..=3 {
        proxy.report(Proxy::CYCLES - hour * T, 100);
        sweep(&world);
    }
    let learnt = canisters_of(&world, "shop")[1].burn_per_day;
    assert!(learnt.unwrap().abs_diff(24 * T) < T / 10);

    assert_eq!(watch(&world, proxy.project("shop", 1..3))[0].burn_per_day, learnt);
    let again = watch(&world, proxy.project("shop", 0..2));
    assert!(again[0].burn_per_day < Some(T) && again[1].burn_per_day == learnt);
}

#[test]
fn a_principal_named_twice_counts_once_and_a_refusal_changes_nothing() {
    let world = World::new();
    let cloud = cloud(&world);
    let shop = project("shop", imaginary(0..1));
    let twice =
        Project { admins: users([1, 1]), canisters: shop.canisters.repeat(2), ..shop.clone() };
    cloud.watch_project(twice).unwrap();
    let (anonymous, management) = (Principal::anonymous(), Principal::management_canister());
    for (expected, bad) in [
        ("admins", Project { admins: vec![anonymous], ..shop.clone() }),
        ("canisters", Project { canisters: vec![management], ..shop.clone() }),
        ("status_proxy", Project { status_proxy: Some(anonymous), ..shop.clone() }),
        ("billing_link", Project { billing_link: Some("javascript:pay()".into()), ..shop.clone() }),
    ] {
        assert!(
            matches!(cloud.watch_project(bad), Err(Error::Invalid { field, .. }) if field == expected)
        );
    }
    assert_eq!(cloud.projects(None)[0].project, shop);
    assert_eq!(world.metric("notify_watched_canisters"), 1);
    cloud.watch_project(Project { billing_link: Some(String::new()), ..shop }).unwrap();
    assert_eq!(cloud.projects(None)[0].project.billing_link, None);
}

#[test]
fn projects_come_a_hundred_at_a_time_and_belong_to_their_producer() {
    let world = World::new();
    let (cloud, other) = (cloud(&world), world.register("other"));
    let ids: Vec<_> = (100..=200).map(|n| n.to_string()).collect();
    for id in &ids {
        cloud.watch_project(project(id, imaginary(0..1))).unwrap();
    }
    other.watch_project(project("150", imaginary(5..7))).unwrap();
    other.unwatch_project("151").unwrap();
    assert_eq!((cloud.projects(None).len(), other.projects(None).len()), (100, 1));
    let listed: Vec<_> = all_projects(&world).into_iter().map(|runway| runway.project.id).collect();
    assert_eq!(listed, ids);
    assert_eq!((other.runway("cloud", "150"), canisters_of(&world, "150").len()), (None, 1));
}

#[test]
fn a_producer_watches_ten_thousand_canisters_and_can_list_the_longest_of_them() {
    let world = World::new();
    let cloud = cloud(&world);
    let proxy = Proxy::install(&world);
    proxy.answer(Answer::Reject("no ".repeat(200)));
    let longest = |n: u32| Project {
        name: "n".repeat(128),
        admins: users(0..100),
        canisters: users(100..200),
        billing_link: Some(format!("/{}", "l".repeat(2047))),
        ..proxy.project(&format!("{n:064}"), 0..0)
    };
    (0..100).for_each(|n| cloud.watch_project(longest(n)).unwrap());
    let one_more = || cloud.watch_project(project("more", imaginary(0..1)));
    assert!(matches!(one_more(), Err(Error::AtCapacity { what }) if what.contains("10000")));
    cloud.watch_project(longest(7)).unwrap();
    world.register("other").watch_project(proxy.project("more", 1..2)).unwrap();

    world.tick_until("all have failed", || world.metric("notify_unreadable_canisters") == 10_001);
    let page = cloud.update_raw("projects", candid::encode_one(None::<String>).unwrap()).unwrap();
    assert!(page.len() < limits::MESSAGE_BYTES);
    assert_eq!(all_projects(&world).len(), 100);

    cloud.unwatch_project(&longest(7).id).unwrap();
    one_more().unwrap();
}

/// Makes a change while a reply is on its way that would warn of 3 days.
fn with_a_late_reply(change: impl FnOnce(&World, Proxy)) -> World {
    let world = World::new();
    let proxy = Proxy::install(&world);
    proxy.report(Proxy::CYCLES, 1);
    proxy.hold(true);
    cloud(&world).watch_project(proxy.project("shop", 0..2)).unwrap();
    world.tick_until("the proxy is asked", || proxy.asked() == 2);
    change(&world, proxy);
    proxy.hold(false);
    world.ticks(5);
    sweep(&world);
    assert_eq!((world.user(1).rows(), world.metric("notify_stalls_total")), (vec![], 0));
    world
}

#[test]
fn a_late_reply_does_not_bring_an_unwatched_project_back() {
    let world = with_a_late_reply(|world, _| cloud(world).unwatch_project("shop").unwrap());
    assert_eq!((all_projects(&world), world.metric("notify_watched_canisters")), (vec![], 0));
}

#[test]
fn a_late_reply_from_a_replaced_proxy_is_dropped() {
    let world = with_a_late_reply(|world, _| {
        let honest = Proxy::install(world);
        honest.report(7 * T, 100);
        watch(world, honest.project("shop", 0..2));
    });
    assert_all_sampled(&world, START, 7 * T, 2);
}

#[test]
fn a_late_reply_outlives_its_producer_and_a_namesake_inherits_nothing() {
    let world = with_a_late_reply(|world, proxy| {
        proxy.watch_hundreds(1..4);
        world.operator().remove_producer("cloud").unwrap();
        assert_eq!(cloud(world).projects(None), []);
    });
    let gauges = ["notify_watched_canisters", "notify_unreadable_canisters", "notify_chores"];
    assert_eq!(gauges.map(|name| world.metric(name)), [0; 3]);
}
