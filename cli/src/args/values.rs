//! The values of flags.

use std::convert::Infallible;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use candid::Principal;
use ic_agent::export::reqwest::Url;
use notify_types::Level;

pub const DEFAULT_KIND: &str = "message";
pub const DEFAULT_TIMEOUT_SECONDS: &str = "60";
/// A signed message is good for longer than this, so every retry can resend the same one.
const MAX_TIMEOUT_SECONDS: u64 = 120;

/// A blank value, which is what an unset variable gives, counts as no value.
pub fn optional<T, E>(
    parse: fn(&str) -> Result<T, E>,
) -> impl Fn(&str) -> Result<Option<T>, E> + Clone {
    move |text| given(text).map(parse).transpose()
}

fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.trim().is_empty())
}

pub fn text(text: &str) -> Result<String, Infallible> {
    Ok(text.to_owned())
}

pub fn optional_path(path: OsString) -> Option<PathBuf> {
    (!path.is_empty()).then(|| path.into())
}

pub fn kind(text: &str) -> Result<String, Infallible> {
    Ok(given(text).unwrap_or(DEFAULT_KIND).to_owned())
}

pub fn timeout(text: &str) -> Result<Duration, String> {
    match given(text).unwrap_or(DEFAULT_TIMEOUT_SECONDS).trim().parse() {
        Ok(seconds @ 1..=MAX_TIMEOUT_SECONDS) => Ok(Duration::from_secs(seconds)),
        _ => Err(format!("expected 1 to {MAX_TIMEOUT_SECONDS} seconds")),
    }
}

pub fn limit(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.trim().parse().map_err(|_| "expected a number from 1 up")
}

/// Taken for no value, a blank one would send the message to other people than were meant.
fn audience(text: &str) -> Result<&str, &'static str> {
    given(text).ok_or("it is empty. For the default recipients, leave the flag out")
}

pub fn recipient(text: &str) -> Result<Principal, String> {
    principal(audience(text)?)
}

pub fn topic(text: &str) -> Result<String, &'static str> {
    audience(text).map(str::to_owned)
}

pub fn level(text: &str) -> Result<Level, &'static str> {
    match text.trim().to_ascii_lowercase().as_str() {
        "low" => Ok(Level::Low),
        "normal" => Ok(Level::Normal),
        "urgent" => Ok(Level::Urgent),
        _ => Err("the levels are low, normal and urgent"),
    }
}

pub fn principal(text: &str) -> Result<Principal, String> {
    Principal::from_text(text.trim()).map_err(|error| format!("not a principal. {error}"))
}

pub fn url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected an address such as https://icp-api.io or http://localhost:8000")
}

pub fn root_key(text: &str) -> Result<Vec<u8>, &'static str> {
    const DER_BYTES: usize = 133;
    let key = hex::decode(text.trim()).ok().filter(|key| key.len() == DER_BYTES);
    key.ok_or("a root key is 266 hexadecimal digits")
}
