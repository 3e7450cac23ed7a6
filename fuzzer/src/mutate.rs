//! Changes to a program that always leave it valid.

use arbitrary::{Result, Unstructured};
use canonball_ir::{BlockId, Def, Literal, Op, Program, Value, ValueId};

use crate::{
    compose::Composer,
    palette::{self, FLAGS, Language, Palette},
};

/// Mutation adds instructions more often than it removes them.
const MAX_INSTRUCTIONS: usize = 40;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Mutation {
    /// Puts a new expression where a value was.
    Regrow,
    /// Puts a new instruction between a value and its users.
    Wrap,
    /// Gives an instruction another operand.
    Rewire,
    ToggleFlag,
    /// Draws a constant anew, or makes a constant of an argument.
    Respecify,
    ChangeMode,
}

impl Mutation {
    /// `None` if it found nothing to change.
    pub(crate) fn apply(
        self,
        program: &Program,
        palette: &Palette,
        u: &mut Unstructured,
    ) -> Result<Option<Program>> {
        if let Self::ChangeMode = self {
            let changed =
                program.with_environment(palette::environment(palette.language.dialect(), u)?);
            return Ok((changed != *program).then_some(changed));
        }
        let suits = |value: &Value| match (self, &value.def) {
            (Self::Respecify, def) => !matches!(def, Def::Inst(_)),
            (Self::Rewire, Def::Inst(inst)) => inst.op != Op::Phi,
            (_, def) => matches!(def, Def::Inst(_)),
        };
        let sites: Vec<_> = program.values().filter(|(_, v)| suits(v)).map(|(id, _)| id).collect();
        let Ok(&site) = u.choose(&sites) else { return Ok(None) };

        // The values so far, each with its block. Those of the entry are visible from all.
        let mut earlier = Vec::new();
        let mut failure = None;
        let mutant = program.rewrite(|builder, id, value| {
            let block = builder.current_block();
            let new = if id == site {
                let visible =
                    earlier.iter().filter(|&&(_, at)| at == block || at == BlockId::ENTRY);
                let visible = visible.map(|&(value, _)| value).collect();
                let params = program.params().len();
                let mut composer =
                    Composer { builder, u, palette, visible, params, may_branch: false };
                self.replace(&mut composer, value.clone()).unwrap_or_else(|error| {
                    failure = Some(error);
                    builder.push(value)
                })
            } else {
                builder.push(value)
            };
            earlier.push((new, block));
            new
        });
        let mutant = mutant.expect("mutations keep a program valid").without_unused_params();
        let worthwhile = mutant != *program && mutant.instruction_count() <= MAX_INSTRUCTIONS;
        failure.map_or(Ok(worthwhile.then_some(mutant)), Err)
    }

    fn replace(self, composer: &mut Composer, mut value: Value) -> Result<ValueId> {
        let ty = value.ty;
        match (self, &mut value.def) {
            (Self::Regrow, _) => {
                let size = composer.u.int_in_range(0..=3)?;
                return composer.value(ty, size);
            }
            (Self::Wrap, _) => {
                // As the only value in sight, it is likely to be an operand.
                composer.visible = vec![composer.builder.push(value)];
                return composer.value(ty, 1);
            }
            (Self::Rewire, Def::Inst(inst)) => {
                let position = composer.u.choose_index(inst.args.len())?;
                let size = composer.u.int_in_range(0..=1)?;
                let ty = composer.builder.type_of(inst.args[position]);
                inst.args[position] = composer.value(ty, size)?;
            }
            (Self::ToggleFlag, Def::Inst(inst)) if composer.palette.language == Language::LLVM => {
                inst.flags ^= *composer.u.choose(&FLAGS)? & inst.op.llvm_flags(ty);
            }
            (Self::ToggleFlag, Def::Inst(inst)) => {
                inst.flags = composer.flags(inst.op, composer.builder.type_of(inst.args[0]), ty)?;
            }
            (Self::Respecify, Def::Const(old)) if composer.u.arbitrary()? => {
                let step = *composer.u.choose(&[1, u64::MAX, ty.scalar.sign_bit()])?;
                let nudged =
                    old.lanes.iter().map(|lane| lane.bits().unwrap_or(0).wrapping_add(step));
                *old = Literal::from_bits(ty, nudged.map(|bits| bits & ty.scalar.mask()));
            }
            (Self::Respecify, def) => *def = Def::Const(composer.literal(ty)?),
            _ => {}
        }
        Ok(composer.builder.push(value))
    }
}
