//! The records of refusals, and ingress that is turned away before it costs anything.

use candid::{Principal, encode_args};

use crate::support::*;

fn untitled() -> Event {
    note("s").titled("")
}

fn rejects_of(world: &World, caller: Principal) -> Vec<Reject> {
    world.operator().rejects().into_iter().filter(|reject| reject.caller == caller).collect()
}

#[test]
fn rejects_counts_each_caller_and_reason_across_an_upgrade() {
    let world = World::new();
    let shop = register_rated(&world, "shop", 1, 1);
    let stranger = world.through(world.install_puppet());
    stranger.append(user(1), note("a")).unwrap_err();
    shop.append(user(1), untitled()).unwrap_err();
    shop.append_batch(batch(user(1), notes(0..4))).unwrap();
    world.upgrade();
    world.jump(MINUTE);
    shop.fan_out(to_users([1]), untitled()).unwrap_err();

    let mut own = rejects_of(&world, shop.principal);
    own.sort_by_key(|reject| reject.count);
    assert_eq!(own.iter().map(|reject| reject.count).collect::<Vec<_>>(), [2, 3]);
    assert!(own[0].reason.contains("title") && own[0].last_at >= START + nanos(MINUTE));
    assert!(own[1].reason.contains("rate") && own[1].last_at < START + nanos(MINUTE));
    assert_eq!(rejects_of(&world, stranger.principal)[0].count, 1);
}

#[test]
fn rejects_never_holds_an_events_text() {
    let world = World::new();
    let shop = world.register("shop");
    let secret = || event("SECRET", "SECRET").saying("SECRET").keyed("SECRET");
    let too_long = "SECRET".repeat(400);
    let refused = [
        secret().linking("SECRET:SECRET"),
        secret().keyed(&too_long),
        secret().carrying(pairs(&[("SECRET", &too_long)])),
        Event { kind: "SECRET\n".into(), ..secret() },
        Event { subject_ref: Some(too_long.clone()), ..secret() },
    ];
    assert!(shop.append_batch(batch(user(1), refused)).unwrap().iter().all(Result::is_err));

    let rejects = world.operator().rejects();
    assert_eq!(rejects.len(), 5);
    assert!(!format!("{rejects:?}").contains("SECRET"), "{rejects:?}");
}

#[test]
fn rejects_keeps_the_last_1000_and_strangers_cannot_push_producers_out() {
    let world = World::new();
    world.register("shop");
    appoint(&world, "shop", 0..1010);
    let refuse = |numbers| {
        let calls = users(numbers).into_iter().map(|sender| (sender, (user(1), untitled())));
        call_at_once::<_, AppendResult>(&world, "append", calls);
        world.jump(SECOND);
    };
    refuse(0..10);
    refuse(10..1010);

    let before = world.operator().rejects();
    assert_eq!(before.len(), 1000);
    assert!(before.iter().all(|reject| !users(0..10).contains(&reject.caller)));

    for _ in 0..3 {
        world.through(world.install_puppet()).append(user(1), note("spam")).unwrap_err();
    }
    assert_eq!(world.operator().rejects(), before);
}

#[test]
fn ingress_that_is_turned_away_gets_the_same_reason_costs_nothing_and_leaves_no_record() {
    let world = World::new();
    let stranger = world.through(world.install_puppet());
    let Err(Error::Unauthorized { reason }) = stranger.append(user(1), note("spam")) else {
        panic!("a stranger got through")
    };
    let before = world.operator().rejects();

    let arg = encode_args((user(1), note("spam"))).unwrap();
    let balance = world.pic.cycle_balance(world.notify);
    let refusal = world.pic.submit_call(world.notify, stranger.principal, "append", arg);
    assert!(refusal.unwrap_err().reject_message.contains(&reason));
    assert_eq!(world.pic.cycle_balance(world.notify), balance);
    assert_eq!(world.operator().rejects(), before);
}

#[test]
fn ingress_larger_than_its_method_could_need_is_turned_away() {
    let world = World::new();
    let ballast = vec![0u8; 100_000];
    for (method, arg) in [
        ("mark_read", encode_args((Vec::<u64>::new(), None::<u64>, &ballast))),
        ("mute", encode_args((mute_kind("like"), &ballast))),
        ("clear_read", encode_args((&ballast,))),
        ("unread_count", encode_args((&ballast,))),
        ("http_request", encode_args((get("/"), &ballast))),
    ] {
        let answer = world.pic.submit_call(world.notify, user(1), method, arg.unwrap());
        assert!(answer.is_err(), "{method} let 100 kB in");
    }
}
