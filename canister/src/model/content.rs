//! An event's words, and their bytes.
//!
//! Rows coalesce by these bytes, so a value must encode alike in every release. It is a CBOR array
//! in which each field keeps its number. A new field takes the next number and is an `Option`:
//! absent fields at the end are not written, so an event without it has the bytes that it always had.

use minicbor::{Decode, Encode};

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Content {
    #[n(0)]
    pub producer: String,
    #[n(1)]
    pub kind: String,
    #[n(2)]
    pub subject_ref: Option<String>,
    #[n(3)]
    pub title: String,
    #[n(4)]
    pub body: Option<String>,
    #[n(5)]
    pub tally_body: Option<String>,
    #[n(6)]
    pub link: Option<String>,
    #[n(7)]
    pub data: Vec<(String, String)>,
}

impl Content {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(256);
        minicbor::encode(self, &mut bytes).expect("writing to a vector cannot fail");
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Self {
        minicbor::decode(bytes).expect("stored CBOR is damaged")
    }
}

/// The first fields of an encoded [`Content`], read without going on to the bodies.
pub struct Heading<'a> {
    pub producer: &'a str,
    pub kind: &'a str,
    pub subject_ref: Option<&'a str>,
}

impl<'a> Heading<'a> {
    pub fn of(content: &'a [u8]) -> Self {
        let mut fields = minicbor::Decoder::new(content);
        let heading = fields.array().and_then(|_| {
            Ok(Self { producer: fields.str()?, kind: fields.str()?, subject_ref: fields.decode()? })
        });
        heading.expect("stored CBOR is damaged")
    }
}
