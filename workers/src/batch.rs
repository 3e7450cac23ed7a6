//! The programs that go down a route together, and the file that they go in.

use canonball_formats::{
    Artifact, Module, function_name,
    llvm::{self, Form, Style},
};
use canonball_ir::{Dialect, Program};

use crate::Pipeline;

pub(crate) struct Batch<'a> {
    pub(crate) programs: Vec<&'a Program>,
    pub(crate) style: Style,
    /// The user's file, and the function in it for each program. Without one they are written out.
    origin: Option<(&'a Module<'a>, Vec<&'a str>)>,
}

impl<'a> Batch<'a> {
    pub(crate) const fn written(programs: Vec<&'a Program>, pipeline: &Pipeline) -> Self {
        Self { programs, style: pipeline.style, origin: None }
    }

    /// The tools get the user's own text, with its calls, attributes and target.
    pub(crate) fn excerpted(
        module: &'a Module<'a>,
        functions: Vec<(&'a str, &'a Program)>,
        pipeline: &Pipeline,
    ) -> Self {
        let (names, programs) = functions.into_iter().unzip();
        Self {
            programs,
            style: Style { form: Form::Function, ..pipeline.style },
            origin: Some((module, names)),
        }
    }

    pub(crate) const fn len(&self) -> usize {
        self.programs.len()
    }

    /// Whether a tool that fails on some members can be given the others without them.
    pub(crate) fn is_divisible(&self) -> bool {
        self.origin.as_ref().is_none_or(|(module, _)| module.dialect() == Dialect::Llvm)
    }

    /// A file with these members, and their names in it.
    pub(crate) fn write(&self, members: &[usize]) -> (Artifact, Vec<String>) {
        let Some((module, names)) = &self.origin else {
            let programs = members.iter().map(|&member| self.programs[member]).enumerate();
            let names = (0..members.len()).map(function_name).collect();
            return (Artifact::LlvmIr(llvm::write_module(programs, self.style)), names);
        };
        let names: Vec<_> = members.iter().map(|&member| names[member]).collect();
        (module.excerpt(&names), names.into_iter().map(str::to_owned).collect())
    }
}
