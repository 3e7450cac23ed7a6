//! Executes, judges and blames the programs of a piece, one at a time.

use std::cell::OnceCell;

use anyhow::Result;
use canonball_findings::{Acquittal, Chain, Charge, Link, Symptom};
use canonball_formats::{Format, Module, Unreadable};
use canonball_ir::{Literal, Program};
use canonball_oracle::{Freedoms, Guarantee, Inputs, Outcome, Referee, Ruling, Verdict};

use crate::{
    Pipeline,
    bench::Piece,
    executor::{Child, Results, run_model},
    shell::{Failure, FailureKind},
};

/// What has to stay the same for two sightings to be of one thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fault {
    /// Who exposed a lost guarantee is left out: whoever it is, the fault is the culprit's.
    Charged { verdict: Verdict, culprit: usize, dropped_mode: bool, guarantee: Guarantee },
    /// `gist` is the tool's message without what varies from program to program.
    Failed { step: usize, kind: FailureKind, gist: String },
}

impl Fault {
    pub(crate) fn failed(step: usize, failure: &Failure) -> Self {
        let gist = failure.message.chars().filter(char::is_ascii_alphabetic).take(48).collect();
        Self::Failed { step, kind: failure.kind, gist }
    }

    fn charged(charge: Charge) -> Self {
        let Charge { culprit, dropped_mode, guarantee, .. } = charge;
        Self::Charged { verdict: charge.verdict(), culprit, dropped_mode, guarantee }
    }

    /// Whether the same stage is to blame, however that came to show.
    pub(crate) fn has_culprit_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Charged { culprit: a, .. }, Self::Charged { culprit: b, .. }) => a == b,
            _ => self == other,
        }
    }

    pub(crate) const fn verdict(&self) -> Verdict {
        match self {
            Self::Charged { verdict, .. } => *verdict,
            Self::Failed { kind: FailureKind::Refusal, .. } => Verdict::Unsupported,
            Self::Failed { kind: FailureKind::Crash, .. } => Verdict::Crash,
            Self::Failed { kind: FailureKind::Timeout, .. } => Verdict::Timeout,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Sighting {
    pub(crate) fault: Fault,
    pub(crate) input: Vec<Literal>,
    pub(crate) symptom: Symptom,
}

/// One program on one route.
pub(crate) struct Trial {
    pub(crate) verdict: Verdict,
    /// The program as the last readable artifact has it; `None` if that cannot be read.
    pub(crate) output: Option<Program>,
    pub(crate) freedoms: Freedoms,
    pub(crate) evaluations: usize,
    pub(crate) sightings: Vec<Sighting>,
    /// Why it was not judged, or why forbidden bits were charged to nobody.
    pub(crate) skipped: Option<String>,
}

impl Trial {
    fn skip(&mut self, verdict: Verdict, reason: impl ToString) {
        self.verdict = self.verdict.max(verdict);
        self.skipped = Some(reason.to_string());
    }

    fn add(&mut self, sighting: Sighting) {
        self.verdict = self.verdict.max(sighting.fault.verdict());
        self.sightings.push(sighting);
    }

    fn rule(&mut self, ruling: Ruling) {
        self.verdict = Verdict::of(ruling.standing).map_or(self.verdict, |v| v.max(self.verdict));
        self.freedoms |= ruling.freedoms;
    }
}

/// Reads an artifact back only when some program needs it.
pub(crate) struct Examiner<'a> {
    pipeline: &'a Pipeline,
    piece: &'a Piece,
    /// One for each stage whose output can be read.
    modules: Vec<OnceCell<Module<'a>>>,
}

impl<'a> Examiner<'a> {
    pub(crate) fn new(pipeline: &'a Pipeline, piece: &'a Piece) -> Self {
        let readable =
            piece.artifacts[1..].iter().filter(|output| output.format() != Format::Object);
        Self { pipeline, piece, modules: readable.map(|_| OnceCell::new()).collect() }
    }

    /// What each readable stage made of `source`, which is program `index` of the piece.
    pub(crate) fn read_back(
        &self,
        index: usize,
        source: &Program,
    ) -> impl DoubleEndedIterator<Item = Result<Program, Unreadable>> {
        let modules = self.modules.iter().zip(&self.piece.artifacts[1..]);
        modules.map(move |(module, output)| {
            module.get_or_init(|| output.open()).counterpart(index, source)
        })
    }

    /// Looks for blame on at most `limit` rows of each execution.
    pub(crate) fn trial(
        &self,
        index: usize,
        source: &Program,
        inputs: &Inputs,
        limit: usize,
        child: &mut Child,
    ) -> Result<Trial> {
        let contract = self.pipeline.contract;
        let mut trial = Trial {
            verdict: Verdict::Agree,
            output: None,
            freedoms: Freedoms::empty(),
            evaluations: 0,
            sightings: Vec::new(),
            skipped: None,
        };
        if let Some((step, failure)) = &self.piece.failure {
            let symptom = match failure.kind {
                FailureKind::Timeout => Symptom::Timeout { step: *step },
                _ => Symptom::Crash { step: *step, message: failure.message.clone() },
            };
            trial.add(Sighting {
                fault: Fault::failed(*step, failure),
                input: inputs.row(0),
                symptom,
            });
            return Ok(trial);
        }

        let output =
            self.read_back(index, source).next_back().unwrap_or_else(|| Ok(source.clone()));
        let results = match (&self.piece.library, &output) {
            (Some(library), _) => library.run(index, source, inputs, child)?,
            (None, Ok(output)) if output == source && self.last_format() == Format::LlvmIr => {
                Results::Columns(vec![])
            }
            (None, Ok(output)) => {
                run_model(output, Link::contract_of(self.last_format(), contract), source, inputs)
            }
            (None, Err(unreadable)) => {
                Results::Unavailable(format!("cannot read {}", unreadable.construct))
            }
        };
        trial.output = output.ok();

        let referee = Referee::new(source, contract, inputs);
        let mut forbidden: Vec<(usize, Outcome)> = Vec::new();
        match results {
            Results::Unavailable(reason) => trial.skip(Verdict::Unjudged, reason),
            Results::Died { row } => {
                match referee.permitted(row).judge(&Outcome::UndefinedBehaviour) {
                    ruling if ruling.is_forbidden() => {
                        forbidden.push((row, Outcome::UndefinedBehaviour))
                    }
                    ruling => trial.rule(ruling),
                }
            }
            Results::Columns(columns) => {
                for column in &columns {
                    let judgement = referee.judge(column, limit);
                    trial.rule(judgement.ruling);
                    trial.evaluations = inputs.rows();
                    let found =
                        judgement.forbidden_rows.into_iter().map(|row| (row, column.outcome(row)));
                    forbidden
                        .extend(found.filter(|new| !forbidden.contains(new)).collect::<Vec<_>>());
                }
            }
        }
        if !forbidden.is_empty() {
            self.blame(index, source, inputs, &referee, forbidden, &mut trial);
        }
        Ok(trial)
    }

    fn last_format(&self) -> Format {
        self.piece.artifacts[self.modules.len()].format()
    }

    fn blame(
        &self,
        index: usize,
        source: &Program,
        inputs: &Inputs,
        referee: &Referee,
        forbidden: Vec<(usize, Outcome)>,
        trial: &mut Trial,
    ) {
        let contract = self.pipeline.contract;
        let links =
            self.read_back(index, source).zip(&self.pipeline.stages).map(|(program, stage)| {
                program.map(|program| {
                    Link::new(program, stage.output, stage.role.translates(), contract)
                })
            });
        let links = match links.collect::<Result<Vec<_>, _>>() {
            Ok(links) => links,
            Err(Unreadable { construct, .. }) => {
                return trial
                    .skip(Verdict::Unjudged, format!("wrong bits, but cannot read {construct}"));
            }
        };
        let chain =
            Chain { source, contract, links: &links, on_device: self.piece.library.is_some() };
        for (row, observed) in forbidden {
            let input = inputs.row(row);
            match chain.charge(&input, &observed, referee.permitted(row)) {
                Ok(charge) => {
                    let symptom = Symptom::WrongBits { observed: observed.to_string() };
                    trial.add(Sighting { fault: Fault::charged(charge), input, symptom });
                }
                Err(acquittal @ Acquittal::Disputed) => trial.skip(Verdict::Disputed, acquittal),
                Err(acquittal) => trial.skip(Verdict::Unjudged, acquittal),
            }
        }
    }
}
