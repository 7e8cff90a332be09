use std::ops::Range;

use candid::utils::ArgumentEncoder;
use candid::{CandidType, Principal, decode_one, encode_args};
use notify_tests::{Caller, World, owner, users};
use notify_types::limits::{BATCH_ITEMS, PRINCIPALS_PER_CALL};
use notify_types::{
    Audience, BatchItem, Done, Event, Level, Outcome, Producer, ProducerArgs, Rate, Settings, Tally,
};
use pocket_ic::common::rest::RawMessageId;
use serde::de::DeserializeOwned;

pub fn world_of(max_rows: u32) -> World {
    World::with_settings(Settings { max_rows: Some(max_rows), ..Settings::default() })
}

pub fn producer_args(name: &str) -> ProducerArgs {
    ProducerArgs::new(name, owner(name))
}

pub fn register_urgent<'w>(world: &'w World, name: &str) -> Caller<'w> {
    world.register_with(ProducerArgs { level_cap: Some(Level::Urgent), ..producer_args(name) })
}

pub fn register_rated<'w>(world: &'w World, name: &str, burst: u32, per_day: u32) -> Caller<'w> {
    world.register_with(ProducerArgs { rate: Some(Rate { burst, per_day }), ..producer_args(name) })
}

/// Has the producer's owner invite these users, and each of them accept.
pub fn appoint(world: &World, name: &str, numbers: Range<usize>) {
    let delegates = users(numbers);
    world.caller(producer(world, name).owner).add_delegates(&delegates).unwrap();
    let calls = delegates.into_iter().map(|delegate| (delegate, (name,)));
    assert!(call_at_once::<_, Done>(world, "accept_delegation", calls).iter().all(Result::is_ok));
}

/// What an operator sees of a producer.
#[track_caller]
pub fn producer(world: &World, name: &str) -> Producer {
    let all = world.operator().producers(None);
    all.into_iter().find(|producer| producer.name == name).expect("the producer is listed")
}

pub fn batch(recipient: Principal, events: impl IntoIterator<Item = Event>) -> Vec<BatchItem> {
    events.into_iter().map(|event| BatchItem { recipient, event }).collect()
}

/// Sends events that must all pass the gate, in one batch.
#[track_caller]
pub fn send_all(
    sender: Caller,
    recipient: Principal,
    events: impl IntoIterator<Item = Event>,
) -> Vec<Outcome> {
    let answers = sender.append_batch(batch(recipient, events)).unwrap();
    answers.into_iter().map(|answer| answer.unwrap().outcome).collect()
}

/// Sends `event` to each user separately, so that no two share its text.
pub fn send_to_each(sender: Caller, numbers: Range<usize>, event: &Event) {
    for chunk in users(numbers).chunks(BATCH_ITEMS) {
        let items = chunk.iter().map(|&recipient| BatchItem { recipient, event: event.clone() });
        assert!(sender.append_batch(items.collect()).unwrap().iter().all(Result::is_ok));
    }
}

/// Sends `event` to any number of users, in as few fan-outs as it takes.
pub fn send_to_crowd(sender: Caller, numbers: Range<usize>, event: &Event) {
    for chunk in users(numbers).chunks(PRINCIPALS_PER_CALL) {
        sender.fan_out(Audience::Recipients(chunk.to_vec()), event.clone()).unwrap();
    }
}

pub fn appended(rows: usize) -> Tally {
    Tally { appended: rows as u64, ..Tally::default() }
}

pub fn retracted(rows: usize) -> Tally {
    Tally { retracted: rows as u64, ..Tally::default() }
}

/// Submits many calls of one method, which then run hundreds to a round and in no certain order.
pub fn submit_all<A: ArgumentEncoder>(
    world: &World,
    method: &str,
    calls: impl IntoIterator<Item = (Principal, A)>,
) -> Vec<RawMessageId> {
    let submit = |(sender, args)| {
        world.pic.submit_call(world.notify, sender, method, encode_args(args).unwrap()).unwrap()
    };
    calls.into_iter().map(submit).collect()
}

/// The replies to [`submit_all`].
pub fn call_at_once<A: ArgumentEncoder, R: CandidType + DeserializeOwned>(
    world: &World,
    method: &str,
    calls: impl IntoIterator<Item = (Principal, A)>,
) -> Vec<R> {
    let reply = |message| decode_one(&world.pic.await_call(message).unwrap()).unwrap();
    submit_all(world, method, calls).into_iter().map(reply).collect()
}
