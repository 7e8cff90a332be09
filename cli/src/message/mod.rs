//! A title and a body from the arguments or from standard input.
//!
//! The canister pays for every byte that it is sent, so text is cleaned and cut here, by the
//! functions that the canister itself would apply.

mod ends;
pub mod stdin;
mod transcript;

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use notify_types::limits::TITLE_BYTES;
use notify_types::text::{clean_title, cut};

use crate::report::Report;
use transcript::Transcript;

pub struct Message {
    pub title: String,
    pub body: Option<String>,
    pub losses: Losses,
    /// An argument gave the text. The input may be that of a `while read` loop, which needs it.
    pub left_input_unread: bool,
}

/// How the message differs from what the user gave, beyond cleaning.
#[derive(Clone, Copy, Default)]
pub struct Losses {
    pub cut: bool,
    pub not_utf8: bool,
    /// There were CRs and no LF, so the CRs may have been meant to end lines.
    pub only_last_reading: bool,
    pub end_unread: bool,
}

impl Message {
    pub fn read(title: Option<OsString>, message: Option<OsString>) -> Result<Self, Report> {
        let mut losses = Losses {
            not_utf8: title.iter().chain(&message).any(|text| text.to_str().is_none()),
            ..Losses::default()
        };
        let mut transcript = Transcript::default();
        let left_input_unread = message.as_ref().is_some_and(|message| message != "-");
        match message {
            Some(message) if left_input_unread => transcript.write(&message.to_string_lossy()),
            None if io::stdin().is_terminal() => {}
            dash => {
                // Whoever wrote "-" knows that the command waits for input.
                let read = dash.map_or_else(stdin::await_first_byte, |_| Ok(()));
                read.and_then(|()| stdin::read(&mut transcript, &mut losses)).map_err(|error| {
                    Report::failed(format!("cannot read standard input: {error}"))
                })?;
            }
        }
        let text = transcript.finish(&mut losses);
        let (mut title, body) = split(&title.unwrap_or_default().to_string_lossy(), &text);
        if title.is_empty() {
            return Err(Report::usage("nothing to send: give a message, a --title or some input"));
        }
        let mut body = without_blank_edges(body).to_owned();
        losses.cut |= cut(&mut title, TITLE_BYTES) | ends::fit_body(&mut body);
        Ok(Self { title, body: (!body.is_empty()).then_some(body), losses, left_input_unread })
    }
}

/// The title and the body.
fn split<'a>(given_title: &str, text: &'a str) -> (String, &'a str) {
    let title = clean_title(given_title.to_owned());
    if !title.is_empty() {
        return (title, text);
    }
    let text = text.trim_start();
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let title = clean_title(first.to_owned());
    // A first line too long for a title is not lost: it stays in the body.
    let body = if title.len() <= TITLE_BYTES { rest } else { text };
    (title, body)
}

/// Keeps the indentation of the first line that has text, as a table's header needs.
fn without_blank_edges(text: &str) -> &str {
    let text = text.trim_end();
    let leading_space = &text[..text.len() - text.trim_start().len()];
    &text[leading_space.rfind('\n').map_or(0, |newline| newline + 1)..]
}
