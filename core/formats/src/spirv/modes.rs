//! Execution modes and decorations, read and written.

use canonball_ir::{Controls, Denormals, Dialect, Environment, Flags, Float, Rounding};
use rspirv::{
    binary::Disassemble,
    spirv::{Decoration, ExecutionMode, FPFastMathMode, Word},
};

use super::types::Types;
use crate::{Unreadable, unreadable::Result};

/// What an entry point's execution modes say.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Modes {
    pub(super) environment: Environment,
    /// Whether a kernel lacks ContractionOff.
    pub(super) contraction: bool,
}

const FAST_MATH: [(FPFastMathMode, Flags); 6] = [
    (FPFastMathMode::NOT_NAN, Flags::NNAN),
    (FPFastMathMode::NOT_INF, Flags::NINF),
    (FPFastMathMode::NSZ, Flags::NSZ),
    (FPFastMathMode::ALLOW_RECIP, Flags::ARCP),
    (FPFastMathMode::ALLOW_CONTRACT, Flags::CONTRACT),
    (FPFastMathMode::ALLOW_REASSOC, Flags::REASSOC),
];

/// The decorations that are one flag each.
pub(super) const MARKS: [(Decoration, Flags); 4] = [
    (Decoration::NoSignedWrap, Flags::NSW),
    (Decoration::NoUnsignedWrap, Flags::NUW),
    (Decoration::NoContraction, Flags::PRECISE),
    (Decoration::SaturatedConversion, Flags::SAT),
];

fn fast_math_flags(bits: Word, dialect: Dialect) -> Flags {
    let mode = FPFastMathMode::from_bits_retain(bits);
    let named = FAST_MATH.into_iter().filter(|(bit, _)| mode.contains(*bit)).map(|(_, flag)| flag);
    let fast = Flags::FAST_MATH - Flags::AFN.when(dialect == Dialect::Shader);
    named.collect::<Flags>() | fast.when(mode.contains(FPFastMathMode::FAST))
}

pub(super) fn fast_math_bits(flags: Flags) -> Word {
    FAST_MATH.into_iter().filter(|(_, flag)| flags.contains(*flag)).map(|(bit, _)| bit.bits()).sum()
}

pub(super) fn fast_math_names(flags: Flags) -> Vec<String> {
    let modes = FAST_MATH.into_iter().filter(|(_, flag)| flags.contains(*flag));
    modes.map(|(mode, _)| mode.disassemble()).collect()
}

/// The flags that one decoration of a result stands for.
pub(super) fn decoration_flags(decoration: &[Word], dialect: Dialect) -> Result<Flags> {
    let (kind, operands) =
        decoration.split_first().ok_or_else(|| Unreadable::malformed("an empty decoration"))?;
    let kind = Decoration::from_u32(*kind);
    Ok(match (kind, operands) {
        (Some(Decoration::FPFastMathMode), &[bits]) => {
            fast_math_flags(bits, dialect) | Flags::EXPLICIT
        }
        // SPIR-V numbers the rounding modes in this order.
        (Some(Decoration::FPRoundingMode), &[mode @ 0..4]) => Rounding::ALL[mode as usize].flag(),
        (Some(Decoration::Alignment | Decoration::Uniform | Decoration::NonUniform), _) => {
            Flags::empty()
        }
        (Some(kind), _) => {
            let unknown = || Unreadable::outside(format!("the decoration {kind:?}"));
            MARKS.into_iter().find(|mark| mark.0 == kind).ok_or_else(unknown)?.1
        }
        (None, _) => return Err(Unreadable::outside("an unknown decoration")),
    })
}

impl Modes {
    pub(super) fn none(dialect: Dialect) -> Self {
        Self {
            environment: Environment::uniform(Denormals::DYNAMIC),
            contraction: dialect == Dialect::Kernel,
        }
    }

    /// Adds one execution mode, given with its operands.
    pub(super) fn with(mut self, mode: &[Word], dialect: Dialect, types: &Types) -> Result<Self> {
        use ExecutionMode::*;
        let (kind, operands) =
            mode.split_first().ok_or_else(|| Unreadable::malformed("an empty execution mode"))?;
        let kind = ExecutionMode::from_u32(*kind)
            .ok_or_else(|| Unreadable::outside("an unknown execution mode"))?;
        let unknown = || Unreadable::outside(format!("the execution mode {kind:?}"));
        let float = match (kind, operands) {
            (ContractionOff, _) => return Ok(Self { contraction: false, ..self }),
            (FPFastMathDefault, [ty, _]) => types.number(*ty).and_then(|ty| ty.format()),
            (DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve, &[width]) => {
                Float::ieee_binary(width)
            }
            (RoundingModeRTE | RoundingModeRTZ, &[width]) => Float::ieee_binary(width),
            (RoundingModeRTPINTEL | RoundingModeRTNINTEL | FloatingPointModeALTINTEL, _) => None,
            // The rest say how invocations are grouped, or belong to graphics.
            _ => return Ok(self),
        };
        let float = float.ok_or_else(unknown)?;
        let (mut denormals, mut controls) =
            (self.environment.of(float), self.environment.controls(float));
        match (kind, dialect) {
            (DenormPreserve, _) => denormals = Denormals::IEEE,
            (DenormFlushToZero, _) => denormals = Denormals::PRESERVE_SIGN,
            (FPFastMathDefault, _) => {
                let bits = types.bits(operands[1]).ok_or_else(unknown)?;
                controls.default_flags = Some(fast_math_flags(bits as Word, dialect));
                self.contraction = false;
            }
            (SignedZeroInfNanPreserve, Dialect::Shader) => controls.preserves_specials = true,
            (RoundingModeRTE, Dialect::Shader) => controls.rounding = Some(Rounding::Nearest),
            (RoundingModeRTZ, Dialect::Shader) => controls.rounding = Some(Rounding::TowardZero),
            (RoundingModeRTZ, _) => return Err(unknown()),
            // A kernel has the other two anyway.
            _ => {}
        }
        self.environment = self.environment.with(float, denormals).with_controls(float, controls);
        Ok(self)
    }
}

/// The execution modes of one width, apart from FPFastMathDefault. `None` if SPIR-V lacks one.
pub(super) fn execution_modes(
    denormals: Denormals,
    controls: Controls,
) -> Option<Vec<ExecutionMode>> {
    let denormals = match denormals {
        Denormals::IEEE => Some(ExecutionMode::DenormPreserve),
        Denormals::PRESERVE_SIGN => Some(ExecutionMode::DenormFlushToZero),
        Denormals::DYNAMIC => None,
        _ => return None,
    };
    let rounding = match controls.rounding {
        Some(Rounding::Nearest) => Some(ExecutionMode::RoundingModeRTE),
        Some(Rounding::TowardZero) => Some(ExecutionMode::RoundingModeRTZ),
        Some(Rounding::Up | Rounding::Down) => return None,
        None => None,
    };
    let specials = controls.preserves_specials.then_some(ExecutionMode::SignedZeroInfNanPreserve);
    Some([denormals, rounding, specials].into_iter().flatten().collect())
}
