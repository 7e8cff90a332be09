//! How values become bytes: fixed little-endian records for what changes often, CBOR for the rest.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use candid::Principal;
use ic_stable_structures::storable::Bound;
use ic_stable_structures::{Memory, Storable};
use serde::Serialize;
use serde::de::DeserializeOwned;

const _: () = assert!(cfg!(target_endian = "little"), "records are stored as they lie in memory");

pub fn read_record<T: Pod>(memory: &impl Memory, offset: u64) -> T {
    let mut record = T::zeroed();
    memory.read(offset, bytemuck::bytes_of_mut(&mut record));
    record
}

pub fn write_record<T: Pod>(memory: &impl Memory, offset: u64, record: &T) {
    memory.write(offset, bytemuck::bytes_of(record));
}

pub fn to_cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(256);
    ciborium::into_writer(value, &mut bytes).expect("writing to a vector cannot fail");
    bytes
}

/// Decodes the value at the start of `bytes`, and moves past it. Damaged bytes trap: nothing is
/// ever guessed, or written back.
pub fn from_cbor<T: DeserializeOwned>(bytes: &mut &[u8]) -> T {
    // Clearing the library's own buffer, of 4 KiB, would cost as much as decoding a row.
    ciborium::de::from_reader_with_buffer(bytes, &mut [0; 256]).expect("stored CBOR is damaged")
}

/// Reads a [`document`], or nothing if the place is still zero.
pub fn read_document<T: DeserializeOwned>(memory: &impl Memory, offset: u64) -> Option<T> {
    let length: u16 = read_record(memory, offset);
    let mut bytes = vec![0; length.into()];
    memory.read(offset + 2, &mut bytes);
    (length > 0).then(|| from_cbor(&mut &bytes[..]))
}

/// A length and then CBOR, for a value that lies at a fixed place.
pub fn document(value: &impl Serialize) -> Vec<u8> {
    let bytes = to_cbor(value);
    let length = u16::try_from(bytes.len()).expect("the limits keep a document under 64 KiB");
    [&length.to_le_bytes()[..], &bytes].concat()
}

/// A map's value, stored as CBOR.
pub struct Cbor<T>(pub T);

impl<T: Serialize + DeserializeOwned> Storable for Cbor<T> {
    const BOUND: Bound = Bound::Unbounded;

    fn to_bytes(&self) -> Cow<'_, [u8]> {
        Cow::Owned(to_cbor(&self.0))
    }

    fn into_bytes(self) -> Vec<u8> {
        to_cbor(&self.0)
    }

    fn from_bytes(bytes: Cow<[u8]>) -> Self {
        Self(from_cbor(&mut &bytes[..]))
    }
}

/// A principal at a fixed size: its length, then its bytes, then zeros. Keys sort as principals do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct PrincipalKey(pub [u8; 32]);

impl From<Principal> for PrincipalKey {
    fn from(principal: Principal) -> Self {
        let bytes = principal.as_slice();
        let mut key = [0; 32];
        key[0] = bytes.len() as u8;
        key[1..=bytes.len()].copy_from_slice(bytes);
        Self(key)
    }
}

impl From<PrincipalKey> for Principal {
    fn from(PrincipalKey(key): PrincipalKey) -> Self {
        let bytes = key.get(1..=key[0].into()).and_then(|bytes| Self::try_from_slice(bytes).ok());
        bytes.expect("a stored principal is damaged")
    }
}

/// A key that sorts by its owner's number, then by name.
pub fn scoped_key(owner: u32, name: &str) -> Vec<u8> {
    [&owner.to_be_bytes()[..], name.as_bytes()].concat()
}
