//! Sweeps of real canisters, which notify controls and reads through the management canister.

use notify_types::{Project, Runway};

use crate::figures::{Cost, Value};
use crate::rig::{AMPLE_CYCLES, HOUR, Rig, SECOND};

const PROJECT_CANISTERS: usize = 10;
const SWEEPS: u64 = 3;

pub fn run(rig: &mut Rig, canisters: usize) {
    // The time that a sweep takes is part of the result.
    rig.subnet.round_nanos = SECOND;
    rig.start_meter();
    rig.subnet.advance(SWEEPS * HOUR);
    let unwatched = rig.take_usage();

    let written = rig.footprint().stable_written;
    for number in 0..canisters / PROJECT_CANISTERS {
        let project = project(rig, number);
        rig.done(rig.producer, "watch_project", (project,));
    }
    rig.subnet.advance(2 * HOUR - rig.subnet.time() % HOUR - SECOND);
    rig.take_usage();
    rig.subnet.advance((SWEEPS - 1) * HOUR);
    let last_began = rig.subnet.time();
    rig.subnet.advance(HOUR);
    let usage = rig.take_usage();

    let polls = canisters * SWEEPS as usize;
    rig.sheet.push("a sweep, each canister", Value::Cost(Cost::each(usage, unwatched, polls)));
    rig.sheet.push("longest message", Value::Instructions(usage.longest));
    let mut sampled = sample_times(rig);
    sampled.sort_unstable();
    assert_eq!(sampled.len(), canisters);
    assert!(sampled[0] >= last_began, "a canister was not read within the hour");
    let rounds = (sampled[canisters - 1] - sampled[0]) / SECOND + 1;
    rig.sheet.push("rounds from a sweep's first sample to its last", Value::Count(rounds));
    rig.record_bytes("stable bytes written, in all", written, 1);
    rig.record_heap("heap");
}

fn project(rig: &mut Rig, number: usize) -> Project {
    let canisters = (0..PROJECT_CANISTERS).map(|_| rig.subnet.create(rig.canister, AMPLE_CYCLES));
    Project {
        canisters: canisters.collect(),
        id: format!("project-{number}"),
        name: format!("Project {number}"),
        admins: rig.some_users(2),
        ..Project::default()
    }
}

/// When each watched canister was last read.
fn sample_times(rig: &mut Rig) -> Vec<u64> {
    let (mut times, mut after) = (Vec::new(), None);
    loop {
        let page: Vec<Runway> = rig.query(rig.producer, "projects", (after,));
        let Some(last) = page.last() else { return times };
        after = Some(last.project.id.clone());
        for canister in page.into_iter().flat_map(|runway| runway.canisters) {
            assert_eq!(canister.error, None);
            times.extend(canister.sampled_at);
        }
    }
}
