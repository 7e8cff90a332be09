//! Time and rounds. A clock only ever moves forwards.

use std::time::Duration;

use notify_types::Timestamp;

use crate::World;

pub const SECOND: Duration = Duration::from_secs(1);
pub const MINUTE: Duration = Duration::from_mins(1);
pub const HOUR: Duration = Duration::from_hours(1);
pub const DAY: Duration = Duration::from_hours(24);

/// Monday 11 January 2027, 12:00 UTC.
pub const START: Timestamp = 1_799_668_800_000_000_000;

/// Enough for a timer's call to itself, and for a call that it makes, to be answered.
const ROUNDS_TO_SETTLE: usize = 5;
const MOST_ROUNDS_TO_WAIT: usize = 2000;

/// A duration in the unit of a [`Timestamp`].
pub fn nanos(duration: Duration) -> u64 {
    duration.as_nanos().try_into().expect("under 584 years")
}

impl World {
    pub fn now(&self) -> Timestamp {
        self.pic.get_time().as_nanos_since_unix_epoch()
    }

    /// Lets `duration` pass an hour at a time, so that timers fire when they would.
    pub fn advance(&self, duration: Duration) {
        self.advance_in_steps(duration, HOUR);
    }

    /// Lets `duration` pass, running a few rounds after each `step`.
    pub fn advance_in_steps(&self, duration: Duration, step: Duration) {
        let mut left = duration;
        while !left.is_zero() {
            let step = step.min(left);
            self.pic.advance_time(step);
            self.ticks(ROUNDS_TO_SETTLE);
            left -= step;
        }
    }

    /// Moves the clock in one leap, and runs the one round that shows it to queries.
    pub fn jump(&self, duration: Duration) {
        self.pic.advance_time(duration);
        self.pic.tick();
    }

    pub fn jump_to(&self, time: Timestamp) {
        let ahead = time.checked_sub(self.now()).expect("a time in the future");
        self.jump(Duration::from_nanos(ahead));
    }

    /// Runs rounds without moving the clock on.
    pub fn ticks(&self, rounds: usize) {
        (0..rounds).for_each(|_| self.pic.tick());
    }

    /// Runs a round a second until `holds`, and panics naming `what` if it never does.
    #[track_caller]
    pub fn tick_until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        for _ in 0..MOST_ROUNDS_TO_WAIT {
            if holds() {
                return;
            }
            self.jump(SECOND);
        }
        panic!("waited {MOST_ROUNDS_TO_WAIT} rounds in vain until {what}");
    }
}
