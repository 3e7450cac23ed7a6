//! From a function's trial to its assessment. What went wrong is first confirmed alone.

use anyhow::Result;
use canonball_findings::{Assessment, Rejection, Run};
use canonball_fuzzer::{inputs_for, obscurity};
use canonball_ir::MAX_VALUES;
use canonball_oracle::{Inputs, Outcome, Verdict};

use super::{Function, examine::Examination};
use crate::{
    support,
    trial::{Batch, Examiner, Flaky, Sighting, Subject, Trial},
};

impl Examination<'_> {
    pub(super) fn assess(
        &self,
        batch: &Batch,
        member: usize,
        function: &Function,
        trial: Trial,
    ) -> Result<Assessment> {
        let (program, source) =
            (&function.lifted.program, self.file.source(function, self.pipeline.contract));
        let mut assessment = Assessment {
            evaluations: trial.evaluations as u64,
            exhaustive: function.input.is_none()
                && self.search(function).is_exhaustive()
                && trial.evaluations > 0
                && trial.sightings.is_empty(),
            ..self.file.assessment(function.name, function.at)
        };
        let plainest = |sighting: &&Sighting| {
            (std::cmp::Reverse(sighting.fault.verdict()), obscurity(&sighting.input))
        };
        if let Some(sighting) = trial.sightings.iter().min_by_key(plainest) {
            self.confirm(batch, member, function, sighting, &mut assessment)?;
            return Ok(assessment);
        }
        match (&trial.example, &trial.skipped) {
            (Some((input, observed)), _) => assessment.judge(source, input, Some(observed)),
            (None, None) if trial.output.is_none() => assessment.overrule(
                Verdict::Unjudged,
                "its behaviour is undefined on every input that was tried",
            ),
            (None, None) => {
                let input =
                    function.input.clone().unwrap_or_else(|| inputs_for(program, 1, 0).row(0));
                assessment.judge(source, &input, None);
                assessment.overrule(Verdict::Agree, "the route leaves the function as it is");
            }
            (None, Some(_)) => {}
        }
        if let Some(reason) = trial.skipped.filter(|_| assessment.verdict != trial.verdict) {
            assessment.overrule(trial.verdict, &reason);
        }
        Ok(assessment)
    }

    /// Runs the function with no other beside it, and has the findings' own rules blame a stage.
    fn confirm(
        &self,
        batch: &Batch,
        member: usize,
        function: &Function,
        seen: &Sighting,
        assessment: &mut Assessment,
    ) -> Result<()> {
        let (pipeline, source) = (self.pipeline, &function.lifted.program);
        let subject =
            Subject { index: 0, source, inputs: &Inputs::single(&seen.input), blamed_rows: 1 };
        let run_alone = || {
            let piece = self.bench.build_alone(pipeline, batch, member)?;
            let sightings = self.trial_on(&Examiner::new(pipeline, &piece), subject)?.sightings;
            anyhow::Ok((piece, sightings))
        };
        let (piece, again) = run_alone()?;
        let same = again.iter().find(|again| again.symptom == seen.symptom).or(again.first());
        if let Some(rate) =
            Flaky::measure(pipeline, same.is_some(), || Ok(!run_alone()?.1.is_empty()))?
        {
            assessment.overrule(Verdict::Unjudged, &format!("what went wrong is flaky: {rate}"));
            return Ok(());
        }
        let Sighting { input, symptom, .. } = same.expect("every run showed it");
        if let Some((step, failure)) = &piece.failure
            && support::is_refusal(pipeline, self.bench, source, *step, failure)?
        {
            assessment.overrule(
                Verdict::Unsupported,
                &format!("refused by {}: {}", pipeline.route.step(*step), failure.message),
            );
            return Ok(());
        }

        let run = Run {
            route: &pipeline.route,
            stages: &self.bench.trace(pipeline, &piece)?,
            function: &piece.names[0],
            source,
            contract: pipeline.contract,
            contract_of: &|dialect| pipeline.contract_of(dialect),
            max_instructions: MAX_VALUES,
        };
        let account = match run.account(input, symptom) {
            Err(Rejection::Acquitted(acquittal)) => {
                assessment.overrule(Verdict::Unjudged, &acquittal.to_string());
                return Ok(());
            }
            account => account?,
        };
        match &account.witness {
            Some(witness) => {
                let observed = Outcome::parse(&witness.observed.bits, source.result_type())?;
                assessment.judge(
                    self.file.source(function, pipeline.contract),
                    input,
                    Some(&observed),
                );
                (assessment.verdict, assessment.rule) = (account.verdict, witness.rule.clone());
            }
            None => assessment.overrule(account.verdict, "a tool must finish on valid input"),
        }
        (assessment.blame, assessment.summary) = (Some(account.blame()), Some(account.summary));
        Ok(())
    }
}
