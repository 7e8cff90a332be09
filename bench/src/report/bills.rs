//! What the figures come to in cycles, in dollars and in capacity.

use anyhow::Result;

use super::comparisons::BYTES_A_ROW;
use super::markdown::{Table, number};
use crate::figures::Figures;
use crate::rig::Shape;
use crate::workloads::outbox::{CASES, Case, HUNDRED, LANGUAGES, PLAIN_CALL};

const DOLLARS_A_CYCLE: f64 = 1.37e-12;
const GIB: f64 = (1u64 << 30) as f64;
const CYCLES_A_GIB_MONTH: f64 = 317_500.0 * 30.0 * 86_400.0;
const STABLE_CEILING: f64 = 128.0 * GIB;
const ROUND_INSTRUCTIONS: f64 = 2e9;
/// What the scheduler takes from the round for each message.
const MESSAGE_OVERHEAD: f64 = 2e6;

/// The cycles that the producer and notify each pay.
fn shares(figures: &Figures, language: &str, case: &Case) -> Result<[f64; 2]> {
    let paid = |payer| figures.cost("outbox", &case.figure(language, payer));
    Ok([paid("the producer")?, paid("notify")?].map(|cost| cost.cycles as f64))
}

pub fn outbox(figures: &Figures) -> Result<Table> {
    let columns = LANGUAGES
        .into_iter()
        .flat_map(|(language, _)| [format!("From {language}"), "of which notify".into()]);
    let mut table = Table::new([String::new(), "Target".into()].into_iter().chain(columns));
    for case in &CASES {
        let mut cells = vec![case.target.map(number).unwrap_or_default()];
        for (language, _) in LANGUAGES {
            if !case.applies_to(language) {
                cells.extend([String::new(), String::new()]);
                continue;
            }
            let [producer, notify] = shares(figures, language, case)?;
            let is_missed = case.target.is_some_and(|target| producer + notify > target);
            let verdict = if is_missed { " (missed)" } else { "" };
            cells.extend([number(producer + notify) + verdict, number(notify)]);
        }
        table.row(case.name, cells);
    }
    Ok(table)
}

pub fn dollars(figures: &Figures) -> Result<Table> {
    let by_canister = |case| shares(figures, "Rust", case).map(|both| both.iter().sum());
    let by_ingress =
        |sheet, name| figures.cost(sheet, name).map(|it| (it.cycles + it.ingress_cycles) as f64);
    let storage = figures.amount("table", BYTES_A_ROW)? / GIB * CYCLES_A_GIB_MONTH;

    let mut table = Table::new(["A million times", "Cycles each", "Dollars"]);
    for (name, cycles) in [
        ("Sent by a canister through the outbox, 100 a round", by_canister(&HUNDRED)?),
        ("Sent by a canister, with a call each", by_canister(&PLAIN_CALL)?),
        ("Sent by a script, with a call each", by_ingress("table", "append, inbox full")?),
        ("Delivered by a topic job", by_ingress("topic of 1,000,000", "job to new inboxes, each")?),
        ("A user marks an inbox read", by_ingress("table", "mark_all_read")?),
        ("A row is stored for 30 days", storage),
    ] {
        table
            .row(name, [number(cycles.round()), format!("${:.2}", cycles * 1e6 * DOLLARS_A_CYCLE)]);
    }
    Ok(table)
}

pub fn ceiling(figures: &Figures) -> Result<Table> {
    let a_round = |name, items_a_call: f64| {
        let each = figures.amount("1,000,000 inboxes", name)?;
        anyhow::Ok(ROUND_INSTRUCTIONS / (each + MESSAGE_OVERHEAD / items_a_call))
    };
    let full_inbox =
        figures.amount("20,000 inboxes", BYTES_A_ROW)? * f64::from(Shape::STANDARD.max_rows);
    let sparse_inbox = figures.amount("patterns", "stable bytes written, an inbox of 1 row")?;
    let job_rounds = figures.amount("topic of 1,000,000", "rounds that the job took")?;

    let mut table = Table::new(["One canister", "At most"]);
    for (name, most) in [
        ("Full inboxes", STABLE_CEILING / full_inbox),
        ("Inboxes of 1 row", STABLE_CEILING / sparse_inbox),
        ("Single appends a round", a_round("append, inbox full", 1.0)?),
        ("Calls of mark_all_read a round", a_round("mark_all_read", 1.0)?),
        ("Rows a round, in batches of 100", a_round("append_batch of 100, each", 100.0)?),
        ("Rows a round, in fan-outs to 1,000", a_round("fan_out to 1,000, each", 1000.0)?),
        ("Rows a round, by a topic job", 1e6 / job_rounds),
    ] {
        table.row(name, [number(most.floor())]);
    }
    Ok(table)
}
