//! Rules 6.2 and 6.6: canisters that can be read, and those that cannot.

use candid::{CandidType, encode_args};

use crate::support::*;

#[test]
fn the_first_sample_projects_idle_burn_down_to_the_freezing_limit() {
    let world = World::new();
    cloud(&world);
    let blackhole = world.install_puppet();
    let (direct, proxied) = (readable_by(&world, world.notify), readable_by(&world, blackhole));
    for (canister, status_proxy) in [(direct, None), (proxied, Some(blackhole))] {
        world.set_freezing_threshold(canister, (1000 * DAY.as_secs()).into());
        let seen =
            watch(&world, Project { status_proxy, ..project("shop", vec![canister]) }).remove(0);
        let idle = world.idle_burn_per_day(canister);
        let (cycles, burn) = (seen.cycles.unwrap(), seen.burn_per_day.unwrap());
        assert!(cycles.abs_diff(world.pic.cycle_balance(canister)) < B);
        assert!(burn.abs_diff(idle) < idle / 100, "{burn} for {idle}");
        let seconds = (cycles - 1000 * burn - 165 * B) * 86_400 / burn;
        assert_eq!(seen.dry_at.unwrap() - seen.sampled_at.unwrap(), seconds as u64 * nanos(SECOND));
    }
}

#[test]
fn status_visibility_lets_notify_read_a_canister_that_it_does_not_control() {
    #[derive(CandidType, serde::Deserialize)]
    enum Visibility {
        #[serde(rename = "allowed_viewers")]
        AllowedViewers(Vec<Principal>),
    }
    #[derive(CandidType)]
    struct Change {
        status_visibility: Option<Visibility>,
    }
    #[derive(CandidType)]
    struct Update {
        canister_id: Principal,
        settings: Change,
    }

    let world = World::new();
    cloud(&world);
    let canister_id = world.install_puppet();
    let refused = watch(&world, project("shop", vec![canister_id])).remove(0);
    assert!(refused.error.is_some() && refused.cycles.is_none() && refused.dry_at.is_none());
    assert_eq!(world.metric("notify_unreadable_canisters"), 1);

    let settings =
        Change { status_visibility: Some(Visibility::AllowedViewers(vec![world.notify])) };
    let update = manage(&world, canister_id, "update_settings", Update { canister_id, settings });
    world.pic.await_call(update).unwrap();
    sweep(&world);
    let seen = canisters_of(&world, "shop").remove(0);
    assert!(seen.error.is_none() && seen.cycles > Some(99 * T));
    assert_eq!(world.metric("notify_unreadable_canisters"), 0);
}

#[test]
fn a_stopped_canister_is_read_and_a_frozen_one_is_dry() {
    let world = World::new();
    cloud(&world);
    let [stopped, frozen] = [(); 2].map(|()| readable_by(&world, world.notify));
    world.stop(stopped);
    world.freeze(frozen);
    let seen = watch(&world, project("shop", vec![stopped, frozen]));
    assert!(seen[0].dry_at > Some(world.now() + nanos(365 * DAY)));
    assert_eq!(world.user(1).runway("cloud", "shop").unwrap().dry_at, seen[1].dry_at);
    assert_eq!(subjects(world.user(1)), ["shop:3"]);
    let body = world.user(1).rows().remove(0).body.unwrap();
    assert!(body.contains("is dry as of") && body.contains(&frozen.to_text()), "{body}");
}

#[test]
fn a_deleted_canister_is_reported_after_a_day_and_then_weekly() {
    let world = World::new();
    cloud(&world);
    let [kept, deleted] = [(); 2].map(|()| readable_by(&world, world.notify));
    let before =
        watch(&world, Project { admins: users([1, 2]), ..project("shop", vec![kept, deleted]) });
    world.stop(deleted);
    world.pic.delete_canister(deleted, Some(operator())).unwrap();

    world.advance(24 * HOUR);
    assert_eq!(world.user(1).rows(), []);
    let after = canisters_of(&world, "shop");
    assert!(after[0].sampled_at > before[0].sampled_at);
    assert_eq!(CanisterRunway { error: None, ..after[1].clone() }, before[1]);

    world.advance(2 * HOUR);
    for admin in [1, 2] {
        assert_eq!(subjects(world.user(admin)), ["shop:unreadable"]);
        let row = world.user(admin).rows().remove(0);
        assert_eq!(
            (&row.kind[..], datum(&row, "canister")),
            ("cycle_watch_failed", &deleted.to_text()[..])
        );
        assert!(row.body.unwrap().contains("DESTINATION_INVALID"));
    }
    let first = only_row(world.user(1)).id;
    world.advance_in_steps(6 * DAY + 12 * HOUR, 12 * HOUR);
    assert_eq!(only_row(world.user(1)).id, first);
    world.advance_in_steps(DAY, 12 * HOUR);
    assert!(only_row(world.user(1)).id > first);

    watch(&world, project("shop", vec![kept]));
    assert_eq!((world.user(1).rows(), world.metric("notify_unreadable_canisters")), (vec![], 0));
}

#[test]
fn an_unreadable_canister_still_crosses_thresholds() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    proxy.report(Proxy::CYCLES, 32);
    watch(&world, proxy.project("shop", 0..100));
    world.freeze(proxy.id);
    world.advance_in_steps(DAY + 18 * HOUR, 14 * HOUR);
    assert_eq!(subjects(world.user(1)), ["shop:unreadable"], "a dry proxy makes no canister dry");
    assert_eq!(datum(&world.user(1).rows()[0], "unreadable"), "100");
    world.advance_in_steps(12 * HOUR, 12 * HOUR);
    assert_eq!(subjects(world.user(1)), ["shop:unreadable", "shop:30"]);
}

#[test]
fn hostile_answers_are_failed_polls_that_cost_little_and_trap_nothing() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    let nulls = encode_args((Vec::<()>::new(),)).unwrap();
    let bomb = [&nulls[..nulls.len() - 1], &[0x80; 5], &[1]].concat();
    let nested = [&b"DIDL\x01\x6e\x00\x01\x00"[..], &[1; 30_000], &[0]].concat();
    let endless_number = [&b"DIDL\0\x01\x7d"[..], &[0xff; 30_000], &[1]].concat();
    let answers = [vec![], b"junk".to_vec(), bomb, nested, endless_number, vec![b'x'; 100_000]]
        .map(Answer::Bytes);
    let reject = Answer::Reject("\x1b[2J\u{202e}é\n".repeat(500));

    for (n, answer) in answers.into_iter().chain([reject]).enumerate() {
        proxy.answer(answer);
        let id = format!("p{n}");
        let spent =
            world.cycles_spent(&[world.notify], || drop(watch(&world, proxy.project(&id, 0..1))));
        let cause = canisters_of(&world, &id).remove(0).error.unwrap();
        assert!(cause.len() <= 300 && !cause.contains(text::is_unsafe), "{cause:?}");
        assert!(spent < B / 2, "answer {n} was dear");
    }
    assert_eq!(world.metric("notify_stalls_total"), 0);
}

#[test]
fn a_balance_of_128_bits_is_read_whole() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    proxy.report(u128::MAX, 20);
    assert_eq!(watch(&world, proxy.project("shop", 0..1))[0].cycles, Some(u128::MAX));
    assert_eq!(subjects(world.user(1)), ["shop:30"]);
}
