//! When a call that ic-cdk-timers makes for the outbox may be in flight.
//!
//! Its callback frees a pointer into the heap, so it would corrupt a build that did not make the
//! call. The outbox keeps these times in stable memory, and refuses an upgrade that falls in them.

use notify_types::Timestamp;
use serde::{Deserialize, Serialize};

use crate::SECOND;

/// The reply is queued when the timer's task ends, and is mostly handled in the same round.
const REPLY_TIME: u64 = 5 * SECOND;

/// When the first unfinished timer can fire, and when the reply to the last finished one will be in.
#[derive(Serialize, Deserialize, Clone, Copy, Default, PartialEq, Eq)]
pub struct InFlight(Option<Timestamp>, Timestamp);

impl InFlight {
    pub fn is_never(&self) -> bool {
        *self == Self::default()
    }

    pub fn may_be_at(self, now: Timestamp) -> bool {
        self.0.is_some_and(|fires| fires <= now) || now < self.1
    }
}

#[derive(Default)]
pub struct TimerCalls {
    /// When each is due, and when it can first fire.
    unfinished: Vec<(Timestamp, Timestamp)>,
    replied_by: Timestamp,
}

impl TimerCalls {
    /// No timer fires in the round that sets it, so one set by `pre_upgrade` refuses nothing.
    pub fn set(&mut self, due: Timestamp, now: Timestamp) {
        self.unfinished.push((due, due.max(now + 1)));
    }

    pub fn finish(&mut self, due: Timestamp, now: Timestamp) {
        if let Some(index) = self.unfinished.iter().position(|&(other, _)| other == due) {
            self.unfinished.swap_remove(index);
            self.replied_by = now + REPLY_TIME;
        }
    }

    pub fn in_flight(&self) -> InFlight {
        InFlight(self.unfinished.iter().map(|&(_, fires)| fires).min(), self.replied_by)
    }
}
