//! Stable memory that takes room only where it was written, with an undo log.

use std::ops::Range;
use std::sync::Arc;

use super::machine::Pages;
use crate::costs::PAGE;

/// Shared with the undo log and with copies of the memory, until it is written.
type Contents = Option<Arc<[u8]>>;

#[derive(Clone, Default)]
struct Page {
    contents: Contents,
    accessed: bool,
    written: bool,
}

#[derive(Clone, Default)]
pub struct StableMemory {
    pages: Vec<Page>,
    committed_pages: usize,
    accessed: Vec<usize>,
    undo: Vec<(usize, Contents)>,
}

impl StableMemory {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut memory = Self::default();
        memory.grow(bytes.len().div_ceil(PAGE));
        for (index, page) in bytes.chunks(PAGE).enumerate() {
            if page != &[0; PAGE][..page.len()] {
                memory.write(index * PAGE, page);
            }
        }
        memory.finish(true);
        memory
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let pages = self.pages.iter().map(|page| page.contents.as_deref().unwrap_or(&[0; PAGE]));
        pages.collect::<Vec<_>>().concat()
    }

    pub fn bytes(&self) -> u64 {
        (self.pages.len() * PAGE) as u64
    }

    pub fn bytes_written(&self) -> u64 {
        (self.pages.iter().filter(|page| page.contents.is_some()).count() * PAGE) as u64
    }

    pub(super) fn touched(&self) -> Pages {
        Pages { accessed: self.accessed.len() as u64, written: self.undo.len() as u64 }
    }

    pub(super) fn grow(&mut self, pages: usize) {
        self.pages.resize_with(self.pages.len() + pages, Page::default);
    }

    pub(super) fn read(&mut self, offset: usize, into: &mut [u8]) {
        for (index, within, part) in split(offset, into.len()) {
            match &self.access(index).contents {
                Some(contents) => into[part].copy_from_slice(&contents[within]),
                None => into[part].fill(0),
            }
        }
    }

    pub(super) fn write(&mut self, offset: usize, bytes: &[u8]) {
        for (index, within, part) in split(offset, bytes.len()) {
            if !std::mem::replace(&mut self.access(index).written, true) {
                self.undo.push((index, self.pages[index].contents.clone()));
            }
            let contents = self.pages[index].contents.get_or_insert_with(|| [0; PAGE][..].into());
            Arc::make_mut(contents)[within].copy_from_slice(&bytes[part]);
        }
    }

    /// Ends a message, keeping or undoing what it wrote and grew.
    pub(super) fn finish(&mut self, keep: bool) {
        for index in self.accessed.drain(..) {
            (self.pages[index].accessed, self.pages[index].written) = (false, false);
        }
        if keep {
            self.undo.clear();
            self.committed_pages = self.pages.len();
        } else {
            for (index, contents) in self.undo.drain(..) {
                self.pages[index].contents = contents;
            }
            self.pages.truncate(self.committed_pages);
        }
    }

    fn access(&mut self, index: usize) -> &mut Page {
        if !std::mem::replace(&mut self.pages[index].accessed, true) {
            self.accessed.push(index);
        }
        &mut self.pages[index]
    }
}

/// Each page that a span covers: its index, the range within it, and the range within the span.
fn split(offset: usize, size: usize) -> impl Iterator<Item = (usize, Range<usize>, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let (index, within) = ((offset + done) / PAGE, (offset + done) % PAGE);
        let length = (size - done).min(PAGE - within);
        done += length;
        (length > 0).then(|| (index, within..within + length, done - length..done))
    })
}
