//! Stages: one tool each, from artifact to artifact. A stage's file only *plans* it, by turning a
//! step of a route into commands. Adding one is a file and a row of [`STAGES`].

mod llc;
mod llvm_spirv;
mod lower;
mod opt;
mod spirv_opt;

use std::{fs, path::PathBuf};

use anyhow::{Result, bail};
use canonball_findings::{Invocation, PassRecord, Role, Route, Step, artifact_name, flag_value};
use canonball_formats::{
    Artifact, Format,
    llvm::{Form, Style, guest::Processor, harness::SPIR_CONVENTIONS},
};
pub(crate) use lower::Lowering;

use crate::{
    Tool, Toolchains,
    shell::{Failure, Shell, ToolResult},
};

type Planner = fn(&Step, &Slot) -> Result<Stage>;

pub(crate) const STAGES: [(&str, Planner); 5] = [
    ("lower", lower::plan),
    ("opt", opt::plan),
    ("llc", llc::plan),
    ("llvm-spirv", llvm_spirv::plan),
    ("spirv-opt", spirv_opt::plan),
];

/// The compiler that the `cpu` executor puts after a route that ends in IR.
pub(crate) fn plan_native_compiler(slot: &Slot) -> Result<Stage> {
    llc::plan(&Step { tool: "llc".into(), version: None, flags: vec!["-O0".into()] }, slot)
}

/// The place on a route that a stage is planned for.
pub(crate) struct Slot<'a> {
    pub(crate) toolchains: &'a Toolchains,
    pub(crate) route: &'a Route,
    pub(crate) index: usize,
    pub(crate) input: Format,
    /// Whether the programs are kernels by now.
    pub(crate) after_spirv: bool,
    /// The target that the source itself names.
    pub(crate) triple: Option<&'a str>,
}

impl Slot<'_> {
    pub(crate) fn input_file(&self) -> String {
        artifact_name(self.route, self.index.checked_sub(1), self.input)
    }

    fn output_file(&self, format: Format) -> String {
        artifact_name(self.route, Some(self.index), format)
    }

    /// Fails unless the step here can read what comes before it.
    pub(crate) fn expect(&self, readable: &[Format]) -> Result<()> {
        if readable.contains(&self.input) {
            return Ok(());
        }
        let remedy = match (self.input, readable[0]) {
            (Format::Object, _) => "end the route with cpu there",
            (Format::Ptx, _) => "end the route with model there",
            (_, Format::Spirv) => "put llvm-spirv before it",
            _ => "put llvm-spirv(-r) before it",
        };
        bail!(
            "{} reads {}, but is given {}; {remedy}",
            self.route.step(self.index),
            readable[0],
            self.input
        )
    }
}

pub(crate) struct Stage {
    /// The full version of the tool that the step names.
    pub(crate) version: Option<String>,
    pub(crate) role: Role,
    pub(crate) output: Format,
    /// How the source must be wrapped for this stage, if that matters to it.
    pub(crate) form: Option<Form>,
    /// What its machine code is for.
    pub(crate) processor: Option<Processor>,
    pub(crate) work: Work,
}

pub(crate) enum Work {
    Lower(Lowering),
    Commands(Vec<Command>),
    /// A command that can also say what each of its passes did.
    Passes(Command),
}

pub(crate) struct Command {
    pub(crate) path: PathBuf,
    pub(crate) invocation: Invocation,
}

impl Command {
    pub(crate) fn new(tool: &Tool, flags: Vec<String>, input: String, output: String) -> Self {
        let invocation = Invocation {
            tool: tool.name.clone(),
            version: tool.version.clone(),
            flags,
            input,
            output,
            without_spir_conventions: false,
        };
        Self { path: tool.path.clone(), invocation }
    }

    /// From the bytes of a file of so many `programs` to those of the output.
    pub(crate) fn run(
        &self,
        mut input: Vec<u8>,
        programs: usize,
        shell: &Shell,
    ) -> ToolResult<Vec<u8>> {
        let Self { path, invocation } = self;
        if invocation.without_spir_conventions {
            let text = String::from_utf8_lossy(&input).into_owned();
            input = SPIR_CONVENTIONS.iter().fold(text, |text, word| text.replace(word, "")).into();
        }
        shell.write(&invocation.input, &input)?;
        if let Err(failure) = shell.run(path, invocation.arguments(), programs)? {
            return Ok(Err(failure));
        }
        let output = shell.path(&invocation.output);
        let Ok(written) = fs::read(&output) else {
            return Ok(Err(Failure::refusal(format!("{} wrote no output", invocation.tool))));
        };
        // Removed once read, so that a later run cannot pass it off as its own.
        fs::remove_file(output)?;
        Ok(Ok(written))
    }
}

impl Stage {
    pub(crate) const fn new(
        version: Option<String>,
        role: Role,
        output: Format,
        work: Work,
    ) -> Self {
        Self { version, role, output, form: None, processor: None, work }
    }

    /// The major release of the LLVM that it is built on.
    pub(crate) fn llvm_release(&self) -> Option<u32> {
        let is_llvm = |command: &Command| {
            ["opt", "llc", "llvm-spirv"].contains(&command.invocation.tool.as_str())
        };
        self.version
            .as_ref()
            .filter(|_| self.commands().iter().any(is_llvm))?
            .split('.')
            .next()?
            .parse()
            .ok()
    }

    pub(crate) fn commands(&self) -> &[Command] {
        match &self.work {
            Work::Lower(_) => &[],
            Work::Commands(commands) => commands,
            Work::Passes(command) => std::slice::from_ref(command),
        }
    }

    /// `input` holds the functions `names`, written in `style`.
    pub(crate) fn run(
        &self,
        input: &Artifact,
        names: &[String],
        style: Style,
        shell: &Shell,
    ) -> ToolResult<Artifact> {
        if let Work::Lower(lowering) = &self.work {
            return Ok(Ok(lowering.apply_to_module(input, names, style)));
        }
        let mut bytes = input.bytes().to_vec();
        for command in self.commands() {
            match command.run(bytes, names.len(), shell)? {
                Ok(written) => bytes = written,
                Err(failure) => return Ok(Err(failure)),
            }
        }
        Ok(Ok(Artifact::new(self.output, bytes)))
    }

    /// The single program in `input` after each pass that changes it.
    pub(crate) fn passes(&self, input: &Artifact, shell: &Shell) -> Result<Vec<PassRecord>> {
        match &self.work {
            Work::Passes(command) => opt::trace_passes(command, input, shell),
            Work::Lower(_) | Work::Commands(_) => Ok(Vec::new()),
        }
    }
}

/// A kernel's execution modes need this extension, unless the route names extensions of its own.
fn allow_float_controls(flags: &mut Vec<String>) {
    if flag_value(flags, "spirv-ext").is_none() {
        flags.push("--spirv-ext=+SPV_KHR_float_controls".into());
    }
}
