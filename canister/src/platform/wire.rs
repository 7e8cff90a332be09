//! Candid in and out. The library builds each type, and each reply's type table, again for every
//! message, at a cost above that of the rest of a send. Here they are built once.

use std::any::TypeId;
use std::cell::RefCell;

use candid::de::IDLDeserialize;
use candid::ser::{IDLBuilder, TypeSerialize, ValueSerializer};
use candid::types::{Serializer, Type};
use candid::{CandidType, DecoderConfig};
use notify_types::{Change, Error, HttpResponse, Page, Preferences, Settings, limits};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// In Candid's units of about a byte: a full message, and a full batch's records on top.
const DECODING_QUOTA: usize = 2 * limits::MESSAGE_BYTES;
/// For fields and arguments that a newer caller may send.
pub const SKIPPING_QUOTA: usize = 100_000;
/// Types in a message's table. The largest argument has about ten.
const MOST_TYPES: usize = 200;

/// A Rust type's Candid type, and the start of a reply that holds one value of it.
struct Known {
    id: TypeId,
    ty: Type,
    reply_head: Option<Box<[u8]>>,
}

thread_local! {
    static KNOWN: RefCell<Vec<Known>> = const { RefCell::new(Vec::new()) };
}

fn with_known<T: CandidType + 'static, R>(read: impl FnOnce(&mut Known) -> R) -> R {
    KNOWN.with_borrow_mut(|known| {
        let id = TypeId::of::<T>();
        let index = known.iter().position(|known| known.id == id).unwrap_or_else(|| {
            known.push(Known { id, ty: T::ty(), reply_head: None });
            known.len() - 1
        });
        read(&mut known[index])
    })
}

/// Decodes as `T` does, with the type that was built before.
#[derive(Deserialize)]
#[serde(transparent)]
struct Argument<T>(T);

impl<T: CandidType + 'static> CandidType for Argument<T> {
    fn ty() -> Type {
        with_known::<T, _>(|known| known.ty.clone())
    }

    fn _ty() -> Type {
        T::ty()
    }

    fn idl_serialize<S: Serializer>(&self, serializer: S) -> Result<(), S::Error> {
        self.0.idl_serialize(serializer)
    }
}

pub struct Arguments<'a>(IDLDeserialize<'a>);

impl Arguments<'_> {
    pub fn next<T: CandidType + DeserializeOwned + 'static>(&mut self) -> candid::Result<T> {
        self.0.get_value::<Argument<T>>().map(|argument| argument.0)
    }
}

/// Decodes the current message's arguments, within the quotas.
pub fn decode<T>(
    skipping_quota: usize,
    read: impl FnOnce(&mut Arguments) -> candid::Result<T>,
) -> Result<T, Error> {
    let bytes = ic_cdk::api::msg_arg_data();
    let bytes = if bytes.is_empty() { NO_VALUES } else { &bytes[..] };
    let mut config = DecoderConfig::new();
    config
        .set_decoding_quota(DECODING_QUOTA)
        .set_skipping_quota(skipping_quota)
        .set_max_type_len(MOST_TYPES);
    let decoded =
        IDLDeserialize::new_with_config(bytes, &config).map(Arguments).and_then(|mut arguments| {
            let values = read(&mut arguments)?;
            arguments.0.done().map(|()| values)
        });
    decoded.map_err(|error| {
        let mut cause = notify_types::text::clean_title(format!("{error:#}"));
        notify_types::text::cut(&mut cause, 1000);
        Error::invalid(
            "arguments",
            format!("they are not Candid of this method's type, within its limits: {cause}"),
        )
    })
}

const NO_VALUES: &[u8] = b"DIDL\0\0";

fn with_reply_head<T: CandidType + 'static>(use_head: impl FnOnce(&[u8])) {
    with_known::<T, _>(|Known { ty, reply_head, .. }| {
        use_head(reply_head.get_or_insert_with(|| {
            let mut table = TypeSerialize::new();
            table.push_type(ty).and_then(|()| table.serialize()).expect("a reply's type is valid");
            [b"DIDL", table.get_result()].concat().into()
        }));
    });
}

pub fn prepare_argument<T: CandidType + 'static>() {
    Argument::<T>::ty();
}

/// Empties the library's own memo of types, which holds every doc comment too.
pub fn forget_scaffolding() {
    IDLBuilder::new();
}

fn reply<T: CandidType + 'static>(value: &T) {
    let mut values = ValueSerializer::new();
    value.idl_serialize(&mut values).expect("writing to a vector cannot fail");
    with_reply_head::<T>(ic0::msg_reply_data_append);
    ic0::msg_reply_data_append(values.get_result());
    ic0::msg_reply();
}

/// A method's reply type, and how it carries a refusal.
pub trait Reply {
    type Value;

    fn prepare() {}

    fn send(outcome: Result<Self::Value, Error>);
}

impl<T: CandidType + 'static> Reply for Result<T, Error> {
    type Value = T;

    fn prepare() {
        with_reply_head::<Self>(|_| {});
    }

    fn send(outcome: Self) {
        reply(&outcome);
    }
}

pub fn reject(error: &Error) {
    ic_cdk::api::msg_reject(error.to_string());
}

impl Reply for () {
    type Value = ();

    fn send(outcome: Result<(), Error>) {
        outcome.map_or_else(|error| reject(&error), |()| ic_cdk::api::msg_reply(NO_VALUES));
    }
}

/// A reply type with no room for an error: a refusal is a reject.
pub trait Plain: CandidType + 'static {}

impl Plain for u32 {}
impl Plain for Change {}
impl Plain for HttpResponse {}
impl Plain for Page {}
impl Plain for Preferences {}
impl Plain for Settings {}
impl<T: CandidType + 'static> Plain for Option<T> {}
impl<T: CandidType + 'static> Plain for Vec<T> {}

impl<T: Plain> Reply for T {
    type Value = T;

    fn prepare() {
        with_reply_head::<T>(|_| {});
    }

    fn send(outcome: Result<T, Error>) {
        outcome.map_or_else(|error| reject(&error), |value| reply(&value));
    }
}
