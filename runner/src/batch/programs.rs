//! The programs that go down a route together, and the file that they go in.

use canonball_formats::{
    Artifact, Module,
    llvm::{Form, Style},
};
use canonball_inputs::inputs_for;
use canonball_ir::{Dialect, Program};
use canonball_oracle::Inputs;
use itertools::Itertools;

use crate::{Obstacles, Pipeline};

#[derive(Clone)]
pub struct Batch<'a> {
    pub pipeline: &'a Pipeline,
    pub programs: Vec<&'a Program>,
    pub(super) style: Style,
    /// The user's file, and the function in it for each program. Without one they are written out.
    origin: Option<(&'a Module<'a>, Vec<&'a str>)>,
    has_entry_points: bool,
    inputs: Option<&'a dyn Fn(usize) -> Inputs>,
    pub(super) obstacles: Option<&'a Obstacles>,
    /// The members that are sent together, and those that are each sent alone before them.
    together: Vec<usize>,
    alone: Vec<usize>,
    /// If not, they only go through the stages.
    pub(crate) is_run: bool,
    pub(super) is_hasty: bool,
}

impl<'a> Batch<'a> {
    pub fn written(
        pipeline: &'a Pipeline,
        programs: impl IntoIterator<Item = &'a Program>,
    ) -> Self {
        let programs = programs.into_iter().collect_vec();
        Self {
            pipeline,
            style: pipeline.style,
            origin: None,
            has_entry_points: false,
            inputs: None,
            obstacles: None,
            together: (0..programs.len()).collect(),
            alone: Vec::new(),
            is_run: true,
            is_hasty: false,
            programs,
        }
    }

    /// The tools get the user's own text, with its calls, attributes and target. Nothing is added to it
    /// but the entry points, if it is to have any.
    pub fn excerpted(
        pipeline: &'a Pipeline,
        module: &'a Module<'a>,
        functions: impl IntoIterator<Item = (&'a str, &'a Program)>,
        has_entry_points: bool,
    ) -> Self {
        let (names, programs): (_, Vec<_>) = functions.into_iter().unzip();
        let form = if has_entry_points { pipeline.style.form } else { Form::Function };
        Self {
            style: Style { form, ..pipeline.style },
            origin: Some((module, names)),
            has_entry_points,
            ..Self::written(pipeline, programs)
        }
    }

    pub const fn is_excerpted(&self) -> bool {
        self.origin.is_some()
    }

    /// A device runs all the programs at once, so it needs to know beforehand what each will be tried on.
    pub const fn on(mut self, inputs: &'a dyn Fn(usize) -> Inputs) -> Self {
        self.inputs = Some(inputs);
        self
    }

    /// What a tool is known to fail on is taken out of a failing group without a search.
    pub const fn avoiding(mut self, obstacles: &'a Obstacles) -> Self {
        self.obstacles = Some(obstacles);
        self
    }

    /// A tool that is far slower than it has been counts as hung. That is enough to search and to reduce, and
    /// a finding is confirmed with the whole time limit.
    pub const fn in_haste(mut self) -> Self {
        self.is_hasty = true;
        self
    }

    /// The other members are not sent.
    pub fn only(mut self, is_sent: impl Fn(usize) -> bool) -> Self {
        self.together.retain(|&member| is_sent(member));
        self
    }

    /// These members are likely to fail, and would cost the others a search.
    pub fn alone_if(mut self, is_suspect: impl Fn(usize) -> bool) -> Self {
        self.alone.extend(self.together.extract_if(.., |&mut member| is_suspect(member)));
        self
    }

    /// The same programs, for other builds of the same tools.
    pub fn down(&self, pipeline: &'a Pipeline) -> Self {
        Self { pipeline, style: Style { form: self.style.form, ..pipeline.style }, ..self.clone() }
    }

    /// In the order in which they are sent. Those that some draw of a `mix` has failed on go apart, so
    /// that the others need not be compiled twice.
    pub(super) fn groups(&self) -> Vec<Vec<usize>> {
        let obstacles = self.obstacles.filter(|obstacles| obstacles.has_hints());
        let is_hinted =
            |&&member: &&usize| obstacles.is_some_and(|known| known.explain(self.programs[member]));
        let (hinted, rest) = self.together.iter().partition(is_hinted);
        self.alone.iter().map(|&member| vec![member]).chain([rest, hinted]).collect()
    }

    pub(super) fn inputs(&self, member: usize) -> Inputs {
        self.inputs.map_or_else(|| inputs_for(self.programs[member], 1, 0), |inputs| inputs(member))
    }

    /// Whether a tool that fails on some members can be given the others without them.
    pub(super) fn is_divisible(&self) -> bool {
        self.origin.is_none()
            || self.has_entry_points
            || self.pipeline.contract().dialect() == Dialect::Llvm
    }

    /// A file with these members, and their names in it.
    pub fn write(&self, members: &[usize]) -> (Artifact, Vec<String>) {
        let programs = members.iter().map(|&member| self.programs[member]).collect_vec();
        let Some((module, names)) = &self.origin else {
            let wording = &self.pipeline.start.wording;
            let names = (0..members.len()).map(|index| wording.function(index)).collect();
            return (
                wording.write(&programs, self.pipeline.contract().dialect(), self.style),
                names,
            );
        };
        let names = members.iter().map(|&member| names[member]).collect_vec();
        let owned = names.iter().map(|&name| name.to_owned());
        if self.has_entry_points {
            module.with_entry_points(&owned.zip(programs).collect_vec(), self.style)
        } else {
            (module.excerpt(&names), owned.collect())
        }
    }
}
