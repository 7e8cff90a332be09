//! Rule 2.5, on two subjects that really have the same hash.

use std::collections::HashMap;

use notify_types::{Audience, Event, Outcome, PageArgs, ProducerArgs, Settings};

use super::{Canister, operator, principal};
use crate::api::producers;
use crate::api::reading;
use crate::api::sending;
use crate::gate::Message;

fn colliding_subjects() -> [String; 2] {
    let mut seen = HashMap::new();
    let pair = (0..).map(|n| format!("vendor:{n}")).find_map(|subject| {
        Some([seen.insert(Message::source_hash(subject.as_bytes()), subject.clone())?, subject])
    });
    pair.unwrap()
}

#[test]
fn subjects_with_one_hash_never_coalesce_fold_or_retract_together() {
    let (mut canister, sender, user) =
        (Canister::install(Settings::default()), principal(100), principal(1));
    canister
        .call(operator(), |call| producers::set_producer(call, ProducerArgs::new("shop", sender)))
        .unwrap();
    let [first, second] = colliding_subjects();
    for kind in ["a", "b", "c", "d", "e"] {
        for subject in [&first, &second] {
            let subject_ref = Some(subject.clone());
            let event = Event {
                kind: kind.into(),
                subject_ref,
                title: "Claimed".into(),
                ..Event::default()
            };
            let receipt = canister.call(sender, |call| sending::append(call, user, event)).unwrap();
            assert!(matches!(receipt.outcome, Outcome::Appended { .. }), "{kind} {subject}");
        }
    }

    canister
        .call(sender, |call| sending::retract(call, Audience::Recipients(vec![user]), first))
        .unwrap();
    let rows = canister.call(user, |call| reading::page(call, PageArgs::default())).unwrap().rows;
    let subjects: Vec<_> = rows.into_iter().map(|row| row.subject_ref.unwrap()).collect();
    assert_eq!(subjects, vec![second; 5]);
}
