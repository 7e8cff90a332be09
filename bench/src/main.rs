//! Measures notify and its peers on the stand-in replica. docs/performance.md has the method.

mod calls;
mod figures;
mod groups;
mod report;
mod rig;
mod shell;
mod traffic;
mod workloads;

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use notify_tests::root;

use crate::figures::{Figures, Sheet};
use crate::groups::Group;
use crate::rig::{Design, Shape, Subject};
use crate::workloads::table;

const FIGURES: &str = "bench/figures.jsonl";
const PAGE: &str = "docs/performance.md";
const TOLERANCE: f64 = 0.05;

/// Measures notify on the stand-in replica, and prints each figure beside the committed one.
#[derive(Parser)]
#[command(
    name = "scripts/bench",
    bin_name = "scripts/bench",
    args_conflicts_with_subcommands = true
)]
struct Args {
    /// What to run. By default, everything but the peers
    groups: Vec<Group>,
    /// Fail if a figure is over 5% worse than the committed one. By default, of the quick groups
    #[arg(long)]
    check: bool,
    /// Put the results in bench/figures.jsonl and docs/performance.md
    #[arg(long, conflicts_with = "check")]
    write: bool,
    /// Measure this build of notify instead of dist/notify.wasm.gz
    #[arg(long, global = true, value_name = "FILE")]
    wasm: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the table's workload at a size of your own
    Custom(Shape),
    /// Rewrite the tables of docs/performance.md from the committed figures
    Docs,
}

fn main() -> Result<()> {
    let args = Args::parse();
    match args.command {
        Some(Command::Docs) => write_page(),
        Some(Command::Custom(shape)) => custom(&args.subject()?, shape),
        None if args.check => check(&args),
        None if args.write => run(&args, &Group::of_notify()).and_then(|_| write_page()),
        None => run(&args, &Group::of_notify()).map(drop),
    }
}

impl Args {
    fn subject(&self) -> Result<Subject> {
        let path = self.wasm.clone().unwrap_or_else(|| notify_tests::wasm_path("notify"));
        let wasm = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Subject { wasm, design: Design::Notify })
    }
}

fn custom(notify: &Subject, shape: Shape) -> Result<()> {
    ensure!(shape.inboxes > 0, "--inboxes must be at least 1");
    let rows = table::FEWEST_ROWS..=*notify_types::limits::MAX_ROWS.end();
    ensure!(rows.contains(&shape.max_rows), "--max-rows must be in {rows:?}");
    let bytes = 1..=notify_types::limits::BODY_BYTES;
    ensure!(bytes.contains(&shape.body_bytes), "--body-bytes must be in {bytes:?}");
    let sheet = groups::measure(notify, shape, table::run);
    println!("{}", report::progress(&sheet, &Sheet::default()));
    Ok(())
}

fn committed() -> Result<Figures> {
    Figures::load(&root().join(FIGURES))
}

/// Runs the groups that were named, or else `default`. Returns what has got worse.
fn run(args: &Args, default: &[Group]) -> Result<Vec<String>> {
    let (notify, committed) = (args.subject()?, committed()?);
    let mut regressions = Vec::new();
    for group in if args.groups.is_empty() { default } else { &args.groups } {
        let (mut start, mut sheets) = (Instant::now(), Vec::new());
        group.run(&notify, &mut |name, sheet| {
            let earlier = committed.sheet(name).cloned().unwrap_or_default();
            println!("{name} ({:.0?})\n\n{}", start.elapsed(), report::progress(&sheet, &earlier));
            let worse = sheet.regressions(&earlier, TOLERANCE);
            regressions.extend(worse.iter().map(|line| format!("{name}: {line}")));
            sheets.push((name.to_owned(), sheet));
            start = Instant::now();
        });
        if args.write {
            commit(sheets)?;
        }
    }
    Ok(regressions)
}

/// Reads the file afresh, since other groups may have been run beside this one.
fn commit(sheets: Vec<(String, Sheet)>) -> Result<()> {
    let mut figures = committed()?;
    sheets.into_iter().for_each(|(name, sheet)| figures.insert(name, sheet));
    figures.save(&root().join(FIGURES))
}

fn check(args: &Args) -> Result<()> {
    let page = fs::read_to_string(root().join(PAGE))?;
    ensure!(
        report::rewrite(&page, &committed()?)? == page,
        "the tables of {PAGE} differ from {FIGURES}; run scripts/bench docs"
    );
    let regressions = run(args, &Group::QUICK)?;
    ensure!(
        regressions.is_empty(),
        "figures differ from {FIGURES}; if that is meant, run scripts/bench --write\n{}",
        regressions.join("\n")
    );
    println!("No figure is over {}% worse than the committed one.", TOLERANCE * 100.0);
    Ok(())
}

fn write_page() -> Result<()> {
    let path = root().join(PAGE);
    Ok(fs::write(&path, report::rewrite(&fs::read_to_string(&path)?, &committed()?)?)?)
}
