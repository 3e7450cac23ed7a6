//! Operands and constants.

use canonball_ir::{Float, Lane, Literal, Op, Scalar, Type};

use super::{
    Module,
    tokens::{Cursor, Kind},
    types::Shape,
};
use crate::{Unreadable, lift::Expr, unreadable::Result};

pub(super) type Value<'a> = Expr<&'a str>;

/// Of a constant, in its first lane.
pub(super) fn bits_of(expr: &Value) -> Option<u64> {
    match expr {
        Expr::Const(literal) => literal.lanes[0].bits(),
        Expr::Promised(_, inner) => bits_of(inner),
        _ => None,
    }
}

impl<'a> Cursor<'_, 'a> {
    pub(super) fn typed_operand(&mut self) -> Result<(Type, Value<'a>)> {
        let ty = self.ty()?;
        Ok((ty, self.operand(ty)?))
    }

    pub(super) fn operand(&mut self, ty: Type) -> Result<Value<'a>> {
        if self.peek().kind == Kind::Local {
            return Ok(Expr::Named(self.advance().name(), Some(ty)));
        }
        if !self.eat("bitcast") {
            return self.constant(ty).map(Expr::Const);
        }
        self.expect("(")?;
        let from = self.ty()?;
        let constant = Expr::Const(self.constant(from)?);
        self.expect("to")?;
        let to = self.ty()?;
        self.expect(")").map(|()| Expr::of(Op::Bitcast, to, [constant]))
    }

    /// An operand of any shape.
    pub(super) fn value(&mut self, shape: &Shape, module: &Module<'a>) -> Result<Value<'a>> {
        let token = self.peek();
        match (shape, token.kind) {
            (Shape::Number(ty), _) => self.operand(*ty),
            (_, Kind::Local) => Ok(Expr::Named(self.advance().name(), None)),
            (Shape::Pointer, Kind::Global) => {
                module.global(self.advance().name()).map_err(|error| error.at(token.at))
            }
            (Shape::Pointer, _) if self.eat("null") => Ok(Expr::Null),
            (Shape::Pointer, _) if self.eat("getelementptr") => self.element_pointer(module),
            (Shape::Record(fields), _) => {
                let types = fields.iter().map(Shape::number).collect::<Option<Vec<_>>>();
                let types = types.ok_or_else(|| self.outside("a nested aggregate"))?;
                if self.eat("{") {
                    return self.list("}", |cursor| Ok(cursor.typed_operand()?.1)).map(Expr::Tuple);
                }
                let fields = types.into_iter().map(|ty| self.clone().operand(ty));
                let fields = fields.collect::<Result<_>>()?;
                self.advance();
                Ok(Expr::Tuple(fields))
            }
            _ if token.text.is_empty() => Err(self.expected("a value")),
            _ => Err(self.outside("a constant pointer or array")),
        }
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Literal> {
        let start = *self;
        let lane = |cursor: &mut Self| match cursor.ty()? {
            own if own == ty.with_lanes(1) => cursor.lane(ty.scalar),
            own => Err(start.malformed(format!("a {ty} has a lane of type {own}"))),
        };
        if self.eat("splat") {
            self.expect("(")?;
            let literal = Literal::filled(ty, lane(self)?);
            self.expect(")")?;
            Ok(literal)
        } else if let Some(mut rest) = self.start_of_an_old_splat() {
            let literal = Literal::filled(ty, lane(&mut rest)?);
            self.advance();
            self.skip().map(|()| literal)
        } else if self.eat("<") {
            let lanes = self.list(">", lane)?;
            if lanes.len() != ty.lane_count() {
                return Err(start.malformed(format!("a {ty} has {} lanes here", lanes.len())));
            }
            Ok(Literal { ty, lanes: lanes.into() })
        } else if ty.is_vector() && self.peek().kind == Kind::Number {
            Err(self.expected(&format!("a value of type {ty}")))
        } else {
            Ok(Literal::filled(ty, self.lane(ty.scalar)?))
        }
    }

    /// Up to release 19, that of a scalable vector is a shuffle of an insertion. Gives the place of its scalar.
    fn start_of_an_old_splat(mut self) -> Option<Self> {
        let mut opens = |word| {
            self.eat(word)
                && self.eat("(")
                && self.peek_past(1).text == "vscale"
                && self.ty().is_ok()
        };
        (opens("shufflevector") && opens("insertelement")).then_some(())?;
        self.position += 2;
        Some(self)
    }

    fn lane(&mut self, scalar: Scalar) -> Result<Lane> {
        let token = self.peek();
        let lane = match (token.text, scalar) {
            ("undef", _) => Some(Lane::Undef),
            ("poison", _) => Some(Lane::Poison),
            ("zeroinitializer", _) | ("false", Scalar::BOOL) => Some(Lane::Bits(0)),
            ("true", Scalar::BOOL) => Some(Lane::Bits(1)),
            _ if token.kind != Kind::Number => None,
            (text, Scalar::Float(float)) => float_bits(text, float).map(Lane::Bits),
            (text, Scalar::Int(_)) => {
                integer_bits(text).map(|bits| Lane::Bits(bits & scalar.mask()))
            }
        };
        let lane = lane.ok_or_else(|| self.no_constant(scalar))?;
        self.advance();
        Ok(lane)
    }

    fn no_constant(&self, scalar: Scalar) -> Unreadable {
        let is_expression = (1..4).any(|ahead| self.peek_past(ahead).text == "(");
        match self.peek().kind {
            Kind::Word if is_expression => self.outside("a constant expression"),
            _ => self.expected(&format!("a value of type {scalar}")),
        }
    }
}

fn integer_bits(text: &str) -> Option<u64> {
    match text.strip_prefix("u0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        // LLVM takes any number of digits, and keeps the low bits.
        None => {
            let (sign, digits) =
                text.strip_prefix('-').map_or((1, text), |digits| (u64::MAX, digits));
            let digit = |sum: u64, digit: char| {
                Some(sum.wrapping_mul(10).wrapping_add(digit.to_digit(10)?.into()))
            };
            Some(digits.chars().try_fold(0, digit)?.wrapping_mul(sign))
        }
    }
}

/// What starts a literal that is the format's own bits, in every release, if there is such a literal.
pub(super) const fn own_bits_prefix(float: Float) -> Option<&'static str> {
    match float {
        Float::Half => Some("0xH"),
        Float::BFloat => Some("0xR"),
        Float::Single | Float::Double => None,
    }
}

/// Plain hexadecimal is the bits of a double with the same value. `0xH` and, from release 23, `f0x`
/// are the type's own bits; that release also rounds decimals, and names infinities and NaNs.
pub(super) fn float_bits(text: &str, float: Float) -> Option<u64> {
    let hex = |digits| u64::from_str_radix(digits, 16).ok();
    if let Some(digits) =
        text.strip_prefix("f0x").or_else(|| text.strip_prefix(own_bits_prefix(float)?))
    {
        return hex(digits).filter(|&bits| bits <= Scalar::Float(float).mask());
    }
    match text.strip_prefix("0x").filter(|digits| !digits.contains('.')) {
        Some(digits) => {
            let bits = Float::Double.convert(hex(digits)?, float);
            (Some(float.convert(bits, Float::Double)) == hex(digits)).then_some(bits)
        }
        None => float.parse(text).filter(|_| text.contains(['.', 'n'])),
    }
}
