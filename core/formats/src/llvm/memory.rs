//! Reads what has to do with memory: accesses, stack slots, pointers into aggregates, and global variables.

use canonball_ir::{Area, IntPredicate, Literal, MathOp, Op, Type};

use super::{
    Module,
    constant::{Value, bits_of},
    function::{Reader, flagged},
    tokens::{Cursor, Kind},
    types::Shape,
};
use crate::{Unreadable, lift::Expr, unreadable::Result};

/// Of a constant global.
const MAX_NUMBERS: usize = 256;
const ORDERINGS: [&str; 7] =
    ["syncscope", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

impl<'a> Reader<'_, 'a> {
    /// The shape that a load or store moves.
    fn accessed(&mut self) -> Result<Shape> {
        self.cursor.eat("atomic");
        self.cursor.eat("volatile");
        self.cursor.shape(self.module)
    }

    /// That of an atomic access, which means nothing to a single thread.
    fn skip_ordering(&mut self) -> Result<()> {
        while ORDERINGS.contains(&self.cursor.peek().text) {
            self.cursor.skip_attribute()?;
        }
        Ok(())
    }

    /// `atomicrmw`, which gives what was there before.
    pub(super) fn update(&mut self) -> Result<Value<'a>> {
        self.cursor.eat("volatile");
        let (start, name) = (self.cursor, self.cursor.advance().text);
        let pointer = self.cursor.pointer(self.module)?;
        self.cursor.expect(",")?;
        let (ty, operand) = self.cursor.typed_operand()?;
        self.skip_ordering()?;
        let old = Expr::Load(pointer.clone().into(), Some(ty));
        let op = match name {
            "xchg" => None,
            "fmin" => Some(Op::Math(MathOp::MinNum)),
            "fmax" => Some(Op::Math(MathOp::MaxNum)),
            "fadd" | "fsub" | "add" | "sub" | "and" | "or" | "xor" => Op::from_name(name),
            _ => return Err(start.outside(format!("`atomicrmw {name:.20}`"))),
        };
        let flags = self.function_flags.when(ty.is_float());
        let new =
            op.map_or(operand.clone(), |op| Expr::Apply(op, flags, ty, vec![old.clone(), operand]));
        Ok(Expr::Field(Expr::Tuple(vec![old, pointer.store(new)]).into(), 0))
    }

    pub(super) fn load(&mut self) -> Result<Value<'a>> {
        let shape = self.accessed()?;
        self.cursor.expect(",")?;
        let pointer = self.cursor.pointer(self.module)?;
        self.skip_ordering()?;
        each_part(&shape, pointer, |_, part, cell| Expr::Load(cell.into(), part.number()))
    }

    pub(super) fn store(&mut self) -> Result<Value<'a>> {
        let is_volatile = self.cursor.peek().text == "volatile";
        let shape = self.accessed()?;
        let value = self.cursor.value(&shape, self.module)?;
        self.cursor.expect(",")?;
        // LLVM's tests keep a value alive by a volatile store to no place.
        let mut ahead = self.cursor;
        let is_pointer = ahead.shape(self.module).is_ok();
        if is_pointer && is_volatile && ahead.eat("undef") {
            self.cursor = ahead;
            return Ok(Expr::Observe(Area::VOLATILE_STORE.into(), vec![value]));
        }
        // InstCombine marks in this way what cannot be reached.
        if is_pointer && !is_volatile && ahead.eat("poison") {
            self.cursor = ahead;
            return Ok(Expr::of(Op::Assume, Type::BOOL, [Expr::splat(Type::BOOL, 0)]));
        }
        let pointer = self.cursor.pointer(self.module)?;
        self.skip_ordering()?;
        each_part(&shape, pointer, |field, part, cell| {
            let own = field.map_or(value.clone(), |field| Expr::Field(value.clone().into(), field));
            // The function's flags will be on the phi that a stack slot becomes.
            cell.store(flagged(part.number(), self.function_flags, own))
        })
    }

    pub(super) fn alloca(&mut self) -> Result<Value<'a>> {
        if matches!(self.cursor.peek().text, "inalloca" | "swifterror") {
            return Err(self.cursor.outside("a special stack slot"));
        }
        let (shape, mut ahead) = (self.cursor.shape(self.module)?, self.cursor);
        if !(ahead.eat(",") && ahead.is_at_type()) {
            return Ok(Expr::Slot(shape.extent()?, None));
        }
        self.cursor = ahead;
        Ok(Expr::Slot(shape.size()?.saturating_mul(self.cursor.index()?), None))
    }
}

/// A struct is accessed field by field.
fn each_part<'a>(
    shape: &Shape,
    pointer: Value<'a>,
    access: impl Fn(Option<usize>, &Shape, Value<'a>) -> Value<'a>,
) -> Result<Value<'a>> {
    match shape {
        Shape::Number(_) | Shape::Pointer => Ok(access(None, shape, pointer)),
        Shape::Record(fields) if fields.iter().all(|field| field.number().is_some()) => {
            let field = |(field, (offset, part))| {
                access(Some(field), part, pointer.clone().plus_bytes(offset))
            };
            Ok(Expr::Tuple(shape.fields()?.into_iter().enumerate().map(field).collect()))
        }
        _ => Err(Unreadable::outside("an array or a nested aggregate as a value")),
    }
}

impl<'a> Cursor<'_, 'a> {
    pub(super) fn pointer(&mut self, module: &Module<'a>) -> Result<Value<'a>> {
        let start = *self;
        match self.shape(module)? {
            Shape::Pointer => self.value(&Shape::Pointer, module),
            _ => Err(start.expected("a pointer")),
        }
    }

    /// A typed operand that must be a constant.
    fn index(&mut self) -> Result<u64> {
        match self.typed_operand()?.1 {
            Expr::Const(literal) if literal.is_defined() && !literal.ty.is_vector() => {
                Ok(literal.bits().sum())
            }
            _ => Err(Unreadable::outside("an index that is no constant")),
        }
    }

    /// What follows the word `getelementptr`, in an instruction or a constant.
    pub(super) fn element_pointer(&mut self, module: &Module<'a>) -> Result<Value<'a>> {
        let mut is_unsigned = false;
        while self.peek().kind == Kind::Word && !self.is_at_type() {
            is_unsigned |= self.peek().text == "nuw";
            if self.advance().text == "inrange" {
                self.skip()?;
            }
        }
        let is_constant = self.eat("(");
        let mut shape = Shape::Array(0, self.shape(module)?.into());
        self.expect(",")?;
        let mut pointer = self.pointer(module)?;
        while self.peek_past(1).kind != Kind::Metadata && self.eat(",") {
            let element = match shape {
                Shape::Record(_) => {
                    let missing = || Unreadable::malformed("a struct has no such field");
                    let (offset, field) =
                        *shape.fields()?.get(self.index()? as usize).ok_or_else(missing)?;
                    (pointer, shape) = (pointer.plus_bytes(offset), field.clone());
                    continue;
                }
                Shape::Array(_, element) => *element,
                Shape::Number(ty) if ty.is_vector() && ty.scalar.width() % 8 == 0 => {
                    Shape::Number(ty.with_lanes(1))
                }
                _ => return Err(self.outside("a pointer into a number")),
            };
            let (ty, index) = self.typed_operand()?;
            if is_unsigned && !ty.is_vector() && bits_of(&index).is_none() {
                pointer = pointer
                    .after(Expr::Require(index.clone().compared(IntPredicate::Sge, ty, 0).into()));
            }
            if bits_of(&index) != Some(0) || ty.is_vector() {
                pointer = Expr::Offset(pointer.into(), index.into(), element.size()?);
            }
            shape = element;
        }
        if is_constant { self.expect(")").map(|()| pointer) } else { Ok(pointer) }
    }

    /// Adds the `numbers` of an initializer that lies at `offset`.
    fn initializer(
        &mut self,
        shape: &Shape,
        offset: u64,
        module: &Module<'a>,
        numbers: &mut Vec<(u64, Literal)>,
    ) -> Result<()> {
        let unknown =
            self.outside(format!("a global that is not a table of up to {MAX_NUMBERS} numbers"));
        let parts = match shape {
            _ if numbers.len() >= MAX_NUMBERS => return Err(unknown),
            Shape::Number(ty) => {
                return self.constant(*ty).map(|number| numbers.push((offset, number)));
            }
            Shape::Record(_) => shape.fields()?,
            Shape::Array(count, element) if *count <= MAX_NUMBERS as u64 => {
                let size = element.size()?;
                (0..*count).map(|n| (n * size, &**element)).collect()
            }
            _ => return Err(unknown),
        };
        // One word may stand for all the parts.
        let is_listed = match self.peek().text {
            "zeroinitializer" | "undef" | "poison" => false,
            "[" | "{" => true,
            _ => return Err(unknown),
        };
        for (start, part) in parts {
            let mut own = *self;
            if is_listed {
                own.advance();
                own.shape(module)?;
            }
            own.initializer(part, offset + start, module, numbers)?;
            *self = if is_listed { own } else { *self };
        }
        self.advance();
        Ok(())
    }
}

impl<'a> Module<'a> {
    /// A pointer to it. What only this module can write is left out, since a tool may know all its values.
    pub(super) fn global(&self, name: &str) -> Result<Value<'a>> {
        let unknown = || Unreadable::outside("a global variable");
        let mut cursor = self.tokens.cursor(*self.globals.get(name).ok_or_else(unknown)?);
        let (mut is_local, mut is_replaceable) = (false, false);
        while !matches!(cursor.peek().text, "global" | "constant") {
            match cursor.peek().text {
                "internal" | "private" => is_local = true,
                "external" | "weak" | "linkonce" | "common" | "externally_initialized" => {
                    is_replaceable = true
                }
                "alias" | "ifunc" | "extern_weak" | "" => return Err(unknown()),
                _ => {}
            }
            cursor.skip_attribute()?;
        }
        let (is_constant, shape) = (cursor.advance().text == "constant", cursor.shape(self)?);
        if is_constant && !is_replaceable {
            let mut numbers = Vec::new();
            cursor.initializer(&shape, 0, self, &mut numbers)?;
            return Ok(Expr::Table(shape.size()?, numbers));
        }
        match shape.size()? {
            _ if is_local => Err(Unreadable::outside("a static variable")),
            size @ 1.. if !name.contains(';') => {
                Ok(Expr::Extern { name: name.to_owned(), size, is_constant })
            }
            _ => Err(unknown()),
        }
    }
}
