//! OpenCL. Names in quotes are sections of the OpenCL SPIR-V Environment, or entries of OpenCL.std.

use canonball_ir::{DenormalMode, Denormals, Environment, Flags, Float, MathOp, Op, elementary};

use super::{
    Accuracy, Declared, Flushing, NanRule, OpRules, OutOfRange, Quirk, Site, rules::by, vulkan,
};
use crate::Freedom;

/// How far a function's reference for a double may be from the exact result. Each bound is that much wider.
pub(crate) const REFERENCE_ULPS: u64 = 3;

pub(super) fn rules(
    site: Site,
    [from, to]: [Float; 2],
    environment: Environment,
    declared: Declared,
) -> OpRules {
    use MathOp::*;
    let mut rules = OpRules::ieee(site);
    rules.flags = vulkan::float_controls2(site, [from, to], environment).unwrap_or(rules.flags);
    if site.is_move() {
        return rules;
    }
    // "INF, NaN, and Denormalized Numbers": a device may lack subnormals, except in double.
    let flushing = |mode, float| match (mode, float) {
        (DenormalMode::Ieee, _) | (DenormalMode::Dynamic, Float::Double) => Flushing::NEVER,
        (DenormalMode::Dynamic, _) if declared.has_denormals(float, Denormals::IEEE) => {
            Flushing::NEVER
        }
        (DenormalMode::Dynamic, _) => Flushing::tolerated_by(Freedom::OptionalFlush),
        (DenormalMode::PreserveSign | DenormalMode::PositiveZero, _) => {
            Flushing::to_either_zero(by(Freedom::IgnoredKernelFlush))
        }
    };
    rules.operands = flushing(environment.of(from).input, from);
    rules.result = flushing(environment.of(to).output, to);
    // There is no rule for a NaN's sign or payload, in OpFNegate, fabs and copysign either.
    rules.nan = Some(NanRule::ANY_QUIET);
    rules.accuracy = accuracy(site, to);
    // SPV_KHR_float_controls2, Issues, item 2: only the consumer needs AllowContract.
    rules.fuses_any_product = true;
    // "Edge Case Behavior in Flush To Zero Mode" lets any subset of the operands be flushed.
    rules.min_max.partial_flush = None;
    // "Out-of-Range Conversions"
    if rules.out_of_range == OutOfRange::Poison {
        rules.out_of_range = OutOfRange::AnyValue;
    }

    let Op::Math(op) = site.op else { return rules };
    match op {
        // "fmin" only may take a signalling NaN for a quiet one, and C leaves its zeros unordered.
        MinNum | MaxNum | FMin | FMax => {
            rules.min_max.nan_for_signalling = by(Freedom::SignallingMinMax);
            rules.min_max.unordered_zeros = by(Freedom::MinMaxZero);
            // "fmin_common" is undefined for an infinity as well.
            let is_common = matches!(op, FMin | FMax);
            rules.flags |= (Flags::NNAN | Flags::NINF).when(is_common);
        }
        Fract => rules.quirks |= Quirk::FractBelowOne,
        // As in IEEE 754 but for their `accuracy`, or not in OpenCL.
        FAdd | FSub | FMul | FDiv | FRem | FMod | Remainder | Fma | FMulAdd | Sqrt | Rcp
        | Floor | Ceil | FTrunc | Round | RoundEven | Rint | NearbyInt | Ldexp | Frexp
        | Minimum | Maximum | MinimumNum | MaximumNum | FClamp | NClamp | Saturate | Sign
        | Quantize | Canonicalize | FpExt | FpTrunc | SiToFp | UiToFp | FMulLegacy | FmaLegacy
        | Rsqrt | FMed3 | PackRtz | FDim | Step => {}
        elementary!() => {}
    }
    rules
}

/// A built-in is compiled elsewhere, and need not do what its caller's mode allows.
pub(super) fn builtin_rules(
    site: Site,
    [from, to]: [Float; 2],
    environment: Environment,
) -> OpRules {
    let flushing = |mode| match mode {
        DenormalMode::Ieee => Flushing::NEVER,
        _ => Flushing::tolerated_by(Freedom::OptionalFlush),
    };
    OpRules {
        operands: flushing(environment.of(from).input),
        result: flushing(environment.of(to).output),
        ..rules(site, [from, to], environment, Declared::empty())
    }
}

/// "Relative Error as ULPs", and "Rounding Modes" for half.
fn accuracy(site: Site, to: Float) -> Accuracy {
    match (site.op, to) {
        // The tables rate the built-in fmod, and neither of the core instructions.
        (Op::Math(MathOp::FRem | MathOp::FMod), _) if !site.flags.contains(Flags::OPENCL) => {
            Accuracy::OfAnyRemainder
        }
        (Op::Formula(_), _) => Accuracy::OfFormula,
        (Op::Math(op @ elementary!()), _) => Accuracy::HalfUlps(
            2 * (function_ulps(op) + if to == Float::Double { REFERENCE_ULPS } else { 0 }),
        ),
        (Op::Math(MathOp::Rsqrt), _) => Accuracy::HalfUlps(4),
        (Op::Math(MathOp::FDiv), Float::Single) => Accuracy::HalfUlps(5),
        (Op::Math(MathOp::FDiv), Float::Half) => Accuracy::HalfUlps(2),
        (Op::Math(MathOp::Sqrt), Float::Single) => Accuracy::HalfUlps(6),
        (Op::Math(MathOp::Sqrt), Float::Half) => Accuracy::HalfUlps(3),
        // "Rounding Modes for Conversions": to nearest, whatever the device does in arithmetic.
        (Op::Math(MathOp::FpTrunc | MathOp::SiToFp | MathOp::UiToFp), _) => Accuracy::Correct,
        (Op::Math(_), Float::Half) if site.flags.rounding().is_none() => Accuracy::OrTowardZero,
        (_, Float::Half | Float::Single | Float::Double | Float::BFloat) => Accuracy::Correct,
    }
}

/// Float's and double's bounds. Those for half are no wider.
const fn function_ulps(op: MathOp) -> u64 {
    use MathOp::*;
    match op {
        Log1p | Cbrt => 2,
        Exp | Exp2 | Exp10 | Expm1 | Log | Log2 | Log10 => 3,
        Sin | Cos | Asin | Acos | Sinh | Cosh | Asinh | Acosh | Hypot => 4,
        Tan | Atan | Tanh | Atanh => 5,
        Atan2 => 6,
        _ => 16,
    }
}
