use std::time::Duration;

use candid::Principal;
use ic_stable_structures::Memory;

const KIB: u64 = 1024;
const MIB: u64 = 1024 * KIB;
const LONGEST_LINGER: Duration = Duration::from_secs(3600);
/// The longest bounded wait that the platform allows.
const LONGEST_TIMEOUT_SECONDS: u32 = 300;

/// Starts the outbox with its defaults. Call it in both `init` and `post_upgrade`.
///
/// `memory` is the outbox's alone, such as one id of a `MemoryManager`. `notify` is the notify
/// canister; `None` keeps the one that was last given.
///
/// # Traps
///
/// If the memory holds something else or cannot grow to the capacity, if no notify canister was
/// ever given, or in an upgrade without a stop while the outbox's timer is firing. The install or upgrade then fails and changes nothing.
pub fn start(memory: impl Memory + 'static, notify: impl Into<Option<Principal>>) {
    Config::new().start(memory, notify);
}

/// Settings for the outbox, where the defaults of [`start`] do not fit.
#[derive(Clone, Debug)]
#[must_use = "settings do nothing until `start` is called"]
pub struct Config {
    pub(crate) capacity: u64,
    pub(crate) linger: u64,
    pub(crate) timeout_seconds: u32,
    pub(crate) producer: Option<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self::new()
    }
}

impl Config {
    /// The defaults.
    pub fn new() -> Self {
        // A `MemoryManager` gives each id this much in any case.
        Self {
            capacity: 8 * MIB,
            linger: 0,
            timeout_seconds: LONGEST_TIMEOUT_SECONDS,
            producer: None,
        }
    }

    /// The stable memory to set aside: 8 MiB by default, and kept within 4 KiB to 1 GiB. An upgrade
    /// may change it, and nothing that waits is lost by that.
    pub fn capacity(self, bytes: u64) -> Self {
        Self { capacity: bytes.clamp(4 * KIB, 1024 * MIB), ..self }
    }

    /// How long the first entry waits for others to share its call, up to an hour. By default it
    /// leaves with the message that made it.
    pub fn linger(self, delay: Duration) -> Self {
        Self { linger: delay.min(LONGEST_LINGER).as_nanos() as u64, ..self }
    }

    /// How long to wait for a reply before trying again: 1 to 300 seconds, and 300 by default. It
    /// is also the longest that the outbox can keep the canister from stopping.
    pub fn bounded_wait(self, seconds: u32) -> Self {
        Self { timeout_seconds: seconds.clamp(1, LONGEST_TIMEOUT_SECONDS), ..self }
    }

    /// The producer whose delegate this canister is. The outbox then accepts its owner's
    /// invitation by itself, and no one else's.
    pub fn producer(self, name: impl Into<String>) -> Self {
        Self { producer: Some(name.into()), ..self }
    }

    /// As [`start`]. A second call changes the settings and `notify`, but not the memory.
    pub fn start(self, memory: impl Memory + 'static, notify: impl Into<Option<Principal>>) {
        if let Err(cause) = crate::pump::start(Box::new(memory), notify.into(), self) {
            ic_cdk::trap(format!("notify-client cannot start: {cause}"));
        }
    }
}
