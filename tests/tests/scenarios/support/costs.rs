use notify_tests::{DAY, World, nanos};

/// The cycles that notify spends during `work`, less what it pays for merely existing.
pub fn cycles_spent_working(world: &World, work: impl FnOnce()) -> u128 {
    let idle_per_day = u128::try_from(world.status(world.notify).idle_cycles_burned_per_day.0);
    let (balance, since) = (world.pic.cycle_balance(world.notify), world.now());
    work();
    let idle = idle_per_day.unwrap() * u128::from(world.now() - since) / u128::from(nanos(DAY));
    (balance - world.pic.cycle_balance(world.notify)).saturating_sub(idle)
}
