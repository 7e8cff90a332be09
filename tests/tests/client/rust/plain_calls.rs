//! `Client`, for producers that want the answer.

use candid::{Principal, encode_args};
use notify_client::{ProducerArgs, Project};
use notify_tests::{DAY, World, event, operator, user};
use pocket_ic::{RejectCode, update_candid_as};

use crate::rig::{Build, Options, PRODUCER, Producer, assert_arrived, numbered, world};

#[test]
fn topics_jobs_projects_and_delegates_can_be_reached() {
    let world = world();
    let producer = Producer::new(&world, Build::Rust);
    let project = Project {
        id: "p".into(),
        name: "A project".into(),
        admins: vec![user(2)],
        canisters: vec![producer.id],
        billing_link: None,
        status_proxy: None,
        reserve: None,
    };
    producer.tell("try_other_calls", (PRODUCER, project, user(1), event("post", "s")));

    world.tick_until("the fan-out has arrived", || world.user(1).unread_count() == 1);
}

#[test]
fn an_invitation_can_be_accepted() {
    let world = world();
    let producer = Producer::unregistered(&world, Build::Rust, world.notify, Options::default());
    let accept = || producer.ask::<(bool,)>("accept_delegation", (PRODUCER,)).0;
    let owner = world.register(PRODUCER);
    assert!(!accept());
    owner.add_delegates(&[producer.id]).unwrap();
    assert!(accept());

    producer.send(numbered(0..1));
    producer.drain();
    assert_arrived(&world, 0..1);
}

/// The reject code, if any, of a call with an unbounded wait from `puppet` to notify.
fn refusal(world: &World, puppet: Principal) -> Option<u32> {
    let call = (world.notify, "append", encode_args((user(1), event("claim", "a"))).unwrap());
    let (answer,): (Result<Vec<u8>, (u32, String)>,) =
        update_candid_as(&world.pic, puppet, operator(), "relay", call).unwrap();
    answer.err().map(|(code, _)| code)
}

#[test]
fn a_plain_call_reaches_notify_only_from_its_own_side() {
    for (world, notify_is_inside) in [(World::on_engine(), true), (World::beside_engine(), false)] {
        let inside = world.install_on_engine("puppet", encode_args(()).unwrap());
        let outside = world.install_puppet();
        let (near, far) = if notify_is_inside { (inside, outside) } else { (outside, inside) };
        world.register_with(ProducerArgs::new("near", near));
        world.register_with(ProducerArgs::new("far", far));
        world.advance(DAY);

        assert_eq!(refusal(&world, far), Some(RejectCode::SysFatal as u32));
        assert_eq!(refusal(&world, near), None);
        assert_eq!(world.user(1).unread_count(), 1);
        assert_eq!(world.pic.cycle_balance(world.notify) == 0, notify_is_inside);
    }
}
