//! Rule 7: each limit, at the limit and one past it. The settings' limits are in `settings`.

use candid::{Principal, encode_args};

use crate::support::*;

/// Text of exactly `bytes` bytes and fewer characters, since limits count bytes.
fn text(bytes: usize) -> String {
    "é".repeat(bytes / 2) + &"x".repeat(bytes % 2)
}

fn canisters(count: usize) -> Vec<Principal> {
    let id = |n: usize| [&(0xffff_0000 + n as u64).to_be_bytes()[..], &[1, 1]].concat();
    (0..count).map(|n| Principal::from_slice(&id(n))).collect()
}

#[track_caller]
fn assert_limit<T: std::fmt::Debug>(limit: usize, call: impl Fn(usize) -> Result<T, Error>) {
    assert_past_limit(call(limit + 1), limit);
    call(limit).unwrap();
}

#[test]
fn rule_7_names_are_1_byte_to_their_limit_with_no_control_characters() {
    let world = World::new();
    let (shop, ada, operator) = (world.register("shop"), world.user(1), world.operator());
    let append = |event| shop.append(user(1), event).map(drop);
    let site = || project("site", vec![world.notify]);
    let mute = |mute| ada.mute(mute);
    let unset = Mute::default;

    type Call<'a> = &'a dyn Fn(String) -> Done;
    let calls: [(&str, usize, Call); 16] = [
        ("kind", 64, &|kind| append(Event { kind, ..note("s") })),
        ("subject_ref", 128, &|subject| append(event("kind", &subject))),
        ("idempotency_key", 128, &|key| append(note("s").keyed(&key))),
        ("subject_ref", 128, &|subject| shop.retract(to_users([1]), &subject).map(drop)),
        ("topic", 128, &|topic| shop.fan_out(to_topic(&topic), note("s")).map(drop)),
        ("topic", 128, &|topic| shop.retract(to_topic(&topic), "s").map(drop)),
        ("topic", 128, &|topic| shop.add_members(&topic, &users([2])).map(drop)),
        ("topic", 128, &|topic| shop.remove_members(&topic, &users([2])).map(drop)),
        ("topic", 128, &|topic| shop.delete_topic(&topic)),
        ("name", 64, &|name| operator.set_producer(producer_args(&name))),
        ("id", 64, &|id| shop.watch_project(Project { id, ..site() })),
        ("name", 128, &|name| shop.watch_project(Project { name, ..site() })),
        ("producer", 64, &|name| mute(Mute { producer: Some(name), ..unset() })),
        ("kind", 64, &|kind| mute(mute_kind(&kind))),
        ("subject_ref", 128, &|subject| mute(Mute { subject_ref: Some(subject), ..unset() })),
        ("kind", 64, &|kind| shop.fan_out(to_users([2]), Event { kind, ..note("s") }).map(drop)),
    ];
    for (place, (field, limit, call)) in calls.into_iter().enumerate() {
        assert_names_limit(&assert_invalid(call(text(limit + 1)), field), limit);
        for bad in ["a\nb", "a\0", "\x1b[0ma", "a\u{85}"] {
            assert_invalid(call(bad.into()), field);
        }
        // An event's optional fields count as absent when they are empty.
        if ![1, 2].contains(&place) {
            assert_invalid(call(String::new()), field);
        }
        assert_eq!((call(text(1)), call(text(limit))), (Ok(()), Ok(())), "{field}");
    }
}

#[test]
fn rule_7_a_title_and_the_bodies_are_cut_only_past_their_limits() {
    let world = World::new();
    let shop = world.register("shop");
    let sized = |title, body, tally| {
        note("s").titled(&text(title)).saying(&text(body)).tallying(&text(tally))
    };
    assert!(!shop.send(user(1), sized(256, 4096, 4096)).truncated);
    let row = only_row(world.user(1));
    assert_eq!((row.title, row.body), (text(256), Some(text(4096))));

    for past in [sized(257, 4096, 4096), sized(256, 4097, 4096), sized(256, 4096, 4097)] {
        assert!(shop.send(user(1), past).truncated);
    }
    // A script may pipe in a whole log.
    assert!(shop.send(user(1), sized(256, 1 << 20, 1)).truncated);
}

#[test]
fn rule_7_links_and_data() {
    let world = World::new();
    let shop = world.register("shop");
    let link = |bytes: usize| format!("/{}", text(bytes - 1));
    let with_data = |data| shop.append(user(1), note("s").carrying(data));

    assert_limit(2048, |bytes| shop.append(user(1), note("s").linking(&link(bytes))));
    assert_limit(2048, |bytes| {
        let billing_link = Some(link(bytes));
        shop.watch_project(Project { billing_link, ..project("site", vec![world.notify]) })
    });
    assert_limit(16, |count| with_data((0..count).map(|n| (n.to_string(), text(1))).collect()));
    assert_limit(2048, |bytes| {
        with_data(vec![(text(1000), text(1)), (text(2), text(bytes - 1003))])
    });
}

#[test]
fn rule_7_a_batch_is_1000_items_in_a_message_of_2_mib() {
    let world = World::new();
    let shop = world.register("shop");
    let items = |count| {
        let event = note("s").saying(&text(2040));
        users(0..count).into_iter().flat_map(|to| batch(to, [event.clone()])).collect::<Vec<_>>()
    };
    let bytes = encode_args((items(1000),)).unwrap().len();
    assert!((2_080_000..limits::MESSAGE_BYTES).contains(&bytes), "{bytes}");

    assert_limit(1000, |count| shop.append_batch(items(count)));
    assert_eq!(world.metric("notify_rows"), 1000);
}

#[test]
fn rule_7_a_call_names_10_000_principals_and_a_set_has_no_limit() {
    let world = World::new();
    let shop = world.register("shop");
    assert_limit(10_000, |count| shop.fan_out(to_users(0..count), note("news")));
    assert_eq!(world.metric("notify_rows"), 10_000);
    assert_limit(10_000, |count| shop.retract(to_users(0..count), "news"));
    assert_eq!(world.metric("notify_rows"), 0);

    shop.add_members("fans", &users([20_000])).unwrap();
    assert_limit(10_000, |count| shop.add_members("fans", &users(0..count)));
    assert_eq!(world.metric("notify_topic_members"), 10_001);
    assert_limit(10_000, |count| shop.remove_members("fans", &users(0..count)));

    shop.add_delegates(&users([20_000])).unwrap();
    assert_limit(10_000, |count| shop.add_delegates(&users(0..count)));
    for last in [9999, 20_000] {
        world.user(last).accept_delegation("shop").unwrap();
    }
    assert_limit(10_000, |count| shop.remove_delegates(&users(0..count)));
}

#[test]
fn rule_7_a_call_names_1000_ids() {
    let world = World::new();
    let ada = world.user(1);
    let id = world.register("shop").add_row(user(1), note("s"));
    for method in ["mark_read", "dismiss"] {
        let call = |count| ada.try_update::<(Change,)>(method, (vec![id; count], None::<u64>));
        assert_names_limit(&call(1001).unwrap_err().message, 1000);
        assert_eq!(call(1000).unwrap().0.changed, 1);
    }
}

#[test]
fn rule_7_a_user_has_100_mutes() {
    let world = World::new();
    let ada = world.user(1);
    let longest = |n: usize| Mute {
        producer: Some(text(64)),
        kind: Some(text(64)),
        subject_ref: Some(text(128)),
        actor: Some(user(n)),
    };
    let calls = (0..100).map(|n| (user(1), (longest(n),)));
    assert!(call_at_once::<_, Done>(&world, "mute", calls).iter().all(Result::is_ok));

    assert_past_limit(ada.mute(longest(100)), 100);
    ada.mute(longest(0)).unwrap();
    ada.unmute(longest(0)).unwrap();
    ada.mute(longest(100)).unwrap();
    assert_eq!(ada.preferences().mutes.len(), 100);
}

#[test]
fn rule_7_a_producer_has_10_000_unfinished_jobs_and_room_for_retractions() {
    let world = World::new();
    let (shop, blog) = (world.register("shop"), world.register("blog"));
    subscribe(shop, "fans", 0..20_000);
    let posts = vec![post("fans", note("news")); 1000];

    let mut answers = (0..30).flat_map(|_| shop.submit(&posts, None).unwrap());
    assert_past_limit(answers.find(Result::is_err).expect("a refusal"), 10_000);
    // A job or so finishes in each round.
    assert!((9995..=10_000).contains(&world.metric("notify_jobs_unfinished")));

    let retraction = Operation::Retract { audience: to_topic("fans"), subject_ref: "news".into() };
    let answers = shop.submit(&vec![retraction; 100], None).unwrap();
    assert!(answers.len() == 100 && answers.iter().all(Result::is_ok));
    subscribe(blog, "fans", 0..101);
    assert_eq!(blog.finish(publish(blog, "fans", note("has its own 10,000"))), appended(101));
}

#[test]
fn rule_7_a_projects_lists_and_a_producers_settings() {
    let world = World::new();
    let shop = world.register("shop");
    let set = |args| world.operator().set_producer(args);
    let rated =
        |burst, per_day| ProducerArgs { rate: Some(Rate { burst, per_day }), ..producer_args("a") };

    assert_limit(100, |count| shop.watch_project(project("site", canisters(count))));
    assert_invalid(shop.watch_project(project("site", vec![])), "canisters");
    assert_limit(100, |count| {
        shop.watch_project(Project { admins: users(0..count), ..project("site", canisters(1)) })
    });
    assert_limit(100, |count| {
        set(ProducerArgs { default_recipients: Some(users(0..count)), ..producer_args("a") })
    });
    assert_invalid(set(rated(0, 1)), "burst");
    assert_invalid(set(rated(1, 0)), "per_day");
    set(rated(1, 1)).unwrap();
}
