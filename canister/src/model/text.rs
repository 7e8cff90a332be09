//! All that a row says: the text that it shows, those that it keeps, and who acted.

use candid::Principal;
use notify_types::Timestamp;

use super::content::Content;
use super::hash::hash;
use super::ids::SharedId;
use super::terms::Terms;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    pub shown: Version,
    /// Newest first.
    pub earlier: Vec<Version>,
    pub actors: Actors,
}

impl Text {
    /// The text of a row that one event began.
    pub fn of(shown: Version) -> Self {
        let actors = Actors::listed(shown.actor.into_iter().collect());
        Self { shown, earlier: Vec::new(), actors }
    }

    /// When the first of its versions expires, and when the last does.
    pub fn expiries(&self) -> (Timestamp, Timestamp) {
        let shown = self.shown.terms.expires_at;
        let earlier = self.earlier.iter().map(|version| version.terms.expires_at);
        earlier.fold((shown, shown), |(first, last), at| (first.min(at), last.max(at)))
    }
}

/// What one event said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub serial: u64,
    /// When it reached the row.
    pub at: Timestamp,
    pub terms: Terms,
    pub actor: Option<Principal>,
    /// An encoded [`Content`]. It may be left empty when it is shared and not shown.
    pub content: Vec<u8>,
    pub shared: Option<SharedId>,
    /// Absent until it is needed. A version whose content is left empty has it.
    pub gist: Option<Gist>,
}

impl Version {
    pub fn gist(&mut self) -> Gist {
        *self.gist.get_or_insert_with(|| Gist::of(&self.content))
    }
}

/// Enough of a content to decide whether to keep it, without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gist {
    /// Hashes of the whole, and of the kind.
    pub content: u64,
    pub kind: u64,
    pub has_tally: bool,
}

impl Gist {
    pub fn new(content: &Content, encoded: &[u8]) -> Self {
        let (kind, has_tally) = (hash(content.kind.as_bytes()), content.tally_body.is_some());
        Self { content: hash(encoded), kind, has_tally }
    }

    pub fn of(encoded: &[u8]) -> Self {
        Self::new(&Content::decode(encoded), encoded)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Actors {
    /// Distinct, and newest first.
    pub recent: Vec<Principal>,
    /// Hashes of those before them, so that they are not counted again.
    pub older: Vec<u64>,
    pub count: u32,
}

impl Actors {
    pub fn listed(recent: Vec<Principal>) -> Self {
        Self { count: recent.len() as u32, recent, older: Vec::new() }
    }
}
