//! One thread's scratch folder and executor child, and the way of a batch through a route's stages.

use std::{ffi::OsString, path::PathBuf, time::Duration};

use anyhow::Result;
use canonball_formats::{Artifact, llvm};
use canonball_ir::Program;

use crate::{
    Pipeline, Stop,
    backlog::{Backlog, Group},
    executor::{Child, Executor, Library},
    shell::{Failure, Shell},
    support::Support,
};

#[derive(Clone, Debug)]
pub struct Settings {
    /// The program and argument that lead to [`serve_executor`](crate::serve_executor).
    pub executor_command: (PathBuf, OsString),
    /// Where scratch folders are made.
    pub scratch: PathBuf,
    /// How long a tool may take on one program before it counts as hung.
    pub tool_timeout: Duration,
    pub stop: Stop,
}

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

impl Bench {
    pub(crate) fn new(settings: &Settings) -> Result<Self> {
        Ok(Self { shell: Shell::new(settings)?, child: Child::new(settings) })
    }

    /// What `support` says that a tool refuses is taken out of a failing group without a search.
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
            // An earlier stage can make what the source avoided, as by folding constants to zero.
            let given = piece.artifacts.get(*step).filter(|_| *step > 0).map(Artifact::open);
            let is_refused = |&(index, _): &(usize, &usize)| {
                given
                    .as_ref()
                    .and_then(|module| module.program(index).ok())
                    .is_some_and(|program| support.is_refused_at(*step, &program))
            };
            let refused: Vec<_> = group
                .members
                .iter()
                .enumerate()
                .filter(is_refused)
                .map(|(_, &member)| member)
                .collect();
            if !refused.is_empty() {
                backlog.retry_without(group, refused);
            } else if group.members.len() > 1 {
                backlog.split(group, *step, failure.suspect);
            } else {
                drop(given);
                return Ok(Some(piece));
            }
        }
        Ok(None)
    }

    pub(crate) fn build_alone(&self, pipeline: &Pipeline, program: &Program) -> Result<Piece> {
        self.build(pipeline, &[program], &Group { members: vec![0], last_step: None })
    }

    fn build(&self, pipeline: &Pipeline, batch: &[&Program], group: &Group) -> Result<Piece> {
        let (members, last_step) = (group.members.clone(), group.last_step.unwrap_or(usize::MAX));
        let programs: Vec<&Program> = members.iter().map(|&member| batch[member]).collect();
        let source = llvm::write_module(programs.iter().copied().enumerate(), pipeline.form);
        let mut piece = Piece {
            members,
            artifacts: vec![Artifact::LlvmIr(source)],
            library: None,
            failure: None,
        };
        for (step, stage) in pipeline.stages.iter().enumerate() {
            if step > last_step {
                return Ok(piece);
            }
            match stage.run(&piece.artifacts[step], programs.len(), pipeline.form, &self.shell)? {
                Ok(output) => piece.artifacts.push(output),
                Err(failure) => return Ok(Piece { failure: Some((step, failure)), ..piece }),
            }
        }
        let llc = pipeline.stages.last().and_then(|stage| stage.commands().last());
        if let (Executor::Cpu { linker }, Some(llc), [.., compiled, object]) =
            (&pipeline.executor, llc, &piece.artifacts[..])
        {
            match Library::link(
                &programs,
                pipeline.form,
                [compiled, object],
                llc,
                linker,
                &self.shell,
            )? {
                Ok(library) => piece.library = Some(library),
                Err(failure) => piece.failure = Some((pipeline.route.stages.len(), failure)),
            }
        }
        Ok(piece)
    }
}
