//! Rule 5.7: many operations in one call, each done once.

use crate::support::*;

const DONE: OperationResult = Ok(Submitted { job: None, duplicate: false });
const DUPLICATE: OperationResult = Ok(Submitted { job: None, duplicate: true });

fn append(event: Event) -> Operation {
    Operation::Append { recipient: user(1), event }
}

#[test]
fn rule_5_7_operations_of_every_kind_are_done_in_order() {
    let world = World::new();
    let shop = world.register("shop");
    let topic = || "fans".to_owned();
    let operations = [
        Operation::AddMembers { topic: topic(), members: users(1..4) },
        post("fans", note("to three")),
        Operation::RemoveMembers { topic: topic(), members: users([3]) },
        post("fans", note("to two")),
        Operation::Retract { audience: to_users([2]), subject_ref: "to three".into() },
        append(note("to one")),
        Operation::DeleteTopic { topic: topic() },
        post("fans", note("to none")),
    ];

    let jobs = submit_posts(shop, &operations);
    let tallies: Vec<_> = jobs.into_iter().map(|job| shop.finish(job)).collect();
    assert_eq!(tallies, [3, 2, 0].map(appended));
    assert_eq!(titles(world.user(1)), ["to one", "to two", "to three"]);
    assert_eq!(titles(world.user(2)), ["to two"]);
    assert_eq!(titles(world.user(3)), ["to three"]);
    assert_eq!(shop.submit(&[], Some(&[])), Ok(vec![]));
}

#[test]
fn rule_5_7_it_goes_on_after_invalid_and_any_other_error_is_the_last_answer() {
    let world = World::new();
    let shop = register_rated(&world, "shop", 2, 24);
    let events = [note("a"), note("bad").titled(""), note("b"), note("c"), note("d")];
    let (operations, serials) = (events.map(append), Some(&[1, 2, 3, 4, 5][..]));

    let [a, bad, b, c] = shop.submit(&operations, serials).unwrap().try_into().unwrap();
    assert_eq!([a, b], [DONE, DONE]);
    assert_invalid(bad, "title");
    assert!(matches!(c, Err(Error::RateLimited { .. })));
    assert_eq!(world.operator().rejects().len(), 2);

    world.jump(2 * HOUR);
    let again = shop.submit(&operations, serials).unwrap();
    assert_eq!(again, [DUPLICATE, DUPLICATE, DUPLICATE, DONE, DONE]);
    assert_eq!(titles(world.user(1)), ["d", "c", "b", "a"]);
}

#[test]
fn rule_5_7_past_the_quota_it_takes_away_and_stops_at_the_first_addition() {
    let world = World::new();
    let shop = set_quota(&world, "shop", bytes_a_day(1));
    shop.send(user(1), note("first"));
    let retraction = Operation::Retract { audience: to_users([1]), subject_ref: "first".into() };

    let answers = shop.submit(&[retraction.clone(), append(note("second")), retraction], None);
    let [taken, refused] = answers.unwrap().try_into().unwrap();
    assert_eq!((taken, inbox(world.user(1))), (DONE, vec![]));
    assert_over_quota(refused, "bytes_per_day");
}

#[test]
fn rule_5_7_it_answers_at_most_1000_and_fewer_when_they_are_much_work() {
    let world = World::new();
    let shop = world.register("shop");
    let answers = shop.submit(&vec![append(note("again")); 1001], None).unwrap();
    assert_eq!((answers.len(), only_row(world.user(1)).count), (1000, 1000));

    let to_many = |event| Operation::FanOut { audience: to_users(2..CROWD + 2), event };
    let operations: Vec<_> = notes(0..10).map(to_many).collect();
    let answered = shop.submit(&operations, None).unwrap().len();
    assert!((1..10).contains(&answered), "{answered}");
    assert_eq!(world.metric("notify_rows"), 1 + (answered * CROWD) as u128);
}

#[test]
fn rule_5_7_a_serial_is_a_duplicate_however_long_ago_and_only_for_its_principal() {
    let world = World::new();
    let shop = world.register("shop");
    appoint(&world, "shop", 7..8);
    let submit = |sender: Caller, serial| {
        sender.submit(&[append(note("order"))], Some(&[serial])).unwrap().remove(0)
    };
    assert_eq!(submit(shop, 10), DONE);
    world.upgrade();
    world.advance_in_steps(400 * DAY, 100 * DAY);

    assert_eq!([10, 9, 11].map(|serial| submit(shop, serial)), [DUPLICATE, DUPLICATE, DONE]);
    assert_eq!(submit(world.user(7), 10), DONE);
    assert_eq!(only_row(world.user(1)).count, 3);
}

#[test]
fn rule_5_7_without_serials_a_key_still_makes_a_duplicate() {
    let world = World::new();
    let order = append(note("order").keyed("key"));
    let answers = world.register("shop").submit(&[order.clone(), order], None);
    assert_eq!(answers.unwrap(), [DONE, DUPLICATE]);
}

#[test]
fn rule_5_7_serials_that_do_not_rise_or_are_over_a_day_ahead_make_the_call_invalid() {
    let world = World::new();
    let shop = world.register("shop");
    let operations = [append(note("a")), append(note("b"))];
    let tomorrow = START + nanos(DAY);

    for serials in [&[1][..], &[1, 2, 3], &[2, 1], &[1, 1], &[0, 1], &[1, tomorrow + nanos(SECOND)]]
    {
        assert_invalid(shop.submit(&operations, Some(serials)), "serials");
    }
    assert_eq!(inbox(world.user(1)), []);
    assert_eq!(shop.submit(&operations, Some(&[1, tomorrow])), Ok(vec![DONE, DONE]));
}
