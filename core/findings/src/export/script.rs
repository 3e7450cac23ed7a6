//! `reproduce.sh`.

use askama::Template;
use canonball_formats::{Artifact, Format, function_name};
use canonball_ir::{Literal, Program};

use super::{ReproducerFile, native::Native, shell_words};
use crate::{Evidence, Invocation, Rejection, Symptom, artifact_name};

#[derive(Template)]
#[template(path = "reproduce.sh", escape = "none")]
struct Script {
    /// The file that the first command reads.
    start: String,
    commands: Vec<String>,
    /// Those that the check needs besides.
    files: Vec<String>,
    check: Check,
}

enum Check {
    /// Link this object with the harness, and run it.
    Run {
        object: String,
    },
    /// The same under QEMU, where only the bits can be compared.
    Emulate {
        link: String,
        run: String,
        observed: String,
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
        (Symptom::WrongBits { .. }, Some((file, Artifact::Spirv(_) | Artifact::Ptx(_))), _) => {
            Check::SameBytes { file }
        }
        (Symptom::WrongBits { observed }, Some((object, Artifact::Object(_))), Some(llc)) => {
            let native = Native::new(evidence, program, input, &llc);
            files = native.files();
            let modules = files.iter().filter_map(|file| file.name.strip_suffix(".ll"));
            runs.extend(modules.map(|name| llc.on(&format!("{name}.ll"), &format!("{name}.o"))));
            match native.emulation(&object, observed)? {
                Some([link, run, observed]) => Check::Emulate { link, run, observed },
                None => Check::Run { object },
            }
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
    let script = Script {
        start,
        commands,
        files: files.iter().map(|file| file.name.clone()).collect(),
        check,
    };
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
