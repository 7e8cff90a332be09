use std::cell::Cell;

use bytemuck::Pod;

use crate::storage::encoding::{read_record, write_record};
use crate::storage::memory::{Region, RegionId, Regions};

/// A small record at a fixed place in the root page, zero at first. Reads come from a copy on the
/// heap, so they touch no stable page; changes are written through.
pub struct RootCell<T> {
    root: Region,
    offset: u64,
    value: Cell<T>,
}

impl<T: Pod> RootCell<T> {
    pub fn open(regions: &Regions, offset: u64) -> Self {
        let root = regions.get(RegionId::Root);
        let value = Cell::new(read_record(&root, offset));
        Self { root, offset, value }
    }

    pub fn get(&self) -> T {
        self.value.get()
    }

    pub fn set(&self, value: T) {
        self.value.set(value);
        write_record(&self.root, self.offset, &value);
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let mut value = self.get();
        let result = change(&mut value);
        self.set(value);
        result
    }
}
