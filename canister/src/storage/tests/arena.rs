use ic_stable_structures::Memory;
use proptest::prelude::*;

use super::regions;
use crate::storage::memory::{PAGE_BYTES, RegionId, root};
use crate::storage::structures::arena::{Arena, Block, Extent};
use crate::tests::seeded;

const OWNERS: usize = 24;

fn edit(
    arena: &Arena<u64>,
    extents: &mut [Extent],
    owner: usize,
    change: impl FnOnce(&Block<u64>),
) {
    let mut own = extents[owner];
    arena.edit(owner as u64, &mut own, |other, to| extents[other as usize] = to, change);
    extents[owner] = own;
}

/// An owner, and how many bytes it adds; with none it frees its block.
fn growth() -> impl Strategy<Value = (usize, Option<usize>)> {
    let bytes = prop_oneof![10 => 1usize..400, 5 => 1usize..9000, 1 => 1usize..150_000];
    (0..OWNERS, prop::option::weighted(0.85, bytes))
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn blocks_keep_their_bytes_as_they_move_and_leave_only_zeros(growths in prop::collection::vec(growth(), 400)) {
        let regions = regions();
        let (memory, mut sizes) = (regions.get(RegionId::Texts), Vec::new());
        for _ in 0..2 {
            let arena = Arena::open(&regions, root::TEXTS, RegionId::Texts);
            let (mut extents, mut model) = ([Extent::default(); OWNERS], vec![Vec::new(); OWNERS]);
            for (step, &(owner, bytes)) in growths.iter().enumerate() {
                let added = vec![0x80 | step as u8; bytes.unwrap_or(0)];
                edit(&arena, &mut extents, owner, |block| match bytes {
                    Some(_) => block.write(model[owner].len() as u64, &added),
                    None => block.free(),
                });
                model[owner].truncate(bytes.map_or(0, |_| usize::MAX));
                model[owner].extend(added);
            }
            for (owner, expected) in model.iter().enumerate() {
                let mut bytes = vec![0; expected.len()];
                (&arena.view(extents[owner])).read(0, &mut bytes);
                prop_assert!(bytes == *expected, "owner {owner} reads other bytes");
                edit(&arena, &mut extents, owner, |block| block.free());
            }
            prop_assert!(arena.is_unused());
            sizes.push(memory.size());
        }
        prop_assert_eq!(sizes[0], sizes[1], "freed space is used again");

        let zeros = vec![0; PAGE_BYTES as usize - 8];
        let mut page = zeros.clone();
        for number in 0..memory.size() {
            memory.read(number * PAGE_BYTES, &mut page);
            prop_assert!(page == zeros, "page {number} keeps old bytes");
        }
    }
}
