//! The texts of fan-outs, each stored once and freed with its last row or job.

use bytemuck::{Pod, Zeroable};

use super::arena::{Arena, Block, Extent};
use super::memory::{RegionId, Regions, root};
use super::slot::Slot;
use super::table::Table;
use super::text::{Text, shelf};

/// Texts of this many consecutive serials share a shelf, so a lookup is two levels deep at most.
const GROUP: u64 = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Group {
    shelf: Extent,
    holders: [u32; GROUP as usize],
}

pub struct SharedTexts {
    groups: Table<u64, Group>,
    shelves: Arena<u64>,
    count: Slot<u64>,
}

fn locate(serial: u64) -> (u64, u16) {
    (serial / GROUP, (serial % GROUP) as u16)
}

impl SharedTexts {
    pub fn open(regions: &Regions) -> Self {
        use RegionId::{SharedDirectory, SharedDirectoryOverflow};
        Self {
            groups: Table::open(
                regions,
                root::SHARED_DIRECTORY,
                SharedDirectory,
                SharedDirectoryOverflow,
            ),
            shelves: Arena::open(regions, root::SHARED_TEXTS, RegionId::SharedTexts),
            count: Slot::open(regions, root::SHARED_COUNT),
        }
    }

    pub fn count(&self) -> u64 {
        self.count.get()
    }

    /// How many rows and jobs hold an event's text.
    #[cfg(test)]
    pub fn holders(&self, serial: u64) -> u32 {
        let (number, key) = locate(serial);
        self.groups.get(&number).map_or(0, |group| group.holders[usize::from(key)])
    }

    pub fn get(&self, serial: u64) -> Text {
        let (number, key) = locate(serial);
        let block = self.shelves.view(self.group(number).shelf);
        Text::decode(&shelf(&block).get(&key).expect("a shared text is missing"))
    }

    /// Adds holders to an event's text, which is stored if these are its first.
    pub fn hold(&mut self, serial: u64, holders: u32, encode: impl FnOnce() -> Vec<u8>) {
        let (number, key) = locate(serial);
        let mut group = self.groups.get(&number).unwrap_or(Group::zeroed());
        if group.holders[usize::from(key)] == 0 {
            self.edit(number, &mut group, |block| drop(shelf(block).insert(key, encode())));
            self.count.update(|count| *count += 1);
        }
        group.holders[usize::from(key)] += holders;
        self.groups.insert(&number, &group);
    }

    pub fn release(&mut self, serial: u64) {
        let (number, key) = locate(serial);
        let mut group = self.group(number);
        let holders = &mut group.holders[usize::from(key)];
        *holders = holders.checked_sub(1).expect("a shared text has no holders");
        if *holders == 0 {
            self.count.update(|count| *count -= 1);
            if group.holders == [0; GROUP as usize] {
                self.edit(number, &mut group, |block| block.free());
                return self.groups.remove(&number);
            }
            self.edit(number, &mut group, |block| drop(shelf(block).remove(&key)));
        }
        self.groups.insert(&number, &group);
    }

    fn group(&self, number: u64) -> Group {
        self.groups.get(&number).expect("a shared text is missing")
    }

    fn edit(&mut self, number: u64, group: &mut Group, change: impl FnOnce(&Block<u64>)) {
        let on_move = |other, to| self.groups.update(&other, |group| group.shelf = to);
        self.shelves.edit(number, &mut group.shelf, on_move, change);
    }
}
