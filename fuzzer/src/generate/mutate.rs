//! Changes to a program. Each goes through the builder, so what comes out is always valid.

use arbitrary::{Result, Unstructured};
use canonball_ir::{
    BlockId, Classes, Def, Flags, Float, InstructionSet, Op, Program, Value, ValueId,
};
use strum::VariantArray;

use super::{
    Composer, Swarm,
    flags::constrained,
    swarm::{self, FLAGS, MAX_PARAMS, Recipe},
};
use crate::retype::Retyping;

/// The largest mutant, and the largest function of the user's that is mutated.
pub const MAX_MUTABLE_INSTRUCTIONS: usize = 50;

#[derive(Clone, Copy, Debug, strum::VariantArray)]
pub(crate) enum Mutation {
    /// Puts a new expression where a value was.
    Regrow,
    /// Another operation, predicate or mask on the same operands.
    Substitute,
    /// Puts a new instruction between a value and its users.
    Insert,
    /// Puts another program there.
    Splice,
    /// Gives an instruction another operand.
    Rewire,
    Retype,
    Vectorize,
    ToggleFlag,
    ChangeMode,
    /// Makes a constant of an argument, or draws a constant anew.
    ToConstant,
    /// Makes an argument of a constant.
    ToArgument,
    Nudge,
}

impl Mutation {
    /// A wrong fold is mostly a right one with one condition too few, so those that keep the shape
    /// and change the conditions come more often.
    pub(crate) fn draw(u: &mut Unstructured) -> Result<Self> {
        use Mutation::*;
        let gentle = [
            ToggleFlag, ToggleFlag, ToggleFlag, ChangeMode, Substitute, Substitute, ToConstant,
            Nudge,
        ];
        let among = if u.arbitrary()? { &gentle[..] } else { Self::VARIANTS };
        u.choose(among).copied()
    }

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
            Self::Retype => {
                let has_bfloat = swarm.floats.contains(&Float::BFloat);
                let (mut formats, count) =
                    (Float::ALL, if has_bfloat { Float::COUNT } else { Float::IEEE.len() });
                formats[..count].rotate_left(u.int_in_range(1..=count - 1)?);
                Retyping::Formats(formats).program(program)
            }
            Self::Vectorize => {
                Retyping::Vectorize(*u.choose(&[2, 2, 3, 4, 4, 8])?).program(program)
            }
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
        let suits = |value: &Value| match (self, &value.def) {
            (Self::ToConstant, def) => !matches!(def, Def::Inst(_)),
            (Self::ToArgument, def) => {
                matches!(def, Def::Const(_)) && program.params().len() < MAX_PARAMS
            }
            (Self::Nudge, def) => matches!(def, Def::Const(_)),
            (Self::Insert, def) => !matches!(def, Def::Const(_)),
            (Self::Splice, _) => value.ty == donor.result_type() && donor.blocks().len() == 1,
            (Self::Rewire, Def::Inst(inst)) => inst.op != Op::Phi,
            (_, def) => matches!(def, Def::Inst(_)),
        };
        let sites: Vec<_> = program.values().filter(|(_, v)| suits(v)).map(|(id, _)| id).collect();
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
                let operations = composer.swarm.recipes.iter().filter_map(|&recipe| match recipe {
                    Recipe::Math(op) => Some(Op::Math(op)),
                    Recipe::Sign(op) => Some(Op::Sign(op)),
                    _ => None,
                });
                let fitting: Vec<_> = operations.filter(|op| op.accepts(&types, ty)).collect();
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
            (Self::ToConstant, def) => *def = Def::Const(composer.literal(ty)?),
            _ => {}
        }
        Ok(composer.builder.push(value))
    }
}
