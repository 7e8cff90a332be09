//! Moves entries from the outbox to notify, one call at a time, so that their order holds.
//!
//! The first call leaves at the end of the message that made its entries, and each reply sends
//! what has gathered since. A timer is set only for a wait, or where a call cannot be made.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::task::{Poll, Waker};

use candid::Principal;
use ic_cdk::api::{self, CanisterStatusCode};
use ic_cdk::call::CallFailed;
use ic_stable_structures::Memory;
use notify_types::{Done, Timestamp};

use crate::encoding::{self, Codec};
use crate::link::{self, Ticket};
use crate::outbox::{Batch, Entry, Outbox};
use crate::pace::{Pace, Progress, Step};
use crate::timer_calls::{InFlight, TimerCalls};
use crate::{CallError, Config, SECOND, Status, log, timer};

/// A timer or a reply that is this late is taken for lost.
const OVERDUE: u64 = 60 * SECOND;
/// The calls in a row that are made on behalf of one of the app's messages. If its method traps
/// after an `await`, the platform tells the caller only when these are over.
const CALLS_FOR_A_MESSAGE: u32 = 4;
/// Past either of these, preparing a call might take the app's message over a limit.
const INSTRUCTIONS_IN_A_MESSAGE: u64 = 20_000_000_000;
const BYTES_IN_A_MESSAGE: u64 = 256 * 1024;

thread_local! {
    static PUMP: RefCell<Option<Pump>> = const { RefCell::new(None) };
    /// Wakes the task that runs [`Pump::end_message`].
    static WAKER: Cell<Option<Waker>> = const { Cell::new(None) };
    static NOT_STARTED: Cell<u64> = const { Cell::new(0) };
}

struct Pump {
    outbox: Outbox,
    config: Config,
    codec: Codec,
    pace: Pace,
    phase: Phase,
    timer_calls: TimerCalls,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Idle,
    Waiting { due: Timestamp },
    Calling { ticket: Ticket, sent: usize, deadline: Timestamp, calls_left: u32 },
}

fn with<T>(work: impl FnOnce(&mut Pump) -> T) -> Option<T> {
    PUMP.with_borrow_mut(|pump| pump.as_mut().map(work))
}

pub fn start(
    memory: Box<dyn Memory>,
    notify: Option<Principal>,
    config: Config,
) -> Result<(), String> {
    let restarted = with(|pump| {
        (pump.config, pump.pace.is_delegate) = (config.clone(), config.producer.is_some());
        pump.outbox.configure(notify, config.capacity)
    });
    if let Some(result) = restarted {
        retry_now();
        return result;
    }
    let mut outbox = Outbox::open(memory, notify, config.capacity, api::time())?;
    if outbox.note_timers(InFlight::default()).may_be_at(api::time())
        && api::canister_status() != CanisterStatusCode::Stopped
    {
        return Err(
            "its timer may have a call in flight; stop the canister first, or try again in a \
                    few seconds"
                .into(),
        );
    }
    let pace = Pace::new(config.producer.is_some());
    let (codec, timer_calls) = (Codec::new(), TimerCalls::default());
    PUMP.set(Some(Pump { outbox, config, codec, pace, phase: Phase::Idle, timer_calls }));
    // A call or a timer traps in a query, and no system call tells a query that runs replicated
    // from an update. The executor knows: it runs a migratory task at the end of updates only.
    ic_cdk::futures::spawn_migratory(poll_fn(|context| {
        WAKER.set(Some(context.waker().clone()));
        with(|pump| {
            pump.end_message();
            pump.save_timers();
        });
        Poll::Pending
    }));
    Ok(())
}

pub fn push(entry: Entry) {
    if PUMP.with_borrow(Option::is_none) {
        NOT_STARTED.set(NOT_STARTED.get() + 1);
        return log(format_args!("gave up on {entry}: call start in init and in post_upgrade"));
    }
    if !api::in_replicated_execution() {
        return log(format_args!("gave up on {entry}: a query cannot send"));
    }
    with(|pump| pump.outbox.push(entry, api::time()));
    wake();
}

pub fn retry_now() {
    with(|pump| {
        pump.pace.end_wait();
        if matches!(pump.phase, Phase::Waiting { .. }) {
            pump.phase = Phase::Idle;
        }
    });
    wake();
}

pub fn status() -> Status {
    let status = with(|pump| Status {
        held_up_by: pump.pace.hold.as_ref().map(|hold| hold.cause.clone()),
        retry_at: pump.pace.hold.as_ref().map(|hold| hold.until),
        ..pump.outbox.status()
    });
    let mut status = status.unwrap_or_default();
    status.given_up.not_started = NOT_STARTED.get();
    status
}

/// A timer that `retry_now` has made needless still fires, and does nothing.
pub fn on_timer(due: Timestamp) {
    with(|pump| {
        pump.timer_calls.finish(due, api::time());
        if pump.phase == (Phase::Waiting { due }) {
            pump.go_on(u32::MAX);
        }
        // Otherwise the reply saves them, and until then an upgrade is refused.
        if !matches!(pump.phase, Phase::Calling { .. }) {
            pump.save_timers();
        }
    });
}

pub fn on_failed_timer(due: Timestamp) {
    with(|pump| {
        pump.timer_calls.finish(due, api::time());
        if pump.phase == (Phase::Waiting { due }) {
            pump.stall("the timer trapped, or the canister stopped");
        }
    });
    // ic-cdk-timers cannot take a new timer while it is dropping one.
    wake();
}

/// A reply to a call from before an upgrade is not even read. Its entries have been sent again.
pub fn on_reply(ticket: Ticket, reply: impl FnOnce() -> Result<Vec<u8>, CallFailed>) {
    with(|pump| {
        if let Some((sent, calls_left)) = pump.call_with(ticket) {
            let progress = pump.read(sent, reply()).unwrap_or_else(|error| failure(sent, error));
            pump.record(progress);
            pump.go_on(calls_left);
            pump.save_timers();
        }
    });
}

pub fn on_trapped_reply(ticket: Ticket) {
    with(|pump| {
        if pump.call_with(ticket).is_some() {
            pump.stall("reading a reply trapped");
            pump.go_on(0);
        }
    });
}

/// Has the outbox looked at by the end of this message.
fn wake() {
    if ic_cdk::futures::is_recovering_from_trap() {
        // A cleanup callback runs no task and makes no call, but an update's may set a timer.
        if api::in_replicated_execution() {
            with(|pump| (pump.phase == Phase::Idle).then(|| pump.go_on(0)));
        }
    } else if let Some(waker) = WAKER.take() {
        waker.wake();
    }
}

fn failure(sent: usize, error: CallError) -> Progress {
    Progress { sent, settled: 0, obstacle: Some(error) }
}

impl Pump {
    fn end_message(&mut self) {
        let now = api::time();
        match self.phase {
            Phase::Idle if self.outbox.is_empty() => {}
            Phase::Idle if self.config.linger > 0 && self.pace.hold.is_none() => {
                self.wait_until(now + self.config.linger);
            }
            Phase::Idle => {
                self.go_on(if self.message_may_call() { CALLS_FOR_A_MESSAGE } else { 0 })
            }
            // Loading a snapshot can clear the global timer.
            Phase::Waiting { due } if now > due + OVERDUE => _ = api::global_timer_set(now),
            Phase::Calling { deadline, .. } if now > deadline + OVERDUE => self.go_on(0),
            _ => {}
        }
    }

    /// A call traps in `init`, `pre_upgrade` and `post_upgrade`. All that tells those from an update
    /// is that their caller is always a controller.
    fn message_may_call(&self) -> bool {
        !api::is_controller(&api::msg_caller())
            && api::instruction_counter() < INSTRUCTIONS_IN_A_MESSAGE
            && self.outbox.used_bytes() < BYTES_IN_A_MESSAGE
    }

    /// Makes the next call if it is due and `calls_left` allows, and otherwise sets a timer for it.
    fn go_on(&mut self, calls_left: u32) {
        let now = api::time();
        let due = self.pace.hold.as_ref().map_or(now, |hold| hold.until.max(now));
        // A canister cannot stop while it goes from call to call.
        let may_call = calls_left > 0 && api::canister_status() == CanisterStatusCode::Running;
        if self.outbox.is_empty() {
            self.phase = Phase::Idle;
        } else if due > now || !may_call {
            self.wait_until(due);
        } else if let Err(error) = self.call(calls_left - 1) {
            self.stall(&error.to_string());
            self.go_on(0);
        }
    }

    fn wait_until(&mut self, due: Timestamp) {
        self.phase = Phase::Waiting { due };
        self.timer_calls.set(due, api::time());
        timer::set(due);
    }

    /// Not for a cleanup callback: the trap before it may have come from a write to the memory.
    fn save_timers(&mut self) {
        if timer::WAITS_FOR_A_REPLY {
            self.outbox.note_timers(self.timer_calls.in_flight());
        }
    }

    /// For a fault in this canister, which says nothing about notify or the entries.
    fn stall(&mut self, cause: &str) {
        let now = api::time();
        self.phase = Phase::Idle;
        self.pace.back_off(cause.into(), now, now);
    }

    fn call(&mut self, calls_left: u32) -> Result<(), CallFailed> {
        let batch = match self.pace.next {
            Step::Submit(most) => self.outbox.next_batch(most),
            Step::Probe | Step::Accept => Batch::default(),
        };
        let (method, arg) = if self.pace.next == Step::Accept {
            let name = self.config.producer.as_deref().unwrap_or_default();
            ("accept_delegation", candid::encode_one(name).expect("text encodes"))
        } else {
            ("submit", self.codec.encode(&batch))
        };
        let seconds = self.config.timeout_seconds;
        let ticket = link::call(self.outbox.notify, method, &arg, seconds)?;
        let deadline = api::time() + u64::from(seconds) * SECOND;
        self.phase = Phase::Calling { ticket, sent: batch.serials.len(), deadline, calls_left };
        Ok(())
    }

    /// The entries in the call that is in flight, and the calls left after it, if it has `ticket`.
    fn call_with(&self, ticket: Ticket) -> Option<(usize, u32)> {
        let Phase::Calling { ticket: own, sent, calls_left, .. } = self.phase else { return None };
        (own == ticket).then_some((sent, calls_left))
    }

    fn read(
        &mut self,
        sent: usize,
        reply: Result<Vec<u8>, CallFailed>,
    ) -> Result<Progress, CallError> {
        let reply = reply.map_err(CallError::Failed)?;
        let answers = match self.pace.next {
            Step::Accept => encoding::decode::<Done>(&reply)?.map(|()| Vec::new()),
            Step::Submit(_) | Step::Probe => self.codec.decode(reply)?,
        };
        let answers = answers.map_err(CallError::Refused)?;
        if !(sent.min(1)..=sent).contains(&answers.len()) {
            let counts = format!("{} answers to {sent} operations", answers.len());
            return Err(CallError::BadReply(counts));
        }
        let settled = self.outbox.settle(&answers);
        let refusal = answers.into_iter().nth(settled).and_then(Result::err);
        Ok(Progress { sent, settled, obstacle: refusal.map(CallError::Refused) })
    }

    fn record(&mut self, progress: Progress) {
        if let Some(cause) = self.pace.record(progress, api::time()) {
            self.outbox.set_aside(&cause);
        }
    }
}
