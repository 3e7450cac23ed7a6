//! Shrinks the route: to the culprit alone if that shows the fault, and then by stages and by flags.

use std::time::Instant;

use anyhow::Result;
use canonball_findings::{BlamedStep, ConfirmedCase, Diagnosis, Failure};
use canonball_ir::Program;
use canonball_oracle::Inputs;
use canonball_route::{Flag, FlagKind, Route, Step, Tool};
use canonball_runner::{Batch, Obstacles, Pipeline, Start};
use itertools::Itertools;

use super::Minimizer;
use crate::{Case, Divergent};

/// What no narrowing may change: the verdict, the tools that are blamed, and the rule that is broken.
fn essence(case: &ConfirmedCase) -> impl PartialEq + use<> {
    let tool = |blamed: &BlamedStep| match case.executors_compiler(blamed.step) {
        Some(_) => Tool::Llc,
        None => case.route.step(blamed.step).tool.clone(),
    };
    let diagnosis @ Diagnosis { culprit, exposer, .. } = &case.diagnosis;
    (
        diagnosis.verdict(),
        tool(culprit),
        exposer.as_ref().map(tool),
        diagnosis.wrong_bits().map(|wrong| wrong.guarantee),
        diagnosis.failure().map(Failure::gist),
    )
}

impl Minimizer<'_> {
    /// The least route that shows the same, if that is another, and the case on it. That has at `most` so
    /// many instructions.
    pub(super) fn narrow(
        &self,
        mut case: ConfirmedCase,
        most: usize,
        deadline: Instant,
    ) -> Result<(Option<Pipeline>, ConfirmedCase)> {
        let mut narrowed = None::<Pipeline>;
        if let Some(given) = case.diagnosis.culprit.given.clone().filter(|given| {
            let is_worded_so = case.wording.is_plain()
                || given.contract.dialect() == case.contracts.source.dialect();
            is_worded_so && given.program.instruction_count() <= most
        }) {
            let start = self.pipeline.start_under(given.contract);
            for route in
                isolations(&case).into_iter().take_while(|route| *route != self.pipeline.route)
            {
                if let Some((pipeline, found)) =
                    self.attempt(&route, &start, &given.program, &case)?
                {
                    (narrowed, case) = (Some(pipeline), found);
                    break;
                }
            }
        }
        'shrink: while Instant::now() < deadline {
            let start =
                narrowed.as_ref().unwrap_or(self.pipeline).start_under(case.contracts.source);
            for route in lesser_routes(&case) {
                if let Some((pipeline, found)) =
                    self.attempt(&route, &start, &case.program, &case)?
                {
                    (narrowed, case) = (Some(pipeline), found);
                    continue 'shrink;
                }
            }
            break;
        }
        if let Some(pipeline) = &narrowed {
            // What only served to get the program to the culprit can go now.
            let narrow = Minimizer { pipeline, obstacles: &Obstacles::default(), ..*self };
            let seen =
                Divergent { program: case.program.clone(), diagnosis: case.diagnosis.clone() };
            case = narrow.confirm(&narrow.reduce(vec![seen], deadline)?[0])?.unwrap_or(case);
        }
        Ok((narrowed, case))
    }

    /// The `program` on another route, if there it shows the same as the `known` case does, on the same input.
    fn attempt(
        &self,
        route: &Route,
        start: &Start,
        program: &Program,
        known: &ConfirmedCase,
    ) -> Result<Option<(Pipeline, ConfirmedCase)>> {
        let pipeline = Pipeline::unchecked(route, start, self.toolchains).ok();
        let has_baseline = self
            .baseline
            .is_none_or(|baseline| baseline.applied_to(route, self.toolchains).is_ok());
        let Some(pipeline) =
            pipeline.filter(|pipeline| has_baseline && pipeline.can_carry(program))
        else {
            return Ok(None);
        };
        let (other, batch) =
            (Minimizer { pipeline: &pipeline, ..*self }, Batch::written(&pipeline, [program]));
        let input = &known.diagnosis.input;
        let (sub_batch, judgement) = self.bench.judge_alone(&batch, 0, &Inputs::single(input))?;
        for diagnosis in judgement
            .diagnoses
            .into_iter()
            .filter(|seen| seen.verdict() == known.diagnosis.verdict())
        {
            if let Ok(found) = self.bench.trace(&batch, &sub_batch, diagnosis)?
                && essence(&found) == essence(known)
                && let Ok(found) = other.admit(found)?
                && other
                    .are_regressions(&[&Case { program: program.clone(), input: input.clone() }])?
                    [0]
            {
                return Ok(Some((pipeline, found)));
            }
        }
        Ok(None)
    }
}

/// Routes that start at the culprit, the best first. A lost guarantee takes two, and has none.
fn isolations(case @ ConfirmedCase { route, diagnosis, .. }: &ConfirmedCase) -> Vec<Route> {
    let culprit @ BlamedStep { step, pass, .. } = &diagnosis.culprit;
    if diagnosis.exposer.is_some() {
        return Vec::new();
    }
    let Some(own) = route.stages.get(*step) else {
        let named = case.executors_compiler(*step).map(|llc| Step {
            version: Some(llc.version.clone()),
            ..Step::new(Tool::Llc, &["-O0"])
        });
        return vec![route.with_stages(Vec::from_iter(named))];
    };
    let single_passes = own.tool.passes().into_iter().flat_map(|passes| {
        let suspects = match pass.as_deref().or(own.only_pass()) {
            Some(pass) => passes.suspects_for(pass).to_vec(),
            None => passes.known.to_vec(),
        };
        // A tool can die of reading or writing a module, and then no pass is to blame.
        let idle = diagnosis.failure().map(|_| None);
        idle.into_iter()
            .chain(suspects.into_iter().map(Some))
            .map(|pass| vec![own.running_only(pass)])
    });
    let alone = culprit.steps().filter_map(|at| route.stages.get(at).cloned()).collect();
    let modelled = single_passes.chain([alone]).map(|stages| route.on_the_model(stages));
    modelled.chain([route.with_stages(route.stages[*step..].to_vec())]).unique().collect()
}

/// Without some neighbouring stages that are not blamed, the most first; then without a flag.
fn lesser_routes(ConfirmedCase { route, diagnosis, .. }: &ConfirmedCase) -> Vec<Route> {
    let runs = (0..=route.stages.len())
        .array_combinations()
        .map(|[start, end]| start..end)
        .filter(|run| !diagnosis.blamed_steps().any(|at| run.contains(&at)));
    let shorter = runs.sorted_by_key(|run| route.stages.len() - run.len()).map(|run| {
        let mut route = route.clone();
        route.stages.drain(run);
        route
    });
    let plainer = route.stages.iter().enumerate().flat_map(|(at, step)| {
        let exposer = diagnosis.exposer.as_ref().filter(|exposer| exposer.step == at);
        let exposing_pass =
            exposer.and_then(|exposer| exposer.pass.as_deref()).zip(step.tool.passes());
        let alone =
            (exposing_pass.into_iter().flat_map(|(pass, passes)| passes.suspects_for(pass)))
                .map(|pass| step.running_only(Some(pass)))
                .take_while(move |alone| alone != step);
        alone.chain(lesser_steps(step)).map(move |step| {
            let mut route = route.clone();
            route.stages[at] = step;
            route
        })
    });
    // A route to a driver gets its `emit` back, so dropping that is no progress.
    let emits = |route: &Route| route.stages.iter().any(|step| step.tool == Tool::Emit);
    let is_less = |lesser: &Route| {
        !route.steps().any(|step| step.tool.is_driver()) || emits(lesser) == emits(route)
    };
    // In another mode, the program could never lose its last constrained operation.
    let in_the_default_mode = route.rounding().map(|_| route.in_the_default_rounding_mode());
    shorter.filter(is_less).chain(plainer).chain(in_the_default_mode).collect()
}

/// Without its choice of language, one flag, or one item of a flag's list. What says which tool it is, or for what target, stays.
fn lesser_steps(step: &Step) -> Vec<Step> {
    let is_amdgcn =
        step.tool == Tool::Llc && step.triple().is_some_and(|triple| triple.starts_with("amdgcn"));
    let is_essential = |flag: &Flag| match flag.kind() {
        FlagKind::Variant | FlagKind::Language => true,
        FlagKind::Triple => step.tool == Tool::Llc,
        FlagKind::Tuning => step.tool == Tool::Radv || is_amdgcn && flag.text().contains("mcpu"),
        FlagKind::Passes => step.only_pass().is_some(),
        _ => false,
    };
    let in_the_usual_language = step.keeping(|flag| flag.kind() != FlagKind::Language);
    let mut steps = Vec::from_iter(Some(in_the_usual_language).filter(|lesser| lesser != step));
    for (at, flag) in step.flags.iter().enumerate().filter(|(_, flag)| !is_essential(flag)) {
        let list =
            flag.text().split_once('=').map(|(name, items)| (name, items.split(',').collect_vec()));
        let shorter_lists = list
            .iter()
            .filter(|(_, items)| items.len() > 1 && !flag.text().contains(['(', '<']))
            .flat_map(|(name, items)| {
                let rests = items.iter().combinations(items.len() - 1);
                rests.map(move |rest| {
                    Some(Flag::new(&step.tool, format!("{name}={}", rest.iter().join(","))))
                })
            });
        for replacement in [None].into_iter().chain(shorter_lists) {
            steps.push_mut(step.clone()).flags.splice(at..=at, replacement);
        }
    }
    steps
}
