//! What SPIR-V's float controls demand, and what fast math still does.

use canonball_ir::{Denormals, Dialect, Flags, Inst, Program, Rounding};
use canonball_oracle::Contract;
use itertools::Itertools;

use crate::Definition;

const SPIRV: &str = "https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#Execution_Mode";
const VULKAN: &str =
    "https://docs.vulkan.org/spec/latest/appendices/spirvenv.html#spirvenv-precision-operation";
const LANG_REF: &str = "https://llvm.org/docs/LangRef.html#rewrite-based-flags";

impl Definition {
    /// `None` unless the `program` has several instructions, and lets some be rewritten.
    pub(crate) fn of_rewrites(program: &Program, contract: Contract) -> Option<Self> {
        let flags = contract.rewriting_flags(program) - Flags::AFN;
        let is_open =
            |(_, inst): (_, &Inst)| inst.op.row().rounds && !inst.flags.contains(Flags::PRECISE);
        let (operation, rule, link) = match contract.dialect() {
            _ if flags.is_empty()
                || program.instruction_count() < 2
                || !program.insts().any(is_open) =>
            {
                return None;
            }
            Dialect::Llvm => (
                flags.words().join(" "),
                "allows a rewrite only if it is an identity over the reals, and only of instructions that all \
                 carry the flag",
                LANG_REF,
            ),
            Dialect::Shader if flags.contains(Flags::REASSOC) => (
                "AllowReassoc".into(),
                "is the default without NoContraction, and allows a rewrite only if it is an identity over the reals",
                VULKAN,
            ),
            Dialect::Shader | Dialect::Kernel | Dialect::Ptx => return None,
        };
        Some(Self { operation, rule: rule.into(), link: link.into() })
    }

    /// Of those that the `program` has for its own formats.
    pub(crate) fn of_modes(program: &Program, dialect: Dialect) -> Vec<Self> {
        let link = match dialect {
            Dialect::Shader => VULKAN,
            Dialect::Kernel => SPIRV,
            Dialect::Llvm | Dialect::Ptx => return Vec::new(),
        };
        let environment = program.environment();
        let has = |denormals| program.formats().any(|float| environment.of(float) == denormals);
        let controls = || program.formats().map(|float| environment.controls(float));
        let rounds = |rounding| controls().any(|own| own.rounding == Some(rounding));
        const ONLY_ITS_FLAGS: &str = "comes from float_controls2, and allows only the assumptions and \
                                      rewrites whose bits are set in it";
        #[rustfmt::skip]
        let modes = [
            (controls().any(|own| own.preserves_specials), "SignedZeroInfNanPreserve",
             "forbids the assumption that no operand or result is a NaN, an infinity or -0"),
            (controls().any(|own| own.default_flags.is_some()), "FPFastMathDefault", ONLY_ITS_FLAGS),
            (dialect == Dialect::Shader && program.carries(Flags::EXPLICIT), "FPFastMathMode", ONLY_ITS_FLAGS),
            (has(Denormals::PRESERVE_SIGN), "DenormFlushToZero", "requires arithmetic to flush subnormals"),
            (has(Denormals::IEEE), "DenormPreserve", "requires arithmetic to keep subnormals"),
            (rounds(Rounding::Nearest), "RoundingModeRTE", "requires rounding to nearest even"),
            (rounds(Rounding::TowardZero), "RoundingModeRTZ", "requires rounding toward zero"),
        ];
        let present = modes.into_iter().filter(|(is_present, ..)| *is_present);
        present
            .map(|(_, name, rule)| Self {
                operation: name.into(),
                rule: rule.into(),
                link: link.into(),
            })
            .collect()
    }
}
