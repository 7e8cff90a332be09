//! What a user calls on their own inbox.

use notify_types::{Change, Error, Notification, Page, PageArgs, Timestamp, limits};

use crate::api::access::{Call, User};
use crate::gate::check;
use crate::inbox::Inbox;
use crate::model::{Entry, Preferences};
use crate::storage::{Content, OpenInbox, Text};

impl<'a> Call<'a, User> {
    pub fn inbox(self) -> OpenInbox<'a> {
        self.store.load_inbox(self.who.0, self.now)
    }
}

pub fn unread_count(call: Call<User>) -> Result<u32, Error> {
    Ok(call.inbox().inbox.unread())
}

pub fn page(call: Call<User>, args: PageArgs) -> Result<Page, Error> {
    let limit = args.limit.map_or(limits::DEFAULT_PAGE_ROWS, |limit| limit as usize);
    let open = call.inbox();
    let mut older = open.inbox.older_than(args.cursor, args.unread_only.unwrap_or(false));
    let entries: Vec<Entry> =
        older.by_ref().take(limit.clamp(1, limits::PAGE_ITEMS)).copied().collect();
    let next = older.next().and(entries.last()).map(|last| last.created_at);
    let rows =
        entries.iter().zip(open.texts(&entries)).map(|(entry, text)| row(entry, text)).collect();
    Ok(Page { rows, next, unread: open.inbox.unread() })
}

fn row(entry: &Entry, Text { actors, content }: Text) -> Notification {
    let Content { producer, kind, subject_ref, title, body, tally_body, link, data } =
        Content::decode(&content);
    let tally_body = tally_body.filter(|_| entry.count > 1 && !entry.is_mixed());
    Notification {
        id: entry.id,
        producer,
        kind,
        subject_ref,
        title,
        body: tally_body.map(|body| body.replace("{count}", &entry.count.to_string())).or(body),
        link,
        level: entry.level(),
        actors,
        data,
        count: entry.count,
        mixed: entry.is_mixed(),
        first_at: entry.first_at,
        created_at: entry.created_at,
        read_at: entry.read_at(),
    }
}

pub fn mark_read(
    call: Call<User>,
    ids: Vec<u64>,
    seen_up_to: Option<Timestamp>,
) -> Result<Change, Error> {
    let chosen = among(ids)?;
    change(call, |inbox| inbox.mark_read(chosen, seen_up_to))
}

pub fn mark_all_read(call: Call<User>, seen_up_to: Option<Timestamp>) -> Result<Change, Error> {
    change(call, |inbox| inbox.mark_read(|_| true, seen_up_to))
}

pub fn dismiss(
    call: Call<User>,
    ids: Vec<u64>,
    seen_up_to: Option<Timestamp>,
) -> Result<Change, Error> {
    let chosen = among(ids)?;
    change(call, |inbox| inbox.dismiss(chosen, seen_up_to))
}

pub fn clear_read(call: Call<User>) -> Result<Change, Error> {
    change(call, Inbox::clear_read)
}

/// Unlike a dismissal, this wipes the inbox's own texts at once.
pub fn erase_inbox(call: Call<User>) -> Result<(), Error> {
    let mut open = call.inbox();
    open.inbox.remove_where(|_| true);
    open.tidy_texts();
    open.set_preferences(&Preferences::default());
    open.save();
    Ok(())
}

fn among(mut ids: Vec<u64>) -> Result<impl Fn(u64) -> bool, Error> {
    check::at_most("ids", ids.len(), limits::IDS_PER_CALL)?;
    ids.sort_unstable();
    Ok(move |id| ids.binary_search(&id).is_ok())
}

fn change(call: Call<User>, apply: impl FnOnce(&mut Inbox) -> Change) -> Result<Change, Error> {
    let mut open = call.inbox();
    let change = apply(&mut open.inbox);
    if change.changed > 0 {
        open.save();
    }
    Ok(change)
}
