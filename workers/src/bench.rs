//! One thread's scratch folder and executor child, and the way of a batch through a route's stages.

use anyhow::Result;
use canonball_formats::{Artifact, llvm};
use canonball_ir::Program;
use canonball_oracle::Inputs;

use crate::{
    Pipeline, Settings,
    backlog::{Backlog, Group},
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
    /// Positions in the batch. In the artifacts, the programs are numbered from 0.
    pub(crate) members: Vec<usize>,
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
        let Some(given) = self.artifacts.get(step).map(Artifact::open) else { return Vec::new() };
        let is_refused =
            |index| given.program(index).is_ok_and(|program| support.is_refused_at(step, &program));
        (0..self.members.len())
            .filter(|&index| is_refused(index))
            .map(|at| self.members[at])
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
        batch: &[&Program],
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
            let refused = piece.refused_at(*step, support);
            if !refused.is_empty() {
                backlog.retry_without(group, refused);
            } else if group.members.len() > 1 {
                backlog.split(group, *step, failure.suspect);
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
        let piece =
            self.build(pipeline, &[source], &Group { members: vec![0], last_step: None })?;
        let subject = Subject { index: 0, source, inputs, blamed_rows: usize::MAX };
        let trial = Examiner::new(pipeline, &piece).trial(subject, &mut self.child)?;
        Ok((piece, trial))
    }

    fn build(&self, pipeline: &Pipeline, batch: &[&Program], group: &Group) -> Result<Piece> {
        let Pipeline { route, stages, executor, form, .. } = pipeline;
        let members = group.members.clone();
        let programs: Vec<&Program> = members.iter().map(|&member| batch[member]).collect();
        let source = llvm::write_module(programs.iter().copied().enumerate(), *form);
        let artifacts = vec![Artifact::LlvmIr(source)];
        let mut piece = Piece { members, artifacts, library: None, failure: None };

        for (step, stage) in stages.iter().enumerate() {
            if group.last_step.is_some_and(|last| step > last) {
                return Ok(piece);
            }
            match stage.run(&piece.artifacts[step], programs.len(), *form, &self.shell)? {
                Ok(output) => piece.artifacts.push(output),
                Err(failure) => return Ok(Piece { failure: Some((step, failure)), ..piece }),
            }
        }
        if let Executor::Cpu { linker } = executor
            && let Some(llc) = stages.last().and_then(|stage| stage.commands().last())
            && let [.., compiled, object] = &piece.artifacts[..]
        {
            match Library::link(&programs, *form, [compiled, object], llc, linker, &self.shell)? {
                Ok(library) => piece.library = Some(library),
                Err(failure) => piece.failure = Some((route.stages.len(), failure)),
            }
        }
        Ok(piece)
    }
}
