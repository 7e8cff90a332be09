//! Standard input that the command does not read, or waits for.

use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::setup::{Live, Ran, run};

const ADVICE: &str = "To send both, give the message as --title";

#[test]
fn a_message_leaves_the_input_to_a_while_read_loop_and_says_so() {
    let live = Live::new();
    let each_line = r#"while read -r line; do "$NOTIFY" send "$line"; done"#;
    for script in [
        format!(r"printf 'a\nb\nc\n' | {each_line}"),
        format!(r"printf 'd\ne\nf\n' >lines; {each_line} <lines"),
    ] {
        let ran = live.script(&script);
        assert_eq!((ran.code, &*ran.stdout), (Some(0), "sent\nsent\nsent\n"), "{ran:?}");
        // Nothing is left after the last line.
        assert_eq!(ran.stderr.matches(ADVICE).count(), 2, "{ran:?}");
    }
    let rows = live.rows();
    assert_eq!(String::from_iter(rows.iter().map(|row| &*row.title)), "fedcba");
    assert!(rows.iter().all(|row| row.body.is_none()));
}

#[test]
fn a_job_that_has_written_nothing_yet_is_not_waited_for_and_is_pointed_out() {
    let live = Live::new();
    let mut child =
        live.command(&["send", "Done", "--json"]).stdin(Stdio::piped()).spawn().unwrap();
    let _still_open = child.stdin.take();
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert!(ran.stdout.contains(r#""status":"sent""#) && ran.stderr.contains(ADVICE), "{ran:?}");
}

#[test]
fn a_socket_is_pointed_out_only_when_it_holds_text() {
    let live = Live::new();
    for (text, stays_open) in [("", true), ("", false), ("log", true), ("log", false)] {
        let (mut parent, child) = UnixStream::pair().unwrap();
        parent.write_all(text.as_bytes()).unwrap();
        let _parent = stays_open.then_some(parent);
        let ran = run(live.command(&["send", "Done"]).stdin(OwnedFd::from(child)));
        assert_eq!((ran.code, ran.stderr.contains(ADVICE)), (Some(0), text == "log"), "{ran:?}");
    }
}

#[test]
fn a_silent_input_is_announced_after_a_few_seconds_and_still_read() {
    let live = Live::new();
    let start = Instant::now();
    let [mut asked_to_wait, mut unasked] = [&["send", "-"][..], &["send"]]
        .map(|args| live.command(args).stdin(Stdio::piped()).spawn().unwrap());
    let mut hint = String::new();
    BufReader::new(unasked.stderr.as_mut().unwrap()).read_line(&mut hint).unwrap();
    assert!(hint.contains("waiting for text on standard input"), "{hint}");
    assert!(start.elapsed() >= Duration::from_secs(3));

    write!(asked_to_wait.stdin.as_mut().unwrap(), "Expected").unwrap();
    write!(unasked.stdin.as_mut().unwrap(), "Late").unwrap();
    for (child, title) in [(unasked, "Late"), (asked_to_wait, "Expected")] {
        assert_eq!(Ran::from(child.wait_with_output().unwrap()).line(0), "sent");
        assert_eq!(live.newest().title, title);
    }
}
