//! Long text keeps its two ends: a log says at its start what ran, and at its end how that went.

use notify_types::limits::BODY_BYTES;
use notify_types::text::cut;

const TAIL_BYTES: usize = BODY_BYTES / 4 * 3;
/// A cut moves this far to fall between lines.
const SLACK_BYTES: usize = 256;
/// What [`Ends`] keeps of each end. It is well over a title and a body, so that [`fit_body`] cuts
/// away the place where the two meet.
const END_BYTES: usize = 4 * BODY_BYTES;
const ELLIPSIS: char = '…';

/// Text of any length in bounded memory.
#[derive(Default)]
pub struct Ends {
    pub text: String,
    pub lost_middle: bool,
}

impl Ends {
    pub fn push(&mut self, more: &str) {
        let text = &mut self.text;
        text.push_str(more);
        if text.len() > 4 * END_BYTES {
            let tail = text.floor_char_boundary(text.len() - END_BYTES);
            text.drain(text.floor_char_boundary(END_BYTES)..tail);
            self.lost_middle = true;
        }
    }

    /// Leaves `other` empty.
    pub fn append(&mut self, other: &mut Self) {
        self.push(&other.text);
        self.lost_middle |= other.lost_middle;
        other.clear();
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.lost_middle = false;
    }

    pub fn fills_an_end(&self) -> bool {
        self.text.len() >= END_BYTES
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }
}

/// Puts an ellipsis for the middle of a body that is too long, and says whether it did.
pub fn fit_body(body: &mut String) -> bool {
    if body.len() <= BODY_BYTES {
        return false;
    }
    let tail = body[tail_start(body)..].to_owned();
    cut(body, BODY_BYTES - tail.len());
    if let Some(newline) = body.rfind('\n').filter(|newline| body.len() - newline <= SLACK_BYTES) {
        body.truncate(newline + 1);
        body.push(ELLIPSIS);
    }
    body.push_str(&tail);
    true
}

fn tail_start(body: &str) -> usize {
    let ideal = body.ceil_char_boundary(body.len() - TAIL_BYTES);
    if let Some(newline) = body[ideal..].find('\n').filter(|newline| *newline <= SLACK_BYTES) {
        return ideal + newline;
    }
    // Within a line, the tail starts where `cut` would end a head, since it knows what to keep whole.
    let mut before = body.to_owned();
    cut(&mut before, ideal);
    let start = before.len() - ELLIPSIS.len_utf8();
    if ideal - start <= SLACK_BYTES { start } else { ideal }
}
