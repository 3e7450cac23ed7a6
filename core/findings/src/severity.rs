//! How much a fault matters. A maintainer first acts on what goes wrong in ordinary code.

use std::collections::BTreeSet;

use canonball_formats::fast_math_names;
use canonball_ir::{Classes, Denormals, Dialect, Environment, Flags, Literal, Program, Rounding};
use canonball_oracle::Guarantee;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{ConfirmedCase, Diagnosis};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, ToSchema, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    High,
    Medium,
    #[default]
    Low,
}

/// What a fault needs that ordinary code does not have.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Precondition {
    #[strum(to_string = "a mode that flushes subnormals")]
    Flushing,
    #[strum(to_string = "the rare mode {0}")]
    RareMode(String),
    #[strum(to_string = "the fast-math flag {0}")]
    FastMath(String),
    #[strum(to_string = "fast-math flags that differ between instructions")]
    MixedFlags,
    #[strum(to_string = "a signalling NaN")]
    SignallingNan,
    #[strum(to_string = "a subnormal operand")]
    Subnormal,
    #[strum(to_string = "an undef or poison constant")]
    Undef,
    #[strum(to_string = "a poison argument")]
    PoisonArgument,
}

impl Precondition {
    /// A reduced program needs whatever it still has. Modes and flags get their names in the `dialect`.
    pub fn all(program: &Program, dialect: Dialect, input: &[Literal]) -> BTreeSet<Self> {
        let mut all = BTreeSet::new();
        let mut flags: Flags = program.insts().map(|(_, inst)| inst.flags).collect();
        for float in program.formats() {
            let (denormals, controls) =
                (program.environment().of(float), program.environment().controls(float));
            let usual =
                [Denormals::IEEE, Denormals::PRESERVE_SIGN, Environment::plain(dialect).of(float)];
            if !usual.contains(&denormals) {
                all.insert(Self::RareMode(match denormals.input == denormals.output {
                    true => denormals.input.to_string(),
                    false => denormals.to_string(),
                }));
            }
            if controls.rounding == Some(Rounding::TowardZero) {
                all.insert(Self::RareMode("RoundingModeRTZ".into()));
            }
            all.extend(denormals.flushes().then_some(Self::Flushing));
            flags |= controls.default_flags.unwrap_or_default();
        }
        all.extend(flags.contains(Flags::CONSTRAINED).then(|| Self::RareMode("strictfp".into())));
        all.extend(flags.contains(Flags::FTZ).then_some(Self::Flushing));
        all.extend(fast_math_names(flags, dialect).into_iter().map(Self::FastMath));
        let arithmetic = program.insts().filter(|(_, inst)| {
            inst.op.row().computes_on_floats && inst.op.row().flags.contains(Flags::REWRITING)
        });
        let is_mixed = !arithmetic.map(|(_, inst)| inst.flags & Flags::REWRITING).all_equal();
        all.extend(is_mixed.then_some(Self::MixedFlags));
        all.extend(input.iter().any(|value| !value.is_defined()).then_some(Self::PoisonArgument));

        let operands = input.iter().chain(program.constants().map(|(_, constant)| constant));
        let classes: Classes = operands
            .filter_map(|value| Some((value.ty.format()?, value.bits())))
            .flat_map(|(float, lanes)| lanes.map(move |bits| float.classify(bits)))
            .collect();
        all.extend(classes.intersects(Classes::SIGNALLING_NAN).then_some(Self::SignallingNan));
        all.extend(classes.intersects(Classes::SUBNORMAL).then_some(Self::Subnormal));
        let computing = program.insts().filter(|(_, inst)| inst.op.row().computes_on_floats);
        let mut operands = computing.flat_map(|(_, inst)| &inst.args);
        all.extend(operands.any(|&arg| program.is_unset(arg)).then_some(Self::Undef));
        all
    }
}

/// The worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Harm {
    WrongValueOrFailure,
    ZeroSignOrRounding,
    NanBitsOrPoison,
}

/// What a fault needs, and what it does.
#[derive(Clone, Debug)]
pub struct Impact {
    pub preconditions: BTreeSet<Precondition>,
    has_only_constants: bool,
    harm: Harm,
}

impl Impact {
    /// `broken` is `None` for a tool that fails, which it does whatever the input.
    pub fn new(
        program: &Program,
        dialect: Dialect,
        input: &[Literal],
        broken: Option<Guarantee>,
    ) -> Self {
        use Guarantee::*;
        let harm = match broken {
            None | Some(Value | Flush | CanonicalFlush | SubnormalsKept) => {
                Harm::WrongValueOrFailure
            }
            Some(ZeroSign | Rounding) => Harm::ZeroSignOrRounding,
            Some(NanBits | CanonicalQuiet | Defined) => Harm::NanBitsOrPoison,
        };
        let input = if broken.is_some() { input } else { &[] };
        Self {
            preconditions: Precondition::all(program, dialect, input),
            has_only_constants: program.params().is_empty(),
            harm,
        }
    }

    /// For a `diagnosis` of the `source`.
    pub fn of(source: &Program, dialect: Dialect, diagnosis: &Diagnosis) -> Self {
        let broken = diagnosis.wrong_bits().map(|wrong| wrong.guarantee);
        Self::new(source, dialect, &diagnosis.input, broken)
    }

    pub fn severity(&self) -> Severity {
        match self.preconditions.len() {
            0 if !self.has_only_constants && self.harm < Harm::NanBitsOrPoison => Severity::High,
            0 | 1 => Severity::Medium,
            _ => Severity::Low,
        }
    }

    /// What else than its preconditions makes it matter less, as a clause.
    pub const fn mitigation(&self) -> Option<&'static str> {
        match self.harm {
            _ if self.has_only_constants => Some("it was seen only with constant operands"),
            Harm::NanBitsOrPoison => {
                Some("it only changes a NaN's bits or leaves a value undefined")
            }
            Harm::WrongValueOrFailure | Harm::ZeroSignOrRounding => None,
        }
    }

    /// The least is the most severe.
    pub fn order(&self) -> impl Ord + use<> {
        (self.preconditions.len(), self.has_only_constants, self.harm)
    }
}

impl ConfirmedCase {
    pub fn impact(&self) -> Impact {
        Impact::of(&self.program, self.contracts.source.dialect(), &self.diagnosis)
    }

    /// Its place in a list, with the most severe at 0 and the proposals after all others. Each decimal
    /// digit is one criterion, and counts for more than those after it.
    pub fn rank(&self) -> u32 {
        let Impact { preconditions, has_only_constants, harm } = self.impact();
        let is_regression = self.follow_up.history.iter().any(|one| one.last_good.is_some());
        let is_model_only = self.route.is_modelled() && self.diagnosis.failure().is_none();
        let digits = [
            self.is_proposal().into(),
            preconditions.len().min(9) as u32,
            has_only_constants.into(),
            harm as u32,
            (!is_regression).into(),
            is_model_only.into(),
        ];
        digits.into_iter().fold(0, |rank, digit| 10 * rank + digit)
    }
}
