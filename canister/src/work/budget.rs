/// How much one slice of background work may do.
pub struct Budget {
    steps: u64,
    out_of_instructions: fn() -> bool,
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
    pub fn new(steps: u64, out_of_instructions: fn() -> bool) -> Self {
        Self { steps, out_of_instructions, give_up_next: false }
    }

    /// One step, which is given up on.
    pub fn giving_up() -> Self {
        Self { give_up_next: true, ..Self::new(1, || false) }
    }

    pub fn gives_up_next(&self) -> bool {
        self.give_up_next
    }

    pub fn is_spent(&self) -> bool {
        self.steps == 0 || (self.out_of_instructions)()
    }

    pub fn step(&mut self) -> Option<Step> {
        if self.is_spent() {
            return None;
        }
        self.steps -= 1;
        Some(if std::mem::take(&mut self.give_up_next) { Step::GiveUp } else { Step::Try })
    }
}
