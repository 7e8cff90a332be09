//! A text as it lies on a shelf: the recent actors, perhaps a history, and the content shown.
//!
//! These are CBOR items one after another, so that content is encoded once however many rows take
//! it. The history is a map, which tells it from the content's array. Most rows have none, because
//! their entry in the index says all that it would.

use candid::Principal;
use minicbor::bytes::{ByteSlice, ByteVec};
use minicbor::data::Type;
use minicbor::{Decode, Decoder, Encode};
use notify_types::Timestamp;

use crate::model::terms::{level_from_byte, level_to_byte};
use crate::model::{Actors, Entry, Gist, SharedId, Terms, Text, Version};

const DAMAGED: &str = "stored CBOR is damaged";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredText {
    pub actors: Vec<Principal>,
    pub history: Option<Box<History>>,
    /// Empty when the row shows a shared text.
    pub content: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(map)]
pub struct History {
    /// Without its content.
    #[n(0)]
    shown: StoredVersion,
    #[n(1)]
    earlier: Vec<StoredVersion>,
    #[n(2)]
    older_actors: Vec<u64>,
    #[n(3)]
    actor_count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
struct StoredVersion {
    #[n(0)]
    serial: u64,
    #[n(1)]
    at: Timestamp,
    #[n(2)]
    level: u8,
    #[n(3)]
    expires_at: Timestamp,
    #[n(4)]
    actor: Option<ByteVec>,
    #[n(5)]
    gist: Option<(u64, u64, bool)>,
    /// An earlier version has one of these two.
    #[n(6)]
    content: Option<ByteVec>,
    #[n(7)]
    shared: Option<SharedId>,
}

impl StoredText {
    /// The bytes of one event's text.
    pub fn encode_plain(actor: Option<Principal>, content: &[u8]) -> Vec<u8> {
        encode(actor.as_slice(), None, content)
    }

    pub fn encode(&self) -> Vec<u8> {
        encode(&self.actors, self.history.as_deref(), &self.content)
    }

    pub fn decode(mut bytes: Vec<u8>) -> Self {
        let mut items = Decoder::new(&bytes);
        let actors = items.array_iter::<&ByteSlice>().expect(DAMAGED);
        let actors = actors.map(|actor| principal(actor.expect(DAMAGED))).collect();
        let has_history = items.datatype().is_ok_and(|next| next == Type::Map);
        let history = has_history.then(|| items.decode().expect(DAMAGED));
        bytes.drain(..items.position());
        Self { actors, history, content: bytes }
    }

    /// The shared texts that its earlier versions hold.
    pub fn holdings(&self) -> impl Iterator<Item = SharedId> {
        let earlier = self.history.iter().flat_map(|history| &history.earlier);
        earlier.filter_map(|version| version.shared)
    }

    /// `entry` is the row as it will be stored.
    pub fn of(text: Text, entry: &Entry) -> Self {
        let Text { mut shown, earlier, actors } = text;
        let content = std::mem::take(&mut shown.content);
        let content = if shown.shared.is_some() { Vec::new() } else { content };
        shown.gist = None;
        let is_implied = earlier.is_empty()
            && actors.older.is_empty()
            && shown == implied(entry, &actors.recent);
        let history = (!is_implied).then(|| History {
            shown: StoredVersion { content: None, shared: None, ..shown.into() },
            earlier: earlier.into_iter().map(Into::into).collect(),
            older_actors: actors.older,
            actor_count: actors.count,
        });
        Self { actors: actors.recent, history: history.map(Box::new), content }
    }

    pub fn into_text(self, entry: &Entry) -> Text {
        let Self { actors: recent, history, content } = self;
        let Some(history) = history else {
            let shown = Version { content, ..implied(entry, &recent) };
            return Text { shown, earlier: Vec::new(), actors: Actors::listed(recent) };
        };
        Text {
            shown: Version { content, shared: entry.shared(), ..history.shown.into() },
            earlier: history.earlier.into_iter().map(Into::into).collect(),
            actors: Actors { recent, older: history.older_actors, count: history.actor_count },
        }
    }
}

fn encode(actors: &[Principal], history: Option<&History>, content: &[u8]) -> Vec<u8> {
    let actors: Vec<&ByteSlice> = actors.iter().map(|actor| actor.as_slice().into()).collect();
    let mut bytes = Vec::with_capacity(256 + content.len());
    minicbor::encode(actors, &mut bytes)
        .and_then(|()| history.map_or(Ok(()), |history| minicbor::encode(history, &mut bytes)))
        .expect("writing to a vector cannot fail");
    bytes.extend_from_slice(content);
    bytes
}

fn principal(bytes: &[u8]) -> Principal {
    Principal::try_from_slice(bytes).expect(DAMAGED)
}

/// The version that a row with no history shows, without its content.
fn implied(entry: &Entry, actors: &[Principal]) -> Version {
    Version {
        serial: entry.serial,
        at: if entry.count == 1 { entry.first_at } else { entry.created_at },
        terms: Terms { level: entry.level(), expires_at: entry.expires_at },
        actor: actors.first().copied(),
        content: Vec::new(),
        shared: entry.shared(),
        gist: None,
    }
}

impl From<Version> for StoredVersion {
    fn from(Version { serial, at, terms, actor, content, shared, gist }: Version) -> Self {
        Self {
            serial,
            at,
            level: level_to_byte(terms.level),
            expires_at: terms.expires_at,
            actor: actor.map(|actor| actor.as_slice().to_vec().into()),
            gist: gist.map(|gist| (gist.content, gist.kind, gist.has_tally)),
            content: shared.is_none().then(|| content.into()),
            shared,
        }
    }
}

impl From<StoredVersion> for Version {
    fn from(stored: StoredVersion) -> Self {
        Self {
            serial: stored.serial,
            at: stored.at,
            terms: Terms { level: level_from_byte(stored.level), expires_at: stored.expires_at },
            actor: stored.actor.map(|actor| principal(&actor)),
            content: stored.content.map(Into::into).unwrap_or_default(),
            shared: stored.shared,
            gist: stored.gist.map(|(content, kind, has_tally)| Gist { content, kind, has_tally }),
        }
    }
}
