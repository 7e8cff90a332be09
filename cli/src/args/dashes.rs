//! Tells text that starts with a dash from a flag.
//!
//! clap can take every such word for flags, so that "-hourly backup failed" asks for help, or
//! every unknown one for text, so that a mistyped flag is sent. Here its shape decides.

use std::ffi::{OsStr, OsString};

use clap::{Arg, Command};

/// Rewrites dashed text in the forms that clap cannot mistake: `--flag=TEXT`, and `-- TEXT`.
pub fn protect_text(command: &Command, words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let flags = Flags::of(command);
    let mut words = words.into_iter();
    let mut kept = Vec::from_iter(words.next());
    let mut text = Vec::new();
    while let Some(mut word) = words.next() {
        if word == "--" {
            text.extend(words.by_ref());
        } else if flags.is_dashed_text(&word) {
            text.push(word);
        } else {
            let mut value = if flags.takes_value(&word) { words.next() } else { None };
            if let Some(value) = value.take_if(|value| flags.is_dashed_text(value)) {
                word.push("=");
                word.push(value);
            }
            kept.push(word);
            kept.extend(value);
        }
    }
    if !text.is_empty() {
        kept.push("--".into());
        kept.append(&mut text);
    }
    kept
}

/// Those of a command and of all its subcommands.
struct Flags<'a>(Vec<&'a Arg>);

impl<'a> Flags<'a> {
    fn of(command: &'a Command) -> Self {
        let nested = command.get_subcommands().flat_map(|command| Self::of(command).0);
        Self(command.get_arguments().chain(nested).collect())
    }

    fn named(&self, name: &str) -> Option<&Arg> {
        self.0.iter().copied().find(|flag| flag.get_long() == Some(name))
    }

    fn takes_value(&self, word: &OsStr) -> bool {
        let flag = word.to_str().and_then(|word| self.named(word.strip_prefix("--")?));
        flag.is_some_and(|flag| flag.get_action().takes_values())
    }

    fn is_dashed_text(&self, word: &OsStr) -> bool {
        let word = word.to_string_lossy();
        let undashed = word.trim_start_matches('-');
        let name = undashed.split_once('=').map_or(undashed, |(name, _)| name);
        let starts_with_letter = name.starts_with(char::is_alphabetic);
        let is_flag = match (word.len() - undashed.len(), name.split_once(char::is_whitespace)) {
            (0, _) => return false,
            (1, _) if name.len() <= 1 => undashed.is_empty() || starts_with_letter,
            (2, None) => undashed.is_empty() || starts_with_letter,
            // A flag and its value, quoted together by mistake.
            (2, Some((first, _))) => self.named(first).is_some(),
            // A flag with too few dashes, or too many.
            _ => self.named(name).is_some(),
        };
        !is_flag
    }
}
