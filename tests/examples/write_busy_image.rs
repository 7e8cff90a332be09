//! Writes `images/layout-1-busy.bin.gz` for `tests/scenarios/migration.rs`: so many members, and
//! notes for queued jobs, that migrating them takes many slices. It needs a wasm of layout 1.

use std::ops::Range;

use candid::{Principal, encode_args};
use notify_tests::*;
use notify_types::*;

fn main() -> std::io::Result<()> {
    let [_, module, path] = Vec::from_iter(std::env::args())
        .try_into()
        .expect("usage: write_busy_image LAYOUT_1_WASM FILE");
    let world = World::new();
    let (module, arg) = (std::fs::read(module)?, encode_args(()).unwrap());
    world.pic.reinstall_canister(world.notify, module, arg, Some(operator())).unwrap();
    let shop = world.register("shop");

    send_rows(shop);
    add_idle_members(&world, shop);
    queue_jobs(&world, shop);
    world.save_image(&path)
}

fn members(numbers: Range<u32>) -> Vec<Principal> {
    numbers.map(short_principal).collect()
}

fn subscribe(shop: Caller, topic: &str, numbers: Range<u32>) {
    for chunk in members(numbers).chunks(limits::PRINCIPALS_PER_CALL) {
        shop.add_members(topic, chunk).unwrap();
    }
}

fn send_rows(shop: Caller) {
    let subject_ref = Some("order:1".into());
    shop.send(user(1), Event { subject_ref, ..full_event_without_subject("Sourced") });
    shop.send(user(1), full_event_without_subject("Own"));
    shop.fan_out(Audience::Recipients(users(1..3)), full_event_without_subject("Shared")).unwrap();
}

/// Nothing was ever sent to them. One in a thousand has a mute, as has user 3, who is no member.
fn add_idle_members(world: &World, shop: Caller) {
    subscribe(shop, "idle", 20_000..60_000);
    for muter in members(20_000..60_000).into_iter().step_by(1000).chain([user(3)]) {
        world.caller(muter).mute(Mute { kind: Some("like".into()), ..Mute::default() }).unwrap();
    }
}

/// A post that was retracted from all but 100 fans, and a retraction from a club that all but one
/// have left. The calls share one round, so that no timer has run since.
fn queue_jobs(world: &World, shop: Caller) {
    subscribe(shop, "fans", 0..10_100);
    subscribe(shop, "club", 0..10_000);
    let readers = members(0..10_000).into_iter().step_by(100).collect();
    shop.fan_out(Audience::Recipients(readers), event("post", "old post")).unwrap();

    shop.update_later("fan_out", (Audience::Topic("fans".into()), event("post", "new post")));
    shop.update_later("retract", (Audience::Topic("club".into()), "old post"));
    shop.update_later("retract", (Audience::Recipients(members(0..10_000)), "new post"));
    shop.update_later("remove_members", ("club", members(1..10_000)));
    world.pic.tick();
    // Layout 1 counts its notes among the members.
    let stored = ["notify_jobs_unfinished", "notify_topic_members"].map(|it| world.metric(it));
    assert_eq!(stored, [2, 70_100]);
}
