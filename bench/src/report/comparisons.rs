//! notify beside its peers and its targets.

use anyhow::Result;

use super::markdown::{Table, bytes, change, number, times, value};
use crate::figures::{Figure, Figures};
use crate::groups::{BODY_BYTES, NEAR_PEERS, body_sheet, peer_sheet};

pub const BYTES_A_ROW: &str = "stable bytes written, a row";
/// How many times fewer instructions than the best peer each operation is meant to take.
const TARGETS: [(&str, f64); 11] = [
    ("append, inbox half full", 2.0),
    ("append, inbox full", 2.5),
    ("append, coalescing", 2.0),
    ("append_batch of 100, each", 2.0),
    ("fan_out to 20, each", 5.0),
    ("fan_out to 1,000, each", 10.0),
    ("unread_count", 1.0),
    ("page of 20", 2.0),
    ("mark_read of 1", 1.5),
    ("dismiss of 1", 2.0),
    ("mark_all_read", 5.0),
];

/// The least that any of `peers` takes.
fn best(figures: &Figures, peers: &[&str], sheet: &str, name: &str) -> Result<f64> {
    peers.iter().try_fold(f64::INFINITY, |least, peer| {
        Ok(least.min(figures.amount(&peer_sheet(peer, sheet), name)?))
    })
}

fn verdict(target: String, met: bool) -> String {
    if met { target } else { format!("{target}, **missed**") }
}

pub fn targets(figures: &Figures) -> Result<Table> {
    let others = ["floor", "scan", "indexed", "icydb"];
    let mut table =
        Table::new([&["Instructions", "notify"][..], &others, &["Cheaper by", "Target"]].concat());
    for (name, target) in TARGETS {
        let ours = figures.amount("table", name)?;
        let mut cells = vec![format!("**{}**", number(ours))];
        for peer in others {
            cells.push(number(figures.amount(&peer_sheet(peer, "table"), name)?));
        }
        let ratio = best(figures, &others[1..], "table", name)? / ours;
        cells.extend([times(ratio), verdict(format!("{target}×"), ratio >= target)]);
        table.row(name, cells);
    }
    Ok(table)
}

/// The targets that are not set against a peer.
pub fn limits(figures: &Figures) -> Result<Table> {
    let of = |name| figures.amount("table", name);
    let growth = |name| Ok(figures.amount("20,000 inboxes", name)? / of(name)?);
    let on_one_inbox = TARGETS.iter().filter(|(name, _)| !name.ends_with("each"));
    let growths = on_one_inbox.map(|(name, _)| growth(name)).collect::<Result<Vec<_>>>()?;
    let key = of("append with a key")? - of("append, inbox full")?;
    let idle = figures.cost("table", "timers, an idle day")?.cycles as f64;
    let most_growth = growths.into_iter().fold(0.0, f64::max);

    let mut table = Table::new(["", "Measured", "Target: at most"]);
    let mut row = |name, measured: f64, limit: f64, show: fn(f64) -> String| {
        table.row(name, [show(measured), verdict(show(limit), measured <= limit)]);
    };
    row("Instructions that an idempotency key adds", key, 1e6, number);
    row("Cycles for an idle day's timers", idle, 500e6, number);
    row("Stable memory written for a row", of(BYTES_A_ROW)?, 400.0, bytes);
    row("The gzipped module", of("module")?, 2e6, bytes);
    row("From 2,000 to 20,000 inboxes: any operation on one inbox", most_growth, 1.4, change);
    row("From 2,000 to 20,000 inboxes: the heap", growth("heap")?, 1.0, change);
    Ok(table)
}

pub fn pages(figures: &Figures) -> Result<Table> {
    let mut table = Table::new([
        "",
        "Code",
        "Heap pages touched",
        "written",
        "Stable pages touched",
        "written",
    ]);
    for (name, _) in TARGETS {
        let cost = figures.cost("table", name)?;
        let pages = [cost.heap_pages, cost.stable_pages].concat();
        let pages = pages.iter().map(|mean| format!("{mean:.2}"));
        table.row(name, [number(cost.code as f64)].into_iter().chain(pages));
    }
    Ok(table)
}

/// A figure, and how many times as much the better of the near peers takes.
fn against_near_peers(figures: &Figures, sheet: &str, name: &str) -> Result<[String; 2]> {
    let ours = figures.value(sheet, name)?;
    Ok([value(ours), times(best(figures, &NEAR_PEERS, sheet, name)? / ours.amount())])
}

pub fn bodies(figures: &Figures) -> Result<Table> {
    let sizes = BODY_BYTES.map(|bytes| format!("{bytes} bytes"));
    let mut table = Table::new(["Body".to_owned()].into_iter().chain(sizes));
    for name in TARGETS.map(|(name, _)| name).into_iter().chain([BYTES_A_ROW]) {
        let mut cells = Vec::new();
        for bytes in BODY_BYTES {
            let [ours, ratio] = against_near_peers(figures, &body_sheet(bytes), name)?;
            cells.push(format!("{ours} ({ratio})"));
        }
        table.row(name, cells);
    }
    Ok(table)
}

pub fn patterns(figures: &Figures) -> Result<Table> {
    let mut table = Table::new(["", "notify", "Cheaper by"]);
    for Figure { name, .. } in &figures.sheet("patterns")?.0 {
        table.row(name, against_near_peers(figures, "patterns", name)?);
    }
    Ok(table)
}
