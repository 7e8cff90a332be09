//! Plays a creator's week in the terminal, then serves a page with the bell. Both run the shipped
//! wasm, on the stand-in replica unless `POCKET_IC_BIN` is set.

mod market;
mod server;
mod stage;
mod terminal;
mod week;

use std::net::{Ipv4Addr, TcpListener};

use anyhow::Context;
use candid::Principal;
use clap::Parser;

use crate::stage::Stage;

/// Plays a creator's week in the terminal, then serves a page with the bell.
#[derive(Parser)]
#[command(bin_name = "scripts/demo")]
struct Args {
    /// Stop after the terminal part
    #[arg(long, conflicts_with_all = ["page", "port", "producer"])]
    exit: bool,
    /// Go straight to the page
    #[arg(long)]
    page: bool,
    /// The page's port on 127.0.0.1 [default: a free one]
    #[arg(long)]
    port: Option<u16>,
    /// Let this principal send too, as the producer "guest"
    #[arg(long, value_name = "PRINCIPAL")]
    producer: Option<Principal>,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    if !args.page {
        week::play();
    }
    if args.exit {
        return Ok(());
    }

    let port = args.port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}"))?;
    let stage = Stage::new(args.producer);
    println!("notify is canister {} at {}", stage.canister(), stage.host);
    for user in &stage.users {
        println!("{} is {}", user.name, user.principal);
    }
    println!("\nThe bell is at http://{} (Ctrl-C ends the demo)", listener.local_addr()?);
    server::serve(listener, stage)
}
