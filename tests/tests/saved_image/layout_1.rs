use notify_tests::*;
use notify_types::*;

use crate::layout_1;

fn kinds(caller: Caller) -> Vec<String> {
    caller.rows().into_iter().map(|row| row.kind).collect()
}

#[test]
fn rows_of_every_kind_open() {
    let world = layout_1();
    let [post, claim, royalty, export] = world.user(1).rows().try_into().unwrap();
    assert_eq!((post.count, &post.actors), (2, &users([8, 7])));
    assert_eq!((claim.body.as_deref(), &claim.actors), (Some("2 claims"), &users([8, 7])));
    assert!(royalty.read_at.is_some_and(|at| at > START) && claim.first_at < claim.created_at);
    let expected = Notification {
        producer: "shop".into(),
        kind: "export".into(),
        subject_ref: Some("export:1".into()),
        title: "export on export:1".into(),
        body: Some("Größe: 12 MB\n✓".into()),
        link: Some("https://example.com/exports/1".into()),
        level: Level::Urgent,
        actors: Vec::new(),
        data: vec![("format".into(), "csv".into())],
        count: 1,
        mixed: false,
        read_at: None,
        ..export
    };
    assert_eq!(export, expected);
    assert_eq!((kinds(world.user(2)), world.user(1).unread_count()), (vec!["post".into()], 3));
    assert!(world.user(3).rows()[0].mixed);
    let bodies: Vec<_> = world.user(4).rows().into_iter().map(|row| row.body).collect();
    assert_eq!(bodies, vec![Some("x".repeat(4096)); 20]);

    let shop = world.caller(owner("shop"));
    let crowd = shop.members("crowd", None);
    assert_eq!(crowd.len(), 80);
    assert!(crowd.into_iter().all(|member| kinds(world.caller(member)) == ["welcome"]));

    let coalesced = shop.send(user(1), event("claim", "vendor:1")).outcome;
    assert_eq!(coalesced, Outcome::Coalesced { id: claim.id, count: 3 });
    assert!(shop.add_row(user(1), event("new", "new:1")) > post.id);
}

#[test]
fn settings_producers_preferences_and_keys_open() {
    let world = layout_1();
    let window = |start: &str, end: &str, zone: &str| {
        Some(QuietHours { start: start.into(), end: end.into(), zone: zone.into() })
    };
    let settings = Settings {
        operators: Some(vec![operator(), principal("deputy")]),
        alert_recipients: Some(vec![principal("on call")]),
        max_rows: Some(20),
        read_retention_days: Some(5),
        default_quiet_hours: window("03:00", "04:00", "UTC"),
        runway_thresholds_days: Some(vec![300, 2]),
        ..World::new().operator().settings()
    };
    assert_eq!(world.caller(principal("deputy")).settings(), settings);

    let [cron, shop] = world.operator().producers(None).try_into().unwrap();
    assert_eq!((cron.rate, cron.delivered, cron.suppressed), (Rate { burst: 1, per_day: 1 }, 1, 1));
    assert_eq!(
        (shop.level_cap, shop.delegates, shop.default_recipients),
        (Level::Urgent, 1, users([1, 2]))
    );
    let [reject] = world.operator().rejects().try_into().unwrap();
    assert_eq!(
        (reject.caller, reject.reason.as_str(), reject.count),
        (cron.owner, "rate limited", 1)
    );
    let refusal = world.caller(cron.owner).append(user(9), event("backup", "night:3"));
    assert!(matches!(refusal, Err(Error::RateLimited { suppressed: 2, .. })));
    assert!(kinds(world.caller(principal("on call"))).contains(&"producer_rate_limited".into()));

    assert_eq!(world.user(5).preferences().quiet_hours, window("14:00", "18:00", "Europe/Berlin"));
    let muted = Event { actor: Some(user(7)), ..event("claim", "vendor:9") };
    let delegate = world.caller(principal("delegate"));
    assert_eq!(world.metric("notify_unaddressed_principals"), 1);
    assert_eq!(delegate.send(user(6), muted).outcome, Outcome::Muted {});

    let keyed = |key: &str| Event { idempotency_key: Some(key.into()), ..event("again", "again") };
    assert_eq!(delegate.send(user(1), keyed("export 1")).outcome, Outcome::Duplicate {});
    let finished = delegate.fan_out(Audience::Default, keyed("welcome")).unwrap().job.unwrap();
    assert_eq!(
        delegate.job(finished).map(|job| (job.finished, job.tally.appended)),
        Some((true, 80))
    );
}

#[test]
fn work_that_was_waiting_gets_done() {
    let world = layout_1();
    world.tick_until("the jobs are done", || world.metric("notify_jobs_unfinished") == 0);
    let posts = (10..15).map(|n| world.user(n).rows().len());
    assert_eq!(posts.collect::<Vec<_>>(), [1, 1, 0, 0, 0]);
    world
        .tick_until("only live topics have members", || world.metric("notify_topic_members") == 83);

    assert_eq!(world.user(5).unread_count(), 0);
    world.advance(3 * HOUR);
    assert_eq!(kinds(world.user(5)), ["held"]);

    let texts = world.metric("notify_stored_texts");
    world.advance(12 * HOUR);
    assert_eq!(
        world.metric("notify_stored_texts"),
        texts - 1,
        "the dismissed row's text is purged"
    );
    world.advance_in_steps(7 * DAY, 6 * HOUR);
    assert_eq!(kinds(world.user(1)), ["post", "claim"]);
    assert_eq!((world.metric("notify_chores"), world.metric("notify_idempotency_keys")), (0, 0));
}
