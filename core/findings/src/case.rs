//! A program that has gone wrong alone on a route, with all that shows it.

use canonball_formats::{
    Artifact, Wording, expresses,
    llvm::{Form, Style, Syntax},
};
use canonball_ir::{Literal, Program};
use canonball_oracle::Inputs;
use canonball_route::{Release, Route};

use crate::{
    Contracts, Depth, Diagnosis, FollowUp, Invocation, Outputs, Rejection, Results, Role, Run,
    StageRecord, judge, shape,
};

#[derive(Clone, Debug)]
pub struct ConfirmedCase {
    /// With the full version of each tool.
    pub route: Route,
    pub contracts: Contracts,
    pub program: Program,
    /// How the program was wrapped for the first stage.
    pub form: Form,
    pub wording: Wording,
    pub stages: Vec<StageRecord>,
    pub diagnosis: Diagnosis,
    pub follow_up: FollowUp,
}

impl ConfirmedCase {
    /// Judges the `outputs` of just the `program`, which gave the `results` on `input`.
    pub fn new(
        outputs: &Outputs,
        program: &Program,
        input: &[Literal],
        results: Results,
        form: Form,
        wording: &Wording,
    ) -> Result<Self, Rejection> {
        let run = Run::recorded(outputs, program, Inputs::single(input), results);
        let mut judgement = judge(&run, Depth::Rows(1));
        let unblamed = judgement.unblamed.pop().map(|unblamed| Rejection::NoBlame(unblamed.reason));
        let diagnosis =
            judgement.diagnoses.pop().ok_or(unblamed.unwrap_or(Rejection::Permitted))?;
        let printed = diagnosis.failure().and_then(|failure| failure.printed.clone());
        Ok(Self {
            route: outputs.route.clone(),
            contracts: outputs.contracts.clone(),
            program: program.clone(),
            form,
            wording: wording.clone(),
            stages: outputs.stages.to_vec(),
            diagnosis,
            follow_up: FollowUp { printed, ..FollowUp::default() },
        })
    }

    /// Fails if its evidence would be rejected for its size or for the names in it.
    pub fn check_shape(&self) -> Result<(), Rejection> {
        let names = [self.wording.function(0)];
        let outputs = Outputs::new(&self.route, &self.contracts, &self.stages, &names);
        let failed_step = self.diagnosis.failure().map(|_| self.diagnosis.culprit.step);
        shape::check(&outputs, &self.program, failed_step)
    }

    /// How the source was written for the first tool.
    pub fn style(&self) -> Style {
        let mut commands = self.stages.iter().flat_map(|stage| &stage.commands);
        let syntax = commands.find_map(Invocation::syntax).unwrap_or(Syntax::Before23);
        Style { form: self.form, release: syntax.release() }
    }

    /// What that `step` was given. `None` after a step that failed, and for a source that its language cannot say.
    pub fn given_to(&self, step: usize) -> Option<Artifact> {
        if let Some(before) = step.checked_sub(1) {
            return self.stages.get(before)?.output.clone();
        }
        let (style, dialect) = (self.style(), self.contracts.source.dialect());
        (self.wording.is_verbatim() || expresses(&self.program, dialect)).then_some(())?;
        let source = self.wording.write(&[&self.program], dialect, style);
        let respelled = match &source {
            Artifact::LlvmIr(text) => Syntax::of(style.release).respell(text),
            _ => None,
        };
        Some(respelled.map_or(source, Artifact::LlvmIr))
    }

    /// The compiler that the executor ran for itself, if that is what `step` stands for.
    pub fn executors_compiler(&self, step: usize) -> Option<&Invocation> {
        self.stages.get(step)?.commands.first().filter(|_| step == self.route.stages.len())
    }

    /// Whether the culprit is a lowering that has only been proposed.
    pub fn is_proposal(&self) -> bool {
        let culprit = self.stages.get(self.diagnosis.culprit.step);
        culprit.is_some_and(|stage| stage.role == Role::Proposal)
    }

    /// Of the blamed steps that have versions.
    pub fn releases(&self) -> Vec<Release> {
        let steps = self.diagnosis.blamed_steps();
        steps.filter_map(|step| Release::of_step(self.route.step(step))).collect()
    }
}
