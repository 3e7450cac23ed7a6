//! The programs that go down a route together, and the file that they go in.

use canonball_formats::{
    Artifact, Module,
    llvm::{Form, Style},
    numbered, write_module,
};
use canonball_fuzzer::inputs_for;
use canonball_ir::{Dialect, Program};
use canonball_oracle::Inputs;

use crate::Pipeline;

pub(crate) struct Batch<'a> {
    pub(crate) programs: Vec<&'a Program>,
    pub(crate) style: Style,
    dialect: Dialect,
    /// The user's file, and the function in it for each program. Without one they are written out.
    origin: Option<(&'a Module<'a>, Vec<&'a str>)>,
    inputs: Option<&'a dyn Fn(usize) -> Inputs>,
}

impl<'a> Batch<'a> {
    pub(crate) const fn written(programs: Vec<&'a Program>, pipeline: &Pipeline) -> Self {
        Self {
            programs,
            style: pipeline.style,
            dialect: pipeline.contract.dialect(),
            origin: None,
            inputs: None,
        }
    }

    /// The tools get the user's own text, with its calls, attributes and target.
    pub(crate) fn excerpted(
        module: &'a Module<'a>,
        functions: Vec<(&'a str, &'a Program)>,
        pipeline: &Pipeline,
    ) -> Self {
        let (names, programs) = functions.into_iter().unzip();
        Self {
            style: Style { form: Form::Function, ..pipeline.style },
            origin: Some((module, names)),
            ..Self::written(programs, pipeline)
        }
    }

    pub(crate) const fn is_excerpted(&self) -> bool {
        self.origin.is_some()
    }

    /// A device runs all the programs at once, so it needs to know beforehand what each will be tried on.
    pub(crate) const fn on(mut self, inputs: &'a dyn Fn(usize) -> Inputs) -> Self {
        self.inputs = Some(inputs);
        self
    }

    pub(crate) fn inputs(&self, member: usize) -> Inputs {
        self.inputs.map_or_else(|| inputs_for(self.programs[member], 1, 0), |inputs| inputs(member))
    }

    pub(crate) const fn len(&self) -> usize {
        self.programs.len()
    }

    /// Whether a tool that fails on some members can be given the others without them.
    pub(crate) fn is_divisible(&self) -> bool {
        self.origin.is_none() || self.dialect == Dialect::Llvm
    }

    /// A file with these members, and their names in it.
    pub(crate) fn write(&self, members: &[usize]) -> (Artifact, Vec<String>) {
        let Some((module, names)) = &self.origin else {
            let programs = numbered(members.iter().map(|&member| self.programs[member]));
            let module = write_module(&programs, self.dialect, self.style);
            return (module, programs.into_iter().map(|(name, _)| name).collect());
        };
        let names: Vec<_> = members.iter().map(|&member| names[member]).collect();
        (module.excerpt(&names), names.into_iter().map(str::to_owned).collect())
    }
}
