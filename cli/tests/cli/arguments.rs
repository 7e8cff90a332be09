//! Arguments as scripts produce them: text that starts with a dash, and unset variables.

use notify_types::Level;

use crate::setup::{Live, run};

#[test]
fn text_that_starts_with_a_dash_is_the_message() {
    let live = Live::new();
    for text in [
        "-hourly backup failed",
        "-hourly",
        "-h is not help",
        "-link down",
        "-5",
        "- first item",
        "--- FAIL: TestBackup",
        "--> deployed",
        "--force was ignored",
    ] {
        assert_eq!(live.run(&["send", text, "--kind", "dashed"]).line(0), "sent", "{text}");
        assert_eq!((&*live.newest().title, &*live.newest().kind), (text, "dashed"));
    }
    for text in ["--help", "-h", "--jsno"] {
        assert_eq!(live.run(&["send", "--", text]).line(0), "sent");
        assert_eq!(live.newest().title, text);
    }
}

#[test]
fn text_that_starts_with_a_dash_is_a_flags_value() {
    let live = Live::new();
    live.run(&["send", "--subject", "-hourly", "--title", "--dry-run", "-h: a body"]).line(0);
    let row = live.newest();
    assert_eq!((row.subject_ref.as_deref(), &*row.title), (Some("-hourly"), "--dry-run"));
    assert_eq!(row.body.as_deref(), Some("-h: a body"));
}

#[test]
fn a_mistyped_flag_is_a_usage_error_and_sends_nothing() {
    let live = Live::new();
    for (args, cause) in [
        (&["--jsno"][..], "--json"),
        (&["--titel=Backup failed"], "--title"),
        (&["--levle", "urgent", "-hourly backup failed"], "--level"),
        (&["--title", "-hourly backup", "--dry_run"], "--dry_run"),
        (&["--level urgent"], "--level urgent"),
        (&["-json"], "-j"),
        (&["-u"], "-u"),
        (&["Backup failed", "-hourly"], "-hourly"),
        (&["Backup failed", "--link", "--json"], "a value is required"),
        (&["Backup failed", "--level", "\x1b[2Jloud\u{202e}"], "'loud'"),
    ] {
        let ran = run(live.command(&["send"]).args(args).env("CLICOLOR_FORCE", "1"));
        assert_eq!((ran.code, &*ran.stdout), (Some(2), ""), "{args:?}: {ran:?}");
        assert!(ran.stderr.contains(cause), "{args:?}: {ran:?}");
    }
    for flag in ["-h", "--help"] {
        let ran = live.run(&["send", flag]);
        assert!(ran.code == Some(0) && ran.stdout.contains("Usage: notify send"), "{ran:?}");
    }
    assert!(live.rows().is_empty());
}

#[test]
fn a_blank_value_is_no_value() {
    let live = Live::new();
    live.run(&["send", "Backup done"]).line(0);
    let flags = ["--title", "--link", "--subject", "--kind", "--level", "--key", "--timeout"];
    for blank in ["", " "] {
        let mut send = live.command(&["send", "Backup done"]);
        send.args(flags.iter().flat_map(|flag| [flag, blank])).env("NOTIFY_ROOT_KEY", blank);
        run(&mut send).says(0, "repeated");
    }
    let row = live.newest();
    assert_eq!((row.count, &*row.kind, row.level), (3, "message", Level::Normal));
    assert_eq!((row.link, row.subject_ref), (None, None));

    assert_eq!(live.run(&["inbox", "--limit", ""]).line(0), "0 listed, 0 unread");
    run(live.command(&["whoami"]).env("NOTIFY_CANISTER", "")).line(0);
    run(live.command(&["inbox"]).env("NOTIFY_CANISTER", "")).says(2, "no canister");
    run(live.command(&["inbox"]).env("NOTIFY_IDENTITY", "")).says(2, "no identity");
}

#[test]
fn a_blank_destination_never_falls_back_on_the_default() {
    let live = Live::new();
    for flag in ["--to", "--topic"] {
        let ran = live.run(&["send", "For one person", flag, ""]);
        assert!(ran.code == Some(2) && ran.stderr.contains("it is empty"), "{ran:?}");
    }
    assert!(live.rows().is_empty());
    assert_eq!(live.run(&["whoami", "--url", ""]).code, Some(2));
}

#[test]
fn connection_flags_may_come_before_the_subcommand() {
    let live = Live::new();
    let (canister, key) = (live.world.notify.to_text(), live.key.path());
    let args = ["--canister", &canister, "--identity", key.to_str().unwrap(), "send", "-hourly"];
    let mut command = live.command(&args);
    assert_eq!(
        run(command.env_remove("NOTIFY_CANISTER").env_remove("NOTIFY_IDENTITY")).line(0),
        "sent"
    );
}
