//! Deleting: the calls that remove rows, and the work that they leave to the purge.

use notify_types::Change;

use crate::calls::Nothing;
use crate::rig::Rig;

/// Read rows last 7 days, and are purged within one more.
const DAYS_TO_PURGE_READ: u64 = 9;

/// Expects full inboxes of rows that were sent one by one.
pub fn run(rig: &mut Rig) {
    let full = rig.shape.max_rows;
    let users = rig.some_users(usize::MAX);
    let mut groups = users.chunks_exact(users.len() / 5);
    let mut next_group = || groups.next().expect("there are five");

    let group = next_group();
    rig.fan_out_rows(group);
    rig.time_deferred("purge after a fan-out to full inboxes, an inbox", group.len(), 1);

    let group = next_group();
    for &user in group {
        let ids = rig.ids(user, 1);
        assert_eq!(rig.dismiss(user, &ids).changed, 1);
    }
    rig.time_deferred("purge after a dismissal, an inbox", group.len(), 1);

    let group = next_group();
    group.iter().for_each(|&user| assert_eq!(rig.mark_all_read(user).changed, full));
    rig.time_deferred("purge of 50 read rows, an inbox", group.len(), DAYS_TO_PURGE_READ);

    let group = next_group();
    group.iter().for_each(|&user| _ = rig.mark_all_read(user));
    rig.time("clear_read of 50", group, |rig, &user| {
        assert_eq!(rig.update::<Change>(user, "clear_read", ()).changed, full);
    });
    rig.time_deferred("purge after clear_read, an inbox", group.len(), 1);

    let group = next_group();
    rig.time("erase_inbox of 50", group, |rig, &user| {
        _ = rig.update::<Nothing>(user, "erase_inbox", ())
    });
    rig.wait(1);
    // Each inbox of the first two groups has lost one text, and the others all of theirs.
    assert_eq!(rig.metric("notify_stored_texts"), 2 * group.len() * (full as usize - 1));
}
