//! The terminal part. Each scene checks what it claims, so the story cannot drift from the product.

use notify_tests::{DAY, MINUTE, World, user};
use notify_types::Outcome;

use crate::{market, terminal};

pub fn play() {
    let world = World::new();
    let shop = world.register(market::PRODUCER);
    let creator = world.user(0);
    let send = |event| shop.send(creator.principal, event).outcome;
    let scene = |day, story| terminal::scene(&world, creator, day, story);
    println!("notify is installed, with a marketplace as its producer. A creator's week:\n");

    send(market::export_finished());
    scene("Monday", "An export finishes.");

    world.jump(DAY);
    for buyer in 1..=12 {
        world.jump(MINUTE);
        send(market::claim(user(buyer)));
    }
    let claims = creator.rows().remove(0);
    assert_eq!(claims.count, 12);
    scene("Tuesday", "Twelve collectors claim a drop. That is one row.");

    world.jump(DAY);
    let [.., sixth] = market::vendor_news().map(send);
    assert!(matches!(sixth, Outcome::Coalesced { .. }));
    scene("Wednesday", "One vendor sends six kinds of news. It gets five rows: the sixth folds.");

    world.jump(DAY);
    creator.mark_read(&[claims.id], Some(claims.created_at));
    assert!(matches!(send(market::claim(user(13))), Outcome::Appended { .. }));
    scene("Thursday", "Reading the claims closes their tally. The next claim starts a new row.");

    world.jump(DAY);
    let before = creator.rows();
    world.upgrade();
    assert_eq!(creator.rows(), before);
    scene("Friday", "The canister is upgraded. Nothing is lost.");

    world.jump(DAY);
    send(market::payout());
    creator.mark_all_read(Some(before[0].created_at));
    assert_eq!(creator.unread_count(), 1);
    scene("Saturday", "The creator marks all read, just as a payout arrives. It stays unread.");

    world.advance_in_steps(7 * DAY, DAY);
    assert_eq!(creator.rows().len(), 1);
    scene("A week later", "The read rows are gone.");
}
