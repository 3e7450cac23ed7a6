//! A divergence: one program, one input and what went wrong, in the form that is sent and stored.

use canonball_formats::llvm;
use canonball_ir::{Lane, Literal, Program};
use canonball_oracle::{Contract, Outcome, Permitted};
use canonball_route::{Route, is_line};
use serde::{Deserialize, Serialize};

use crate::{
    Diagnosis, Ending, Failure, FailureKind, Problem, Rejection, Results,
    rejection::{MAX_PROGRAM_BYTES, require, require_small},
};

/// Of the JSON forms of divergences, evidence and findings, wherever they are stored.
pub const FORMAT_VERSION: u32 = 1;
/// Of evidence with a wording. A release that ignored that would test something else, and call it fixed.
pub(crate) const WORDED_FORMAT_VERSION: u32 = 2;
const MAX_MESSAGE_BYTES: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Divergence {
    pub format_version: u32,
    /// With the full version of each tool.
    pub route: Route,
    /// The campaign's own route, if that has `mix` in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn_from: Option<Route>,
    pub contract: Contract,
    /// In LLVM's syntax, whatever the contract.
    pub program: String,
    /// The bits of each argument.
    pub input: Vec<String>,
    pub symptom: Symptom,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Symptom {
    WrongBits {
        observed: String,
    },
    /// `step` counts the route's steps from 0, and `message` is one line of the tool's.
    Crash {
        step: usize,
        message: String,
        #[serde(default, skip_serializing_if = "Ending::is_death")]
        ending: Ending,
    },
    Timeout {
        step: usize,
    },
}

impl Symptom {
    pub fn of(Diagnosis { culprit, problem, .. }: &Diagnosis) -> Self {
        let step = culprit.step;
        match problem {
            Problem::WrongBits(wrong) => Self::WrongBits { observed: wrong.observed.to_string() },
            Problem::Failure(Failure { kind: FailureKind::Timeout, .. }) => Self::Timeout { step },
            Problem::Failure(Failure { message, ending, .. }) => {
                Self::Crash { step, message: message.clone(), ending: *ending }
            }
        }
    }

    pub const fn failed_step(&self) -> Option<usize> {
        match self {
            Self::WrongBits { .. } => None,
            Self::Crash { step, .. } | Self::Timeout { step } => Some(*step),
        }
    }
}

/// A program that comes from elsewhere, if it is within the limits.
pub fn read_program(text: &str) -> Result<Program, Rejection> {
    if text.len() > MAX_PROGRAM_BYTES {
        return Err(Rejection::TooLarge);
    }
    require(!text.contains('\0'), "the program is not text")?;
    let program = llvm::read_program(text)?;
    require_small(&program, &program).map(|()| program)
}

pub(crate) fn read_input(program: &Program, input: &[String]) -> Result<Vec<Literal>, Rejection> {
    require(input.len() == program.params().len(), "the input does not match the arguments")?;
    let arguments =
        input.iter().zip(program.params()).map(|(text, param)| Literal::parse(text, param.ty));
    let input = arguments.collect::<Result<Vec<_>, _>>()?;
    let has_undef = input.iter().any(|value| value.lanes.contains(&Lane::Undef));
    require(!has_undef, "an input must be bits or poison").map(|()| input)
}

impl Divergence {
    pub fn new(
        route: &Route,
        contract: Contract,
        program: &Program,
        input: &[Literal],
        symptom: Symptom,
    ) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            route: route.clone(),
            drawn_from: None,
            contract,
            program: llvm::write_program(program),
            input: input.iter().map(Literal::to_string).collect(),
            symptom,
        }
    }

    /// The route of the campaign that saw it.
    pub fn campaign_route(&self) -> &Route {
        self.drawn_from.as_ref().unwrap_or(&self.route)
    }

    /// The program and its input.
    pub fn read(&self) -> Result<(Program, Vec<Literal>), Rejection> {
        let (given, newest) = (self.format_version, WORDED_FORMAT_VERSION);
        if !(FORMAT_VERSION..=newest).contains(&given) {
            return Err(Rejection::UnknownVersion { given, newest });
        }
        let program = read_program(&self.program)?;
        let input = read_input(&program, &self.input)?;
        Ok((program, input))
    }

    /// Reads all of it, and has the oracle confirm that wrong bits are wrong.
    pub fn verify(&self) -> Result<(Program, Vec<Literal>, Results), Rejection> {
        let (program, input) = self.read()?;
        let is_on_route = |step| step <= self.route.stages.len();
        require(
            self.symptom.failed_step().is_none_or(is_on_route),
            "the failed step is not on the route",
        )?;
        let results = match &self.symptom {
            Symptom::WrongBits { observed } => {
                let outcome = Outcome::parse(observed, program.result_type())?;
                if !Permitted::of(&program, self.contract, &input).judge(&outcome).is_forbidden() {
                    return Err(Rejection::Permitted);
                }
                Results::One { row: 0, outcome }
            }
            Symptom::Crash { step, message, ending } => {
                require(
                    is_line(message, MAX_MESSAGE_BYTES),
                    "a tool's message is one line of at most 2000 bytes",
                )?;
                Results::Failed(*step, Failure::new(*ending, message))
            }
            Symptom::Timeout { step } => Results::Failed(*step, Failure::timeout()),
        };
        Ok((program, input, results))
    }
}
