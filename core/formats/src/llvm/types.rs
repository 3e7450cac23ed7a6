//! Types, and how they lie in memory.

use std::fmt;

use canonball_ir::{Float, MAX_LANES, Scalar, Type};
use itertools::Itertools;

use super::{
    Module,
    tokens::{Cursor, Kind},
};
use crate::{Unreadable, cursor::MAX_NESTING, unreadable::Result};

/// Of one type, with its named types written out.
const MAX_PARTS: usize = 4 * MAX_NESTING;

/// A scalable vector is read at one of its lengths.
pub(super) const VSCALE: u64 = 2;

const FOREIGN: [&str; 10] = [
    "fp128",
    "x86_fp80",
    "ppc_fp128",
    "x86_mmx",
    "x86_amx",
    "token",
    "metadata",
    "label",
    "target",
    "opaque",
];

#[derive(Clone, PartialEq)]
pub(super) enum Shape {
    Void,
    Number(Type),
    Pointer,
    Record(Vec<Self>),
    Array(u64, Box<Self>),
}

fn padded() -> Unreadable {
    Unreadable::outside("a struct with padding or a pointer in it")
}

impl Shape {
    pub(super) const fn number(&self) -> Option<Type> {
        if let Self::Number(ty) = self { Some(*ty) } else { None }
    }

    /// The bytes from one to the next in an array. Data layouts differ in their padding, so a record
    /// that needs any has no size here.
    pub(super) fn size(&self) -> Result<u64> {
        match self {
            Self::Void => Ok(0),
            Self::Number(ty) => Ok(ty.width().div_ceil(8).next_power_of_two().into()),
            Self::Pointer => Ok(8),
            Self::Array(_, element) if matches!(**element, Self::Pointer) => Err(padded()),
            Self::Array(count, element) => Ok(count.saturating_mul(element.size()?)),
            Self::Record(_) => Some(self.extent()?)
                .filter(|end| end.is_multiple_of(self.alignment()))
                .ok_or_else(padded),
        }
    }

    /// The same, but padding at its end does not matter and is left out.
    pub(super) fn extent(&self) -> Result<u64> {
        let Self::Record(fields) = self else { return self.size() };
        fields.iter().try_fold(0u64, |offset, field| {
            let fits = offset.is_multiple_of(field.alignment()) && !matches!(field, Self::Pointer);
            if fits { Ok(offset.saturating_add(field.size()?)) } else { Err(padded()) }
        })
    }

    /// The offset and the shape of each field.
    pub(super) fn fields(&self) -> Result<Vec<(u64, &Self)>> {
        // A struct with padding has no size, and no known offsets either.
        let (Self::Record(fields), _, mut end) = (self, self.extent()?, 0) else {
            return Ok(Vec::new());
        };
        let placed = |field| {
            let start = end;
            end += Self::size(field)?;
            Ok((start, field))
        };
        fields.iter().map(placed).collect()
    }

    fn alignment(&self) -> u64 {
        match self {
            Self::Array(_, element) => element.alignment(),
            Self::Record(fields) => fields.iter().map(Self::alignment).max().unwrap_or(1),
            _ => self.size().unwrap_or(1).max(1),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Number(ty) => ty.fmt(f),
            Self::Pointer => f.write_str("i8*"),
            Self::Record(fields) => write!(f, "{{ {} }}", fields.iter().format(", ")),
            Self::Array(count, element) => write!(f, "[{count} x {element}]"),
        }
    }
}

fn scalar(word: &str) -> Option<Scalar> {
    let integer =
        || integer_width(word).filter(|n| (1..=64).contains(n)).map(|n| Scalar::Int(n as u8));
    Float::from_name(word).map(Scalar::Float).or_else(integer)
}

fn integer_width(word: &str) -> Option<u32> {
    word.strip_prefix('i')?.parse().ok()
}

impl<'a> Cursor<'_, 'a> {
    pub(super) fn is_at_type(&self) -> bool {
        let token = self.peek();
        Float::from_name(token.text).is_some()
            || matches!(token.text, "<" | "{" | "[" | "void" | "ptr")
            || token.kind == Kind::Local
            || integer_width(token.text).is_some()
            || FOREIGN.contains(&token.text)
    }

    /// A type that must be a number's.
    pub(super) fn ty(&mut self) -> Result<Type> {
        let start = *self;
        let ty = self.number_type()?;
        match self.peek().text {
            "*" | "addrspace" => Err(start.outside("a computation on pointers")),
            _ => Ok(ty),
        }
    }

    fn number_type(&mut self) -> Result<Type> {
        if !self.eat("<") {
            return Ok(Type { scalar: self.scalar()?, lanes: 1 });
        }
        let lanes = match self.peek().text {
            "vscale" => {
                self.position += 2;
                self.number::<u64>()?.saturating_mul(VSCALE)
            }
            "{" => return Err(self.outside("a packed struct")),
            _ => self.number::<u64>()?,
        };
        if !(2..=MAX_LANES as u64).contains(&lanes) {
            return Err(
                self.outside(format!("a vector of {lanes} lanes (2 to {MAX_LANES} are read)"))
            );
        }
        self.expect("x")?;
        let scalar = self.scalar()?;
        if matches!(self.peek().text, "*" | "addrspace") {
            return Err(self.outside("a computation on pointers"));
        }
        self.expect(">")?;
        Ok(Type { scalar, lanes: lanes as u8 })
    }

    fn scalar(&mut self) -> Result<Scalar> {
        let token = self.peek();
        let scalar = scalar(token.text).ok_or_else(|| match token.text {
            "ptr" => self.outside("a computation on pointers"),
            "{" | "[" => self.outside("a computation on aggregates"),
            _ if token.kind == Kind::Local && self.peek_past(1).text != "," => {
                self.outside("a computation on aggregates")
            }
            "<" => self.expected("a scalar type"),
            text if self.is_at_type() && token.kind == Kind::Word => {
                self.outside(format!("the type {text:.20}"))
            }
            _ => self.expected("a type"),
        })?;
        self.advance();
        Ok(scalar)
    }

    pub(super) fn shape(&mut self, module: &Module<'a>) -> Result<Shape> {
        let shape = self.result_shape(module)?;
        match self.peek().text {
            "(" => Err(self.outside("a function type")),
            _ => Ok(shape),
        }
    }

    /// That of a call, which may go on to list the callee's parameters.
    pub(super) fn result_shape(&mut self, module: &Module<'a>) -> Result<Shape> {
        self.shape_within(module, &mut { MAX_PARTS })
    }

    fn after_group(mut self) -> Option<&'a str> {
        self.skip().ok().map(|()| self.peek().text)
    }

    fn shape_within(&mut self, module: &Module<'a>, parts: &mut usize) -> Result<Shape> {
        let too_large = || self.outside(format!("a type of more than {MAX_PARTS} parts"));
        *parts = parts.checked_sub(1).ok_or_else(too_large)?;
        let mut shape = if self.eat("ptr") {
            Shape::Pointer
        } else if self.eat("void") {
            Shape::Void
        } else if self.eat("{") {
            Shape::Record(self.list("}", |cursor| cursor.shape_within(module, parts))?)
        } else if self.eat("[") {
            let count = self.number()?;
            self.expect("x")?;
            let element = self.shape_within(module, parts)?;
            self.expect("]")?;
            Shape::Array(count, element.into())
        } else if self.peek().kind == Kind::Local {
            let mut definition =
                module.named_type(self.peek().name()).ok_or_else(|| self.expected("a type"))?;
            self.advance();
            definition.shape_within(module, parts)?
        } else {
            Shape::Number(self.number_type()?)
        };
        loop {
            match self.peek().text {
                "addrspace" => self.skip_attribute()?,
                "*" => (shape, _) = (Shape::Pointer, self.advance()),
                "(" if self.after_group().is_some_and(|next| next == "*") => self.skip()?,
                _ => return Ok(shape),
            }
        }
    }
}
