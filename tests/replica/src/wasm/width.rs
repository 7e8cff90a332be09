//! Whether a module's memory has 32-bit or 64-bit addresses.

use wasm_encoder::ValType;
use wasmparser::{Parser, Payload};

use crate::costs::GIB;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Bits32,
    Bits64,
}

impl Width {
    /// A module with no memory counts as 32-bit.
    pub fn of(wasm: &[u8]) -> wasmparser::Result<Self> {
        for payload in Parser::new(0).parse_all(wasm) {
            if let Payload::MemorySection(memories) = payload? {
                let first = memories.into_iter().next().transpose()?;
                let is_64 = first.is_some_and(|memory| memory.memory64);
                return Ok(if is_64 { Self::Bits64 } else { Self::Bits32 });
            }
        }
        Ok(Self::Bits32)
    }

    pub fn address_type(self) -> ValType {
        match self {
            Self::Bits32 => ValType::I32,
            Self::Bits64 => ValType::I64,
        }
    }

    pub fn largest_heap(self) -> u64 {
        match self {
            Self::Bits32 => 4 * GIB,
            Self::Bits64 => 6 * GIB,
        }
    }
}
