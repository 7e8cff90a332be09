//! Stable memory that is damaged, of a later layout, or not notify's at all.

use candid::{Principal, encode_args};
use pocket_ic::RejectCode;

use crate::support::*;

const PAGE: usize = 65_536;

#[test]
fn rules_5_2_and_5_3_a_recipient_whose_delivery_always_traps_blocks_no_one() {
    let world = World::new();
    let (shop, blog) = (world.register("shop"), world.register("blog"));
    let mut members = users(0..300);
    members.sort();
    shop.add_members("fans", &members).unwrap();
    subscribe(blog, "fans", 300..310);
    let damaged = [0, 150, 151, 299].map(|place| members[place]);
    for member in damaged {
        world.caller(member).mute(mute_kind("POISON")).unwrap();
    }
    world.damage(&[b"POISON"], 0..6);

    let to_list = (Audience::Recipients(members[1..].to_vec()), note("atomic"));
    let refusal = shop.try_update::<(DeliveryResult,)>("fan_out", to_list).unwrap_err();
    assert_eq!((refusal.code, world.metric("notify_rows")), (RejectCode::CanisterError, 0));

    let job = publish(shop, "fans", note("news"));
    assert_eq!(blog.finish(publish(blog, "fans", note("blog news"))), appended(10));
    assert_eq!(shop.finish(job), Tally { dropped: 4, ..appended(296) });
    for member in [1, 149, 152, 298].map(|place| members[place]) {
        assert_eq!(only_row(world.caller(member)).count, 1);
    }

    // Erasure gives its owner a way out.
    world.caller(damaged[0]).erase_inbox();
    shop.add_row(damaged[0], note("mended"));
}

#[test]
fn rule_3_1_an_inbox_whose_purge_always_traps_blocks_no_other() {
    let world = World::new();
    let shop = world.register("shop");
    let (expiry, marked) = (START + nanos(HOUR), START + nanos(HOUR) + 123_456_789);
    send_to_each(shop, 0..20, &note("offer").expiring(expiry));
    shop.send(user(20), note("offer").expiring(marked));
    send_to_each(shop, 21..40, &note("offer").expiring(expiry));
    // All of the row's index entry that follows its expiry (docs/storage.md).
    world.damage(&[&marked.to_le_bytes()], 8..32);

    world.advance(18 * HOUR);
    world.tick_until("the other inboxes are purged", || world.metric("notify_rows") == 1);
    assert_ne!(world.metric("notify_stalls_total"), 0);

    shop.send(user(1), note("later").expiring(world.now() + nanos(HOUR)));
    world.advance(DAY + HOUR);
    assert_eq!(world.metric("notify_rows"), 1);
}

fn one_page(start: &[u8]) -> Vec<u8> {
    [start, &vec![0; PAGE - start.len()]].concat()
}

/// A MemoryManager with one bucket of one page, which is memory 0 and begins with `start`.
fn managed(start: &[u8]) -> Vec<u8> {
    const SIZES: usize = 40;
    const BUCKETS: usize = 2080;
    let mut header = one_page(b"MGR\x01\x01\0\x01\0");
    header[SIZES] = 1;
    header[BUCKETS + 1..BUCKETS + 32_768].fill(0xff);
    [header, one_page(start)].concat()
}

/// Upgrades `canister` to notify, which must refuse its memory and leave it be. Returns why.
fn assert_refused(world: &World, canister: Principal, memory: &[u8]) -> String {
    world.set_stable_memory(canister, memory);
    let arg = encode_args(()).unwrap();
    let upgrade = world.pic.upgrade_canister(canister, wasm("notify"), arg, Some(operator()));
    let reason = upgrade.unwrap_err().reject_message;
    assert!(world.pic.get_stable_memory(canister) == memory, "the memory was changed");
    reason
}

#[test]
fn memory_that_is_not_notifys_is_refused_and_unchanged() {
    let world = World::new();
    let other_app = world.install_puppet();

    for memory in [
        one_page(b"DIDL what another app saved before its upgrade"),
        one_page(b"BTR\x02"),
        managed(b"BTR\x02"),
    ] {
        let reason = assert_refused(&world, other_app, &memory);
        assert!(reason.contains("not notify's"), "{reason}");
    }
    assert_eq!(world.burn(other_app, 1), 1, "the other app still runs");
}

#[test]
fn memory_of_a_later_layout_is_refused_and_unchanged() {
    let world = World::new();
    let reason = assert_refused(&world, world.notify, &managed(b"NOTIFY\0\0\x03\0\0\0"));
    assert!(reason.contains("layout 3"), "{reason}");
}
