//! Memory that a release stored must open, whole, in every later one. `examples/write_image.rs`
//! made the images; neither they nor what is expected of them here may change.

mod layout_1;
mod layout_2;

use notify_tests::*;
use notify_types::*;
use pocket_ic::common::rest::BlobCompression;

/// An image, opened by this build a few minutes after it was taken. No timer has run.
fn open(image: &[u8]) -> World {
    let world = World::new();
    world.advance(2 * HOUR + 10 * MINUTE);
    world.stop(world.notify);
    world.pic.set_stable_memory(world.notify, image.to_vec(), BlobCompression::Gzip);
    world.upgrade();
    world.restart(world.notify);
    world
}

fn layout_1() -> World {
    open(include_bytes!("../../images/layout-1.bin.gz"))
}

fn layout_2() -> World {
    open(include_bytes!("../../images/layout-2.bin.gz"))
}

#[test]
fn the_watchdog_remembers() {
    expect_the_store_watched(&layout_1());
    expect_the_store_watched(&layout_2());
}

fn expect_the_store_watched(world: &World) {
    let admin = world.caller(principal("admin"));
    let Runway { project, canisters, dry_at } = admin.runway("shop", "store").unwrap();
    assert_eq!(
        (project.name.as_str(), project.billing_link.as_deref()),
        ("The store", Some("/billing"))
    );
    let [low, closed] = canisters.try_into().unwrap();
    assert!(low.burn_per_day > Some(1_000_000_000_000) && low.dry_at == dry_at && dry_at.is_some());
    assert!(closed.cycles.is_none() && closed.error.is_some());

    world.advance(3 * HOUR);
    let [warning] = admin.rows().try_into().unwrap();
    assert_eq!((warning.subject_ref.as_deref(), warning.count), (Some("store:300"), 1));
}
