//! An instance of a canister's module, which undoes the messages that must leave no trace.

use std::sync::Arc;

use pocket_ic::ErrorCode;
use wasmtime::{
    AsContextMut, Global, Instance, Memory, ResourceLimiter, Store, StoreContextMut, Val,
};

use super::execution::{Callback, Entry, Execution};
use super::instrument::{BUDGET, GLOBAL_PREFIX, HEAP, MARKS, TABLE};
use super::metering::{MARKED_PAGES, READ_MARKS, WIDEST_STORE, WRITE_MARKS};
use super::program::Program;
use super::width::Width;
use crate::costs::{PAGE, PAGE_CHARGE};
use crate::reject::{Reject, require};

pub enum Target<'a> {
    Export(&'a str),
    Callback(Callback),
}

#[derive(Clone, Copy, Default)]
pub struct Pages {
    pub accessed: u64,
    pub written: u64,
}

/// What a message has used.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Operators and system calls.
    pub code: u64,
    /// The same, with page charges.
    pub instructions: u64,
    pub heap: Pages,
    pub stable: Pages,
}

#[derive(Clone, Copy)]
pub(super) struct Handles {
    pub heap: Memory,
    pub marks: Memory,
    budget: Global,
}

/// What system calls can reach.
pub(super) struct Host {
    width: Width,
    handles: Option<Handles>,
    execution: Option<Execution>,
}

impl Host {
    pub fn handles(&self) -> Handles {
        self.handles.expect("no code runs during instantiation")
    }

    pub fn execution(&mut self) -> &mut Execution {
        self.execution.as_mut().expect("code runs only within an execution")
    }
}

impl ResourceLimiter for Host {
    fn memory_growing(
        &mut self,
        _: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let possible = desired as u64 <= self.width.largest_heap()
            && maximum.is_none_or(|most| desired <= most);
        if let Some(execution) = self.execution.as_mut().filter(|_| possible) {
            execution.grow_heap(desired as u64)?;
        }
        Ok(possible)
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }
}

pub struct Machine {
    pub program: Arc<Program>,
    store: Store<Host>,
    instance: Instance,
    /// Each mutable global, with its value after the last message that was kept.
    globals: Vec<(Global, Val)>,
    /// The heap after the last message that was kept. Only written pages move either way.
    kept_heap: Vec<u8>,
}

impl Machine {
    pub fn new(program: Arc<Program>) -> Result<Self, Reject> {
        let host = Host { width: program.width, handles: None, execution: None };
        let mut store = Store::new(program.linked.module().engine(), host);
        store.limiter(|host| host);
        let instance = program.linked.instantiate(&mut store).map_err(trap)?;
        let added = "the instrumenter exports it";
        let handles = Handles {
            heap: instance.get_memory(&mut store, HEAP).expect(added),
            marks: instance.get_memory(&mut store, MARKS).expect(added),
            budget: instance.get_global(&mut store, BUDGET).expect(added),
        };
        store.data_mut().handles = Some(handles);

        let names = program.linked.module().exports().map(|export| export.name());
        let globals = names
            .filter(|name| name.starts_with(GLOBAL_PREFIX))
            .map(|name| {
                let global = instance.get_global(&mut store, name).expect(added);
                (global, global.get(&mut store))
            })
            .collect();
        let kept_heap = handles.heap.data(&store).to_vec();
        Ok(Self { program, store, instance, globals, kept_heap })
    }

    pub fn heap_bytes(&self) -> u64 {
        self.kept_heap.len() as u64
    }

    pub fn heap(&self) -> &[u8] {
        &self.kept_heap
    }

    /// Replaces the heap, with whatever the module's data segments put there, by an older one.
    pub fn adopt_heap(&mut self, mut bytes: Vec<u8>) -> Result<(), Reject> {
        let heap = self.store.data().handles().heap;
        bytes.resize(bytes.len().max(self.kept_heap.len()), 0);
        let growth = (bytes.len() - self.kept_heap.len()) / PAGE;
        heap.grow(&mut self.store, growth as u64).map_err(trap)?;
        heap.data_mut(&mut self.store).copy_from_slice(&bytes);
        self.kept_heap = bytes;
        Ok(())
    }

    /// Runs a message, and keeps or undoes its changes to the heap, globals and stable memory.
    pub fn run(
        &mut self,
        target: Target,
        execution: Execution,
    ) -> (Execution, Cost, Result<(), Reject>) {
        let entry = execution.message.entry;
        let limit = entry.instruction_limit();
        let Handles { heap, marks, budget } = self.store.data().handles();
        budget.set(&mut self.store, Val::I64(limit.cast_signed())).expect("the budget is an i64");
        let fits = execution.require_heap_within_limit();
        self.store.data_mut().execution = Some(execution);

        let ended = fits.and_then(|()| self.call(target).map_err(trap));
        let mut cost = cost_so_far(self.store.as_context_mut());
        let result = within_limit(cost.instructions, entry).and(ended);
        cost.instructions = cost.instructions.min(limit);

        let mut execution = self.store.data_mut().execution.take().expect("it was set above");
        execution.abandon_call();
        let keep = result.is_ok() && entry.keeps_memory();
        execution.stable.finish(keep);
        if result.is_err() {
            // An access out of bounds leaves a mark beyond the heap's own.
            let pages = self.kept_heap.len() / PAGE;
            for table in [READ_MARKS, WRITE_MARKS] {
                marks.data_mut(&mut self.store)[table + pages..table + MARKED_PAGES].fill(0);
            }
        }
        // This machine is used again only if the upgrade fails, and then as it was before.
        if keep && entry == Entry::PreUpgrade {
            execution.parting_heap = Some(heap.data(&self.store).to_vec());
        }
        self.finish(keep && entry != Entry::PreUpgrade);
        (execution, cost, result)
    }

    fn call(&mut self, target: Target) -> wasmtime::Result<()> {
        let store = &mut self.store;
        match target {
            Target::Export(name) => {
                self.instance.get_typed_func::<(), ()>(&mut *store, name)?.call(store, ())
            }
            Target::Callback(Callback { function, env }) => {
                let table = self.instance.get_table(&mut *store, TABLE);
                let element = table.and_then(|table| table.get(&mut *store, function));
                let callback = element.and_then(|element| element.as_func().flatten().copied());
                let missing = || Reject::new(ErrorCode::CanisterFunctionNotFound, "no callback");
                let callback = callback.ok_or_else(missing)?;
                match self.program.width {
                    Width::Bits32 => {
                        callback.typed::<u32, ()>(&*store)?.call(store, env.try_into()?)
                    }
                    Width::Bits64 => callback.typed::<u64, ()>(&*store)?.call(store, env),
                }
            }
        }
    }

    fn finish(&mut self, keep: bool) {
        let Handles { heap, marks, .. } = self.store.data().handles();
        let size = heap.data_size(&self.store);
        if !keep && size > self.kept_heap.len() {
            return self.shrink();
        }
        self.kept_heap.resize(size, 0);

        let marks = marks.data_mut(&mut self.store);
        let pages = 0..size / PAGE;
        let written: Vec<_> = pages.clone().filter(|page| marks[WRITE_MARKS + page] != 0).collect();
        marks[READ_MARKS..][pages.clone()].fill(0);
        marks[WRITE_MARKS..][pages].fill(0);

        let heap = heap.data_mut(&mut self.store);
        for page in written {
            let range = page * PAGE..size.min((page + 1) * PAGE + WIDEST_STORE);
            let (live, kept) = (&mut heap[range.clone()], &mut self.kept_heap[range]);
            if keep { kept.copy_from_slice(live) } else { live.copy_from_slice(kept) }
        }
        for (global, kept) in &mut self.globals {
            if keep {
                *kept = global.get(&mut self.store);
            } else {
                global.set(&mut self.store, *kept).expect("the value came from this global");
            }
        }
    }

    /// Wasm memory cannot shrink, so growth is undone by moving to a new instance.
    fn shrink(&mut self) {
        let mut fresh = Self::new(self.program.clone()).expect("it was instantiated before");
        fresh
            .adopt_heap(std::mem::take(&mut self.kept_heap))
            .expect("the heap had this size before");
        for ((_, value), (_, kept)) in fresh.globals.iter_mut().zip(&self.globals) {
            *value = *kept;
        }
        fresh.finish(false);
        *self = fresh;
    }
}

pub(super) fn cost_so_far(mut store: StoreContextMut<Host>) -> Cost {
    let Handles { heap, marks, budget } = store.data().handles();
    let (pages, marks) = (heap.data_size(&store) / PAGE, marks.data(&store));
    let mut heap = Pages::default();
    for (read, written) in marks[READ_MARKS..][..pages].iter().zip(&marks[WRITE_MARKS..]) {
        heap.accessed += u64::from(read | written);
        heap.written += u64::from(*written);
    }

    let budget = budget.get(&mut store).unwrap_i64();
    let execution = store.data_mut().execution();
    let (entry, stable) = (execution.message.entry, execution.stable.touched());
    let operators = entry.instruction_limit().cast_signed().abs_diff(budget);
    let code = operators + execution.system_instructions;
    let writes = if entry.keeps_memory() { heap.written + stable.written } else { 0 };
    let instructions = code + PAGE_CHARGE * (heap.accessed + stable.accessed + writes);
    Cost { code, instructions, heap, stable }
}

pub(super) fn within_limit(instructions: u64, entry: Entry) -> Result<(), Reject> {
    let limit = entry.instruction_limit();
    require!(
        instructions <= limit,
        CanisterInstructionLimitExceeded,
        "Canister exceeded the limit of {limit} instructions for one message"
    );
    Ok(())
}

fn trap(error: wasmtime::Error) -> Reject {
    error.downcast().unwrap_or_else(|error| {
        Reject::new(ErrorCode::CanisterTrapped, format!("Canister trapped: {error:#}"))
    })
}
