//! From a function's judgement to its assessment. What went wrong is first confirmed alone.

use anyhow::Result;
use canonball_findings::{Diagnosis, FailureKind, Judgement};
use canonball_inputs::inputs_for;
use canonball_ir::{Dialect, Flags, InstructionSet};
use canonball_oracle::{Inputs, Verdict};
use canonball_report::{Assessment, Witness};
use canonball_route::{Flag, Step};
use canonball_runner::{Batch, Pipeline};

use itertools::Itertools;

use super::{
    Checker,
    examine::Examination,
    file::{File, Function},
    witnesses,
};

impl Examination<'_> {
    pub(super) fn assess(
        &self,
        batch: &Batch,
        member: usize,
        function: &Function,
        judgement: Judgement,
    ) -> Result<Assessment> {
        let (program, source) =
            (&function.lifted.program, self.file.source(function, self.pipeline.contract()));
        let mut assessment = Assessment {
            evaluations: judgement.evaluations as u64,
            unjudged_evaluations: judgement.unjudged_rows as u64,
            exhaustive: function.input.is_none()
                && self.search(function).is_exhaustive()
                && judgement.evaluations > 0
                && judgement.diagnoses.is_empty(),
            ..self.file.assessment_of(function)
        };
        assessment.bounded |= judgement.output.as_ref().is_some_and(|output| output.has_limits());
        if !judgement.diagnoses.is_empty() {
            self.assess_faults(batch, member, function, &judgement.diagnoses, &mut assessment)?;
            return Ok(assessment);
        }
        if let Some((input, _)) =
            judgement.example.as_ref().filter(|_| judgement.verdict == Verdict::Disputed)
        {
            let baseline = self.on_the_baseline(batch, member, &Inputs::single(input))?;
            assessment.in_baseline = baseline.is_some_and(|own| own.verdict >= Verdict::Disputed);
        }
        let verdict = judgement.final_verdict();
        match (&judgement.example, &judgement.skipped) {
            (Some((input, observed)), _) => {
                assessment.explain(source, input, Some(observed));
                // The example may have no bound, where other inputs have one.
                if verdict == Verdict::Legal && assessment.verdict == Verdict::Unjudged {
                    assessment.verdict = Verdict::Legal;
                }
            }
            (None, None) if judgement.output.is_none() => assessment.overrule(
                Verdict::Unjudged,
                "its behaviour is undefined on every input that was tried",
            ),
            (None, None) => {
                let input =
                    self.first_inputs(function).unwrap_or_else(|| inputs_for(program, 1, 0)).row(0);
                assessment.explain(source, &input, None);
                assessment.overrule(Verdict::Agree, "the route gives back the same program");
            }
            (None, Some(_)) => {}
        }
        if let Some(reason) = judgement.reason_unjudged().filter(|_| assessment.verdict != verdict)
        {
            assessment.overrule(verdict, &reason);
        } else if verdict == Verdict::Unchanged {
            let cause = self.cause_of_no_change(function);
            assessment.overrule(
                Verdict::Unchanged,
                &format!("the route left it as it was, probably because {cause}"),
            );
        }
        Ok(assessment)
    }

    /// Where there is a baseline, an input that it gets right comes first.
    fn assess_faults(
        &self,
        batch: &Batch,
        member: usize,
        function: &Function,
        diagnoses: &[Diagnosis],
        assessment: &mut Assessment,
    ) -> Result<()> {
        let Self { checker, file, pipeline, .. } = *self;
        let (program, first) = (&function.lifted.program, Inputs::single(&diagnoses[0].input));
        let inputs = diagnoses[1..].iter().fold(first, |all, seen| all.preceded_by(&seen.input));
        let baseline = self.on_the_baseline(batch, member, &inputs)?;
        let is_regression = |seen: &&Diagnosis| {
            baseline.as_ref().is_none_or(|own| {
                let wrong = own
                    .diagnoses
                    .iter()
                    .map(|old| &old.input)
                    .chain(own.unblamed.iter().map(|old| &old.input));
                own.is_clean()
                    || own.evaluations > 0
                        && seen.wrong_bits().is_some()
                        && !wrong.into_iter().contains(&seen.input)
            })
        };
        assessment.in_baseline = !diagnoses.iter().any(|seen| is_regression(&seen));
        let shown = diagnoses.iter().filter(|seen| assessment.in_baseline || is_regression(seen));
        let kinds = witnesses::of_each_kind(shown, program, pipeline.contract().dialect());
        self.confirm(batch, member, function, kinds[0], assessment)?;
        if assessment.is_fileable() {
            assessment.other_witnesses =
                kinds[1..].iter().filter_map(|seen| Witness::of(seen, &pipeline.route)).collect();
        }
        if assessment.fails(false) && !pipeline.is_in_place() {
            assessment.known = checker.known_reproducers(file, function, &pipeline.route)?;
        }
        Ok(())
    }

    /// `None` if there is no baseline.
    fn on_the_baseline(
        &self,
        batch: &Batch,
        member: usize,
        inputs: &Inputs,
    ) -> Result<Option<Judgement>> {
        let Checker { gate, toolchains, .. } = self.checker;
        let Some(baseline) = gate.baseline.as_ref().filter(|_| !self.pipeline.is_in_place()) else {
            return Ok(None);
        };
        let pipeline = self
            .pipeline
            .rerouted(&baseline.applied_to(&self.pipeline.route, toolchains)?, toolchains)?;
        Ok(Some(self.file.bench.judge_alone(&batch.down(&pipeline), member, inputs)?.1))
    }

    fn cause_of_no_change(&self, Function { name, lifted, .. }: &Function) -> &'static str {
        let Pipeline { route, language, .. } = self.pipeline;
        let is_idle = |step: &Step| {
            step.tool.passes().is_some() && !step.flags.iter().any(Flag::chooses_passes)
        };
        if route.stages.iter().all(is_idle) {
            "it names no pass; try 'opt(-O2) | model'"
        } else if self.file.module.unmodelled_attributes(name).contains(&"optnone") {
            "it is optnone; give clang -O1 -Xclang -disable-llvm-passes in place of -O0"
        } else if lifted.program.carries(Flags::NVVM)
            && *language == InstructionSet::Plain(Dialect::Llvm)
        {
            "NVVM intrinsics are folded only for NVPTX; give opt -mtriple=nvptx64-nvidia-cuda"
        } else if lifted.program.carries(Flags::AMDGCN) && *language != InstructionSet::Amdgcn {
            "AMD's intrinsics are folded only for its GPUs; give opt -mtriple=amdgcn-amd-amdhsa"
        } else if lifted.program.environment().is_unlinked {
            "its passes work only on what an entry point calls or the module exports"
        } else {
            "its passes found nothing to do"
        }
    }

    fn confirm(
        &self,
        batch: &Batch,
        member: usize,
        function: &Function,
        seen: &Diagnosis,
        assessment: &mut Assessment,
    ) -> Result<()> {
        let Self {
            pipeline, file: File { bench, .. }, checker: Checker { toolchains, .. }, ..
        } = *self;
        let inputs = Inputs::single(&seen.input);
        let case = match bench.confirm(batch, member, inputs.clone(), None, pipeline)? {
            Ok(case) => case,
            Err(dismissal) => {
                assessment.overrule(Verdict::Unjudged, &dismissal.to_string());
                return Ok(());
            }
        };
        if let (Some(failure), step) = (case.diagnosis.failure(), case.diagnosis.culprit.step) {
            let is_right = |earlier: &Pipeline| {
                Ok(bench.judge_alone(&batch.down(earlier), member, &inputs)?.1.is_clean())
            };
            assessment.last_good = pipeline.last_good(step, &case.program, toolchains, is_right)?;
            assessment.printed.clone_from(&failure.printed);
            if failure.kind == FailureKind::Refusal && assessment.last_good.is_none() {
                let refusal =
                    format!("refused by {}: {}", pipeline.route.step(step), failure.message);
                assessment.overrule(Verdict::Unsupported, &refusal);
                return Ok(());
            }
        }
        assessment.explain_case(self.file.source(function, pipeline.contract()), &case);
        Ok(())
    }
}
