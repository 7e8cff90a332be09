//! The small maps that hold texts.

use bytemuck::Pod;
use ic_stable_structures::StableBTreeMap;

use super::structures::arena::Block;

/// A map of encoded texts in a block of its own, so that all its nodes lie together.
pub type Shelf<'a, Owner> = StableBTreeMap<u16, Vec<u8>, &'a Block<'a, Owner>>;

/// Opens the block's map, making it if the block is empty.
pub fn shelf<'a, Owner: Pod>(block: &'a Block<'a, Owner>) -> Shelf<'a, Owner> {
    /// The map's headers and its first node.
    const SMALLEST_SHELF: u64 = 1156;
    if block.is_empty() {
        block.reserve(SMALLEST_SHELF);
        Shelf::new(block)
    } else {
        Shelf::load(block)
    }
}

/// Reads the texts under `keys`, which are sorted. Neighbours are read in one pass, because a
/// lookup for each would load the same nodes again.
pub fn read_many<Owner: Pod>(block: &Block<Owner>, keys: &[u16]) -> Vec<Vec<u8>> {
    /// About two nodes: past this gap, a new descent is cheaper than walking on.
    const NEAR: u16 = 12;
    let mut texts = Vec::with_capacity(keys.len());
    if !keys.is_empty() {
        let shelf = Shelf::load(block);
        for run in keys.chunk_by(|a, b| b - a <= NEAR) {
            let wanted = shelf.range(run[0]..=run[run.len() - 1]);
            let wanted = wanted.filter(|entry| run.binary_search(entry.key()).is_ok());
            texts.extend(wanted.map(|entry| entry.value()));
        }
    }
    assert_eq!(texts.len(), keys.len(), "a row's text is missing");
    texts
}
