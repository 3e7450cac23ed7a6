//! Changes to a program. Each goes through the builder, so what comes out is always valid.

use arbitrary::{Result, Unstructured};
use canonball_ir::{
    BlockId, Classes, Def, Dialect, Flags, Float, InstructionSet, Op, Program, Scalar, Value,
    ValueId,
};

use super::{
    Composer, Swarm,
    flags::constrained,
    swarm::{self, FLAGS, MAX_PARAMS, integer_widths},
};
use crate::retype::Retyping;

/// The largest mutant, and the largest function of the user's that is mutated.
pub const MAX_MUTABLE_INSTRUCTIONS: usize = 50;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(test, derive(strum::VariantArray))]
pub(crate) enum Mutation {
    /// Puts a new expression where a value was.
    Regrow,
    /// Another operation on the same operands.
    Substitute,
    /// Puts a new instruction between a value and its users.
    Insert,
    /// Puts another program there.
    Splice,
    /// Gives an instruction another operand.
    Rewire,
    /// Exchanges an instruction's last two operands.
    Swap,
    /// Puts a new instruction on the result, often a test, which asks what the optimizer knows of it.
    Wrap,
    Retype,
    Vectorize,
    ToggleFlag,
    /// Draws the flags of every instruction anew.
    RedrawFlags,
    /// Promises that an argument is never of some classes.
    Promise,
    ChangeMode,
    /// Another predicate or mask, and perhaps another bound.
    Repredicate,
    /// Draws a constant anew.
    Reconstant,
    /// Makes a constant of an argument.
    ToConstant,
    /// Makes an argument of a constant.
    ToArgument,
    Nudge,
}

impl Mutation {
    /// `None` if it found nothing to change. Only `Splice` takes from the `donor`.
    pub(crate) fn apply(
        self,
        program: &Program,
        donor: &Program,
        swarm: &Swarm,
        u: &mut Unstructured,
    ) -> Result<Option<Program>> {
        let mutant = match self {
            Self::ChangeMode => Some(program.with_environment(swarm::environment(swarm, u)?)),
            Self::Retype
                if let Some(from) = converted_integer(program)
                    && u.arbitrary()? =>
            {
                Retyping::Integers {
                    from,
                    to: *u.choose(integer_widths(swarm.language.dialect()))?,
                }
                .program(program)
            }
            Self::Retype => {
                let has_bfloat = swarm.floats.contains(&Float::BFloat);
                let (mut formats, count) =
                    (Float::ALL, if has_bfloat { Float::COUNT } else { Float::IEEE.len() });
                formats[..count].rotate_left(u.int_in_range(1..=count - 1)?);
                Retyping::Formats(formats).program(program)
            }
            Self::Vectorize => {
                Retyping::Vectorize(*u.choose(&[2, 2, 2, 3, 4, 4, 8, 16])?).program(program)
            }
            Self::RedrawFlags => redraw_flags(program, swarm, u)?,
            _ => self.at_one_site(program, donor, swarm, u)?,
        };
        let constraints = program
            .insts()
            .map(|(_, inst)| inst.flags)
            .filter(|flags| flags.contains(Flags::CONSTRAINED));
        let mutant = match constraints.collect::<Flags>() - Flags::FAST_MATH {
            own if own.is_empty() || (own & Flags::ROUNDING).iter().count() > 1 => mutant,
            constraints => mutant.map(|mutant| constrained(&mutant, constraints)),
        };
        let is_worthwhile = |mutant: &Program| {
            mutant != program
                && (!mutant.has_a_constant_operation() || program.has_a_constant_operation())
                && (1..=MAX_MUTABLE_INSTRUCTIONS).contains(&mutant.instruction_count())
        };
        Ok(mutant.map(|mutant| mutant.without_unused_params()).filter(is_worthwhile))
    }

    fn at_one_site(
        self,
        program: &Program,
        donor: &Program,
        swarm: &Swarm,
        u: &mut Unstructured,
    ) -> Result<Option<Program>> {
        let result = program.terminator(program.last_block()).operand();
        let suits = |id: ValueId, value: &Value| match (self, &value.def) {
            (Self::Wrap, def) => {
                Some(id) == result && matches!(def, Def::Inst(_)) && program.blocks().len() == 1
            }
            (Self::Promise, def) => {
                matches!(def, Def::Param(_))
                    && value.ty.is_float()
                    && swarm.language.dialect() == Dialect::Llvm
            }
            (Self::Swap, Def::Inst(inst)) => inst.args.len() > 1,
            (Self::ToConstant, def) => {
                let is_other_variable =
                    |&arg: &ValueId| arg != id && !program.value(arg).is_constant();
                matches!(def, Def::Param(_))
                    && program.insts().all(|(_, inst)| inst.args.iter().any(is_other_variable))
            }
            (Self::Repredicate, Def::Inst(inst)) => {
                matches!(inst.op, Op::FCmp(_) | Op::IsFpClass(_) | Op::ICmp(_))
            }
            (Self::ToArgument, def) => {
                matches!(def, Def::Const(_)) && program.params().len() < MAX_PARAMS
            }
            (Self::Nudge | Self::Reconstant, def) => matches!(def, Def::Const(_)),
            (Self::Insert, def) => !matches!(def, Def::Const(_)),
            (Self::Splice, _) => value.ty == donor.result_type() && donor.blocks().len() == 1,
            (Self::Rewire, Def::Inst(inst)) => inst.op != Op::Phi,
            (_, def) => matches!(def, Def::Inst(_)),
        };
        let sites: Vec<_> =
            program.values().filter(|&(id, value)| suits(id, value)).map(|(id, _)| id).collect();
        let Ok(&site) = u.choose(&sites) else { return Ok(None) };

        // The values so far, each with its block. Those of the entry are visible from all.
        let (mut earlier, mut failure) = (Vec::new(), None);
        let mutant = program.rewrite(|builder, id, value| {
            let block = builder.current_block();
            let new = if id == site {
                let visible =
                    earlier.iter().filter(|&&(_, at)| at == block || at == BlockId::ENTRY);
                let visible = visible.map(|&(value, _)| value).collect();
                let params = program.params().len();
                let mut composer = Composer {
                    visible,
                    params,
                    may_branch: false,
                    ..Composer::new(builder, u, swarm)
                };
                self.replace(&mut composer, value.clone(), donor).unwrap_or_else(|error| {
                    failure = Some(error);
                    builder.push(value)
                })
            } else {
                builder.push(value)
            };
            earlier.push((new, block));
            new
        });
        failure.map_or(Ok(mutant.ok()), Err)
    }

    fn replace(
        self,
        composer: &mut Composer,
        mut value: Value,
        donor: &Program,
    ) -> Result<ValueId> {
        let ty = value.ty;
        match (self, &mut value.def) {
            (Self::Regrow, _) => {
                let size = composer.u.int_in_range(0..=3)?;
                return composer.value(ty, size);
            }
            (Self::Insert, _) => {
                let old = composer.builder.push(value);
                return composer.made_of(vec![old], ty, 1);
            }
            (Self::Wrap, _) => {
                let old = composer.builder.push(value);
                composer.visible.push(old);
                return composer.use_of(old);
            }
            (Self::Promise, Def::Param(promise)) => promise.never = composer.classes()?,
            (Self::Swap, Def::Inst(inst)) => {
                let last = inst.args.len() - 1;
                inst.args.swap(last - 1, last);
            }
            (Self::Splice, _) => {
                composer.preferred = vec![composer.builder.push(value)];
                let args =
                    donor.param_types().map(|ty| composer.leaf(ty)).collect::<Result<Vec<_>>>()?;
                return Ok(composer.builder.inline(donor, &args));
            }
            (Self::ToArgument, _) => return Ok(composer.argument(ty, Classes::empty())),
            (Self::Substitute, Def::Inst(inst)) => {
                let types: Vec<_> =
                    inst.args.iter().map(|&arg| composer.builder.type_of(arg)).collect();
                let fitting: Vec<_> =
                    composer.swarm.operations().filter(|op| op.accepts(&types, ty)).collect();
                let op = *composer.u.choose(&fitting).unwrap_or(&inst.op);
                inst.op = composer.with_new_predicate(op)?;
                if composer.swarm.language != InstructionSet::LLVM
                    || inst.flags.contains(Flags::LIBC)
                {
                    inst.flags = composer.flags(inst.op, types[0], ty)?;
                }
            }
            (Self::Rewire, Def::Inst(inst)) => {
                let position = composer.u.choose_index(inst.args.len())?;
                let size = composer.u.int_in_range(0..=1)?;
                let ty = composer.builder.type_of(inst.args[position]);
                inst.args[position] = composer.value(ty, size)?;
            }
            (Self::ToggleFlag, Def::Inst(inst))
                if matches!(
                    composer.swarm.language,
                    InstructionSet::LLVM | InstructionSet::Amdgcn
                ) =>
            {
                inst.flags ^= *composer.u.choose(&FLAGS)? & inst.op.llvm_flags(ty);
            }
            (Self::ToggleFlag, Def::Inst(inst)) => {
                inst.flags = composer.flags(inst.op, composer.builder.type_of(inst.args[0]), ty)?;
            }
            (Self::Nudge, Def::Const(old)) => *old = composer.nudged(old)?,
            (Self::Repredicate, Def::Inst(inst)) => {
                inst.op = composer.with_new_predicate(inst.op)?;
                if let [value, bound] = &mut inst.args[..]
                    && composer.builder.value(*bound).is_constant()
                    && composer.u.arbitrary()?
                {
                    *bound = composer.bound_for(*value)?;
                }
            }
            (Self::ToConstant | Self::Reconstant, def) => *def = Def::Const(composer.literal(ty)?),
            _ => {}
        }
        Ok(composer.builder.push(value))
    }
}

/// Each flag that makes poison or frees a sign comes and goes by itself, since a fold may move any of them.
fn redraw_flags(program: &Program, swarm: &Swarm, u: &mut Unstructured) -> Result<Option<Program>> {
    if swarm.language.dialect() != Dialect::Llvm {
        return Ok(None);
    }
    let mut random = fastrand::Rng::with_seed(u.arbitrary()?);
    let mutant = program.rewrite(|builder, _, mut value| {
        if let Def::Inst(inst) = &mut value.def
            && !inst.flags.contains(Flags::NVVM)
        {
            let odds = [
                (Flags::NNAN, 2),
                (Flags::NINF, 3),
                (Flags::NSZ, 2),
                (Flags::ARCP, 16),
                (Flags::CONTRACT, 16),
            ];
            let drawn = odds.into_iter().map(|(flag, one_in)| flag.when(random.u8(..one_in) == 0));
            let flags = drawn.collect::<Flags>().when(random.bool()) & inst.op.llvm_flags(value.ty);
            inst.flags = (inst.flags - Flags::FAST_MATH) | flags;
        }
        builder.push(value)
    });
    Ok(mutant.ok())
}

/// The width of an integer that the program computes with, if it has one.
fn converted_integer(program: &Program) -> Option<u8> {
    program.values().find_map(|(_, value)| match value.ty.scalar {
        Scalar::Int(width @ 2..) => Some(width),
        _ => None,
    })
}
