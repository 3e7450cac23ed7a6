//! One thing that went wrong in a run, and the steps that are to blame for it.

use std::ops::RangeInclusive;

use canonball_ir::{Literal, Program};
use canonball_oracle::{Guarantee, Outcome, Verdict};

use crate::{Failure, FailureKind, Snapshot};

#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub input: Vec<Literal>,
    /// The step that miscompiled, failed or weakened a guarantee.
    pub culprit: BlamedStep,
    /// The later step that legally used what the culprit had given away.
    pub exposer: Option<BlamedStep>,
    pub problem: Problem,
}

#[derive(Clone, Debug)]
pub enum Problem {
    WrongBits(WrongBits),
    Failure(Failure),
}

#[derive(Clone, Debug)]
pub struct WrongBits {
    pub observed: Outcome,
    pub guarantee: Guarantee,
    /// The program that forbids them: the source, or what `emit` wrote if the culprit came after that.
    pub reference: Snapshot,
    /// What the culprit gave away was the function's denormal mode, or another execution mode.
    pub dropped_mode: bool,
    /// Whether the culprit is a driver, whose code is not seen.
    pub is_drivers: bool,
}

/// A step of a route, or one of its passes.
#[derive(Clone, Debug)]
pub struct BlamedStep {
    pub step: usize,
    /// The last of several steps that cannot be told apart, since what passes between them is not read.
    pub through: Option<usize>,
    pub pass: Option<String>,
    /// Its input, if that can be read.
    pub given: Option<Snapshot>,
    /// Its output, likewise.
    pub made: Option<Snapshot>,
}

impl BlamedStep {
    pub fn steps(&self) -> RangeInclusive<usize> {
        self.step..=self.through.unwrap_or(self.step)
    }

    pub fn made_program(&self) -> Option<&Program> {
        self.made.as_ref().map(|made| &*made.program)
    }
}

/// What must stay the same for two diagnoses on one route to be of one thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// The exposer is left out: whoever exposes a lost guarantee, the fault is the culprit's.
    WrongBits {
        verdict: Verdict,
        culprit: usize,
        dropped_mode: bool,
        guarantee: Guarantee,
        is_drivers: bool,
    },
    Failure {
        step: usize,
        kind: FailureKind,
        gist: String,
    },
}

impl Diagnosis {
    pub fn of_failure(
        input: Vec<Literal>,
        step: usize,
        failure: Failure,
        given: Option<Snapshot>,
    ) -> Self {
        let culprit = BlamedStep { step, through: None, pass: None, given, made: None };
        Self { input, culprit, exposer: None, problem: Problem::Failure(failure) }
    }

    pub const fn verdict(&self) -> Verdict {
        match (&self.problem, &self.exposer) {
            (Problem::Failure(failure), _) => failure.kind.verdict(),
            (Problem::WrongBits(_), Some(_)) => Verdict::LostGuarantee,
            (Problem::WrongBits(_), None) => Verdict::Miscompile,
        }
    }

    pub const fn wrong_bits(&self) -> Option<&WrongBits> {
        match &self.problem {
            Problem::WrongBits(wrong) => Some(wrong),
            Problem::Failure(_) => None,
        }
    }

    pub const fn failure(&self) -> Option<&Failure> {
        match &self.problem {
            Problem::Failure(failure) => Some(failure),
            Problem::WrongBits(_) => None,
        }
    }

    /// In their order.
    pub fn blamed_steps(&self) -> impl Iterator<Item = usize> {
        self.culprit.steps().chain(self.exposer.iter().flat_map(BlamedStep::steps))
    }

    pub fn fault(&self) -> Fault {
        let step = self.culprit.step;
        match self.problem {
            Problem::WrongBits(WrongBits { guarantee, dropped_mode, is_drivers, .. }) => {
                let verdict = self.verdict();
                Fault::WrongBits { verdict, culprit: step, dropped_mode, guarantee, is_drivers }
            }
            Problem::Failure(ref failure) => {
                Fault::Failure { step, kind: failure.steady_kind(), gist: failure.gist() }
            }
        }
    }
}

impl Fault {
    /// Whether the same stage is to blame, however that came to show.
    pub fn has_culprit_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::WrongBits { culprit: a, .. }, Self::WrongBits { culprit: b, .. }) => a == b,
            _ => self == other,
        }
    }

    /// Whether both are one finding when one program shows them. A miscompile is the same whichever
    /// guarantee an input shows it breaking. Each lost guarantee is a finding of its own. So is each
    /// that a driver breaks, since nothing else tells a driver's faults apart.
    pub fn is_one_with(&self, other: &Self) -> bool {
        let is_seen = |fault: &Self| {
            matches!(fault, Self::WrongBits { verdict: Verdict::Miscompile, is_drivers: false, .. })
        };
        self == other || is_seen(self) && is_seen(other) && self.has_culprit_of(other)
    }
}
