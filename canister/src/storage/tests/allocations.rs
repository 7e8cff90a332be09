//! An allocator for the tests that tells how much a piece of code asks for.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static ASKED: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes each call on. The counter has no destructor, so using it allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ASKED.set(ASKED.get().saturating_add(layout.size()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, at: *mut u8, layout: Layout) {
        unsafe { System.dealloc(at, layout) }
    }
}

/// What `run` gives, and all the bytes that it asked for.
pub fn measure<T>(run: impl FnOnce() -> T) -> (T, usize) {
    ASKED.set(0);
    (run(), ASKED.get())
}

#[test]
fn it_sees_an_allocation() {
    assert_eq!(measure(|| std::hint::black_box(vec![0u8; 5000])).1, 5000);
}
