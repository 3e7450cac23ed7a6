//! An installed program, and one run of it.

use std::{fs, path::PathBuf};

use anyhow::Result;
use canonball_findings::{Failure, FailureKind, Invocation};
use canonball_formats::llvm::{Syntax, harness::SPIR_CONVENTIONS};
use canonball_route::{Binary, release_order};

use crate::process::{Shell, ToolResult};

#[derive(Clone, Debug)]
pub struct Executable {
    pub binary: Binary,
    /// Ends in `+LABEL` if the build has one.
    pub version: String,
    pub path: PathBuf,
}

impl Executable {
    pub(crate) fn major(&self) -> u32 {
        release_order(&self.version).0.first().copied().unwrap_or(0)
    }
}

pub(crate) struct Command {
    pub(crate) path: PathBuf,
    pub(crate) invocation: Invocation,
    /// Whether it may be given LLVM IR in another syntax than its own.
    pub(crate) respells: bool,
}

impl Command {
    pub(crate) fn new(
        tool: &Executable,
        flags: Vec<String>,
        input: String,
        output: String,
    ) -> Self {
        let invocation = Invocation {
            tool: tool.binary.clone(),
            version: tool.version.clone(),
            flags,
            input,
            output,
            environment: Vec::new(),
            without_spir_conventions: false,
            probed_syntax: None,
        };
        Self { path: tool.path.clone(), invocation, respells: false }
    }

    /// The same tool, run in another way.
    pub(crate) fn with(&self, invocation: Invocation) -> Self {
        Self { path: self.path.clone(), invocation, ..*self }
    }

    /// Writes the input as the tool needs it, and returns what the tool printed.
    pub(crate) fn invoke(
        &self,
        input: &[u8],
        programs: usize,
        shell: &Shell,
    ) -> ToolResult<String> {
        self.write_input(input, shell)?;
        shell.invoke(&self.path, &self.invocation, programs)
    }

    fn write_input(&self, input: &[u8], shell: &Shell) -> Result<()> {
        let Self { invocation, respells, .. } = self;
        let mut edited = None;
        if invocation.without_spir_conventions {
            let text = String::from_utf8_lossy(input).into_owned();
            edited = Some(SPIR_CONVENTIONS.iter().fold(text, |text, word| text.replace(word, "")));
        }
        if *respells && let Some(text) = edited.as_deref().or_else(|| str::from_utf8(input).ok()) {
            edited = invocation.respelled(text).or(edited);
        }
        shell.write(&invocation.input, edited.as_ref().map_or(input, String::as_bytes))
    }

    /// From the bytes of a file of so many `programs` to those of the output.
    pub(crate) fn run(&self, input: &[u8], programs: usize, shell: &Shell) -> ToolResult<Vec<u8>> {
        let invocation = &self.invocation;
        if let Err(failure) = self.invoke(input, programs, shell)? {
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

    /// That of the LLVM IR which a tool parses. `None` for one that takes any text, as a filter does.
    pub(crate) fn probe_syntax(&self, shell: &Shell) -> Result<Option<Syntax>> {
        let failure_on = |mode: &str| {
            let text = format!(
                "define float @f(float %x) denormal_fpenv({mode}) {{\n  ret float %x\n}}\n"
            );
            anyhow::Ok(self.run(text.as_bytes(), 1, shell)?.err().map(|failure| failure.kind))
        };
        Ok(match failure_on("preservesign")? {
            Some(FailureKind::Refusal) => Some(Syntax::Before23),
            None if failure_on("unheardof")? == Some(FailureKind::Refusal) => Some(Syntax::From23),
            _ => None,
        })
    }
}
