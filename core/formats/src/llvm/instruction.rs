//! Reads one instruction that does not end its block.

use canonball_ir::{Flags, MAX_LANES, Op, Relations, Type};

use super::{
    constant::Value,
    function::{Reader, flagged},
    spelling::{self, Layout},
    tokens::Kind,
    types::Shape,
};
use crate::{Unreadable, lift::Expr, unreadable::Result};

/// LLVM's other instructions. Any further word is a mistake.
const OUTSIDE: [&str; 19] = [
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
    "atomicrmw",
    "ptrtoint",
    "inttoptr",
    "ptrtoaddr",
    "musttail",
    "uselistorder",
];

impl<'a> Reader<'_, 'a> {
    /// With its metadata. Also says whether it has a value.
    pub(super) fn instruction(&mut self) -> Result<(Value<'a>, bool)> {
        let _ = self.cursor.eat("tail") || self.cursor.eat("notail");
        let start = self.cursor;
        let word = self.cursor.advance().text;
        let (mut expr, has_value) = match word {
            "call" => self.call()?,
            "store" => (self.store()?, false),
            "load" => (self.load()?, true),
            "alloca" => (self.alloca()?, true),
            "getelementptr" => (self.element_pointer()?, true),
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
                ("bitcast" | "addrspacecast", _)
                    if matches!(self.cursor.clone().shape(self.module), Ok(Shape::Pointer)) =>
                {
                    let pointer = self.pointer()?;
                    self.cursor.expect("to")?;
                    return self.cursor.shape(self.module).map(|_| Some(pointer));
                }
                ("addrspacecast", _) => {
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
        let (ty, mut incoming) = (self.cursor.ty()?, Vec::new());
        while self.cursor.eat("[") {
            let value = self.cursor.operand(ty)?;
            self.cursor.expect(",")?;
            incoming.push((self.cursor.take(Kind::Local)?, value));
            self.cursor.expect("]")?;
            self.cursor.position +=
                usize::from(self.cursor.peek_past(1).text == "[" && self.cursor.peek().text == ",");
        }
        Ok(Expr::Phi(flags | self.function_flags.when(ty.is_float()), incoming))
    }

    fn pointer(&mut self) -> Result<Value<'a>> {
        let start = self.cursor;
        match self.cursor.shape(self.module)? {
            Shape::Pointer => self.cursor.value(&Shape::Pointer),
            _ => Err(start.expected("a pointer")),
        }
    }

    /// The shape that a load or store moves.
    fn accessed(&mut self) -> Result<Shape> {
        if self.cursor.peek().text == "atomic" {
            return Err(self.cursor.outside("an atomic access"));
        }
        self.cursor.eat("volatile");
        match self.cursor.shape(self.module)? {
            shape @ (Shape::Number(_) | Shape::Pointer) => Ok(shape),
            _ => Err(Unreadable::outside("an aggregate in memory")),
        }
    }

    fn load(&mut self) -> Result<Value<'a>> {
        let shape = self.accessed()?;
        self.cursor.expect(",")?;
        Ok(Expr::Load(self.pointer()?.into(), shape.number()))
    }

    fn store(&mut self) -> Result<Value<'a>> {
        let shape = self.accessed()?;
        // The function's flags will be on the phi that a stack slot becomes.
        let value = flagged(shape.number(), self.function_flags, self.cursor.value(&shape)?);
        self.cursor.expect(",")?;
        Ok(self.pointer()?.store(value))
    }

    fn alloca(&mut self) -> Result<Value<'a>> {
        if matches!(self.cursor.peek().text, "inalloca" | "swifterror") {
            return Err(self.cursor.outside("a special stack slot"));
        }
        let mut size = self.cursor.shape(self.module)?.size()?;
        let mut ahead = self.cursor;
        if ahead.eat(",") && ahead.is_at_type() {
            self.cursor = ahead;
            size = size.saturating_mul(self.index()?);
        }
        Ok(Expr::Slot(size, None))
    }

    /// A typed operand that must be a constant.
    fn index(&mut self) -> Result<u64> {
        match self.cursor.typed_operand()?.1 {
            Expr::Const(literal) if literal.is_defined() => Ok(literal.bits().sum()),
            _ => Err(Unreadable::outside("an index that is no constant")),
        }
    }

    fn element_pointer(&mut self) -> Result<Value<'a>> {
        while !self.cursor.is_at_type() {
            self.cursor.skip_attribute()?;
        }
        let mut shape = Shape::Array(0, self.cursor.shape(self.module)?.into());
        self.cursor.expect(",")?;
        let mut pointer = self.pointer()?;
        while self.cursor.peek_past(1).kind != Kind::Metadata && self.cursor.eat(",") {
            (pointer, shape) = match shape {
                Shape::Record(ref fields) => {
                    // A struct with padding has no size, and no known offsets either.
                    shape.size()?;
                    let index = self.index()? as usize;
                    let missing = || Unreadable::malformed("a struct has no such field");
                    let field = fields.get(index).ok_or_else(missing)?.clone();
                    let offset = fields[..index].iter().map(Shape::size).sum::<Result<_>>()?;
                    (pointer.plus_bytes(offset), field)
                }
                Shape::Array(_, element) => {
                    let index = self.cursor.typed_operand()?.1;
                    (Expr::Offset(pointer.into(), index.into(), element.size()?), *element)
                }
                Shape::Number(ty) if ty.is_vector() && ty.scalar.width() % 8 == 0 => {
                    let (lane, index) =
                        (Shape::Number(ty.with_lanes(1)), self.cursor.typed_operand()?.1);
                    (Expr::Offset(pointer.into(), index.into(), lane.size()?), lane)
                }
                _ => return Err(self.cursor.outside("a pointer into a number")),
            };
        }
        Ok(pointer)
    }

    fn field(&mut self, inserts: bool) -> Result<Value<'a>> {
        let shape = self.cursor.shape(self.module)?;
        let Shape::Record(fields) = &shape else {
            return Err(Unreadable::outside("an array as a value"));
        };
        let record = self.cursor.value(&shape)?;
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
