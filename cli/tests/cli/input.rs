//! Text as real tools write it, and as much of it as they write.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use notify_tests::{event, user};
use notify_types::Event;

use crate::go_between::{Answer, GoBetween};
use crate::setup::{Live, run};

const MIB: usize = 1024 * 1024;

#[test]
fn the_first_line_with_text_is_the_title_however_the_tool_writes_it() {
    let live = Live::new();
    let clean = "Sauvegarde réussie\n  3 files\n12 MB\n";
    let utf_16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        clean.into(),
        clean.trim_end().into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', "\r\x1b[K\r\n").into(),
        format!("\u{feff}{clean}").into(),
        utf_16,
        "\x1b[0m\n \n\x1b[1;32mSauvegarde réussie\x1b(B\x1b[m\n\n  3 files\x07\n12 MB\n\n".into(),
    ];
    for form in &forms {
        live.pipe(&["send"], form).line(0);
    }
    live.pipe(&["send", "-"], clean.as_bytes()).line(0);
    live.pipe(&["send", "--title", ""], clean.as_bytes()).line(0);
    live.run(&["send", clean]).line(0);

    // Only equal content coalesces.
    let row = live.newest();
    assert_eq!(row.count as usize, forms.len() + 3);
    assert_eq!(
        (&*row.title, row.body.as_deref()),
        ("Sauvegarde réussie", Some("  3 files\n12 MB"))
    );
}

#[test]
fn bytes_that_are_not_utf_8_are_replaced() {
    let live = Live::new();
    live.pipe(&["send"], b"caf\xe9 closed\nsee \xff").line(0);
    run(live.command(&["send"]).arg(OsStr::from_bytes(b"caf\xe9 closed\nsee \xff"))).line(0);
    let row = live.newest();
    assert_eq!((&*row.title, row.body.as_deref(), row.count), ("caf� closed", Some("see �"), 2));
}

#[test]
fn a_title_alone_is_enough_and_a_long_first_line_stays_in_the_body() {
    let live = Live::new();
    live.run(&["send", "--title", "Done"]).line(0);
    assert_eq!((live.newest().title, live.newest().body), ("Done".into(), None));

    let sentence = "A long sentence. ".repeat(30) + "The end.";
    assert_eq!(live.run(&["send", &sentence]).line(0), "sent; long text was cut");
    assert_eq!(live.newest().body, Some(sentence));
}

#[test]
fn little_is_sent_and_the_row_is_the_same_as_if_all_had_been() {
    let live = Live::new();
    let between = GoBetween::start(&live.url, |_| Answer::Passed);
    let direct = live.world.register("direct");
    let long_title = format!("a{}b", " ".repeat(300));
    let cases = [
        ("A coloured log", "\x1b[32mok\x1b[0m 日本語 🎉\r\n".repeat(MIB / 32) + "end"),
        ("Colour does not count", "\x1b[31m".repeat(MIB / 8) + "all of it fits"),
        ("Exactly the limit", "x".repeat(4096)),
        ("One past it", "x".repeat(4097)),
        (&long_title, format!("a{}b", " ".repeat(5000))),
    ];
    for (title, body) in cases {
        let args = ["send", "--title", title, "--json", "--url", &between.url()];
        let json = live.pipe(&args, body.as_bytes()).json(0);
        let whole = Event { title: title.into(), body: Some(body), ..event("log", "s") };
        let receipt = direct.send(user(2), whole);

        let (row, expected) = (live.newest(), live.world.user(2).rows().remove(0));
        assert_eq!((row.title, row.body), (expected.title, expected.body), "{title}");
        assert_eq!(json["truncated"], receipt.truncated, "{title}");
    }
    assert!(between.requests_to("/call").iter().all(|call| call.body.len() < 5500));
}

#[test]
fn input_past_a_mebibyte_is_left_out_and_its_writer_lives() {
    let live = Live::new();
    let input = format!("Backup log\n{}too late", "\x1b[0m".repeat(2 * MIB));
    assert_eq!(live.pipe(&["send"], input.as_bytes()).line(0), "sent; long text was cut");
    assert_eq!((live.newest().title, live.newest().body), ("Backup log".into(), None));

    let args = ["send", "--identity", "no-such-file.pem"];
    live.pipe(&args, input.as_bytes()).says(2, "no-such-file.pem");
}
