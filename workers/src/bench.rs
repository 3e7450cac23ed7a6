//! One thread's scratch folder and executor child, and the way of a batch through a route's stages.
//! A batch that fails is split until the failure costs only the program that causes it.

use std::{ffi::OsString, path::PathBuf, time::Duration};

use anyhow::Result;
use canonball_formats::{Artifact, llvm};
use canonball_ir::Program;

use crate::{
    Pipeline, Stop,
    executor::{Child, Executor, Library},
    shell::{Failure, Shell},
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

/// The programs of a batch that have not been through yet, in groups, the next one last.
pub(crate) struct Backlog(Vec<Vec<usize>>);

impl Backlog {
    pub(crate) fn of<T>(batch: &[T]) -> Self {
        Self(vec![(0..batch.len()).collect()])
    }

    pub(crate) fn retain(&mut self, wanted: impl Fn(usize) -> bool) {
        self.0.iter_mut().for_each(|group| group.retain(|&member| wanted(member)));
    }

    fn split(&mut self, mut members: Vec<usize>, suspect: Option<usize>) {
        let suspect = suspect.filter(|&at| at < members.len()).map(|at| vec![members.remove(at)]);
        self.0.push(members.split_off(members.len() / 2));
        self.0.extend([members].into_iter().chain(suspect));
    }
}

impl Bench {
    pub(crate) fn new(settings: &Settings) -> Result<Self> {
        Ok(Self { shell: Shell::new(settings)?, child: Child::new(settings) })
    }

    pub(crate) fn next_piece(
        &self,
        pipeline: &Pipeline,
        batch: &[&Program],
        backlog: &mut Backlog,
    ) -> Result<Option<Piece>> {
        while let Some(members) = backlog.0.pop() {
            if members.is_empty() {
                continue;
            }
            let piece = self.build(pipeline, batch, members)?;
            match &piece.failure {
                Some((_, failure)) if piece.members.len() > 1 => {
                    backlog.split(piece.members, failure.suspect)
                }
                _ => return Ok(Some(piece)),
            }
        }
        Ok(None)
    }

    pub(crate) fn build_alone(&self, pipeline: &Pipeline, program: &Program) -> Result<Piece> {
        self.build(pipeline, &[program], vec![0])
    }

    fn build(&self, pipeline: &Pipeline, batch: &[&Program], members: Vec<usize>) -> Result<Piece> {
        let programs: Vec<&Program> = members.iter().map(|&member| batch[member]).collect();
        let source = llvm::write_module(programs.iter().copied().enumerate(), pipeline.form);
        let mut piece = Piece {
            members,
            artifacts: vec![Artifact::LlvmIr(source)],
            library: None,
            failure: None,
        };
        for (step, stage) in pipeline.stages.iter().enumerate() {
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
