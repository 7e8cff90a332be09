//! What a program's output leaves on a terminal: clean lines, each as it was last drawn.

use std::mem;

use notify_types::text::clean_body;

use super::Losses;
use super::ends::Ends;

const ESCAPE: char = '\x1b';
const BACKSPACE: char = '\x08';
/// Besides CR, the ways in which a progress meter goes back to the start of its line.
const TO_FIRST_COLUMN: [&str; 3] = ["\x1b[G", "\x1b[0G", "\x1b[1G"];
/// A longer line is cleaned in pieces.
const MAX_RAW_BYTES: usize = 64 * 1024;
/// This much output nearly always fills the tail, even with its colour codes gone.
const LAST_LINES_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub struct Transcript {
    lines: Ends,
    /// Held back until text follows, so that they cannot push the last words out of `lines`.
    blank_lines: Ends,
    line: Line,
    /// The part of the current line that is not yet cleaned.
    raw: String,
    saw_line_feed: bool,
}

impl Transcript {
    /// The output may be split anywhere between calls.
    pub fn write(&mut self, mut output: &str) {
        if self.skip_to_last_lines(output) {
            return;
        }
        while let Some((end_of_line, rest)) = output.split_once('\n') {
            self.raw.push_str(end_of_line);
            self.end_line();
            self.saw_line_feed = true;
            output = rest;
        }
        self.raw.push_str(output);
        if self.raw.len() > MAX_RAW_BYTES {
            // The last escape sequence may be unfinished, so it waits for the next piece.
            let escape = self.raw.rfind(ESCAPE).filter(|at| *at > self.raw.len() / 2);
            self.draw(escape.unwrap_or(self.raw.len()));
        }
    }

    pub fn finish(mut self, losses: &mut Losses) -> String {
        self.end_line();
        losses.only_last_reading = self.line.was_redrawn && !self.saw_line_feed;
        losses.cut |= self.lines.lost_middle;
        self.lines.text
    }

    /// With the head full, and a tail to be had from the last lines of `output`, the lines between
    /// would be cleaned only to be thrown away. Says whether it dealt with `output` in that way.
    fn skip_to_last_lines(&mut self, output: &str) -> bool {
        if !self.lines.fills_an_end() || output.len() <= LAST_LINES_BYTES {
            return false;
        }
        let end = &output[output.ceil_char_boundary(output.len() - LAST_LINES_BYTES)..];
        let mut last = Self::default();
        last.write(end.split_once('\n').map_or("", |(_, whole_lines)| whole_lines));
        let fills_tail = last.lines.fills_an_end();
        if fills_tail {
            self.lines.append(&mut last.lines);
            *self = Self { lines: mem::take(&mut self.lines), ..last };
        }
        fills_tail
    }

    fn draw(&mut self, bytes: usize) {
        self.line.draw(&self.raw[..bytes]);
        self.raw.drain(..bytes);
    }

    fn end_line(&mut self) {
        self.draw(self.raw.len());
        self.line.carriage_return();
        let line = &mut self.line.last_reading;
        line.push("\n");
        if !line.is_blank() {
            self.lines.append(&mut self.blank_lines);
            self.lines.append(line);
        } else if self.lines.text.is_empty() {
            line.clear();
        } else {
            self.blank_lines.append(line);
        }
    }
}

#[derive(Default)]
struct Line {
    /// What was written since the cursor was last at the start.
    reading: Ends,
    /// The last one with text: meters often end by wiping their line.
    last_reading: Ends,
    /// They erase nothing until something is written in that place.
    backspaces: usize,
    /// Of this line or of any before it.
    was_redrawn: bool,
}

impl Line {
    fn draw(&mut self, raw: &str) {
        match TO_FIRST_COLUMN.iter().find(|sequence| raw.contains(**sequence)) {
            Some(sequence) => self.draw(&raw.replace(sequence, "\r")),
            None => {
                for (n, reading) in raw.split('\r').enumerate() {
                    if n > 0 {
                        self.carriage_return();
                    }
                    self.print(reading);
                }
            }
        }
    }

    fn print(&mut self, raw: &str) {
        for (n, piece) in raw.split(BACKSPACE).enumerate() {
            self.backspaces += usize::from(n > 0);
            let piece = clean_body(piece.to_owned());
            if !piece.is_empty() {
                for _ in 0..mem::take(&mut self.backspaces) {
                    self.reading.text.pop();
                }
                self.reading.push(&piece);
            }
        }
    }

    fn carriage_return(&mut self) {
        if !self.reading.is_blank() {
            self.was_redrawn |= !self.last_reading.text.is_empty();
            mem::swap(&mut self.last_reading, &mut self.reading);
        }
        self.reading.clear();
        self.backspaces = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn where_a_pipe_splits_the_output_makes_no_difference() {
        let colours = "\x1b[31m".repeat(MAX_RAW_BYTES / 2);
        let output = format!("één\r\n1%\r2%\x1b[1Gdone\r\n\n{colours}red\n3/4\x08\x08\x084/4");
        let characters: Vec<char> = output.chars().collect();
        for size in [1, 2, 3, 7, 4096, characters.len()] {
            let mut transcript = Transcript::default();
            for piece in characters.chunks(size) {
                transcript.write(&String::from_iter(piece));
            }
            let text = transcript.finish(&mut Losses::default());
            assert_eq!(text, "één\ndone\n\nred\n4/4\n", "{size}");
        }
    }
}
