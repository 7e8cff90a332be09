//! What work costs, read from balances.

use std::time::Duration;

use candid::Principal;

use crate::{DAY, World};

/// A replica collects idle fees in one round of this many.
const ROUNDS_BETWEEN_CHARGES: usize = 50;
/// In that round it passes over a canister that paid less than this long ago.
const SHORTEST_CHARGED_TIME: Duration = Duration::from_secs(10);
/// Idle fees are rounded to seconds, so they can be this far from the daily rate. No message is
/// this cheap.
const ROUNDING: u128 = 1_000_000;

impl World {
    /// Has every canister pay the idle fees that it owes, which takes 10 seconds and 50 rounds.
    /// Without this a balance can be hours behind, since tests run few rounds in an hour.
    pub fn settle_idle_fees(&self) {
        self.pic.advance_time(SHORTEST_CHARGED_TIME);
        self.ticks(ROUNDS_BETWEEN_CHARGES);
    }

    /// The cycles that `canisters` spend on `work`, beyond what they would pay for lying idle.
    /// Idle fees are [settled](Self::settle_idle_fees) before and after, so what the work leaves
    /// to the next few rounds counts too.
    ///
    /// # Panics
    /// If the work appears to cost nothing or less, since any upper bound would then hold.
    #[track_caller]
    pub fn cycles_spent(&self, canisters: &[Principal], work: impl FnOnce()) -> u128 {
        let spent = self.cycles_spent_if_any(canisters, work);
        assert!(spent > 0, "the work cost nothing, so it was not measured");
        spent
    }

    /// As [`cycles_spent`](Self::cycles_spent), for what may rightly be free, such as an idle hour
    /// or a message that `inspect_message` turns away.
    ///
    /// # Panics
    /// If the work appears to cost less than nothing.
    #[track_caller]
    pub fn cycles_spent_if_any(&self, canisters: &[Principal], work: impl FnOnce()) -> u128 {
        let balance = || canisters.iter().map(|id| self.pic.cycle_balance(*id)).sum::<u128>();
        self.settle_idle_fees();
        let idle_per_day: u128 = canisters.iter().map(|id| self.idle_burn_per_day(*id)).sum();
        let (before, since) = (balance(), self.now());
        work();
        self.settle_idle_fees();

        let seconds = Duration::from_nanos(self.now() - since).as_secs();
        let idle = idle_per_day * u128::from(seconds) / u128::from(DAY.as_secs());
        let (if_idle, after) = (before - idle, balance());
        if if_idle.abs_diff(after) < ROUNDING {
            return 0;
        }
        assert!(after < if_idle, "the work appears to have earned {} cycles", after - if_idle);
        if_idle - after
    }

    pub fn idle_burn_per_day(&self, canister: Principal) -> u128 {
        let burn = self.status(canister).idle_cycles_burned_per_day;
        burn.0.try_into().expect("cycles fit in 128 bits")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn idle_fees_are_left_out_wherever_the_charging_round_falls() {
        let world = World::new();
        let puppet = world.install_puppet();
        let burn = || assert_eq!(world.burn(puppet, 1 << 30), 1 << 30);
        let at_once = world.cycles_spent(&[puppet], burn);
        assert!((1 << 30..1 << 31).contains(&at_once));
        for rounds in [0, 17, 49] {
            world.jump(DAY);
            world.ticks(rounds);
            let over_a_day = world.cycles_spent(&[puppet], || {
                burn();
                world.advance(DAY);
            });
            assert!(over_a_day.abs_diff(at_once) < ROUNDING, "{over_a_day}, not {at_once}");
        }
    }

    #[test]
    #[should_panic = "the work cost nothing"]
    fn work_that_costs_nothing_fails() {
        let world = World::new();
        world.cycles_spent(&[world.install_puppet()], || world.advance(DAY));
    }

    #[test]
    #[should_panic = "appears to have earned"]
    fn work_that_costs_less_than_nothing_fails() {
        let world = World::new();
        let puppet = world.install_puppet();
        world.cycles_spent_if_any(&[puppet], || _ = world.pic.add_cycles(puppet, 1 << 30));
    }
}
