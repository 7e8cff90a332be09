//! Growable blocks of stable memory that lie within one page for as long as they fit one.
//!
//! Each page is cut into equal cells of one size class. A block that outgrows its cell moves to a
//! larger one, and the last cell of its old class moves into the gap. So classes stay dense, empty
//! pages serve any class, and free space is always zero. Since blocks move, each cell starts with
//! its owner, whose record the caller then corrects.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use ic_stable_structures::Memory;

use super::root_cell::RootCell;
use crate::storage::encoding::{read_record, write_record};
use crate::storage::memory::{PAGE_BYTES, Region, RegionId, Regions, grow_to};

/// Cells in a page, by class. The steps are wide where inboxes grow, since each one is a move:
/// they hold indexes of 2, 16 and 51 rows, and about 5, 15 and 50 short texts.
const CELLS: [u16; 8] = [204, 51, 17, 5, 4, 3, 2, 1];
const LARGEST: usize = CELLS.len() - 1;
/// A page ends in the number of the page before it, in its class or in the free list.
const LINK_AT: u64 = PAGE_BYTES - 8;
/// A cell of the largest class ends in a list of the further pages that its block spills into.
const SPILL_PAGES: usize = 256;
const SPILL_LIST_AT: u64 = LINK_AT - 4 * SPILL_PAGES as u64;
const COPY_BYTES: usize = 2048;

/// Where a block lies. Pages count from 1, and all zeros is no block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Extent {
    page: u32,
    class: u16,
    cell: u16,
}

impl Extent {
    pub fn is_none(self) -> bool {
        self.page == 0
    }

    fn start(self) -> u64 {
        page_start(self.page) + u64::from(self.cell) * cell_bytes(self.class.into())
    }
}

fn page_start(page: u32) -> u64 {
    u64::from(page - 1) * PAGE_BYTES
}

fn cell_bytes(class: usize) -> u64 {
    LINK_AT / u64::from(CELLS[class])
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    pages: u32,
    free_page: u32,
    /// The last cell in use, by class.
    last: [Extent; CELLS.len()],
    /// In cells that are in use, and in the pages that they spill into.
    bytes: u64,
}

pub struct Arena<Owner> {
    memory: Region,
    state: RootCell<State>,
    owners: PhantomData<Owner>,
}

impl<Owner: Pod> Arena<Owner> {
    pub fn open(regions: &Regions, state: u64, memory: RegionId) -> Self {
        Self {
            memory: regions.get(memory),
            state: RootCell::open(regions, state),
            owners: PhantomData,
        }
    }

    /// A block, to read.
    pub fn view(&self, extent: Extent) -> Block<'_, Owner> {
        Block {
            arena: self,
            owner: None,
            span: Cell::new(Self::span(extent)),
            moved: RefCell::default(),
        }
    }

    /// Lets `change` write to a block, or free it. `extent` follows the block, and `on_move` hears
    /// of each other block that moved to fill a gap.
    pub fn edit<R>(
        &self,
        owner: Owner,
        extent: &mut Extent,
        mut on_move: impl FnMut(Owner, Extent),
        change: impl FnOnce(&Block<Owner>) -> R,
    ) -> R {
        let block = Block { owner: Some(owner), ..self.view(*extent) };
        let result = change(&block);
        *extent = block.span.get().extent;
        for (owner, extent) in block.moved.take() {
            on_move(owner, extent);
        }
        result
    }

    pub fn bytes(&self) -> u64 {
        self.state.get().bytes
    }

    /// For an arena that kept no count of its bytes. Finding which pages are free would be slow.
    pub fn count_all_pages_as_used(&self) {
        self.state.update(|state| state.bytes = u64::from(state.pages) * PAGE_BYTES);
    }

    #[cfg(test)]
    pub fn is_unused(&self) -> bool {
        self.state.get().last.iter().all(|last| last.is_none())
    }

    fn capacity(class: usize) -> u64 {
        let end = if class == LARGEST { SPILL_LIST_AT } else { cell_bytes(class) };
        end - size_of::<Owner>() as u64
    }

    fn span(extent: Extent) -> Span {
        if extent.is_none() {
            return Span { extent, start: 0, capacity: 0 };
        }
        let start = extent.start() + size_of::<Owner>() as u64;
        Span { extent, start, capacity: Self::capacity(extent.class.into()) }
    }

    fn allocate(&self, class: usize) -> Extent {
        let last = self.state.get().last[class];
        let extent = if last.is_none() || last.cell + 1 == CELLS[class] {
            let page = self.take_page();
            write_record(&self.memory, page_start(page) + LINK_AT, &last.page);
            Extent { page, class: class as u16, cell: 0 }
        } else {
            Extent { cell: last.cell + 1, ..last }
        };
        self.state.update(|state| {
            state.last[class] = extent;
            state.bytes += cell_bytes(class);
        });
        extent
    }

    /// Returns the block that moved into the gap, if one did.
    fn free(&self, gap: Extent) -> Option<(Owner, Extent)> {
        let class = usize::from(gap.class);
        if class == LARGEST {
            let spills: [u32; SPILL_PAGES] = read_record(&self.memory, gap.start() + SPILL_LIST_AT);
            for page in spills.into_iter().filter(|&page| page != 0) {
                self.zero(page_start(page), PAGE_BYTES);
                self.give_page(page);
                self.state.update(|state| state.bytes -= PAGE_BYTES);
            }
        }
        let last = self.state.get().last[class];
        if last != gap {
            self.copy(last.start(), gap.start(), cell_bytes(class));
        }
        self.zero(last.start(), cell_bytes(class));
        let before = if last.cell > 0 {
            Extent { cell: last.cell - 1, ..last }
        } else {
            let page = read_record(&self.memory, page_start(last.page) + LINK_AT);
            self.give_page(last.page);
            Extent { page, cell: CELLS[class] - 1, ..last }
        };
        self.state.update(|state| {
            state.last[class] = before;
            state.bytes -= cell_bytes(class);
        });
        (last != gap).then(|| (read_record(&self.memory, gap.start()), gap))
    }

    fn take_page(&self) -> u32 {
        self.state.update(|state| {
            if state.free_page == 0 {
                state.pages += 1;
                grow_to(&self.memory, u64::from(state.pages) * PAGE_BYTES);
                return state.pages;
            }
            let link_at = page_start(state.free_page) + LINK_AT;
            let next = read_record(&self.memory, link_at);
            write_record(&self.memory, link_at, &0u32);
            std::mem::replace(&mut state.free_page, next)
        })
    }

    fn give_page(&self, page: u32) {
        let next = self.state.update(|state| std::mem::replace(&mut state.free_page, page));
        write_record(&self.memory, page_start(page) + LINK_AT, &next);
    }

    // Bytes pass through a small buffer on the stack, since a heap page is dear.
    fn copy(&self, from: u64, to: u64, bytes: u64) {
        let mut buffer = [0; COPY_BYTES];
        for done in (0..bytes).step_by(COPY_BYTES) {
            let part = &mut buffer[..COPY_BYTES.min((bytes - done) as usize)];
            self.memory.read(from + done, part);
            self.memory.write(to + done, part);
        }
    }

    fn zero(&self, at: u64, bytes: u64) {
        let buffer = [0; COPY_BYTES];
        for done in (0..bytes).step_by(COPY_BYTES) {
            self.memory.write(at + done, &buffer[..COPY_BYTES.min((bytes - done) as usize)]);
        }
    }
}

/// An extent, with the address and size of its data worked out.
#[derive(Clone, Copy)]
struct Span {
    extent: Extent,
    start: u64,
    capacity: u64,
}

/// One owner's bytes, as a memory of their own that grows when it is written to.
pub struct Block<'a, Owner> {
    arena: &'a Arena<Owner>,
    /// Absent in a block that is only read.
    owner: Option<Owner>,
    span: Cell<Span>,
    moved: RefCell<Vec<(Owner, Extent)>>,
}

impl<Owner: Pod> Block<'_, Owner> {
    pub fn is_empty(&self) -> bool {
        self.span.get().extent.is_none()
    }

    /// Moves the block, if need be, to a cell that holds `bytes`, or to the largest.
    pub fn reserve(&self, bytes: u64) {
        let old = self.span.get();
        if bytes <= old.capacity || usize::from(old.extent.class) == LARGEST {
            return;
        }
        let fits = |&class: &usize| Arena::<Owner>::capacity(class) >= bytes;
        let extent = self.arena.allocate((0..LARGEST).find(fits).unwrap_or(LARGEST));
        let new = Arena::<Owner>::span(extent);
        let owner = self.owner.expect("the block was opened to be read");
        write_record(&self.arena.memory, extent.start(), &owner);
        self.arena.copy(old.start, new.start, old.capacity);
        self.free();
        self.span.set(new);
    }

    /// Wipes the block and gives its space back. It can be written afresh.
    pub fn free(&self) {
        let Span { extent, .. } = self.span.replace(Arena::<Owner>::span(Extent::default()));
        if !extent.is_none() {
            self.moved.borrow_mut().extend(self.arena.free(extent));
        }
    }

    /// Visits the stretches of the arena that hold `len` bytes of the block from `offset`, each
    /// with its range within those bytes.
    fn stretches(
        &self,
        offset: u64,
        len: usize,
        grow: bool,
        mut visit: impl FnMut(u64, Range<usize>),
    ) {
        let Span { extent, start, capacity } = self.span.get();
        let mut done = 0;
        while done < len {
            let at = offset + done as u64;
            let (address, room) = match at.checked_sub(capacity) {
                None => (start + at, capacity - at),
                Some(past) => {
                    let page = self.spill_page(extent, past / PAGE_BYTES, grow);
                    (page_start(page) + past % PAGE_BYTES, PAGE_BYTES - past % PAGE_BYTES)
                }
            };
            let end = len.min(done + room as usize);
            visit(address, done..end);
            done = end;
        }
    }

    #[cold]
    fn spill_page(&self, extent: Extent, index: u64, grow: bool) -> u32 {
        let spills = usize::from(extent.class) == LARGEST && index < SPILL_PAGES as u64;
        assert!(spills, "access past the end of a block");
        let listed_at = extent.start() + SPILL_LIST_AT + 4 * index;
        let mut page = read_record(&self.arena.memory, listed_at);
        if page == 0 {
            assert!(grow, "read past the end of a block");
            page = self.arena.take_page();
            self.arena.state.update(|state| state.bytes += PAGE_BYTES);
            write_record(&self.arena.memory, listed_at, &page);
        }
        page
    }
}

impl<Owner: Pod> Memory for &Block<'_, Owner> {
    fn size(&self) -> u64 {
        SPILL_PAGES as u64
    }

    fn grow(&self, _pages: u64) -> i64 {
        -1
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) {
        let memory = &self.arena.memory;
        self.stretches(offset, bytes.len(), false, |at, range| memory.read(at, &mut bytes[range]));
    }

    fn write(&self, offset: u64, bytes: &[u8]) {
        self.reserve(offset + bytes.len() as u64);
        let memory = &self.arena.memory;
        self.stretches(offset, bytes.len(), true, |at, range| memory.write(at, &bytes[range]));
    }
}
