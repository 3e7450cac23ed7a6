//! Vulkan. Names in quotes are sections of its appendix "Vulkan Environment for SPIR-V", or entries
//! of GLSL.std.450.

use canonball_ir::{
    Classes, DenormalMode, Denormals, Environment, Flags, Float, MathOp, Op, Program, Relations,
    Rounding, SignOp, ToIntOp, Typing, elementary,
};
use serde::{Deserialize, Serialize};

use super::{Accuracy, Flushing, NanRule, OpRules, OutOfRange, Quirk, Site, rules::by};
use crate::Freedom;

bitflags::bitflags! {
    /// A device's `VkPhysicalDeviceFloatControlsProperties`, and its `shaderFloatControls2`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct Declared: u16 {
        const SIGNED_ZERO_INF_NAN_PRESERVE_FLOAT16 = 1;
        const SIGNED_ZERO_INF_NAN_PRESERVE_FLOAT32 = 1 << 1;
        const SIGNED_ZERO_INF_NAN_PRESERVE_FLOAT64 = 1 << 2;
        const DENORM_PRESERVE_FLOAT16 = 1 << 3;
        const DENORM_PRESERVE_FLOAT32 = 1 << 4;
        const DENORM_PRESERVE_FLOAT64 = 1 << 5;
        const DENORM_FLUSH_TO_ZERO_FLOAT16 = 1 << 6;
        const DENORM_FLUSH_TO_ZERO_FLOAT32 = 1 << 7;
        const DENORM_FLUSH_TO_ZERO_FLOAT64 = 1 << 8;
        const ROUNDING_MODE_RTE_FLOAT16 = 1 << 9;
        const ROUNDING_MODE_RTE_FLOAT32 = 1 << 10;
        const ROUNDING_MODE_RTE_FLOAT64 = 1 << 11;
        const ROUNDING_MODE_RTZ_FLOAT16 = 1 << 12;
        const ROUNDING_MODE_RTZ_FLOAT32 = 1 << 13;
        const ROUNDING_MODE_RTZ_FLOAT64 = 1 << 14;
        const FLOAT_CONTROLS2 = 1 << 15;
    }
}

impl Declared {
    /// Vulkan's names, such as `shaderDenormPreserveFloat32`.
    pub fn properties(self) -> impl Iterator<Item = String> {
        let word = |word: &str| match word {
            "RTE" | "RTZ" => word.to_owned(),
            _ => word[..1].to_owned() + &word[1..].to_ascii_lowercase(),
        };
        self.iter_names().map(move |(name, _)| {
            format!("shader{}", name.split('_').map(word).collect::<String>())
        })
    }

    /// In any letter case.
    pub fn from_property(name: &str) -> Option<Self> {
        Self::all()
            .iter()
            .find(|known| known.properties().any(|own| own.eq_ignore_ascii_case(name)))
    }

    /// `half` is the property's flag for half, which those for float and double follow.
    const fn has(self, half: Self, float: Float) -> bool {
        let shift = match float {
            Float::Half => 0,
            Float::Single => 1,
            Float::Double => 2,
            Float::BFloat => return false,
        };
        self.contains(Self::from_bits_retain(half.bits() << shift))
    }

    pub const fn preserves_specials(self, float: Float) -> bool {
        self.has(Self::SIGNED_ZERO_INF_NAN_PRESERVE_FLOAT16, float)
    }

    pub const fn has_denormals(self, float: Float, denormals: Denormals) -> bool {
        match denormals {
            Denormals::IEEE => self.has(Self::DENORM_PRESERVE_FLOAT16, float),
            Denormals::PRESERVE_SIGN => self.has(Self::DENORM_FLUSH_TO_ZERO_FLOAT16, float),
            _ => matches!(denormals, Denormals::DYNAMIC),
        }
    }

    pub const fn has_rounding(self, float: Float, rounding: Rounding) -> bool {
        match rounding {
            Rounding::Nearest => self.has(Self::ROUNDING_MODE_RTE_FLOAT16, float),
            Rounding::TowardZero => self.has(Self::ROUNDING_MODE_RTZ_FLOAT16, float),
            Rounding::Up | Rounding::Down => false,
        }
    }

    /// Whether the device declares every mode that the program asks for.
    pub fn covers(self, program: &Program) -> bool {
        let environment = program.environment();
        let uses_controls2 = environment.has_default_flags() || program.carries(Flags::EXPLICIT);
        let covers_format = |float: Float| {
            let controls = environment.controls(float);
            // VUID-RuntimeSpirv-shaderSignedZeroInfNanPreserveFloat16-09559 and those after it.
            let is_strict = |flags: Flags| !flags.contains(Flags::VALUE);
            let mut on_format = program.insts().filter(|(id, inst)| {
                [*id, inst.args[0]].iter().any(|&id| program.type_of(id).format() == Some(float))
            });
            let keeps_specials = controls.preserves_specials
                || environment.has_default_flags() && controls.default_flags.is_none_or(is_strict)
                || on_format.any(|(_, i)| i.flags.contains(Flags::EXPLICIT) && is_strict(i.flags));
            (!keeps_specials || self.preserves_specials(float))
                && self.has_denormals(float, environment.of(float))
                && controls.rounding.is_none_or(|rounding| self.has_rounding(float, rounding))
        };
        (!uses_controls2 || self.contains(Self::FLOAT_CONTROLS2))
            && program.formats().all(covers_format)
    }
}

pub(super) fn rules(site: Site, formats: [Float; 2], environment: Environment) -> OpRules {
    let mut rules = OpRules::ieee(site);
    match float_controls2(site, formats, environment) {
        Some(flags) => rules.flags = flags,
        None => (rules.flags, rules.doubted) = default_flags(site, formats, environment),
    }
    // "Precision and Operation of SPIR-V Instructions": no mode protects the bits of a NaN, and signalling
    // ones are "not required to be generated", which does not forbid them.
    rules.nan = Some(NanRule::ANY);
    if site.is_move() {
        return rules;
    }
    let [from, to] = formats;
    // "Evaluation of Expressions" allows only what holds in precise arithmetic.
    let may_vanish = rules.flags.contains(Flags::REASSOC) && !site.is_irreducible;
    rules.operands = flushing(site.op, environment.of(from).input, by(Freedom::OptionalFlush));
    rules.result = flushing(
        site.op,
        environment.of(to).output,
        by(Freedom::VanishedOperation).filter(|_| may_vanish),
    );
    // SPV_KHR_float_controls2, Issues, items 2 and 3: only the consumer needs AllowContract.
    rules.fuses_any_product = true;
    // SPIR-V, OpConvertFToS
    rules.out_of_range = OutOfRange::UndefinedBehaviour;

    match site.op {
        Op::Math(op) => {
            let mode = site.flags.rounding().or(environment.controls(to).rounding);
            rules.rounding = mode.unwrap_or(Rounding::Nearest);
            rules.accuracy = accuracy(op, to, mode);
            amend(op, &mut rules);
        }
        Op::Formula(_) => rules.accuracy = Accuracy::OfFormula,
        Op::ToInt(op) => match op {
            ToIntOp::FrexpExponent => amend(MathOp::Frexp, &mut rules),
            ToIntOp::FpToSi | ToIntOp::FpToUi | ToIntOp::RemQuo => {}
        },
        _ => {}
    }
    rules
}

/// SPV_KHR_float_controls2, "FP Fast Math Mode": a decoration wins over the defaults of the types.
pub(super) fn float_controls2(
    site: Site,
    formats: [Float; 2],
    environment: Environment,
) -> Option<Flags> {
    if site.flags.contains(Flags::EXPLICIT) {
        return Some(site.flags & Flags::FAST_MATH);
    }
    let defaults = formats.into_iter().filter_map(|f| environment.controls(f).default_flags);
    environment.has_default_flags().then(|| defaults.collect())
}

/// "Precision and Operation of SPIR-V Instructions": the flags in force without float_controls2,
/// and those that are so only on a disputed reading.
fn default_flags(site: Site, formats: [Float; 2], environment: Environment) -> (Flags, Flags) {
    let may_rewrite = !site.is_move() && !site.flags.contains(Flags::PRECISE);
    // SPIR-V, NoContraction, applies only to an arithmetic instruction, so conversions can still merge.
    let converts = matches!(
        site.op.row().typing,
        Typing::WiderFloat
            | Typing::NarrowerFloat
            | Typing::IntToFloat
            | Typing::PairToWord
            | Typing::WordToPair
    );
    let rewriting = (Flags::REASSOC | Flags::CONTRACT | Flags::ARCP).when(may_rewrite)
        | Flags::CONTRACT.when(converts);
    let preserves = formats.iter().all(|&float| environment.controls(float).preserves_specials);
    let (value, doubted) = match site.op {
        // VK_KHR_shader_float_controls, Issues, item 6, counts on bitcasts that the mode does not list.
        Op::Bitcast if preserves => (Flags::empty(), Flags::VALUE),
        // "FSign" gives the result for a NaN regardless of any float controls.
        Op::Math(MathOp::Sign) => (Flags::NINF | Flags::NSZ, Flags::NNAN),
        _ => (Flags::VALUE.when(!(preserves && is_preserved(site.op))), Flags::empty()),
    };
    (value | rewriting, doubted)
}

/// Whether SignedZeroInfNanPreserve lists the operation. It lists none of GLSL.std.450.
fn is_preserved(op: Op) -> bool {
    use MathOp::*;
    match op {
        Op::Math(op) => matches!(op, FAdd | FSub | FMul | FDiv | FpExt | FpTrunc),
        Op::Sign(op) => op == SignOp::FNeg,
        Op::FCmp(relations) => {
            relations != Relations::UNORDERED && !relations != Relations::UNORDERED
        }
        Op::IsFpClass(classes) => classes == Classes::NAN || classes == Classes::INFINITY,
        Op::Bitcast | Op::Select | Op::Phi | Op::Freeze => true,
        Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => true,
        _ => false,
    }
}

/// Each denormal mode binds only the operations on its list. `unflushed` is what it takes to keep a
/// subnormal under DenormFlushToZero; the sign of the zero is open (SPIRV-Registry#430).
fn flushing(op: Op, mode: DenormalMode, unflushed: super::Allowed) -> Flushing {
    use MathOp::*;
    let (must_preserve, must_flush) = match op {
        Op::Sign(SignOp::FNeg | SignOp::FAbs | SignOp::CopySign)
        | Op::Math(FAdd | FSub | FMul | Fma | FMulAdd | FpExt | FpTrunc)
        | Op::Math(FMin | FMax | FClamp | MinNum | MaxNum | NClamp) => (true, true),
        Op::Math(FDiv | FRem | FMod | Sqrt | Round | RoundEven | FTrunc | Floor | Ceil | Fract) => {
            (false, true)
        }
        Op::Math(Rsqrt | Step | elementary!()) => (false, true),
        Op::FCmp(_) | Op::Math(Sign) => (true, false),
        _ => (false, false),
    };
    match mode {
        DenormalMode::Ieee if must_preserve => Flushing::NEVER,
        // "Precision of Individual Operations" has the steps of an inherited formula keep them.
        DenormalMode::Ieee if matches!(op, Op::Math(FRem | FMod | Sqrt)) => {
            Flushing::tolerated_by(Freedom::InheritedFlush)
        }
        _ if mode.flushes() && must_flush => Flushing::to_either_zero(unflushed),
        _ => Flushing::tolerated_by(Freedom::OptionalFlush),
    }
}

/// "Precision of Individual Operations". Double need only be as precise as float, so a bounded
/// operation gets float's relative error; an exact one is taken to stay exact.
fn accuracy(op: MathOp, to: Float, mode: Option<Rounding>) -> Accuracy {
    let bounded = |half_ulps: u64| {
        Accuracy::HalfUlps(
            half_ulps << to.mantissa_width().saturating_sub(Float::Single.mantissa_width()),
        )
    };
    match op {
        MathOp::FDiv => bounded(5),
        // 1 / inversesqrt(x): 2 units there are up to 4 here, and the division's 2.5 are up to 5.
        MathOp::Sqrt => bounded(18),
        MathOp::Rsqrt => bounded(4),
        elementary!() => Accuracy::OfShaderFunction,
        MathOp::FRem | MathOp::FMod => Accuracy::OfRemainderFormula,
        _ if mode.is_none() || op == MathOp::Quantize => Accuracy::Adjacent,
        _ => Accuracy::Correct,
    }
}

/// The entry of each instruction in GLSL.std.450, or in SPIR-V.
fn amend(op: MathOp, rules: &mut OpRules) {
    use MathOp::*;
    match op {
        FDiv | FRem | FMod => rules.quirks |= Quirk::NarrowDivisor | Quirk::UndefinedMath,
        Sqrt | Rsqrt | elementary!() => rules.quirks |= Quirk::UndefinedMath,
        // "Step" does not say which side a NaN is on.
        Step => rules.flags |= Flags::NNAN,
        Round => rules.quirks |= Quirk::OpenTies | Quirk::OpenZeroSign,
        RoundEven | FTrunc | Floor | Ceil | Fract => rules.quirks |= Quirk::OpenZeroSign,
        Sign => rules.quirks |= Quirk::OpenZeroSign | Quirk::OpenSignOfNan,
        Ldexp => rules.quirks |= Quirk::NarrowExponent,
        Frexp => rules.flags |= Flags::NNAN | Flags::NINF,
        FMin | FMax => {
            rules.min_max.nan_for_quiet = by(Freedom::EitherOperand);
            rules.min_max.nan_for_signalling = by(Freedom::EitherOperand);
        }
        // As in IEEE 754 but for their `accuracy` and `flushing`, or not in Vulkan.
        FAdd | FSub | FMul | Remainder | Fma | FMulAdd | Rcp | Rint | NearbyInt | MinNum
        | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum | FClamp | NClamp | Saturate
        | Quantize | Canonicalize | FpExt | FpTrunc | SiToFp | UiToFp | FMulLegacy | FmaLegacy
        | FMed3 | PackRtz | FDim => {}
    }
}
