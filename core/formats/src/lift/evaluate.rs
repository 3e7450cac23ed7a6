//! One expression of a draft.

use std::hash::Hash;

use canonball_ir::{
    Classes, Def, Flags, IntOp, IntPredicate, Invalid, Lane, Literal, Op, Promise, Type, ValueId,
};
use itertools::Itertools;
use smallvec::SmallVec;

use super::{Address, Expr, Lifter, Meaning, control::Frame};
use crate::{Unreadable, unreadable::Result};

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    pub(super) fn evaluate(&mut self, expr: &Expr<N>, frame: &Frame<N>) -> Result<Meaning> {
        self.spend(1)?;
        let nothing = || Meaning::Tuple([].into());
        Ok(match expr {
            Expr::Named(name, ty) => self.named(frame.names.get(name), *ty)?,
            Expr::Const(literal) => Meaning::Number(self.builder.constant(literal.clone())),
            Expr::Apply(op, flags, ty, operands) => {
                let args: SmallVec<[ValueId; 4]> = operands
                    .iter()
                    .map(|operand| self.evaluate_number(operand, frame))
                    .try_collect()?;
                Meaning::Number(self.builder.checked(*op, *flags, *ty, &args)?)
            }
            Expr::Phi(flags, incoming) => self.phi(*flags, incoming, frame)?,
            Expr::Promised(promise, value) => {
                let value = self.evaluate(value, frame)?;
                self.promised(*promise, value)?
            }
            Expr::Tuple(parts) => Meaning::Tuple(self.evaluate_all(parts, frame)?.into()),
            Expr::Field(tuple, index) => match self.evaluate(tuple, frame)? {
                Meaning::Tuple(parts) if *index < parts.len() => parts[*index].clone(),
                _ => return Err(Unreadable::malformed("a value has no such field")),
            },
            Expr::Call(name, arguments) => {
                let arguments = self.evaluate_all(arguments, frame)?;
                self.call(*name, arguments)?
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
                    (self.pointer(base, frame)?, self.evaluate_number(index, frame)?);
                let Def::Const(Literal { ty, lanes }) = &self.builder.value(index).def else {
                    return Err(Unreadable::outside("an index that is no constant"));
                };
                let index = ty.scalar.signed(lanes[0].bits().unwrap_or(u64::MAX));
                let offset = base.offset.wrapping_add(size.wrapping_mul(index as u64));
                Meaning::Pointer(Address { offset, ..base })
            }
            Expr::Load(pointer, ty) => {
                let address = self.pointer(pointer, frame)?;
                match (ty, self.memory.get(&address)) {
                    (Some(ty), _) => {
                        self.check_readable(address)?;
                        Meaning::Number(self.load(address, *ty)?)
                    }
                    (None, Some(pointer @ Meaning::Pointer(_))) => pointer.clone(),
                    (None, _) => return Err(Unreadable::outside("a pointer of unknown origin")),
                }
            }
            Expr::Store(pointer, value) => {
                let (address, value) =
                    (self.pointer(pointer, frame)?, self.evaluate(value, frame)?);
                self.store(address, value)?;
                nothing()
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
            Meaning::Pointer(_) => Err(Unreadable::outside("a computation on pointers")),
            Meaning::Tuple(_) => Err(Unreadable::outside("a computation on aggregates")),
        }
    }

    fn evaluate_number(&mut self, expr: &Expr<N>, frame: &Frame<N>) -> Result<ValueId> {
        self.evaluate(expr, frame).and_then(|meaning| self.number(&meaning))
    }

    fn evaluate_all(&mut self, exprs: &[Expr<N>], frame: &Frame<N>) -> Result<Vec<Meaning>> {
        exprs.iter().map(|expr| self.evaluate(expr, frame)).collect()
    }

    fn pointer(&mut self, expr: &Expr<N>, frame: &Frame<N>) -> Result<Address> {
        match self.evaluate(expr, frame)? {
            Meaning::Pointer(address) => Ok(address),
            _ => Err(Unreadable::malformed("a value that is no pointer is used as one")),
        }
    }

    fn phi(
        &mut self,
        flags: Flags,
        incoming: &[(N, Expr<N>)],
        frame: &Frame<N>,
    ) -> Result<Meaning> {
        let mut args = SmallVec::<[ValueId; 4]>::new();
        for (label, _) in &frame.from {
            self.spend(incoming.len() / 16)?;
            let (_, arm) = incoming.iter().find(|arm| arm.0 == *label).ok_or(Invalid::BadPhi)?;
            args.push(self.evaluate_number(arm, frame)?);
        }
        let ty = self.builder.type_of(*args.first().ok_or(Invalid::BadPhi)?);
        Ok(Meaning::Number(self.builder.checked(Op::Phi, flags, ty, &args)?))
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
