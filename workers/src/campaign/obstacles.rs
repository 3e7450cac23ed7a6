//! What a route's tools fail on: it is probed for, reported once, avoided, and tried again.

use std::{mem::take, sync::Arc};

use anyhow::Result;
use canonball_findings::{FailureKind, Note, NoteKind};
use canonball_fuzzer::Divergent;
use canonball_ir::Program;
use canonball_runner::{Batch, Obstacle, Obstacles, Survey};

use super::turn::Turn;

impl Turn<'_> {
    /// The first thread to ask probes the route, and the others wait for it.
    pub(super) fn obstacles(&self) -> Result<Obstacles> {
        let mut known = self.state.obstacles.lock();
        if let Some(obstacles) = &*known {
            return Ok(obstacles.clone());
        }
        let cache = self.shared.plan.toolchains.settings.cache.as_deref();
        let survey = Survey::of(self.pipeline, self.bench, &self.shared.failed_probes, cache)?;
        self.shared.sink.tabulate(survey.cells(self.pipeline))?;
        let Survey { obstacles, notes, gapped, .. } = survey;
        self.shared.sink.note(notes.into_iter().collect())?;
        *self.state.gapped.lock() = gapped;
        *self.state.unreported.lock() = obstacles.iter().cloned().collect();
        Ok(known.insert(obstacles).clone())
    }

    /// Queues the probes' crashes and hangs, and the refusals that are regressions. Routes share
    /// steps, and each failure is reported for only one of them.
    pub(super) fn queue_probes(&self) -> Result<()> {
        let Self { pipeline, shared, .. } = *self;
        let mut seen = Vec::new();
        let unreported = take(&mut *self.state.unreported.lock());
        for Obstacle { step, witness, failure, .. } in
            unreported.iter().map(Arc::as_ref).filter(|_| !shared.plan.search_only)
        {
            let identity =
                (pipeline.route.step(*step).clone(), witness.clone(), failure.message.clone());
            let probe = Divergent::failing(witness.clone(), *step, failure.clone());
            if shared.reported_probes.lock().insert(identity)
                && (failure.kind != FailureKind::Refusal
                    || self.minimizer(pipeline, &Obstacles::default()).was_accepted(
                        *step,
                        witness,
                        &probe.diagnosis.input,
                    )?)
            {
                seen.push(probe);
            }
        }
        if !seen.is_empty() {
            self.queue(None, seen)?;
        }
        Ok(())
    }

    pub(super) fn avoid(&self, obstacle: Obstacle) -> Result<()> {
        let note = obstacle.note(self.pipeline);
        let is_new = (self.state.obstacles.lock().as_mut())
            .is_some_and(|obstacles| obstacles.avoid(obstacle.into(), self.pipeline));
        self.shared.sink.note(is_new.then_some(note).into_iter().collect())
    }

    /// A tool may have been rebuilt, or the machine may have been at fault.
    pub(super) fn retry_an_obstacle(&self) -> Result<()> {
        let due = self.state.obstacles.lock().as_mut().and_then(Obstacles::next_retrial);
        let Some(obstacle) = due else { return Ok(()) };
        let batch = Batch::written(self.pipeline, [&obstacle.witness]);
        if self.bench.failure_of(&batch, &[0], obstacle.step)?.is_some() {
            return Ok(());
        }
        self.state.obstacles.lock().iter_mut().for_each(|obstacles| obstacles.lift(&obstacle));
        self.note_flaky(
            obstacle.step,
            "it now accepts something that it had failed on, which is sent again",
        )
    }

    /// A step has only a few such notes, however many programs it lets down.
    pub(super) fn note_flaky(&self, step: usize, detail: impl ToString) -> Result<()> {
        let note =
            self.pipeline.note(NoteKind::Flaky, step, "some programs".into(), detail.to_string());
        self.note_once(note)
    }

    /// There is one for each last operation, which is the likeliest to be the model's mistake.
    pub(super) fn note_model_fault(&self, program: &Program, detail: String) -> Result<()> {
        let operation = program.insts().last().map_or("a move", |(_, inst)| inst.op.name());
        let driver = self.pipeline.route.stages.len();
        self.note_once(self.pipeline.note(NoteKind::ModelFault, driver, operation.into(), detail))
    }

    fn note_once(&self, note: Note) -> Result<()> {
        let topic = if note.kind == NoteKind::Flaky {
            note.clone()
        } else {
            Note { detail: String::new(), ..note.clone() }
        };
        let is_new = self.state.noted.lock().insert(topic);
        self.shared.sink.note(is_new.then_some(note).into_iter().collect())
    }
}
