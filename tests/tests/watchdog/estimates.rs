//! Rules 6.2 and 6.3: the reserve, what is no rate, and what is. The simulations have many more.

use crate::support::*;

/// One canister behind a proxy, whose balance the test moves hour by hour.
struct Watched<'w> {
    world: &'w World,
    proxy: Proxy<'w>,
    cycles: u128,
}

impl<'w> Watched<'w> {
    fn with(world: &'w World, cycles: u128) -> Self {
        cloud(world);
        let proxy = Proxy::install(world);
        proxy.report_of(0, cycles, B);
        watch(world, proxy.project("shop", 0..1));
        Self { world, proxy, cycles }
    }

    fn burn(&mut self, per_day: u128, hours: u32) {
        for _ in 0..hours {
            self.cycles -= per_day / 24;
            self.proxy.report_of(0, self.cycles, B);
            sweep(self.world);
        }
    }

    fn days_left(&self) -> u64 {
        (canisters_of(self.world, "shop")[0].dry_at.unwrap() - self.world.now()) / nanos(DAY)
    }
}

#[test]
fn the_reserve_is_165b_unless_the_project_sets_it() {
    let world = World::new();
    let canister = Watched::with(&world, 185 * B + B / 2);
    assert_eq!((canister.days_left(), subjects(world.user(1))), (20, vec!["shop:30".into()]));
    let seen = Project { reserve: Some(40 * B), ..canister.proxy.project("shop", 0..1) };
    watch(&world, seen.clone());
    assert_eq!((canister.days_left(), &all_projects(&world)[0].project), (145, &seen));
    watch(&world, Project { reserve: Some(u128::MAX), ..seen });
    assert_eq!(world.user(1).rows()[0].title, "Cycle runway · 0 days");
}

#[test]
fn a_reading_that_is_too_high_or_too_low_moves_nothing() {
    const BURN: u128 = 3_550_000_000;
    let world = World::new();
    let mut canister = Watched::with(&world, 165 * B + 98 * BURN);
    for error in [70_000_000_000, -400_000_000_000] {
        canister.burn(BURN, 6);
        canister.cycles = canister.cycles.strict_add_signed(error);
        canister.burn(BURN, 1);
        canister.cycles = canister.cycles.strict_sub_signed(error);
        canister.burn(BURN, 3);
        assert_eq!((canister.days_left(), world.user(1).rows()), (97, vec![]));
    }
}

#[test]
fn one_payment_is_no_rate() {
    let world = World::new();
    let mut canister = Watched::with(&world, 3 * T);
    canister.burn(5 * B, 6);
    canister.cycles -= T / 2;
    for _ in 0..30 {
        canister.burn(5 * B, 1);
        assert!((460..470).contains(&canister.days_left()));
    }
    assert_eq!(world.metric("notify_outcomes_total{outcome=\"appended\"}"), 0);
}

#[test]
fn a_runaway_warns_in_three_sweeps_and_is_taken_back_within_a_day_of_its_end() {
    let world = World::new();
    let mut canister = Watched::with(&world, 3 * T);
    canister.burn(5 * B, 30);
    canister.burn(250 * B, 3);
    assert_eq!(only_row(world.user(1)).title, "Cycle runway · 12 days");
    assert_eq!(canister.days_left(), 11);
    canister.burn(5 * B, 12);
    assert_eq!(world.user(1).rows(), []);
}

#[test]
fn runway_gives_a_week_of_balances_and_metrics_the_shortest_runway() {
    let world = World::new();
    let mut canister = Watched::with(&world, 2165 * B);
    watch(&world, canister.proxy.project("other", 1..2));
    canister.burn(24 * B, 200);
    let seen = canisters_of(&world, "shop").remove(0);
    let balances = seen.balances.unwrap();
    assert!((168..=169).contains(&balances.len()));
    assert!(
        balances.iter().rev().zip(0..).all(|(balance, age)| balance.cycles == (1965 + age) * B)
    );
    assert!(balances.is_sorted_by_key(|balance| balance.at));
    assert_eq!(balances.last().map(|last| last.at), seen.sampled_at);
    assert_eq!(all_projects(&world)[0].canisters[0].balances, None);

    let assert_shortest_is = |days: u128| {
        let seconds = world.metric("notify_shortest_runway_seconds");
        assert!(seconds.abs_diff(days * 86_400) < days * 86_400 / 50, "{seconds}");
    };
    assert_shortest_is(75);
    cloud(&world).unwatch_project("shop").unwrap();
    assert_shortest_is(100);
}
