use std::collections::BTreeMap;

use proptest::prelude::*;

use super::regions;
use crate::model::hash;
use crate::storage::memory::{RegionId, Regions, root};
use crate::storage::structures::table::Table;
use crate::tests::seeded;

/// Records this large fill a bucket with seven.
type Wide = Table<u64, [u64; 64]>;

fn open(regions: &Regions) -> Wide {
    Table::open(regions, root::DIRECTORY, RegionId::Directory, RegionId::DirectoryOverflow)
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn it_behaves_as_a_map_even_when_keys_are_ground_to_collide(
        ground_bits in prop::sample::select(&[0, 3, 8][..]),
        operations in prop::collection::vec((0u16..1000, 0usize..300, any::<u64>()), 1000),
    ) {
        let collides = |key: &u64| hash(&key.to_ne_bytes()).trailing_zeros() >= ground_bits;
        let keys: Vec<u64> = (0..).filter(collides).take(300).collect();
        let regions = regions();
        let (mut table, mut model) = (open(&regions), BTreeMap::new());
        for (choice, index, value) in operations {
            let key = keys[index];
            match choice {
                0 => (table.clear(), model.clear()).0,
                1..20 => table = open(&regions),
                20..300 => (table.remove(&key), model.remove(&key)).0,
                _ => (table.insert(&key, &[value; 64]), model.insert(key, [value; 64])).0,
            }
            prop_assert_eq!(table.len(), model.len() as u64);
        }
        for key in keys {
            prop_assert_eq!(table.get(&key), model.get(&key).copied());
        }
    }

    #[test]
    fn a_scan_meets_each_key_once_while_the_table_grows(ground_bits in prop::sample::select(&[0, 3, 8][..]), first in 1usize..200) {
        let collides = |key: &u64| hash(&key.to_ne_bytes()).trailing_zeros() >= ground_bits;
        let keys: Vec<u64> = (0..).filter(collides).take(400).collect();
        let (mut table, mut later) = (open(&regions()), keys[first..].iter());
        keys[..first].iter().for_each(|key| table.insert(key, &[0; 64]));

        let (mut met, mut next) = (Vec::new(), Some(0));
        while let Some(from) = next {
            let (found, then) = table.scan(from);
            met.extend(found);
            next = then;
            later.by_ref().take(3).for_each(|key| table.insert(key, &[0; 64]));
        }
        prop_assert!(met.is_sorted_by(|a, b| a < b));
        prop_assert!(keys[..first].iter().all(|key| met.iter().any(|(_, other)| other == key)));
    }
}

#[test]
fn the_hash_is_the_one_that_stored_data_was_placed_by() {
    assert_eq!(hash(b"notify"), 6_779_269_485_925_592_955);
}
