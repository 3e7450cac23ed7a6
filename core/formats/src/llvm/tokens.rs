//! The lexer.

use logos::Logos;

use crate::{cursor, unreadable::Result};

#[derive(Logos, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\u{feff}]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
#[logos(subpattern name = r#"([-a-zA-Z0-9_$.]+|"[^"]*")"#)]
pub(super) enum Kind {
    #[regex(r"%(?&name)")]
    Local,
    #[regex(r"@(?&name)")]
    Global,
    #[regex(r"(?&name):")]
    Label,
    #[regex(r"![-a-zA-Z0-9_$.\\]*")]
    Metadata,
    #[regex(r"#[0-9]+")]
    Group,
    #[regex(r#""[^"]*""#)]
    Quoted,
    #[regex(r"[a-zA-Z_#$^][a-zA-Z0-9_.]*", priority = 1)]
    Word,
    #[regex(r"[-+]?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?")]
    #[regex(r"[-+]?0x[0-9a-fA-F]+\.[0-9a-fA-F]*[pP][-+]?[0-9]+")]
    #[regex(r"[fus]?0x[HKLMR]?[0-9a-fA-F]+")]
    #[regex(r"[-+](inf|qnan|s?nan\(0x[0-9a-fA-F]+\))")]
    Number,
    /// Punctuation, and whatever else the other kinds do not cover.
    #[default]
    #[regex(r#"[(){}\[\]<>,=*|]"#)]
    Mark,
}

pub(super) type Token<'a> = cursor::Token<'a, Kind>;
pub(super) type Cursor<'t, 'a> = cursor::Cursor<'t, 'a, Kind>;

impl<'a> Token<'a> {
    /// Without its sigil, colon and quotes.
    pub(super) fn name(self) -> &'a str {
        let name = match self.kind {
            Kind::Local | Kind::Global => &self.text[1..],
            Kind::Label => &self.text[..self.text.len() - 1],
            _ => self.text,
        };
        name.trim_matches('"')
    }
}

impl<'a> Cursor<'_, 'a> {
    /// The name in the next token, which must be of this `kind`.
    pub(super) fn take(&mut self, kind: Kind) -> Result<&'a str> {
        match kind {
            _ if self.peek().kind == kind => Ok(self.advance().name()),
            Kind::Local => Err(self.expected("a name that starts with %")),
            Kind::Global => Err(self.expected("a name that starts with @")),
            Kind::Quoted => Err(self.expected("a string")),
            _ => Err(self.expected("a keyword")),
        }
    }

    /// Skips one token and, if it is a word or metadata, the brackets after it.
    pub(super) fn skip_attribute(&mut self) -> Result<()> {
        let token = self.peek();
        self.skip()?;
        let next = self.peek();
        let has_operands = match token.kind {
            Kind::Word => next.text == "(",
            Kind::Metadata => token.text == "!" || next.text == "(",
            _ => false,
        };
        if has_operands { self.skip() } else { Ok(()) }
    }
}
