//! What waits in the outbox, and its stored form.
//!
//! Entries are CBOR, since Candid would build its type tables anew for each. The one-letter names
//! are in producers' stable memory, and must stay as they are.

use std::fmt;

use candid::Principal;
use notify_types::limits::{BODY_BYTES, TITLE_BYTES};
use notify_types::{Audience, Error, Event, Level, Operation, Timestamp};
use serde::{Deserialize, Serialize};

/// The stored bytes that one call may carry. In Candid they are at most twice as many, plus 40 an
/// entry, which is within the platform's 2 MiB.
pub const CALL_BYTES: usize = 1_000_000;
/// notify cuts text after it has removed escapes, so it is sent this many times what it keeps.
const TEXT_MARGIN: usize = 8;

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub enum Entry {
    #[serde(rename = "a")]
    Append(Principal, #[serde(with = "StoredEvent")] Event),
    #[serde(rename = "f")]
    FanOut(#[serde(with = "StoredAudience")] Audience, #[serde(with = "StoredEvent")] Event),
    #[serde(rename = "r")]
    Retract(#[serde(with = "StoredAudience")] Audience, String),
    #[serde(rename = "+")]
    AddMembers(String, Vec<Principal>),
    #[serde(rename = "-")]
    RemoveMembers(String, Vec<Principal>),
    #[serde(rename = "d")]
    DeleteTopic(String),
}

impl Entry {
    pub fn event_mut(&mut self) -> Option<&mut Event> {
        match self {
            Self::Append(_, event) | Self::FanOut(_, event) => Some(event),
            _ => None,
        }
    }

    /// The stored form. notify judges entries; this only keeps out what is too large to reach it,
    /// and would block the outbox for good.
    pub fn store(&mut self) -> Result<Vec<u8>, Error> {
        if let Some(event) = self.event_mut() {
            shorten(&mut event.title, TITLE_BYTES * TEXT_MARGIN);
            for body in [&mut event.body, &mut event.tally_body].into_iter().flatten() {
                shorten(body, BODY_BYTES * TEXT_MARGIN);
            }
        }
        let mut bytes = Vec::with_capacity(256);
        ciborium::into_writer(self, &mut bytes).expect("a Vec takes any write");
        if bytes.len() > CALL_BYTES {
            let reason = format!("{} bytes, and the limit is {CALL_BYTES}", bytes.len());
            return Err(Error::invalid("size", reason));
        }
        Ok(bytes)
    }

    pub fn load(bytes: &[u8]) -> Result<Self, Error> {
        // The default scratch space is 4 KiB, zeroed for every entry. A principal must fit.
        ciborium::from_reader_with_buffer(bytes, &mut [0; 256])
            .map_err(|error| Error::invalid("stored entry", error.to_string()))
    }
}

fn shorten(text: &mut String, bytes: usize) {
    text.truncate(text.floor_char_boundary(bytes));
}

impl From<Entry> for Operation {
    fn from(entry: Entry) -> Self {
        match entry {
            Entry::Append(recipient, event) => Self::Append { recipient, event },
            Entry::FanOut(audience, event) => Self::FanOut { audience, event },
            Entry::Retract(audience, subject_ref) => Self::Retract { audience, subject_ref },
            Entry::AddMembers(topic, members) => Self::AddMembers { topic, members },
            Entry::RemoveMembers(topic, members) => Self::RemoveMembers { topic, members },
            Entry::DeleteTopic(topic) => Self::DeleteTopic { topic },
        }
    }
}

/// Names an entry for the log, which may be public: no text of an event, and no recipient.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, event) = match self {
            Self::Append(_, event) => ("an event", event),
            Self::FanOut(_, event) => ("a fan-out", event),
            Self::Retract(..) => return f.write_str("a retraction"),
            Self::AddMembers(..) => return f.write_str("adding members"),
            Self::RemoveMembers(..) => return f.write_str("removing members"),
            Self::DeleteTopic(_) => return f.write_str("deleting a topic"),
        };
        write!(f, "{what} of kind {:?}", event.kind.chars().take(64).collect::<String>())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Event")]
struct StoredEvent {
    #[serde(rename = "k")]
    kind: String,
    #[serde(rename = "s", skip_serializing_if = "Option::is_none")]
    subject_ref: Option<String>,
    #[serde(rename = "t")]
    title: String,
    #[serde(rename = "b", skip_serializing_if = "Option::is_none")]
    body: Option<String>,
    #[serde(rename = "y", skip_serializing_if = "Option::is_none")]
    tally_body: Option<String>,
    #[serde(rename = "l", skip_serializing_if = "Option::is_none")]
    link: Option<String>,
    #[serde(rename = "v", skip_serializing_if = "Option::is_none", default, with = "stored_level")]
    level: Option<Level>,
    #[serde(rename = "a", skip_serializing_if = "Option::is_none")]
    actor: Option<Principal>,
    #[serde(rename = "d", skip_serializing_if = "Option::is_none")]
    data: Option<Vec<(String, String)>>,
    #[serde(rename = "e", skip_serializing_if = "Option::is_none")]
    expires_at: Option<Timestamp>,
    #[serde(rename = "i", skip_serializing_if = "Option::is_none")]
    idempotency_key: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Audience")]
enum StoredAudience {
    #[serde(rename = "r")]
    Recipients(Vec<Principal>),
    #[serde(rename = "t")]
    Topic(String),
    #[serde(rename = "d")]
    Default,
}

/// A level that is present, as serde cannot reach a remote type through an `Option`.
mod stored_level {
    use notify_types::Level;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(remote = "Level")]
    enum StoredLevel {
        Low,
        Normal,
        Urgent,
    }

    pub fn serialize<S: Serializer>(level: &Option<Level>, to: S) -> Result<S::Ok, S::Error> {
        StoredLevel::serialize(&level.unwrap_or_default(), to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Level>, D::Error> {
        StoredLevel::deserialize(from).map(Some)
    }
}
