//! What a fault needs besides its operations. The program is reduced, so it needs whatever it still has.

use std::collections::BTreeSet;

use canonball_ir::{Controls, DenormalMode, Denormals, Environment, Float, Program};

use crate::Snapshot;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
pub(super) enum Qualifier {
    #[strum(to_string = "{flag} on {operation}")]
    FastMath { flag: String, operation: String },
    /// On an instruction that the culprit reasoned about, and left alone.
    #[strum(to_string = "{0} on an operand")]
    OperandFlag(String),
    #[strum(to_string = "flushing")]
    Flushing,
    #[strum(to_string = "flushing to +0")]
    PositiveZero,
    #[strum(to_string = "{0}")]
    Mode(ExecutionMode),
    /// Every operand is one, so the fault is a constant folder's.
    #[strum(to_string = "constants")]
    Constants,
    #[strum(to_string = "vectors")]
    Vectors,
    #[strum(to_string = "a loop")]
    Loop,
    /// One narrower than `float`. Compilers have code of their own for those, and mostly share that for `double`.
    #[strum(to_string = "{0}")]
    NarrowFormat(&'static str),
}

/// A mode that a whole function or module declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
pub enum ExecutionMode {
    #[strum(to_string = "the rounding mode")]
    Rounding,
    #[strum(to_string = "FPFastMathDefault")]
    FastMathDefault,
    SignedZeroInfNanPreserve,
    #[strum(to_string = "the denormal mode")]
    Denormals,
}

impl ExecutionMode {
    /// Those of SPIR-V's float controls that the program declares for its own formats.
    fn declared(program: &Program) -> impl Iterator<Item = Self> + use<> {
        let has = |is_set: fn(Controls) -> bool| {
            program.formats().any(|float| is_set(program.environment().controls(float)))
        };
        [
            has(|controls| controls.rounding.is_some()).then_some(Self::Rounding),
            has(|controls| controls.default_flags.is_some()).then_some(Self::FastMathDefault),
            has(|controls| controls.preserves_specials).then_some(Self::SignedZeroInfNanPreserve),
        ]
        .into_iter()
        .flatten()
    }

    /// The first that `before` has and `after` lacks, for a stage that is known to have dropped one.
    pub fn dropped(before: &Program, after: Option<&Program>) -> Self {
        let kept: Vec<_> = after.into_iter().flat_map(Self::declared).collect();
        Self::declared(before).find(|mode| !kept.contains(mode)).unwrap_or(Self::Denormals)
    }
}

impl Qualifier {
    /// Those that belong to the program as a whole. Which flags count depends on the fault.
    pub(super) fn of(Snapshot { program, contract }: &Snapshot) -> BTreeSet<Self> {
        let plain = [Denormals::IEEE, Environment::plain(contract.dialect()).of(Float::Single)];
        let modes = Float::IEEE.into_iter().map(|float| program.environment().of(float));
        let flushing = modes.filter(|mode| !plain.contains(mode)).map(|mode| {
            let is_positive = [mode.input, mode.output].contains(&DenormalMode::PositiveZero);
            if is_positive { Self::PositiveZero } else { Self::Flushing }
        });
        let formats = program.formats().filter(|float| float.width() < Float::Single.width());
        let has_vectors = program.values().any(|(_, value)| value.ty.is_vector());
        flushing
            .max()
            .into_iter()
            .chain(ExecutionMode::declared(program).map(Self::Mode))
            .chain(program.params().is_empty().then_some(Self::Constants))
            .chain(has_vectors.then_some(Self::Vectors))
            .chain(formats.map(|float| Self::NarrowFormat(float.name())))
            .collect()
    }
}
