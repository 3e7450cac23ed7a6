//! Applies the rules of blame to a run, and names the steps and passes that they point at.

use canonball_formats::Format;
use canonball_ir::Literal;
use canonball_oracle::{Outcome, Permitted};

use super::{
    chain::{Link, Links, Place},
    rules::{Blame, NoBlame},
};
use crate::{
    BlamedStep, Diagnosis, Problem, Role, Run, Snapshot, WrongBits, run::MAX_INSTRUCTIONS,
};

/// The steps of a run, with all that they wrote read back.
pub(crate) struct Suspects<'r, 'o> {
    run: &'r Run<'r, 'o>,
    source: Snapshot,
    stages: Links<'o>,
    /// If the run's records say what each pass did.
    passes: Option<Links<'o>>,
}

impl<'r, 'o> Suspects<'r, 'o> {
    pub(crate) fn of(run: &'r Run<'r, 'o>) -> Self {
        let has_passes = run.outputs.stages.iter().any(|stage| !stage.passes.is_empty());
        // Each of a few hundred passes may have to be judged, so their outputs must not be huge.
        let most = MAX_INSTRUCTIONS.max(4 * run.source.instruction_count());
        let is_small = |links: &Links| {
            links.readable.iter().all(|link| link.program.instruction_count() <= most)
        };
        Self {
            run,
            source: Snapshot::new(run.source.clone(), run.contract()),
            stages: Links::of(run, false),
            passes: has_passes.then(|| Links::of(run, true)).filter(is_small),
        }
    }

    /// For `observed` bits that the source forbids on `input`, where it has the `permitted` set.
    pub(crate) fn diagnose(
        &self,
        input: &[Literal],
        observed: &Outcome,
        permitted: &Permitted,
    ) -> Result<Diagnosis, NoBlame> {
        let blame = |links: &Links| links.chain(self.run).blame(input, observed, permitted);
        let steps = |(links, blame): (&Links, Blame)| {
            (links.place(blame.culprit).step, blame.exposer.map(|at| links.place(at).step))
        };
        // Passes sharpen the blame among stages, and never overturn it.
        let by_stage = (&self.stages, blame(&self.stages)?);
        let by_pass = self.passes.as_ref().and_then(|links| Some((links, blame(links).ok()?)));
        let (links, blame) =
            by_pass.filter(|&found| steps(found) == steps(by_stage)).unwrap_or(by_stage);

        let snapshot = |link: Option<&Link>| {
            link.map_or_else(
                || self.source.clone(),
                |link| Snapshot { program: link.program.clone(), contract: link.contract },
            )
        };
        let blamed = |at: usize, Place { step, through, pass }: Place| BlamedStep {
            step,
            through,
            pass: pass.map(str::to_owned),
            given: Some(snapshot(links.readable[..at].last())),
            made: links.readable.get(at).map(|link| snapshot(Some(link))),
        };
        let (culprit, exposer) = self.places(links, blame);
        let Blame { guarantee, dropped_mode, .. } = blame;
        let emitted = links.readable[..blame.culprit].iter().rfind(|link| link.role == Role::Emit);
        Ok(Diagnosis {
            input: input.to_vec(),
            culprit: blamed(blame.culprit, culprit),
            exposer: blame.exposer.zip(exposer).map(|(at, place)| blamed(at, place)),
            problem: Problem::WrongBits(WrongBits {
                observed: observed.clone(),
                guarantee,
                reference: snapshot(emitted),
                dropped_mode,
                is_drivers: blame.culprit == links.readable.len()
                    && self.run.outputs.route.executor().api().is_some(),
            }),
        })
    }

    /// The culprit's and the exposer's. A mode that GLSL does not have was dropped by whoever wrote the GLSL.
    fn places(&self, links: &Links<'o>, blame: Blame) -> (Place<'o>, Option<Place<'o>>) {
        let (mut culprit, mut exposer) =
            (links.place(blame.culprit), blame.exposer.map(|at| links.place(at)));
        let written =
            self.run.outputs.stages.get(culprit.step).and_then(|stage| stage.output.as_ref());
        let has_no_modes = || {
            written.is_some_and(|glsl| {
                glsl.format() == Format::Glsl
                    && !glsl.text().unwrap_or_default().contains("spirv_execution_mode")
            })
        };
        if let Some(last) = culprit.through.filter(|_| blame.dropped_mode && has_no_modes()) {
            culprit.through = None;
            if blame.exposer == Some(blame.culprit) {
                exposer = Some(Place::spanning(culprit.step + 1, last));
            }
        }
        (culprit, exposer)
    }
}
