//! What passes with time is waited out, patiently and cheaply.

use candid::{CandidType, Principal, encode_one};
use notify_client::{GivenUp, ProducerArgs, Rate};
use notify_tests::{DAY, HOUR, MINUTE, SECOND, World, nanos, operator};
use pocket_ic::common::rest::RawEffectivePrincipal;

use crate::rig::{Build, Options, PRODUCER, Producer, assert_arrived, numbered, world};
use crate::saboteur::sabotaged;

scenarios! {
    also_with_own_timer:
    events_wait_for_days_while_notify_is_stopped_frozen_or_out_of_memory,
    retries_back_off_to_five_minutes_and_carry_nothing,
    a_rate_limit_in_the_middle_of_a_batch_is_waited_out_in_order,
    a_full_notify_or_a_spent_quota_is_asked_again_within_a_quarter_of_an_hour,
    retry_now_ends_the_wait,
    a_producer_that_was_stopped_or_out_of_cycles_resumes,
    a_producer_with_a_backlog_can_stop,
}

fn events_wait_for_days_while_notify_is_stopped_frozen_or_out_of_memory(build: Build) {
    type Step = fn(&World, Principal);
    let outages: [(Step, Step); 3] = [
        (World::stop, World::restart),
        (World::freeze, World::thaw),
        (|world, _| world.limit_heap(1), |world, _| world.limit_heap(1 << 30)),
    ];
    for (fail, mend) in outages {
        let world = world();
        let producer = Producer::new(&world, build);
        fail(&world, world.notify);
        producer.send(numbered(0..1));
        producer.hold_up();
        world.advance_in_steps(3 * DAY, 6 * HOUR);
        producer.send(numbered(1..40));
        assert_eq!(producer.status().waiting, 40);

        mend(&world, world.notify);
        producer.drain();
        assert_arrived(&world, 0..40);
        assert_eq!(producer.status().held_up_by, None);
    }
}

fn retries_back_off_to_five_minutes_and_carry_nothing(build: Build) {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, build, Options::default(), "");
    world.stop(world.notify);
    producer.send(numbered(0..200));
    world.tick_until("thirteen calls have failed", || {
        for _ in 0..2 {
            producer.leap_to_retry();
            world.ticks(4);
        }
        saboteur.calls().len() >= 13
    });

    let calls = saboteur.calls();
    let gaps = calls[1..].windows(2).map(|pair| (pair[1].0 - pair[0].0) / nanos(SECOND));
    for (gap, least) in gaps.zip([1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]) {
        assert!((least..=least + 1).contains(&gap), "waited {gap} s, not {least}");
    }
    assert_eq!(saboteur.sizes().iter().sum::<u64>(), 200);
    assert_eq!(producer.log().matches("held up").count(), 1, "one cause is logged once");

    world.restart(world.notify);
    producer.drain();
    assert_arrived(&world, 0..200);
    assert_eq!(saboteur.sizes()[calls.len()..], [0, 200]);
}

fn a_rate_limit_in_the_middle_of_a_batch_is_waited_out_in_order(build: Build) {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, build, Options::default(), "");
    let rate = Some(Rate { burst: 5, per_day: 288 });
    world.register_with(ProducerArgs { rate, ..ProducerArgs::new(PRODUCER, saboteur.id) });
    let started = world.now();
    let mut items = numbered(0..12);
    items[8].event.link = Some("javascript:alert(1)".into());
    producer.send(items);

    assert!(producer.hold_up().contains("rate limited"));
    assert_arrived(&world, 0..5);
    producer.send(numbered(12..14));
    world.advance_in_steps(4 * MINUTE, MINUTE);
    assert_eq!(saboteur.calls().len(), 1, "nothing is tried before retry_at");

    producer.drain();
    assert_arrived(&world, (0..14).filter(|n| *n != 8));
    let status = producer.status();
    assert_eq!((status.delivered, status.given_up.invalid), (13, 1));
    assert!(world.now() < started + nanos(41 * MINUTE), "each token is used as it comes");
}

fn a_full_notify_or_a_spent_quota_is_asked_again_within_a_quarter_of_an_hour(build: Build) {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, build, Options::default(), "");
    for (n, fault, cause) in [(0, "at capacity", "at capacity"), (1, "over quota", "bytes_per_day")]
    {
        saboteur.set_fault(fault);
        producer.send(numbered(n..n + 1));
        assert!(producer.hold_up().contains(cause));
        world.advance(6 * HOUR);
        assert_eq!(producer.status().given_up, GivenUp::default());

        saboteur.set_fault("");
        world.advance_in_steps(16 * MINUTE, 4 * MINUTE);
        assert_arrived(&world, 0..=n);
    }
}

fn retry_now_ends_the_wait(build: Build) {
    let world = world();
    let producer = Producer::new(&world, build);
    world.stop(world.notify);
    producer.send(numbered(0..3));
    world.advance_in_steps(10 * MINUTE, MINUTE);
    world.restart(world.notify);

    producer.tell("retry_now", ());
    world.ticks(8);
    assert_arrived(&world, 0..3);
}

fn a_producer_that_was_stopped_or_out_of_cycles_resumes(build: Build) {
    let world = world();
    let producer = Producer::with(&world, build, Options::lingering(5));
    producer.send(numbered(0..5));
    world.stop(producer.id);
    world.advance(HOUR);
    world.restart(producer.id);
    producer.drain();

    // Too little for the timer, for its calls to the canister itself, or for the call to notify.
    let billions = [10, 60, 100, 125, 170, 200, 250, 330];
    for (n, liquid) in (5..).zip(billions) {
        producer.send(numbered(n..n + 1));
        world.leave_liquid(producer.id, liquid * 1_000_000_000);
        world.advance_in_steps(2 * MINUTE, MINUTE);
        world.set_freezing_threshold(producer.id, 0_u8.into());
        if build == Build::Motoko {
            // Its runtime can lose the global timer in such a spell, which the next entry mends.
            producer.tell("delete_topic", ("none",));
        }
        producer.drain();
    }
    assert_arrived(&world, 0..5 + billions.len());
}

fn a_producer_with_a_backlog_can_stop(build: Build) {
    #[derive(CandidType)]
    struct Target {
        canister_id: Principal,
    }
    let world = world();
    let (producer, saboteur) = sabotaged(&world, build, Options::default(), "hold reply");
    producer.send(numbered(0..1));
    saboteur.wait_for_calls(1);
    producer.send(numbered(1..20));

    let stop = world.pic.submit_call_with_effective_principal(
        Principal::management_canister(),
        RawEffectivePrincipal::CanisterId(producer.id.as_slice().into()),
        operator(),
        "stop_canister",
        encode_one(Target { canister_id: producer.id }).unwrap(),
    );
    world.ticks(2);
    saboteur.set_fault("answer one");
    world.pic.await_call(stop.unwrap()).unwrap();
    // Motoko cannot see that it is stopping, and so ends a turn after four calls.
    assert_arrived(&world, 0..if build == Build::Motoko { 4 } else { 1 });

    world.restart(producer.id);
    producer.drain();
    assert_arrived(&world, 0..20);
}
