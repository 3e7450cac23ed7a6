//! One thread's scratch folder and executor child, and the way of a batch through a route's stages.

use anyhow::Result;
use canonball_findings::StageRecord;
use canonball_formats::Artifact;
use canonball_ir::Program;
use canonball_oracle::Inputs;

use crate::{
    Pipeline, Settings,
    backlog::{Backlog, Group},
    batch::Batch,
    examiner::{Examiner, Subject},
    executor::{Child, Executor, Library},
    shell::{Failure, Shell},
    support::Support,
    trial::Trial,
};

pub(crate) struct Bench {
    pub(crate) shell: Shell,
    pub(crate) child: Child,
}

/// Part of a batch that went through the stages together, or one program that did not get through.
pub(crate) struct Piece {
    /// Positions in the batch.
    pub(crate) members: Vec<usize>,
    /// Of the members, in the artifacts.
    pub(crate) names: Vec<String>,
    /// The source, then the output of each stage that succeeded.
    pub(crate) artifacts: Vec<Artifact>,
    pub(crate) library: Option<Library>,
    /// With the number of the step.
    pub(crate) failure: Option<(usize, Failure)>,
}

impl Piece {
    /// The members that reached `step` with something that it is known to refuse. An earlier stage
    /// can make what the source avoided, as by folding constants to zero.
    fn refused_at(&self, step: usize, support: &Support) -> Vec<usize> {
        let Some(Ok(given)) = self.artifacts.get(step).map(Artifact::open) else {
            return Vec::new();
        };
        let is_refused = |name: &String| {
            given.program(name).is_ok_and(|program| support.is_refused_at(step, &program))
        };
        self.members
            .iter()
            .zip(&self.names)
            .filter(|(_, name)| is_refused(name))
            .map(|(&member, _)| member)
            .collect()
    }
}

impl Bench {
    pub(crate) fn new(settings: &Settings) -> Result<Self> {
        Ok(Self { shell: Shell::new(settings)?, child: Child::new(settings) })
    }

    /// What `support` knows a tool to refuse is taken out of a failing group without a search.
    pub(crate) fn next_piece(
        &self,
        pipeline: &Pipeline,
        support: &Support,
        batch: &Batch,
        backlog: &mut Backlog,
    ) -> Result<Option<Piece>> {
        while let Some(group) = backlog.pop() {
            let piece = self.build(pipeline, batch, &group)?;
            let Some((step, failure)) = &piece.failure else {
                if group.last_step.is_none() {
                    return Ok(Some(piece));
                }
                backlog.clear(group.members);
                continue;
            };
            let refused =
                if support.is_empty() { Vec::new() } else { piece.refused_at(*step, support) };
            if !refused.is_empty() {
                backlog.retry_without(group, refused);
            } else if group.members.len() > 1 && batch.is_divisible() {
                let suspect = failure
                    .suspects
                    .iter()
                    .find_map(|named| piece.names.iter().position(|name| name == named));
                backlog.split(group, *step, suspect);
            } else {
                return Ok(Some(piece));
            }
        }
        Ok(None)
    }

    /// Runs a program with no other beside it, and looks for blame on every row.
    pub(crate) fn run_alone(
        &mut self,
        pipeline: &Pipeline,
        source: &Program,
        inputs: &Inputs,
    ) -> Result<(Piece, Trial)> {
        let piece = self.build_alone(pipeline, &Batch::written(vec![source], pipeline), 0)?;
        let subject = Subject { index: 0, source, inputs, blamed_rows: usize::MAX };
        let trial = Examiner::new(pipeline, &piece).trial(subject, &mut self.child)?;
        Ok((piece, trial))
    }

    pub(crate) fn build_alone(
        &self,
        pipeline: &Pipeline,
        batch: &Batch,
        member: usize,
    ) -> Result<Piece> {
        self.build(pipeline, batch, &Group { members: vec![member], last_step: None })
    }

    pub(crate) fn build(&self, pipeline: &Pipeline, batch: &Batch, group: &Group) -> Result<Piece> {
        let Pipeline { route, stages, executor, .. } = pipeline;
        let (members, style) = (group.members.clone(), batch.style);
        let (source, names) = batch.write(&members);
        let mut piece =
            Piece { members, names, artifacts: vec![source], library: None, failure: None };

        for (step, stage) in stages.iter().enumerate() {
            if group.last_step.is_some_and(|last| step > last) {
                return Ok(piece);
            }
            match stage.run(&piece.artifacts[step], &piece.names, style, &self.shell)? {
                Ok(output) => piece.artifacts.push(output),
                Err(failure) => return Ok(Piece { failure: Some((step, failure)), ..piece }),
            }
        }
        if let Executor::Cpu(cpu) = executor
            && let Some(llc) = stages.last().and_then(|stage| stage.commands().last())
            && let [.., compiled, object] = &piece.artifacts[..]
        {
            let sources = piece.members.iter().map(|&member| batch.programs[member]);
            match cpu.link(piece.names.iter().zip(sources), [compiled, object], llc, &self.shell)? {
                Ok(library) => piece.library = Some(library),
                Err(failure) => piece.failure = Some((route.stages.len(), failure)),
            }
        }
        Ok(piece)
    }

    /// What each stage ran and wrote for a piece of one program, pass by pass where the tool can say.
    pub(crate) fn stage_records(
        &self,
        pipeline: &Pipeline,
        piece: &Piece,
    ) -> Result<Vec<StageRecord>> {
        let mut records = Vec::new();
        for (stage, given) in pipeline.stages.iter().zip(&piece.artifacts) {
            let output = piece.artifacts.get(records.len() + 1).cloned();
            let passes = match output {
                Some(_) => stage.passes(given, &self.shell)?,
                None => Vec::new(),
            };
            let commands = stage.commands().iter().map(|run| run.invocation.clone()).collect();
            records.push(StageRecord { role: stage.role, commands, output, passes });
        }
        Ok(records)
    }
}
