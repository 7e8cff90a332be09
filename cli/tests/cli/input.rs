//! Text as real tools write it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::setup::{Live, run};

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
        clean.replace('\n', "\r\r\n").into(),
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
fn bytes_that_are_not_utf_8_are_replaced_with_a_note() {
    let live = Live::new();
    let latin_1 = b"caf\xe9 closed\nsee \xe9";
    let note = "bytes that are not UTF-8 were replaced";
    assert_eq!(live.pipe(&["send"], latin_1).line(0), format!("sent; {note}"));
    run(live.command(&["send"]).arg(OsStr::from_bytes(latin_1))).says(0, note);
    let row = live.newest();
    assert_eq!((&*row.title, row.body.as_deref(), row.count), ("caf� closed", Some("see �"), 2));

    let mut titled = live.command(&["send", "--json", "--title"]);
    assert_eq!(run(titled.arg(OsStr::from_bytes(b"caf\xe9"))).json(0)["not_utf8"], true);
    // Neither the replacement character itself nor a character split between reads is a fault.
    let valid = "�".repeat(100_000);
    assert_eq!(live.pipe(&["send", "--json"], valid.as_bytes()).json(0)["not_utf8"], false);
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
fn only_the_last_reading_of_a_redrawn_line_is_kept() {
    let live = Live::new();
    let long_meter: String = (0..200_000).map(|n| format!("\r{n} blocks")).collect();
    let meters = [
        "copied 0%\rcopied 50%\rcopied 100%",
        "\rcopied 0%\rcopied 100%\r",
        "copied 50%\r\x1b[Kcopied 100%\r           \r",
        "copied 0%\x1b[2K\x1b[1Gcopied 50%\x1b[Gcopied 100%",
        "copied 50%\x08\x08\x08   \x08\x08\x08100%\x08\x08\x08\x08",
        &format!("{long_meter}\rcopied 100%"),
    ];
    for meter in meters {
        live.pipe(&["send"], format!("Backup\n{meter}\ndone\n").as_bytes()).line(0);
    }
    let json = live.run(&["send", &format!("Backup\n{}\ndone", meters[0]), "--json"]).json(0);
    assert_eq!(json["truncated"], false);
    let row = live.newest();
    assert_eq!(
        (row.body.as_deref(), row.count as usize),
        (Some("copied 100%\ndone"), meters.len() + 1)
    );
}

#[test]
fn text_whose_lines_may_end_in_cr_is_not_lost_in_silence() {
    let live = Live::new();
    live.pipe(&["send"], b"Backup\r3 files\rdone\r").says(0, "only its last reading was kept");
    assert_eq!((live.newest().title, live.newest().body), ("done".into(), None));
    assert_eq!(live.pipe(&["send"], b"One line\r").line(0), "sent");
}
