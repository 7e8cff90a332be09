//! What the next call is, and when it goes. `motoko/src/Pace.mo` has the same rules.

use ic_cdk::call::{CallFailed, RejectCode};
use notify_types::limits::BATCH_ITEMS;
use notify_types::{Error, Timestamp};

use crate::{CallError, SECOND, log};

const LONGEST_BACKOFF: u64 = 300 * SECOND;
/// An operator may raise a rate or a quota before its `retry_at`.
const LONGEST_WAIT: u64 = 900 * SECOND;
const WINDOW_GROWTH: usize = 4;
/// How often an entry must make notify trap, on its own, before it is set aside.
const STRIKES: u32 = 3;
/// Strikes are at least this far apart, so that a passing fault costs no entry.
const BETWEEN_STRIKES: u64 = 60 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// `submit`, with up to this many entries.
    Submit(usize),
    /// `submit` with none. The platform gives one code for a trap and for a stopped canister, and
    /// this tells them apart.
    Probe,
    /// `accept_delegation`.
    Accept,
}

/// What a call came to.
pub struct Progress {
    pub sent: usize,
    /// The entries that left the outbox.
    pub settled: usize,
    pub obstacle: Option<CallError>,
}

pub struct Hold {
    pub until: Timestamp,
    pub cause: String,
}

pub struct Pace {
    pub next: Step,
    pub hold: Option<Hold>,
    backoff: u64,
    /// There is an invitation to accept, if notify does not know this canister.
    pub is_delegate: bool,
    /// The size and the reject of a call that failed, if a probe has yet to show who is to blame.
    accused: Option<(usize, String)>,
    /// An entry that makes notify trap is among the first so many.
    suspects: usize,
    strikes: u32,
    has_accepted: bool,
}

impl Pace {
    pub fn new(is_delegate: bool) -> Self {
        Self {
            next: Step::Submit(BATCH_ITEMS),
            hold: None,
            backoff: SECOND,
            is_delegate,
            accused: None,
            suspects: 0,
            strikes: 0,
            has_accepted: false,
        }
    }

    pub fn end_wait(&mut self) {
        (self.backoff, self.hold) = (SECOND, None);
    }

    /// Learns from the call that `next` named. Returns a cause if the oldest entry is to be set
    /// aside.
    pub fn record(&mut self, progress: Progress, now: Timestamp) -> Option<String> {
        match (self.next, progress.obstacle) {
            (Step::Submit(window), obstacle) => {
                self.submitted(window, Progress { obstacle, ..progress }, now);
            }
            (Step::Probe, None) => return self.blame(now),
            (Step::Probe, Some(error)) => {
                (self.accused, self.suspects, self.strikes) = (None, 0, 0);
                if matches!(error, CallError::Refused(_)) {
                    self.next = Step::Submit(1);
                }
                self.wait_out(&error, now);
            }
            (Step::Accept, None) => (self.next, self.has_accepted) = (Step::Submit(1), true),
            (Step::Accept, Some(error)) => {
                self.next = Step::Submit(1);
                self.wait_out(&error, now);
            }
        }
        None
    }

    fn submitted(&mut self, window: usize, progress: Progress, now: Timestamp) {
        let Progress { sent, settled, obstacle } = progress;
        if settled > 0 {
            self.end_wait();
            (self.suspects, self.strikes) = (self.suspects.saturating_sub(settled), 0);
        }
        // Every byte of a call is paid for, so calls shrink to what notify takes, and grow again.
        let window = if settled < sent { 2 * settled + 1 } else { window * WINDOW_GROWTH };
        self.next = self.submit(window);

        let may_accept = self.is_delegate && !std::mem::take(&mut self.has_accepted);
        match obstacle {
            None => {}
            Some(CallError::Refused(Error::Unauthorized { .. })) if may_accept => {
                self.next = Step::Accept;
            }
            Some(error) if may_be_an_entrys_fault(&error) => {
                (self.next, self.accused) = (Step::Probe, Some((sent, error.to_string())));
            }
            Some(error) => self.wait_out(&error, now),
        }
    }

    /// notify has answered a probe. If the call just before it failed, that was the call's fault.
    fn blame(&mut self, now: Timestamp) -> Option<String> {
        let accused = self.accused.take();
        self.suspects = accused.as_ref().map_or(0, |(sent, _)| *sent);
        self.next = self.submit(BATCH_ITEMS);
        let (1, cause) = accused? else { return None };
        self.strikes += 1;
        if self.strikes < STRIKES {
            self.backoff = self.backoff.max(BETWEEN_STRIKES);
            self.back_off(cause, now, now);
            return None;
        }
        // The backoff stays, so a notify that traps on everything takes entries only slowly.
        (self.suspects, self.strikes, self.hold) = (0, 0, None);
        Some(cause)
    }

    fn submit(&self, window: usize) -> Step {
        Step::Submit(match self.suspects {
            0 => window.min(BATCH_ITEMS),
            suspects => window.min(suspects.div_ceil(2)),
        })
    }

    fn wait_out(&mut self, error: &CallError, now: Timestamp) {
        let earliest = match error {
            CallError::Refused(Error::RateLimited { retry_at, .. }) => *retry_at,
            _ => now,
        };
        self.back_off(error.to_string(), now, earliest.min(now + LONGEST_WAIT));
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

/// notify traps, rejects what it cannot decode, or finds a call invalid as a whole.
fn may_be_an_entrys_fault(error: &CallError) -> bool {
    match error {
        CallError::Failed(CallFailed::CallRejected(reject)) => {
            matches!(
                reject.reject_code(),
                Ok(RejectCode::CanisterError | RejectCode::CanisterReject)
            )
        }
        CallError::Refused(error) => matches!(error, Error::Invalid { .. }),
        _ => false,
    }
}
