//! Minimization jobs: confirm each divergence alone, reduce it, and record the evidence.

mod predicate;

use std::time::{Duration, Instant};

use anyhow::Result;
use canonball_findings::{Divergence, Evidence};
use canonball_fuzzer::{Case, inputs_for, obscurity, reduce};
use canonball_ir::Program;
use canonball_oracle::Inputs;
use canonball_protocol::LEASE_SECONDS;
use predicate::SameFault;

use crate::{
    Pipeline,
    bench::Bench,
    flaky::Flaky,
    support::Support,
    trial::{Fault, Sighting},
};

/// After this each case stays as small as it has got, which leaves time to report within the lease.
const TIME_LIMIT: Duration = Duration::from_secs(LEASE_SECONDS / 3);
/// The inputs among which the plainest that shows the fault is sought.
const FINAL_ROWS: usize = 256;

pub(crate) struct Minimized {
    /// As the divergence showed it.
    pub(crate) first_fault: Fault,
    /// As the reduced case shows it.
    pub(crate) fault: Fault,
    pub(crate) case: Case,
    pub(crate) evidence: Evidence,
}

/// Why a divergence is no finding.
pub(crate) enum Dismissal {
    Flaky(Program, Flaky),
    Because(String),
}

type OrDismissed<T> = Result<T, Dismissal>;

pub(crate) struct Minimizer<'a> {
    pub(crate) pipeline: &'a Pipeline,
    pub(crate) support: &'a Support,
    pub(crate) bench: &'a mut Bench,
}

impl Minimizer<'_> {
    /// Reduces the divergences together, and answers for each in their order.
    pub(crate) fn minimize(
        &mut self,
        divergences: &[&Divergence],
    ) -> Result<Vec<OrDismissed<Minimized>>> {
        let deadline = Instant::now() + TIME_LIMIT;
        let mut confirmed = Vec::new();
        for divergence in divergences {
            confirmed.push(self.confirm(divergence)?);
        }

        let (faults, cases) = confirmed.iter().flatten().cloned().unzip();
        let Self { pipeline, support, bench } = self;
        let mut predicate = SameFault { pipeline, support, bench, faults, deadline };
        let cases = reduce(cases, pipeline.contract, |rounds| predicate.choose(rounds))?;
        let mut reduced = predicate.faults.into_iter().zip(cases);

        let mut results = Vec::new();
        for confirmed in confirmed {
            results.push(match confirmed {
                Ok((first_fault, _)) => {
                    let (fault, case) = reduced.next().expect("each confirmed case was reduced");
                    let evidence = self.record(&fault, &case)?;
                    evidence.map(|evidence| Minimized { first_fault, fault, case, evidence })
                }
                Err(reason) => Err(reason),
            });
        }
        Ok(results)
    }

    /// A divergence counts only if it shows again with no other program beside it.
    fn confirm(&mut self, divergence: &Divergence) -> Result<OrDismissed<(Fault, Case)>> {
        let case = match divergence.verify() {
            Ok((program, input)) if self.pipeline.can_carry(&program) => Case { program, input },
            Ok(_) => {
                return Ok(Err(Dismissal::Because("the route cannot carry the program".into())));
            }
            Err(rejection) => return Ok(Err(Dismissal::Because(rejection.to_string()))),
        };
        let inputs = Inputs::single(&case.input);
        let (_, trial) = self.bench.run_alone(self.pipeline, &case.program, &inputs)?;
        // A tool's message can differ, since it names a function that had another number.
        let same = trial.sightings.iter().find(|sighting| sighting.symptom == divergence.symptom);
        if let Some(sighting) = same.or(trial.sightings.first()) {
            return Ok(Ok((sighting.fault.clone(), case)));
        }
        let flaky = self.flakiness(&case.program, &inputs, false, |_| true)?;
        Ok(Err(Dismissal::Flaky(case.program, flaky.expect("one run did not show it"))))
    }

    fn flakiness(
        &mut self,
        program: &Program,
        inputs: &Inputs,
        first: bool,
        counts: impl Fn(&Sighting) -> bool,
    ) -> Result<Option<Flaky>> {
        let shows = || {
            Ok(self
                .bench
                .run_alone(self.pipeline, program, inputs)?
                .1
                .sightings
                .iter()
                .any(&counts))
        };
        Flaky::measure(self.pipeline, first, shows)
    }

    /// Runs the reduced case alone once more, on the plainest input that shows the fault.
    fn record(&mut self, fault: &Fault, case: &Case) -> Result<OrDismissed<Evidence>> {
        let inputs = inputs_for(&case.program, FINAL_ROWS, 0).preceded_by(&case.input);
        let (piece, trial) = self.bench.run_alone(self.pipeline, &case.program, &inputs)?;
        let matching =
            trial.sightings.into_iter().filter(|sighting| sighting.fault.is_one_with(fault));
        let plainest = matching.min_by_key(|sighting| obscurity(&sighting.input));
        let inputs = plainest.as_ref().map_or(inputs, |sighting| Inputs::single(&sighting.input));
        let flaky = self.flakiness(&case.program, &inputs, plainest.is_some(), |again| {
            again.fault.is_one_with(fault)
        })?;
        if let Some(flaky) = flaky {
            return Ok(Err(Dismissal::Flaky(case.program.clone(), flaky)));
        }
        let Sighting { input, symptom, .. } = plainest.expect("every run showed it");
        let Pipeline { route, contract, style, .. } = self.pipeline;
        let divergence = Divergence::new(route, *contract, &case.program, &input, symptom);
        let stages = self.bench.stage_records(self.pipeline, &piece)?;
        let later_contracts = self.pipeline.later_contracts().collect();
        Ok(Ok(Evidence { divergence, form: style.form, later_contracts, stages }))
    }
}
