//! Executes, judges and blames the programs of a piece, one at a time.

use std::sync::OnceLock;

use anyhow::Result;
use canonball_findings::{Acquittal, Chain, Link};
use canonball_formats::{Format, Module, Unreadable};
use canonball_ir::Program;
use canonball_oracle::{Contract, Inputs, Outcome, Referee, Verdict};

use crate::{
    Pipeline,
    bench::Piece,
    executor::{Child, Results, run_model},
    trial::{Sighting, Trial},
};

/// One program of a piece, and how closely to look at it.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    /// Its position in the piece.
    pub(crate) index: usize,
    pub(crate) source: &'a Program,
    pub(crate) inputs: &'a Inputs,
    /// The most forbidden rows of one execution to look for blame on.
    pub(crate) blamed_rows: usize,
}

/// Reads an artifact back only when some program needs it.
pub(crate) struct Examiner<'a> {
    pipeline: &'a Pipeline,
    piece: &'a Piece,
    /// One for each stage whose output can be read.
    modules: Vec<OnceLock<Result<Module<'a>, Unreadable>>>,
}

impl<'a> Examiner<'a> {
    pub(crate) fn new(pipeline: &'a Pipeline, piece: &'a Piece) -> Self {
        let readable =
            piece.artifacts[1..].iter().filter(|output| output.format() != Format::Object);
        Self { pipeline, piece, modules: readable.map(|_| OnceLock::new()).collect() }
    }

    /// What each readable stage made of `source`, which is program `index` of the piece, and the
    /// contract that it is under.
    pub(crate) fn read_back(
        &self,
        index: usize,
        source: &Program,
    ) -> impl DoubleEndedIterator<Item = Result<(Program, Contract), Unreadable>> {
        let modules = self.modules.iter().zip(&self.piece.artifacts[1..]);
        modules.map(move |(module, output)| {
            let module = module.get_or_init(|| output.open()).as_ref().map_err(Clone::clone)?;
            let program = module.counterpart(&self.piece.names[index], source)?;
            Ok((program, self.pipeline.contract_of(module.dialect())))
        })
    }

    pub(crate) fn trial(&self, subject: Subject, child: &mut Child) -> Result<Trial> {
        let Subject { index, source, inputs, .. } = subject;
        let mut trial = Trial::default();
        if let Some((step, failure)) = &self.piece.failure {
            trial.add(Sighting::of_failure(*step, failure, inputs.row(0)));
            return Ok(trial);
        }

        let output = self.read_back(index, source).next_back();
        let output = output.unwrap_or_else(|| Ok((source.clone(), self.pipeline.contract)));
        let results = match &self.piece.library {
            Some(library) => library.run(index, source, inputs, child)?,
            None => self.model(subject, &output),
        };
        trial.output = output.ok().map(|(program, _)| program);

        let referee = Referee::new(source, self.pipeline.contract, inputs);
        let forbidden = judge(subject, results, &referee, &mut trial);
        if !forbidden.is_empty() {
            self.blame(subject, forbidden, &referee, &mut trial);
        }
        Ok(trial)
    }

    fn model(&self, subject: Subject, output: &Result<(Program, Contract), Unreadable>) -> Results {
        match output {
            // The same program under the same contract can give nothing new.
            Ok((output, contract))
                if output == subject.source && *contract == self.pipeline.contract =>
            {
                Results::Columns(Vec::new())
            }
            Ok((output, contract)) => run_model(output, *contract, subject.source, subject.inputs),
            Err(Unreadable { construct, .. }) => {
                Results::Unavailable(format!("cannot read {construct} in the output"))
            }
        }
    }

    fn blame(
        &self,
        subject: Subject,
        forbidden: Vec<(usize, Outcome)>,
        referee: &Referee,
        trial: &mut Trial,
    ) {
        let (Subject { index, source, inputs, .. }, contract) = (subject, self.pipeline.contract);
        let mut links = Vec::new();
        for (output, stage) in self.read_back(index, source).zip(&self.pipeline.stages) {
            match output {
                Ok((output, contract)) => links.push(Link::new(output, contract, stage.role)),
                Err(Unreadable { construct, .. }) => {
                    let reason = format!("wrong bits, but cannot read {construct}");
                    trial.exemplify(Verdict::Unjudged, || {
                        (inputs.row(forbidden[0].0), forbidden[0].1.clone())
                    });
                    return trial.skip(Verdict::Unjudged, reason);
                }
            }
        }
        let on_device = self.piece.library.is_some();
        let chain = Chain { source, contract, links: &links, on_device };
        for (row, observed) in forbidden {
            let input = inputs.row(row);
            match chain.charge(&input, &observed, referee.permitted(row)) {
                Ok(charge) => trial.add(Sighting::of_wrong_bits(charge, &observed, input)),
                Err(acquittal) => {
                    let verdict = if acquittal == Acquittal::Disputed {
                        Verdict::Disputed
                    } else {
                        Verdict::Unjudged
                    };
                    trial.exemplify(verdict, || (input, observed));
                    trial.skip(verdict, acquittal);
                }
            }
        }
    }
}

/// Records what the source permits, and returns the rows and outcomes that it forbids.
fn judge(
    subject: Subject,
    results: Results,
    referee: &Referee,
    trial: &mut Trial,
) -> Vec<(usize, Outcome)> {
    let mut forbidden = Vec::new();
    match results {
        Results::Unavailable(reason) => trial.skip(Verdict::Unjudged, reason),
        Results::Died { row } => {
            let ruling = referee.permitted(row).judge(&Outcome::UndefinedBehaviour);
            trial.rule(ruling, || (subject.inputs.row(row), Outcome::UndefinedBehaviour));
            forbidden.extend(ruling.is_forbidden().then_some((row, Outcome::UndefinedBehaviour)));
        }
        Results::Columns(columns) => {
            for column in columns {
                let judgement = referee.judge(&column, subject.blamed_rows);
                let example = judgement.example;
                trial.rule(judgement.ruling, || {
                    (subject.inputs.row(example), column.outcome(example))
                });
                trial.evaluations = column.rows();
                for found in judgement.forbidden_rows.iter().map(|&row| (row, column.outcome(row)))
                {
                    if !forbidden.contains(&found) {
                        forbidden.push(found);
                    }
                }
            }
        }
    }
    forbidden
}
