//! Fuzzing of the decoders of stored bytes. Damaged bytes must trap, which undoes the message, or
//! give a value that can be stored again; they must not hang, or allocate what a length claims.
//!
//! `NOTIFY_FUZZ_CASES=1000000 cargo test -p notify-canister decoders` runs longer.

use std::any::Any;
use std::cell::Cell;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::sync::Once;

use bytemuck::Zeroable;
use candid::Principal;
use notify_types::{Level, Tally};
use proptest::prelude::*;
use proptest::sample::Index;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::allocations::measure;
use crate::model::{
    Actors, Config, Content, Entry, Gist, Heading, MuteRule, Preferences, Terms, Text, Version,
    Window,
};
use crate::storage::encoding::{PrincipalKey, from_cbor, to_cbor};
use crate::storage::stored_text::StoredText;
use crate::storage::{JobRecord, Stage, Task, Work};
use crate::tests::seeded;

/// serde sets aside up to 1 MiB for a list, whatever longer length it claims.
const MOST_ALLOCATED_UP_FRONT: usize = (1 << 20) + (64 << 10);
const MOST_ALLOCATED_A_BYTE: usize = 200;

/// Where, how many bytes go, and what comes instead.
type Damage = Vec<(Index, usize, Vec<u8>)>;

fn damage() -> impl Strategy<Value = Damage> {
    // CBOR heads that claim huge lengths, open endless items, or nest.
    let head = prop::sample::select(
        &[0x5b, 0x7b, 0x9b, 0xbb, 0x5f, 0x7f, 0x9f, 0xbf, 0x81, 0xc2, 0xff][..],
    );
    let bytes = prop_oneof![
        prop::collection::vec(any::<u8>(), 0..3),
        (head, 1usize..400).prop_map(|(head, times)| vec![head; times]),
    ];
    prop::collection::vec(
        (any::<Index>(), prop::sample::select(&[0, 1, 1, 1, 9, 999][..]), bytes),
        1..3,
    )
}

/// The trap must be the decoder's own, which says that the bytes are damaged. Its report is left
/// out, since that takes far longer than the case.
fn unless_it_traps<T>(run: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = take_hook();
        set_hook(Box::new(move |panic| {
            if !QUIET.get() {
                report(panic);
            }
        }));
    });
    QUIET.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(run));
    QUIET.set(false);
    let check = |panic: Box<dyn Any + Send>| {
        let message = panic.downcast_ref::<String>().map_or("no message", String::as_str);
        assert!(message.contains("is damaged"), "the decoder trapped by accident: {message}");
    };
    outcome.map_err(check).ok()
}

fn survives<T>(
    sound: &T,
    damage: &Damage,
    encode: impl Fn(&T) -> Vec<u8>,
    decode: impl Fn(&[u8]) -> T,
) {
    let mut bytes = encode(sound);
    assert_eq!(encode(&decode(&bytes)), bytes);
    for (at, gone, new) in damage {
        let at = at.index(bytes.len() + 1);
        bytes.splice(at..(at + gone).min(bytes.len()), new.iter().copied());
    }
    let (decoded, allocated) = measure(|| unless_it_traps(|| decode(&bytes)));
    let most = MOST_ALLOCATED_UP_FRONT + MOST_ALLOCATED_A_BYTE * bytes.len();
    assert!(allocated <= most, "{allocated} bytes were allocated to decode {}", bytes.len());
    if let Some(value) = decoded {
        assert_eq!(encode(&decode(&encode(&value))), encode(&value));
    }
}

fn survives_as_cbor<T: Serialize + DeserializeOwned>(sound: &T, damage: &Damage) {
    survives(sound, damage, to_cbor, |mut bytes| from_cbor(&mut bytes));
}

fn principal() -> impl Strategy<Value = Principal> {
    prop::collection::vec(any::<u8>(), 0..=29).prop_map(|bytes| Principal::from_slice(&bytes))
}

fn content() -> impl Strategy<Value = Content> {
    any::<([String; 3], [Option<String>; 4], Option<(String, String)>)>().prop_map(
        |(words, more, pair)| {
            let ([producer, kind, title], [subject_ref, body, tally_body, link]) = (words, more);
            Content {
                producer,
                kind,
                subject_ref,
                title,
                body,
                tally_body,
                link,
                data: pair.into_iter().collect(),
            }
        },
    )
}

fn same<T: PartialEq + Debug>(value: T, through: impl FnOnce(&T) -> T) {
    assert_eq!(through(&value), value);
}

proptest! {
    #![proptest_config(seeded(std::env::var("NOTIFY_FUZZ_CASES").map_or(500, |cases| cases.parse().unwrap())))]

    #[test]
    fn a_rows_text(content in content(), recent in prop::collection::vec(principal(), 0..=8), kept in 0u64..3, damage in damage()) {
        let encoded = content.encode();
        let Heading { producer, kind, subject_ref } = Heading::of(&encoded);
        assert_eq!((producer, kind, subject_ref), (&*content.producer, &*content.kind, content.subject_ref.as_deref()));

        let version = |serial, gist| {
            let (terms, actor) = (Terms { level: Level::Low, expires_at: 0 }, recent.first().copied());
            Version { serial, at: 0, terms, actor, content: encoded.clone(), shared: None, gist }
        };
        let earlier = (0..kept).map(|serial| version(serial, Some(Gist::of(&encoded)))).collect();
        let text = Text { shown: version(0, None), earlier, actors: Actors::listed(recent.clone()) };
        let encode = |text: &Text| StoredText::of(text.clone(), &Entry::zeroed()).encode();
        let decode = |bytes: &[u8]| {
            let mut text = StoredText::decode(bytes.to_vec()).into_text(&Entry::zeroed());
            text.shown.content = Content::decode(&text.shown.content).encode();
            text
        };
        same(text.clone(), |text| decode(&encode(text)));
        survives(&text, &damage, encode, decode);
    }

    #[test]
    fn preferences_settings_and_jobs(word in any::<String>(), who in principal(), number in any::<u64>(), damage in damage()) {
        let window = Some(Window { start: 1320, end: 420, zone: word.clone() });
        let mute = MuteRule { producer: None, kind: Some(word.clone()), subject_ref: None, actor: Some(who) };
        survives_as_cbor(&Preferences { quiet_hours: window.clone(), mutes: vec![mute] }, &damage);
        survives_as_cbor(&Config { operators: vec![who], default_quiet_hours: window, ..Config::default() }, &damage);

        let task = Task::Deliver { text: 8, terms: Terms { level: Level::Low, expires_at: number }, subject_ref: None };
        let stage = Stage::Queued(Work { cursor: Some(who), ..Work::new(task, Some(word), Some(number)) });
        survives_as_cbor(&JobRecord { id: number, producer: 1, tally: Tally::default(), stage }, &damage);
    }

    #[test]
    fn a_principals_key(one in principal(), other in principal(), damage in damage()) {
        same(one, |&one| PrincipalKey::from(one).into());
        prop_assert_eq!(PrincipalKey::from(one).0.cmp(&PrincipalKey::from(other).0), one.cmp(&other));
        let decode = |bytes: &[u8]| PrincipalKey(std::array::from_fn(|at| *bytes.get(at).unwrap_or(&0))).into();
        survives(&one, &damage, |&one| PrincipalKey::from(one).0.to_vec(), decode);
    }
}
