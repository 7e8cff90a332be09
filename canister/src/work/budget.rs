//! How much one message may do.

use std::cell::OnceCell;

use crate::storage::PageCount;

/// A slice starts no step past this. The longest step is far below as much again.
const SLICE_INSTRUCTIONS: u64 = 500_000_000;
/// The same for a call: a fifth of the platform's limit, and four rounds in which no other is served.
const CALL_INSTRUCTIONS: u64 = 8_000_000_000;

/// The platform lets a message touch 32,768 stable pages. Each costs 80,000 instructions, so up to
/// here there are at most 6,250 and no need to count them.
const UNCOUNTED_INSTRUCTIONS: u64 = SLICE_INSTRUCTIONS;
/// This leaves room for the last step, and for handing what is left to a job.
const MOST_COUNTED_PAGES: u32 = 22_000;

/// Gives the instructions that the message has used so far.
pub type Counter = fn() -> u64;

pub struct Budget {
    steps: u64,
    counter: Counter,
    most_instructions: u64,
    pages: OnceCell<PageCount>,
    /// Set once a step has proved to trap: the next one is given up on instead of tried.
    give_up_next: bool,
}

/// What to do with the next piece of work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Try,
    GiveUp,
}

impl Budget {
    pub fn for_slice(steps: u64, counter: Counter) -> Self {
        let pages = OnceCell::new();
        Self { steps, counter, most_instructions: SLICE_INSTRUCTIONS, pages, give_up_next: false }
    }

    pub fn for_call(steps: u64, counter: Counter) -> Self {
        Self { most_instructions: CALL_INSTRUCTIONS, ..Self::for_slice(steps, counter) }
    }

    /// One step, which is given up on.
    pub fn giving_up(counter: Counter) -> Self {
        Self { give_up_next: true, ..Self::for_slice(1, counter) }
    }

    pub fn gives_up_next(&self) -> bool {
        self.give_up_next
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn instructions(&self) -> u64 {
        (self.counter)()
    }

    /// Whether it has done as much as a slice would. A call that may stop early stops here.
    pub fn has_done_a_slice(&self) -> bool {
        self.steps == 0 || self.instructions() > SLICE_INSTRUCTIONS
    }

    pub fn is_spent(&self) -> bool {
        let used = self.instructions();
        self.steps == 0
            || used > self.most_instructions
            || (used > UNCOUNTED_INSTRUCTIONS
                && self.pages.get_or_init(PageCount::start).pages() > MOST_COUNTED_PAGES)
    }

    pub fn step(&mut self) -> Option<Step> {
        if self.is_spent() {
            return None;
        }
        self.steps -= 1;
        Some(if std::mem::take(&mut self.give_up_next) { Step::GiveUp } else { Step::Try })
    }

    /// Visits the items that there is budget for, and returns the rest.
    pub fn spend_on<'a, T: Copy>(&mut self, items: &'a [T], mut visit: impl FnMut(T)) -> &'a [T] {
        let done =
            items.iter().take_while(|_| self.step().is_some()).map(|&item| visit(item)).count();
        &items[done..]
    }

    /// Lends `work` up to so many instructions, and returns how many it used.
    pub fn lend(&mut self, instructions: u64, work: impl FnOnce(&mut Self)) -> u64 {
        let (before, most) = (self.instructions(), self.most_instructions);
        self.most_instructions = most.min(before + instructions);
        work(self);
        self.most_instructions = most;
        self.instructions() - before
    }
}
