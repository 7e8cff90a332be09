//! When the next call goes, and how much it carries.

use notify_types::limits::BATCH_ITEMS;
use notify_types::{Error, Timestamp};

use crate::outbox::Progress;
use crate::{CallError, log};

pub const SECOND: u64 = 1_000_000_000;
const LONGEST_BACKOFF: u64 = 300 * SECOND;
const WINDOW_GROWTH: usize = 4;

pub struct Pace {
    /// The most entries in a call. It narrows when calls fail, since every byte of a refused call
    /// is paid for, and widens as they succeed.
    pub window: usize,
    backoff: u64,
    pub hold: Option<Hold>,
}

pub struct Hold {
    pub until: Timestamp,
    pub cause: String,
}

impl Default for Pace {
    fn default() -> Self {
        Self { window: BATCH_ITEMS, backoff: SECOND, hold: None }
    }
}

impl Pace {
    /// Learns from a call that carried `sent` entries.
    pub fn record(&mut self, sent: usize, progress: Progress, now: Timestamp) {
        if progress.settled > 0 {
            (self.backoff, self.hold) = (SECOND, None);
        }
        match progress.obstacle {
            None => self.window = (self.window * WINDOW_GROWTH).min(BATCH_ITEMS),
            // One of several entries is at fault, and halving finds it.
            Some(CallError::Refused(Error::Invalid { .. })) => {
                (self.window, self.hold) = (sent / 2, None);
            }
            Some(error @ CallError::Refused(Error::RateLimited { retry_at, .. })) => {
                self.window = (2 * progress.settled + 1).min(BATCH_ITEMS);
                self.back_off(error.to_string(), now, retry_at);
            }
            Some(error) => {
                self.window = sent.div_ceil(WINDOW_GROWTH);
                self.back_off(error.to_string(), now, now);
            }
        }
    }

    /// Waits twice as long as the last time, and at least until `earliest`.
    pub fn back_off(&mut self, cause: String, now: Timestamp, earliest: Timestamp) {
        let until = earliest.max(now + self.backoff);
        self.backoff = (self.backoff * 2).min(LONGEST_BACKOFF);
        if self.hold.as_ref().is_none_or(|hold| hold.cause != cause) {
            log(format_args!("held up, and will try again: {cause}"));
        }
        self.hold = Some(Hold { until, cause });
    }
}
