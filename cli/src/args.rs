//! The command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use candid::Principal;
use clap::{Parser, Subcommand, value_parser};
use ic_agent::export::reqwest::Url;
use notify_types::Level;

/// A signed message is good for two minutes at least, and every retry resends the same one.
const MAX_TIMEOUT_SECONDS: u64 = 120;

const EXIT_CODES: &str = "\
Exit codes:
  0  accepted, or a duplicate
  1  internal or network failure
  2  usage
  3  accepted, and held for quiet hours
  4  refused";

/// Send to a notify canister, and read an inbox, from scripts
#[derive(Parser)]
#[command(name = "notify", version, after_help = EXIT_CODES)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub target: Target,
    /// Print one line of JSON
    #[arg(long, global = true, help_heading = "Output")]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Send a notification
    #[command(after_help = EXIT_CODES)]
    Send(Box<SendArgs>),
    /// List your own inbox, newest first
    Inbox(InboxArgs),
    /// Print your principal, for an operator to register
    Whoami,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct Target {
    /// The network's address
    #[arg(long, global = true, env = "NOTIFY_URL", value_parser = url)]
    #[arg(default_value = "https://icp-api.io")]
    pub url: Url,
    /// The notify canister's id
    #[arg(long, global = true, env = "NOTIFY_CANISTER", value_name = "ID", value_parser = principal)]
    pub canister: Option<Principal>,
    /// Your private key: a PEM file from icp, dfx or openssl
    #[arg(long, global = true, env = "NOTIFY_IDENTITY", value_name = "FILE")]
    // People put the key itself here by mistake, and neither help nor an error may show it.
    #[arg(hide_env_values = true, allow_hyphen_values = true)]
    pub identity: Option<PathBuf>,
    /// The root key of a test network that is not on this machine
    #[arg(long, global = true, env = "NOTIFY_ROOT_KEY", value_name = "HEX", value_parser = root_key)]
    pub root_key: Option<Box<[u8]>>,
    /// How long to wait for the network, retries included
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = value_parser!(u64).range(1..=MAX_TIMEOUT_SECONDS))]
    pub timeout: u64,
}

#[derive(clap::Args)]
pub struct SendArgs {
    /// The text, whose first line is the title. Without it, or with "-", standard input is read
    pub message: Option<OsString>,
    /// The title. All of the message is then the body
    #[arg(long, allow_hyphen_values = true)]
    pub title: Option<OsString>,
    /// low, normal or urgent [default: normal]
    #[arg(long, value_parser = level)]
    pub level: Option<Level>,
    /// What happened, such as backup_failed
    #[arg(long, default_value = "message")]
    pub kind: String,
    /// What it is about, such as db:main. Unread rows of one subject and kind coalesce
    #[arg(long)]
    pub subject: Option<String>,
    /// Where a click on the row leads
    #[arg(long, value_name = "URL")]
    pub link: Option<String>,
    /// Sending again with this key within 24 hours changes nothing
    #[arg(long)]
    pub key: Option<String>,
    /// A recipient; repeat it for more [default: the producer's default recipients]
    #[arg(long, value_name = "PRINCIPAL", value_parser = principal, value_delimiter = ',')]
    pub to: Vec<Principal>,
    /// Send to the members of one of the producer's topics
    #[arg(long, conflicts_with = "to")]
    pub topic: Option<String>,
}

#[derive(clap::Args)]
pub struct InboxArgs {
    /// List unread rows only
    #[arg(long)]
    pub unread: bool,
    /// List the newest N rows only
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
}

fn level(text: &str) -> Result<Level, &'static str> {
    match text.trim().to_ascii_lowercase().as_str() {
        "low" => Ok(Level::Low),
        "normal" => Ok(Level::Normal),
        "urgent" => Ok(Level::Urgent),
        _ => Err("the levels are low, normal and urgent"),
    }
}

fn principal(text: &str) -> Result<Principal, String> {
    Principal::from_text(text.trim()).map_err(|error| format!("not a principal. {error}"))
}

fn url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected an address such as https://icp-api.io or http://localhost:8000")
}

fn root_key(text: &str) -> Result<Box<[u8]>, &'static str> {
    const DER_BYTES: usize = 133;
    let key = hex::decode(text.trim()).ok().filter(|key| key.len() == DER_BYTES);
    key.map(Box::from).ok_or("a root key is 266 hexadecimal digits")
}
