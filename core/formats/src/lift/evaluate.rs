//! One expression of a draft.

use std::hash::Hash;

use canonball_ir::{
    Area, Classes, Def, Holder, IntOp, IntPredicate, Invalid, Lane, Literal, Op, Promise, Type,
    ValueId,
};
use itertools::Itertools;
use smallvec::SmallVec;

use super::{Address, Expr, Lifter, Meaning, state::Frame};
use crate::{Unreadable, unreadable::Result};

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    pub(super) fn evaluate(&mut self, expr: &Expr<N>, frame: &Frame<N>) -> Result<Meaning> {
        self.spend(1)?;
        let nothing = || Meaning::Tuple([].into());
        Ok(match expr {
            Expr::Named(name, ty) => match frame.escaped.get(name) {
                Some(address) => self.named(self.memory.get(address), *ty)?,
                None => self.named(frame.names.get(name), *ty)?,
            },
            Expr::Const(literal) => Meaning::Number(self.builder.constant(literal.clone())),
            Expr::Require(condition) => {
                let condition = self.evaluate_number(condition, frame)?;
                self.require(condition).map(|()| nothing())?
            }
            Expr::Apply(op, flags, ty, operands) => {
                let args: SmallVec<[ValueId; 4]> = operands
                    .iter()
                    .map(|operand| self.evaluate_number(operand, frame))
                    .try_collect()?;
                Meaning::Number(self.builder.checked(*op, *flags, *ty, &args)?)
            }
            Expr::Phi(..) => return Err(Invalid::BadPhi.into()),
            Expr::Promised(promise, value) => {
                let value = self.evaluate(value, frame)?;
                self.promised(*promise, value)?
            }
            Expr::Tuple(parts) => Meaning::Tuple(self.evaluate_all(parts, frame)?.into()),
            Expr::Field(tuple, index) => {
                let part = self.evaluate(tuple, frame)?.field(*index).cloned();
                part.ok_or_else(|| Unreadable::malformed("a value has no such field"))?
            }
            Expr::Call(name, arguments) => {
                let arguments = self.evaluate_all(arguments, frame)?;
                self.call(*name, arguments)?
            }
            Expr::Observe(callee, arguments) => {
                let arguments: Vec<_> =
                    arguments.iter().map(|own| self.evaluate_number(own, frame)).try_collect()?;
                self.observe(callee, &arguments).map(|()| nothing())?
            }
            Expr::Supply { callee, ty, is_pure } => {
                Meaning::Number(self.supply(callee, *ty, *is_pure)?)
            }
            Expr::Choose(parts) => {
                let parts = self.evaluate_all(&parts[..], frame)?;
                self.choose_between(self.number(&parts[0])?, [&parts[1], &parts[2]])?
            }
            Expr::Null => Meaning::Pointer(Address::NULL),
            Expr::Extern { name, size, is_constant } => {
                let start =
                    self.share(Area { holder: Holder::Global, position: 0, name: name.clone() });
                let slot = &mut self.slots[start.slot];
                (slot.size, slot.is_constant) = (slot.size.min(*size), *is_constant);
                Meaning::Pointer(start)
            }
            Expr::Table(size, numbers) => {
                let start = self.slot(*size);
                self.slots[start.slot].is_constant = true;
                self.spend(numbers.len())?;
                for (offset, number) in numbers {
                    let number = Meaning::Number(self.builder.constant(number.clone()));
                    self.store(start.plus(*offset), number)?;
                }
                Meaning::Pointer(start)
            }
            Expr::AddressOf(pointer) => {
                let pointer = self.evaluate(pointer, frame)?;
                Meaning::Number(self.require_any_layout().and_then(|()| self.address_of(&pointer))?)
            }
            Expr::ComparePointers(predicate, pointers) => {
                let pointers = self.evaluate_all(&pointers[..], frame)?;
                Meaning::Number(self.compare_pointers(*predicate, &pointers)?)
            }
            Expr::Slot(size, initial) => {
                let address = self.slot(*size);
                if let Some(initial) = initial {
                    let initial = self.evaluate(initial, frame)?;
                    self.store(address, initial)?;
                }
                Meaning::Pointer(address)
            }
            Expr::Variable(name) => {
                let address =
                    self.variables.get(name).copied().unwrap_or_else(|| self.slot(u64::MAX));
                self.variables.insert(*name, address);
                Meaning::Pointer(address)
            }
            Expr::Global(name) => {
                let address = self.variables.get(name).copied().map(Meaning::Pointer);
                address.ok_or_else(|| Unreadable::outside("a global variable"))?
            }
            Expr::Offset(base, index, size) => {
                let (base, index) =
                    (self.evaluate(base, frame)?, self.evaluate_number(index, frame)?);
                self.offset(base, index, *size)?
            }
            Expr::Load(pointer, Some(ty)) => {
                let pointer = self.evaluate(pointer, frame)?;
                Meaning::Number(self.read(&pointer, *ty)?)
            }
            Expr::Load(pointer, None) => {
                let address = self.pointer(pointer, frame)?;
                let held = self.memory.get(&address).filter(|held| held.reach().is_some());
                held.cloned().ok_or_else(|| Unreadable::outside("a pointer of unknown origin"))?
            }
            Expr::Store(pointer, value) => {
                let (pointer, value) =
                    (self.evaluate(pointer, frame)?, self.evaluate(value, frame)?);
                self.write(&pointer, value).map(|()| nothing())?
            }
            Expr::Copy(to, from, size) => {
                let (to, from) = (self.pointer(to, frame)?, self.pointer(from, frame)?);
                self.copy(to, from, *size)?;
                nothing()
            }
            Expr::Clear(pointer) => {
                let slot = self.pointer(pointer, frame)?.slot;
                self.memory.extract_if(Address::whole(slot), |_, _| true).for_each(drop);
                nothing()
            }
        })
    }

    fn named(&self, meaning: Option<&Meaning>, ty: Option<Type>) -> Result<Meaning> {
        let meaning =
            meaning.ok_or_else(|| Unreadable::malformed("a value is used but not defined"))?;
        match (ty, self.number(meaning).map(|id| self.builder.type_of(id))) {
            (Some(wanted), Ok(actual)) if wanted != actual => {
                Err(Unreadable::malformed(format!("a value of type {actual} is used as {wanted}")))
            }
            _ => Ok(meaning.clone()),
        }
    }

    pub(super) fn number(&self, meaning: &Meaning) -> Result<ValueId> {
        match meaning {
            Meaning::Number(id) => Ok(*id),
            Meaning::Pointer(_) | Meaning::Indexed(_) => {
                Err(Unreadable::outside("a computation on pointers"))
            }
            Meaning::Tuple(_) => Err(Unreadable::outside("a computation on aggregates")),
        }
    }

    pub(super) fn evaluate_number(&mut self, expr: &Expr<N>, frame: &Frame<N>) -> Result<ValueId> {
        self.evaluate(expr, frame).and_then(|meaning| self.number(&meaning))
    }

    fn evaluate_all(&mut self, exprs: &[Expr<N>], frame: &Frame<N>) -> Result<Vec<Meaning>> {
        exprs.iter().map(|expr| self.evaluate(expr, frame)).collect()
    }

    fn pointer(&mut self, expr: &Expr<N>, frame: &Frame<N>) -> Result<Address> {
        self.evaluate(expr, frame).and_then(|pointer| self.fixed(&pointer))
    }

    /// Spells out in instructions what a program can promise only of its own arguments and result.
    pub(super) fn promised(&mut self, promise: Promise, meaning: Meaning) -> Result<Meaning> {
        let Meaning::Number(mut value) = meaning else { return Ok(meaning) };
        let builder = &mut self.builder;
        let ty = builder.type_of(value);
        if !promise.fits(ty) {
            return Err(Invalid::BadPromise.into());
        }
        if promise.restricts() {
            let breaks = match promise.range {
                None => builder.inst(Op::IsFpClass(promise.never), ty.as_bool(), &[value]),
                Some([first, end]) => {
                    let [start, size] = [first, end.wrapping_sub(first) & ty.scalar.mask()]
                        .map(|bits| builder.splat(ty, bits));
                    let offset = builder.inst(Op::Int(IntOp::Sub), ty, &[value, start]);
                    builder.inst(Op::ICmp(IntPredicate::Uge), ty.as_bool(), &[offset, size])
                }
            };
            let poison = builder.constant(Literal::filled(ty, Lane::Poison));
            value = builder.inst(Op::Select, ty, &[breaks, poison, value]);
        }
        let is_certain = match &builder.value(value).def {
            Def::Param(promise) => !promise.restricts() || promise.defined,
            Def::Const(literal) => literal.is_defined(),
            Def::Inst(_) => false,
        };
        self.noundef.extend((promise.defined && is_certain).then_some(value));
        if promise.defined && !is_certain {
            // A test that any bits pass is poison exactly where its operand is.
            let mut holds = match ty.is_float() {
                true => builder.inst(Op::IsFpClass(Classes::all()), ty.as_bool(), &[value]),
                false => {
                    let zero = builder.splat(ty, 0);
                    builder.inst(Op::ICmp(IntPredicate::Uge), ty.as_bool(), &[value, zero])
                }
            };
            if ty.is_vector() {
                let all = Type::int(ty.lanes);
                let operands = [builder.inst(Op::Bitcast, all, &[holds]), builder.splat(all, 0)];
                holds = builder.inst(Op::ICmp(IntPredicate::Ne), Type::BOOL, &operands);
            }
            builder.inst(Op::Assume, Type::BOOL, &[holds]);
        }
        Ok(Meaning::Number(value))
    }
}
