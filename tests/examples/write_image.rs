//! Writes a gzipped image of stable memory that holds every kind of stored thing, for
//! `tests/saved_image/`. A released image is never written again.

use candid::Principal;
use notify_tests::*;
use notify_types::*;

fn main() -> std::io::Result<()> {
    let path = std::env::args().nth(1).expect("usage: write_image FILE");
    let world = World::with_settings(Settings {
        operators: Some(vec![operator(), principal("deputy")]),
        alert_recipients: Some(vec![principal("on call")]),
        max_rows: Some(20),
        read_retention_days: Some(5),
        default_quiet_hours: Some(window("03:00", "04:00", "UTC")),
        runway_thresholds_days: Some(vec![300, 2]),
        capacity_bytes: Some(1 << 30),
        user_cycles_per_day: Some(100_000_000),
        stranger_cycles_per_day: Some(1 << 35),
        stranger_places: Some(500),
        producers: None,
    });
    // A stranger whom a queued walk is to clear.
    world.user(50).set_quiet_hours(Some(window("01:00", "02:00", "UTC"))).unwrap();
    let shop = world.register_with(ProducerArgs {
        level_cap: Some(Level::Urgent),
        default_recipients: Some(users([1, 2])),
        ..ProducerArgs::new("shop", owner("shop"))
    });
    delegate(&world, shop);
    watch_projects(&world, shop);
    send_rows(&world, shop);
    merge_rows(shop);
    spend(&world);
    set_preferences(&world, shop);
    refuse_events(&world);
    leave_work_undone(&world, shop);
    world.save_image(&path)
}

fn window(start: &str, end: &str, zone: &str) -> QuietHours {
    QuietHours { start: start.into(), end: end.into(), zone: zone.into() }
}

/// One canister that runs low, and one that notify may not read. It takes two hours.
fn watch_projects(world: &World, shop: Caller) {
    let [low, closed] = [(); 2].map(|()| world.install_puppet());
    let controllers = Some(vec![operator(), world.notify]);
    world.configure(low, pocket_ic::CanisterSettings { controllers, ..Default::default() });
    let project = Project {
        id: "store".into(),
        name: "The store".into(),
        admins: vec![principal("admin")],
        canisters: vec![low, closed],
        billing_link: Some("/billing".into()),
        status_proxy: None,
        reserve: Some(200_000_000_000),
    };
    shop.watch_project(project).unwrap();
    for _ in 0..4 {
        world.advance(HOUR / 2);
        world.burn(low, 100_000_000_000);
    }
}

fn send_rows(world: &World, shop: Caller) {
    let full = Event {
        body: Some("Größe: 12 MB\n✓".into()),
        link: Some("https://example.com/exports/1".into()),
        level: Some(Level::Urgent),
        data: Some(vec![("format".into(), "csv".into())]),
        expires_at: Some(START + nanos(3 * DAY)),
        idempotency_key: Some("export 1".into()),
        ..event("export", "export:1")
    };
    shop.send(user(1), full);
    let read = shop.add_row(user(1), event("royalty", "payout:1"));
    world.user(1).mark_read(&[read], None);
    for actor in [7, 8] {
        let tally_body = Some("{count} claims".into());
        shop.send(
            user(1),
            Event { actor: Some(user(actor)), tally_body, ..event("claim", "vendor:1") },
        );
        let post = Event { actor: Some(user(actor)), ..event("post", "post:1") };
        shop.fan_out(Audience::Default, post).unwrap();
    }
    let dismissed = shop.add_row(user(1), event("dismissed", "old:1"));
    world.user(1).dismiss(&[dismissed], None);

    for kind in ["a", "b", "c", "d", "e", "f"] {
        shop.send(user(3), event(kind, "vendor:2"));
    }
    // These spill past one page.
    for n in 0..20 {
        shop.send(
            user(4),
            Event { body: Some("x".repeat(4096)), ..event("log", &format!("run:{n}")) },
        );
    }
    // These overflow one bucket of the directory.
    let collides = |who: &Principal| {
        let key = [&[29], who.as_slice(), &[0, 0]].concat();
        siphasher::sip::SipHasher13::new().hash(&key).trailing_zeros() >= 6
    };
    let crowd: Vec<Principal> = (1000..).map(user).filter(collides).take(80).collect();
    shop.add_members("crowd", &crowd).unwrap();
    let welcome = Event { idempotency_key: Some("welcome".into()), ..event("welcome", "site") };
    shop.finish(shop.fan_out(Audience::Topic("crowd".into()), welcome).unwrap().job.unwrap());
}

fn set_preferences(world: &World, shop: Caller) {
    world.user(5).set_quiet_hours(Some(window("14:00", "18:00", "Europe/Berlin"))).unwrap();
    shop.send(user(5), event("held", "night:1"));
    let mute = Mute {
        producer: Some("shop".into()),
        kind: Some("claim".into()),
        subject_ref: Some("vendor:9".into()),
        actor: Some(user(7)),
    };
    world.user(6).mute(mute).unwrap();
}

fn refuse_events(world: &World) {
    let rate = Some(Rate { burst: 1, per_day: 1 });
    let cron =
        world.register_with(ProducerArgs { rate, ..ProducerArgs::new("cron", owner("cron")) });
    cron.send(user(9), event("backup", "night:1"));
    cron.append(user(9), event("backup", "night:2")).unwrap_err();
}

/// Rows with earlier texts of their own and shared ones, with many actors, and a missed row.
fn merge_rows(shop: Caller) {
    let message = |title: &str| Event { title: title.into(), ..event("message", "chat:1") };
    shop.send(user(30), Event { actor: Some(user(7)), ..message("own") });
    shop.send(user(30), Event { body: Some("x".repeat(2000)), ..message("long") });
    shop.fan_out(Audience::Recipients(users(30..32)), message("shared")).unwrap();
    let expires_at = Some(START + nanos(DAY));
    shop.send(user(30), Event { expires_at, level: Some(Level::Urgent), ..message("fleeting") });

    let like = |actor| Event {
        actor: Some(actor),
        tally_body: Some("{actors} people".into()),
        ..event("like", "post:1")
    };
    let likes = users(100..130).into_iter().map(|actor| (user(32), like(actor)));
    let logs = (0..23).map(|n| (user(33), event("log", &format!("run:{n}"))));
    let items = likes.chain(logs).map(|(recipient, event)| BatchItem { recipient, event });
    shop.append_batch(items.collect()).unwrap();
}

/// A delegate with a serial, an invitation, and a producer that dropped a delegate.
fn delegate(world: &World, shop: Caller) {
    shop.add_delegates(&[principal("delegate"), principal("invited")]).unwrap();
    let delegate = world.caller(principal("delegate"));
    delegate.accept_delegation("shop").unwrap();
    delegate.submit(&[Operation::DeleteTopic { topic: "none".into() }], Some(&[77])).unwrap();

    world.register("blog").add_delegates(&[principal("dropped")]).unwrap();
    world.caller(principal("dropped")).accept_delegation("blog").unwrap();
}

/// A producer past its quota, and a user who has spent the day's allowance.
fn spend(world: &World) {
    let quota = Some(Quota { bytes_per_day: Some(1), cycles_per_day: Some(1 << 40) });
    let hog = world.register_with(ProducerArgs { quota, ..ProducerArgs::new("hog", owner("hog")) });
    hog.send(user(40), Event { body: Some("x".repeat(4096)), ..event("log", "run:1") });
    while world.user(40).try_update::<(Change,)>("clear_read", ()).is_ok() {}
}

/// Calls in one round, so that no timer has run since.
fn leave_work_undone(world: &World, shop: Caller) {
    let gone = world.register("gone");
    gone.add_members("fans", &users(20..23)).unwrap();
    gone.add_delegates(&[principal("old delegate")]).unwrap();
    gone.send(user(20), event("spam", "offer:1"));
    // A smaller topic would be served in the call.
    shop.add_members("fans", &users(200..301)).unwrap();
    shop.add_members("old fans", &users(400..501)).unwrap();
    shop.fan_out(Audience::Recipients(users(400..402)), event("post", "post:0")).unwrap();

    let topic = |name: &str| Audience::Topic(name.into());
    let news = Event { idempotency_key: Some("news".into()), ..event("post", "post:2") };
    shop.update_later("fan_out", (topic("fans"), news));
    shop.update_later("retract", (Audience::Recipients(users([200])), "post:2"));
    shop.update_later("retract", (topic("old fans"), "post:0"));
    shop.update_later("remove_members", ("old fans", users([400])));
    shop.update_later("delete_topic", ("old fans",));

    let operator = world.operator();
    let rotation = ProducerArgs::new("blog", principal("new key"));
    operator
        .update_later("set_producer", (ProducerArgs { drop_delegates: Some(true), ..rotation },));
    operator.update_later("remove_producer", ("gone",));
    operator.update_later("purge_producer", ("gone",));
    operator.update_later("clear_strangers", (START, Some(START + nanos(MINUTE))));
    world.pic.tick();
    let waiting = ["notify_jobs_unfinished", "notify_job_notes"].map(|it| world.metric(it));
    assert_eq!(waiting, [4, 2]);
}
