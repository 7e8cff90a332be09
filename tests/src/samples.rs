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

/// A principal of four bytes. They sort as their numbers do, so many of them compress well.
pub fn short_principal(n: u32) -> Principal {
    Principal::from_slice(&n.to_be_bytes())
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

/// An event with every part of its content set, but for a subject. Saved images hold it.
pub fn full_event_without_subject(title: &str) -> Event {
    Event {
        kind: "report".into(),
        title: title.into(),
        body: Some("Größe: 12 MB".into()),
        tally_body: Some("{count} reports".into()),
        link: Some("/reports/1".into()),
        actor: Some(user(7)),
        data: Some(vec![("format".into(), "csv".into())]),
        ..Event::default()
    }
}
