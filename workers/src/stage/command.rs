//! One run of one of a stage's tools.

use std::{fs, path::PathBuf};

use canonball_findings::Invocation;
use canonball_formats::llvm::harness::SPIR_CONVENTIONS;

use crate::{
    Tool,
    shell::{Failure, Shell, ToolResult},
};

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
            environment: Vec::new(),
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
        if let Err(failure) = shell.invoke(path, invocation, programs)? {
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
