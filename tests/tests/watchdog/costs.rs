//! What the watchdog costs, by notify's balance. `--nocapture` shows the figures.

use crate::support::*;

/// The cycles that notify spends in a day beyond its idle burn, once it has a week of history.
fn cost_of_a_day(world: &World) -> u128 {
    world.advance(7 * DAY);
    world.cycles_spent(&[world.notify], || world.advance(DAY))
}

#[test]
fn an_idle_days_timers_cost_under_500m_and_each_watched_canister_under_300m() {
    let world = World::new();
    let idle = cost_of_a_day(&world);

    let cloud = cloud(&world);
    let canisters: Vec<_> = (0..10).map(|_| readable_by(&world, world.notify)).collect();
    watch(&world, project("shop", canisters.clone()));
    let together = (cost_of_a_day(&world) - idle) / 10;

    cloud.unwatch_project("shop").unwrap();
    watch(&world, project("shop", canisters[..1].to_vec()));
    let alone = cost_of_a_day(&world) - idle;
    println!("cycles a day: idle timers {idle}; a canister of ten {together}, alone {alone}");
    assert!(idle < 500_000_000 && together.max(alone) < 300_000_000);
}
