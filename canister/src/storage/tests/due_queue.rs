use std::collections::BTreeSet;

use candid::Principal;

use super::regions;
use crate::model::time::{DAY, HOUR};
use crate::storage::memory::RegionId;
use crate::storage::structures::due_queue::DueQueue;

#[test]
fn long_lists_come_back_whole_when_due_and_their_space_is_used_again() {
    let regions = regions();
    let owners: BTreeSet<Principal> =
        (0..3000u32).map(|n| Principal::from_slice(&n.to_be_bytes())).collect();
    let mut sizes = BTreeSet::new();
    for now in [1000 * DAY, 1010 * DAY, 2000 * DAY] {
        let mut queue = DueQueue::open(&regions);
        queue.advance(now);
        for &owner in &owners {
            let period = queue.schedule(owner, 0, now + DAY, now);
            assert_eq!(
                queue.schedule(owner, period, now + 2 * DAY, now),
                period,
                "a later time is not queued"
            );
        }
        let (mut queue, due) = (DueQueue::open(&regions), now + DAY + 6 * HOUR);
        assert_eq!((queue.pop(due - 1), queue.due_by(due - 1), queue.due_by(due)), (None, 0, 3000));

        let mut woken: Vec<Principal> = std::iter::from_fn(|| Some(queue.pop(due)?.0)).collect();
        woken.sort();
        assert!(woken.iter().eq(&owners));
        sizes.insert(ic_stable_structures::Memory::size(&regions.get(RegionId::DueQueue)));
    }
    assert_eq!(sizes.len(), 1);
}
