//! Canisters that pay nothing, and notify as one of them.

use candid::encode_args;

use crate::support::*;

fn readable_on_engine(world: &World) -> Principal {
    let canister = world.install_on_engine("puppet", encode_args(()).unwrap());
    world.pic.set_controllers(canister, Some(operator()), vec![operator(), world.notify]).unwrap();
    canister
}

#[test]
fn a_canister_on_a_cloud_engine_is_never_dry() {
    for world in [World::beside_engine(), World::on_engine()] {
        cloud(&world);
        watch(&world, project("shop", vec![readable_on_engine(&world)]));
        world.advance(5 * HOUR);
        let seen = canisters_of(&world, "shop").remove(0);
        assert!(seen.sampled_at > Some(world.now() - nanos(HOUR)), "{seen:?}");
        assert_eq!((seen.cycles, seen.burn_per_day, seen.dry_at), (Some(0), Some(0), None));
        assert_eq!((world.user(1).rows(), world.operator().rows()), (vec![], vec![]));
    }
}

#[test]
fn on_an_engine_notify_still_warns_of_canisters_outside_it() {
    let world = World::on_engine();
    cloud(&world);
    let proxy = Proxy::install(&world);
    proxy.report(Proxy::CYCLES, 20);
    watch(&world, proxy.project("shop", 0..100));
    assert_eq!(subjects(world.user(1)), ["shop:30"]);
}

#[test]
fn on_an_engine_notify_gives_up_on_a_step_that_keeps_trapping() {
    let world = World::on_engine();
    let cloud = cloud(&world);
    world.user(3).mute(Mute { kind: Some("BAD INBOX".into()), ..Mute::default() }).unwrap();
    cloud.add_members("all", &users(0..200)).unwrap();
    world.damage(&[b"BAD INBOX"], 0..1);
    let job = cloud.fan_out(Audience::Topic("all".into()), event("post", "1")).unwrap().job;
    let tally = cloud.finish(job.unwrap());
    assert_eq!((tally.appended, tally.dropped), (199, 1));
}
