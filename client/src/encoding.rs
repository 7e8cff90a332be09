//! Candid, without the cost of building a type table for each of the outbox's calls.

use candid::ser::ValueSerializer;
use candid::{CandidType, DecoderConfig};
use notify_types::SubmitResult;
use serde::de::DeserializeOwned;

use crate::CallError;
use crate::outbox::Batch;

/// Far above what the longest reply takes, and far below the instruction limit.
const DECODING_QUOTA: usize = 100_000_000;
/// Leaves room for fields that a later notify adds to its records.
const SKIPPING_QUOTA: usize = 2_000_000;
/// A longer reply has so many answers that its type table hardly counts.
const REMEMBERED_BYTES: usize = 512;

pub fn decode<T: CandidType + DeserializeOwned>(reply: &[u8]) -> Result<T, CallError> {
    let mut config = DecoderConfig::new();
    config.set_decoding_quota(DECODING_QUOTA).set_skipping_quota(SKIPPING_QUOTA);
    config.set_full_error_message(false);
    candid::utils::decode_one_with_config(reply, &config)
        .map_err(|error| CallError::BadReply(error.to_string()))
}

/// Writes the arguments of `submit`, and reads its replies.
pub struct Codec {
    /// What comes before the values in every call.
    types: Vec<u8>,
    /// Lone events get the same reply each time, byte for byte.
    last_reply: Option<(Vec<u8>, SubmitResult)>,
}

impl Codec {
    pub fn new() -> Self {
        let Batch { operations, serials } = Batch::default();
        let mut types = candid::encode_args((operations, Some(serials))).expect("Candid types");
        types.truncate(types.len() - values(&Batch::default()).get_result().len());
        Self { types, last_reply: None }
    }

    pub fn encode(&self, batch: &Batch) -> Vec<u8> {
        [&self.types, values(batch).get_result()].concat()
    }

    pub fn decode(&mut self, reply: Vec<u8>) -> Result<SubmitResult, CallError> {
        if let Some((_, result)) = self.last_reply.as_ref().filter(|(bytes, _)| *bytes == reply) {
            return Ok(result.clone());
        }
        let result: SubmitResult = decode(&reply)?;
        if reply.len() <= REMEMBERED_BYTES {
            self.last_reply = Some((reply, result.clone()));
        }
        Ok(result)
    }
}

fn values(batch: &Batch) -> ValueSerializer {
    let mut values = ValueSerializer::new();
    let written = batch.operations.idl_serialize(&mut values);
    written.and(Some(&batch.serials).idl_serialize(&mut values)).expect("a Vec takes any write");
    values
}

#[cfg(test)]
mod tests {
    use notify_types::{Error, Operation, Submitted};

    use super::*;
    use crate::{event, topic};

    #[test]
    fn arguments_are_the_bytes_that_candid_would_write() {
        let event = event("kind", "title").data("key", 1).into();
        let operations = vec![
            Operation::FanOut { audience: topic("all"), event },
            Operation::DeleteTopic { topic: "all".into() },
        ];
        let batch = Batch { operations, serials: vec![1, u64::MAX] };
        let expected = candid::encode_args((&batch.operations, Some(&batch.serials))).unwrap();
        assert_eq!(Codec::new().encode(&batch), expected);
    }

    #[test]
    fn a_remembered_reply_stands_in_for_no_other() {
        let done: SubmitResult = Ok(vec![Ok(Submitted::default())]);
        let refused = Ok(vec![Err(Error::invalid("kind", "is empty"))]);
        let mut codec = Codec::new();
        for result in [&done, &done, &refused, &done] {
            assert_eq!(&codec.decode(candid::encode_one(result).unwrap()).unwrap(), result);
        }
        assert!(codec.decode(b"not Candid".to_vec()).is_err());
    }
}
