//! What a canister has used, for benchmarks.

use crate::wasm::Cost;

/// Totals over a canister's executions, queries included and `inspect_message` left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Instructions without page charges.
    pub code: u64,
    /// Instructions with page charges.
    pub instructions: u64,
    /// The instructions of the costliest execution.
    pub longest: u64,
    pub messages: u64,
    /// Cycles for executions and for calls to canisters, besides one for each instruction. The
    /// second cycle that an instruction costs in a 64-bit canister is counted here.
    pub fees: u128,
    /// Cycles for receiving ingress messages.
    pub ingress_fees: u128,
    /// Pages are counted once in each execution that touches them.
    pub heap_pages_accessed: u64,
    pub heap_pages_written: u64,
    pub stable_pages_accessed: u64,
    pub stable_pages_written: u64,
}

impl Usage {
    pub(super) fn add(&mut self, cost: Cost) {
        self.code += cost.code;
        self.instructions += cost.instructions;
        self.longest = self.longest.max(cost.instructions);
        self.messages += 1;
        self.heap_pages_accessed += cost.heap.accessed;
        self.heap_pages_written += cost.heap.written;
        self.stable_pages_accessed += cost.stable.accessed;
        self.stable_pages_written += cost.stable.written;
    }
}

/// A canister's memory now, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    pub heap: u64,
    pub stable_allocated: u64,
    /// The stable pages that have ever been written.
    pub stable_written: u64,
}
