//! Rules 4.3 and 4.4: what text and links become.

use crate::support::*;

/// Sends `event` to an empty inbox, and returns its receipt and its row.
#[track_caller]
fn deliver(world: &World, event: Event) -> (Receipt, Notification) {
    world.user(1).erase_inbox();
    (world.caller(owner("shop")).send(user(1), event), only_row(world.user(1)))
}

fn world_with_shop() -> World {
    let world = World::new();
    world.register("shop");
    world
}

#[test]
fn rule_4_3_escapes_controls_and_overrides_are_removed_from_every_text() {
    let world = world_with_shop();
    for (dirty, clean) in [
        ("\x1b[1;31mred\x1b[0m", "red"),
        ("\x1b[38;2;255;0;0mtrue colour\x1b[m", "true colour"),
        ("\x1b]0;window title\x07text", "text"),
        ("\x1b]8;;https://a.example\x1b\\label\x1b]8;;\x1b\\", "label"),
        ("\x1b[2K\x1b[1Aprogress\x1b(B", "progress"),
        ("cut off\x1b[3", "cut off"),
        ("a\0b\x07c\x08d\x7fe\u{80}f", "abcdef"),
        ("invoice\u{202e}fdp.exe\u{202c}", "invoicefdp.exe"),
        ("\u{202a}\u{202b}\u{202d}a\u{202c}b\u{2069}", "ab"),
    ] {
        let event = note("s").titled(dirty).saying(dirty).tallying(&format!("x2 {dirty}"));
        let (receipt, row) = deliver(&world, event.clone());
        assert_eq!((&*row.title, row.body.as_deref()), (clean, Some(clean)), "{dirty:?}");
        assert!(!receipt.truncated);

        world.caller(owner("shop")).send(user(1), event);
        assert_eq!(only_row(world.user(1)).body.unwrap(), format!("x2 {clean}"));
    }
}

#[test]
fn rule_4_3_a_body_keeps_newlines_and_tabs_and_a_title_gets_spaces() {
    let world = world_with_shop();
    let text = "one\ttwo\r\nthree\nfour";
    let (_, row) = deliver(&world, note("s").titled(&format!(" \t{text}\r\n")).saying(text));
    assert_eq!(row.title, "one two three four");
    assert_eq!(row.body.unwrap(), "one\ttwo\nthree\nfour");
}

#[test]
fn rule_4_3_emoji_every_script_and_markup_pass_unchanged() {
    let world = world_with_shop();
    for text in [
        "👩‍👩‍👧‍👦 🏳️‍🌈 🇳🇵 👍🏽 1️⃣",
        "می\u{200c}خواهم שלום\u{200f} مرحبا",
        "क्\u{200d}ष नमस्ते สวัสดี 你好 こんにちは 안녕 Ελλάδα Привет",
        "e\u{301} ß İ ś Ü 12\u{a0}€",
        "<script>alert(1)</script> &amp; **bold** [a](javascript:b) \\x1b[0m",
    ] {
        let (_, row) = deliver(&world, note("s").titled(text).saying(text));
        assert_eq!((&*row.title, row.body.as_deref()), (text, Some(text)));
    }
}

#[test]
fn rule_4_3_long_text_is_cut_and_flagged() {
    let world = world_with_shop();
    let assert_cut = |shown: &str, sent: &str, limit: usize| {
        let kept = shown.strip_suffix('…').expect("an ellipsis");
        assert!(sent.starts_with(kept) && (limit - 3..=limit).contains(&shown.len()), "{shown}");
    };
    for character in ["x", "é", "語", "🔔"] {
        let long = character.repeat(5000);
        let (receipt, row) = deliver(&world, note("s").titled(&long));
        assert!(receipt.truncated);
        assert_cut(&row.title, &long, 256);

        let (receipt, row) = deliver(&world, note("s").saying(&long));
        assert!(receipt.truncated);
        assert_cut(&row.body.unwrap(), &long, 4096);

        let again = world.caller(owner("shop")).fan_out(to_users([1]), note("s").tallying(&long));
        assert!(again.unwrap().truncated);
        assert_cut(&only_row(world.user(1)).body.unwrap(), &long, 4096);
    }
}

#[test]
fn rule_4_3_a_cut_halves_no_flag_and_drops_no_accent() {
    let world = world_with_shop();
    for grapheme in ["🇳🇵", "e\u{301}", "👩‍👩‍👧‍👦"] {
        // The limit falls at each byte of the grapheme in turn.
        for lead in (0..grapheme.len()).map(|bytes| "x".repeat(bytes)) {
            let title = deliver(&world, note("s").titled(&(lead.clone() + &grapheme.repeat(99))));
            let whole = (253 - lead.len()) / grapheme.len();
            assert_eq!(title.1.title, format!("{lead}{}…", grapheme.repeat(whole)));
        }
    }
}

#[test]
fn rule_4_3_balanced_isolates_stay_and_those_left_open_are_closed() {
    let world = world_with_shop();
    let transfer = "Transfer from \u{2068}سارة\u{2069}: 20 tokens";
    for (sent, kept) in [
        (transfer, transfer),
        ("from \u{2067}a \u{2066}b", "from \u{2067}a \u{2066}b\u{2069}\u{2069}"),
        ("stray\u{2069} end", "stray end"),
        ("\u{2068}a\u{202e}b\u{2069}", "\u{2068}ab\u{2069}"),
    ] {
        let event = note("s").titled(sent).saying(sent).carrying(pairs(&[("name", sent)]));
        let (_, row) = deliver(&world, event);
        assert_eq!([&row.title, &row.body.unwrap(), &row.data[0].1], [kept; 3]);
    }

    let long = format!("\u{2068}{}\u{2069}", "x".repeat(300));
    let (_, row) = deliver(&world, note("s").titled(&long).saying("\u{2067}one\ntwo"));
    assert_eq!(row.title, format!("\u{2068}{}\u{2069}…", "x".repeat(247)));
    assert_eq!(row.body.unwrap(), "\u{2067}one\u{2069}\ntwo");
}

#[test]
fn rule_4_3_an_empty_optional_field_is_absent() {
    let world = World::new();
    let shop = world.register("shop");
    let blank = event("note", "").titled("Done").saying("").tallying("").linking("").keyed("");
    let bare = Event { kind: "note".into(), title: "Done".into(), ..Event::default() };

    send_all(shop, user(1), [blank.clone(), blank.carrying(vec![]), bare]);
    let row = only_row(world.user(1));
    assert_eq!((row.count, row.subject_ref, row.body, row.link), (3, None, None, None));
}

#[test]
fn rule_4_3_text_is_measured_after_it_is_cleaned() {
    let world = world_with_shop();
    let coloured = "\x1b[32mx\x1b[0m".repeat(256);
    let (receipt, row) = deliver(&world, note("s").titled(&format!("  {coloured}  ")));
    assert_eq!((receipt.truncated, row.title), (false, "x".repeat(256)));
}

#[test]
fn rule_4_3_a_title_with_nothing_visible_is_invalid() {
    let world = World::new();
    let shop = world.register("shop");
    for title in [
        "",
        " \t\r\n",
        "\x1b[0m",
        "\u{202e} \0",
        "\u{200d}",
        "\u{2068}\u{feff}\u{2069}",
        "\u{3164}",
    ] {
        assert_invalid(shop.append(user(1), note("s").titled(title).saying("a body")), "title");
    }
    assert_eq!(inbox(world.user(1)), []);
}

#[test]
fn rule_4_4_web_addresses_and_paths_are_kept_as_they_are() {
    let world = world_with_shop();
    for link in [
        "https://shop.example/a?b=c#d",
        "http://localhost:4943/",
        "HTTPS://SHOP.EXAMPLE/A",
        "hTtP://shop.example",
        "https://münchen.example/größe",
        "/",
        "/orders/17?next=//a&b=javascript:c",
    ] {
        assert_eq!(deliver(&world, note("s").linking(link)).1.link.unwrap(), link);
    }
}

#[test]
fn rule_4_4_any_other_link_is_invalid_however_it_is_disguised() {
    let world = World::new();
    let shop = world.register("shop");
    for link in [
        "javascript:alert(1)",
        "JaVaScRiPt:alert(1)",
        " javascript:alert(1)",
        "\x01javascript:alert(1)",
        "java\tscript:alert(1)",
        "java\nscript:alert(1)",
        "javascript://https://shop.example/%0Aalert(1)",
        "&#106;avascript:alert(1)",
        "%6Aavascript:alert(1)",
        "\x1b[0mhttps://shop.example",
        "data:text/html,<script>alert(1)</script>",
        "blob:https://shop.example/1",
        "file:///notes.txt",
        "mailto:ada@shop.example",
        "httpſ://shop.example",
        "https:shop.example",
        "https:/shop.example",
        "https://shop.example\\@other.example",
        "https://shop.example/\r\nHeader: value",
        "https://shop.example/\u{85}",
        "//other.example",
        "/\\other.example",
        "/\t/other.example",
        "\\\\other.example",
        "orders/17",
        "é",
    ] {
        assert_invalid(shop.append(user(1), note("s").linking(link)), "link");
    }
    assert_eq!(inbox(world.user(1)), []);
}
