//! Reads an instruction that computes a value.

use canonball_ir::{
    Dialect, Flags, IntOp, IntPredicate, Lane, Literal, MAX_LANES, MathOp, Op, Rounding, ToIntOp,
    Type,
};
use rspirv::spirv::{GlslStd450Op, Op as Opcode, OpenclStd100Op, Word};

use super::{
    binary::Instruction,
    function::{Reader, Value},
    modes::decoration_flags,
    opcodes,
    types::Shape,
};
use crate::{Unreadable, library, lift::Expr, unreadable::Result};

impl Reader<'_> {
    /// The flags that the decorations of a result stand for.
    pub(super) fn flags(&self, instruction: Instruction) -> Result<Flags> {
        let (dialect, mut flags) = (self.module.dialect, Flags::empty());
        for decoration in self.module.annotations(instruction.id) {
            if decoration.opcode == Some(Opcode::GroupDecorate) {
                return Err(Unreadable::outside("a decoration group"));
            }
            flags |= decoration_flags(&decoration.operands[1..], dialect)?;
        }
        // In a kernel there is nothing for a decoration to override, unless a default is declared.
        let overrides = dialect == Dialect::Shader || self.modes.environment.has_default_flags();
        Ok(flags - Flags::EXPLICIT.when(!overrides))
    }

    pub(super) fn computation(&mut self, instruction: Instruction) -> Result<Value> {
        let (opcode, mut flags) = (instruction.opcode, self.flags(instruction)?);
        if let (Some(Opcode::ExtInst), [set, number, operands @ ..]) =
            (opcode, instruction.operands)
        {
            return self.extended(instruction, *set, *number, operands, flags);
        }
        let ty = self.module.types.number(instruction.ty).ok_or_else(|| instruction.outside())?;
        // The OpenCL environment bans contraction only through ContractionOff.
        flags |= Flags::CONTRACT.when(
            self.modes.contraction
                && matches!(opcode, Some(Opcode::FAdd | Opcode::FSub | Opcode::FMul)),
        );

        let small = |index: Word| u8::try_from(index).unwrap_or(u8::MAX);
        let (op, operands) =
            match (opcode.ok_or_else(|| instruction.outside())?, instruction.operands) {
                (Opcode::Phi, pairs) => {
                    let incoming = pairs
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&[value, from]| Ok((from, self.value(value)?)));
                    return Ok(Expr::Phi(
                        flags.when(ty.is_float()),
                        incoming.collect::<Result<_>>()?,
                    ));
                }
                (Opcode::CompositeExtract, &[composite, index]) => match self.value(composite)? {
                    vector if vector.ty().is_some() => {
                        (Op::ExtractLane(small(index)), vec![vector])
                    }
                    record => return Ok(Expr::Field(record.into(), index as usize)),
                },
                (Opcode::CompositeInsert, &[part, vector, index]) => {
                    (Op::InsertLane(small(index)), self.values(&[vector, part])?)
                }
                (Opcode::VectorShuffle, [a, b, picks @ ..]) if picks.len() == ty.lane_count() => {
                    return shuffle(flags, ty, self.values(&[*a, *b])?, picks)
                        .ok_or_else(|| instruction.outside());
                }
                (opcode, ids) => {
                    let operands = self.values(ids).map_err(|_| instruction.outside())?;
                    return core(opcode, flags, ty, operands).ok_or_else(|| instruction.outside());
                }
            };
        Ok(Expr::Apply(op, flags.when(ty.is_float()), ty, operands))
    }

    fn extended(
        &mut self,
        instruction: Instruction,
        set: Word,
        number: Word,
        ids: &[Word],
        flags: Flags,
    ) -> Result<Value> {
        let set =
            self.module.instruction_sets.get(&set).map_or("an instruction set", String::as_str);
        let name = match set {
            "OpenCL.std" => OpenclStd100Op::from_u32(number).map(|known| format!("{known:?}")),
            "GLSL.std.450" => GlslStd450Op::from_u32(number).map(|known| format!("{known:?}")),
            _ if set.starts_with("NonSemantic.") || set.contains("DebugInfo") => {
                return Ok(Expr::nothing());
            }
            _ => None,
        };
        let name = name.unwrap_or_else(|| number.to_string());
        let unknown = || Unreadable::outside(format!("{set:.40} {name}"));
        if set == "OpenCL.std" && matches!(&*name, "vload_half" | "vstore_half" | "vstore_half_r") {
            let (ids, mode) = ids.split_at(ids.len().saturating_sub(name.ends_with("_r").into()));
            let rounding = mode
                .iter()
                .filter_map(|&mode| Rounding::ALL.get(mode as usize))
                .map(|mode| mode.flag());
            let loaded = self.module.types.number(instruction.ty);
            return library::half_access(rounding.collect(), loaded, self.values(ids)?)
                .ok_or_else(unknown);
        }
        let (operands, types) = (self.values(ids).map_err(|_| unknown())?, &self.module.types);
        let value = match (set, types.shape(instruction.ty)) {
            // fmod is exact, and OpFRem need not be.
            ("OpenCL.std", Some(&Shape::Number(ty))) => {
                library::opencl(&name, flags | Flags::OPENCL.when(name == "fmod"), ty, operands)
            }
            ("GLSL.std.450", Some(&Shape::Number(ty))) => glsl(number, flags, ty, operands),
            ("GLSL.std.450", Some(Shape::Record(fields)))
                if number == GlslStd450Op::FrexpStruct as Word =>
            {
                library::frexp(flags, fields.iter().map(|&field| types.number(field)), &operands)
            }
            _ => None,
        };
        value.ok_or_else(unknown)
    }
}

fn glsl(number: Word, flags: Flags, ty: Type, mut operands: Vec<Value>) -> Option<Value> {
    if number == GlslStd450Op::Frexp as Word {
        let (pointer, int) = (operands.pop()?, ty.with_scalar(canonball_ir::Scalar::Int(32)));
        let exponent = Expr::Apply(Op::ToInt(ToIntOp::FrexpExponent), flags, int, operands.clone());
        return Some(
            Expr::Apply(Op::Math(MathOp::Frexp), flags, ty, operands)
                .after(pointer.store(exponent)),
        );
    }
    let &(_, op) = opcodes::GLSL.iter().find(|known| known.0 as Word == number)?;
    Some(Expr::Apply(op, flags.when(op.row().computes_on_floats), ty, operands))
}

/// An instruction whose operands are all values.
fn core(opcode: Opcode, flags: Flags, ty: Type, mut operands: Vec<Value>) -> Option<Value> {
    let from = operands.first()?.ty()?;
    let flags = if from.is_float() || ty.is_float() { flags } else { flags & Flags::INTEGER };
    let op = match opcode {
        Opcode::Not | Opcode::LogicalNot => {
            return Some(operands.pop()?.with(IntOp::Xor, ty, u64::MAX));
        }
        Opcode::SignBitSet => return Some(operands.pop()?.sign_test(from)),
        Opcode::SNegate => {
            operands.insert(0, Expr::splat(ty, 0));
            Op::Int(IntOp::Sub)
        }
        Opcode::Any | Opcode::All => {
            let mask = Type::int(from.lanes);
            let (predicate, bits) = if opcode == Opcode::Any {
                (IntPredicate::Ne, 0)
            } else {
                (IntPredicate::Eq, u64::MAX)
            };
            return Some(
                Expr::of(Op::Bitcast, mask, [operands.pop()?]).compared(predicate, mask, bits),
            );
        }
        Opcode::VectorTimesScalar => {
            let scalar = operands.pop()?.broadcast(ty);
            operands.push(scalar);
            Op::Math(MathOp::FMul)
        }
        Opcode::CompositeConstruct => {
            let lanes = |part: Value| {
                let shape = part.ty().unwrap_or(Type::BOOL);
                (0..shape.lanes).map(move |lane| part.clone().lane(shape, lane))
            };
            let lanes: Vec<_> = operands.into_iter().take(MAX_LANES + 1).flat_map(lanes).collect();
            return (lanes.len() == ty.lane_count()).then(|| Expr::vector(ty, lanes));
        }
        Opcode::VectorExtractDynamic | Opcode::VectorInsertDynamic => {
            let (index, op) =
                (operands.pop()?, if ty.is_vector() { Op::InsertLane } else { Op::ExtractLane });
            return Some(index.choose_lane(from.lanes, ty, |lane| {
                Expr::Apply(op(lane), flags, ty, operands.clone())
            }));
        }
        // The amount of a shift may have any width.
        Opcode::ShiftLeftLogical | Opcode::ShiftRightLogical | Opcode::ShiftRightArithmetic => {
            let amount = operands.pop()?;
            let own = amount.ty().filter(|own| !own.is_float())?;
            let bounded = if own.width() > ty.width() {
                amount.with(IntOp::UMin, own, ty.scalar.mask())
            } else {
                amount
            };
            operands.push(bounded.resized(own, ty.scalar, false));
            opcodes::operation(opcode, from, ty)?
        }
        Opcode::BitCount if from != ty => return None,
        _ if flags.contains(Flags::SAT) && !from.is_float() => return None,
        _ => opcodes::operation(opcode, from, ty)?,
    };
    Some(Expr::Apply(op, flags, ty, operands))
}

/// The two vectors may differ in length.
fn shuffle(flags: Flags, ty: Type, operands: Vec<Value>, picks: &[Word]) -> Option<Value> {
    let shapes = [operands[0].ty()?, operands[1].ty()?];
    let lanes = shapes.map(|shape| Word::from(shape.lanes));
    if shapes[0] == shapes[1] {
        let mut mask = [None; MAX_LANES];
        mask.iter_mut().zip(picks).for_each(|(slot, &pick)| *slot = u8::try_from(pick).ok());
        return Some(Expr::Apply(Op::Shuffle(mask), flags.when(ty.is_float()), ty, operands));
    }
    let lane = |&pick: &Word| match pick.checked_sub(lanes[0]) {
        None => operands[0].clone().lane(shapes[0], pick as u8),
        Some(second) if second < lanes[1] => operands[1].clone().lane(shapes[1], second as u8),
        Some(_) => Expr::Const(Literal::filled(ty.with_lanes(1), Lane::Undef)),
    };
    Some(Expr::vector(ty, picks.iter().map(lane)))
}
