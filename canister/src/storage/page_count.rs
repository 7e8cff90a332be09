//! Counts the stable pages that a long message touches, since the platform limits them.

use std::cell::{Cell, RefCell};

use ic_stable_structures::{DefaultMemoryImpl, Memory};

pub const PAGE_BYTES: u64 = 65_536;

thread_local! {
    /// Absent while nobody counts, which then costs an access one comparison.
    static COUNT: Cell<Option<u32>> = const { Cell::new(None) };
    /// A bit for each page.
    static TOUCHED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Counts distinct pages for as long as it lives.
pub struct PageCount(());

impl PageCount {
    pub fn start() -> Self {
        COUNT.set(Some(0));
        Self(())
    }

    pub fn pages(&self) -> u32 {
        COUNT.get().unwrap_or(0)
    }
}

impl Drop for PageCount {
    fn drop(&mut self) {
        COUNT.set(None);
        TOUCHED.take();
    }
}

#[inline]
fn touch(offset: u64, bytes: usize) {
    if let Some(count) = COUNT.get() {
        COUNT.set(Some(count + newly_touched(offset, bytes)));
    }
}

#[cold]
fn newly_touched(offset: u64, bytes: usize) -> u32 {
    let pages = (offset / PAGE_BYTES) as usize..=((offset + bytes as u64) / PAGE_BYTES) as usize;
    TOUCHED.with_borrow_mut(|touched| {
        touched.resize(touched.len().max(pages.end() / 8 + 1), 0);
        let is_new = |&page: &usize| {
            let before = touched[page / 8];
            touched[page / 8] |= 1 << (page % 8);
            touched[page / 8] != before
        };
        pages.filter(is_new).count() as u32
    })
}

/// Stable memory, as a [`PageCount`] sees it.
#[derive(Clone)]
pub struct Counted(pub DefaultMemoryImpl);

impl Memory for Counted {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn grow(&self, pages: u64) -> i64 {
        self.0.grow(pages)
    }

    #[inline]
    fn read(&self, offset: u64, bytes: &mut [u8]) {
        touch(offset, bytes.len());
        self.0.read(offset, bytes);
    }

    #[inline]
    unsafe fn read_unsafe(&self, offset: u64, to: *mut u8, bytes: usize) {
        touch(offset, bytes);
        // SAFETY: the contract is passed on.
        unsafe { self.0.read_unsafe(offset, to, bytes) }
    }

    #[inline]
    fn write(&self, offset: u64, bytes: &[u8]) {
        touch(offset, bytes.len());
        self.0.write(offset, bytes);
    }
}
