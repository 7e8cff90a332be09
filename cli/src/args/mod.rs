//! The command line.

mod dashes;
mod values;

use std::env;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use candid::Principal;
use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand};
use ic_agent::export::reqwest::Url;
use notify_types::Level;

use values::optional;

/// A flag whose parser decides whether it has a value. clap would decide for a plain `Option`.
type Optional<T> = Option<T>;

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

impl Args {
    pub fn from_command_line() -> Result<Self, clap::Error> {
        Self::try_parse_from(dashes::protect_text(&Self::command(), env::args_os()))
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Send a notification
    #[command(after_help = EXIT_CODES)]
    Send(Box<SendArgs>),
    /// List your own inbox, newest first
    Inbox(InboxArgs),
    /// Show how long the cycles of watched canisters will last
    Runway(RunwayArgs),
    /// Print your principal, for an operator to register
    Whoami,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct Target {
    /// The network's address
    #[arg(long, global = true, env = "NOTIFY_URL", value_parser = values::url)]
    #[arg(default_value = "https://icp-api.io")]
    pub url: Url,
    /// The notify canister's id
    #[arg(long, global = true, env = "NOTIFY_CANISTER", value_name = "ID")]
    #[arg(default_value = "", hide_default_value = true, value_parser = optional(values::principal))]
    pub canister: Optional<Principal>,
    /// Your private key: a PEM file from icp, dfx or openssl
    #[arg(long, global = true, env = "NOTIFY_IDENTITY", value_name = "FILE")]
    // People put the key itself here by mistake, and neither help nor an error may show it.
    #[arg(hide_env_values = true, allow_hyphen_values = true)]
    #[arg(default_value = "", hide_default_value = true)]
    #[arg(value_parser = OsStringValueParser::new().map(values::optional_path))]
    pub identity: Optional<PathBuf>,
    /// The producer's name. A send accepts its invitation to be a delegate, if one is waiting
    #[arg(long, global = true, env = "NOTIFY_PRODUCER", value_name = "NAME")]
    #[arg(default_value = "", hide_default_value = true, value_parser = optional(values::text))]
    pub producer: Optional<String>,
    /// The root key of a test network that is not on this machine
    #[arg(long, global = true, env = "NOTIFY_ROOT_KEY", value_name = "HEX")]
    #[arg(default_value = "", hide_default_value = true, value_parser = optional(values::root_key))]
    pub root_key: Optional<Vec<u8>>,
    /// How long to wait for the network, retries included
    #[arg(long, global = true, value_name = "SECONDS")]
    #[arg(default_value = values::DEFAULT_TIMEOUT_SECONDS, value_parser = values::timeout)]
    pub timeout: Duration,
}

#[derive(clap::Args)]
pub struct SendArgs {
    /// The text, whose first line is the title. Without it, or with "-", standard input is read
    pub message: Option<OsString>,
    /// The title. All of the message, or of standard input, is then the body
    #[arg(long, allow_hyphen_values = true)]
    pub title: Option<OsString>,
    /// low, normal or urgent [default: normal]
    #[arg(long)]
    #[arg(default_value = "", hide_default_value = true, value_parser = optional(values::level))]
    pub level: Optional<Level>,
    /// What happened, such as backup_failed
    #[arg(long, default_value = values::DEFAULT_KIND, value_parser = values::kind)]
    pub kind: String,
    /// What it is about, such as db:main. Unread rows of one subject and kind coalesce
    #[arg(long)]
    #[arg(default_value = "", hide_default_value = true, value_parser = optional(values::text))]
    pub subject: Optional<String>,
    /// Where a click on the row leads
    #[arg(long, value_name = "URL")]
    #[arg(default_value = "", hide_default_value = true, value_parser = optional(values::text))]
    pub link: Optional<String>,
    /// Sending again with this key within 24 hours changes nothing
    #[arg(long)]
    #[arg(default_value = "", hide_default_value = true, value_parser = optional(values::text))]
    pub key: Optional<String>,
    /// A recipient; repeat it for more [default: the producer's default recipients]
    #[arg(long, value_name = "PRINCIPAL", value_parser = values::recipient, value_delimiter = ',')]
    pub to: Vec<Principal>,
    /// Send to the members of one of the producer's topics
    #[arg(long, conflicts_with = "to", value_parser = values::topic)]
    pub topic: Option<String>,
}

#[derive(clap::Args)]
pub struct InboxArgs {
    /// List unread rows only
    #[arg(long)]
    pub unread: bool,
    /// List the newest N rows only
    #[arg(long, value_name = "N")]
    #[arg(default_value = "", hide_default_value = true, value_parser = optional(values::limit))]
    pub limit: Optional<NonZeroUsize>,
}

#[derive(clap::Args)]
pub struct RunwayArgs {
    /// The ids of projects [default: all of them, which only their producer can list]
    #[arg(value_name = "PROJECT")]
    pub projects: Vec<String>,
}
