//! Each answer of the gate, with its line and its exit code.

use std::time::Duration;

use jiff::Timestamp;
use notify_tests::{user, users};
use notify_types::{Error, Level, Mute, QuietHours, Quota, Rate};
use serde_json::json;

use crate::setup::{Key, Live, run};

#[test]
fn every_flag_reaches_the_row_of_the_default_recipient() {
    let live = Live::with_producer(|producer| producer.level_cap = Some(Level::Urgent));
    let flags = "send --level URGENT --kind backup_failed --subject db:main --link /backups/7";
    let args =
        [flags.split(' ').collect(), vec!["--title", "Backup failed", "disk\nfull"]].concat();
    assert_eq!(live.run(&args).line(0), "sent");

    let row = live.newest();
    assert_eq!((&*row.producer, &*row.kind, row.level), ("backup", "backup_failed", Level::Urgent));
    assert_eq!((&*row.title, row.body.as_deref()), ("Backup failed", Some("disk\nfull")));
    assert_eq!(row.subject_ref.as_deref(), Some("db:main"));
    assert_eq!(row.link.as_deref(), Some("/backups/7"));
}

#[test]
fn a_repeat_coalesces_and_a_used_key_is_a_duplicate() {
    let live = Live::new();
    let to = user(1).to_text();
    assert_eq!(live.run(&["send", "Disk full", "--key", "a"]).line(0), "sent");
    live.run(&["send", "Disk full", "--key", "a"]).says(0, "duplicate");
    assert_eq!(live.run(&["send", "Disk full"]).line(0), "repeated: added to an unread row");
    let ran = live.run(&["send", "Disk full", "--to", &to]);
    assert_eq!(ran.line(0), "repeated: 3 times while unread");

    assert_eq!(
        live.run(&["send", "Disk full", "--to", &to, "--json"]).json(0),
        json!({
            "status": "repeated", "id": live.newest().id, "count": 4, "held_until": null,
            "job": null, "empty_topic": false, "lowered_to": null, "truncated": false,
            "not_utf8": false,
            "tally": { "appended": 0, "held": 0, "coalesced": 1, "muted": 0, "dropped": 0 },
        })
    );
}

#[test]
fn a_level_above_the_cap_is_lowered_and_said_so() {
    let live = Live::new();
    let ran = live.run(&["send", "Fire", "--level", "Urgent"]);
    assert_eq!(ran.line(0), "sent; lowered to normal, the producer's cap");
    assert_eq!(live.newest().level, Level::Normal);
}

#[test]
fn quiet_hours_are_exit_3_and_mutes_are_exit_0() {
    let live = Live::new();
    let [awake, asleep, deaf] = [1, 2, 3].map(|n| user(n).to_text());
    let hour = Duration::from_secs(3600);
    let [start, end] = [Timestamp::now() - hour, Timestamp::now() + hour]
        .map(|time| time.strftime("%H:%M").to_string());
    let hours = QuietHours { start, end: end.clone(), zone: "UTC".into() };
    live.world.user(2).set_quiet_hours(Some(hours)).unwrap();
    live.world.user(3).mute(Mute { producer: Some("backup".into()), ..Mute::default() }).unwrap();

    let ran = live.run(&["send", "One", "--to", &asleep]);
    ran.says(3, "held for quiet hours until ");
    ran.says(3, &format!("T{end}:00Z"));
    assert_eq!(live.run(&["send", "One", "--to", &asleep, "--json"]).json(3)["count"], 2);
    assert_eq!(live.run(&["send", "Two", "--to", &deaf]).line(0), "muted by the recipient");

    let ran = live.run(&["send", "Three", "--to", &awake, "--to", &format!("{asleep}, {deaf}")]);
    assert_eq!(ran.line(3), "held: 1 sent, 1 held for quiet hours, 1 muted");
    assert_eq!([1, 2, 3].map(|n| live.world.user(n).unread_count()), [1, 0, 0]);
}

#[test]
fn a_topic_is_queued_and_a_mistyped_one_is_pointed_out() {
    let live = Live::new();
    let producer = live.world.caller(live.me);
    producer.add_members("oncall", &users(1..4)).unwrap();

    let json = live.run(&["send", "Deployed", "--topic", "oncall", "--json"]).json(0);
    assert_eq!((&json["status"], &json["empty_topic"]), (&json!("queued"), &json!(false)));
    assert_eq!(producer.finish(json["job"].as_u64().unwrap()).appended, 3);
    live.run(&["send", "Deployed", "--topic", "on-call"]).says(0, "the topic has no members");
}

#[test]
fn an_unregistered_caller_is_exit_4_with_the_canisters_reason() {
    let live = Live::new();
    let stranger = Key::new();
    // A canister's call skips inspect_message, and so gets the typed error.
    let puppet = live.world.install_puppet();
    let typed = live.world.through(puppet).append(user(1), notify_tests::event("a", "b"));
    let Err(Error::Unauthorized { reason }) = typed else { panic!("{typed:?}") };
    let reason = reason.replace(&puppet.to_text(), &stranger.principal().to_text());

    let ran = run(live.command(&["send", "Hello"]).env("NOTIFY_IDENTITY", stranger.path()));
    assert_eq!(ran.line(4), format!("refused: unauthorized: {reason}"));
    assert!(live.rows().is_empty());
}

#[test]
fn an_invalid_event_is_exit_4_and_names_the_field() {
    let live = Live::new();
    live.run(&["send", "Hello", "--link", "javascript:alert(1)"]).says(4, "invalid link");
    let json = live.run(&["send", "Hello", "--kind", &"k".repeat(65), "--json"]).json(4);
    assert_eq!([&json["status"], &json["error"], &json["field"]], ["refused", "invalid", "kind"]);
    assert!(live.rows().is_empty());
}

#[test]
fn the_rate_limit_is_exit_4_with_since_how_many_and_when() {
    let live = Live::with_producer(|producer| producer.rate = Some(Rate { burst: 1, per_day: 1 }));
    live.run(&["send", "One"]).line(0);
    let json = live.run(&["send", "Two", "--json"]).json(4);
    assert_eq!((&json["error"], &json["suppressed"]), (&json!("rate_limited"), &json!(1)));

    let [since, retry_at]: [Timestamp; 2] =
        ["since", "retry_at"].map(|field| json[field].as_str().unwrap().parse().unwrap());
    assert!((23..=24).contains(&retry_at.duration_since(since).as_hours()), "{json}");
    assert_eq!(
        live.run(&["send", "Three"]).line(4),
        format!("refused: rate-limited since {since}, 2 refused, retry at {retry_at}")
    );
}

#[test]
fn a_quota_that_is_used_up_is_exit_4_and_named() {
    let quota = Some(Quota { cycles_per_day: Some(1), bytes_per_day: None });
    let live = Live::with_producer(|producer| producer.quota = quota);
    live.run(&["send", "One"]).line(0);
    let json = live.run(&["send", "Two", "--json"]).json(4);
    assert_eq!(
        (&json["error"], &json["quota"]),
        (&json!("rate_limited"), &json!("cycles_per_day"))
    );
    let retry_at = json["retry_at"].as_str().unwrap();
    assert_eq!(
        live.run(&["send", "Three"]).line(4),
        format!("refused: the quota cycles_per_day is used up, retry at {retry_at}")
    );
}

#[test]
fn told_the_producers_name_it_accepts_an_invitation_and_sends() {
    let (live, invited) = (Live::new(), Key::new());
    let send = |producer: &str| {
        let mut command = live.command(&["send", "Hello"]);
        run(command.env("NOTIFY_IDENTITY", invited.path()).env("NOTIFY_PRODUCER", producer))
    };
    send("backup").says(4, "invit");
    live.world.caller(live.me).add_delegates(&[invited.principal()]).unwrap();
    send("").says(4, "not a producer");
    send("other").says(4, "refused");
    assert_eq!(live.rows(), []);

    assert_eq!(send("backup").line(0), "sent");
    assert_eq!((&*live.newest().producer, live.newest().count), ("backup", 1));
    send("").says(0, "repeated");
}
