//! `notify`: sends to a notify canister, and reads an inbox or a runway, from scripts.

mod args;
mod connection;
mod identity;
mod inbox;
mod message;
mod outcome;
mod plot;
mod report;
mod runway;
mod send;

use std::process::ExitCode;

use serde_json::json;

use args::{Args, Command};
use report::{Report, Status};

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Args { command, target, json } = match Args::from_command_line() {
        Ok(args) => args,
        // clap quotes the user's words as they are, escape sequences included.
        Err(mistake) if mistake.use_stderr() => {
            let text = mistake.to_string();
            return Report::new(Status::Usage, text.trim_end(), json!(null)).print(false);
        }
        Err(help) => help.exit(),
    };
    let result = match command {
        Command::Send(args) => send::run(*args, &target).await,
        Command::Inbox(args) => inbox::run(args, &target).await,
        Command::Runway(args) => runway::run(args, &target).await,
        Command::Whoami => whoami(&target),
    };
    result.unwrap_or_else(|failure| failure).print(json)
}

fn whoami(target: &args::Target) -> Result<Report, Report> {
    let principal = identity::load(target)?.sender().map_err(Report::failed)?.to_text();
    Ok(Report::new(Status::Shown, &principal, json!({ "principal": principal })))
}
