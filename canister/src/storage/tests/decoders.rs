//! Fuzzing of the decoders of stored bytes. Damaged bytes must trap, which undoes the message, or
//! give a value that can be stored again; they must not hang, or allocate what a length claims.
//!
//! `NOTIFY_FUZZ_CASES=1000000 cargo test -p notify-canister decoders` runs longer.

use std::cell::Cell;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::sync::Once;

use candid::Principal;
use notify_types::{Level, Tally};
use proptest::prelude::*;
use proptest::sample::Index;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::{Config, MuteRule, Preferences, Terms, Window};
use crate::storage::encoding::{PrincipalKey, from_cbor, to_cbor};
use crate::storage::{Content, JobRecord, Stage, Task, Text, Work};
use crate::tests::seeded;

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

/// Without the panic's report, which takes far longer than the case.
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
    outcome.ok()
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
    if let Some(value) = unless_it_traps(|| decode(&bytes)) {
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
    fn a_rows_text(content in content(), actors in prop::collection::vec(principal(), 0..=8), damage in damage()) {
        let encode = |(actors, content): &(Vec<Principal>, Content)| Text::encode(actors, &content.encode());
        let decode = |bytes: &[u8]| {
            let Text { actors, content } = Text::decode(bytes);
            (actors, Content::decode(&content))
        };
        same((actors.clone(), content.clone()), |text| decode(&encode(text)));
        assert_eq!(Content::kind_and_subject(&content.encode()), (content.kind.clone(), content.subject_ref.clone()));
        survives(&(actors, content), &damage, encode, decode);
    }

    #[test]
    fn preferences_settings_and_jobs(word in any::<String>(), who in principal(), number in any::<u64>(), damage in damage()) {
        let window = Some(Window { start: 1320, end: 420, zone: word.clone() });
        let mute = MuteRule { producer: None, kind: Some(word.clone()), subject_ref: None, actor: Some(who) };
        survives_as_cbor(&Preferences { quiet_hours: window.clone(), mutes: vec![mute] }, &damage);
        survives_as_cbor(&Config { operators: vec![who], default_quiet_hours: window, ..Config::default() }, &damage);

        let task = Task::Deliver { text: 8, terms: Terms { level: Level::Low, expires_at: number }, subject_ref: None };
        let stage = Stage::Queued(Work { task, topic: word, set: Some(number), cursor: Some(who), among_leavers: false });
        survives_as_cbor(&JobRecord { id: number, producer: 1, tally: Tally::default(), stage }, &damage);
    }

    #[test]
    fn a_principals_key(one in principal(), other in principal(), damage in damage()) {
        same(one, |&one| PrincipalKey::from(one).into());
        prop_assert_eq!(PrincipalKey::from(one).0.cmp(&PrincipalKey::from(other).0), one.cmp(&other));
        let decode = |bytes: &[u8]| PrincipalKey(bytes[..32].try_into().unwrap()).into();
        survives(&one, &damage, |&one| PrincipalKey::from(one).0.to_vec(), decode);
    }
}
