//! What a row says, and the small maps that hold it.

use bytemuck::Pod;
use candid::Principal;
use ic_stable_structures::StableBTreeMap;
use serde::de::IgnoredAny;

use super::encoding::{from_cbor, to_cbor};
use super::structures::arena::Block;

/// An event's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    pub producer: String,
    pub kind: String,
    pub subject_ref: Option<String>,
    pub title: String,
    pub body: Option<String>,
    pub tally_body: Option<String>,
    pub link: Option<String>,
    pub data: Vec<(String, String)>,
}

impl Content {
    /// A CBOR array in the order of the fields. Equal contents have equal bytes.
    pub fn encode(&self) -> Vec<u8> {
        let Self { producer, kind, subject_ref, title, body, tally_body, link, data } = self;
        to_cbor(&(producer, kind, subject_ref, title, body, tally_body, link, data))
    }

    pub fn decode(mut bytes: &[u8]) -> Self {
        let (producer, kind, subject_ref, title, body, tally_body, link, data) =
            from_cbor(&mut bytes);
        Self { producer, kind, subject_ref, title, body, tally_body, link, data }
    }

    /// Decodes no further than it must, since the bodies come after.
    pub fn kind_and_subject(bytes: &[u8]) -> (String, Option<String>) {
        let (_array_head, mut fields) = bytes.split_at(1);
        from_cbor::<IgnoredAny>(&mut fields);
        (from_cbor(&mut fields), from_cbor(&mut fields))
    }
}

/// A row's actors and its encoded [`Content`]. The content is empty in an inbox's own text when
/// the row shares a fan-out's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    pub actors: Vec<Principal>,
    pub content: Vec<u8>,
}

impl Text {
    /// A sequence of two CBOR items, so that content is encoded once however many rows take it.
    pub fn encode(actors: &[Principal], content: &[u8]) -> Vec<u8> {
        let mut bytes = to_cbor(&actors);
        bytes.extend_from_slice(content);
        bytes
    }

    pub fn decode(mut bytes: &[u8]) -> Self {
        Self { actors: from_cbor(&mut bytes), content: bytes.to_vec() }
    }
}

/// A map of encoded texts in a block of its own, so that all its nodes lie together.
pub type Shelf<'a, Owner> = StableBTreeMap<u16, Vec<u8>, &'a Block<'a, Owner>>;

/// Opens the block's map, making it if the block is empty.
pub fn shelf<'a, Owner: Pod>(block: &'a Block<'a, Owner>) -> Shelf<'a, Owner> {
    /// The map's headers and its first node.
    const SMALLEST_SHELF: u64 = 1156;
    if block.is_empty() {
        block.reserve(SMALLEST_SHELF);
        Shelf::new(block)
    } else {
        Shelf::load(block)
    }
}

/// Reads the texts under `keys`, which are sorted. Neighbours are read in one pass, because a
/// lookup for each would load the same nodes again.
pub fn read_many<Owner: Pod>(block: &Block<Owner>, keys: &[u16]) -> Vec<Text> {
    /// About two nodes: past this gap, a new descent is cheaper than walking on.
    const NEAR: u16 = 12;
    let mut texts = Vec::with_capacity(keys.len());
    if !keys.is_empty() {
        let shelf = Shelf::load(block);
        for run in keys.chunk_by(|a, b| b - a <= NEAR) {
            let wanted = shelf.range(run[0]..=run[run.len() - 1]);
            let wanted = wanted.filter(|entry| run.binary_search(entry.key()).is_ok());
            texts.extend(wanted.map(|entry| Text::decode(&entry.value())));
        }
    }
    assert_eq!(texts.len(), keys.len(), "a row's text is missing");
    texts
}
