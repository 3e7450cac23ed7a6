//! Operands, and an instruction as it is written.

use canonball_ir::{Float, IntOp, Lane, Literal, Type};

use super::{
    function::{Name, Reader, Value},
    tokens::{Kind, TypeModifier},
};
use crate::{Unreadable, lift::Expr, unreadable::Result};

#[derive(Clone)]
pub(super) enum Operand<'a> {
    Register(&'a str),
    Negated(&'a str),
    Immediate(&'a str),
    /// `{a, b}`, and the two results `p|q`.
    Group(Vec<Self>),
    Address(&'a str, u64),
}

/// An instruction, with its opcode taken apart.
pub(super) struct Parsed<'a> {
    pub(super) opcode: &'a str,
    pub(super) base: &'a str,
    pub(super) modifiers: Vec<&'a str>,
    /// For a conversion, the result's and then the operand's.
    pub(super) types: Vec<TypeModifier>,
    pub(super) sources: Vec<Operand<'a>>,
}

impl Parsed<'_> {
    pub(super) fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    pub(super) fn unknown(&self) -> Unreadable {
        Unreadable::outside(format!("`{:.40}`", self.opcode))
    }
}

pub(super) fn variable(name: &str) -> Value<'_> {
    Expr::Variable(Name::Written(name))
}

impl<'a> Operand<'a> {
    pub(super) const fn register(&self) -> Option<&'a str> {
        match *self {
            Self::Register(name) | Self::Negated(name) => Some(name),
            Self::Immediate(_) | Self::Group(_) | Self::Address(..) => None,
        }
    }

    pub(super) fn predicate(&self, reader: &Reader<'_, 'a>) -> Result<Value<'a>> {
        self.read(Type::BOOL, reader)
    }

    /// A register that is wider than `ty` gives its low bits.
    pub(super) fn read(&self, ty: Type, reader: &Reader<'_, 'a>) -> Result<Value<'a>> {
        match *self {
            Self::Register(name) => {
                reader.register(name).map(|_| Expr::Load(variable(name).into(), Some(ty)))
            }
            Self::Negated(name) => {
                Ok(Self::Register(name).predicate(reader)?.with(IntOp::Xor, Type::BOOL, 1))
            }
            Self::Immediate(text) => {
                let bits = immediate(text, ty)
                    .ok_or_else(|| Unreadable::outside(format!("the constant {text:.20}")))?;
                let lane = |lane| Lane::Bits(bits >> (lane * ty.scalar.width()) & ty.scalar.mask());
                Ok(Expr::Const(Literal { ty, lanes: (0..ty.lanes.into()).map(lane).collect() }))
            }
            Self::Group(_) | Self::Address(..) => {
                Err(Unreadable::outside("a vector or an address as a value"))
            }
        }
    }
}

fn immediate(text: &str, ty: Type) -> Option<u64> {
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let hex = |digits: &str| u64::from_str_radix(digits.trim_end_matches('U'), 16).ok();
    let float = |own: Float, bits: u64| {
        Some(ty.format().filter(|&to| to != own).map_or(bits, |to| own.convert(bits, to)))
    };
    let integer = match digits.split_at_checked(2) {
        Some(("0f" | "0F", digits)) if !negative => {
            return float(Float::Single, hex(digits).filter(|_| digits.len() == 8)?);
        }
        Some(("0d" | "0D", digits)) if !negative => return float(Float::Double, hex(digits)?),
        _ if digits.contains('.') => return float(Float::Double, Float::Double.parse(text)?),
        Some(("0x" | "0X", digits)) => hex(digits)?,
        _ if digits.starts_with('0') && digits.len() > 1 => return None,
        _ => digits.trim_end_matches('U').parse().ok()?,
    };
    Some(if negative { integer.wrapping_neg() } else { integer })
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn operand(&mut self) -> Result<Operand<'a>> {
        let cursor = &mut self.cursor;
        let plain = |cursor: &mut super::tokens::Cursor<'_, 'a>| match cursor.peek().kind {
            Kind::Word => Ok(Operand::Register(cursor.advance().text)),
            Kind::Number => Ok(Operand::Immediate(cursor.advance().text)),
            _ => Err(cursor.expected("an operand")),
        };
        if cursor.eat("{") {
            return cursor.list("}", plain).map(Operand::Group);
        }
        if cursor.eat("!") {
            return Ok(Operand::Negated(cursor.advance().text));
        }
        if cursor.eat("[") {
            let name = cursor.advance().text;
            let offset = if cursor.eat("+") { cursor.number::<i64>()? as u64 } else { 0 };
            return cursor.expect("]").map(|()| Operand::Address(name, offset));
        }
        let first = plain(cursor)?;
        Ok(if cursor.eat("|") { Operand::Group(vec![first, plain(cursor)?]) } else { first })
    }
}
