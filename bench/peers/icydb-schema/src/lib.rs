use icydb_model::prelude::*;

#[canister(
    memory_namespace = "app",
    memory_min = 100,
    memory_max = 110,
    commit_memory_id = 104,
    startup_memory_id = 105,
    integrity_progress_memory_id = 106
)]
pub struct InboxCanister {}

#[store(
    canister = "InboxCanister",
    storage(journaled(
        data_memory_id = 100,
        index_memory_id = 101,
        schema_memory_id = 102,
        journal_memory_id = 103
    ))
)]
pub struct InboxStore {}

/// `unread_for` repeats the recipient while the row is unread, so the badge is an index count.
#[entity(
    store = "InboxStore",
    version = 1,
    pk(field = "id"),
    index(fields = ["recipient", "sent"]),
    index(fields = ["unread_for", "subject"]),
    fields(
        field(name = "id", value(item(prim = "Nat64"))),
        field(name = "recipient", value(item(prim = "Principal"))),
        field(name = "unread_for", value(item(prim = "Principal"))),
        field(name = "kind", value(item(prim = "Text", unbounded))),
        field(name = "subject", value(item(prim = "Text", max_len = 128))),
        field(name = "title", value(item(prim = "Text", unbounded))),
        field(name = "body", value(item(prim = "Text", unbounded))),
        field(name = "link", value(item(prim = "Text", unbounded))),
        field(name = "tally", value(item(prim = "Nat64"))),
        field(name = "first_at", value(item(prim = "Nat64"))),
        field(name = "sent", value(item(prim = "Nat64"))),
        field(name = "read_at", value(item(prim = "Nat64")))
    )
)]
pub struct Note {}
