//! A title and a body from the arguments or from standard input.
//!
//! The canister pays for every byte that it is sent, so text is cleaned and cut here, by the
//! functions that the canister itself would apply.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};

use notify_types::limits::{BODY_BYTES, TITLE_BYTES};
use notify_types::text::{clean_body, clean_title, cut};

use crate::report::Report;

const MAX_INPUT_BYTES: u64 = 1024 * 1024;
/// Further input is read and thrown away, because a closed pipe would kill the job that writes it.
/// Only a runaway writes more than this.
const MAX_DISCARDED_BYTES: u64 = 1024 * 1024 * 1024;

pub struct Message {
    pub title: String,
    pub body: Option<String>,
    pub truncated: bool,
}

impl Message {
    pub fn read(title: Option<OsString>, message: Option<OsString>) -> Result<Self, Report> {
        let (raw, overflowed) = match message {
            Some(message) if message != "-" => (message.to_string_lossy().into_owned(), false),
            None if io::stdin().is_terminal() => (String::new(), false),
            _ => standard_input()
                .map_err(|error| Report::failed(format!("cannot read standard input: {error}")))?,
        };
        let message = Self::compose(title.unwrap_or_default().to_string_lossy().into_owned(), &raw);
        if message.title.is_empty() {
            return Err(Report::usage("nothing to send: give a message, a --title or some input"));
        }
        Ok(Self { truncated: message.truncated || overflowed, ..message })
    }

    fn compose(title: String, raw: &str) -> Self {
        let text = clean_lines(raw);
        let mut title = clean_title(title);
        let mut body = &*text;
        if title.is_empty() {
            body = body.trim_start();
            let (first, rest) = body.split_once('\n').unwrap_or((body, ""));
            title = clean_title(first.to_owned());
            // A first line too long for a title is not lost: it stays in the body.
            if title.len() <= TITLE_BYTES {
                body = rest;
            }
        }
        let mut body = without_blank_edges(body).to_owned();
        let truncated = cut(&mut title, TITLE_BYTES) | cut(&mut body, BODY_BYTES);
        Self { title, body: (!body.is_empty()).then_some(body), truncated }
    }
}

/// The text, and whether there was more than the limit.
fn standard_input() -> io::Result<(String, bool)> {
    let mut input = io::stdin().lock();
    let mut bytes = Vec::new();
    input.by_ref().take(MAX_INPUT_BYTES).read_to_end(&mut bytes)?;
    let overflowed = bytes.len() as u64 == MAX_INPUT_BYTES
        && io::copy(&mut input.take(MAX_DISCARDED_BYTES), &mut io::sink())? > 0;
    Ok((encoding_rs::UTF_8.decode(&bytes).0.into_owned(), overflowed))
}

/// A progress meter redraws its line after a lone CR. The canister would only remove the CR and run
/// the readings together, so each becomes a line.
fn clean_lines(raw: &str) -> String {
    let mut text = String::new();
    for line in raw.lines() {
        let readings = line.split('\r').map(|reading| clean_body(reading.to_owned()));
        text += &readings.filter(|reading| !reading.is_empty()).collect::<Vec<_>>().join("\n");
        text.push('\n');
    }
    text
}

/// Keeps the indentation of the first line that has text, as a table's header needs.
fn without_blank_edges(text: &str) -> &str {
    let text = text.trim_end();
    let leading_space = &text[..text.len() - text.trim_start().len()];
    &text[leading_space.rfind('\n').map_or(0, |newline| newline + 1)..]
}
