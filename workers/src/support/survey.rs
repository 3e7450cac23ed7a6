//! Sends the probes down a route, and puts each failure down to a feature.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Result, bail};
use canonball_findings::{Note, NoteKind};
use canonball_fuzzer::inputs_for;
use canonball_ir::Program;
use foldhash::HashSet;
use parking_lot::Mutex;

use super::{Feature, Refusal, Support, cache::Cache, features, gaps, probes};
use crate::{
    Pipeline, Settings,
    shell::{Failure, FailureKind},
    trial::{Batch, Examiner, Group, Workbench, Worklist},
};

/// Those that failed on any route. Routes share tools, so sending these alone spares a search.
pub(crate) type FailedProbes = Mutex<HashSet<Program>>;

/// Fails unless one plain program gets through and can be judged.
pub(crate) fn check_route(pipeline: &Pipeline, settings: &Settings) -> Result<()> {
    let (route, program) = (&pipeline.route, probes::plainest(pipeline.language.dialect()));
    let inputs = inputs_for(&program, probes::ROWS, 0);
    let (piece, trial) = Workbench::new(settings)?.run_alone(pipeline, &program, &inputs)?;
    if let Some((step, Failure { message, .. })) = piece.failure {
        let remedy = "check its flags, and that no newer LLVM comes before it";
        bail!("{} fails on a single fadd with {message:?}; {remedy}", route.step(step));
    }
    // Otherwise whatever is wrong with the executor would be blamed on the compiler.
    if trial.evaluations == 0 && !trial.sightings.is_empty() {
        bail!(
            "{} dies on a single fadd; check the target, and the emulator if there is one",
            route.executor
        );
    }
    if let Some(reason) = trial.skipped.filter(|_| trial.evaluations == 0) {
        bail!("{route} gives nothing to judge for a single fadd ({reason}); check its flags");
    }
    Ok(())
}

/// Whether a failure at `step` is no finding: the tool says so, or it dies on one of the operations alone.
pub(crate) fn is_refusal(
    pipeline: &Pipeline,
    bench: &Workbench,
    source: &Program,
    step: usize,
    failure: &Failure,
) -> Result<bool> {
    if failure.kind != FailureKind::Crash {
        return Ok(failure.kind == FailureKind::Refusal);
    }
    let probes = probes::of_each_instruction(source);
    let probes =
        Batch::written(probes.iter().filter(|probe| pipeline.can_carry(probe)).collect(), pipeline);
    let all = Group { members: (0..probes.len()).collect(), last_step: Some(step) };
    Ok(bench.build(pipeline, &probes, &all)?.failure.is_some_and(|(at, _)| at == step))
}

/// What the route refuses, and notes on that and on the gaps that it leaves.
pub(crate) fn survey(
    pipeline: &Pipeline,
    bench: &Workbench,
    failed_before: &FailedProbes,
    cache: Option<&Path>,
) -> Result<(Support, Vec<Note>)> {
    // The basic ones go first, so that what they rule out is not tried again in every type.
    let rounds = [probes::basic(pipeline.language), probes::in_other_types(pipeline.language)];
    let all = rounds.concat();
    let cache = cache.and_then(|folder| Cache::new(folder, pipeline, &all));
    if let Some(known) = cache.as_ref().and_then(|cache| cache.load(&all)) {
        return Ok(known);
    }
    let Survey { support, notes, timed_out, .. } = send(&rounds, pipeline, bench, failed_before)?;
    let notes: Vec<_> = notes.into_iter().collect();
    // A busy machine is enough for a timeout.
    if let Some(Err(error)) =
        cache.filter(|_| !timed_out).map(|cache| cache.store(&support, &notes))
    {
        tracing::warn!("what the probes found cannot be kept for next time: {error}");
    }
    Ok((support, notes))
}

fn send(
    rounds: &[Vec<Program>],
    pipeline: &Pipeline,
    bench: &Workbench,
    failed_before: &FailedProbes,
) -> Result<Survey> {
    let mut survey = Survey::default();
    for probes in rounds {
        let can_send =
            |probe: &&Program| pipeline.can_carry(probe) && survey.support.accepts(probe);
        let batch = Batch::written(probes.iter().filter(can_send).collect(), pipeline);
        let mut worklist =
            Worklist::new(batch.len(), |at| failed_before.lock().contains(batch.programs[at]));
        let (nothing_known, mut failed) = (Support::default(), Vec::new());
        while let Some(piece) = bench.next_piece(pipeline, &nothing_known, &batch, &mut worklist)? {
            if let Some(failure) = piece.failure {
                failed.push((batch.programs[piece.members[0]], failure));
                continue;
            }
            let examiner = Examiner::new(pipeline, &piece);
            for (index, probe) in piece.members.iter().map(|&at| batch.programs[at]).enumerate() {
                let outputs = examiner.read_back(index, probe).map(Result::ok);
                survey.notes.extend(gaps::find(pipeline, probe, outputs));
                survey.passed.extend(features::of(probe));
            }
        }
        for (probe, (step, failure)) in failed {
            failed_before.lock().insert(probe.clone());
            survey.learn_from(pipeline, probe, step, failure);
        }
    }
    Ok(survey)
}

#[derive(Default)]
struct Survey {
    support: Support,
    notes: BTreeSet<Note>,
    /// The features of the probes that got through.
    passed: BTreeSet<Feature>,
    timed_out: bool,
}

impl Survey {
    /// Blames the most general feature that no passing probe has, or else the probe as a whole.
    fn learn_from(&mut self, pipeline: &Pipeline, probe: &Program, step: usize, failure: Failure) {
        self.timed_out |= failure.kind == FailureKind::Timeout;
        if !self.support.accepts(probe) {
            return;
        }
        let all = features::of(probe);
        let (features, subject) = match all.difference(&self.passed).next() {
            Some(&feature) => ([feature].into(), feature.to_string()),
            None => (all, probe.expression()),
        };
        self.support.refusals.push(Refusal { step, features });
        self.notes.insert(pipeline.note(NoteKind::Unsupported, step, subject, failure.message));
    }
}
