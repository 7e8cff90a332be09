//! The textbook design, tuned: CBOR rows by id, and a fixed-size index entry per row that every rule scans.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use api::{Event, Inbox, MAX_ROWS, Outcome, Row, SOURCE_CAP};
use candid::Principal;
use ic_stable_structures::memory_manager::{MemoryId, MemoryManager, VirtualMemory};
use ic_stable_structures::{DefaultMemoryImpl, StableBTreeMap};

type Map<K, V> = RefCell<StableBTreeMap<K, V, VirtualMemory<DefaultMemoryImpl>>>;

thread_local! {
    static MEMORY: MemoryManager<DefaultMemoryImpl> = MemoryManager::init(DefaultMemoryImpl::default());
    static ROWS: Map<u64, Row> = RefCell::new(StableBTreeMap::init(MEMORY.with(|m| m.get(MemoryId::new(0)))));
    static INDEX: Map<(Principal, u64), [u8; 40]> = RefCell::new(StableBTreeMap::init(MEMORY.with(|m| m.get(MemoryId::new(1)))));
    static UNREAD: Map<Principal, u32> = RefCell::new(StableBTreeMap::init(MEMORY.with(|m| m.get(MemoryId::new(2)))));
    static NEXT_ID: Cell<u64> = const { Cell::new(1) };
}

struct Indexed;
api::endpoints!(Indexed);

#[derive(Clone, Copy)]
struct Entry {
    id: u64,
    kind: u64,
    subject: u64,
    count: u64,
    created_at: u64,
    read_at: u64,
}

fn unpack(id: u64, bytes: [u8; 40]) -> Entry {
    let word = |i: usize| u64::from_le_bytes(bytes[i * 8..i * 8 + 8].try_into().unwrap());
    Entry {
        id,
        kind: word(0),
        subject: word(1),
        count: word(2),
        created_at: word(3),
        read_at: word(4),
    }
}
fn put(who: Principal, e: Entry) {
    let words = [e.kind, e.subject, e.count, e.created_at, e.read_at].map(u64::to_le_bytes);
    INDEX.with_borrow_mut(|m| m.insert((who, e.id), words.as_flattened().try_into().unwrap()));
}
fn entries(who: Principal) -> Vec<Entry> {
    INDEX.with_borrow(|m| {
        m.range((who, 0)..=(who, u64::MAX)).map(|e| unpack(e.key().1, e.value())).collect()
    })
}
fn remove(who: Principal, id: u64) -> Option<Entry> {
    let entry = unpack(id, INDEX.with_borrow_mut(|m| m.remove(&(who, id)))?);
    ROWS.with_borrow_mut(|m| m.remove(&id));
    Some(entry)
}
fn add_unread(who: Principal, delta: i32) {
    if delta != 0 {
        UNREAD.with_borrow_mut(|m| {
            m.insert(who, m.get(&who).unwrap_or(0).wrapping_add_signed(delta))
        });
    }
}
fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

impl Inbox for Indexed {
    fn append(to: Principal, event: &Event, now: u64) -> Outcome {
        let (kind, subject, all) = (hash(&event.kind), hash(event.subject()), entries(to));
        let same: Vec<&Entry> =
            all.iter().filter(|e| e.read_at == 0 && e.subject == subject).collect();
        let capped =
            || same.iter().max_by_key(|e| e.created_at).filter(|_| same.len() >= SOURCE_CAP);
        if let Some(e) = same.iter().find(|e| e.kind == kind).or_else(capped) {
            put(to, Entry { count: e.count + 1, created_at: now, ..**e });
            ROWS.with_borrow_mut(|m| m.insert(e.id, Row::new(e.id, event, now)));
            return Outcome::Coalesced { id: e.id, count: e.count as u32 + 1 };
        }
        let mut delta = 1;
        if all.len() >= MAX_ROWS {
            let victim = all.iter().min_by_key(|e| (e.read_at == 0, e.created_at)).unwrap();
            delta -= i32::from(victim.read_at == 0);
            remove(to, victim.id);
        }
        let id = NEXT_ID.replace(NEXT_ID.get() + 1);
        ROWS.with_borrow_mut(|m| m.insert(id, Row::new(id, event, now)));
        put(to, Entry { id, kind, subject, count: 1, created_at: now, read_at: 0 });
        add_unread(to, delta);
        Outcome::Appended { id }
    }
    fn unread_count(who: Principal) -> u32 {
        UNREAD.with_borrow(|m| m.get(&who).unwrap_or(0))
    }
    fn newest(who: Principal, limit: usize) -> Vec<Row> {
        let mut all = entries(who);
        all.sort_by_key(|e| std::cmp::Reverse((e.created_at, e.id)));
        let row = |e: &Entry| Row {
            count: e.count as u32,
            created_at: e.created_at,
            read_at: (e.read_at != 0).then_some(e.read_at),
            ..ROWS.with_borrow(|m| m.get(&e.id)).unwrap()
        };
        all.iter().take(limit).map(row).collect()
    }
    fn mark_read(who: Principal, id: u64, now: u64) -> bool {
        let found = INDEX.with_borrow(|m| m.get(&(who, id))).map(|bytes| unpack(id, bytes));
        let Some(e) = found.filter(|e| e.read_at == 0) else { return false };
        put(who, Entry { read_at: now, ..e });
        add_unread(who, -1);
        true
    }
    fn mark_all_read(who: Principal, now: u64) -> u32 {
        let unread = entries(who).into_iter().filter(|e| e.read_at == 0);
        let marked = unread.map(|e| put(who, Entry { read_at: now, ..e })).count() as u32;
        add_unread(who, -(marked as i32));
        marked
    }
    fn dismiss(who: Principal, id: u64) -> bool {
        remove(who, id).inspect(|e| add_unread(who, -i32::from(e.read_at == 0))).is_some()
    }
}
