//! How a function declares its parameters and its result.

use canonball_ir::{Scalar, Type};

use super::tokens::{Cursor, Kind, TypeModifier};
use crate::{Unreadable, unreadable::Result};

/// `llc` passes a narrow integer, and each lane of a mask, in whole bytes.
pub(super) fn in_memory(ty: Type) -> Type {
    match ty.scalar {
        Scalar::Int(width) => ty.with_scalar(Scalar::Int(width.next_power_of_two().max(8))),
        Scalar::Float(_) => ty,
    }
}

pub(super) struct Parameter<'a> {
    pub(super) name: &'a str,
    pub(super) at: usize,
    /// Unless it is an array.
    pub(super) scalar: Option<Type>,
    array_width: Option<u64>,
}

impl<'a> Parameter<'a> {
    pub(super) fn read(cursor: &mut Cursor<'_, 'a>) -> Result<Self> {
        if !cursor.eat(".param") {
            return Err(cursor.outside("a parameter in a register"));
        }
        let mut spelled = None;
        while cursor.peek().text.starts_with('.') || cursor.peek().kind == Kind::Number {
            let modifier = cursor.advance().text.strip_prefix('.');
            spelled = spelled.or(modifier.and_then(TypeModifier::parse));
        }
        let (name, ty) = (cursor.advance(), spelled.map(|spelled| spelled.ty));
        let length = cursor.peek_past(1).text.parse::<u32>().ok();
        let is_array = cursor.peek().text == "[" && cursor.skip().is_ok();
        let width = ty.zip(length).map(|(ty, length)| u64::from(ty.width()) * u64::from(length));
        Ok(Self {
            name: name.text,
            at: name.at,
            scalar: ty.filter(|_| !is_array),
            array_width: width.filter(|_| is_array),
        })
    }

    /// PTX ISA, "Device Function Parameters", has the array hold the whole value, and gives no meaning to the
    /// bytes after it. `llc` declares one bit for each lane of a mask, and then uses a byte.
    pub(super) fn check_holds(&self, ty: Type) -> Result<()> {
        if self.array_width.is_some_and(|width| width < in_memory(ty).width().into()) {
            let mistake = "a parameter that is declared too small for its value";
            return Err(Unreadable::outside(mistake).at(self.at));
        }
        Ok(())
    }

    /// Its width and address. A scalar is moved whole, however little of it the type takes.
    pub(super) fn lane(&self, ty: Type, lane: usize) -> (u32, String) {
        let width = self.scalar.unwrap_or(in_memory(ty)).scalar.width();
        (width, format!("[{}+{}]", self.name, lane * width as usize / 8))
    }
}
