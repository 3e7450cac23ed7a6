//! `reproduce.sh`, and for native code the harness and `main.c` that it builds.

use askama::Template;
use canonball_formats::{
    Artifact, Format, function_name,
    llvm::{self, harness},
};
use canonball_ir::{Literal, Program};
use canonball_oracle::{Permitted, PermittedRange};

use super::{ReproducerFile, shell_words};
use crate::{Evidence, Invocation, Rejection, Symptom, artifact_name};

#[derive(Template)]
#[template(path = "reproduce.sh", escape = "none")]
struct Script {
    /// The file that the first command reads.
    start: String,
    commands: Vec<String>,
    check: Check,
}

enum Check {
    /// Link this object with the harness, and run it.
    Run {
        object: String,
    },
    /// Nothing can run this file, so compare it with the one that was judged.
    SameText {
        file: String,
        function: String,
    },
    SameBytes {
        file: String,
    },
    Crashes {
        command: String,
    },
    Hangs {
        command: String,
    },
}

#[derive(Template)]
#[template(path = "main.c", escape = "none")]
struct Main {
    function: String,
    caller: String,
    input: Vec<u8>,
    result_bytes: usize,
    lane_bits: u32,
    permitted: Vec<Vec<PermittedRange>>,
    mxcsr_bits: u32,
}

pub(super) fn write(
    evidence: &Evidence,
    program: &Program,
    input: &[Literal],
) -> Result<Vec<ReproducerFile>, Rejection> {
    let route = &evidence.divergence.route;
    let output = |step: usize| {
        let artifact = evidence.stages.get(step)?.output.as_ref()?;
        Some((artifact_name(route, Some(step), artifact.format()), artifact))
    };
    // A stage without commands is Canonball's own, so the script starts from what it wrote.
    let built_in = evidence.stages.iter().rposition(|stage| stage.commands.is_empty());
    let source = artifact_name(route, None, Format::LlvmIr);
    let start = built_in.and_then(output).map_or(source, |(name, _)| name);
    let stages = &evidence.stages[built_in.map_or(0, |step| step + 1)..];
    let mut runs: Vec<_> = stages.iter().flat_map(|stage| stage.commands.clone()).collect();

    let mut files = Vec::new();
    let last = evidence.stages.len().checked_sub(1).and_then(output);
    let check = match (&evidence.divergence.symptom, last, runs.last().cloned()) {
        (Symptom::WrongBits { .. }, Some((file, Artifact::LlvmIr(_))), _) => {
            Check::SameText { file, function: function_name(0) }
        }
        (Symptom::WrongBits { .. }, Some((file, Artifact::Spirv(_))), _) => {
            Check::SameBytes { file }
        }
        (Symptom::WrongBits { .. }, Some((object, Artifact::Object(_))), Some(llc)) => {
            runs.push(llc.on("harness.ll", "harness.o"));
            files.extend(native_files(evidence, program, input));
            Check::Run { object }
        }
        (Symptom::Crash { .. }, _, Some(failed)) => Check::Crashes { command: command(&failed) },
        (Symptom::Timeout { .. }, _, Some(failed)) => Check::Hangs { command: command(&failed) },
        _ => return Err(Rejection::Malformed("the last stage has no command to run")),
    };
    let lines = runs.iter().flat_map(|run| run.preparation().into_iter().chain([command(run)]));
    let mut commands: Vec<_> = lines.collect();
    if matches!(check, Check::Crashes { .. } | Check::Hangs { .. }) {
        commands.pop();
    }
    let script = Script { start, commands, check };
    files.push(ReproducerFile {
        executable: true,
        ..ReproducerFile::new("reproduce.sh", script.to_string())
    });
    Ok(files)
}

/// `$OPT` if it is set, else `opt-22`, else `opt`.
fn command(run: &Invocation) -> String {
    let variable = run.tool.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let (name, arguments) = (run.versioned_name(), shell_words(run.arguments()));
    format!("\"${{{variable}:-$(tool {name})}}\" {arguments}")
}

fn native_files(evidence: &Evidence, program: &Program, input: &[Literal]) -> [ReproducerFile; 2] {
    let permitted = Permitted::of(program, evidence.divergence.contract, input);
    let result = program.result_type();
    let mut outputs = evidence.stages.iter().rev().filter_map(|stage| match &stage.output {
        Some(Artifact::LlvmIr(text)) => Some(text.clone()),
        _ => None,
    });
    let compiled = outputs.next().unwrap_or_else(|| llvm::write_program(program));
    let main = Main {
        function: function_name(0),
        caller: harness::caller_name(program),
        input: harness::pack_all(input),
        result_bytes: harness::size_of(result),
        lane_bits: result.scalar.width(),
        permitted: (0..result.lane_count()).map(|lane| permitted.ranges(lane)).collect(),
        mxcsr_bits: harness::mxcsr_bits(program).unwrap_or(0),
    };
    [
        ReproducerFile::new("harness.ll", harness::write([program], evidence.form, &compiled)),
        ReproducerFile::new("main.c", main.to_string()),
    ]
}
