//! The scheduler: rounds, the passing of time, and delivery between canisters.

use std::mem;

use candid::Principal;

use super::Subnet;
use super::canister::Canister;
use super::engines::require_fit_to_cross;
use super::messaging::{Origin, Output, Request};
use crate::Reject;
use crate::costs::{ROUND_INSTRUCTIONS, ROUNDS_BETWEEN_CHARGES};

/// More rounds than any finite job should need.
const RESTLESS_ROUNDS: usize = 100_000;

impl Subnet {
    /// Runs one round. Calls between canisters finish within it while their canisters have
    /// instructions left; calls to the management canister, and across an engine's boundary, wait
    /// for the next.
    pub fn tick(&mut self) {
        self.time += self.round_nanos;
        self.round += 1;
        let time = self.time;
        if self.catches_up_on_idle_fees {
            self.for_each_canister(|canister| canister.pay_idle_fees(time));
        }
        self.for_each_canister(|canister| {
            canister.round_instructions = 0;
            canister.mailbox.expire_calls(time);
        });
        for request in mem::take(&mut self.crossing) {
            match require_fit_to_cross(&request) {
                Ok(()) => self.deliver(request),
                Err(reject) => self.refuse(&request, reject),
            }
        }
        for request in mem::take(&mut self.management_queue) {
            self.manage(request);
        }
        self.for_each_canister(|canister| canister.run_tasks(time));

        let ready = |canister: &Canister| {
            canister.mailbox.has_input() && canister.round_instructions < ROUND_INSTRUCTIONS
        };
        while self.canisters.values().any(ready) {
            self.for_each_canister(|canister| {
                while ready(canister) {
                    canister.process_input(time);
                }
            });
        }
        self.for_each_canister(|canister| canister.finish_stopping(time));
        if self.round.is_multiple_of(ROUNDS_BETWEEN_CHARGES) {
            self.for_each_canister(|canister| canister.pay_idle_fees(time));
        }
    }

    /// Runs rounds until no message is queued and no timer is due.
    ///
    /// # Panics
    /// If the canisters never come to rest.
    pub fn settle(&mut self) {
        for _ in 0..RESTLESS_ROUNDS {
            let queued = !self.management_queue.is_empty()
                || !self.crossing.is_empty()
                || self.canisters.values().any(|canister| canister.mailbox.has_input());
            if !queued && self.next_timer().is_none_or(|due| due > self.time) {
                return;
            }
            self.tick();
        }
        panic!("the canisters are still busy after {RESTLESS_ROUNDS} rounds");
    }

    /// Moves the clock on, stopping to settle at each timer on the way.
    pub fn advance(&mut self, nanos: u64) {
        let end = self.time + nanos;
        self.settle();
        while let Some(due) = self.next_timer().filter(|due| *due <= end) {
            self.skip_to(due);
            self.settle();
        }
        self.skip_to(end);
    }

    /// Moves the clock forward to `time`, if it is behind, without running a round.
    pub fn skip_to(&mut self, time: u64) {
        self.time = self.time.max(time);
    }

    fn next_timer(&self) -> Option<u64> {
        self.canisters.values().filter_map(Canister::next_timer).min()
    }

    /// Acts on each canister, then delivers whatever they sent.
    fn for_each_canister(&mut self, mut act: impl FnMut(&mut Canister)) {
        let mut outputs = Vec::new();
        for canister in self.canisters.values_mut() {
            act(canister);
            outputs.append(&mut canister.mailbox.outputs);
        }
        outputs.into_iter().for_each(|output| self.route(output));
    }

    fn deliver(&mut self, request: Request) {
        if request.callee == Principal::management_canister() {
            return self.management_queue.push(request);
        }
        match self.canister(request.callee) {
            Ok(callee) => callee.mailbox.receive_request(request),
            Err(missing) => self.refuse(&request, missing),
        }
    }

    fn refuse(&mut self, request: &Request, reject: Reject) {
        let (origin, refund) = (request.origin, request.cycles);
        self.route(Output::Response { origin, answer: Err(reject), refund });
    }

    pub(super) fn route(&mut self, output: Output) {
        match output {
            Output::Request(request) if self.crosses_boundary(&request) => {
                self.crossing.push(request)
            }
            Output::Request(request) => self.deliver(request),
            Output::Response { origin: Origin::Ingress(id), answer, .. } => {
                self.ingress.entry(id).and_modify(|status| status.answer = Some(answer));
            }
            Output::Response { origin: Origin::Call { caller, id }, answer, refund } => {
                if let Ok(caller) = self.canister(caller) {
                    caller.receive_response(id, answer, refund);
                }
            }
        }
    }
}
