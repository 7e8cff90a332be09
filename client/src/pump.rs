//! Moves entries from the outbox to notify, one call at a time, so that their order holds.
//!
//! An empty outbox has no timer. The first entry sets one, which lets the entries of a round
//! gather; its turn then goes on from reply to reply until the outbox is empty or held up.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::task::{Poll, Waker};
use std::time::Duration;

use candid::Principal;
use ic_cdk::api::{self, CanisterStatusCode};
use ic_cdk_timers::TimerId;
use ic_stable_structures::Memory;
use notify_types::Timestamp;

use crate::keys::Keys;
use crate::outbox::{Batch, Entry, Outbox, Request};
use crate::pace::{Pace, SECOND};
use crate::{Client, Config, Status, log};

/// A timer this late is taken for lost.
const OVERDUE: u64 = 60 * SECOND;

thread_local! {
    static PUMP: RefCell<Option<Pump>> = const { RefCell::new(None) };
    /// Wakes the task that sets the timer.
    static WAKER: Cell<Option<Waker>> = const { Cell::new(None) };
    static NOT_STARTED: Cell<u64> = const { Cell::new(0) };
}

struct Pump {
    outbox: Outbox,
    config: Config,
    keys: Keys,
    pace: Pace,
    phase: Phase,
}

#[derive(Clone, Copy)]
enum Phase {
    Idle,
    Waiting { timer: TimerId, due: Timestamp },
    Sending,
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
        pump.config = config;
        pump.outbox.configure(notify, config.capacity)
    });
    if let Some(result) = restarted {
        retry_now();
        return result;
    }
    let outbox = Outbox::open(memory, notify, config.capacity)?;
    let (keys, pace) = Default::default();
    PUMP.set(Some(Pump { outbox, config, keys, pace, phase: Phase::Idle }));
    // Setting a timer traps in a query, and no system call tells a query that runs replicated from
    // an update. The executor knows: it runs a migratory task at the end of updates only.
    ic_cdk::futures::spawn_migratory(poll_fn(|context| {
        WAKER.set(Some(context.waker().clone()));
        with(Pump::set_timer);
        Poll::Pending
    }));
    Ok(())
}

pub fn push(mut entry: Entry) {
    if PUMP.with_borrow(Option::is_none) {
        NOT_STARTED.set(NOT_STARTED.get() + 1);
        return log(format_args!("gave up on {entry}: call start in init and in post_upgrade"));
    }
    if !api::in_replicated_execution() {
        return log(format_args!("gave up on {entry}: a query cannot send"));
    }
    with(|pump| {
        if let Some(event) = entry.event_mut() {
            let make_key = || pump.keys.next(api::canister_self(), api::canister_version());
            event.idempotency_key.get_or_insert_with(make_key);
        }
        pump.outbox.push(entry);
    });
    wake();
}

pub fn retry_now() {
    let timer = with(|pump| {
        pump.pace = Pace::default();
        let Phase::Waiting { timer, .. } = pump.phase else { return None };
        pump.phase = Phase::Idle;
        Some(timer)
    });
    // Clearing the timer drops its turn, which has another one set.
    if let Some(timer) = timer.flatten() {
        ic_cdk_timers::clear_timer(timer);
    }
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

/// Has the timer set by the end of this message, if one is needed.
fn wake() {
    if ic_cdk::futures::is_recovering_from_trap() {
        // No task runs in a cleanup callback, but an update's may set a timer.
        if api::in_replicated_execution() {
            with(Pump::set_timer);
        }
    } else if let Some(waker) = WAKER.take() {
        waker.wake();
    }
}

impl Pump {
    fn set_timer(&mut self) {
        let now = api::time();
        match self.phase {
            Phase::Idle if !self.outbox.is_empty() => {
                let due = match &self.pace.hold {
                    Some(hold) => hold.until.max(now),
                    None => now + self.config.linger,
                };
                let timer = ic_cdk_timers::set_timer(Duration::from_nanos(due - now), Turn.run());
                self.phase = Phase::Waiting { timer, due };
            }
            // ic-cdk-timers does not notice when the platform has cleared the global timer.
            Phase::Waiting { due, .. } if now.saturating_sub(due) > OVERDUE => {
                api::global_timer_set(now);
            }
            _ => {}
        }
    }

    fn next_call(&mut self) -> Option<(Client, Batch, Request)> {
        // A canister cannot stop while a turn lasts.
        if api::canister_status() != CanisterStatusCode::Running {
            return None;
        }
        let (batch, request) = self.outbox.next_batch(self.pace.window)?;
        self.phase = Phase::Sending;
        let mut client = Client::new(self.outbox.notify);
        client.timeout_seconds = self.config.timeout_seconds;
        Some((client, batch, request))
    }
}

/// One firing of the timer. However it ends, it is dropped, and that sets the next timer:
/// ic-cdk-timers does not retry a timer that trapped or that met a stopping canister.
struct Turn;

impl Turn {
    async fn run(self) {
        while let Some((client, batch, request)) = with(Pump::next_call).flatten() {
            let sent = batch.entries();
            let reply = request.send(client, sent).await;
            let held_up = with(|pump| {
                pump.pace.record(sent, pump.outbox.settle(batch, reply), api::time());
                pump.pace.hold.is_some()
            });
            if held_up == Some(true) {
                break;
            }
        }
        with(|pump| {
            pump.phase = Phase::Idle;
            if pump.outbox.is_empty() {
                pump.pace = Pace::default();
            }
        });
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        with(|pump| {
            if !matches!(pump.phase, Phase::Idle) {
                pump.phase = Phase::Idle;
                let now = api::time();
                pump.pace.back_off("the timer trapped, or the canister stopped".into(), now, now);
            }
        });
        wake();
    }
}
