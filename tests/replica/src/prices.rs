//! What a canister pays, in cycles, on a subnet of 13 nodes.

use crate::costs::{GIB, MESSAGE_BYTES, UPDATE_INSTRUCTIONS};

#[derive(Clone, Copy, Default)]
pub struct Prices {
    /// On a cloud engine.
    pub free: bool,
    /// An instruction costs two cycles if the module's memory is 64-bit.
    pub wasm64: bool,
}

impl Prices {
    pub fn execution(self, instructions: u64) -> u128 {
        self.unless_free(5_000_000) + self.instructions(instructions)
    }

    pub fn instructions(self, instructions: u64) -> u128 {
        self.unless_free(u128::from(instructions) * if self.wasm64 { 2 } else { 1 })
    }

    pub fn request(self, bytes: u128) -> u128 {
        self.unless_free(260_000 + 1_000 * bytes)
    }

    pub fn response(self, bytes: u64) -> u128 {
        self.unless_free(1_000 * u128::from(bytes.min(MESSAGE_BYTES)))
    }

    /// Held from a call's start until its response, for the largest response and longest callback.
    pub fn response_reserve(self) -> u128 {
        self.response(MESSAGE_BYTES) + self.execution(UPDATE_INSTRUCTIONS)
    }

    pub fn ingress(self, bytes: usize) -> u128 {
        self.unless_free(1_200_000 + 2_000 * bytes as u128)
    }

    pub fn idle(self, memory_bytes: u64, compute_percent: u64, seconds: u64) -> u128 {
        let seconds = u128::from(seconds);
        let storage = 317_500 * u128::from(memory_bytes) * seconds / u128::from(GIB);
        self.unless_free(storage + (10_000 + 10_000_000 * u128::from(compute_percent)) * seconds)
    }

    fn unless_free(self, cycles: u128) -> u128 {
        if self.free { 0 } else { cycles }
    }
}
