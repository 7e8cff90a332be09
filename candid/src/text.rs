//! How notify cleans and cuts text (rule 4.3). Cleaning is idempotent, so a sender may do it first
//! and not pay for bytes that would be thrown away.

use anstyle_parse::state::{State, state_change};

const ESCAPE: char = '\x1b';
/// The one-character forms of `ESC [` and `ESC \`.
const SEQUENCE_START: char = '\u{9b}';
const STRING_END: char = '\u{9c}';
const ELLIPSIS: char = '…';

/// Control characters, and the bidirectional embeddings, overrides and isolates, which can make
/// text read as something else. The marks U+200E and U+200F are ordinary in right-to-left text.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Removes terminal escape sequences and unsafe characters, but for newlines and tabs.
pub fn clean_body(mut text: String) -> String {
    let goes = |c: char| is_unsafe(c) && !matches!(c, '\n' | '\t');
    if text.contains(goes) {
        let mut state = State::Ground;
        text.retain(|c| !in_escape_sequence(&mut state, c) && !goes(c));
    }
    text
}

/// As [`clean_body`], with spaces for newlines and tabs, and trimmed.
pub fn clean_title(text: String) -> String {
    clean_body(text).replace(['\n', '\t'], " ").trim().to_owned()
}

/// Cuts text that is longer than `limit` bytes so that it fits with an ellipsis, and says whether
/// it did.
pub fn cut(text: &mut String, limit: usize) -> bool {
    let too_long = text.len() > limit;
    if too_long {
        text.truncate(text.floor_char_boundary(limit - ELLIPSIS.len_utf8()));
        text.push(ELLIPSIS);
    }
    too_long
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
