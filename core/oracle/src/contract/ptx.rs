//! PTX, and with it the NVVM intrinsics. Numbers are sections of PTX ISA 9.1.

use canonball_ir::{DenormalMode, Environment, Flags, Float, MathOp, Op, SignOp, elementary};

use super::{Accuracy, Flushing, NanRule, OpRules, OutOfRange, Quirk, Site, rules::by};
use crate::Freedom;

/// A float intrinsic says in its name whether it flushes. A double one cannot, and then LangRef's
/// "denormal-fp-math", which makes no exception for intrinsics, may be read to apply.
pub(super) fn intrinsic_rules(
    site: Site,
    [from, to]: [Float; 2],
    environment: Environment,
) -> OpRules {
    let mut rules = rules(site, [from, to]);
    let sides = [
        (&mut rules.operands, from, environment.of(from).input),
        (&mut rules.result, to, environment.of(to).output),
    ];
    for (flushing, float, mode) in sides {
        if float == Float::Double && mode != DenormalMode::Ieee && *flushing == Flushing::NEVER {
            let zero = by(Freedom::DeclaredDoubleFlush);
            *flushing = Flushing { same_sign: zero, positive: zero, ..Flushing::NEVER };
        }
    }
    rules
}

pub(super) fn rules(site: Site, [from, to]: [Float; 2]) -> OpRules {
    use MathOp::*;
    let mut rules = OpRules::ieee(site);
    // 9.7.3.2: copysign works on bits, unlike neg and abs (9.7.3.9, 9.7.3.10).
    if site.is_move() || site.op == Op::Sign(SignOp::CopySign) {
        return rules;
    }
    // 9.7.3: .ftz flushes operands and result. 9.7.9.21: in a conversion, only the float side.
    let converts = site.from != site.to && !matches!(site.op, Op::FCmp(_));
    let flushing = |float| {
        let is_covered = match float {
            Float::Single => true,
            Float::Half | Float::Double | Float::BFloat => !converts,
        };
        match site.flags.contains(Flags::FTZ) && is_covered {
            true => Flushing::in_mode(DenormalMode::PreserveSign, None),
            false => Flushing::NEVER,
        }
    };
    (rules.operands, rules.result) = (flushing(from), flushing(to));
    // 9.7.3, 9.7.4: a NaN result is unspecified, and nothing is said of the quiet bit.
    rules.nan = Some(NanRule::ANY);
    // 9.7.9.21
    let nan_is_zero = from != Float::Double && site.to.width() < 64;
    rules.out_of_range =
        OutOfRange::Clamped { nan: if nan_is_zero { 0 } else { site.to.sign_bit() } };

    let Op::Math(op) = site.op else { return rules };
    // The PTX ISA does not say what its errors are measured from. The CUDA C++ Programming Guide
    // ("Mathematical Functions") measures from the correctly rounded result.
    let is_approximate = site.flags.contains(Flags::APPROX);
    match op {
        // 9.7.3.3 to 9.7.3.5: only an explicit rounding keeps these from fusing.
        FAdd | FSub | FMul if site.flags.rounding().is_none() => {
            rules.flags |= Flags::CONTRACT;
        }
        // 9.7.3.8
        FDiv if is_approximate => {
            rules.accuracy = Accuracy::UlpsFromRounded(2);
            rules.quirks |= Quirk::NarrowDivisor;
        }
        FDiv if site.flags.contains(Flags::FULL) => rules.accuracy = Accuracy::UlpsFromRounded(2),
        // 9.7.3.14: only the upper word of a double goes in and comes out.
        Rcp if is_approximate && to == Float::Double => {
            rules.accuracy = Accuracy::UlpsFromRounded(1 << 35);
        }
        // 9.7.3.13
        Rcp if is_approximate => rules.accuracy = Accuracy::UlpsFromRounded(1),
        // 9.7.3.15: a relative error of 2^-23, which is up to two units.
        Sqrt if is_approximate => rules.accuracy = Accuracy::UlpsFromRounded(2),
        // 9.7.3.3 does not say what .sat makes of -0.
        Saturate => rules.quirks |= Quirk::OpenZeroSign,
        // As in IEEE 754, or not in PTX.
        FAdd | FSub | FMul | FDiv | FRem | FMod | Remainder | Fma | FMulAdd | Sqrt | Rcp
        | Floor | Ceil | FTrunc | Round | RoundEven | Rint | NearbyInt | Fract | Ldexp | Frexp
        | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum | FMin | FMax | FClamp
        | NClamp | Sign | Quantize | Canonicalize | FpExt | FpTrunc | SiToFp | UiToFp
        | FMulLegacy | FmaLegacy | Rsqrt | FMed3 | PackRtz | FDim | Step => {}
        elementary!() => {}
    }
    rules
}
