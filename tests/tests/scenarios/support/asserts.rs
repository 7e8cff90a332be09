use std::fmt::Debug;

use notify_tests::{Caller, user};
use notify_types::{AppendResult, Error};

use super::note;

/// Checks that the answer is `Invalid` and names `field`, and returns the reason.
#[track_caller]
pub fn assert_invalid<T: Debug>(answer: Result<T, Error>, field: &str) -> String {
    match answer {
        Err(Error::Invalid { field: named, reason }) if named.contains(field) => reason,
        other => panic!("expected an invalid {field}, got {other:?}"),
    }
}

/// Checks that the answer is `Invalid` or `AtCapacity`, and names `limit` (rule 7).
#[track_caller]
pub fn assert_past_limit<T: Debug>(answer: Result<T, Error>, limit: usize) {
    match answer {
        Err(Error::Invalid { reason: text, .. } | Error::AtCapacity { what: text }) => {
            assert_names_limit(&text, limit);
        }
        other => panic!("expected a refusal at {limit}, got {other:?}"),
    }
}

#[track_caller]
pub fn assert_names_limit(text: &str, limit: usize) {
    let plain = text.replace(',', "");
    let mut numbers = plain.split(|c: char| !c.is_ascii_digit());
    assert!(numbers.any(|number| number == limit.to_string()), "{text:?} does not name {limit}");
}

/// Checks that `sender`, who calls by ingress, is no producer.
#[track_caller]
pub fn assert_cannot_send(sender: Caller) {
    let refusal = sender.try_update::<(AppendResult,)>("append", (user(1), note("refused")));
    assert!(refusal.unwrap_err().message.contains("set_producer"));
}
