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
        (cycles - 30 * idle - 165 * B) as f64 / (24 * HOURLY_BURN + idle) as f64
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
    for (row, advice) in rows.iter().zip([" now:", " soon:", " before then:"]) {
        assert_eq!((&row.producer[..], &row.kind[..]), ("cloud", "cycle_runway"));
        assert_eq!(row.link.as_deref(), Some("https://cloud.example/proxied/billing"));
        assert_eq!(datum(row, "canister"), canisters[1].to_text());
        assert!(datum(row, "dry_at").parse::<u64>().unwrap().abs_diff(dry_at) < nanos(2 * HOUR));
        let body = row.body.as_ref().unwrap();
        for fact in ["Project proxied", datum(row, "canister"), advice] {
            assert!(body.contains(fact), "{body}");
        }
    }

    for canister in canisters {
        world.pic.add_cycles(canister, 13 * 24 * HOURLY_BURN);
    }
    burn_down_to(15.6);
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
    watch(&world, Project { admins: users([1, 2]), ..proxy.project("shop", 0..1) });
    assert_eq!(subjects(world.user(2)), ["shop:14"], "a new admin gets the standing warning");
    world.advance(5 * HOUR);
    assert_eq!((world.user(1).rows().len(), subjects(world.user(2)).len()), (0, 1));
}

#[test]
fn a_row_gives_the_days_left_then_the_project_and_the_date_then_the_canister() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    proxy.report_of(0, 165 * B + 245 * B, 10 * B);
    watch(&world, Project { name: "Corner Shop".into(), ..proxy.project("shop", 0..1) });
    let (row, canister) = (only_row(world.user(1)), imaginary(0..1)[0]);
    assert_eq!(
        (&*row.title, row.subject_ref.as_deref()),
        ("Cycle runway · 25 days", Some("shop:30"))
    );
    let body = format!(
        "Corner Shop runs dry around 5 Feb.\nTop up this canister before then:\n{canister}\n\
         Dry is 165B cycles above the freezing limit. Some canisters can run on less."
    );
    assert_eq!(row.body, Some(body));
    let facts = ["threshold_days", "days_left", "dry_on", "cycles", "burn_per_day"];
    assert_eq!(
        facts.map(|key| datum(&row, key)),
        ["30", "25", "2027-02-05", "410000000000", "10000000000"]
    );
}

#[test]
fn the_second_canister_is_named_and_so_is_one_that_is_dry() {
    let world = World::new();
    cloud(&world);
    let (proxy, ids) = (Proxy::install(&world), imaginary(0..2));
    let report = |hours_left: [u128; 2]| {
        (0..)
            .zip(hours_left)
            .for_each(|(n, hours)| proxy.report_of(n, 165 * B + hours * B, 24 * B));
    };
    let urgent = || {
        let row = world.user(1).rows().into_iter().find(|row| row.level == Level::Urgent).unwrap();
        let body = row.body.unwrap();
        (row.title, [0, 1].map(|n| body.contains(&ids[n].to_text())), row.id)
    };
    report([96, 101]);
    watch(&world, proxy.project("shop", 0..2));
    for hour in 1..=40 {
        report([96 - hour, 101 - hour]);
        sweep(&world);
    }
    assert_eq!(subjects(world.user(1)), ["shop:14", "shop:3"]);
    assert_eq!(urgent().1, [true, true]);

    for hour in 41..=90 {
        report([10_000 - hour, 101 - hour]);
        sweep(&world);
    }
    let before = urgent();
    assert_eq!((subjects(world.user(1)), before.1), (vec!["shop:3".into()], [false, true]));

    report([9000, 0]);
    world.advance(3 * HOUR);
    let dry = urgent();
    assert_eq!((&*dry.0, dry.1), ("Cycle runway · 0 days", [false, true]));
    world.advance(DAY);
    assert!(dry.2 != before.2 && urgent() == dry, "it is said once");
}

#[test]
fn one_row_names_a_hundred_canisters_under_the_longest_name() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    proxy.report(Proxy::CYCLES, 20);
    let canisters: Vec<_> =
        (0..100).map(|n| Principal::from_slice(&[0, 0, 0, 0, 0, 0, 0, n, 1, 1])).collect();
    let name = "n".repeat(128);
    watch(&world, Project { name, canisters: canisters.clone(), ..proxy.project("shop", 0..0) });
    let body = only_row(world.user(1)).body.unwrap();
    assert!(canisters.iter().all(|id| body.contains(&format!("\n{id} 31 Jan"))), "{body}");
    assert!(body.ends_with("can run on less."), "{body}");
}

#[test]
fn daily_top_ups_around_three_days_warn_once_and_again_when_they_stop() {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    let burn = |hours_left: std::ops::RangeInclusive<u128>| {
        for hours in hours_left.rev() {
            proxy.report(165 * B + hours * T, 1000);
            sweep(&world);
        }
        world.metric("notify_outcomes_total{outcome=\"appended\"}")
    };
    watch(&world, proxy.project("shop", 0..1));
    let warnings = burn(61..=84);
    assert_eq!(subjects(world.user(1)).last().unwrap(), "shop:3");
    assert_eq!([(); 3].map(|()| burn(61..=84)), [warnings; 3]);
    assert_eq!(burn(40..=60), warnings + 1);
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
            ("Cycle runway · 50 days".into(), Level::Normal)
        ]
    );
}
