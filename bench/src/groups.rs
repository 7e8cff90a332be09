//! The runs that can be asked for by name, and the sheets that each of them makes.

use std::process::Command;
use std::{env, fs};

use clap::ValueEnum;
use notify_tests::root;
use notify_types::limits;

use crate::figures::Sheet;
use crate::rig::{Design, Rig, Shape, Subject};
use crate::shell::output_of;
use crate::workloads::{
    churn, extremes, features, outbox, patterns, preferences, purges, table, tools, topics,
    watchdog,
};

pub const BODY_BYTES: [usize; 3] = [10, 500, 4096];
/// The peers that are close enough to be worth running on every workload.
pub const NEAR_PEERS: [&str; 2] = ["scan", "indexed"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Group {
    /// Everyday operations at 2,000 full inboxes
    Table,
    /// Keys, retraction, the largest calls, quiet hours, mutes and the client's outbox
    Features,
    /// Deleting, and the work that it leaves to timers
    Purges,
    /// A topic of 20,000
    Topics,
    /// Sweeps of 100 canisters
    Watchdog,
    /// Sweeps of 10,000 canisters
    Fleet,
    /// The table with bodies of 10, 500 and 4,096 bytes
    Bodies,
    /// Sparse inboxes, actors, and inboxes full of fan-outs
    Patterns,
    /// The table at 20,000 inboxes, and with 500 rows in each
    Growth,
    /// A topic of 1,000,000, then the table among its inboxes
    Million,
    /// The dearest calls that the limits allow; it takes some 5 GiB of memory
    Extremes,
    /// A simulated quarter
    Churn,
    /// Wall time of the command
    Cli,
    /// The bell in a browser
    Bell,
    /// The floor, scan and indexed peers; only when named
    Peers,
    /// The IcyDB peer, which is slow to build and to run; only when named
    Icydb,
}

impl Group {
    /// What `--check` runs.
    pub const QUICK: [Self; 5] =
        [Self::Table, Self::Features, Self::Purges, Self::Topics, Self::Watchdog];

    /// All but the peers, which do not change when notify does.
    pub fn of_notify() -> Vec<Self> {
        let all = Self::value_variants().iter().copied();
        all.filter(|group| !matches!(group, Self::Peers | Self::Icydb)).collect()
    }

    /// Gives `keep` each sheet as it is finished.
    pub fn run(self, notify: &Subject, keep: &mut dyn FnMut(&str, Sheet)) {
        let standard = Shape::STANDARD;
        match self {
            Self::Table => keep("table", measure(notify, standard, table::run)),
            Self::Features => {
                let mut rig = Rig::new(notify, Shape::of(1100));
                rig.fill(standard.max_rows);
                let workloads: [(_, fn(&mut Rig)); 3] = [
                    ("outbox", outbox::run),
                    ("features", features::run),
                    ("preferences", preferences::run),
                ];
                for (name, workload) in workloads {
                    workload(&mut rig);
                    keep(name, std::mem::take(&mut rig.sheet));
                }
            }
            Self::Purges => {
                let mut rig = Rig::new(notify, Shape::of(500));
                rig.fill(standard.max_rows);
                purges::run(&mut rig);
                keep("purges", rig.sheet);
            }
            Self::Topics => {
                let mut rig = Rig::new(notify, Shape::of(20_000));
                topics::first_delivery(&mut rig);
                topics::later_life(&mut rig);
                keep("topic of 20,000", rig.sheet);
            }
            Self::Watchdog => {
                keep("100 canisters", measure(notify, standard, |rig| watchdog::run(rig, 100)))
            }
            Self::Fleet => keep(
                "10,000 canisters",
                measure(notify, standard, |rig| watchdog::run(rig, 10_000)),
            ),
            Self::Bodies => bodies(notify, keep),
            Self::Patterns => keep("patterns", measure(notify, standard, patterns::run)),
            Self::Growth => {
                keep("20,000 inboxes", measure(notify, Shape::of(20_000), table::run));
                keep(
                    "500 rows",
                    measure(notify, Shape { max_rows: 500, ..Shape::of(200) }, table::run),
                );
            }
            Self::Million => {
                let mut rig = Rig::new(notify, Shape::of(1_000_000));
                topics::first_delivery(&mut rig);
                keep("topic of 1,000,000", std::mem::take(&mut rig.sheet));
                rig.users = rig.some_users(standard.inboxes);
                table::run(&mut rig);
                keep("1,000,000 inboxes", rig.sheet);
            }
            Self::Extremes => {
                let largest = Shape { max_rows: *limits::MAX_ROWS.end(), ..Shape::of(1) };
                let sheets = [
                    measure(notify, Shape::of(10_000), extremes::behind_queued_jobs),
                    measure(notify, largest, extremes::the_largest_inbox),
                    measure(
                        notify,
                        Shape::of(extremes::INBOXES_OF_LONG_ROWS),
                        extremes::inboxes_of_long_rows,
                    ),
                ];
                keep("extremes", Sheet(sheets.into_iter().flat_map(|sheet| sheet.0).collect()));
            }
            Self::Churn => keep("churn", measure(notify, Shape::of(1000), churn::run)),
            Self::Cli => keep("cli", tools::cli()),
            Self::Bell => keep("bell", tools::bell()),
            Self::Peers => {
                keep(
                    &peer_sheet("floor", "table"),
                    measure(&peer("floor", Design::Floor), standard, table::run),
                );
                for name in NEAR_PEERS {
                    let peer = peer(name, Design::Peer);
                    for group in [Self::Table, Self::Patterns, Self::Bodies] {
                        group.run(&peer, &mut |of, sheet| keep(&peer_sheet(name, of), sheet));
                    }
                }
            }
            Self::Icydb => keep(
                &peer_sheet("icydb", "table"),
                measure(&peer("on-icydb", Design::Peer), standard, table::run),
            ),
        }
    }
}

pub fn peer_sheet(peer: &str, sheet: &str) -> String {
    format!("peer {peer}: {sheet}")
}

pub fn body_sheet(bytes: usize) -> String {
    format!("bodies of {bytes}")
}

pub fn measure(subject: &Subject, shape: Shape, workload: impl FnOnce(&mut Rig)) -> Sheet {
    let mut rig = Rig::new(subject, shape);
    workload(&mut rig);
    rig.sheet
}

fn bodies(subject: &Subject, keep: &mut dyn FnMut(&str, Sheet)) {
    for (seed, body_bytes) in (2..).zip(BODY_BYTES) {
        let shape = Shape { body_bytes, seed, ..Shape::STANDARD };
        keep(&body_sheet(body_bytes), measure(subject, shape, table::run));
    }
}

/// Builds all of bench/peers, so that shared crates have the same features whichever is asked for.
fn peer(package: &str, design: Design) -> Subject {
    let target = root().join("target/peers");
    if env::var_os("NOTIFY_SKIP_BUILD").is_none() {
        let mut cargo = Command::new(root().join("scripts/wasm-cargo"));
        cargo.args(["build", "--quiet", "--locked", "--release"]);
        output_of(cargo.arg("--target-dir").arg(&target).current_dir(root().join("bench/peers")));
    }
    let file = format!("wasm32-unknown-unknown/release/{}.wasm", package.replace('-', "_"));
    Subject { wasm: fs::read(target.join(file)).expect("the peer was built"), design }
}
