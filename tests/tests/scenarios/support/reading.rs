//! Looks at an inbox. Each look also checks what must hold of every inbox.

use notify_tests::{Caller, DAY, World};
use notify_types::Notification;

/// The visible rows, newest first, having checked the badge (rule 1.3) and the order (rule 1.4).
#[track_caller]
pub fn inbox(reader: Caller) -> Vec<Notification> {
    let rows = reader.rows();
    let unread = rows.iter().filter(|row| row.read_at.is_none()).count();
    assert_eq!(reader.unread_count() as usize, unread, "the badge differs from the list");
    assert!(rows.is_sorted_by(|a, b| a.created_at > b.created_at), "rows are out of order");
    rows
}

#[track_caller]
pub fn titles(reader: Caller) -> Vec<String> {
    inbox(reader).into_iter().map(|row| row.title).collect()
}

#[track_caller]
pub fn only_row(reader: Caller) -> Notification {
    let mut rows = inbox(reader);
    assert_eq!(rows.len(), 1, "expected one row: {rows:#?}");
    rows.remove(0)
}

#[track_caller]
pub fn row(reader: Caller, id: u64) -> Notification {
    inbox(reader).into_iter().find(|row| row.id == id).expect("the row is visible")
}

pub fn ids(rows: &[Notification]) -> Vec<u64> {
    rows.iter().map(|row| row.id).collect()
}

/// Gives retention the day that rule 3.1 allows it.
pub fn let_retention_run(world: &World) {
    world.advance(DAY);
}
