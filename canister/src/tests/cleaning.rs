use notify_types::text::{clean_body, clean_title, cut, is_unsafe};
use proptest::prelude::*;
use proptest::string::string_regex;
use unicode_segmentation::UnicodeSegmentation;

use super::seeded;

/// Any characters, thick with the pieces that escape sequences are made of.
fn hostile() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        any::<char>().prop_map(String::from),
        string_regex("[\x00-\x1f\x7f-\u{9f}\u{202a}-\u{202e}\u{2066}-\u{2069} ]").unwrap(),
        string_regex("\x1b[\\[\\]PX^_(\\\\]?[0-9;?]{0,4}[a-zA-Z\x07]?").unwrap(),
        string_regex("[a-zé字]{1,6}").unwrap(),
    ];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

/// Letters, marks, digits, punctuation and symbols of every script, with joiners and direction marks.
const ORDINARY: &str =
    "[\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\u{200c}-\u{200f}\u{fe0f}\u{e0020}-\u{e007f}]{1,12}";

fn ordinary() -> impl Strategy<Value = String> {
    prop::collection::vec(string_regex(ORDINARY).unwrap(), 1..6).prop_map(|words| words.join(" "))
}

fn kept(clean: fn(String) -> String, text: String, limit: usize) -> String {
    let mut text = clean(text);
    cut(&mut text, limit);
    text
}

/// Takes out each isolate that is opened and closed, and leaves any other.
fn without_isolates(line: &str) -> String {
    let mut left = String::new();
    for c in line.chars() {
        match left.rfind(['\u{2066}', '\u{2067}', '\u{2068}']) {
            Some(opened) if c == '\u{2069}' => _ = left.remove(opened),
            _ => left.push(c),
        }
    }
    left
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn cleaning_and_cutting_again_changes_nothing(text in hostile(), limit in 4usize..80) {
        for clean in [clean_body, clean_title] {
            let once = kept(clean, text.clone(), limit);
            prop_assert_eq!(kept(clean, once.clone(), limit), once);
        }
    }

    #[test]
    fn what_is_kept_is_bounded_and_safe(text in hostile(), limit in 4usize..80) {
        let (body, title) = (kept(clean_body, text.clone(), limit), kept(clean_title, text, limit));
        prop_assert!(body.len() <= limit && title.len() <= limit);
        for line in body.replace('\t', "").split(['\n', '\u{2029}']).chain([title.as_str()]) {
            prop_assert!(!without_isolates(line).contains(is_unsafe));
        }
        prop_assert_eq!(title.trim(), &title);
    }

    #[test]
    fn a_cut_keeps_all_that_fits(text in ordinary(), limit in 4usize..80) {
        let mut short = text.clone();
        prop_assert_eq!(cut(&mut short, limit), text.len() > limit);
        if text.len() > limit {
            let kept = short.strip_suffix('…').unwrap();
            let mut ends = text.grapheme_indices(true).map(|(at, grapheme)| at + grapheme.len());
            let last_that_fits = ends.rfind(|end| end + 3 <= limit);
            prop_assert_eq!(kept, &text[..last_that_fits.unwrap_or(text.floor_char_boundary(limit - 3))]);
        }
    }

    #[test]
    fn ordinary_text_in_any_script_is_left_alone(text in ordinary()) {
        prop_assert_eq!(&clean_body(text.clone()), &text);
        prop_assert_eq!(&clean_title(text.clone()), &text);
    }

    #[test]
    fn text_between_escape_sequences_is_left_alone(first in ordinary(), second in ordinary()) {
        let dressed = format!("\x1b[1;31m{first}\x1b[0m\r\n\x1b]8;;https://例え.test\x1b\\{second}\x1b]8;;\x07");
        prop_assert_eq!(clean_body(dressed), format!("{first}\n{second}"));
    }
}

#[test]
fn a_sequence_left_open_does_not_swallow_the_message() {
    assert_eq!(clean_body("a\x1b]0;title\nsecond line".into()), "a\nsecond line");
    assert_eq!(clean_body("\x1b備份失敗".into()), "備份失敗");
    assert_eq!(clean_body("\x1b[3備份".into()), "備份");
}

#[test]
fn eight_bit_sequences_go_whole() {
    assert_eq!(clean_body("\u{9b}31mred\x1b]0;title\u{9c} text".into()), "red text");
}
