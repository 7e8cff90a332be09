//! `notify inbox`, and output that nobody reads.

use std::io;

use candid::encode_one;
use notify_tests::{event, operator, user};
use notify_types::{Event, Level, Notification, Page, Settings};
use serde_json::json;

use crate::setup::{Live, run};

#[test]
fn it_lists_the_callers_own_rows_newest_first() {
    let live = Live::new();
    let shop = live.world.register("shop");
    shop.send(user(1), event("secret", "someone else's"));
    let read = shop.add_row(live.me, event("export", "job:1"));
    live.world.caller(live.me).mark_read(&[read], None);
    let claim = Event {
        body: Some("Größe 42 👩‍🔧\nsecond line".into()),
        link: Some("/claims".into()),
        level: Some(Level::Low),
        ..event("claim", "vendor:42")
    };
    shop.send(live.me, claim.clone());
    shop.send(live.me, claim.clone());

    let json = live.run(&["inbox", "--json"]).json(0);
    assert_eq!((&json["unread"], &json["rows"][0]["body"]), (&json!(1), &json!(claim.body)));
    let [new, old] = [0, 1].map(|n| json["rows"][n]["created_at"].as_str().unwrap());
    let unread = format!(
        "* {new}  shop  claim  vendor:42  low  ×2\n  claim on vendor:42\n    Größe 42 👩‍🔧\n    \
         second line\n  -> /claims\n\n"
    );
    let all = format!("{unread}- {old}  shop  export  job:1\n  export on job:1\n\n");
    assert_eq!(live.run(&["inbox"]).stdout, format!("{all}2 listed, 1 unread\n"));
    for args in [["inbox", "--unread"], ["inbox", "--limit=1"]] {
        assert_eq!(live.run(&args).stdout, format!("{unread}1 listed, 1 unread\n"));
    }
}

#[test]
fn it_tells_of_earlier_texts_and_of_rows_that_were_pushed_out() {
    let live = Live::new();
    let item =
        |n| notify_types::BatchItem { recipient: live.me, event: event("a", &format!("{n}")) };
    let shop = live.world.register("shop");
    shop.append_batch((0..52).map(item).collect()).unwrap();
    shop.send(live.me, Event { title: "Changed".into(), ..event("a", "51") });

    let plain = live.run(&["inbox", "--limit=1"]).stdout;
    assert!(plain.contains("  ×2  1 earlier\n  Changed\n"), "{plain}");
    assert!(plain.ends_with("1 listed, 50 unread, 2 missed as the inbox was full\n"), "{plain}");
    let json = live.run(&["inbox", "--json"]).json(0);
    assert_eq!((&json["missed"], &json["rows"][0]["earlier"]), (&json!(2), &json!(1)));
}

#[test]
fn it_walks_every_page_of_a_large_inbox() {
    let live = Live::new();
    let settings = encode_one(Some(Settings { max_rows: Some(500), ..Settings::default() }));
    let (pic, notify) = (&live.world.pic, live.world.notify);
    let wasm = notify_tests::wasm("notify");
    pic.reinstall_canister(notify, wasm, settings.unwrap(), Some(operator())).unwrap();
    let item =
        |n| notify_types::BatchItem { recipient: live.me, event: event("a", &format!("{n}")) };
    live.world.register("shop").append_batch((0..230).map(item).collect()).unwrap();

    let subjects = |args: &[&str]| -> Vec<usize> {
        let json = live.run(args).json(0);
        let rows = json["rows"].as_array().unwrap().iter();
        rows.map(|row| row["subject"].as_str().unwrap().parse().unwrap()).collect()
    };
    assert_eq!(subjects(&["inbox", "--json"]), Vec::from_iter((0..230).rev()));
    assert_eq!(subjects(&["inbox", "--json", "--limit=130"]), Vec::from_iter((100..230).rev()));
}

/// A canister that cleans nothing: its `page` gives these bytes.
fn canister_that_answers(live: &Live, reply: &[u8]) -> String {
    let data: String = reply.iter().map(|byte| format!("\\{byte:02x}")).collect();
    let module = format!(
        r#"(module
            (import "ic0" "msg_reply_data_append" (func $append (param i32 i32)))
            (import "ic0" "msg_reply" (func $reply))
            (memory 1)
            (data (i32.const 0) "{data}")
            (func (export "canister_query page")
                (call $append (i32.const 0) (i32.const {}))
                (call $reply)))"#,
        reply.len()
    );
    let canister = live.world.pic.create_canister();
    live.world.pic.add_cycles(canister, 10_000_000_000_000);
    live.world.pic.install_canister(canister, wat::parse_str(module).unwrap(), vec![], None);
    canister.to_text()
}

#[test]
fn hostile_text_can_neither_drive_the_terminal_nor_pass_for_a_row() {
    let live = Live::new();
    let hostile = "a\x1b[2J\x1b]52;c;aGk=\x07\u{9b}31m\u{202e}\x08\x7f\r* forged\n* forged\x1b]0;";
    let text = || hostile.to_owned();
    let row = Notification {
        id: 1,
        producer: text(),
        kind: text(),
        subject_ref: Some(text()),
        title: text(),
        body: Some(text()),
        link: Some(text()),
        level: Level::Normal,
        actors: vec![],
        actor_count: 0,
        earlier: 0,
        data: vec![(text(), text())],
        count: 1,
        mixed: false,
        first_at: 0,
        created_at: u64::MAX,
        read_at: None,
    };
    let page = Page { rows: vec![row.clone(), row], next: None, unread: 2, missed: 0 };
    let canister = canister_that_answers(&live, &encode_one(page).unwrap());

    let plain = live.run(&["inbox", "--canister", &canister]).stdout;
    assert!(!plain.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{plain:?}");
    assert_eq!(plain.lines().filter(|line| line.starts_with('*')).count(), 2, "{plain}");
    assert_eq!(plain.lines().filter(|line| line.starts_with("  -> ")).count(), 2, "{plain}");

    let ran = live.run(&["inbox", "--canister", &canister, "--json"]);
    assert!(ran.line(0).bytes().all(|byte| (b' '..=b'~').contains(&byte)), "{ran:?}");
    assert_eq!(ran.json(0)["rows"][0]["data"], json!([[hostile, hostile]]));
}

#[test]
fn another_kind_of_canister_is_exit_1() {
    let live = Live::new();
    let canister = canister_that_answers(&live, &encode_one("hello").unwrap());
    live.run(&["inbox", "--canister", &canister]).says(1, "check the canister id");
}

#[test]
fn a_closed_pipe_changes_no_exit_code_and_prints_nothing() {
    let live = Live::new();
    let refused = ["send", "Hello", "--link", "nowhere", "--json"];
    for (args, code) in
        [(&["send", "Hello"][..], 0), (&["inbox"], 0), (&["whoami"], 0), (&refused, 4)]
    {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let ran = run(live.command(args).stdout(writer));
        assert_eq!((ran.code, &*ran.stderr), (Some(code), ""), "{args:?}");
    }
    assert_eq!(live.rows().len(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_fails_a_listing_but_not_a_send_that_arrived() {
    let live = Live::new();
    for (args, code) in [(&["inbox"][..], 1), (&["send", "Hello"], 0)] {
        let ran = run(live.command(args).stdout(std::fs::File::create("/dev/full").unwrap()));
        assert_eq!(ran.code, Some(code));
        assert!(ran.stderr.contains("cannot write the output"), "{ran:?}");
    }
}
