//! A way through the tokens of LLVM IR or of PTX.

use std::{ops::Range, str::FromStr};

use logos::Logos;

use crate::{Unreadable, unreadable::Result};

/// Of brackets, types and calls.
pub(crate) const MAX_NESTING: usize = 64;

/// A token as it is kept. Files are far shorter than 4 GiB.
#[derive(Clone, Copy)]
struct Span<K> {
    kind: K,
    start: u32,
    end: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Token<'a, K> {
    pub(crate) kind: K,
    pub(crate) text: &'a str,
    pub(crate) at: usize,
}

/// The default kind is for punctuation, and for what no kind covers.
#[derive(Default)]
pub(crate) struct Tokens<'a, K> {
    pub(crate) source: &'a str,
    spans: Vec<Span<K>>,
}

impl<'a, K: Copy + Default> Tokens<'a, K> {
    pub(crate) fn of(source: &'a str) -> Self
    where
        K: Logos<'a, Source = str, Extras = ()>,
    {
        let span = |(kind, at): (Result<K, _>, Range<usize>)| Span {
            kind: kind.unwrap_or_default(),
            start: at.start as u32,
            end: at.end as u32,
        };
        Self { source, spans: K::lexer(source).spanned().map(span).collect() }
    }

    /// From the token with this number.
    pub(crate) const fn cursor(&self, position: usize) -> Cursor<'_, 'a, K> {
        Cursor { tokens: self, position }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'t, 'a, K> {
    tokens: &'t Tokens<'a, K>,
    /// The number of the next token.
    pub(crate) position: usize,
}

impl<'a, K: Copy + Default + PartialEq> Cursor<'_, 'a, K> {
    /// Past the end, an empty token.
    pub(crate) fn peek(&self) -> Token<'a, K> {
        self.peek_past(0)
    }

    pub(crate) fn peek_past(&self, skipped: usize) -> Token<'a, K> {
        let Tokens { source, spans } = self.tokens;
        match spans.get(self.position + skipped) {
            Some(&Span { kind, start, end }) => {
                let text = source.get(start as usize..end as usize).unwrap_or("?");
                Token { kind, text, at: start as usize }
            }
            None => Token { kind: K::default(), text: "", at: source.trim_end().len() },
        }
    }

    pub(crate) const fn is_at_end(&self) -> bool {
        self.position >= self.tokens.spans.len()
    }

    pub(crate) fn starts_a_line(&self) -> bool {
        let Some(previous) = self.position.checked_sub(1) else { return true };
        let gap = self.tokens.spans.get(previous).map(|span| span.end as usize..self.peek().at);
        gap.and_then(|gap| self.tokens.source.get(gap)).is_none_or(|gap| gap.contains('\n'))
    }

    pub(crate) fn advance(&mut self) -> Token<'a, K> {
        let token = self.peek();
        self.position += 1;
        token
    }

    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.position += usize::from(found);
        found
    }

    pub(crate) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub(crate) fn number<T: FromStr>(&mut self) -> Result<T> {
        let number = self.peek().text.parse().map_err(|_| self.expected("a number"))?;
        self.advance();
        Ok(number)
    }

    /// Items with commas between them, up to and with the token `end`.
    pub(crate) fn list<T>(
        &mut self,
        end: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{end}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Skips one token, or if it opens a bracket, all up to the one that closes it.
    pub(crate) fn skip(&mut self) -> Result<()> {
        let mut awaited = smallvec::SmallVec::<[&str; 8]>::new();
        loop {
            match self.peek().text {
                "(" => awaited.push(")"),
                "[" => awaited.push("]"),
                "{" => awaited.push("}"),
                close @ (")" | "]" | "}" | "" | "\"") => match awaited.pop() {
                    Some(wanted) if wanted == close => {}
                    _ if close == "\"" => return Err(self.malformed("a string is never closed")),
                    Some(wanted) => return Err(self.expected(&format!("`{wanted}`"))),
                    None => return Err(self.expected("more")),
                },
                _ => {}
            }
            if awaited.len() > MAX_NESTING {
                return Err(self.malformed(format!("brackets nest more than {MAX_NESTING} deep")));
            }
            self.advance();
            if awaited.is_empty() {
                return Ok(());
            }
        }
    }

    pub(crate) fn expected(&self, what: &str) -> Unreadable {
        self.malformed(match self.peek().text {
            "" => format!("expected {what}, but the file ends"),
            text => format!("expected {what}, found `{text:.40}`"),
        })
    }

    pub(crate) fn malformed(&self, mistake: impl Into<String>) -> Unreadable {
        Unreadable::malformed(mistake).at(self.peek().at)
    }

    pub(crate) fn outside(&self, construct: impl Into<String>) -> Unreadable {
        Unreadable::outside(construct).at(self.peek().at)
    }
}
