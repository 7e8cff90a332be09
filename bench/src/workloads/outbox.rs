//! A producer canister that sends through notify-client: its outbox against a call for each event.

use candid::Principal;
use notify_replica::{CanisterInstallMode, Usage};
use notify_tests::{operator, wasm};

use crate::calls::{Nothing, decode, encode};
use crate::figures::{Cost, Value};
use crate::rig::{AMPLE_CYCLES, Rig, SECOND};
use crate::traffic::Traffic;

pub const EVENTS_A_ROUND: [usize; 3] = [1, 10, 100];
/// Each way to send, and the test producer's method for it.
pub const WAYS: [(&str, &str); 2] = [("outbox", "send"), ("a call each", "call_for_each")];
const ROUNDS: usize = 10;

pub fn figure_name(way: &str, events: usize, payer: &str) -> String {
    format!("{way}, {events} a round, paid by {payer}")
}

/// Expects full inboxes.
pub fn run(rig: &mut Rig) {
    let producer = install_producer(rig);
    for events in EVENTS_A_ROUND {
        // The action that causes the events is paid for in any case, so it is taken off.
        let (action, _) = send(rig, producer, "send_nothing", events);
        for (way, method) in WAYS {
            let appended =
                |rig: &mut Rig| rig.metric(r#"notify_outcomes_total{outcome="appended"}"#);
            let (before, sent) = (appended(rig), ROUNDS * events);
            let (by_producer, by_notify) = send(rig, producer, method, events);
            assert_eq!(appended(rig) - before, sent);
            let cost = Cost::each(by_producer, action, sent);
            rig.sheet.push(figure_name(way, events, "the producer"), Value::Cost(cost));
            rig.record(&figure_name(way, events, "notify"), by_notify, sent);
        }
    }
}

fn install_producer(rig: &mut Rig) -> Principal {
    let producer = rig.subnet.create(operator(), AMPLE_CYCLES);
    let defaults = Some((None::<u64>, None::<u64>, None::<u32>));
    let (module, arg) = (wasm("test-producer"), encode((Some(rig.canister), defaults)));
    let installed =
        rig.subnet.install(producer, operator(), CanisterInstallMode::Install, &module, arg);
    installed.expect("the producer installs");
    rig.register("shop", producer);
    producer
}

/// Returns what the producer and notify used.
fn send(rig: &mut Rig, producer: Principal, method: &str, events: usize) -> (Usage, Usage) {
    let producer_usage = |rig: &mut Rig| rig.subnet.take_usage(producer).expect("it exists");
    rig.start_meter();
    producer_usage(rig);
    for _ in 0..ROUNDS {
        let users = rig.some_users(events);
        let items = rig.traffic.batch(&users, Traffic::event);
        let _: Nothing =
            decode(method, rig.subnet.update(producer, operator(), method, encode((items,))));
        rig.subnet.advance(SECOND);
    }
    let by_notify = rig.stop_meter();
    (producer_usage(rig), by_notify)
}
