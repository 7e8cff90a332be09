//! The allocator: Rust's usual one for wasm, but asking for memory in small steps. It then starts
//! right after the statics, in a page that every message pays for anyway, and not on a fresh one.
//! See also scripts/link-canister.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::UnsafeCell;

use dlmalloc::Dlmalloc;

struct Heap(UnsafeCell<Dlmalloc>);

#[global_allocator]
static HEAP: Heap = {
    let mut allocator = Dlmalloc::new();
    assert!(allocator.set_granularity(4096));
    Heap(UnsafeCell::new(allocator))
};

// SAFETY: a canister has one thread.
unsafe impl Sync for Heap {}

// SAFETY: each method passes its contract on, and none re-enters the allocator, so the reference
// that it makes is the only one.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { (*self.0.get()).malloc(layout.size(), layout.align()) }
    }

    unsafe fn dealloc(&self, at: *mut u8, layout: Layout) {
        unsafe { (*self.0.get()).free(at, layout.size(), layout.align()) }
    }

    unsafe fn realloc(&self, at: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe { (*self.0.get()).realloc(at, layout.size(), layout.align(), size) }
    }
}
