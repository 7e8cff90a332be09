//! The textbook design: one CBOR row per StableBTreeMap entry, an unread counter, and a scan per append.

use std::cell::{Cell, RefCell};

use api::{Event, Inbox, MAX_ROWS, Outcome, Row, SOURCE_CAP};
use candid::Principal;
use ic_stable_structures::memory_manager::{MemoryId, MemoryManager, VirtualMemory};
use ic_stable_structures::{DefaultMemoryImpl, StableBTreeMap};

type Map<K, V> = RefCell<StableBTreeMap<K, V, VirtualMemory<DefaultMemoryImpl>>>;

thread_local! {
    static MEMORY: MemoryManager<DefaultMemoryImpl> = MemoryManager::init(DefaultMemoryImpl::default());
    static ROWS: Map<(Principal, u64), Row> = RefCell::new(StableBTreeMap::init(MEMORY.with(|m| m.get(MemoryId::new(0)))));
    static UNREAD: Map<Principal, u32> = RefCell::new(StableBTreeMap::init(MEMORY.with(|m| m.get(MemoryId::new(1)))));
    static NEXT_ID: Cell<u64> = const { Cell::new(1) };
}

struct Scan;
api::endpoints!(Scan);

fn rows(who: Principal) -> Vec<Row> {
    ROWS.with_borrow(|m| m.values_range((who, 0)..=(who, u64::MAX)).collect())
}
fn put(who: Principal, row: Row) {
    ROWS.with_borrow_mut(|m| m.insert((who, row.id), row));
}
fn add_unread(who: Principal, delta: i32) {
    if delta != 0 {
        UNREAD.with_borrow_mut(|m| {
            m.insert(who, m.get(&who).unwrap_or(0).wrapping_add_signed(delta))
        });
    }
}

impl Inbox for Scan {
    fn append(to: Principal, event: &Event, now: u64) -> Outcome {
        let all = rows(to);
        let same: Vec<&Row> = all
            .iter()
            .filter(|r| r.read_at.is_none() && r.subject_ref == event.subject())
            .collect();
        let capped =
            || same.iter().max_by_key(|r| r.created_at).filter(|_| same.len() >= SOURCE_CAP);
        if let Some(row) = same.iter().find(|r| r.kind == event.kind).or_else(capped) {
            let row = Row {
                count: row.count + 1,
                first_at: row.first_at,
                ..Row::new(row.id, event, now)
            };
            let outcome = Outcome::Coalesced { id: row.id, count: row.count };
            put(to, row);
            return outcome;
        }
        let mut delta = 1;
        if all.len() >= MAX_ROWS {
            let victim = all.iter().min_by_key(|r| (r.read_at.is_none(), r.created_at)).unwrap();
            delta -= i32::from(victim.read_at.is_none());
            ROWS.with_borrow_mut(|m| m.remove(&(to, victim.id)));
        }
        let id = NEXT_ID.replace(NEXT_ID.get() + 1);
        put(to, Row::new(id, event, now));
        add_unread(to, delta);
        Outcome::Appended { id }
    }
    fn unread_count(who: Principal) -> u32 {
        UNREAD.with_borrow(|m| m.get(&who).unwrap_or(0))
    }
    fn newest(who: Principal, limit: usize) -> Vec<Row> {
        let mut all = rows(who);
        all.sort_by_key(|r| std::cmp::Reverse((r.created_at, r.id)));
        all.truncate(limit);
        all
    }
    fn mark_read(who: Principal, id: u64, now: u64) -> bool {
        let Some(row) = ROWS.with_borrow(|m| m.get(&(who, id))).filter(|r| r.read_at.is_none())
        else {
            return false;
        };
        put(who, Row { read_at: Some(now), ..row });
        add_unread(who, -1);
        true
    }
    fn mark_all_read(who: Principal, now: u64) -> u32 {
        let unread = rows(who).into_iter().filter(|r| r.read_at.is_none());
        let marked = unread.map(|row| put(who, Row { read_at: Some(now), ..row })).count() as u32;
        add_unread(who, -(marked as i32));
        marked
    }
    fn dismiss(who: Principal, id: u64) -> bool {
        let Some(row) = ROWS.with_borrow_mut(|m| m.remove(&(who, id))) else { return false };
        add_unread(who, -i32::from(row.read_at.is_none()));
        true
    }
}
