//! Rule 6.7: notify's watch on itself.

use crate::support::*;

#[test]
fn notify_warns_its_alert_recipients_and_takes_it_back_after_a_top_up() {
    let alert_recipients = Some(users([1, 2]));
    let world = World::with_settings(Settings { alert_recipients, ..Settings::default() });
    world.advance(DAY);
    assert_eq!(world.user(1).rows(), []);
    drain(&world, T);
    let idle = world.idle_burn_per_day(world.notify);
    world.leave_liquid(world.notify, 124 * B + 10 * idle);
    world.advance(3 * HOUR);
    for admin in [1, 2] {
        assert_eq!(subjects(world.user(admin)), ["notify:14"]);
        let row = world.user(admin).rows().remove(0);
        assert_eq!(
            (&row.producer[..], datum(&row, "canister")),
            ("notify", &world.notify.to_text()[..])
        );
    }
    assert_eq!(world.operator().rows(), []);

    world.pic.add_cycles(world.notify, T);
    world.advance(2 * HOUR);
    assert_eq!(world.user(1).rows(), []);
}

/// Runs a sweep of three canisters on `liquid` cycles, and returns how many were polled.
fn polled_with(liquid: u128) -> (World, u64) {
    let world = World::new();
    cloud(&world);
    let proxy = Proxy::install(&world);
    watch(&world, proxy.project("shop", 0..3));
    drain(&world, liquid);
    world.advance(HOUR);
    world.ticks(10);
    let polled = proxy.asked() - 3;
    (world, polled)
}

#[test]
fn it_counts_itself_dry_where_it_can_no_longer_poll() {
    for (liquid, polls, is_dry) in [(127 * B, 3, false), (121 * B, 0, true)] {
        let (world, polled) = polled_with(liquid);
        let row = world.operator().rows().remove(0);
        assert_eq!((row.subject_ref.as_deref(), row.level), (Some("notify:3"), Level::Urgent));
        assert_eq!((polled, row.body.unwrap().contains("is dry as of")), (polls, is_dry));
        assert_eq!(world.metric("notify_unreadable_canisters"), 0, "no canister is blamed");
    }
}

#[test]
fn near_its_end_it_rests_and_after_a_top_up_it_goes_on() {
    for liquid in [30 * B, 60 * B, 100 * B] {
        let (world, polled) = polled_with(liquid);
        let spent =
            world.cycles_spent_if_any(&[world.notify], || world.advance_in_steps(6 * HOUR, MINUTE));
        assert!(polled == 0 && spent < B / 2, "with {liquid} it spent {spent}");

        world.pic.add_cycles(world.notify, 10 * T);
        let since = world.now();
        world.advance_in_steps(HOUR, 10 * MINUTE);
        assert_all_sampled(&world, since, Proxy::CYCLES, 3);
    }
}
