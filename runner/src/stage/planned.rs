//! A stage that is ready to run.

use std::{slice, sync::Arc};

use anyhow::Result;
use canonball_amdgpu::Generation;
use canonball_findings::{PassRecord, Role};
use canonball_formats::{
    Artifact, Format, Named,
    llvm::{Form, Style, guest::Processor},
    opencl_c, write_module,
};
use canonball_ir::{Dialect, Environment, Program};
use canonball_route::Tool;
use itertools::Itertools;
use parking_lot::Mutex;

use crate::{
    command::Command,
    device::Device,
    process::{Shell, ToolResult},
    radv::Radv,
    session::Session,
};

pub(crate) struct Stage {
    /// The full version of the tool that the step names.
    pub(crate) version: Option<String>,
    pub(crate) role: Role,
    pub(crate) output: Format,
    /// Of the output, where that does not follow from its format and the input.
    pub(super) dialect: Option<Dialect>,
    /// How the source must be wrapped for this stage, if that matters to it.
    pub(crate) form: Option<Form>,
    /// What its machine code is for.
    pub(crate) processor: Option<Processor>,
    /// What its AMD assembly is for, if `llc` writes that.
    pub(crate) generation: Option<&'static Generation>,
    /// So programs with different modes must go through it apart.
    pub(crate) keeps_one_entry_point: bool,
    pub(crate) work: Work,
    pub(super) tracer: Option<Tracer>,
}

pub(crate) enum Work {
    BuiltIn(Box<dyn BuiltIn>),
    Commands(Vec<Command>),
    /// The driver's own process does what the command says.
    Radv(Box<Radv>),
}

/// A stage that is part of Canonball. It reads each function back, and writes a new module.
pub(crate) trait BuiltIn: Send + Sync {
    /// `None` if the program cannot be written so.
    fn translate(&self, program: &Program) -> Option<Program>;

    /// What becomes of a program's modes.
    fn environment(&self, source: Environment) -> Environment {
        source
    }
}

/// How to learn what each pass of a stage does to a program.
pub(super) enum Tracer {
    OnlyPass(&'static str),
    Tool(fn(&Command, &Artifact, &Shell) -> Result<Vec<PassRecord>>),
}

impl Stage {
    pub(crate) const fn new(
        version: Option<String>,
        role: Role,
        output: Format,
        work: Work,
    ) -> Self {
        Self {
            version,
            role,
            output,
            dialect: None,
            form: None,
            processor: None,
            generation: None,
            keeps_one_entry_point: false,
            work,
            tracer: None,
        }
    }

    pub(crate) fn built_in(role: Role, output: Format, work: impl BuiltIn + 'static) -> Self {
        Self::new(None, role, output, Work::BuiltIn(Box::new(work)))
    }

    pub(crate) fn dialect_after(&self, given: Dialect) -> Dialect {
        self.dialect.unwrap_or(match (self.output, given) {
            (Format::LlvmIr, _) => Dialect::Llvm,
            (Format::Ptx, _) => Dialect::Ptx,
            (Format::Glsl, _) => Dialect::Shader,
            (Format::Spirv, Dialect::Llvm | Dialect::Ptx) => Dialect::Kernel,
            _ => given,
        })
    }

    /// The major release of the LLVM that its own tool is built on, and not a helper such as `llvm-as`.
    pub(crate) fn llvm_release(&self) -> Option<u32> {
        let own = [Tool::Opt, Tool::Llc, Tool::LlvmSpirv, Tool::Link].map(|tool| tool.binary());
        let mut runs = self.commands().iter().map(|command| &command.invocation);
        runs.find(|run| own.iter().flatten().contains(&run.tool))?.llvm_release()
    }

    pub(crate) fn commands(&self) -> &[Command] {
        match &self.work {
            Work::BuiltIn(_) => &[],
            Work::Commands(commands) => commands,
            Work::Radv(radv) => slice::from_ref(&radv.command),
        }
    }

    pub(crate) fn commands_mut(&mut self) -> &mut [Command] {
        match &mut self.work {
            Work::BuiltIn(_) => &mut [],
            Work::Commands(commands) => commands,
            Work::Radv(radv) => slice::from_mut(&mut radv.command),
        }
    }

    /// `input` holds what became of the `sources`, which were written in `style`. If the stage may
    /// leave some out, it also names those that it kept.
    pub(crate) fn run(
        &self,
        input: &Artifact,
        sources: &[Named],
        style: Style,
        shell: &Shell,
        session: impl FnOnce(&Device) -> Arc<Mutex<Session>>,
    ) -> ToolResult<(Artifact, Option<Vec<String>>)> {
        if let Work::Radv(radv) = &self.work {
            let listing = radv.compile(&mut session(&radv.device).lock(), input, sources)?;
            return Ok(listing.map(|listing| (listing, None)));
        }
        if let Work::BuiltIn(work) = &self.work {
            let (output, kept) = self.rewrite(work.as_ref(), input, sources, style);
            return Ok(Ok((output, Some(kept))));
        }
        let mut bytes = input.bytes().to_vec();
        for command in self.commands() {
            match command.run(&bytes, sources.len(), shell)? {
                Ok(written) => bytes = written,
                Err(failure) => return Ok(Err(failure)),
            }
        }
        Ok(Ok((Artifact::new(self.output, bytes), None)))
    }

    fn rewrite(
        &self,
        work: &dyn BuiltIn,
        input: &Artifact,
        sources: &[Named],
        style: Style,
    ) -> (Artifact, Vec<String>) {
        let module = input.open().ok();
        let translate = |(name, source): &Named| {
            let made = work.translate(&module.as_ref()?.counterpart(name, source).ok()?)?;
            (self.output != Format::LlvmIr || style.form.expresses(&made))
                .then(|| (name.clone(), made))
        };
        let programs = sources.iter().filter_map(translate).collect_vec();
        let named = programs.iter().map(|(name, program)| (name.clone(), program)).collect_vec();
        let output = match self.output {
            Format::OpenclC => Artifact::OpenclC(opencl_c::write_module(&named)),
            _ => write_module(&named, self.dialect_after(Dialect::Llvm), style),
        };
        (output, programs.into_iter().map(|(name, _)| name).collect())
    }

    /// The single program in `input` after each pass that changes it on the way to `output`.
    pub(crate) fn trace(
        &self,
        input: &Artifact,
        output: &Artifact,
        shell: &Shell,
    ) -> Result<Vec<PassRecord>> {
        match self.tracer {
            None => Ok(Vec::new()),
            Some(Tracer::OnlyPass(name)) => {
                Ok(vec![PassRecord { name: name.to_owned(), output: output.clone() }])
            }
            Some(Tracer::Tool(trace)) => trace(&self.commands()[0], input, shell),
        }
    }
}
