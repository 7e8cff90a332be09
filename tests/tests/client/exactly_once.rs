//! Each event arrives once, and in order, whatever befalls either canister.

use candid::encode_one;
use notify_client::{Audience, BatchItem, topic};
use notify_tests::{DAY, HOUR, MINUTE, World, event, operator, user};

use crate::rig::{Options, Producer, assert_arrived, numbered, world};

#[test]
fn events_arrive_with_all_their_fields() {
    let world = world();
    let producer = Producer::new(&world);
    let event = notify_client::event("shipped", "On its way").subject("order:7").body("Soon");
    let event = event.link("/orders/7").level(notify_client::Level::Low).actor(user(2));
    producer.send(vec![BatchItem { recipient: user(1), event: event.data("parcels", 2).into() }]);
    producer.drain();

    let [row] = &world.user(1).rows()[..] else { panic!("one row") };
    assert_eq!((&*row.producer, &*row.kind, &*row.title), ("app", "shipped", "On its way"));
    assert_eq!((row.body.as_deref(), row.link.as_deref()), (Some("Soon"), Some("/orders/7")));
    assert_eq!((row.level, &row.actors[..]), (notify_client::Level::Low, &[user(2)][..]));
    assert_eq!(row.data, [("parcels".into(), "2".into())]);
    assert_eq!(producer.status().delivered, 1);
}

#[test]
fn equal_events_are_two_unless_they_share_a_key() {
    let world = world();
    let producer = Producer::new(&world);
    let mut keyed = numbered(1..2);
    keyed[0].event.idempotency_key = Some("mine".into());
    producer.send([numbered(0..1), numbered(0..1), keyed.clone(), keyed].concat());
    producer.drain();

    assert_eq!(world.user(1).rows().iter().map(|row| row.count).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn lost_and_garbled_replies_double_nothing() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, Options::default());
    for (fault, numbers) in [("lose", 0..20), ("garble", 20..40)] {
        between.set_fault(fault);
        producer.send(numbered(numbers.clone()));
        producer.hold_up();
        assert_arrived(&world, 0..numbers.end);
        assert_eq!(producer.status().waiting, 20);

        between.set_fault("");
        producer.drain();
        assert_arrived(&world, 0..numbers.end);
    }
}

#[test]
fn a_fan_out_whose_reply_is_lost_arrives_once() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, Options::default());
    between.set_fault("lose every other");
    producer.tell("add_members", ("all", [user(1)]));
    producer.tell("fan_out", (Audience::Recipients(vec![user(1)]), event("note", "0")));
    producer.tell("fan_out", (topic("all"), event("note", "1")));
    producer.drain();
    world.advance(MINUTE);

    assert_eq!(between.calls().len(), 6);
    assert_arrived(&world, 0..2);
}

#[test]
fn a_lost_reply_is_harmless_across_upgrades_of_both_canisters() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, Options::default());
    between.set_fault("lose");
    producer.send(numbered(0..10));
    producer.hold_up();
    producer.upgrade(Options::default());
    world.upgrade();
    producer.send(numbered(10..20));
    world.jump(23 * HOUR);
    between.set_fault("");
    producer.drain();

    assert_arrived(&world, 0..20);
    assert_eq!(producer.status().delivered, 20);
}

/// The one gap in the promise, which docs/sending.md states.
#[test]
fn a_reply_lost_until_its_keys_have_lapsed_gives_a_repeat_and_not_a_loss() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, Options::default());
    between.set_fault("lose");
    producer.send(numbered(0..1));
    producer.hold_up();
    world.stop(world.notify);
    between.set_fault("");
    producer.send(numbered(1..2));
    world.advance_in_steps(2 * DAY, DAY);
    world.restart(world.notify);
    producer.drain();

    assert_eq!(world.user(1).rows().iter().map(|row| row.count).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn events_wait_for_days_while_notify_is_stopped_or_frozen() {
    type Step = fn(&World, candid::Principal);
    for (fail, mend) in
        [(World::stop as Step, World::restart as Step), (World::freeze, World::thaw)]
    {
        let world = world();
        let producer = Producer::new(&world);
        producer.send(numbered(0..5));
        producer.drain();

        fail(&world, world.notify);
        producer.send(numbered(5..30));
        producer.hold_up();
        world.advance_in_steps(3 * DAY, 12 * HOUR);
        producer.send(numbered(30..40));
        assert_eq!(producer.status().waiting, 35);

        mend(&world, world.notify);
        producer.drain();
        assert_arrived(&world, 0..40);
        assert_eq!(producer.status().held_up_by, None);
    }
}

#[test]
fn a_slow_reply_is_waited_for_however_long_it_takes() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, Options::default());
    between.set_fault("hold");
    producer.send(numbered(0..5));
    world.tick_until("the events have arrived", || world.user(1).unread_count() == 5);
    producer.send(numbered(5..10));
    world.advance_in_steps(2 * DAY, 12 * HOUR);
    assert_eq!(between.calls().len(), 1);

    between.set_fault("");
    producer.drain();
    assert_arrived(&world, 0..10);
}

#[test]
fn a_bounded_wait_ends_and_is_retried() {
    let world = world();
    let options = Options { timeout_seconds: Some(10), ..Options::default() };
    let (producer, between) = Producer::behind_go_between(&world, options);
    between.set_fault("hold");
    producer.send(numbered(0..5));
    producer.hold_up();
    world.stop(producer.id);
    world.restart(producer.id);
    between.set_fault("");
    producer.drain();

    assert!(between.calls().len() > 1);
    assert_arrived(&world, 0..5);
}

#[test]
fn keys_are_not_shared_by_delegates_or_reused_after_a_reinstall() {
    let world = world();
    let producers =
        [(); 2].map(|()| Producer::unregistered(&world, world.notify, Options::default()));
    world.register("platform").add_delegates(&[producers[0].id, producers[1].id]).unwrap();
    for round in 0..3 {
        for (index, producer) in producers.iter().enumerate() {
            let first = (2 * round + index) * 30;
            producer.send(numbered(first..first + 30));
            // The clock stays where it is, so it cannot be what tells keys apart.
            world.ticks(5);
            if round == 0 { producer.reinstall() } else { producer.upgrade(Options::default()) }
        }
    }
    assert_arrived(&world, 0..180);
}

#[test]
fn a_trap_before_the_call_or_after_the_reply_loses_and_doubles_nothing() {
    let world = world();
    let producer =
        Producer::with(&world, Options { linger_seconds: Some(5), ..Options::default() });
    // The timer reads entries, and the reply writes that they are settled.
    for (broken, numbers, arrived) in [("read", 0..5, 0), ("write", 5..10, 10)] {
        producer.send(numbered(numbers.clone()));
        producer.tell("break_memory", (broken,));
        assert!(producer.hold_up().contains("trapped"));
        world.advance_in_steps(3 * MINUTE, MINUTE);
        assert_arrived(&world, 0..arrived);

        producer.tell("break_memory", ("",));
        producer.drain();
        assert_arrived(&world, 0..numbers.end);
    }
}

#[test]
fn a_producer_that_was_stopped_or_out_of_cycles_resumes_by_itself() {
    let world = world();
    let producer =
        Producer::with(&world, Options { linger_seconds: Some(5), ..Options::default() });
    producer.send(numbered(0..5));
    world.stop(producer.id);
    world.advance(HOUR);
    world.restart(producer.id);
    producer.drain();

    // Too little to start a timer, for the timer's call, and for the call to notify.
    for (step, liquid) in [10, 60, 100, 125].into_iter().enumerate() {
        producer.send(numbered(5 + step..6 + step));
        world.leave_liquid(producer.id, liquid * 1_000_000_000);
        world.advance_in_steps(2 * MINUTE, MINUTE);
        world.thaw(producer.id);
        producer.drain();
    }
    assert_arrived(&world, 0..9);
}

#[test]
fn a_producer_with_a_backlog_stops_after_the_call_in_flight() {
    let world = world();
    let (producer, between) = Producer::behind_go_between(&world, Options::default());
    between.set_fault("hold");
    producer.send(numbered(0..5));
    world.tick_until("a call is in flight", || between.calls().len() == 1);
    producer.send(numbered(5..10));

    #[derive(candid::CandidType)]
    struct Target {
        canister_id: candid::Principal,
    }
    let stop = world.pic.submit_call_with_effective_principal(
        candid::Principal::management_canister(),
        pocket_ic::common::rest::RawEffectivePrincipal::CanisterId(producer.id.as_slice().into()),
        operator(),
        "stop_canister",
        encode_one(Target { canister_id: producer.id }).unwrap(),
    );
    world.ticks(2);
    between.set_fault("");
    world.pic.await_call(stop.unwrap()).unwrap();
    assert_arrived(&world, 0..5);

    world.restart(producer.id);
    producer.drain();
    assert_arrived(&world, 0..10);
}

#[test]
fn the_next_send_revives_a_timer_that_was_lost() {
    let world = world();
    let producer =
        Producer::with(&world, Options { linger_seconds: Some(5), ..Options::default() });
    producer.send(numbered(0..1));
    producer.tell("lose_timer", ());
    world.advance(HOUR);
    assert_arrived(&world, 0..0);

    producer.send(numbered(1..2));
    producer.drain();
    assert_arrived(&world, 0..2);
}
