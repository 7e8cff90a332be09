//! Rules 6.3 to 6.5: who is warned, when, and of what.

use crate::support::*;

/// A new canister's 100T last about 32 days at this rate.
const HOURLY_BURN: u128 = 130 * B;

#[test]
fn canisters_that_burn_warn_each_admin_three_times_and_again_after_a_top_up() {
    let world = World::new();
    cloud(&world);
    let blackhole = world.install_puppet();
    let canisters = [readable_by(&world, world.notify), readable_by(&world, blackhole)];
    let ids = ["direct", "proxied"];
    for (index, status_proxy) in [None, Some(blackhole)].into_iter().enumerate() {
        let admins = users([2 * index, 2 * index + 1]);
        watch(
            &world,
            Project { admins, status_proxy, ..project(ids[index], vec![canisters[index]]) },
        );
    }
    let days_left = || {
        let status = world.status(canisters[0]);
        let [cycles, idle] = [status.cycles, status.idle_cycles_burned_per_day]
            .map(|nat| u128::try_from(nat.0).unwrap());
        (cycles - 30 * idle - 40 * B) as f64 / (24 * HOURLY_BURN + idle) as f64
    };
    let burn_down_to = |days: f64| {
        for _ in 0..((days_left() - days) * 24.0).ceil() as u32 {
            assert_eq!(
                canisters.map(|canister| world.burn(canister, HOURLY_BURN)),
                [HOURLY_BURN; 2]
            );
            world.advance(HOUR);
        }
    };
    let assert_warned_of = |thresholds: &[u32]| {
        for admin in 0..4 {
            let expected: Vec<_> =
                thresholds.iter().map(|days| format!("{}:{days}", ids[admin / 2])).collect();
            assert_eq!(subjects(world.user(admin)), expected);
        }
    };

    let thresholds = [30, 14, 3];
    for (crossed, days) in thresholds.map(f64::from).into_iter().enumerate() {
        burn_down_to(days + 2.0 / 24.0);
        assert_warned_of(&thresholds[..crossed]);
        burn_down_to(days - 2.0 / 24.0);
        assert_warned_of(&thresholds[..=crossed]);
    }
    let rows = world.user(2).rows();
    let heads: Vec<_> = rows.iter().map(|row| (&row.title[..], row.level)).collect();
    assert_eq!(
        heads,
        [
            ("Cycle runway · 3 days", Level::Urgent),
            ("Cycle runway · 14 days", Level::Normal),
            ("Cycle runway · 30 days", Level::Normal)
        ]
    );
    let dry_at = world.now() + (days_left() * nanos(DAY) as f64) as u64;
    for (row, advice) in rows.iter().zip([" now.", " soon.", " before then."]) {
        assert_eq!((&row.producer[..], &row.kind[..]), ("cloud", "cycle_runway"));
        assert_eq!(row.link.as_deref(), Some("https://cloud.example/proxied/billing"));
        assert_eq!(datum(row, "canister"), canisters[1].to_text());
        assert!(datum(row, "dry_at").parse::<u64>().unwrap().abs_diff(dry_at) < nanos(2 * HOUR));
        let body = row.body.as_ref().unwrap();
        for fact in ["Project proxied", datum(row, "canister"), datum(row, "dry_on"), advice] {
            assert!(body.contains(fact), "{body}");
        }
    }

    for canister in canisters {
        world.pic.add_cycles(canister, 13 * 24 * HOURLY_BURN);
    }
    burn_down_to(15.5);
    assert_warned_of(&[30]);
    burn_down_to(13.8);
    assert_warned_of(&[30, 14]);
}

#[test]
fn starting_below_several_thresholds_sends_the_lowest_within_the_cap_and_outside_the_rate() {
    let world = World::new();
    let rate = Some(Rate { burst: 1, per_day: 1 });
    let cloud =
        world.register_with(ProducerArgs { rate, ..ProducerArgs::new("cloud", owner("cloud")) });
    cloud.send(user(9), event("spends", "the only token"));
    let proxy = Proxy::install(&world);
    proxy.report(Proxy::CYCLES, 2);
    watch(&world, proxy.project("shop", 0..3));
    world.advance(5 * HOUR);
    assert_eq!(subjects(world.user(1)), ["shop:3"]);
    assert_eq!(world.user(1).rows()[0].level, Level::Normal);
}

#[test]
fn a_fired_threshold_stays_quiet_through_dismissal_upgrade_and_watching_again() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    proxy.report(Proxy::CYCLES, 10);
    watch(&world, proxy.project("shop", 0..1));
    assert_eq!(world.user(1).dismiss(&[world.user(1).rows()[0].id], None).changed, 1);
    world.upgrade();
    watch(&world, Project { admins: users([1, 2]), ..proxy.project("shop", 0..2) });
    assert_eq!(subjects(world.user(2)), ["shop:14"], "a new admin gets the standing warning");
    world.advance(5 * HOUR);
    assert_eq!((world.user(1).rows().len(), subjects(world.user(2)).len()), (0, 1));
}

#[test]
fn a_dip_that_the_next_sample_undoes_warns_no_one() {
    let world = World::new();
    cloud(&world);
    let canister = readable_by(&world, world.notify);
    watch(&world, project("shop", vec![canister]));
    world.advance(3 * HOUR);
    let burnt = world.burn(canister, 99 * T);
    sweep(&world);
    assert!(canisters_of(&world, "shop")[0].cycles < Some(T));
    world.pic.add_cycles(canister, burnt);
    world.advance(3 * HOUR);
    assert_eq!(world.user(1).rows(), []);
    assert!(canisters_of(&world, "shop")[0].burn_per_day < Some(10 * B));
}

#[test]
fn seven_days_above_a_threshold_retract_its_warning() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    proxy.report(Proxy::CYCLES, 20);
    watch(&world, proxy.project("shop", 0..1));
    proxy.report(Proxy::CYCLES, 90);
    world.advance_in_steps(7 * DAY, 12 * HOUR);
    assert_eq!(subjects(world.user(1)), ["shop:30"]);
    world.advance_in_steps(DAY, 12 * HOUR);
    assert_eq!(world.user(1).rows(), []);
}

#[test]
fn the_operators_thresholds_apply() {
    let runway_thresholds_days = Some(vec![1, 60]);
    let world = World::with_settings(Settings { runway_thresholds_days, ..Settings::default() });
    cloud(&world);
    let proxy = Proxy::install(&world);
    for days in [50, 10, 1] {
        proxy.report(Proxy::CYCLES, days);
        watch(&world, proxy.project("shop", 0..1));
        world.advance(2 * HOUR);
    }
    let heads: Vec<_> =
        world.user(1).rows().into_iter().map(|row| (row.title, row.level)).collect();
    assert_eq!(
        heads,
        [
            ("Cycle runway · 1 day".into(), Level::Urgent),
            ("Cycle runway · 60 days".into(), Level::Normal)
        ]
    );
}
