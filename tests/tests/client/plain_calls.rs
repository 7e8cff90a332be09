//! `Client`, for producers that want the answer.

use notify_client::{AppendResult, Error, Outcome, Project};
use notify_tests::{event, user};

use crate::rig::{PRODUCER, Producer, world};

#[test]
fn a_receipt_a_refusal_and_a_failure_are_told_apart() {
    let world = world();
    let producer = Producer::new(&world);
    let append = |kind| {
        let (answer,): (Result<AppendResult, String>,) =
            producer.ask("append", (user(1), event(kind, "s")));
        answer
    };
    let id = append("note").unwrap().unwrap().outcome;
    assert_eq!(id, Outcome::Appended { id: world.user(1).rows()[0].id });
    assert!(matches!(append(""), Ok(Err(Error::Invalid { field, .. })) if field == "kind"));
    world.stop(world.notify);
    assert!(append("note").is_err());
}

#[test]
fn topics_jobs_projects_and_delegates_can_be_reached() {
    let world = world();
    let producer = Producer::new(&world);
    let project = Project {
        id: "p".into(),
        name: "A project".into(),
        admins: vec![user(2)],
        canisters: vec![producer.id],
        billing_link: None,
        status_proxy: None,
    };
    producer.tell("try_other_calls", (PRODUCER, project, user(1), event("post", "s")));

    world.tick_until("the fan-out has arrived", || world.user(1).unread_count() == 1);
    assert_eq!(world.operator().producers(None)[0].delegates, 1);
}
