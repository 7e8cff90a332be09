//! Turns figures into tables, for the terminal and for docs/performance.md.

mod bills;
mod comparisons;
mod markdown;

use anyhow::{Context, Result, bail};

use self::markdown::{Table, change, number, value};
use crate::figures::{Figure, Figures, Sheet, Value};

const OPEN: &str = "<!-- bench: ";
const CLOSE: &str = "<!-- /bench -->";

/// Replaces whatever stands between each `<!-- bench: TABLE -->` and its `<!-- /bench -->`.
pub fn rewrite(page: &str, figures: &Figures) -> Result<String> {
    let mut parts = page.split(OPEN);
    let mut rewritten = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once(" -->").context("a marker is not closed")?;
        let (_, after) = rest.split_once(CLOSE).with_context(|| format!("{name} lacks {CLOSE}"))?;
        rewritten += &format!("{OPEN}{name} -->\n{}{CLOSE}{after}", table(name, figures)?);
    }
    Ok(rewritten)
}

fn table(name: &str, figures: &Figures) -> Result<Table> {
    let (kind, sheets) = name.split_once(' ').unwrap_or((name, ""));
    match kind {
        "costs" => Ok(costs(figures.sheet(sheets)?)),
        "values" => side_by_side(figures, &sheets.split(" | ").collect::<Vec<_>>()),
        "targets" => comparisons::targets(figures),
        "limits" => comparisons::limits(figures),
        "pages" => comparisons::pages(figures),
        "bodies" => comparisons::bodies(figures),
        "patterns" => comparisons::patterns(figures),
        "outbox" => bills::outbox(figures),
        "dollars" => bills::dollars(figures),
        "ceiling" => bills::ceiling(figures),
        _ => bail!("there is no table called {kind}"),
    }
}

fn costs(sheet: &Sheet) -> Table {
    let mut table = Table::new(["", "Instructions", "Cycles"]);
    for figure in &sheet.0 {
        if let Value::Cost(cost) = figure.value {
            table.row(&figure.name, [cost.instructions, cost.cycles].map(|n| number(n as f64)));
        }
    }
    table
}

/// The figures of the first sheet, with a column for each sheet.
fn side_by_side(figures: &Figures, names: &[&str]) -> Result<Table> {
    let sheets = names.iter().map(|name| figures.sheet(name)).collect::<Result<Vec<_>>>()?;
    let heading = |name: &&str| if names.len() > 1 { name.to_string() } else { String::new() };
    let mut table = Table::new([String::new()].into_iter().chain(names.iter().map(heading)));
    for Figure { name, .. } in &sheets[0].0 {
        table.row(name, sheets.iter().map(|sheet| sheet.get(name).map(value).unwrap_or_default()));
    }
    Ok(table)
}

/// A sheet as it is finished, with its change since `committed`.
pub fn progress(sheet: &Sheet, committed: &Sheet) -> Table {
    let mut table =
        Table::new(["", "figure", "change", "code", "cycles", "heap pages", "stable pages"]);
    for figure in &sheet.0 {
        let moved =
            committed.get(&figure.name).map(|then| change(figure.value.amount() / then.amount()));
        let mut cells = vec![value(figure.value), moved.unwrap_or_default()];
        if let Value::Cost(cost) = figure.value {
            cells.extend([cost.code, cost.cycles].map(|n| number(n as f64)));
            cells.extend(
                [cost.heap_pages, cost.stable_pages]
                    .map(|[read, written]| format!("{read:.2} r {written:.2} w")),
            );
        }
        table.row(&figure.name, cells);
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_between_markers_is_rewritten() {
        let (mut figures, mut sheet) = (Figures::default(), Sheet::default());
        sheet.push("heap", Value::Bytes(2048));
        figures.insert("small".into(), sheet);
        let page = "Before\n<!-- bench: values small -->\nstale\n<!-- /bench -->\nAfter\n";

        let rewritten = rewrite(page, &figures).unwrap();
        assert!(rewritten.starts_with("Before\n") && rewritten.ends_with("-->\nAfter\n"));
        assert!(rewritten.contains("| heap | 2.00 KiB |") && !rewritten.contains("stale"));
        assert_eq!(rewrite(&rewritten, &figures).unwrap(), rewritten);
        assert!(rewrite(&page.replace("small", "large"), &figures).is_err());
    }
}
