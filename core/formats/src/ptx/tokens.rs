//! The lexer, and the names of types.

use canonball_ir::{Float, Type};
use logos::Logos;

use crate::cursor;

#[derive(Logos, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\u{feff}]+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub(super) enum Kind {
    /// A name, a directive, or an opcode with its modifiers.
    #[regex(r"[a-zA-Z_%$.][a-zA-Z0-9_$.]*(::[a-zA-Z0-9_$.]+)*")]
    Word,
    #[regex(r"-?[0-9][0-9a-zA-Z.]*")]
    Number,
    #[regex(r#""[^"]*""#)]
    Quoted,
    #[default]
    #[regex(r"[(){}\[\]<>,;:=+|@!]")]
    Mark,
}

pub(super) type Cursor<'t, 'a> = cursor::Cursor<'t, 'a, Kind>;

/// A type modifier such as `s32`.
#[derive(Clone, Copy)]
pub(super) struct TypeModifier {
    pub(super) ty: Type,
    pub(super) is_signed: bool,
    /// A `.b` type, which says only how wide a value is.
    pub(super) is_bits: bool,
}

impl TypeModifier {
    pub(super) fn parse(word: &str) -> Option<Self> {
        let ty = match word.split_at_checked(1)? {
            ("p", "red") => Type::BOOL,
            ("b" | "s" | "u", width @ ("8" | "16" | "32" | "64")) => Type::int(width.parse().ok()?),
            _ => match word.strip_suffix("x2") {
                Some(lane) => {
                    Type::float(Float::from_suffix(lane).filter(|lane| lane.width() <= 32)?)
                        .with_lanes(2)
                }
                None => Type::float(Float::from_suffix(word)?),
            },
        };
        Some(Self {
            ty,
            is_signed: word.starts_with('s'),
            is_bits: word.starts_with('b') && !ty.is_float(),
        })
    }
}
