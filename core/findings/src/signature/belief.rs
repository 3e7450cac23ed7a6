//! What a stage wrongly took for granted about a value. One such mistake shows through every
//! instruction that asks about the value, and often in every operation that can give it.

use std::cell::LazyCell;

use canonball_ir::{Flags, Inst, MathOp, Op, Program, SignOp};
use canonball_oracle::{Choices, Contract, Guarantee, Inputs, execute};

use super::{
    Given,
    names::{Mode, twinned},
};
use crate::change::Change;

pub(super) enum Belief<'p> {
    /// That a zero keeps its sign under `nsz`.
    ZeroSign,
    /// That a computed NaN has a known sign.
    NanSign,
    /// That a comparison with a subnormal constant means the same when that is flushed.
    Comparison,
    /// That a shader's arithmetic is free to simplify unless it has NoContraction.
    FastMath,
    /// That a generic operation flushes as surely as an NVVM intrinsic with `.ftz`.
    ModeFlushes,
    /// That this instruction cannot give some class of values.
    Class(&'p Inst),
}

fn computes(inst: &Inst) -> bool {
    matches!(inst.op, Op::Math(_))
}

/// Reduction would have put a plainer constant in its place, so the fault is about this instruction.
fn takes_a_flushed_constant(program: &Program, inst: &Inst) -> bool {
    program.constants().filter(|(id, _)| inst.args.contains(id)).any(|(_, constant)| {
        let float =
            constant.ty.format().filter(|&float| program.environment().of(float).input.flushes());
        float.is_some_and(|float| constant.bits().any(|bits| float.is_subnormal(bits)))
    })
}

impl<'p> Belief<'p> {
    pub(super) fn phrase(self, mode: Mode) -> String {
        match self {
            Self::ZeroSign => "trusts the sign of a zero under nsz".into(),
            Self::NanSign => "trusts the sign of a computed NaN".into(),
            Self::Comparison => {
                "trusts a comparison with a subnormal constant when flushing".into()
            }
            Self::FastMath => "simplifies arithmetic that float_controls2 protects".into(),
            Self::ModeFlushes => "leaves the flush of an NVVM intrinsic to the mode".into(),
            Self::Class(inst) => {
                format!("misjudges what {} can give{}", twinned(inst), mode.phrase())
            }
        }
    }

    pub(super) fn behind(
        change: &Change<'p>,
        given: &Given<'p>,
        after: &Program,
        guarantee: Guarantee,
    ) -> Option<Self> {
        if ignores_float_controls2(change, given) {
            return Some(Self::FastMath);
        }
        if leaves_a_flush_to_the_mode(given.program, after) {
            return Some(Self::ModeFlushes);
        }
        if trusts_zero_sign(given.program, after) {
            return Some(Self::ZeroSign);
        }
        if trusts_nan_sign(change, given, guarantee) {
            return Some(Self::NanSign);
        }
        let is_misread = |inst: &&Inst| takes_a_flushed_constant(given.program, inst);
        let inner_insts = || {
            given
                .program
                .insts()
                .map(|(_, inst)| inst)
                .take(given.program.instruction_count().saturating_sub(1))
        };
        if inner_insts().any(|inst| matches!(inst.op, Op::FCmp(_)) && is_misread(&inst)) {
            return Some(Self::Comparison);
        }
        // It computes nothing, so a fault that needs it is about what it is taken to rule out.
        let flushes = given.program.flushes();
        if let Some(inst) =
            inner_insts().find(|inst| flushes && inst.op == Op::Math(MathOp::Canonicalize))
        {
            return Some(Self::Class(inst));
        }
        let (question, inner) = change.old.split_last().filter(|_| change.adds_nothing())?;
        let asks = matches!(
            question.op,
            Op::IsFpClass(_) | Op::FCmp(_) | Op::Sign(SignOp::FAbs | SignOp::CopySign)
        );
        inner
            .iter()
            .chain(&change.kept)
            .find(|&inst| is_misread(inst))
            .or(inner.last())
            .or(change.kept.last())
            .filter(|subject| asks && computes(subject))
            .map(|&subject| Self::Class(subject))
    }
}

const fn is_arithmetic(inst: &Inst) -> bool {
    use MathOp::*;
    matches!(inst.op, Op::Math(FAdd | FSub | FMul | FDiv) | Op::Sign(_))
}

/// Without a flushing mode the fault would be the constant folder's. Plain arithmetic is left out: it has
/// identities such as `x * 1.0`, and each that erases a flush is a rewrite of its own.
fn leaves_a_flush_to_the_mode(before: &Program, after: &Program) -> bool {
    let flushes_by_name = |program: &Program| {
        let insts = program.insts().filter(|(_, inst)| !is_arithmetic(inst));
        insts.filter(|(_, inst)| inst.flags.contains(Flags::NVVM | Flags::FTZ)).count()
    };
    before.flushes() && flushes_by_name(after) < flushes_by_name(before)
}

fn ignores_float_controls2(change: &Change, Given { program, contract, .. }: &Given) -> bool {
    matches!(contract, Contract::Vulkan { .. })
        && (program.environment().has_default_flags() || program.carries(Flags::EXPLICIT))
        && !program.params().is_empty()
        && !change.old.is_empty()
        && change.old.iter().all(|inst| is_arithmetic(inst))
}

/// An inner instruction has `nsz`, the flag stayed where it was, and the outermost is one that a tool
/// simplifies by the sign of its operand.
fn trusts_zero_sign(before: &Program, after: &Program) -> bool {
    use MathOp::*;
    let freed = |program: &Program| -> Vec<_> {
        let family =
            |op: Op| if let Op::Sign(_) = op { "sign" } else { op.plainer().unwrap_or(op).name() };
        program
            .insts()
            .filter(|(_, inst)| inst.flags.contains(Flags::NSZ))
            .map(|(_, inst)| family(inst.op))
            .collect()
    };
    let asks = before.insts().last().is_some_and(|(_, outer)| {
        !outer.flags.contains(Flags::NSZ)
            && !matches!(outer.op, Op::Select | Op::Sign(SignOp::FNeg))
            && (!computes(outer)
                || matches!(outer.op, Op::Math(FAdd | FSub | Fma | FMulAdd | SiToFp | UiToFp)))
    });
    let (old, new) = (freed(before), freed(after));
    asks && !new.is_empty() && new.iter().all(|family| old.contains(family))
}

fn trusts_nan_sign(
    Change { old, new, kept, .. }: &Change,
    given: &Given,
    guarantee: Guarantee,
) -> bool {
    let run = LazyCell::new(|| {
        execute(given.program, given.contract, Choices::REFERENCE, &Inputs::single(given.input))
    });
    let is_computed_nan = |id| {
        let float = given
            .program
            .type_of(id)
            .format()
            .filter(|_| given.program.inst(id).is_some_and(computes));
        float.is_some_and(|float| run.value(id).row_bits(0).any(|bits| float.is_nan(bits)))
    };
    let is_on_integers = |inst: &&Inst| {
        matches!(
            inst.op,
            Op::Int(_) | Op::ICmp(_) | Op::Resize(_) | Op::Math(MathOp::SiToFp | MathOp::UiToFp)
        )
    };
    let examines_its_bits = old.iter().all(is_on_integers)
        && given
            .program
            .insts()
            .any(|(_, inst)| inst.op == Op::Bitcast && is_computed_nan(inst.args[0]));
    // What was asked about may have been tidied first, and then it is not among the kept.
    let drops_the_sign = guarantee == Guarantee::NanBits
        && old
            .last()
            .is_some_and(|outer| matches!(outer.op, Op::Sign(SignOp::FAbs | SignOp::CopySign)))
        && (new.len() < old.len()
            && new.last().or(kept.last()).is_some_and(|result| computes(result)));
    examines_its_bits || drops_the_sign
}
