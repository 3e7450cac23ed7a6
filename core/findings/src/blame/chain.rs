//! What the stages of a route made of one program, as a chain of the outputs that can be read back.

use std::sync::Arc;

use canonball_formats::{Imports, Unreadable};
use canonball_ir::Program;
use canonball_oracle::Contract;
use canonball_route::Executor;

use crate::{Role, Run, Snapshot, StageRecord};

#[derive(Clone, Copy)]
pub(super) struct Chain<'a> {
    pub(super) source: &'a Program,
    pub(super) contract: Contract,
    pub(super) links: &'a [Link<'a>],
    pub(super) executor: Executor,
    /// Whether stages after the last link wrote what cannot be read. They share the executor's blame.
    pub(super) ends_unread: bool,
    /// Whether the model ran AMD assembly, and not the last link.
    pub(super) ends_in_assembly: bool,
    /// Of the machine code, if there is any.
    pub(super) imports: Imports,
}

/// One readable output.
pub(super) struct Link<'a> {
    pub(super) program: Arc<Program>,
    pub(super) contract: Contract,
    pub(super) role: Role,
    pub(super) place: Place<'a>,
}

/// Where on a route an output was made.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) step: usize,
    /// A later step, if what lies between cannot be read.
    pub(super) through: Option<usize>,
    pub(super) pass: Option<&'a str>,
}

impl Place<'_> {
    pub(super) fn spanning(first: usize, last: usize) -> Self {
        Self { step: first, through: Some(last).filter(|&last| last > first), pass: None }
    }
}

pub(super) struct Links<'a> {
    pub(super) readable: Vec<Link<'a>>,
    /// Of whatever made the code that ran, after the last link.
    pub(super) end: Place<'a>,
    ends_unread: bool,
}

impl<'a> Links<'a> {
    /// With `by_pass`, each pass's output is a link too, before its stage's. Nothing can tell apart the
    /// stages on either side of an unreadable output, such as GLSL, so they make one link.
    pub(super) fn of(run: &Run<'_, 'a>, by_pass: bool) -> Self {
        let Run { outputs, index, source, .. } = *run;
        let (mut readable, mut unread) = (Vec::new(), None::<(usize, Role)>);
        let mut add = |own: Place<'a>, role: Role, output: Result<Snapshot, Unreadable>| {
            let (place, role) = unread.take().map_or((own, role), |(first, earlier)| {
                (Place::spanning(first, own.step), role.max(earlier))
            });
            match output {
                Ok(Snapshot { program, contract }) => {
                    readable.push(Link { program, contract, role, place })
                }
                Err(_) => unread = Some((place.step, role)),
            }
        };
        for (step, output) in outputs.read_back(index, source).enumerate() {
            let (stage, place) = (&outputs.stages[step], Place::spanning(step, step));
            for pass in stage.passes.iter().filter(|_| by_pass) {
                let read =
                    pass.output.open().and_then(|module| outputs.read(&module, index, source));
                add(Place { pass: Some(&pass.name), ..place }, stage.role, read);
            }
            add(place, stage.role, output);
        }
        let compiler = outputs.stages.iter().position(StageRecord::is_final);
        let last = compiler.unwrap_or(outputs.route.stages.len());
        let end = Place::spanning(unread.map_or(last, |(first, _)| first), last);
        Self { readable, end, ends_unread: unread.is_some() }
    }

    pub(super) fn chain<'c>(&'c self, run: &'c Run) -> Chain<'c> {
        Chain {
            source: run.source,
            contract: run.contract(),
            links: &self.readable,
            executor: run.outputs.route.executor(),
            ends_unread: self.ends_unread,
            ends_in_assembly: run.outputs.assembly().is_some(),
            imports: run.outputs.imports(run.index),
        }
    }

    pub(super) fn place(&self, link: usize) -> Place<'a> {
        self.readable.get(link).map_or(self.end, |link| link.place)
    }
}
