//! The texts of fan-outs, each stored once and freed with its last row or job.
//!
//! Texts fill one small shelf after another, so a lookup reads a single node, and texts that are
//! near in time lie together. Two dense arrays say where each shelf is and who holds each text.

use bytemuck::{Pod, Zeroable, bytes_of};
use candid::Principal;

use super::encoding::{read_record, write_record};
use super::memory::{Region, RegionId, Regions, root, write_growing};
use super::shelf::shelf;
use super::stored_text::StoredText;
use super::structures::arena::{Arena, Block, Extent};
use super::structures::root_cell::RootCell;
use crate::model::SharedId;

const SHELF_TEXTS: u32 = 8;
/// What one node holds without overflowing. A longer text gets a shelf to itself.
const SHELF_BYTES: u32 = 1008;
/// A node's key and length for each text.
const TEXT_OVERHEAD: u32 = 6;

/// By key. While a shelf is free, the first is the number of the next free shelf.
type Holders = [u32; SHELF_TEXTS as usize];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    texts: u64,
    shelves: u32,
    free_shelf: u32,
    /// The shelf being filled, or zero, and how much it has taken.
    open_shelf: u32,
    open_texts: u32,
    open_bytes: u32,
    unused: u32,
}

pub struct SharedTexts {
    state: RootCell<State>,
    pub(super) shelves: Arena<u32>,
    places: Region,
    holders: Region,
}

/// An id is a shelf's number, from 1, times [`SHELF_TEXTS`], plus the text's key. It is used again
/// once the whole shelf has been freed.
fn split(id: SharedId) -> (u32, u16) {
    (id / SHELF_TEXTS, (id % SHELF_TEXTS) as u16)
}

/// Where a shelf's item lies in an array of `T`.
fn offset<T>(shelf: u32) -> u64 {
    u64::from(shelf) * size_of::<T>() as u64
}

impl SharedTexts {
    pub fn open(regions: &Regions) -> Self {
        Self {
            state: RootCell::open(regions, root::SHARED_STATE),
            shelves: Arena::open(regions, root::SHARED_TEXTS, RegionId::SharedTexts),
            places: regions.get(RegionId::SharedPlaces),
            holders: regions.get(RegionId::SharedHolders),
        }
    }

    pub fn count(&self) -> u64 {
        self.state.get().texts
    }

    pub fn get(&self, id: SharedId) -> StoredText {
        let (number, key) = split(id);
        let block = self.shelves.view(self.place(number));
        StoredText::decode(shelf(&block).get(&key).expect("a shared text is missing"))
    }

    /// Stores one event's actor and encoded content, with one holder.
    pub fn store(&mut self, actor: Option<Principal>, content: &[u8]) -> SharedId {
        let text = StoredText::encode_plain(actor, content);
        let (mut state, bytes) = (self.state.get(), text.len() as u32 + TEXT_OVERHEAD);
        if state.open_shelf == 0
            || state.open_texts == SHELF_TEXTS
            || state.open_bytes + bytes > SHELF_BYTES
        {
            (state.open_shelf, state.open_texts, state.open_bytes) =
                (self.take_shelf(&mut state), 0, 0);
        }
        let id = state.open_shelf * SHELF_TEXTS + state.open_texts;
        state.texts += 1;
        state.open_texts += 1;
        state.open_bytes += bytes;
        self.state.set(state);

        let (number, key) = split(id);
        self.edit(number, |block| drop(shelf(block).insert(key, text)));
        self.hold(id);
        id
    }

    pub fn hold(&mut self, id: SharedId) {
        self.set_holders(id, self.holders(id) + 1);
    }

    pub fn release(&mut self, id: SharedId) {
        let left = self.holders(id).checked_sub(1).expect("a shared text has no holders");
        self.set_holders(id, left);
        if left > 0 {
            return;
        }
        let ((number, key), mut state) = (split(id), self.state.get());
        state.texts -= 1;
        if read_record::<Holders>(&self.holders, offset::<Holders>(number)) == Holders::default() {
            self.edit(number, |block| block.free());
            write_record(&self.holders, offset::<Holders>(number), &state.free_shelf);
            state.free_shelf = number;
            if state.open_shelf == number {
                state.open_shelf = 0;
            }
        } else {
            self.edit(number, |block| drop(shelf(block).remove(&key)));
        }
        self.state.set(state);
    }

    /// How many rows, earlier versions and jobs hold a text.
    pub fn holders(&self, id: SharedId) -> u32 {
        read_record(&self.holders, offset::<u32>(id))
    }

    fn set_holders(&self, id: SharedId, holders: u32) {
        write_record(&self.holders, offset::<u32>(id), &holders);
    }

    fn take_shelf(&self, state: &mut State) -> u32 {
        let number = if state.free_shelf == 0 {
            state.shelves += 1;
            state.shelves
        } else {
            let next = read_record(&self.holders, offset::<Holders>(state.free_shelf));
            std::mem::replace(&mut state.free_shelf, next)
        };
        write_growing(&self.holders, offset::<Holders>(number), bytes_of(&Holders::default()));
        write_growing(&self.places, offset::<Extent>(number), bytes_of(&Extent::default()));
        number
    }

    fn place(&self, number: u32) -> Extent {
        read_record(&self.places, offset::<Extent>(number))
    }

    fn edit(&self, number: u32, change: impl FnOnce(&Block<u32>)) {
        let set_place =
            |number, place| write_record(&self.places, offset::<Extent>(number), &place);
        let before = self.place(number);
        let mut place = before;
        self.shelves.edit(number, &mut place, set_place, change);
        if place != before {
            set_place(number, place);
        }
    }
}
