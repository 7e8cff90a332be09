//! Writes a gzipped image of stable memory that holds every kind of stored thing, for
//! `tests/saved_image.rs`. A released image is never written again.

use std::fs::File;
use std::io::Write;

use candid::utils::ArgumentEncoder;
use candid::{Principal, encode_args};
use flate2::Compression;
use flate2::write::GzEncoder;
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
        ..Settings::default()
    });
    let shop = world.register_with(ProducerArgs {
        level_cap: Some(Level::Urgent),
        default_recipients: Some(users([1, 2])),
        ..ProducerArgs::new("shop", owner("shop"))
    });
    shop.add_delegates(&[principal("delegate")]).unwrap();
    watch_projects(&world, shop);
    send_rows(&world, shop);
    set_preferences(&world, shop);
    refuse_events(&world);
    leave_work_undone(&world, shop);

    let mut image = GzEncoder::new(File::create(path)?, Compression::best());
    image.write_all(&world.pic.get_stable_memory(world.notify))?;
    image.try_finish()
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

/// Calls in one round, so that no timer has run since.
fn leave_work_undone(world: &World, shop: Caller) {
    let gone = world.register("gone");
    gone.add_members("fans", &users(20..23)).unwrap();
    gone.add_delegates(&[principal("old delegate")]).unwrap();
    shop.add_members("fans", &users(10..13)).unwrap();
    shop.add_members("old fans", &users(13..15)).unwrap();
    shop.fan_out(Audience::Recipients(users(13..15)), event("post", "post:0")).unwrap();

    let topic = |name: &str| Audience::Topic(name.into());
    let news = Event { idempotency_key: Some("news".into()), ..event("post", "post:2") };
    submit(world, owner("shop"), "fan_out", (topic("fans"), news));
    submit(world, owner("shop"), "retract", (Audience::Recipients(users([12])), "post:2"));
    submit(world, owner("shop"), "retract", (topic("old fans"), "post:0"));
    submit(world, owner("shop"), "remove_members", ("old fans", users([14])));
    submit(world, owner("shop"), "delete_topic", ("old fans",));
    submit(world, operator(), "remove_producer", ("gone",));
    world.pic.tick();
    assert_eq!((world.metric("notify_jobs_unfinished"), world.metric("notify_producers")), (2, 2));
}

fn submit(world: &World, sender: Principal, method: &str, args: impl ArgumentEncoder) {
    world.pic.submit_call(world.notify, sender, method, encode_args(args).unwrap()).unwrap();
}
