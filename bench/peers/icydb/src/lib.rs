//! The same inbox as an IcyDB entity with two indexes.

use std::cell::{Cell, RefCell};

use api::{Event, Inbox, Level, MAX_ROWS, Outcome, Row, SOURCE_CAP};
use icydb::db::query::{FieldRef, asc, desc};
use icydb::db::{StructuralMutation, StructuralPatch, WriteCell};
use icydb::types::{Id, Principal};
use icydb::value::InputValue::{self, Nat64, Text};
use inbox_schema::Note;

icydb::start!();

thread_local! {
    static NEXT_ID: Cell<u64> = const { Cell::new(1) };
    static PENDING: RefCell<Vec<StructuralMutation>> = const { RefCell::new(Vec::new()) };
}

struct OnIcyDb;
api::endpoints!(OnIcyDb, icydb::db::with_request_execution);

fn patch<const N: usize>(fields: [(&str, InputValue); N]) -> StructuralPatch {
    fields
        .into_iter()
        .fold(StructuralPatch::new(), |p, (name, value)| p.field(name, WriteCell::Value(value)))
}
fn write(mutations: Vec<StructuralMutation>) {
    db().unwrap().execute_trusted_structural_mutation_batch(mutations).unwrap();
}
fn update(id: u64, patch: StructuralPatch) -> StructuralMutation {
    StructuralMutation::Update { entity: "Note".into(), key: Nat64(id), patch }
}
fn delete(id: u64) -> StructuralMutation {
    StructuralMutation::Delete { entity: "Note".into(), key: Nat64(id) }
}
fn read(id: u64, now: u64) -> StructuralMutation {
    update(
        id,
        patch([
            ("read_at", Nat64(now)),
            ("unread_for", InputValue::Principal(candid::Principal::anonymous().into())),
        ]),
    )
}
fn count(field: &'static str, who: Principal) -> usize {
    db().unwrap()
        .query::<Note>()
        .unwrap()
        .filter(FieldRef::new(field).eq(who))
        .execute_exact_count()
        .unwrap() as usize
}
fn by_time(who: Principal, newest_first: bool, limit: usize) -> Vec<Note> {
    let order = |field| if newest_first { desc(field) } else { asc(field) };
    let session = db().unwrap();
    let query = session.query::<Note>().unwrap().filter(FieldRef::new("recipient").eq(who));
    query
        .order_by(order("sent"))
        .order_by(order("id"))
        .limit(limit as u32)
        .execute_live_page(None)
        .unwrap()
        .rows
}
fn owned(who: candid::Principal, id: u64) -> Option<Note> {
    db().unwrap()
        .get::<Note>(Id::from_key(id))
        .unwrap()
        .filter(|note| note.recipient == Principal::from(who))
}

impl Inbox for OnIcyDb {
    fn append(to: candid::Principal, event: &Event, now: u64) -> Outcome {
        let to = Principal::from(to);
        let text = |value: &Option<String>| Text(value.clone().unwrap_or_default());
        let session = db().unwrap();
        let filter = icydb::db::query::FilterExpr::and(vec![
            FieldRef::new("unread_for").eq(to),
            FieldRef::new("subject").eq(event.subject().to_owned()),
        ]);
        let same = session
            .query::<Note>()
            .unwrap()
            .filter(filter)
            .order_by(asc("id"))
            .limit(10)
            .execute_live_page(None)
            .unwrap()
            .rows;
        let capped = || same.iter().max_by_key(|n| n.sent).filter(|_| same.len() >= SOURCE_CAP);
        if let Some(note) = same.iter().find(|n| n.kind == event.kind).or_else(capped) {
            write(vec![update(
                note.id,
                patch([
                    ("tally", Nat64(note.tally + 1)),
                    ("sent", Nat64(now)),
                    ("body", text(&event.body)),
                ]),
            )]);
            return Outcome::Coalesced { id: note.id, count: note.tally as u32 + 1 };
        }
        let id = NEXT_ID.replace(NEXT_ID.get() + 1);
        let mut mutations = vec![StructuralMutation::Insert {
            entity: "Note".into(),
            patch: patch([
                ("id", Nat64(id)),
                ("recipient", InputValue::Principal(to)),
                ("unread_for", InputValue::Principal(to)),
                ("kind", Text(event.kind.clone())),
                ("subject", Text(event.subject().to_owned())),
                ("title", Text(event.title.clone())),
                ("body", text(&event.body)),
                ("link", text(&event.link)),
                ("tally", Nat64(1)),
                ("first_at", Nat64(now)),
                ("sent", Nat64(now)),
                ("read_at", Nat64(0)),
            ]),
        }];
        // Drops the oldest row, read or not: cheaper than the real rule.
        if count("recipient", to) >= MAX_ROWS {
            mutations.push(delete(by_time(to, false, 1)[0].id));
        }
        PENDING.with_borrow_mut(|pending| pending.extend(mutations));
        if PENDING.with_borrow(Vec::len) >= 200 {
            Self::flush();
        }
        Outcome::Appended { id }
    }
    fn flush() {
        let pending = PENDING.take();
        if !pending.is_empty() {
            write(pending);
        }
    }
    fn unread_count(who: candid::Principal) -> u32 {
        count("unread_for", who.into()) as u32
    }
    fn newest(who: candid::Principal, limit: usize) -> Vec<Row> {
        let row = |n: Note| Row {
            id: n.id,
            kind: n.kind,
            subject_ref: n.subject,
            title: n.title,
            body: n.body,
            link: Some(n.link),
            level: Level::Normal,
            count: n.tally as u32,
            first_at: n.first_at,
            created_at: n.sent,
            read_at: (n.read_at != 0).then_some(n.read_at),
        };
        by_time(who.into(), true, limit).into_iter().map(row).collect()
    }
    fn mark_read(who: candid::Principal, id: u64, now: u64) -> bool {
        owned(who, id).filter(|n| n.read_at == 0).inspect(|_| write(vec![read(id, now)])).is_some()
    }
    fn mark_all_read(who: candid::Principal, now: u64) -> u32 {
        let marks: Vec<_> = by_time(who.into(), true, MAX_ROWS)
            .iter()
            .filter(|n| n.read_at == 0)
            .map(|n| read(n.id, now))
            .collect();
        let marked = marks.len() as u32;
        if marked > 0 {
            write(marks);
        }
        marked
    }
    fn dismiss(who: candid::Principal, id: u64) -> bool {
        owned(who, id).inspect(|_| write(vec![delete(id)])).is_some()
    }
}
