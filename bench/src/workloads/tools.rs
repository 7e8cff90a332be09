//! The command and the bell, against a live stand-in on loopback. These go by the wall clock.

use std::env;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use notify_tests::{World, root};
use notify_types::ProducerArgs;

use crate::figures::{Sheet, Value};
use crate::shell::output_of;

const RUNS: usize = 9;
const LOG_LINE: &str = "\x1b[32mINFO\x1b[0m copied a chunk to the archive, and all is well\n";

pub fn cli() -> Sheet {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (key, log) = (folder.path().join("key.pem"), folder.path().join("log"));
    output_of(Command::new("openssl").args(["genpkey", "-algorithm", "ed25519", "-out"]).arg(&key));
    fs::write(&log, LOG_LINE.repeat(10_000_000 / LOG_LINE.len())).expect("the log is written");

    let mut world = World::at_wall_clock();
    let url = world.go_live();
    let notify = |args: &[&str], input: Option<&Path>| {
        // scripts/bench builds it beside this program.
        let mut command =
            Command::new(env::current_exe().expect("a path").with_file_name("notify"));
        command.args(args).args(["--url", &url, "--canister", &world.notify.to_text()]);
        let stdin = input.map_or(Stdio::null(), |path| File::open(path).expect("the log").into());
        output_of(command.arg("--identity").arg(&key).stdin(stdin))
    };
    let sender = notify(&["whoami"], None).trim().parse().expect("a principal");
    let default_recipients = Some(vec![sender]);
    world.register_with(ProducerArgs { default_recipients, ..ProducerArgs::new("script", sender) });

    let mut sheet = Sheet::default();
    sheet.push("notify whoami", median(|_| _ = notify(&["whoami"], None)));
    let send = |run| assert_eq!(notify(&["send", &format!("Backup {run}")], None), "sent\n");
    sheet.push("notify send", median(send));
    let pipe = |run| _ = notify(&["send", "--subject", &format!("log:{run}")], Some(&log));
    sheet.push("notify send, 10 MB on standard input", median(pipe));
    let rows = 2 * RUNS;
    let list = |_| assert!(notify(&["inbox"], None).contains(&format!("{rows} listed")));
    sheet.push(format!("notify inbox, {rows} rows"), median(list));
    sheet
}

fn median(mut run: impl FnMut(usize)) -> Value {
    let mut times: [_; RUNS] = std::array::from_fn(|number| {
        let start = Instant::now();
        run(number);
        start.elapsed()
    });
    times.sort();
    Value::Millis(times[RUNS / 2].as_millis() as f64)
}

/// The bell measures itself in a browser, and prints its figures on its last line.
pub fn bell() -> Sheet {
    let output = output_of(
        Command::new("npm").args(["run", "--silent", "bench"]).current_dir(root().join("bell")),
    );
    Sheet(
        serde_json::from_str(output.lines().last().unwrap_or_default())
            .expect("the bell's figures"),
    )
}
