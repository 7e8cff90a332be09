//! The example producer in Motoko and notify, driven as people would use them.

use candid::utils::ArgumentEncoder;
use candid::{CandidType, Nat, Principal, encode_one};
use notify_client::ProducerArgs;
use notify_tests::{SECOND, World, user};
use pocket_ic::update_candid_as;
use serde::Deserialize;

const SELLER: usize = 1;

#[derive(CandidType, Deserialize, Debug, PartialEq)]
enum Answer<T> {
    #[serde(rename = "ok")]
    Done(T),
    #[serde(rename = "err")]
    Refused(String),
}

struct Auction {
    world: World,
    id: Principal,
}

impl Auction {
    fn call<T>(&self, caller: usize, method: &str, args: impl ArgumentEncoder) -> Answer<T>
    where
        T: CandidType + for<'a> Deserialize<'a>,
    {
        let (answer,) =
            update_candid_as(&self.world.pic, self.id, user(caller), method, args).unwrap();
        self.world.advance(SECOND);
        answer
    }

    fn titles(&self, reader: usize) -> Vec<String> {
        self.world.user(reader).rows().into_iter().map(|row| row.title).collect()
    }
}

#[test]
fn the_seller_the_outbid_and_the_winner_each_hear_their_own_news() {
    let world = World::new();
    let id = world.install("auction", encode_one(world.notify).unwrap());
    world.register_with(ProducerArgs::new("auction", id));
    let (auction, lot) = (Auction { world, id }, Nat::from(0_u8));
    assert_eq!(auction.call(SELLER, "offer", ("a clock",)), Answer::Done(lot.clone()));

    let bid = |bidder, amount: u8| auction.call::<()>(bidder, "bid", (&lot, Nat::from(amount)));
    for (bidder, amount) in [(2, 10), (3, 20), (3, 30)] {
        assert_eq!(bid(bidder, amount), Answer::Done(()));
    }
    assert_eq!(bid(2, 30), Answer::Refused("the bid is too low".into()));
    assert_eq!(auction.titles(SELLER), ["A bid of 30 on a clock"]);
    assert_eq!(auction.world.user(SELLER).rows()[0].body.as_deref(), Some("3 bids so far"));
    assert_eq!(auction.titles(2), ["You were outbid on a clock"]);
    assert!(auction.titles(3).is_empty());

    assert_eq!(auction.call(SELLER, "close", (&lot,)), Answer::Done(()));
    assert_eq!(auction.titles(2), ["Sold: a clock"]);
    assert_eq!(auction.titles(3), ["You won a clock"]);
}
