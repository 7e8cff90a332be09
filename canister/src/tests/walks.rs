//! A walk over every inbox, while the directory grows under it.

use candid::Principal;
use notify_types::{Audience, Event, ProducerArgs, Settings};

use super::{Canister, operator, principal};
use crate::api::{jobs, producers, reading, sending};

fn users(numbers: std::ops::Range<u32>) -> Vec<Principal> {
    numbers.map(|n| Principal::from_slice(&n.to_be_bytes())).collect()
}

fn send(canister: &mut Canister, sender: Principal, users: Vec<Principal>) {
    let event = Event { kind: "news".into(), title: "News".into(), ..Event::default() };
    canister
        .call(sender, |call| sending::fan_out(call, Audience::Recipients(users), event))
        .unwrap();
}

#[test]
fn a_purge_misses_no_inbox_while_the_directory_grows_tenfold_through_upgrades() {
    let (mut canister, spammer, shop) =
        (Canister::install(Settings::default()), principal(1), principal(2));
    for args in [ProducerArgs::new("spam", spammer), ProducerArgs::new("shop", shop)] {
        canister.call(operator(), |call| producers::set_producer(call, args)).unwrap();
    }
    send(&mut canister, spammer, users(0..500));
    let purge = canister.call(operator(), |call| jobs::purge_producer(call, "spam".into()));
    let job = purge.unwrap().job.unwrap();

    let mut known = 500;
    while canister.store.jobs.unfinished() > 0 {
        canister.run_jobs(40);
        canister.upgrade();
        send(&mut canister, shop, users(known..known + 100));
        known += 100;
    }
    assert!(known > 5000, "the walk ended at {known} inboxes");
    let tally = canister.call(operator(), |call| jobs::job(call, job)).unwrap().unwrap().tally;
    assert_eq!((tally.retracted, tally.dropped), (500, 0));
    assert!(
        users(0..500).into_iter().all(|user| canister.call(user, reading::unread_count) == Ok(0))
    );
    assert_eq!(canister.store.inboxes.counts().rows, u64::from(known) - 500);
}
