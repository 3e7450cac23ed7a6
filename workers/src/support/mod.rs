//! What a route supports is learned, never assumed: from probes before its campaign, and from the
//! failures that are reduced during it.

mod features;
mod probes;

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use canonball_findings::{Link, Note, NoteKind};
use canonball_formats::Format;
use canonball_fuzzer::inputs_for;
use canonball_ir::{Inst, Program};
use canonball_oracle::{Choices, Guarantee, Referee, execute};
use features::Feature;
use foldhash::HashSet;
use itertools::Itertools;
use parking_lot::Mutex;

use crate::{
    Pipeline, Settings,
    backlog::Backlog,
    bench::Bench,
    shell::Failure,
    trial::{Examiner, Fault},
};

const PROBE_ROWS: usize = 16;

/// Fails unless one plain program gets through and can be judged.
pub(crate) fn check_route(pipeline: &Pipeline, settings: &Settings) -> Result<()> {
    let (mut bench, program) = (Bench::new(settings)?, probes::plainest());
    let piece = bench.build_alone(pipeline, &program)?;
    if let Some((step, Failure { message, .. })) = &piece.failure {
        let step = pipeline.route.step(*step);
        bail!(
            "{step} fails on a single fadd with {message:?}; check its flags, and that no newer LLVM comes before it"
        );
    }
    let inputs = inputs_for(&program, PROBE_ROWS, 0);
    let trial = Examiner::new(pipeline, &piece).trial(0, &program, &inputs, 1, &mut bench.child)?;
    if let Some(reason) = trial.skipped.filter(|_| trial.evaluations == 0) {
        bail!(
            "{} gives nothing to judge for a single fadd ({reason}); check its flags",
            pipeline.route
        );
    }
    Ok(())
}

#[derive(Clone, Default)]
pub(crate) struct Support {
    /// Each is a step, and features that it refuses in a program that has them all.
    refused: Vec<(usize, BTreeSet<Feature>)>,
    /// The ways in which probes failed.
    refusals: Vec<Fault>,
}

impl Support {
    pub(crate) fn accepts(&self, program: &Program) -> bool {
        self.refused.is_empty() || {
            let features = features::of(program);
            !self.refused.iter().any(|(_, pattern)| pattern.is_subset(&features))
        }
    }

    /// For a program as `step` is given it.
    pub(crate) fn is_refused_at(&self, step: usize, program: &Program) -> bool {
        let features = features::of(program);
        self.refused
            .iter()
            .any(|(refuser, pattern)| *refuser == step && pattern.is_subset(&features))
    }

    /// Stops sending programs that have all of a small one that `step` fails on.
    pub(crate) fn avoid(&mut self, step: usize, program: &Program) {
        self.refused.push((step, features::of(program)));
    }

    /// Whether a probe, which is valid beyond doubt and tiny, failed in the same way.
    pub(crate) fn is_known_refusal(&self, fault: &Fault) -> bool {
        self.refusals.contains(fault)
    }

    /// Sends the probes, the basic ones first so that what they rule out is not tried again in every
    /// type. A failure is put down to the most general feature that no passing probe has.
    ///
    /// Routes share tools, so the `suspects`, which failed on any route, go alone and spare a search.
    pub(crate) fn probe(
        pipeline: &Pipeline,
        bench: &Bench,
        suspects: &Mutex<HashSet<Program>>,
    ) -> Result<(Self, Vec<Note>)> {
        let (mut support, mut notes, mut passed) = (Self::default(), Vec::new(), BTreeSet::new());
        for probes in [probes::basic(), probes::in_other_types()] {
            let sendable = |probe: &&Program| pipeline.can_carry(probe) && support.accepts(probe);
            let batch = probes.iter().filter(sendable).collect_vec();
            let mut backlog =
                Backlog::new(batch.len(), |member| suspects.lock().contains(batch[member]));
            let mut failed = Vec::new();
            while let Some(piece) =
                bench.next_piece(pipeline, &Self::default(), &batch, &mut backlog)?
            {
                if let Some(failure) = piece.failure {
                    suspects.lock().insert(batch[piece.members[0]].clone());
                    failed.push((batch[piece.members[0]], failure));
                    continue;
                }
                let examiner = Examiner::new(pipeline, &piece);
                for (index, &member) in piece.members.iter().enumerate() {
                    passed.extend(features::of(batch[member]));
                    notes.extend(gaps(
                        pipeline,
                        batch[member],
                        examiner.read_back(index, batch[member]).map_while(Result::ok),
                    ));
                }
            }
            for (probe, (step, failure)) in failed {
                support.refusals.push(Fault::failed(step, &failure));
                let subject = match features::of(probe).difference(&passed).next() {
                    _ if !support.accepts(probe) => continue,
                    Some(&feature) => {
                        support.refused.push((step, [feature].into()));
                        feature.to_string()
                    }
                    None => {
                        support.avoid(step, probe);
                        probe.expression()
                    }
                };
                let stage = pipeline.route.step(step).to_string();
                notes.push(Note {
                    kind: NoteKind::Unsupported,
                    stage,
                    subject,
                    detail: failure.message,
                });
            }
        }
        Ok((support, notes.into_iter().sorted().dedup().collect()))
    }
}

/// Where a translation's output for `probe` has a legal execution that its input forbids.
fn gaps(pipeline: &Pipeline, probe: &Program, outputs: impl Iterator<Item = Program>) -> Vec<Note> {
    let inputs = inputs_for(probe, PROBE_ROWS, 0);
    let formats =
        [Format::LlvmIr].into_iter().chain(pipeline.stages.iter().map(|stage| stage.output));
    let contracts = formats.map(|format| Link::contract_of(format, pipeline.contract));
    let hops =
        [probe.clone()].into_iter().chain(outputs).zip(contracts).tuple_windows().enumerate();
    let gap = |(step, ((before, old), (after, new))): (usize, ((Program, _), (Program, _)))| {
        let note = |subject, detail| Note {
            kind: NoteKind::Gap,
            stage: pipeline.route.step(step).to_string(),
            subject,
            detail,
        };
        if after.formats().any(|float| {
            before.environment().of(float).flushes() && !after.environment().of(float).flushes()
        }) {
            return Some(note("the denormal mode".into(), "it is dropped".into()));
        }
        let referee = Referee::new(&before, old, &inputs);
        Choices::STRICT.into_iter().find_map(|choices| {
            let results = execute(&after, new, choices, &inputs).result();
            let row = *referee.judge(&results, 1).forbidden_rows.first()?;
            let broken = Guarantee::broken_by(
                &results.outcome(row),
                referee.permitted(row),
                &before,
                old,
                &inputs.row(row),
            );
            let name = |inst: &Inst| {
                [inst.op.name().to_owned()].into_iter().chain(inst.flags.words()).join(" ")
            };
            let subject = before.insts().map(|(_, inst)| name(inst)).unique().join(", ");
            Some(note(subject, format!("a legal execution of its output {}", broken.consequence())))
        })
    };
    hops.filter(|(step, _)| pipeline.stages[*step].role.translates()).filter_map(gap).collect()
}
