//! What has been measured, and the file that keeps it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use notify_replica::Usage;
use serde::{Deserialize, Serialize};

/// The mean cost of one item of work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// With page charges.
    pub instructions: u64,
    /// Without page charges.
    pub code: u64,
    /// Instructions, and the fees for executions and for calls made.
    pub cycles: u64,
    /// What receiving the calls would cost besides, if they came from outside.
    pub ingress_cycles: u64,
    /// Pages accessed, and how many of those were written.
    pub heap_pages: [f32; 2],
    pub stable_pages: [f32; 2],
}

impl Cost {
    /// What `usage` took beyond `baseline`, for each of `items`.
    pub fn each(usage: Usage, baseline: Usage, items: usize) -> Self {
        let mean =
            |of: fn(&Usage) -> u64| of(&usage).saturating_sub(of(&baseline)) as f64 / items as f64;
        let whole = |of| mean(of).round() as u64;
        let pages = |of| ((mean(of) * 100.0).round() / 100.0) as f32;
        Self {
            instructions: whole(|it| it.instructions),
            code: whole(|it| it.code),
            cycles: whole(|it| it.instructions + it.fees as u64),
            ingress_cycles: whole(|it| it.ingress_fees as u64),
            heap_pages: [pages(|it| it.heap_pages_accessed), pages(|it| it.heap_pages_written)],
            stable_pages: [
                pages(|it| it.stable_pages_accessed),
                pages(|it| it.stable_pages_written),
            ],
        }
    }
}

/// In every kind, less is better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Cost(Cost),
    Instructions(u64),
    Cycles(u64),
    Bytes(u64),
    Count(u64),
    Millis(f64),
}

impl Value {
    /// The number that is compared. For a cost it is the instructions.
    pub fn amount(self) -> f64 {
        match self {
            Self::Cost(cost) => cost.instructions as f64,
            Self::Instructions(n) | Self::Cycles(n) | Self::Bytes(n) | Self::Count(n) => n as f64,
            Self::Millis(millis) => millis,
        }
    }

    /// How many times `earlier` this is. A cost goes by its instructions or its cycles, whichever
    /// has done worse.
    pub fn relative_to(self, earlier: Self) -> f64 {
        let ratio = |now: f64, then: f64| if now == then { 1.0 } else { now / then };
        let amounts = ratio(self.amount(), earlier.amount());
        match (self, earlier) {
            (Self::Cost(now), Self::Cost(then)) => {
                amounts.max(ratio(now.cycles as f64, then.cycles as f64))
            }
            _ => amounts,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub name: String,
    pub value: Value,
}

/// The figures of one run of a workload, in the order that they were taken.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sheet(pub Vec<Figure>);

impl Sheet {
    pub fn push(&mut self, name: impl Into<String>, value: Value) {
        self.0.push(Figure { name: name.into(), value });
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        self.0.iter().find(|figure| figure.name == name).map(|figure| figure.value)
    }

    /// A line for each figure that is over `tolerance` worse than in `earlier`, or not in both.
    pub fn regressions(&self, earlier: &Self, tolerance: f64) -> Vec<String> {
        let worse = self.0.iter().filter_map(|Figure { name, value }| {
            let Some(then) = earlier.get(name) else { return Some(format!("{name}: is new")) };
            let excess = value.relative_to(then) - 1.0;
            (excess > tolerance).then(|| format!("{name}: {:.1}% worse", excess * 100.0))
        });
        let gone = earlier.0.iter().filter(|figure| self.get(&figure.name).is_none());
        worse.chain(gone.map(|figure| format!("{}: is no longer measured", figure.name))).collect()
    }
}

/// Sheets by name.
#[derive(Debug, Default, PartialEq)]
pub struct Figures(std::collections::BTreeMap<String, Sheet>);

/// The file has a line for each figure, so that a change reads well in a diff.
#[derive(Serialize, Deserialize)]
struct Line {
    sheet: String,
    name: String,
    value: Value,
}

impl Figures {
    pub fn load(path: &Path) -> Result<Self> {
        let cannot_read = || format!("cannot read {}", path.display());
        let text = fs::read_to_string(path).with_context(cannot_read)?;
        let mut figures = Self::default();
        for line in serde_json::Deserializer::from_str(&text).into_iter() {
            let Line { sheet, name, value } = line.with_context(cannot_read)?;
            figures.0.entry(sheet).or_default().push(name, value);
        }
        Ok(figures)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut text = String::new();
        for (sheet, figures) in &self.0 {
            for Figure { name, value } in figures.0.iter().cloned() {
                text += &serde_json::to_string(&Line { sheet: sheet.clone(), name, value })?;
                text.push('\n');
            }
        }
        fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn insert(&mut self, name: String, sheet: Sheet) {
        self.0.insert(name, sheet);
    }

    pub fn sheet(&self, name: &str) -> Result<&Sheet> {
        self.0.get(name).with_context(|| format!("nothing has been measured for \"{name}\""))
    }

    pub fn value(&self, sheet: &str, name: &str) -> Result<Value> {
        self.sheet(sheet)?.get(name).with_context(|| format!("\"{sheet}\" has no \"{name}\""))
    }

    pub fn amount(&self, sheet: &str, name: &str) -> Result<f64> {
        self.value(sheet, name).map(Value::amount)
    }

    pub fn cost(&self, sheet: &str, name: &str) -> Result<Cost> {
        match self.value(sheet, name)? {
            Value::Cost(cost) => Ok(cost),
            _ => anyhow::bail!("\"{name}\" of \"{sheet}\" is not a cost"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sheet(name: &str, instructions: u64, cycles: u64) -> Sheet {
        let mut sheet = Sheet::default();
        sheet.push(name, Value::Cost(Cost { instructions, cycles, ..Cost::default() }));
        sheet
    }

    #[test]
    fn instructions_or_cycles_past_the_tolerance_are_a_regression() {
        let against = |now: Sheet| now.regressions(&sheet("append", 1000, 6000), 0.05);
        assert!(against(sheet("append", 1049, 6049)).is_empty());
        assert!(against(sheet("append", 500, 5500)).is_empty());
        assert_eq!(against(sheet("append", 1051, 6051)), ["append: 5.1% worse"]);
        assert_eq!(against(sheet("append", 900, 12_000)), ["append: 100.0% worse"]);
    }

    #[test]
    fn a_renamed_figure_cannot_slip_through() {
        let found = sheet("send", 1, 1).regressions(&sheet("append", 1, 1), 0.05);
        assert_eq!(found, ["send: is new", "append: is no longer measured"]);
    }

    #[test]
    fn something_is_worse_than_nothing() {
        assert_eq!(Value::Bytes(0).relative_to(Value::Bytes(0)), 1.0);
        assert!(Value::Bytes(1).relative_to(Value::Bytes(0)) > 2.0);
    }
}
