//! What a user calls on their own inbox.

use notify_types::{Change, Earlier, Error, Notification, Page, PageArgs, Timestamp, limits};

use super::access::{Call, User};
use crate::gate::check;
use crate::inbox::Inbox;
use crate::model::{Content, Entry, Preferences, Text};
use crate::storage::OpenInbox;

fn inbox_of(call: Call<'_, User>) -> OpenInbox<'_> {
    call.store.load_inbox(call.who.0, call.now)
}

pub fn unread_count(call: Call<User>) -> Result<u32, Error> {
    Ok(inbox_of(call).inbox.unread())
}

pub fn page(call: Call<User>, args: PageArgs) -> Result<Page, Error> {
    let limit = args.limit.map_or(limits::DEFAULT_PAGE_ROWS, |limit| limit as usize);
    let open = inbox_of(call);
    let mut older = open.inbox.older_than(args.cursor, args.unread_only.unwrap_or(false));
    let entries: Vec<Entry> =
        older.by_ref().take(limit.clamp(1, limits::PAGE_ITEMS)).copied().collect();
    let next = older.next().and(entries.last()).map(|last| last.created_at);
    let rows =
        entries.iter().zip(open.texts(&entries)).map(|(entry, text)| row(entry, text)).collect();
    Ok(Page { rows, next, unread: open.inbox.unread(), missed: open.inbox.missed })
}

fn row(entry: &Entry, Text { shown, earlier, actors }: Text) -> Notification {
    let Content { producer, kind, subject_ref, title, body, tally_body, link, data } =
        Content::decode(&shown.content);
    let tally_body = tally_body.filter(|_| entry.count > 1 && !entry.is_mixed()).map(|body| {
        body.replace("{count}", &entry.count.to_string())
            .replace("{actors}", &actors.count.to_string())
    });
    Notification {
        id: entry.id,
        producer,
        kind,
        subject_ref,
        title,
        body: tally_body.or(body),
        link,
        level: entry.level(),
        actors: actors.recent,
        actor_count: actors.count,
        data,
        count: entry.count,
        earlier: earlier.len() as u32,
        mixed: entry.is_mixed(),
        first_at: entry.first_at,
        created_at: entry.created_at,
        read_at: entry.read_at(),
    }
}

pub fn earlier(call: Call<User>, id: u64) -> Result<Vec<Earlier>, Error> {
    let open = inbox_of(call);
    let entry = open.inbox.older_than(None, false).find(|entry| entry.id == id);
    let versions = entry.into_iter().flat_map(|entry| open.text(entry).earlier);
    let texts = versions.map(|mut version| {
        open.load_content(&mut version);
        let Content { kind, title, body, link, data, .. } = Content::decode(&version.content);
        let (level, actor, at) = (version.terms.level, version.actor, version.at);
        Earlier { kind, title, body, link, level, actor, data, at }
    });
    Ok(texts.collect())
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
    change(call, |inbox| inbox.mark_all_read(seen_up_to))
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
    let mut open = inbox_of(call);
    open.inbox.remove_where(|_| true);
    open.inbox.missed = 0;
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
    let mut open = call.store.load_inbox(call.who.0, call.now);
    let missed = open.inbox.missed;
    let change = apply(&mut open.inbox);
    if change.changed > 0 || open.inbox.missed != missed {
        call.bill.waive();
        open.save();
    }
    Ok(change)
}
