//! Tables and numbers as people read them.

use std::fmt;

use crate::figures::Value;

/// A Markdown table whose columns line up in a terminal too. The first column names the rows.
pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(headings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(vec![headings.into_iter().map(Into::into).collect()])
    }

    pub fn row(&mut self, name: &str, cells: impl IntoIterator<Item = String>) {
        self.0.push([name.to_owned()].into_iter().chain(cells).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            let cells = self.0.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.chars().count()).fold(3, usize::max)
        };
        let widths: Vec<usize> = (0..self.0[0].len()).map(width).collect();
        for (number, row) in self.0.iter().enumerate() {
            write!(f, "| {:<1$} |", row[0], widths[0])?;
            for (column, width) in widths.iter().enumerate().skip(1) {
                write!(f, " {:>width$} |", row.get(column).map_or("", String::as_str))?;
            }
            if number == 0 {
                write!(f, "\n| {} |", "-".repeat(widths[0]))?;
                widths[1..].iter().try_for_each(|width| write!(f, " {:->width$} |", ":"))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// Three significant digits, with the largest of `units` that applies. Each is `step` times the last.
fn scaled(mut amount: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while amount >= 999.5 && unit + 1 < units.len() {
        (amount, unit) = (amount / step, unit + 1);
    }
    let decimals = match amount {
        _ if unit == 0 && amount.fract() == 0.0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{amount:.decimals$}{}", units[unit])
}

pub fn number(amount: f64) -> String {
    scaled(amount, 1000.0, &["", "K", "M", "B", "T"])
}

pub fn bytes(amount: f64) -> String {
    scaled(amount, 1024.0, &[" B", " KiB", " MiB", " GiB"])
}

pub fn value(value: Value) -> String {
    match value {
        Value::Bytes(_) => bytes(value.amount()),
        Value::Millis(millis) => format!("{millis:.0} ms"),
        _ => number(value.amount()),
    }
}

pub fn times(ratio: f64) -> String {
    format!("{}×", scaled((ratio * 100.0).round() / 100.0, 1.0, &[""]))
}

/// A ratio as the change that it stands for.
pub fn change(ratio: f64) -> String {
    format!("{:+.1}%", (ratio - 1.0) * 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits_across_the_edges_of_units() {
        let shown = [7.0, 999.0, 9_996.0, 999_600.0, 1_234_567.0].map(number);
        assert_eq!(shown, ["7", "999", "10.0K", "1.00M", "1.23M"]);
        assert_eq!([400.0, 1_572_864.0].map(bytes), ["400 B", "1.50 MiB"]);
    }
}
