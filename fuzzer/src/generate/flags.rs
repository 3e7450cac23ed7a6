//! Draws an instruction's flags, which each language gives in its own way.

use arbitrary::Result;
use canonball_formats::{is_in_c, llvm::has_constrained_form, spelling};
use canonball_ir::{
    Def, Dialect, Flags, Float, InstructionSet, MathOp, Op, Program, Rounding, SignOp, ToIntOp,
    Type,
};

use super::{Composer, swarm::FLAGS};

impl Composer<'_, '_> {
    /// `from` is the type of the first operand.
    pub(crate) fn flags(&mut self, op: Op, from: Type, to: Type) -> Result<Flags> {
        use MathOp::*;
        let fast_math = match self.percent(self.swarm.flag_percent)? {
            true => *self.u.choose(&FLAGS)?,
            false => self.swarm.fast_math,
        };
        // SPIR-V has no afn.
        let fast_math = fast_math - Flags::AFN.when(self.swarm.language.dialect() != Dialect::Llvm);
        let is_conversion = matches!(op, Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi));
        let computes = op.row().computes_on_floats;
        let saturating = Flags::SAT.when(is_conversion && self.u.arbitrary()?);
        let has_intrinsic = !to.is_vector()
            && ![from, to].iter().any(|ty| ty.width() < 32)
            && !matches!(
                op,
                Op::Math(FSub | FpExt | Canonicalize | Minimum | Maximum)
                    | Op::Sign(SignOp::FNeg | SignOp::CopySign)
            );
        let language = self.swarm.language;
        Ok(match language {
            InstructionSet::Nvvm if computes && has_intrinsic && self.percent(80)? => {
                Flags::NVVM | self.modifiers(op, from, to)?
            }
            InstructionSet::Amdgcn if is_amdgcn_intrinsic(op, from, to, self.u.arbitrary()?) => {
                Flags::AMDGCN | fast_math & op.llvm_flags(to)
            }
            InstructionSet::LLVM
                if is_in_c(op, to) && (is_only_in_c(op) || self.percent(30)?) =>
            {
                Flags::LIBC | fast_math
            }
            InstructionSet::LLVM | InstructionSet::Nvvm | InstructionSet::Amdgcn => {
                fast_math & op.llvm_flags(to) | saturating
            }
            InstructionSet::Plain(Dialect::Kernel) => match op {
                Op::Math(FRem) if self.u.arbitrary()? => Flags::OPENCL,
                Op::Math(FAdd | FSub | FMul | FDiv) => fast_math - Flags::CONTRACT,
                Op::Math(FpTrunc | SiToFp | UiToFp) if self.u.arbitrary()? => self.rounding()?,
                _ => saturating,
            },
            InstructionSet::Plain(Dialect::Shader) if computes => {
                match self.builder.environment().has_default_flags() {
                    true => {
                        fast_math | Flags::EXPLICIT.when(!fast_math.is_empty() || self.percent(30)?)
                    }
                    false => Flags::PRECISE.when(self.percent(self.swarm.precise_percent)?),
                }
            }
            InstructionSet::Plain(Dialect::Ptx) if computes => self.modifiers(op, from, to)?,
            InstructionSet::Plain(_) => Flags::empty(),
        })
    }

    fn rounding(&mut self) -> Result<Flags> {
        Ok(self.u.choose(&Rounding::ALL)?.flag())
    }

    /// PTX's rounding and `.ftz`.
    fn modifiers(&mut self, op: Op, from: Type, to: Type) -> Result<Flags> {
        use MathOp::*;
        let rounding = match op {
            Op::Math(FAdd | FSub | FMul | Fma) if to.scalar.width() == 16 => Flags::RN,
            Op::Math(FAdd | FSub | FMul | FDiv | Fma | Sqrt | Rcp | FpTrunc | SiToFp | UiToFp)
            | Op::ToInt(_) => self.rounding()?,
            _ => Flags::empty(),
        };
        let can_flush =
            from.is_float() && [from, to].iter().any(|ty| ty.format() == Some(Float::Single));
        Ok(rounding
            | Flags::FTZ.when(can_flush && op != Op::Sign(SignOp::CopySign) && self.u.arbitrary()?))
    }
}

/// Whether LLVM has no intrinsic for it, and C has a function.
pub(super) fn is_only_in_c(op: Op) -> bool {
    is_in_c(op, Type::float(Float::Single)) && spelling(op, Flags::empty(), Dialect::Llvm).is_none()
}

/// A strictfp function has a constrained intrinsic wherever there is one.
pub(super) fn constrained(program: &Program, constraints: Flags) -> Program {
    let copy = program.rewrite(|builder, _, mut value| {
        if let Def::Inst(inst) = &mut value.def
            && let Some(takes_a_mode) = has_constrained_form(inst.op)
        {
            let own = constraints - Flags::ROUNDING.when(!takes_a_mode);
            inst.flags = own | inst.flags & Flags::FAST_MATH.when(value.ty.is_float());
        }
        builder.push(value)
    });
    copy.expect("these operations take such flags")
}

/// `is_wanted` decides for the operations that LLVM has too.
fn is_amdgcn_intrinsic(op: Op, from: Type, to: Type, is_wanted: bool) -> bool {
    use MathOp::*;
    match op {
        _ if from.format() == Some(Float::BFloat) => false,
        Op::Math(FMed3 | Fract | Rcp | Rsqrt | FMulLegacy | FmaLegacy | PackRtz) => true,
        Op::Math(Sqrt | Frexp) | Op::IsFpClass(_) => is_wanted && !from.is_vector(),
        Op::ToInt(ToIntOp::FrexpExponent) => {
            is_wanted && !from.is_vector() && to.width() == from.width().min(32)
        }
        _ => false,
    }
}
