//! `notify runway`.

use notify_types::{Balance, CanisterRunway, Runway, Timestamp};
use serde_json::{Value, json};

use crate::args::{RunwayArgs, Target};
use crate::connection::Connection;
use crate::plot::plot;
use crate::report::{Report, Status, one_line, utc};

const DAY: u64 = 24 * 3600 * 1_000_000_000;

pub async fn run(args: RunwayArgs, target: &Target) -> Result<Report, Report> {
    let producer = target.producer.as_deref().ok_or_else(|| {
        Report::usage("no producer: give its name in --producer or NOTIFY_PRODUCER")
    })?;
    let mut connection = Connection::new(target)?;
    let ids = match args.projects.is_empty() {
        true => all_ids(&mut connection).await?,
        false => args.projects,
    };
    let mut projects = Vec::new();
    for id in ids {
        connection.restart_timeout();
        let found: Option<Runway> = connection.query("runway", (producer, &id)).await?;
        projects.push(found.ok_or_else(|| {
            let cause = format!("{producer} has no project {id} that you may read");
            Report::problem(Status::Refused, "refused", cause).with_field("error", "not_found")
        })?);
    }

    let now = connection.now();
    let mut blocks: Vec<String> = projects.iter().map(|project| table(project, now)).collect();
    if blocks.is_empty() {
        blocks.push("no project is watched".to_owned());
    }
    let projects: Value = projects.iter().map(|project| project_json(project, now)).collect();
    Ok(Report::new(Status::Shown, &blocks.join("\n\n"), json!({ "projects": projects })))
}

async fn all_ids(connection: &mut Connection) -> Result<Vec<String>, Report> {
    let mut ids = Vec::new();
    loop {
        connection.restart_timeout();
        let page: Vec<Runway> = connection.query("projects", (ids.last(),)).await?;
        if page.is_empty() {
            return Ok(ids);
        }
        ids.extend(page.into_iter().map(|runway| runway.project.id));
    }
}

/// Rounded up, as in a warning's title.
fn days_left(dry_at: Option<Timestamp>, now: Timestamp) -> Option<u64> {
    dry_at.map(|at| at.saturating_sub(now).div_ceil(DAY))
}

fn balances(canister: &CanisterRunway) -> &[Balance] {
    canister.balances.as_deref().unwrap_or_default()
}

/// The shortest runway first. Only a project's own line starts at the margin.
fn table(runway: &Runway, now: Timestamp) -> String {
    let mut canisters: Vec<_> = runway.canisters.iter().collect();
    canisters.sort_by_key(|canister| canister.dry_at.unwrap_or(Timestamp::MAX));
    let mut lines = vec![one_line(&format!("{} ({})", runway.project.name, runway.project.id))];
    for canister in canisters {
        let left = match (days_left(canister.dry_at, now), canister.cycles) {
            (Some(0), _) => "dry".to_owned(),
            (Some(1), _) => "1 day".to_owned(),
            (Some(days @ ..10_000), _) => format!("{days} days"),
            (Some(days), _) => format!("{} years", days / 365),
            (None, Some(_)) => "no end".to_owned(),
            (None, None) => "unknown".to_owned(),
        };
        let mut line = format!("  {}  {left:>9}", canister.id);
        if let (Some(cycles), Some(burn)) = (canister.cycles, canister.burn_per_day) {
            let (cycles, burn, week) = (short(cycles), short(burn), plot(balances(canister)));
            line += &format!("  {cycles:>5}  {burn:>5}/day  {week}");
        }
        lines.push(line);
        lines.extend(
            canister.error.iter().map(|why| format!("    cannot be read: {}", one_line(why))),
        );
    }
    lines.join("\n")
}

/// Three digits and a unit, as "3.55B".
fn short(cycles: u128) -> String {
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K")];
    let Some((size, unit)) = units.into_iter().find(|(size, _)| cycles as f64 >= size * 0.9995)
    else {
        return cycles.to_string();
    };
    match cycles as f64 / size {
        amount @ ..9.995 => format!("{amount:.2}{unit}"),
        amount @ ..99.95 => format!("{amount:.1}{unit}"),
        amount => format!("{amount:.0}{unit}"),
    }
}

/// Cycles are strings, since they pass what a JSON reader's numbers hold.
fn project_json(runway: &Runway, now: Timestamp) -> Value {
    let canister_json = |canister: &CanisterRunway| {
        let balance = |it: &Balance| json!({ "at": utc(it.at), "cycles": it.cycles.to_string() });
        json!({
            "id": canister.id.to_text(),
            "days_left": days_left(canister.dry_at, now),
            "dry_at": canister.dry_at.map(utc),
            "cycles": canister.cycles.map(|cycles| cycles.to_string()),
            "burn_per_day": canister.burn_per_day.map(|cycles| cycles.to_string()),
            "sampled_at": canister.sampled_at.map(utc),
            "error": canister.error,
            "balances": balances(canister).iter().map(balance).collect::<Value>(),
        })
    };
    json!({
        "id": runway.project.id,
        "name": runway.project.name,
        "days_left": days_left(runway.dry_at, now),
        "dry_at": runway.dry_at.map(utc),
        "canisters": runway.canisters.iter().map(canister_json).collect::<Value>(),
    })
}

#[cfg(test)]
mod tests {
    use candid::Principal;
    use notify_types::Project;

    use super::*;

    #[test]
    fn amounts_keep_three_digits() {
        let amounts =
            [0, 999, 3_550_000_000, 99_960_000_000, 999_600_000_000, 1234 * 10u128.pow(12)];
        assert_eq!(amounts.map(short), ["0", "999", "3.55B", "100B", "1.00T", "1234T"]);
    }

    #[test]
    fn names_and_causes_stay_text_on_their_own_lines() {
        let hostile = || "a\x1b[2J\u{202e}\nb".to_owned();
        let canister = CanisterRunway {
            id: Principal::anonymous(),
            cycles: None,
            burn_per_day: None,
            dry_at: Some(0),
            sampled_at: None,
            error: Some(hostile()),
            balances: None,
        };
        let project = Project { id: hostile(), name: hostile(), ..Project::default() };
        let runway = Runway { project, canisters: vec![canister], dry_at: Some(0) };
        assert_eq!(
            table(&runway, DAY),
            "a b (a b)\n  2vxsx-fae        dry\n    cannot be read: a b"
        );
    }
}
