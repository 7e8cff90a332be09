//! Each entry is done once, whatever becomes of replies and of either canister's code.

use notify_client::{Audience, topic};
use notify_tests::{DAY, MINUTE, SECOND, event, user};

use crate::rig::{Build, Options, PRODUCER, Producer, assert_arrived, numbered, world};
use crate::saboteur::sabotaged;

scenarios! {
    also_with_own_timer:
    lost_and_garbled_replies_double_nothing,
    a_replayed_retraction_does_not_take_the_event_after_it,
    a_lost_reply_is_harmless_after_upgrades_of_both_canisters_and_any_wait,
    a_call_that_times_out_is_retried_whether_or_not_it_ran,
    serials_are_each_delegates_own_and_rise_through_a_reinstall,
    an_upgrade_without_a_stop_is_harmless_at_each_point_of_a_call,
}

fn lost_and_garbled_replies_double_nothing(build: Build) {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, build, Options::default(), "");
    for (fault, numbers) in [("lose", 0..20), ("garble", 20..40)] {
        saboteur.set_fault(fault);
        producer.send(numbered(numbers.clone()));
        world.advance_in_steps(3 * MINUTE, MINUTE);
        assert_arrived(&world, 0..numbers.end);
        assert_eq!(producer.status().waiting, 20);

        saboteur.set_fault("");
        producer.drain();
        assert_arrived(&world, 0..numbers.end);
    }
}

fn a_replayed_retraction_does_not_take_the_event_after_it(build: Build) {
    let world = world();
    let (producer, _) = sabotaged(&world, build, Options::lingering(5), "lose every other");
    let first = Audience::Recipients(vec![user(1)]);
    producer.tell("retract", (&first, "0"));
    producer.send(numbered(0..1));
    producer.tell("fan_out", (&first, event("note", "1")));
    producer.tell("add_members", ("all", [user(1)]));
    producer.tell("fan_out", (topic("all"), event("note", "2")));
    producer.drain();
    world.advance(MINUTE);

    assert_arrived(&world, 0..3);
}

fn a_lost_reply_is_harmless_after_upgrades_of_both_canisters_and_any_wait(build: Build) {
    let world = world();
    let (producer, saboteur) = sabotaged(&world, build, Options::default(), "lose");
    producer.send(numbered(0..10));
    producer.hold_up();
    producer.upgrade(Options::default());
    world.upgrade();
    producer.send(numbered(10..20));
    world.advance_in_steps(30 * DAY, 10 * DAY);
    saboteur.set_fault("");
    producer.drain();

    assert_arrived(&world, 0..20);
    assert_eq!(producer.status().delivered, 20);
}

fn a_call_that_times_out_is_retried_whether_or_not_it_ran(build: Build) {
    let world = world();
    let options = Options { timeout_seconds: Some(10), ..Options::default() };
    let (producer, saboteur) = sabotaged(&world, build, options, "");
    for (fault, numbers) in [("hold reply", 0..5), ("hold request", 5..10)] {
        saboteur.set_fault(fault);
        producer.send(numbered(numbers.clone()));
        producer.hold_up();
        // A callee that never answers cannot keep the producer from stopping.
        world.stop(producer.id);
        world.restart(producer.id);
        saboteur.wait_for_calls(saboteur.calls().len() + 1);
        saboteur.set_fault("");
        producer.drain();
        assert_arrived(&world, 0..numbers.end);
    }
}

fn serials_are_each_delegates_own_and_rise_through_a_reinstall(build: Build) {
    let world = world();
    let options = Options { producer: Some(PRODUCER), ..Options::default() };
    let producers = [(); 2].map(|()| Producer::unregistered(&world, build, world.notify, options));
    world.register(PRODUCER).add_delegates(&[producers[0].id, producers[1].id]).unwrap();
    for round in 0..3 {
        for (index, producer) in producers.iter().enumerate() {
            let first = (2 * round + index) * 30;
            producer.send(numbered(first..first + 30));
            world.ticks(10);
            if round == 0 { producer.reinstall() } else { producer.upgrade(options) }
        }
        world.jump(SECOND);
    }
    assert_arrived(&world, 0..180);
}

/// Motoko's runtime refuses such an upgrade. A Rust canister takes it, also to another build.
fn an_upgrade_without_a_stop_is_harmless_at_each_point_of_a_call(build: Build) {
    let targets = match build {
        Build::Motoko => vec![Build::Motoko],
        _ => vec![Build::Rust, Build::OwnTimer],
    };
    let world = world();
    let mut sent = 0;
    for target in targets {
        let (_, saboteur) = sabotaged(&world, build, Options::default(), "");
        for (holding, ending) in [("hold request", ""), ("hold reply", ""), ("hold reply", "lose")]
        {
            let producer = Producer::unregistered(&world, build, saboteur.id, Options::default());
            let calls = saboteur.calls().len();
            saboteur.set_fault(holding);
            producer.send(numbered(sent..sent + 2));
            saboteur.wait_for_calls(calls + 1);
            producer.send(numbered(sent + 2..sent + 5));
            sent += 5;

            let upgrade = producer.upgrade_running(target, Options::default());
            if build == Build::Motoko {
                assert!(upgrade.unwrap_err().reject_message.contains("outstanding"));
            } else {
                upgrade.unwrap();
                // The old reply then meets a build that is waiting for a reply of its own.
                saboteur.wait_for_calls(calls + 2);
            }
            saboteur.set_fault(ending);
            world.ticks(5);
            saboteur.set_fault("");
            producer.drain();
            assert_arrived(&world, 0..sent);
            assert_eq!(producer.status().delivered, 5);
        }
    }
}
