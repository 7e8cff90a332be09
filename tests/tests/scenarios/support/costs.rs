use notify_tests::World;

/// The cycles that notify spends on `work`, which may be none.
#[track_caller]
pub fn cycles_spent_working(world: &World, work: impl FnOnce()) -> u128 {
    world.cycles_spent_if_any(&[world.notify], work)
}
