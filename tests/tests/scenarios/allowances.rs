//! Rule 8.5: what users and strangers can make notify spend.

use crate::support::*;

const ALLOWANCE: u128 = 100_000_000;
/// More than any one of these updates costs.
const ONE_UPDATE: u128 = 10_000_000;

fn world_with_small_allowances() -> World {
    World::with_settings(Settings {
        user_cycles_per_day: Some(ALLOWANCE as u64),
        stranger_cycles_per_day: Some(ALLOWANCE as u64),
        ..Settings::default()
    })
}

/// An update that does nothing.
fn idle_call(caller: Caller) -> Result<(Change,), Refusal> {
    caller.try_update("clear_read", ())
}

/// Makes 100 idle calls, and checks that they stop costing anything at the allowance.
#[track_caller]
fn spend_allowance<'w>(world: &'w World, caller_of: impl Fn(usize) -> Caller<'w>) {
    let spent = world.cycles_spent(&[world.notify], || {
        let refusal = (0..100).map(|n| idle_call(caller_of(n))).last().unwrap().unwrap_err();
        assert!(refusal.message.contains("allowance"), "{refusal:?}");
    });
    assert!(spent.abs_diff(ALLOWANCE) < 2 * ONE_UPDATE, "{spent}");
}

#[test]
fn rule_8_5_ingress_that_cannot_be_decoded_is_turned_away_for_nothing() {
    let world = World::new();
    let shop = world.register("shop");
    let spent = cycles_spent_working(&world, || {
        for (caller, method, arg) in [
            (world.user(1), "mark_read", vec![7; 16 << 10]),
            (world.user(1), "mute", candid("(42)")),
            (world.user(1), "page", candid(r#"("first")"#)),
            (shop, "append", vec![7; 16 << 10]),
        ] {
            let message = caller.update_raw(method, arg).unwrap_err().message;
            assert!(message.contains("not Candid"), "{method}: {message}");
        }
    });
    assert_eq!(spent, 0);
}

#[test]
fn rule_8_5_strangers_share_one_allowance_a_day_and_known_users_are_not_affected() {
    let world = world_with_small_allowances();
    let shop = world.register("shop");
    shop.send(user(1), note("welcome"));
    subscribe(shop, "fans", 2..3);

    spend_allowance(&world, |n| world.user(1000 + n));
    let alert = only_row(world.operator());
    assert_eq!((&*alert.kind, alert.count), ("allowance_spent", 1));
    assert!(alert.body.unwrap().contains("stranger_cycles_per_day"));
    world.upgrade();
    idle_call(world.user(3)).unwrap_err();
    assert_eq!(world.user(3).unread_count(), 0, "queries are still answered");
    for known in [1, 2] {
        world.user(known).mute(mute_kind("like")).unwrap();
    }

    world.jump_to(MIDNIGHT);
    idle_call(world.user(3)).unwrap();
}

#[test]
fn rule_8_5_each_known_user_has_an_allowance_of_their_own() {
    let world = world_with_small_allowances();
    world.register("shop").fan_out(to_users(1..3), note("welcome")).unwrap();

    spend_allowance(&world, |_| world.user(1));
    let alert = only_row(world.operator());
    assert_eq!((&*alert.kind, alert.actors), ("allowance_spent", users([1])));
    world.upgrade();
    idle_call(world.user(1)).unwrap_err();
    for other in [2, 3] {
        idle_call(world.user(other)).unwrap();
    }

    world.jump_to(MIDNIGHT);
    idle_call(world.user(1)).unwrap();
}

#[test]
fn rule_8_5_past_an_allowance_what_is_stored_can_be_erased_but_only_once() {
    let world = world_with_small_allowances();
    let (known, stranger) = (world.user(1), world.user(2));
    world.register("shop").send(user(1), note("welcome"));
    stranger.mute(mute_kind("like")).unwrap();
    spend_allowance(&world, |_| known);
    spend_allowance(&world, |_| stranger);

    for eraser in [known, stranger] {
        eraser.erase_inbox();
        assert_eq!((inbox(eraser), eraser.preferences()), (vec![], Preferences::default()));
        eraser.try_update::<()>("erase_inbox", ()).unwrap_err();
    }
}

#[test]
fn rule_8_5_reading_and_deleting_rows_is_not_counted() {
    let world = world_with_small_allowances();
    let ada = world.user(1);
    send_all(world.register("shop"), user(1), notes(0..30));

    for id in ids(&inbox(ada)) {
        assert_eq!((ada.mark_read(&[id], None).changed, ada.dismiss(&[id], None).changed), (1, 1));
    }
    spend_allowance(&world, |_| ada);
}

#[test]
fn the_metrics_count_users_updates_and_what_they_cost() {
    let world = World::new();
    world.register("shop").send(user(1), note("welcome"));
    let spent = world.cycles_spent(&[world.notify], || {
        world.user(1).mark_all_read(None);
        for n in [1, 2, 3, 4] {
            idle_call(world.user(n)).unwrap();
        }
    });

    let metrics = world.metrics();
    let of = |series: &str| {
        ["known", "stranger"].map(|who| metrics.get(&format!(r#"{series}{{caller="{who}"}}"#)))
    };
    assert_eq!(of("notify_user_updates_total"), [2, 3]);
    let [known, strangers] = of("notify_user_cycles_total");
    assert!((known + strangers).abs_diff(spent) < spent / 10, "{known} and {strangers} of {spent}");
    assert_eq!(metrics.get("notify_stranger_cycles_today"), strangers);
}
