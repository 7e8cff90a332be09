//! Producer canisters in Rust and in Motoko that send through their outboxes.

use candid::Principal;
use notify_replica::{CanisterInstallMode, Usage};
use notify_tests::{operator, user, wasm};
use notify_types::Audience;

use crate::calls::{Nothing, decode, encode};
use crate::figures::{Cost, Value};
use crate::rig::{AMPLE_CYCLES, Rig, SECOND};
use crate::traffic::Traffic;

/// Each language, and its test producer.
pub const LANGUAGES: [(&str, &str); 2] =
    [("Rust", "test-producer"), ("Motoko", "test-producer-motoko")];

pub const PLAIN_CALL: Case = Case::new("A plain call", Action::PlainCall, None);
pub const HUNDRED: Case = Case::new("An event, 100 in a round", Action::Events(100), Some(0.8e6));
pub const CASES: [Case; 7] = [
    PLAIN_CALL,
    Case::new("A lone event", Action::Events(1), Some(14e6)),
    Case::new("A lone event, awaiting `flush`", Action::Flush, None),
    Case::new("A lone post to a topic of 3", Action::Post, Some(16e6)),
    Case::new("An event, 10 in a round", Action::Events(10), None),
    HUNDRED,
    Case::new("A follow, 1,000 in a round", Action::Follows(1000), Some(2e6)),
];

const ROUNDS: usize = 10;
const TOPIC: &str = "three";
const TOPIC_MEMBERS: usize = 3;

pub struct Case {
    pub name: &'static str,
    action: Action,
    /// The most cycles that both canisters should spend on one.
    pub target: Option<f64>,
}

/// What a round brings.
#[derive(Clone, Copy)]
enum Action {
    PlainCall,
    /// One message with so many events.
    Events(usize),
    /// One event, by a method that waits for the outbox to send it.
    Flush,
    Post,
    /// So many messages, which each add a member to a topic and tell its owner.
    Follows(usize),
}

impl Case {
    const fn new(name: &'static str, action: Action, target: Option<f64>) -> Self {
        Self { name, action, target }
    }

    /// Only Motoko's outbox has `flush`, since Rust's needs no timer.
    pub fn applies_to(&self, language: &str) -> bool {
        !matches!(self.action, Action::Flush) || language == "Motoko"
    }

    pub fn figure(&self, language: &str, payer: &str) -> String {
        format!("{language}: {}, paid by {payer}", self.name)
    }
}

impl Action {
    /// The producer's method, and one that takes the same arguments and does nothing.
    fn methods(self) -> (&'static str, &'static str) {
        match self {
            Self::PlainCall => ("call_for_each", "send_nothing"),
            Self::Events(_) => ("send", "send_nothing"),
            Self::Flush => ("send_and_flush", "send_nothing"),
            Self::Post => ("fan_out", "fan_out_nothing"),
            Self::Follows(_) => ("follow", "follow_nothing"),
        }
    }

    /// The rounds to run, and the items in each.
    fn size(self) -> (usize, usize) {
        match self {
            Self::PlainCall | Self::Flush | Self::Post => (ROUNDS, 1),
            Self::Events(events) => (ROUNDS, events),
            Self::Follows(follows) => (1, follows),
        }
    }

    /// The arguments of each message of a round.
    fn messages(self, rig: &mut Rig) -> Vec<Vec<u8>> {
        let users = rig.some_users(self.size().1);
        let items = rig.traffic.batch(&users, Traffic::event);
        match self {
            Self::PlainCall | Self::Flush | Self::Events(_) => vec![encode((items,))],
            Self::Post => vec![encode((Audience::Topic(TOPIC.into()), &items[0].event))],
            Self::Follows(_) => (items.iter().zip(users.iter().rev()))
                .map(|(item, follower)| {
                    encode((format!("followers:{}", item.recipient), follower, item))
                })
                .collect(),
        }
    }
}

/// Expects full inboxes.
pub fn run(rig: &mut Rig) {
    for (language, module) in LANGUAGES {
        for case in CASES.iter().filter(|case| case.applies_to(language)) {
            measure(rig, language, module, case);
        }
    }
}

fn measure(rig: &mut Rig, language: &str, module: &str, case: &Case) {
    let (action, (method, idle_method)) = (case.action, case.action.methods());
    let producer = install_producer(rig, module, action);
    let (rounds, items) = action.size();
    // A producer's first call, which builds what later ones reuse, is not the one to measure.
    play(rig, producer, "send", Action::Events(1));
    // The message that causes an event is paid for in any case, so it is taken off.
    let (baseline, _) = play(rig, producer, idle_method, action);

    let appended = |rig: &mut Rig| rig.metric(r#"notify_outcomes_total{outcome="appended"}"#);
    let before = appended(rig);
    let (by_producer, by_notify) = play(rig, producer, method, action);
    let rows_each = if matches!(action, Action::Post) { TOPIC_MEMBERS } else { 1 };
    assert_eq!(appended(rig) - before, rounds * items * rows_each);

    let cost = Cost::each(by_producer, baseline, rounds * items);
    rig.sheet.push(case.figure(language, "the producer"), Value::Cost(cost));
    rig.record(&case.figure(language, "notify"), by_notify, rounds * items);
}

fn install_producer(rig: &mut Rig, module: &str, action: Action) -> Principal {
    let producer = rig.subnet.create(operator(), AMPLE_CYCLES);
    // The stand-in runs a round for each message. Lingering gathers them as one round would.
    let linger_seconds = matches!(action, Action::Follows(_)).then_some(1_u64);
    let settings = Some((None::<u64>, linger_seconds, None::<u32>, None::<String>));
    let (module, arg) = (wasm(module), encode((Some(rig.canister), settings)));
    let installed =
        rig.subnet.install(producer, operator(), CanisterInstallMode::Install, &module, arg);
    installed.expect("the producer installs");
    rig.register("shop", producer);
    if matches!(action, Action::Post) {
        let members = rig.users[..TOPIC_MEMBERS].to_vec();
        tell(rig, producer, "add_members", encode((TOPIC, members)));
    }
    producer
}

fn tell(rig: &mut Rig, producer: Principal, method: &str, arg: Vec<u8>) {
    let _: Nothing = decode(method, rig.subnet.update(producer, user(0), method, arg));
}

/// Returns what the producer and notify used.
fn play(rig: &mut Rig, producer: Principal, method: &str, action: Action) -> (Usage, Usage) {
    let producer_usage = |rig: &mut Rig| rig.subnet.take_usage(producer).expect("it exists");
    rig.start_meter();
    producer_usage(rig);
    for _ in 0..action.size().0 {
        let round_nanos = std::mem::take(&mut rig.subnet.round_nanos);
        for arg in action.messages(rig) {
            tell(rig, producer, method, arg);
        }
        rig.subnet.round_nanos = round_nanos;
        rig.subnet.advance(2 * SECOND);
    }
    let by_notify = rig.stop_meter();
    (producer_usage(rig), by_notify)
}
