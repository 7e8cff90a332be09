//! Settings at install, at upgrade and by `update_settings`.

use candid::{encode_args, encode_one};

use crate::support::*;

fn unset() -> Settings {
    Settings::default()
}

/// Installs a second notify with this argument, and says whether that worked.
fn installs(world: &World, arg: Vec<u8>) -> bool {
    let canister = world.pic.create_canister_with_settings(Some(operator()), None);
    world.pic.reinstall_canister(canister, wasm("notify"), arg, Some(operator())).is_ok()
}

#[test]
fn at_first_the_installer_operates_with_the_documented_defaults() {
    let world = World::new();
    let mut settings = world.operator().settings();
    settings.runway_thresholds_days.as_mut().unwrap().sort();
    let defaults = Settings {
        operators: Some(vec![operator()]),
        alert_recipients: Some(vec![]),
        max_rows: Some(50),
        read_retention_days: Some(7),
        default_quiet_hours: None,
        runway_thresholds_days: Some(vec![3, 14, 30]),
        capacity_bytes: Some(100 << 30),
        user_cycles_per_day: Some(10_000_000_000),
        stranger_cycles_per_day: Some(1_000_000_000_000),
        stranger_places: Some(1_000_000),
        producers: None,
    };
    assert_eq!(settings, defaults);
    assert!(installs(&world, encode_args(()).unwrap()), "the argument may be left out");
}

#[test]
fn a_mistyped_install_argument_is_refused_and_not_taken_for_the_defaults() {
    let world = World::new();
    let installs_with = |fields| installs(&world, candid(&format!("(opt record {{ {fields} }})")));
    assert!(installs_with("max_rows = opt (20 : nat32)"));
    assert!(!installs_with("max_rows = opt (20 : int)"));
    assert!(!installs_with("max_row = opt (20 : nat32)"));
}

#[test]
fn an_absent_field_keeps_its_value_in_an_update_and_in_an_upgrade() {
    let installed = Settings {
        operators: Some(users([1])),
        alert_recipients: Some(users([2])),
        max_rows: Some(20),
        read_retention_days: Some(3),
        default_quiet_hours: siesta(),
        runway_thresholds_days: Some(vec![9]),
        capacity_bytes: Some(1 << 30),
        user_cycles_per_day: Some(1 << 31),
        stranger_cycles_per_day: Some(1 << 32),
        stranger_places: Some(33),
        producers: None,
    };
    let world = World::with_settings(installed.clone());
    world.upgrade();
    assert_eq!(world.user(1).settings(), installed);

    world.user(1).update_settings(Settings { read_retention_days: Some(4), ..unset() }).unwrap();
    world.try_upgrade(Some(Settings { alert_recipients: Some(users([5])), ..unset() })).unwrap();
    let changed =
        Settings { read_retention_days: Some(4), alert_recipients: Some(users([5])), ..installed };
    assert_eq!(world.user(1).settings(), changed);

    // What `settings` gives can be sent back as it is.
    world.user(1).update_settings(changed).unwrap();
}

#[test]
fn an_operator_who_is_taken_off_the_list_is_out_and_a_controller_never_is() {
    let world = World::with_settings(Settings { operators: Some(users([1])), ..unset() });
    world.user(1).update_settings(Settings { operators: Some(vec![]), ..unset() }).unwrap();
    world.user(1).try_query::<(Settings,)>("settings", ()).unwrap_err();
    assert_eq!(world.operator().settings().operators, Some(vec![]));
}

#[test]
fn rule_7_max_rows_is_10_to_500_and_set_at_install_only() {
    let world = World::new();
    let rows = |max_rows| Settings { max_rows: Some(max_rows), ..unset() };
    let outcomes = [9, 10, 500, 501].map(|n| installs(&world, encode_one(Some(rows(n))).unwrap()));
    assert_eq!(outcomes, [false, true, true, false]);

    assert_invalid(world.operator().update_settings(rows(60)), "max_rows");
    assert!(world.try_upgrade(Some(rows(60))).unwrap_err().reject_message.contains("max_rows"));
    assert_eq!(world.operator().settings().max_rows, Some(50));
}

#[test]
fn rule_7_each_setting_is_taken_at_its_limit_and_refused_whole_past_it() {
    let world = World::new();
    let days = |days| Settings { read_retention_days: Some(days), ..unset() };
    let thresholds = |days: Vec<u32>| Settings { runway_thresholds_days: Some(days), ..unset() };
    let capacity = |bytes| Settings { capacity_bytes: Some(bytes), ..unset() };
    let allowance = |cycles| Settings { user_cycles_per_day: Some(cycles), ..unset() };
    let strangers = |cycles| Settings { stranger_cycles_per_day: Some(cycles), ..unset() };
    let places = |places| Settings { stranger_places: Some(places), ..unset() };
    let operators = |n| Settings { operators: Some(users(0..n)), ..unset() };
    let alerts = |n| Settings { alert_recipients: Some(users(0..n)), ..unset() };

    for (limit, at, past) in [
        (1, days(1), days(0)),
        (3650, days(3650), days(3651)),
        (1, thresholds(vec![1]), thresholds(vec![0])),
        (365, thresholds(vec![365]), thresholds(vec![366])),
        (8, thresholds((1..=8).collect()), thresholds((1..=9).collect())),
        (1 << 20, capacity(1 << 20), capacity((1 << 20) - 1)),
        (112 << 30, capacity(112 << 30), capacity((112 << 30) + 1)),
        (100_000_000, allowance(100_000_000), allowance(99_999_999)),
        (60_000_000_000, allowance(60_000_000_000), allowance(60_000_000_001)),
        (1, strangers(1), strangers(0)),
        (1, places(1), places(0)),
        (100, operators(100), operators(101)),
        (100, alerts(100), alerts(101)),
    ] {
        world.operator().update_settings(at).unwrap();
        let before = world.operator().settings();
        let past = Settings { default_quiet_hours: siesta(), ..past };
        assert_past_limit(world.operator().update_settings(past), limit);
        world.upgrade();
        assert_eq!(world.operator().settings(), before);
    }
}

#[test]
fn producers_are_listed_100_at_a_time() {
    let world = World::new();
    let names: Vec<_> = (0..105).map(|n| format!("producer {n:03}")).collect();
    let calls = names.iter().map(|name| (operator(), (producer_args(name),)));
    assert!(call_at_once::<_, Done>(&world, "set_producer", calls).iter().all(Result::is_ok));

    let page = |after| world.operator().producers(after).into_iter().map(|producer| producer.name);
    assert_eq!(page(None).collect::<Vec<_>>(), names[..100]);
    assert_eq!(page(Some(&names[99])).collect::<Vec<_>>(), names[100..]);
    assert_eq!(page(Some(&names[104])).count(), 0);
}

#[test]
fn an_upgrade_over_code_that_stored_nothing_is_an_install() {
    let mut world = World::new();
    world.notify = world.install_puppet();
    world.try_upgrade(Some(Settings { max_rows: Some(20), ..Settings::default() })).unwrap();

    let settings = world.operator().settings();
    assert_eq!((settings.operators, settings.max_rows), (Some(vec![operator()]), Some(20)));
}

fn registering(producers: impl Into<Vec<ProducerArgs>>) -> Settings {
    Settings { producers: Some(producers.into()), ..unset() }
}

#[test]
fn the_install_argument_registers_producers() {
    let shop = ProducerArgs { level_cap: Some(Level::Urgent), ..producer_args("shop") };
    let world = World::with_settings(registering([shop, producer_args("blog")]));

    world.caller(owner("blog")).add_row(user(1), note("news"));
    assert_eq!(producer(&world, "shop").level_cap, Level::Urgent);
    assert_eq!(world.operator().settings().producers, None);
    assert_invalid(
        world.operator().update_settings(registering([producer_args("a")])),
        "producers",
    );
}

/// Tools send the same argument with every deploy.
#[test]
fn an_upgrades_argument_registers_new_producers_and_undoes_no_rotation() {
    let world = World::with_settings(registering([producer_args("shop")]));
    world.register_with(ProducerArgs::new("shop", principal("new key")));

    world.try_upgrade(Some(registering(["shop", "blog"].map(producer_args)))).unwrap();
    assert_cannot_send(world.caller(owner("shop")));
    world.caller(owner("blog")).add_row(user(1), note("news"));
}

#[test]
fn an_invalid_producer_fails_the_whole_install_or_upgrade() {
    let world = World::new();
    let settings = registering(["shop", "notify"].map(producer_args));

    assert!(!installs(&world, encode_one(Some(&settings)).unwrap()));
    assert!(world.try_upgrade(Some(settings)).unwrap_err().reject_message.contains("own name"));
    assert_eq!(world.operator().producers(None), []);
}
