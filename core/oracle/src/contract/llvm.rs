//! LLVM. Names in quotes are sections of LangRef.

use canonball_ir::{
    DenormalMode, Denormals, Environment, Flags, Float, MathOp, Op, ToIntOp, elementary,
};

use super::{Accuracy, Flushing, MinMaxRule, NanRule, OpRules, Quirk, Site, rules::by};
use crate::Freedom;

/// "fpmath Metadata". The reader gives `approx` to no instruction that allows more than 3 ULP.
const FPMATH_HALF_ULPS: u64 = 6;

pub(super) fn rules(
    site: Site,
    [from, to]: [Float; 2],
    environment: Environment,
    version: u32,
    extra_nans: bool,
    shared_with_23: bool,
    has_back_end: bool,
) -> OpRules {
    let mut rules = OpRules::ieee(site);
    // "Fast-Math Flags", as llvm#180906 changed it.
    if version >= 23 {
        rules.quirks |= Quirk::NszOnOperands;
    }
    // "Behavior of Floating-Point NaN values": these never change anything but the sign bit.
    if site.is_move() || matches!(site.op, Op::Sign(_)) {
        return rules;
    }
    // That section is first in LangRef 18; before it any NaN will do.
    let any_nan = version < 18;
    let nan =
        NanRule { unchanged: true, any_quiet: any_nan || extra_nans, any_signalling: any_nan };
    rules.nan = Some(nan);
    // "denormal-fp-math": an operation must flush its inputs, and may flush its output.
    let modes = Denormals { input: environment.of(from).input, output: environment.of(to).output };
    // The attribute only says what the hardware does, and a processor's mode often leaves out 16-bit formats.
    let is_unflushed = has_back_end && from.width() == 16;
    rules.operands = Flushing {
        passed_through: by(Freedom::IgnoredInputFlush).filter(|_| modes.input.flushes()),
        ..Flushing::in_mode(modes.input, by(Freedom::UnflushedHalf).filter(|_| is_unflushed))
    };
    rules.result = Flushing::in_mode(modes.output, by(Freedom::OptionalFlush));
    if site.flags.contains(Flags::APPROX) {
        rules.accuracy = Accuracy::HalfUlps(FPMATH_HALF_ULPS);
    }

    if let Op::Math(op) = site.op {
        use MathOp::*;
        match op {
            Canonicalize => {
                (rules.operands, rules.result) = (canonical_flushing(modes), Flushing::NEVER);
                rules.nan = Some(NanRule { unchanged: false, any_signalling: false, ..nan });
            }
            MinNum | MaxNum => rules.min_max = minnum(version, has_back_end, rules.min_max),
            // "llvm.ldexp" says that underflow gives zero, and does not mention subnormals.
            Ldexp => rules.quirks |= Quirk::AbruptUnderflow,
            // "Standard C/C++ Library Intrinsics" promises what libm gives, and C has no bound. This one is far
            // above any library's error, and leaves room for pow(8, x) as exp2(3 * x).
            _ if op == PowI => rules.accuracy = Accuracy::OfRepeatedProduct,
            elementary!() => rules.accuracy = Accuracy::HalfTheDigits,
            // As in IEEE 754, or not in LLVM.
            FAdd | FSub | FMul | FDiv | FRem | FMod | Remainder | Fma | FMulAdd | Sqrt | Rcp
            | Floor | Ceil | FTrunc | Round | RoundEven | Rint | NearbyInt | Fract | Frexp
            | Minimum | Maximum | MinimumNum | MaximumNum | FMin | FMax | FClamp | NClamp
            | Saturate | Sign | Quantize | FpExt | FpTrunc | SiToFp | UiToFp | FMulLegacy
            | FmaLegacy | Rsqrt | FMed3 | PackRtz | FDim | Step => {}
        }
    }
    if let Op::ToInt(op) = site.op {
        match op {
            // "llvm.frexp"
            ToIntOp::FrexpExponent => rules.quirks |= Quirk::OpenExponent,
            // C11, 7.12.10.3, which also leaves the quotient of an invalid operation unspecified.
            ToIntOp::RemQuo => rules.quirks |= Quirk::ShortQuotient | Quirk::OpenExponent,
            ToIntOp::FpToSi | ToIntOp::FpToUi => {}
        }
    }
    // "denormal-fp-math-f32" is for float alone, but a target has no other unit to run a bfloat on.
    let has_two_modes = environment.of(Float::BFloat) != environment.of(Float::Single);
    for (flushing, float) in [(&mut rules.operands, from), (&mut rules.result, to)] {
        if float == Float::BFloat && has_two_modes {
            for choice in [&mut flushing.kept, &mut flushing.same_sign, &mut flushing.positive] {
                *choice = choice.or(by(Freedom::PromotedBfloat));
            }
        }
    }
    // From release 23 each minimum and maximum has its own nsz: "if both operands have the same sign, the
    // result must also have the same sign". The steps of an amdgcn intrinsic keep the usual one.
    let has_own_nsz = is_min_or_max(site.op) && !site.flags.contains(Flags::AMDGCN);
    if version >= 23 && has_own_nsz && rules.flags.contains(Flags::NSZ) {
        rules.flags -= Flags::NSZ;
        rules.min_max.unordered_zeros = by(Freedom::InsignificantZeroSign);
        rules.min_max.zero_beside_other_sign = by(Freedom::InsignificantZeroSign);
    }
    // So 23 adds nsz where an older release would take more from it, and must not be blamed for that.
    if shared_with_23 && has_own_nsz {
        rules.quirks |= Quirk::UnusedNsz;
    }
    rules
}

const fn is_min_or_max(op: Op) -> bool {
    use MathOp::*;
    matches!(op, Op::Math(MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum))
}

/// "llvm.minnum", which changed in release 21. Its warning about the order of zeros is for back ends alone.
fn minnum(version: u32, has_back_end: bool, strict: MinMaxRule) -> MinMaxRule {
    let (signalling, unordered_zeros) = match version {
        21.. => {
            (Freedom::SignallingMinMax, by(Freedom::UnorderedMinMaxZero).filter(|_| has_back_end))
        }
        _ => (Freedom::UnstatedSignallingMinMax, by(Freedom::MinMaxZero)),
    };
    MinMaxRule {
        nan_for_signalling: by(signalling),
        unordered_zeros,
        any_zero: version <= 16,
        ..strict
    }
}

/// `llvm.canonicalize` flushes where subnormals are unsupported, which an input mode says for
/// certain and an output mode only suggests. Its text keeps the sign, and positive-zero does not.
/// The reference is what LLVM's own constant folder gives.
fn canonical_flushing(modes: Denormals) -> Flushing {
    let mut flushing = match modes {
        Denormals::IEEE => return Flushing::NEVER,
        Denormals { input, .. } if input.flushes() => Flushing::in_mode(input, None),
        Denormals { output, .. } if output.flushes() => {
            Flushing::in_mode(output, by(Freedom::UnflushedCanonicalize))
        }
        _ => Flushing::in_mode(DenormalMode::Dynamic, None),
    };
    let may_be_positive = |mode| matches!(mode, DenormalMode::PositiveZero | DenormalMode::Dynamic);
    if may_be_positive(modes.input) || may_be_positive(modes.output) {
        flushing.positive = flushing.positive.or(by(Freedom::FlushedZeroSign));
    }
    flushing.same_sign = flushing.same_sign.or(by(Freedom::FlushedZeroSign));
    flushing
}
