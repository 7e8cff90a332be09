//! Runs tasks at their times, and again after a trap.
//!
//! The global timer does no work itself, since a trap there would leave it unset for good. It sends
//! the canister a message for each task that is due. These calls are one-way, so an upgrade can
//! never meet a reply to one. ic-cdk-timers waits for its replies, and retries in every round when
//! cycles are short, which burns what is left.
//!
//! A task that has not finished in time is sent a check. The check queues behind the task's own
//! message, so if it finds the task unfinished, the task trapped or could not be paid for.

use std::cell::RefCell;

use bytemuck::{Pod, Zeroable};
use ic_cdk::api::{
    canister_liquid_cycle_balance, canister_self, cost_call, global_timer_set, msg_caller, time,
};
use ic_cdk::call::Call;
use notify_types::Timestamp;

use super::state::with_store;
use crate::model::NEVER;
use crate::model::time::{HOUR, MINUTE, SECOND};

const METHOD: &str = "<notify internal> timer";
/// How long a message has before it is followed by a check. It doubles each time that no task ends.
const PATIENCE: u64 = 5 * SECOND;
const LONGEST_PATIENCE: u64 = 10 * MINUTE;
/// The longest wait for cycles. An update that finds a top-up ends it sooner.
const LONGEST_REST: u64 = HOUR;
/// More heap than any one step needs.
const AMPLE_HEAP_BYTES: usize = 2 << 20;

/// Does its work, and returns when it is to run again.
pub struct Task(pub fn(Setbacks) -> Option<Timestamp>);

/// What has gone wrong since a task last ran to its end.
#[derive(Clone, Copy, Default)]
pub struct Setbacks {
    /// Runs that trapped, or could not be paid for.
    pub stalls: u32,
    /// The last retries in a row that trapped although cycles and memory were ample.
    pub strikes: u32,
}

struct Timer {
    task: &'static Task,
    /// When its next message is sent.
    due: Timestamp,
    /// When the run that has yet to end was asked for.
    asked_at: Option<Timestamp>,
    /// Messages tried since the task last ran to its end.
    tries: u32,
    /// The last of those could not be paid for.
    is_resting: bool,
    setbacks: Setbacks,
}

/// The argument of a message. One from before an upgrade matches no timer's `asked_at`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Request {
    asked_at: Timestamp,
    timer: u32,
    is_check: u32,
}

thread_local! {
    static TIMERS: RefCell<Vec<Timer>> = const { RefCell::new(Vec::new()) };
}

impl Timer {
    fn idle(task: &'static Task) -> Self {
        let setbacks = Setbacks::default();
        Self { task, due: NEVER, asked_at: None, tries: 0, is_resting: false, setbacks }
    }

    fn send(&mut self, index: usize, now: Timestamp) {
        let request = Request {
            asked_at: self.asked_at.unwrap_or(now),
            timer: index as u32,
            is_check: self.asked_at.is_some().into(),
        };
        let call = Call::unbounded_wait(canister_self(), METHOD);
        self.is_resting = call.with_raw_args(bytemuck::bytes_of(&request)).oneway().is_err();
        if !self.is_resting {
            self.asked_at = Some(request.asked_at);
        }
        let longest = if self.is_resting { LONGEST_REST } else { LONGEST_PATIENCE };
        self.due = now + (PATIENCE << self.tries.min(10)).min(longest);
        self.tries = self.tries.saturating_add(u32::from(self.is_resting) | request.is_check);
    }
}

/// Has `task` run no later than `at`, unless it is already waiting to be retried.
pub fn run_by(task: &'static Task, at: Timestamp) {
    TIMERS.with_borrow_mut(|timers| {
        let known = timers.iter().position(|timer| std::ptr::eq(timer.task, task));
        let index = known.unwrap_or_else(|| {
            timers.push(Timer::idle(task));
            timers.len() - 1
        });
        let timer = &mut timers[index];
        if timer.asked_at.is_none() && !timer.is_resting {
            timer.due = timer.due.min(at);
        }
    });
    set_global_timer();
}

/// For the end of an update. Ends a rest if cycles have come, and sets the global timer again,
/// which loading a snapshot can clear.
pub fn revive() {
    TIMERS.with_borrow_mut(|timers| {
        for timer in timers.iter_mut().filter(|timer| timer.is_resting && has_ample_cycles()) {
            timer.due = time();
        }
    });
    set_global_timer();
}

fn set_global_timer() {
    let due = TIMERS.with_borrow(|timers| timers.iter().map(|timer| timer.due).min());
    global_timer_set(due.unwrap_or(NEVER));
}

#[unsafe(export_name = "canister_global_timer")]
extern "C" fn on_global_timer() {
    let now = time();
    TIMERS.with_borrow_mut(|timers| {
        for (index, timer) in timers.iter_mut().enumerate().filter(|(_, timer)| timer.due <= now) {
            timer.send(index, now);
        }
    });
    set_global_timer();
}

#[ic_cdk::update(name = "<notify internal> timer", hidden, manual_reply)]
fn on_request() {
    if msg_caller() != canister_self() {
        return ic_cdk::api::msg_reject("only notify itself may call this");
    }
    let request: Request = bytemuck::pod_read_unaligned(&ic_cdk::api::msg_arg_data());
    let to_run = TIMERS.with_borrow_mut(|timers| {
        let timer = timers.get_mut(request.timer as usize)?;
        timer.asked_at.take_if(|at| *at == request.asked_at)?;
        if request.is_check == 0 {
            let before = std::mem::replace(timer, Timer::idle(timer.task));
            return Some((before.task, before.setbacks));
        }
        with_store(|store| store.totals.update(|totals| totals.stalls += 1));
        let Setbacks { stalls, strikes } = timer.setbacks;
        let strikes = if stalls > 0 && lacks_nothing() { strikes + 1 } else { 0 };
        (timer.due, timer.setbacks) = (time(), Setbacks { stalls: stalls + 1, strikes });
        None
    });
    if let Some((task, setbacks)) = to_run {
        run_by(task, task.0(setbacks).unwrap_or(NEVER));
    }
    set_global_timer();
    ic0::msg_reply();
}

/// A call holds about 42B while it is in flight, and an execution 40B. Where cycles are not paid,
/// as on a cloud engine, a call costs nothing and so any balance is ample.
fn has_ample_cycles() -> bool {
    canister_liquid_cycle_balance() >= 3 * cost_call(METHOD.len() as u64, 0)
}

/// Whether a trap must have been the task's own fault.
fn lacks_nothing() -> bool {
    let mut heap = Vec::<u8>::new();
    has_ample_cycles()
        && std::hint::black_box(&mut heap).try_reserve(AMPLE_HEAP_BYTES).is_ok()
        && with_store(|store| store.regions.reserve_spare())
}
