//! A system call in progress: its legality, its charges and its access to the memories.

use std::ops::Range;

use candid::Principal;
use pocket_ic::ErrorCode;
use wasmtime::{AsContextMut, Caller};

use super::execution::{Entry, Execution};
use super::machine::{self, Host};
use super::metering::{READ_MARKS, WRITE_MARKS};
use crate::costs::{self, PAGE};
use crate::reject::{Reject, require};

pub struct SystemCall<'a>(Caller<'a, Host>);

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    ToStable,
    ToHeap,
}

impl<'a> SystemCall<'a> {
    pub fn begin(
        caller: Caller<'a, Host>,
        name: &str,
        legal_in: &[Entry],
        instructions: u64,
    ) -> Result<Self, Reject> {
        let mut call = Self(caller);
        let entry = call.execution().message.entry;
        require!(
            legal_in.contains(&entry),
            CanisterContractViolation,
            "ic0.{name} cannot be called in {entry:?} mode"
        );
        call.charge(instructions)?;
        Ok(call)
    }

    pub fn execution(&mut self) -> &mut Execution {
        self.0.data_mut().execution()
    }

    pub fn instructions(&mut self) -> u64 {
        machine::cost_so_far(self.0.as_context_mut()).instructions
    }

    fn charge(&mut self, instructions: u64) -> Result<(), Reject> {
        let execution = self.execution();
        // A 64-bit size can be anything, and all charges over the limit end alike.
        execution.system_instructions += instructions.min(costs::INSTALL_INSTRUCTIONS + 1);
        machine::within_limit(execution.system_instructions, execution.message.entry)
    }

    /// Checks a span of the heap, and marks its pages as the wasm's own accesses do.
    fn touch(&mut self, start: u64, size: u64, table: usize) -> Result<Range<usize>, Reject> {
        let handles = self.0.data().handles();
        let span = span(start, size, handles.heap.data_size(&self.0) as u64, "heap")?;
        if size > 0 {
            let pages = span.start / PAGE..span.end.div_ceil(PAGE);
            handles.marks.data_mut(&mut self.0)[table..][pages].fill(1);
        }
        Ok(span)
    }

    pub fn read(&mut self, source: u64, size: u64, per_byte: u64) -> Result<Vec<u8>, Reject> {
        self.charge(size.saturating_mul(per_byte))?;
        let span = self.touch(source, size, READ_MARKS)?;
        Ok(self.0.data().handles().heap.data(&self.0)[span].to_vec())
    }

    pub fn read_text(&mut self, source: u64, size: u64, per_byte: u64) -> Result<String, Reject> {
        Ok(String::from_utf8_lossy(&self.read(source, size, per_byte)?).into_owned())
    }

    pub fn read_principal(&mut self, source: u64, size: u64) -> Result<Principal, Reject> {
        Principal::try_from_slice(&self.read(source, size, 1)?)
            .map_err(|error| Reject::new(ErrorCode::CanisterContractViolation, error.to_string()))
    }

    pub fn write_cycles(&mut self, destination: u64, cycles: u128) -> Result<(), Reject> {
        let span = self.touch(destination, 16, WRITE_MARKS)?;
        let heap = self.0.data().handles().heap.data_mut(&mut self.0);
        heap[span].copy_from_slice(&cycles.to_le_bytes());
        Ok(())
    }

    pub fn write_part(
        &mut self,
        blob: impl Fn(&Execution) -> &[u8],
        destination: u64,
        offset: u64,
        size: u64,
    ) -> Result<(), Reject> {
        self.charge(size)?;
        let to = self.touch(destination, size, WRITE_MARKS)?;
        let (heap, host) = self.0.data().handles().heap.data_and_store_mut(&mut self.0);
        let blob = blob(host.execution());
        let from = span(offset, size, blob.len() as u64, "system data")?;
        heap[to].copy_from_slice(&blob[from]);
        Ok(())
    }

    pub fn copy_stable(
        &mut self,
        direction: Direction,
        address: u64,
        offset: u64,
        size: u64,
    ) -> Result<(), Reject> {
        let offset = span(offset, size, self.execution().stable.bytes(), "stable memory")?.start;
        self.charge(size)?;
        let table = if direction == Direction::ToHeap { WRITE_MARKS } else { READ_MARKS };
        let span = self.touch(address, size, table)?;
        let (heap, host) = self.0.data().handles().heap.data_and_store_mut(&mut self.0);
        let Execution { stable, message, .. } = host.execution();
        match direction {
            Direction::ToHeap => stable.read(offset, &mut heap[span]),
            Direction::ToStable => stable.write(offset, &heap[span]),
        }
        let limit = message.entry.stable_access_limit();
        require!(
            stable.touched().accessed * PAGE as u64 <= limit,
            CanisterMemoryAccessLimitExceeded,
            "Canister touched more than {limit} bytes of stable memory in one message"
        );
        Ok(())
    }

    /// Returns the old size in pages, or -1.
    pub fn grow_stable(&mut self, pages: u64) -> Result<i64, Reject> {
        let execution = self.execution();
        let old_pages = execution.stable.bytes() / PAGE as u64;
        if old_pages.saturating_add(pages) > costs::STABLE_BYTES / PAGE as u64 {
            return Ok(-1);
        }
        execution.stable.grow(pages as usize);
        execution.system.stable_bytes = execution.stable.bytes();
        execution.pay_for_growth()?;
        Ok(old_pages.cast_signed())
    }
}

fn span(start: u64, size: u64, length: u64, what: &str) -> Result<Range<usize>, Reject> {
    let end = start.saturating_add(size);
    require!(end <= length, CanisterTrapped, "Canister trapped: {what} out of bounds");
    Ok(start as usize..end as usize)
}
