//! Which programs can go down a route.

use canonball_amdgpu::Generation;
use canonball_findings::Role;
use canonball_formats::{
    Format, Module, expresses,
    llvm::{Form, first_release_with},
};
use canonball_ir::{
    DenormalMode, Denormals, Dialect, Environment, Flags, Float, Program, Rounding,
};
use canonball_route::{LOOP_PASSES, Step};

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

    /// Whether its stages pass LLVM IR on as text, up to the model or a CPU.
    fn keeps_functions(&self) -> bool {
        let keeps = |stage: &Stage| {
            matches!(stage.output, Format::LlvmIr | Format::Object)
                && matches!(stage.work, Work::Commands(_))
        };
        self.contract().dialect() == Dialect::Llvm && self.stages.iter().all(keeps)
    }

    /// Whether poison in an argument stays poison up to the result, which only the model of LLVM IR can show.
    pub fn shows_poison(&self) -> bool {
        self.route.is_modelled()
            && self.contract().has_poison()
            && self.stages.iter().all(|stage| stage.output == Format::LlvmIr)
    }

    /// Whether a campaign should spend time on loops, which cost far more to judge than other programs.
    pub fn changes_loops(&self) -> bool {
        let changes = |step: &Step| step.only_pass().is_none_or(|pass| LOOP_PASSES.contains(&pass));
        self.keeps_functions() && self.route.stages.iter().any(changes)
    }

    /// For a function that needs more of its surroundings than arguments and the default rounding mode.
    fn lack_for(&self, program: &Program) -> Option<&'static str> {
        let (usual, is_llvm) =
            (self.contract().rounding(), self.contract().dialect() == Dialect::Llvm);
        let is_strict = program.carries(Flags::CONSTRAINED);
        if is_llvm && (is_strict || usual != Rounding::Nearest) {
            match program.assumed_rounding(usual) {
                _ if !is_strict => {
                    return Some(
                        "it has no constrained intrinsic, and so counts on the default rounding mode",
                    );
                }
                _ if !self.keeps_functions() => {
                    return Some("constrained intrinsics are judged only in LLVM IR and on a CPU");
                }
                None => return Some("its operations count on different rounding modes"),
                Some(own) if own != usual && usual != Rounding::Nearest => {
                    return Some("it counts on another rounding mode than the route's");
                }
                Some(_) => {}
            }
        }
        let interface = program.interface().filter(|_| is_llvm && !self.keeps_functions())?;
        let is_called = self.style.form != Form::Function
            && !interface.is_external
            && self.stages.iter().all(|stage| matches!(stage.work, Work::Commands(_)));
        (!is_called).then_some(
            "it shares memory or calls with its caller, and this route passes only values",
        )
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
            _ if let Some(lack) = self.lack_for(program) => Some(lack.to_owned()),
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
            (None, Dialect::Llvm) if on_device && !form.can_call(program) => {
                Err("SPIR-V for OpenCL cannot express its modes or its types".to_owned())
            }
            (None, Dialect::Llvm) => Ok(form.can_call(program)),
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
            // Only a CPU has C's library.
            Dialect::Llvm if program.carries(Flags::LIBC) && !self.keeps_functions() => false,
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
