//! `notify inbox`.

use std::num::NonZeroUsize;

use candid::Principal;
use notify_types::limits::{MAX_ROWS, PAGE_ITEMS};
use notify_types::{Level, Notification, Page, PageArgs};
use serde_json::{Value, json};

use crate::args::{InboxArgs, Target};
use crate::connection::Connection;
use crate::report::{Report, Status, level_name, one_line, utc};

pub async fn run(args: InboxArgs, target: &Target) -> Result<Report, Report> {
    let mut connection = Connection::new(target)?;
    let wanted = args.limit.map_or(*MAX_ROWS.end() as usize, NonZeroUsize::get);
    let mut rows = Vec::new();
    let mut cursor = None;
    let (unread, missed) = loop {
        let limit = Some((wanted - rows.len()).min(PAGE_ITEMS) as u32);
        let request = PageArgs { cursor, limit, unread_only: Some(args.unread) };
        let page: Page = connection.query("page", (request,)).await?;
        rows.extend(page.rows);
        cursor = page.next;
        if cursor.is_none() || rows.len() >= wanted {
            break (page.unread, page.missed);
        }
    };

    let mut lines: Vec<String> = rows.iter().flat_map(row_lines).collect();
    let lost =
        if missed > 0 { format!(", {missed} missed as the inbox was full") } else { String::new() };
    lines.push(format!("{} listed, {unread} unread{lost}", rows.len()));
    let rows: Value = rows.iter().map(row_json).collect();
    let json = json!({ "unread": unread, "missed": missed, "rows": rows });
    Ok(Report::new(Status::Shown, &lines.join("\n"), json))
}

/// Only a row's first line starts at the margin, so no text can pass for another row.
fn row_lines(row: &Notification) -> Vec<String> {
    let mark = if row.read_at.is_none() { '*' } else { '-' };
    let level = if row.level == Level::Normal { "" } else { level_name(row.level) };
    let count = if row.count > 1 { format!("×{}", row.count) } else { String::new() };
    let earlier = if row.earlier > 0 { format!("{} earlier", row.earlier) } else { String::new() };
    let subject = row.subject_ref.as_deref().unwrap_or_default();
    let facts = [&*utc(row.created_at), &row.producer, &row.kind, subject, level, &count, &earlier];
    let facts: Vec<String> = facts.into_iter().map(one_line).filter(|f| !f.is_empty()).collect();

    let mut lines =
        vec![format!("{mark} {}", facts.join("  ")), format!("  {}", one_line(&row.title))];
    lines.extend(row.body.iter().flat_map(|body| body.lines()).map(|line| format!("    {line}")));
    lines.extend(row.link.iter().map(|link| format!("  -> {}", one_line(link))));
    lines.push(String::new());
    lines
}

fn row_json(row: &Notification) -> Value {
    json!({
        "id": row.id,
        "producer": row.producer,
        "kind": row.kind,
        "subject": row.subject_ref,
        "title": row.title,
        "body": row.body,
        "link": row.link,
        "level": level_name(row.level),
        "actors": row.actors.iter().map(Principal::to_text).collect::<Value>(),
        "actor_count": row.actor_count,
        "data": row.data,
        "count": row.count,
        "earlier": row.earlier,
        "mixed": row.mixed,
        "first_at": utc(row.first_at),
        "created_at": utc(row.created_at),
        "read_at": row.read_at.map(utc),
    })
}
