//! Short ways to write arguments.

use std::ops::Range;

use candid::Principal;
use notify_tests::{START, event, user};
use notify_types::{Audience, Event, HttpRequest, Level, Mute, Project, QuietHours, Timestamp};

macro_rules! setters {
    ($($name:ident($value:ident: $type:ty) sets $field:ident to $set:expr;)*) => {
        pub trait EventSetters {
            $(fn $name(self, $value: $type) -> Event;)*
        }

        impl EventSetters for Event {
            $(fn $name(self, $value: $type) -> Event {
                Event { $field: $set, ..self }
            })*
        }
    };
}

setters! {
    titled(text: &str) sets title to text.into();
    saying(text: &str) sets body to Some(text.into());
    tallying(text: &str) sets tally_body to Some(text.into());
    linking(link: &str) sets link to Some(link.into());
    at_level(level: Level) sets level to Some(level);
    by(actor: Principal) sets actor to Some(actor);
    carrying(data: Vec<(String, String)>) sets data to Some(data);
    expiring(at: Timestamp) sets expires_at to Some(at);
    keyed(key: &str) sets idempotency_key to Some(key.into());
}

/// An event about a subject of its own, which is also its title.
pub fn note(subject: &str) -> Event {
    event("note", subject).titled(subject)
}

/// A [`note`] that has expired by the time that any world starts.
pub fn expired(subject: &str) -> Event {
    note(subject).expiring(START - 1)
}

/// A [`note`] for each number: "n0", "n1", ...
pub fn notes(numbers: Range<usize>) -> impl Iterator<Item = Event> {
    numbers.map(|n| note(&format!("n{n}")))
}

pub fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}

pub fn to_users(numbers: impl IntoIterator<Item = usize>) -> Audience {
    Audience::Recipients(numbers.into_iter().map(user).collect())
}

pub fn to_topic(name: &str) -> Audience {
    Audience::Topic(name.into())
}

pub fn mute_kind(kind: &str) -> Mute {
    Mute { kind: Some(kind.into()), ..Mute::default() }
}

/// A project that user 3 administers.
pub fn project(id: &str, canisters: Vec<Principal>) -> Project {
    Project {
        id: id.into(),
        name: "Site".into(),
        admins: vec![user(3)],
        canisters,
        ..Project::default()
    }
}

/// Arguments in Candid's text form, encoded with the types that they show and no others.
pub fn candid(text: &str) -> Vec<u8> {
    candid_parser::parse_idl_args(text).unwrap().to_bytes().unwrap()
}

pub fn get(url: &str) -> HttpRequest {
    HttpRequest { method: "GET".into(), url: url.into() }
}

pub fn window(start: &str, end: &str, zone: &str) -> QuietHours {
    QuietHours { start: start.into(), end: end.into(), zone: zone.into() }
}

/// Quiet hours that a new world starts inside, and leaves two hours later.
pub fn siesta() -> Option<QuietHours> {
    Some(window("11:00", "14:00", "UTC"))
}

/// An instant written as "2027-01-11T14:00Z".
pub fn instant(text: &str) -> Timestamp {
    text.parse::<jiff::Timestamp>().unwrap().as_nanosecond().try_into().unwrap()
}
