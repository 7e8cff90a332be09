use notify_tests::*;
use notify_types::*;

use crate::layout_2;

#[test]
fn merged_rows_open() {
    let world = layout_2();
    let (shop, reader) = (world.caller(owner("shop")), world.user(30));
    let [row] = reader.rows().try_into().unwrap();
    assert_eq!((&*row.title, row.level, row.count, row.earlier), ("fleeting", Level::Urgent, 4, 3));
    let [shared, long, own] = reader.earlier(row.id).try_into().unwrap();
    assert_eq!([&*shared.title, &long.title, &own.title], ["shared", "long", "own"]);
    assert_eq!((long.body, own.actor), (Some("x".repeat(2000)), Some(user(7))));

    let like = Event {
        actor: Some(user(100)),
        tally_body: Some("{actors} people".into()),
        ..event("like", "post:1")
    };
    shop.send(user(32), like);
    let [likes] = world.user(32).rows().try_into().unwrap();
    assert_eq!((likes.body.as_deref(), likes.count), (Some("30 people"), 31));
    assert_eq!(world.user(33).page(PageArgs::default()).missed, 3);

    world.jump(DAY);
    assert_eq!(reader.rows()[0].title, "shared");
}

#[test]
fn settings_quotas_and_allowances_open() {
    let world = layout_2();
    let settings = world.operator().settings();
    assert_eq!((settings.capacity_bytes, settings.stranger_places), (Some(1 << 30), Some(500)));
    let allowances = (settings.user_cycles_per_day, settings.stranger_cycles_per_day);
    assert_eq!(allowances, (Some(100_000_000), Some(1 << 35)));

    let [_blog, _cron, hog, _shop] = world.operator().producers(None).try_into().unwrap();
    assert_eq!(hog.quota, Quota { bytes_per_day: Some(1), cycles_per_day: Some(1 << 40) });
    assert!(hog.used_today.bytes > 4096 && hog.used_today.cycles > 5_000_000);
    let refusal = world.caller(hog.owner).append(user(40), event("log", "run:2"));
    assert!(matches!(refusal, Err(Error::RateLimited { quota: Some(_), .. })));
    let alerts = world.caller(principal("on call")).rows();
    assert!(alerts.iter().any(|row| row.kind == "producer_over_quota" && row.count == 1));

    let refusal = world.user(40).try_update::<(Change,)>("clear_read", ()).unwrap_err();
    assert!(refusal.message.contains("allowance"));
    assert!(world.metric("notify_stranger_cycles_today") > 5_000_000);
}

#[test]
fn delegations_and_serials_open() {
    let world = layout_2();
    let [delegate, invited, dropped] =
        ["delegate", "invited", "dropped"].map(|name| world.caller(principal(name)));
    let submit = |serial| {
        let operation = Operation::DeleteTopic { topic: "none".into() };
        delegate.submit(&[operation], Some(&[serial])).unwrap().remove(0).unwrap().duplicate
    };
    assert_eq!([77, 78].map(submit), [true, false]);

    let send = (user(60), event("hello", "site"));
    for outsider in [invited, dropped] {
        outsider.try_update::<(AppendResult,)>("append", send.clone()).unwrap_err();
    }
    dropped.accept_delegation("blog").unwrap_err();
    invited.accept_delegation("shop").unwrap();
    invited.add_row(send.0, send.1);
}

#[test]
fn jobs_and_walks_that_were_waiting_get_done() {
    let world = layout_2();
    world.tick_until("the jobs are done, and their notes and sets reclaimed", || {
        let left = ["notify_jobs_unfinished", "notify_job_notes", "notify_topic_members"];
        left.map(|series| world.metric(series)) == [0, 0, 181]
    });
    // Purged; retracted from and not; a leaver and a member of a deleted topic.
    assert_eq!([20, 200, 201, 400, 401].map(|n| world.user(n).rows().len()), [0, 0, 1, 0, 0]);
    assert_eq!(world.user(50).preferences(), world.user(51).preferences());
    assert_eq!(world.user(6).preferences().mutes.len(), 1);
}
