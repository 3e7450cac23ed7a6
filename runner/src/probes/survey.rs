//! Sends the probes down a route, and puts each failure down to a feature.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use anyhow::Result;
use canonball_findings::{Answer, Cell, Failure, FailureKind, Note, Table};
use canonball_ir::Program;
use foldhash::HashSet;
use itertools::Itertools;
use parking_lot::Mutex;

use super::{cache::Cache, gaps, programs};
use crate::{
    Batch, Obstacle, Obstacles, Pipeline, Suspect, Workbench,
    obstacles::features::{self, Feature},
};

/// Those that failed on any route. Routes share tools, so sending these alone spares a search.
pub type FailedProbes = Mutex<HashSet<Program>>;

#[derive(Default)]
pub struct Survey {
    pub obstacles: Obstacles,
    /// On what the route fails on, and on the gaps that it leaves.
    pub notes: BTreeSet<Note>,
    /// The probes that showed those gaps.
    pub gapped: Vec<Arc<Program>>,
    /// The features of the probes that did not fail, or not of their own accord.
    passed: BTreeSet<Feature>,
    is_doubtful: bool,
}

impl Survey {
    pub fn of(
        pipeline: &Pipeline,
        bench: &Workbench,
        failed_before: &FailedProbes,
        cache: Option<&Path>,
    ) -> Result<Self> {
        // The basic ones go first, so that what they rule out is not tried again in every type.
        let rounds =
            [programs::basic(pipeline.language), programs::in_other_types(pipeline.language)];
        let all = rounds.concat();
        let cache = cache.map(|folder| Cache::new(folder, pipeline, &all)).transpose()?;
        let known = cache.as_ref().map(|cache| cache.load(pipeline, bench)).transpose()?.flatten();
        // A driver takes seconds over them, and the campaign will meet whatever is new in it.
        let is_run = known.is_none() || pipeline.device().is_none();
        let mut survey = Self { obstacles: known.unwrap_or_default(), ..Self::default() };
        for probes in &rounds {
            let can_send =
                |probe: &&Program| pipeline.can_carry(probe) && !survey.obstacles.explain(probe);
            let mut batch = Batch::written(pipeline, probes.iter().filter(can_send)).in_haste();
            batch.is_run = is_run;
            survey.send(batch, bench, failed_before)?;
        }
        survey.notes.extend(survey.obstacles.iter().map(|obstacle| obstacle.note(pipeline)));
        if let Some(Err(error)) =
            cache.filter(|_| !survey.is_doubtful).map(|cache| cache.store(&survey.obstacles))
        {
            tracing::warn!("what the probes found cannot be kept for next time: {error}");
        }
        Ok(survey)
    }

    /// The `support` table's share of what the probes found.
    pub fn cells(&self, pipeline: &Pipeline) -> Vec<Cell> {
        let cell = |obstacle: &Arc<Obstacle>| Cell {
            table: Table::Support,
            row: obstacle.subject.clone(),
            column: pipeline.route.step(obstacle.step).to_string(),
            verdict: Answer::Judged(obstacle.failure.kind.verdict()),
            text: obstacle.failure.message.replace(char::is_control, " "),
            command: Table::Support.command(Some(&pipeline.route.to_string()), &obstacle.subject),
            program: None,
            failed_self_test: None,
        };
        self.obstacles.iter().map(cell).collect()
    }

    fn send(
        &mut self,
        batch: Batch,
        bench: &Workbench,
        failed_before: &FailedProbes,
    ) -> Result<()> {
        let (pipeline, probes, mut failed) = (batch.pipeline, batch.programs.clone(), Vec::new());
        let batch = &batch.alone_if(|at| failed_before.lock().contains(probes[at]));
        bench.compile(batch, |sub_batch, _| {
            if let Some(failure) = sub_batch.failure {
                failed.push((sub_batch.members[0], failure));
                return Ok(());
            }
            let runs = bench.runs(pipeline, &sub_batch);
            for (index, probe) in sub_batch.members.iter().map(|&at| probes[at]).enumerate() {
                let gaps = gaps::find(
                    pipeline,
                    probe,
                    runs.outputs.read_back(index, probe).map(Result::ok),
                );
                self.gapped.extend((!gaps.is_empty()).then(|| probe.clone().into()));
                self.notes.extend(gaps);
                self.passed.extend(features::of(probe));
            }
            Ok(())
        })?;
        let suspects = failed.iter().map(|(member, how)| Suspect::new(*member, how)).collect_vec();
        let confirmed = bench.fail_every_time(batch, &suspects, pipeline)?;
        let (certain, flaky): (Vec<_>, Vec<_>) =
            failed.into_iter().zip(confirmed).partition(|one| one.1);
        for ((member, _), _) in flaky {
            self.is_doubtful = true;
            self.passed.extend(features::of(batch.programs[member]));
        }
        for ((member, (step, failure)), _) in certain {
            failed_before.lock().insert(batch.programs[member].clone());
            self.learn_from(pipeline, batch.programs[member], step, failure);
        }
        Ok(())
    }

    /// Blames the most general feature that no passing probe has, or else the probe as a whole.
    fn learn_from(&mut self, pipeline: &Pipeline, probe: &Program, step: usize, failure: Failure) {
        // A busy machine is enough for a timeout.
        self.is_doubtful |= failure.kind == FailureKind::Timeout;
        if !self.obstacles.explain(probe) {
            let feature = features::of(probe).difference(&self.passed).next().copied();
            let obstacle = Obstacle::of(step, probe.clone(), failure).narrowed(feature);
            self.obstacles.avoid(obstacle.into(), pipeline);
        }
    }
}
