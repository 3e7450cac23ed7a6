//! The syntax that names and steps share.

use std::fmt::Display;

/// Whether `text` is safe as a file name and as a word of a command.
pub fn is_plain_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.len() <= 64
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
}

/// Whether `text` is one line of at `most` so many bytes.
pub fn is_line(text: &str, most: usize) -> bool {
    text.len() <= most && !text.contains(char::is_control)
}

/// The first `most` characters, with a space for each control character. An error keeps its causes.
pub fn to_line(text: impl Display, most: usize) -> String {
    format!("{:.most$}", format!("{text:#}")).replace(char::is_control, " ")
}

/// Splits at each `|` outside parentheses and quotes, if those are balanced.
pub(crate) fn split_steps(text: &str) -> Option<Vec<&str>> {
    let (mut steps, mut start, mut depth) = (Vec::new(), 0, 0usize);
    let (mut quote, mut characters) = (None, text.char_indices());
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => drop(characters.next()),
            (Some(open), _) => quote = quote.filter(|_| character != open),
            (None, '"' | '\'') => quote = Some(character),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.checked_sub(1)?,
            (None, '|') if depth == 0 => {
                steps.push(&text[std::mem::replace(&mut start, at + 1)..at])
            }
            _ => {}
        }
    }
    steps.push(&text[start..]);
    (depth == 0 && quote.is_none()).then_some(steps)
}
