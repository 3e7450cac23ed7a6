//! A contract's rules for one operation, as sentences. The manual's tables are made of these.
//!
//! They describe the operation on float. A shader is taken to have SignedZeroInfNanPreserve and
//! NoContraction.

use canonball_ir::{
    Controls, DenormalMode, Denormals, Environment, Flags, Float, MathOp, Op, ToIntOp, Type,
};

use super::{Accuracy, Contract, Flushing, MinMaxRule, OpRules, OutOfRange, Quirk, Site};
use crate::freedom::is_disputed;

impl Contract {
    /// Four topics, each with its rule for `op`, or with `None` if the topic does not arise for it.
    pub fn describe(self, op: Op, flags: Flags) -> [(&'static str, Option<String>); 4] {
        let site = site_on_float(op, flags);
        let keeping = self.rules_in(DenormalMode::Ieee, site);
        let flushing = self
            .rules_in(DenormalMode::PreserveSign, Site { flags: site.flags | Flags::FTZ, ..site });
        let takes_float = site.from.format().is_some();
        // A canonicalize that has flushed its operand has no subnormal result left to flush.
        let gives_float = site.to.format().is_some() && op != Op::Math(MathOp::Canonicalize);
        [
            ("Accuracy", keeping.map(|rules| accuracy(op, rules.accuracy))),
            (
                "Subnormal operand, flushing on",
                flushing.filter(|_| takes_float).map(|rules| when_flushing(rules.operands).into()),
            ),
            (
                "Subnormal result, flushing on",
                flushing.filter(|_| gives_float).map(|rules| when_flushing(rules.result).into()),
            ),
            ("Subnormal, flushing off", keeping.map(|rules| when_keeping(rules.operands).into())),
        ]
    }

    /// The other ways in which `op` departs from IEEE 754.
    pub fn describe_special_cases(self, op: Op, flags: Flags) -> Vec<&'static str> {
        let rules = self.rules_in(DenormalMode::Ieee, site_on_float(op, flags));
        rules.map(|rules| special_cases(op, &rules)).unwrap_or_default()
    }

    fn rules_in(self, mode: DenormalMode, site: Site) -> Option<OpRules> {
        let controls = Controls { preserves_specials: true, ..Controls::NONE };
        let uniform = Environment::uniform(Denormals::both(mode));
        self.rules(site, uniform.map_controls(|_| controls))
    }
}

fn site_on_float(op: Op, flags: Flags) -> Site {
    let (operands, result) = op.usual_types(Type::float(Float::Single));
    let (from, last) = (operands[0].scalar, operands[operands.len() - 1].scalar);
    Site { op, flags: flags | Flags::PRECISE, from, last, to: result.scalar, is_irreducible: false }
}

fn when_flushing(flushing: Flushing) -> &'static str {
    match flushing.kept {
        _ if flushing == Flushing::NEVER => "It must be kept.",
        None if flushing.passed_through.is_some() => {
            "It must be flushed, but this rule is disputed where the result is the operand."
        }
        None => "It must be flushed.",
        Some(freedoms) if is_disputed(freedoms) => "It must be flushed, but this rule is disputed.",
        Some(_) => "It may be flushed or kept.",
    }
}

fn when_keeping(flushing: Flushing) -> &'static str {
    match flushing.same_sign {
        None => "It must be kept.",
        Some(freedoms) if is_disputed(freedoms) => "It must be kept, but this rule is disputed.",
        Some(_) => "It may still be flushed.",
    }
}

fn accuracy(op: Op, accuracy: Accuracy) -> String {
    let is_fusible = op == Op::Math(MathOp::FMulAdd);
    match accuracy {
        Accuracy::HalfUlps(bound) => format!("The error is at most {} ULP.", bound as f64 / 2.0),
        Accuracy::UlpsFromRounded(bound) => {
            format!("The result is within {bound} ULP of the correctly rounded one.")
        }
        Accuracy::OfRemainderFormula => "The error may be as large as the divisor.".into(),
        Accuracy::HalfTheDigits => "The sign and the upper half of the digits are right.".into(),
        Accuracy::OfRepeatedProduct => "The error is that of as many multiplications.".into(),
        Accuracy::OfShaderFunction => "The bound depends on the operands.".into(),
        Accuracy::OfFormula | Accuracy::OfUnfused { .. } => {
            "The error is that of any arrangement of its formula.".into()
        }
        Accuracy::OfAnyRemainder => {
            "The sign is right, and the result is no larger than the divisor.".into()
        }
        _ if !op.row().rounds => "The result is exact.".into(),
        Accuracy::Correct if is_fusible => "The result is rounded once or twice.".into(),
        Accuracy::Correct => "The result is correctly rounded.".into(),
        Accuracy::OrTowardZero => "The result is rounded to nearest or toward zero.".into(),
        Accuracy::Adjacent if is_fusible => {
            "The error is at most that of two roundings, up or down.".into()
        }
        Accuracy::Adjacent => "The result is rounded up or down.".into(),
    }
}

fn special_cases(op: Op, rules: &OpRules) -> Vec<&'static str> {
    let MinMaxRule { nan_for_quiet, nan_for_signalling, unordered_zeros, .. } = rules.min_max;
    let excludes = |flags| rules.flags.contains(flags);
    let conditions = [
        (
            excludes(Flags::VALUE),
            "A NaN or an infinity makes the result undefined, and a zero may have either sign.",
        ),
        (
            excludes(Flags::NNAN | Flags::NINF) && !excludes(Flags::NSZ),
            "A NaN or an infinity makes the result undefined.",
        ),
        (
            excludes(Flags::NINF | Flags::NSZ) && !excludes(Flags::NNAN),
            "An infinity makes the result undefined, and a zero may have either sign.",
        ),
        (nan_for_quiet.is_some(), "A number and a NaN may give a NaN."),
        (
            nan_for_quiet.is_none() && nan_for_signalling.is_some(),
            "A number and a signalling NaN may give a NaN.",
        ),
        (
            unordered_zeros.is_some_and(is_disputed),
            "-0 counts as less than +0, but this rule is disputed.",
        ),
        (unordered_zeros.is_some_and(|why| !is_disputed(why)), "-0 and +0 may give either zero."),
    ];
    let is_conversion = matches!(op, Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi));
    let out_of_range = is_conversion.then_some(match rules.out_of_range {
        OutOfRange::Poison => "An operand that is out of range gives poison.",
        OutOfRange::AnyValue => "An operand that is out of range may give any value.",
        OutOfRange::UndefinedBehaviour => "An operand that is out of range is undefined behaviour.",
        OutOfRange::Clamped { .. } => "An operand that is out of range is clamped.",
    });
    let quirks = rules.quirks.iter().filter_map(|quirk| match quirk {
        Quirk::CappedFract => Some("The result stays below 1, and is a NaN for an infinity."),
        Quirk::OpenTies => Some("A tie may round either way."),
        Quirk::OpenSignOfNan => Some("A NaN may give 1, -1 or either zero."),
        Quirk::OpenZeroSign if !excludes(Flags::NSZ) => Some("-0 may give either zero."),
        Quirk::FractBelowOne => Some("The result is always less than 1."),
        Quirk::NarrowExponent => Some(
            "Overflow or an exponent above 128 makes the result undefined. An exponent below -126 \
             may give zero.",
        ),
        Quirk::AbruptUnderflow => Some("Underflow is gradual, but this rule is disputed."),
        Quirk::OpenExponent => Some("An infinity or a NaN may give any integer."),
        Quirk::ShortQuotient => Some("Only the lowest 3 bits of the quotient are fixed."),
        Quirk::NarrowDivisor => {
            Some("The error bound holds only for divisors of magnitude 2^-126 to 2^126.")
        }
        Quirk::UndefinedMath | Quirk::OpenZeroSign | Quirk::NszOnOperands | Quirk::UnusedNsz => {
            None
        }
    });
    let conditions = conditions.into_iter().filter_map(|(holds, text)| holds.then_some(text));
    conditions.chain(out_of_range).chain(quirks).collect()
}
