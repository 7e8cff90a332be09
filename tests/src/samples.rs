//! Principals and events for tests to use.

use candid::Principal;
use notify_types::Event;

/// A signed-in principal, always the same for the same label.
pub fn principal(label: &str) -> Principal {
    Principal::self_authenticating(label)
}

/// Who installs notify in a [`World`](crate::World), and controls every canister there.
pub fn operator() -> Principal {
    principal("operator")
}

/// The owner that [`World::register`](crate::World::register) gives a producer.
pub fn owner(producer: &str) -> Principal {
    principal(&format!("owner of {producer}"))
}

pub fn user(n: usize) -> Principal {
    principal(&format!("user {n}"))
}

pub fn users(numbers: impl IntoIterator<Item = usize>) -> Vec<Principal> {
    numbers.into_iter().map(user).collect()
}

/// An event titled "KIND on SUBJECT", with nothing else set.
pub fn event(kind: &str, subject: &str) -> Event {
    Event {
        kind: kind.to_owned(),
        subject_ref: Some(subject.to_owned()),
        title: format!("{kind} on {subject}"),
        ..Event::default()
    }
}
