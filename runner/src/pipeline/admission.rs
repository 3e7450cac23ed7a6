//! Which programs can go down a route.

use canonball_amdgpu::Generation;
use canonball_findings::Role;
use canonball_formats::{
    Format, Module, expresses,
    llvm::{Form, first_release_with},
};
use canonball_ir::{DenormalMode, Denormals, Dialect, Environment, Float, Program};

use super::Pipeline;
use crate::stage::{Stage, Work};

impl Pipeline {
    /// Whether each LLVM on the route has all the program's operations. An older one would take an
    /// intrinsic for a function of the user's, and leave it alone.
    pub fn knows(&self, program: &Program) -> bool {
        let oldest = self.stages.iter().filter_map(Stage::llvm_release).min();
        self.contract().dialect() != Dialect::Llvm
            || oldest.is_none_or(|oldest| oldest >= first_release_with(program))
    }

    fn generation(&self) -> Option<&Generation> {
        self.stages.last()?.generation
    }

    /// Why the executor cannot run a source, if so. Where `emit` comes between, that has the say.
    pub fn obstacle(&self, program: &Program) -> Option<String> {
        // LangRef, "denormal-fp-math": a mode only says what the hardware does. PTX can flush only to
        // a zero of the same sign, and never in double.
        let is_foreign = |float| {
            let Denormals { input, output } = program.environment().of(float);
            [input, output].iter().any(|&mode| {
                mode == DenormalMode::PositiveZero || mode.flushes() && float == Float::Double
            })
        };
        let is_compiled_to_ptx = self.contract().dialect() == Dialect::Llvm
            && self.stages.iter().any(|stage| stage.output == Format::Ptx);
        match self.style.form {
            _ if self.has_emit() => None,
            _ if let Some(lack) =
                self.generation().and_then(|generation| generation.lack_for(program)) =>
            {
                Some(lack)
            }
            _ if self.generation().is_some() && !self.knows(program) => {
                Some("this release of LLVM lacks one of its operations or modes".to_owned())
            }
            _ if is_compiled_to_ptx && program.formats().any(is_foreign) => {
                Some("PTX has no such denormal mode".to_owned())
            }
            Form::Dispatched { .. } => self
                .platform
                .obstacle(&program.with_environment(Environment::plain(Dialect::Kernel))),
            Form::Function | Form::Kernel { .. } => self.platform.obstacle(program),
        }
    }

    /// Whether a user's function gets an entry point, or why it cannot go down the route. A device needs
    /// one, and only a kernel can carry modes into SPIR-V.
    pub fn entry_for(
        &self,
        module: &Module,
        name: &str,
        program: &Program,
    ) -> Result<bool, String> {
        let (on_device, form) = (self.target().is_some(), self.style.form);
        let changes_the_hardware = |generation: &Generation| {
            module
                .unmodelled_attributes(name)
                .into_iter()
                .find_map(|attribute| generation.conflict_with(attribute))
        };
        match (
            self.obstacle(program).or_else(|| changes_the_hardware(self.generation()?)),
            self.contract().dialect(),
        ) {
            (Some(obstacle), _) => Err(obstacle),
            (None, Dialect::Llvm) if form == Form::Function => Ok(false),
            (None, Dialect::Llvm) if on_device && !form.expresses(program) => {
                Err("SPIR-V for OpenCL cannot express its modes or its types".to_owned())
            }
            (None, Dialect::Llvm) => Ok(form.expresses(program)),
            (None, _) => match module.obstacle_to_entry(name).filter(|_| on_device) {
                Some(obstacle) => Err(obstacle.to_owned()),
                None => Ok(on_device),
            },
        }
    }

    /// Whether the program can be written for this route, and run in its own modes.
    pub fn can_carry(&self, program: &Program) -> bool {
        let is_written = match self.contract().dialect() {
            _ if let Some(only) = &self.start.only_program => only == program,
            Dialect::Llvm => self.style.form.expresses(program),
            dialect => expresses(program, dialect),
        };
        // A first guess, since the stages before `emit` may change what it is given.
        let is_emitted = |stage: &Stage| match &stage.work {
            Work::BuiltIn(emit)
                if stage.role == Role::Emit && self.contract().dialect() == Dialect::Llvm =>
            {
                emit.translate(program).is_some()
            }
            _ => true,
        };
        is_written && self.obstacle(program).is_none() && self.stages.iter().all(is_emitted)
    }
}
