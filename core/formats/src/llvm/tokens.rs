//! The lexer, and a cursor that reads types and constants.

use canonball_ir::{Classes, Float, Lane, Literal, MAX_LANES, Scalar, Type};
use logos::Logos;

use super::spelling::CLASS_WORDS;
use crate::{Unreadable, draft::Operand};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\u{feff}]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
pub(super) enum Kind {
    #[regex(r#"%([-\w$.]+|"[^"]*")"#)]
    Local,
    #[regex(r#"@([-\w$.]+|"[^"]*")"#)]
    Global,
    #[regex(r#"([-\w$.]+|"[^"]*"):"#)]
    Label,
    #[regex(r"![-\w$.]*")]
    Metadata,
    #[regex(r"#[0-9]+")]
    Group,
    #[regex(r#""[^"]*""#)]
    Quoted,
    #[regex(r"[a-zA-Z_][\w.]*")]
    Word,
    #[regex(r"[-+]?[0-9]+(\.[0-9]*([eE][-+]?[0-9]+)?)?|0x[HKLMR]?[0-9a-fA-F]+")]
    Number,
    /// Punctuation, and whatever else the other kinds do not cover.
    #[regex(r"[(){}\[\]<>,=*]")]
    Mark,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
}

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

pub(super) fn tokenize(text: &str) -> Vec<Token<'_>> {
    let tokens = Kind::lexer(text).spanned();
    tokens.map(|(kind, at)| Token { kind: kind.unwrap_or(Kind::Mark), text: &text[at] }).collect()
}

pub(super) struct Cursor<'m, 'a> {
    source: &'a str,
    rest: &'m [Token<'a>],
}

impl<'m, 'a> Cursor<'m, 'a> {
    pub(super) const fn new(source: &'a str, rest: &'m [Token<'a>]) -> Self {
        Self { source, rest }
    }

    /// Past the end, an empty mark.
    pub(super) fn peek(&self) -> Token<'a> {
        self.peek_past(0)
    }

    pub(super) fn peek_past(&self, skipped: usize) -> Token<'a> {
        let end = Token { kind: Kind::Mark, text: &self.source[self.source.len()..] };
        self.rest.get(skipped).copied().unwrap_or(end)
    }

    pub(super) const fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.rest = self.rest.get(1..).unwrap_or_default();
        token
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<(), Unreadable> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub(super) fn take(&mut self, kind: Kind) -> Result<&'a str, Unreadable> {
        if self.peek().kind == kind { Ok(self.advance().name()) } else { Err(self.unexpected()) }
    }

    pub(super) fn unexpected(&self) -> Unreadable {
        match self.peek().text {
            "" => self.refuse("a function that is cut short"),
            text => self.refuse(format!("`{text:.40}`")),
        }
    }

    /// An error on the line of the next token.
    pub(super) fn refuse(&self, construct: impl Into<String>) -> Unreadable {
        let offset = self.peek().text.as_ptr().addr() - self.source.as_ptr().addr();
        let line = self.source.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count();
        Unreadable { construct: construct.into(), line: Some(line + 1) }
    }

    /// Skips one token, and the parentheses after it if it is a word.
    pub(super) fn skip_attribute(&mut self) {
        if self.advance().kind != Kind::Word || !self.eat("(") {
            return;
        }
        let mut depth = 1;
        while depth > 0 && !self.is_at_end() {
            match self.advance().text {
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
        }
    }

    pub(super) fn number<T: std::str::FromStr>(&mut self) -> Result<T, Unreadable> {
        let number = self.peek().text.parse().map_err(|_| self.unexpected())?;
        self.advance();
        Ok(number)
    }

    pub(super) fn is_at_type(&self) -> bool {
        let text = self.peek().text;
        matches!(text, "<" | "void" | "ptr") || scalar(text).is_some()
    }

    pub(super) fn ty(&mut self) -> Result<Type, Unreadable> {
        let is_vector = self.eat("<");
        let mut lanes = 1;
        if is_vector {
            lanes = self.number()?;
            if !(2..=MAX_LANES).contains(&lanes) {
                return Err(self.refuse(format!("a vector of {lanes} lanes")));
            }
            self.expect("x")?;
        }
        let scalar = scalar(self.peek().text).ok_or_else(|| self.unexpected())?;
        self.advance();
        if is_vector {
            self.expect(">")?;
        }
        Ok(Type { scalar, lanes: lanes as u8 })
    }

    /// A type, or `None` for a pointer in either spelling.
    pub(super) fn type_or_pointer(&mut self) -> Result<Option<Type>, Unreadable> {
        let ty = if self.eat("ptr") { None } else { Some(self.ty()?) };
        if self.peek().text == "addrspace" {
            self.skip_attribute();
        }
        Ok(if self.eat("*") { None } else { ty })
    }

    /// The parenthesised list after `nofpclass`.
    pub(super) fn classes(&mut self) -> Result<Classes, Unreadable> {
        self.expect("(")?;
        let mut classes = Classes::empty();
        while !self.eat(")") {
            match CLASS_WORDS.iter().find(|(word, _)| self.eat(word)) {
                Some((_, named)) => classes |= *named,
                None => classes |= Classes::from_bits_truncate(self.number()?),
            }
        }
        Ok(classes)
    }

    pub(super) fn typed_operand(&mut self) -> Result<Operand<&'a str>, Unreadable> {
        let ty = self.ty()?;
        self.operand(ty)
    }

    pub(super) fn operand(&mut self, ty: Type) -> Result<Operand<&'a str>, Unreadable> {
        if self.peek().kind == Kind::Local {
            return Ok(Operand::Named(self.advance().name(), ty));
        }
        self.constant(ty).map(Operand::Const)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Literal, Unreadable> {
        if self.eat("splat") {
            self.expect("(")?;
            let lane = self.typed_lane()?;
            self.expect(")")?;
            return Ok(Literal::filled(ty, lane));
        }
        if !self.eat("<") {
            return Ok(Literal::filled(ty, self.lane(ty.scalar)?));
        }
        let mut lanes = smallvec::smallvec![self.typed_lane()?];
        while lanes.len() < ty.lane_count() {
            self.expect(",")?;
            lanes.push(self.typed_lane()?);
        }
        self.expect(">")?;
        Ok(Literal { ty, lanes })
    }

    fn typed_lane(&mut self) -> Result<Lane, Unreadable> {
        let ty = self.ty()?;
        self.lane(ty.scalar)
    }

    fn lane(&mut self, scalar: Scalar) -> Result<Lane, Unreadable> {
        let token = self.peek();
        let lane = match (token.text, scalar) {
            ("undef", _) => Some(Lane::Undef),
            ("poison", _) => Some(Lane::Poison),
            ("zeroinitializer", _) | ("false", Scalar::BOOL) => Some(Lane::Bits(0)),
            ("true", Scalar::BOOL) => Some(Lane::Bits(1)),
            _ if token.kind != Kind::Number => None,
            (text, Scalar::Float(float)) => float_bits(text, float).map(Lane::Bits),
            (text, Scalar::Int(_)) => {
                text.parse::<i128>().ok().map(|number| Lane::Bits(number as u64 & scalar.mask()))
            }
        };
        let lane = lane.ok_or_else(|| self.unexpected())?;
        self.advance();
        Ok(lane)
    }
}

fn scalar(word: &str) -> Option<Scalar> {
    match word {
        "half" => Some(Scalar::Float(Float::Half)),
        "float" => Some(Scalar::Float(Float::Single)),
        "double" => Some(Scalar::Float(Float::Double)),
        _ => word.strip_prefix('i')?.parse().ok().filter(|n| (1..=64).contains(n)).map(Scalar::Int),
    }
}

/// Apart from `0xH`, every float is written as the double of the same value.
fn float_bits(text: &str, float: Float) -> Option<u64> {
    if let Some(digits) = text.strip_prefix("0xH") {
        return u16::from_str_radix(digits, 16)
            .ok()
            .filter(|_| float == Float::Half)
            .map(u64::from);
    }
    let double = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok()?,
        None => text.parse::<f64>().ok()?.to_bits(),
    };
    let bits = Float::Double.convert(double, float);
    (float.convert(bits, Float::Double) == double).then_some(bits)
}
