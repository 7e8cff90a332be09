//! Candid in and out. The library builds each type, and each reply's type table, again for every
//! message, at a cost above that of the rest of a send. Here those of the busy methods are built once.

use std::any::TypeId;
use std::cell::RefCell;
use std::thread::LocalKey;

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

/// What has been built for each Rust type.
type Known<T> = RefCell<Vec<(TypeId, T)>>;

thread_local! {
    static ARGUMENT_TYPES: Known<Type> = const { RefCell::new(Vec::new()) };
    /// The start of a reply that holds one value.
    static REPLY_HEADS: Known<Box<[u8]>> = const { RefCell::new(Vec::new()) };
}

/// Reads what was prepared for `T`, or else builds it for this message alone.
fn with_known<T: 'static, Built, R>(
    known: &'static LocalKey<Known<Built>>,
    build: impl FnOnce() -> Built,
    read: impl FnOnce(&Built) -> R,
) -> R {
    known.with_borrow(|known| match known.iter().find(|(id, _)| *id == TypeId::of::<T>()) {
        Some((_, built)) => read(built),
        None => read(&build()),
    })
}

fn prepare<T: 'static, Built>(
    known: &'static LocalKey<Known<Built>>,
    build: impl FnOnce() -> Built,
) {
    known.with_borrow_mut(|known| {
        if known.iter().all(|(id, _)| *id != TypeId::of::<T>()) {
            known.push((TypeId::of::<T>(), build()));
        }
    });
}

/// Empties the library's own memo of types, which holds every doc comment too.
pub fn forget_scaffolding() {
    IDLBuilder::new();
}

/// Decodes as `T` does, with the type that was built before.
#[derive(Deserialize)]
#[serde(transparent)]
struct Argument<T>(T);

impl<T: CandidType + 'static> CandidType for Argument<T> {
    fn ty() -> Type {
        with_known::<T, _, _>(&ARGUMENT_TYPES, T::ty, Type::clone)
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

fn reply_head<T: CandidType>() -> Box<[u8]> {
    let mut table = TypeSerialize::new();
    table.push_type(&T::ty()).and_then(|()| table.serialize()).expect("a reply's type is valid");
    forget_scaffolding();
    [b"DIDL", table.get_result()].concat().into()
}

pub fn prepare_argument<T: CandidType + 'static>() {
    prepare::<T, _>(&ARGUMENT_TYPES, T::ty);
}

fn reply<T: CandidType + 'static>(value: &T) {
    let mut values = ValueSerializer::new();
    value.idl_serialize(&mut values).expect("writing to a vector cannot fail");
    with_known::<T, _, _>(&REPLY_HEADS, reply_head::<T>, |head| ic0::msg_reply_data_append(head));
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
        prepare::<Self, _>(&REPLY_HEADS, reply_head::<Self>);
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
        prepare::<T, _>(&REPLY_HEADS, reply_head::<T>);
    }

    fn send(outcome: Result<T, Error>) {
        outcome.map_or_else(|error| reject(&error), |value| reply(&value));
    }
}
