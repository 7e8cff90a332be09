//! Draws an inbox as text.

use std::io::{IsTerminal, stdout};
use std::time::Duration;

use notify_tests::{Caller, World};
use notify_types::{Notification, Timestamp};

const BOLD: &str = "1";
const DIM: &str = "2";
const BLUE: &str = "34";

/// Prints what has happened, and the reader's inbox as the canister now gives it.
pub fn scene(world: &World, reader: Caller, day: &str, story: &str) {
    println!("{}  {story}", paint(BOLD, day));
    let rows = reader.rows();
    let noun = if rows.len() == 1 { "row" } else { "rows" };
    let summary = format!("{} {noun}, {} unread", rows.len(), reader.unread_count());
    println!("  {}", paint(DIM, &summary));
    for row in &rows {
        println!("  {}", line(row, world.now()));
    }
    println!();
}

fn line(row: &Notification, now: Timestamp) -> String {
    let pill = match (row.count, row.earlier) {
        (1, _) => String::new(),
        (count, 0) => format!("×{count}"),
        (_, earlier) => format!("+{earlier} more"),
    };
    let age = age(Duration::from_nanos(now.saturating_sub(row.created_at)));
    let text = format!("{:<36}{pill:<9}{age:<9}{}", row.title, row.body.as_deref().unwrap_or(""));
    match row.read_at {
        None => format!("{} {}", paint(BLUE, "●"), text.trim_end()),
        Some(_) => format!("  {}", paint(DIM, text.trim_end())),
    }
}

fn age(age: Duration) -> String {
    match age.as_secs() / 60 {
        0 => "now".to_owned(),
        minutes @ 1..60 => format!("{minutes}m ago"),
        minutes @ 60..1440 => format!("{}h ago", minutes / 60),
        minutes => format!("{}d ago", minutes / 1440),
    }
}

fn paint(style: &str, text: &str) -> String {
    let is_wanted = stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    if is_wanted { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
}
