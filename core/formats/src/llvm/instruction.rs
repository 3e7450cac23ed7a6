//! Reads one instruction that does not end its block.

use canonball_ir::{Flags, MAX_LANES, Op, Relations, Type};

use super::{
    constant::Value,
    function::Reader,
    spelling::{self, Layout},
    tokens::Kind,
    types::Shape,
};
use crate::{Unreadable, lift::Expr, unreadable::Result};

/// LLVM's other instructions. Any further word is a mistake.
const OUTSIDE: [&str; 15] = [
    "invoke",
    "callbr",
    "resume",
    "indirectbr",
    "landingpad",
    "catchswitch",
    "catchret",
    "catchpad",
    "cleanuppad",
    "cleanupret",
    "va_arg",
    "fence",
    "cmpxchg",
    "inttoptr",
    "uselistorder",
];

impl<'a> Reader<'_, 'a> {
    /// With its metadata. Also says whether it has a value.
    pub(super) fn instruction(&mut self) -> Result<(Value<'a>, bool)> {
        let _ = self.cursor.eat("tail") || self.cursor.eat("notail") || self.cursor.eat("musttail");
        let start = self.cursor;
        let word = self.cursor.advance().text;
        let (mut expr, has_value) = match word {
            "call" => self.call()?,
            "store" => (self.store()?, false),
            "load" => (self.load()?, true),
            "atomicrmw" => (self.update()?, true),
            "alloca" => (self.alloca()?, true),
            "getelementptr" => (self.cursor.element_pointer(self.module)?, true),
            "extractvalue" | "insertvalue" => (self.field(word == "insertvalue")?, true),
            _ if OUTSIDE.contains(&word) => return Err(start.outside(format!("`{word}`"))),
            _ => (self.computation(word)?.ok_or_else(|| start.expected("an instruction"))?, true),
        };
        let (attached, promise) = self.attachments()?;
        match &mut expr {
            Expr::Apply(_, flags, ty, operands) => {
                let has_floats = ty.is_float()
                    || operands.first().and_then(Expr::ty).is_some_and(Type::is_float);
                *flags |= (attached | self.function_flags).when(has_floats);
            }
            _ if !attached.is_empty() => return Err(start.outside("`!fpmath` on a call")),
            _ => {}
        }
        Ok((expr.promised(promise), has_value))
    }

    pub(super) fn flags(&mut self) -> Flags {
        let mut flags = Flags::empty();
        while self.cursor.peek().kind == Kind::Word && !self.cursor.is_at_type() {
            flags |= match self.cursor.peek().text {
                "fast" => Flags::FAST_MATH,
                word => match Flags::from_word(word) {
                    Some(flag) => flag,
                    None => break,
                },
            };
            self.cursor.advance();
        }
        flags
    }

    /// `None` if LLVM has no instruction called `word`.
    fn computation(&mut self, word: &str) -> Result<Option<Value<'a>>> {
        let flags = self.flags();
        let (op, ty, operands) =
            match (word, Op::from_name(word).map(|op| (op, spelling::layout(op)))) {
                ("extractelement" | "insertelement", _) => {
                    return self.lane_access(word, flags).map(Some);
                }
                _ if let Some(value) = self.on_pointers(word)? => return Ok(Some(value)),
                ("addrspacecast" | "ptrtoint" | "ptrtoaddr", _) => {
                    return Err(self.cursor.outside("a computation on pointers"));
                }
                ("fcmp" | "icmp", _) => {
                    let predicate = self.cursor.peek().text;
                    let op = match word {
                        "fcmp" => Relations::from_predicate(predicate).map(Op::FCmp),
                        _ => predicate.parse().ok().map(Op::ICmp),
                    };
                    let op = op.ok_or_else(|| self.cursor.expected("a predicate"))?;
                    self.cursor.advance();
                    let (ty, operands) = self.operands(2, Layout::TypedOnce)?;
                    (op, ty.as_bool(), operands)
                }
                ("shufflevector", _) => {
                    let (ty, operands) = self.operands(2, Layout::EachTyped)?;
                    self.cursor.expect(",")?;
                    let mask_type = self.cursor.ty()?;
                    let mut mask = [None; MAX_LANES];
                    for (slot, lane) in mask.iter_mut().zip(self.cursor.constant(mask_type)?.lanes)
                    {
                        *slot = lane.bits().map(|index| u8::try_from(index).unwrap_or(u8::MAX));
                    }
                    (Op::Shuffle(mask), ty.with_lanes(mask_type.lanes), operands)
                }
                (_, Some((op, layout @ (Layout::TypedOnce | Layout::EachTyped)))) => {
                    let (ty, operands) = self.operands(op.arity().unwrap_or(1), layout)?;
                    (op, ty, operands)
                }
                (_, Some((op, Layout::Cast))) => {
                    let (_, operands) = self.operands(1, Layout::Cast)?;
                    self.cursor.expect("to")?;
                    (op, self.cursor.ty()?, operands)
                }
                (_, Some((_, Layout::Phi))) => return self.phi(flags).map(Some),
                _ => return Ok(None),
            };
        Ok(Some(Expr::Apply(op, flags, ty, operands)))
    }

    /// `None`, and nothing is taken, unless its operands are pointers or structs.
    fn on_pointers(&mut self, word: &str) -> Result<Option<Value<'a>>> {
        let (module, mut cursor) = (self.module, self.cursor);
        let (predicate, condition) = match word {
            "icmp" => (cursor.advance().text.parse().ok(), None),
            "select" => (
                None,
                Some(cursor.typed_operand().and_then(|(_, own)| cursor.expect(",").map(|()| own))?),
            ),
            "bitcast" | "addrspacecast" | "ptrtoint" | "ptrtoaddr" => (None, None),
            _ => return Ok(None),
        };
        let Ok(shape @ (Shape::Pointer | Shape::Record(_))) = cursor.shape(module) else {
            return Ok(None);
        };
        let first = cursor.value(&shape, module)?;
        cursor.advance();
        let value = match (predicate, condition) {
            (Some(predicate), _) => {
                Expr::ComparePointers(predicate, [first, cursor.value(&shape, module)?].into())
            }
            (_, Some(condition)) => {
                cursor.shape(module)?;
                Expr::Choose([condition, first, cursor.value(&shape, module)?].into())
            }
            _ => match cursor.shape(module)?.number() {
                Some(ty) => Expr::AddressOf(first.into()).resized(Type::int(64), ty.scalar, false),
                None => first,
            },
        };
        self.cursor = cursor;
        Ok(Some(value))
    }

    /// With the type of the last.
    fn operands(&mut self, count: usize, layout: Layout) -> Result<(Type, Vec<Value<'a>>)> {
        let mut ty = self.cursor.ty()?;
        let mut operands = vec![self.cursor.operand(ty)?];
        while operands.len() < count {
            self.cursor.expect(",")?;
            if layout == Layout::EachTyped {
                ty = self.cursor.ty()?;
            }
            operands.push(self.cursor.operand(ty)?);
        }
        Ok((ty, operands))
    }

    fn lane_access(&mut self, word: &str, flags: Flags) -> Result<Value<'a>> {
        let inserts = word == "insertelement";
        let (_, operands) = self.operands(1 + usize::from(inserts), Layout::EachTyped)?;
        self.cursor.expect(",")?;
        let (vector, (_, index)) =
            (operands[0].ty().unwrap_or(Type::BOOL), self.cursor.typed_operand()?);
        let ty = if inserts { vector } else { vector.with_lanes(1) };
        let op = if inserts { Op::InsertLane } else { Op::ExtractLane };
        Ok(index.choose_lane(vector.lanes, ty, |lane| {
            Expr::Apply(op(lane), flags, ty, operands.clone())
        }))
    }

    fn phi(&mut self, flags: Flags) -> Result<Value<'a>> {
        let (shape, mut incoming) = (self.cursor.shape(self.module)?, Vec::new());
        while self.cursor.eat("[") {
            let value = self.cursor.value(&shape, self.module)?;
            self.cursor.expect(",")?;
            incoming.push((self.cursor.take(Kind::Local)?, value));
            self.cursor.expect("]")?;
            self.cursor.position +=
                usize::from(self.cursor.peek_past(1).text == "[" && self.cursor.peek().text == ",");
        }
        Ok(Expr::Phi(
            flags | self.function_flags.when(shape.number().is_some_and(Type::is_float)),
            incoming,
        ))
    }

    fn field(&mut self, inserts: bool) -> Result<Value<'a>> {
        let shape = self.cursor.shape(self.module)?;
        let Shape::Record(fields) = &shape else {
            return Err(Unreadable::outside("an array as a value"));
        };
        let record = self.cursor.value(&shape, self.module)?;
        self.cursor.expect(",")?;
        let new = inserts.then(|| self.cursor.typed_operand()).transpose()?;
        self.cursor.position += usize::from(inserts);
        let index: usize = self.cursor.number()?;
        if self.cursor.peek().text == "," && self.cursor.peek_past(1).kind == Kind::Number {
            return Err(self.cursor.outside("a nested aggregate"));
        }
        let old = |index| Expr::Field(record.clone().into(), index);
        Ok(match new {
            Some((_, new)) => Expr::Tuple(
                (0..fields.len())
                    .map(|at| if at == index { new.clone() } else { old(at) })
                    .collect(),
            ),
            None => old(index),
        })
    }
}
