//! More text than a row holds.

use notify_types::limits::BODY_BYTES;

use crate::go_between::{Answer, GoBetween};
use crate::setup::Live;

const MIB: usize = 1024 * 1024;
const CUT: &str = "sent; long text was cut";

#[test]
fn a_long_log_keeps_whole_lines_from_its_head_and_its_tail() {
    let live = Live::new();
    let between = GoBetween::start(&live.url, |_| Answer::Passed);
    for steps in [150, 5_000, 100_000] {
        let line = |n| format!("ok: step {n} of the backup, 日本語 🎉");
        let log: String = (0..steps).map(|n| format!("\x1b[32m{}\x1b[0m\r\n", line(n))).collect();
        let log = format!("Backup\n{log}error: disk full\n{}", "\n".repeat(100_000));
        assert_eq!(live.pipe(&["send", "--url", &between.url()], log.as_bytes()).line(0), CUT);

        let body = live.newest().body.unwrap();
        assert!((BODY_BYTES - 100..=BODY_BYTES).contains(&body.len()), "{}", body.len());
        let (head, tail) = body.split_once("\n…\n").unwrap();
        let tail = tail.strip_suffix("error: disk full").unwrap();
        let (head, tail) = (Vec::from_iter(head.lines()), Vec::from_iter(tail.lines()));
        assert_eq!(head, Vec::from_iter((0..head.len()).map(line)));
        assert_eq!(tail, Vec::from_iter((steps - tail.len()..steps).map(line)));
    }
    assert!(between.requests_to("/call").iter().all(|call| call.body.len() < 5500));
}

#[test]
fn one_long_line_keeps_both_its_ends() {
    let live = Live::new();
    for letters in [BODY_BYTES / 2, MIB] {
        let line = format!("start {} end of {letters}", "é".repeat(letters));
        assert_eq!(live.pipe(&["send"], line.as_bytes()).line(0), CUT);
        let row = live.newest();
        assert_eq!(row.title.replace('é', ""), "start …");
        assert_eq!(row.body.unwrap().replace('é', ""), format!("start … end of {letters}"));
    }
}

#[test]
fn the_limit_counts_cleaned_text() {
    let live = Live::new();
    let fits = "x".repeat(BODY_BYTES);
    let coloured = "\x1b[31m".repeat(MIB / 2) + &fits;
    assert_eq!(live.pipe(&["send", "--title", "Fits"], coloured.as_bytes()).line(0), "sent");
    assert_eq!(live.newest().body.unwrap(), fits);

    assert_eq!(live.run(&["send", "--title", "One past it", &format!("{fits}y")]).line(0), CUT);
    assert!(live.newest().body.unwrap().ends_with("xy"));
}

#[test]
#[cfg(target_os = "linux")]
fn memory_does_not_grow_with_the_input() {
    let live = Live::new();
    // The writer's last line shows that it lived to write it.
    let ran = live.script(
        r#"{ yes "$(seq -s ' ' 300)" | head -c 24M; head -c 24M /dev/zero | tr '\0' x; echo; echo end; } |
           (ulimit -d 16384; "$NOTIFY" send -)"#,
    );
    assert_eq!(ran.line(0), CUT);
    assert!(live.newest().body.unwrap().ends_with("xxx\nend"));
}

#[test]
fn a_bad_setting_does_not_kill_the_writer() {
    let args = ["send", "--identity", "no-such-file.pem"];
    Live::new().pipe(&args, "ok\n".repeat(100_000).as_bytes()).says(2, "no-such-file.pem");
}
