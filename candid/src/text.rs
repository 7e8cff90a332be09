//! How notify cleans and cuts text (rule 4.3). Cleaning is idempotent, so a sender may do it first
//! and not pay for bytes that would be thrown away.

use anstyle_parse::state::{State, state_change};
use unicode_segmentation::UnicodeSegmentation;

const ESCAPE: char = '\x1b';
/// The one-character forms of `ESC [` and `ESC \`.
const SEQUENCE_START: char = '\u{9b}';
const STRING_END: char = '\u{9c}';
const ELLIPSIS: char = '…';
const ISOLATE_END: char = '\u{2069}';

/// Control characters, and the bidirectional embeddings, overrides and isolates, which can make
/// text read as something else. The marks U+200E and U+200F are ordinary in right-to-left text.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}') || is_isolate(c)
}

/// Whether a character draws anything: it is no space, and not one that Unicode calls a default
/// ignorable code point.
pub fn is_visible(c: char) -> bool {
    let is_blank = matches!(
        u32::from(c),
        0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f
            | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0x2800 | 0x3164
            | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xfff0..=0xfff8 | 0x1bca0..=0x1bca3
            | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
    );
    !(is_blank || c.is_whitespace() || c.is_control())
}

/// Removes terminal escape sequences and unsafe characters, but for newlines, tabs and isolates.
/// Isolates are balanced within each line, so they cannot affect the text around this one.
pub fn clean_body(text: String) -> String {
    let goes = |c: char| is_unsafe(c) && !matches!(c, '\n' | '\t');
    if !text.contains(goes) {
        return text;
    }
    let (mut clean, mut state, mut open) = (String::with_capacity(text.len()), State::Ground, 0);
    for c in text.chars().filter(|&c| !in_escape_sequence(&mut state, c)) {
        if matches!(c, '\n' | '\u{2029}') {
            close_isolates(&mut clean, std::mem::take(&mut open));
        }
        let before = open;
        open = open_after(open, c);
        if open != before || !goes(c) {
            clean.push(c);
        }
    }
    close_isolates(&mut clean, open);
    clean
}

/// As [`clean_body`], with spaces for newlines and tabs, and trimmed.
pub fn clean_title(text: String) -> String {
    clean_body(text).replace(['\n', '\t'], " ").trim().to_owned()
}

/// Cuts clean text that is longer than `limit` bytes so that it fits with an ellipsis, and says
/// whether it did. It cuts between graphemes, unless the first is itself too long.
pub fn cut(text: &mut String, limit: usize) -> bool {
    if text.len() <= limit {
        return false;
    }
    let room = limit - ELLIPSIS.len_utf8();
    let (mut kept, mut open) = (None, 0);
    // One character past the room shows whether the last grapheme goes on.
    for (start, grapheme) in text[..text.ceil_char_boundary(room + 1)].grapheme_indices(true) {
        let (end, still_open) = (start + grapheme.len(), grapheme.chars().fold(open, open_after));
        if end + still_open * ISOLATE_END.len_utf8() > room {
            break;
        }
        (kept, open) = (Some(end), still_open);
    }
    let within_first =
        || if text.starts_with(is_isolate) { 0 } else { text.floor_char_boundary(room) };
    text.truncate(kept.unwrap_or_else(within_first));
    close_isolates(text, open);
    text.push(ELLIPSIS);
    true
}

fn is_isolate(c: char) -> bool {
    matches!(c, '\u{2066}'..=ISOLATE_END)
}

/// How many isolates are open after `c`.
fn open_after(open: usize, c: char) -> usize {
    match c {
        ISOLATE_END => open.saturating_sub(1),
        _ => open + usize::from(is_isolate(c)),
    }
}

fn close_isolates(text: &mut String, open: usize) {
    text.extend(std::iter::repeat_n(ISOLATE_END, open));
}

/// Steps a terminal's parser. Unlike in a terminal, a sequence left open ends with its line, or
/// with a character that cannot be part of it, so that it cannot swallow the rest of a message.
fn in_escape_sequence(state: &mut State, c: char) -> bool {
    let in_string =
        matches!(state, State::OscString | State::DcsPassthrough | State::SosPmApcString);
    if c == SEQUENCE_START && !in_string {
        *state = State::CsiEntry;
    } else if matches!(c, '\n' | STRING_END) || !(c.is_ascii() || in_string) {
        *state = State::Ground;
    }
    if *state == State::Ground && c != ESCAPE {
        return false;
    }
    if c.is_ascii() {
        let (next, _) = state_change(*state, c as u8);
        if next != State::Anywhere {
            *state = next;
        }
    }
    true
}
