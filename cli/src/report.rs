//! All output, and the exit code. Text from elsewhere is made harmless here, on its way out.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use notify_types::text::{clean_body, clean_title, cut};
use notify_types::{Level, Timestamp};
use serde_json::{Value, json};

/// An error page from a gateway can be of any length.
const MAX_CAUSE_BYTES: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// The output is the result.
    Shown,
    Accepted,
    Failed,
    Usage,
    Held,
    Refused,
}

pub struct Report {
    status: Status,
    plain: String,
    json: Value,
}

impl Report {
    pub fn new(status: Status, plain: &str, json: Value) -> Self {
        Self { status, plain: plain.to_owned(), json }
    }

    pub fn problem(status: Status, name: &str, cause: impl Display) -> Self {
        let mut cause = one_line(&cause.to_string());
        cut(&mut cause, MAX_CAUSE_BYTES);
        Self::new(status, &format!("{name}: {cause}"), json!({ "status": name, "message": cause }))
    }

    pub fn failed(cause: impl Display) -> Self {
        Self::problem(Status::Failed, "failed", cause)
    }

    pub fn usage(cause: impl Display) -> Self {
        Self::problem(Status::Usage, "usage", cause)
    }

    pub fn with_note(self, note: &str) -> Self {
        Self { plain: format!("{}; {note}", self.plain), ..self }
    }

    pub fn with_field(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.json[name] = value.into();
        self
    }

    pub fn print(self, as_json: bool) -> ExitCode {
        let (code, is_problem) = match self.status {
            Status::Shown | Status::Accepted => (0, false),
            Status::Failed => (1, true),
            Status::Usage => (2, true),
            Status::Held => (3, false),
            Status::Refused => (4, true),
        };
        let mut output = if as_json { ascii_json(&self.json) } else { clean_body(self.plain) };
        output.push('\n');
        let written = if is_problem && !as_json {
            io::stderr().write_all(output.as_bytes())
        } else {
            io::stdout().write_all(output.as_bytes())
        };
        if let Err(error) = written
            && error.kind() != ErrorKind::BrokenPipe
        {
            let _ = writeln!(io::stderr(), "cannot write the output: {error}");
            // A send keeps its code: a script must not take it for lost and send it again.
            if self.status == Status::Shown {
                return ExitCode::FAILURE;
            }
        }
        ExitCode::from(code)
    }
}

/// Advice for whoever watches the script. It is no part of the result, which a script may parse.
pub fn hint(text: &str) {
    let _ = writeln!(io::stderr(), "notify: {text}");
}

/// JSON may hold raw C1 controls and bidirectional overrides, which a terminal would obey.
fn ascii_json(value: &Value) -> String {
    let mut ascii = String::new();
    for unit in value.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') => ascii.push(byte.into()),
            _ => ascii.push_str(&format!("\\u{unit:04x}")),
        }
    }
    ascii
}

pub fn one_line(raw: &str) -> String {
    clean_title(raw.to_owned())
}

pub fn utc(time: Timestamp) -> String {
    format!("{:.0}", timestamp(time))
}

pub fn timestamp(time: Timestamp) -> jiff::Timestamp {
    jiff::Timestamp::from_nanosecond(time.into()).expect("a u64 ends in the year 2554")
}

pub fn level_name(level: Level) -> &'static str {
    match level {
        Level::Low => "low",
        Level::Normal => "normal",
        Level::Urgent => "urgent",
    }
}
