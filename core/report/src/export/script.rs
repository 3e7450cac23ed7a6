//! `reproduce.sh`.

use askama::Template;
use canonball_findings::{Ending, Invocation, Rejection, Symptom, artifact_name};
use canonball_formats::{Artifact, kernel_in};
use canonball_route::{Binary, Executor};

use super::{
    host,
    materials::{Materials, ReproducerFile, steps_to_run},
    native::Native,
    shell::{radv_lines, shell_lines, shell_words, versioned_name},
};

const KERNEL_FILE: &str = "kernel.ptx";

#[derive(Template)]
#[template(path = "reproduce.sh", escape = "none")]
struct Script {
    /// The file that the first command reads.
    start: String,
    commands: Vec<String>,
    /// Those that the check needs besides.
    files: Vec<String>,
    /// What must be built before the check.
    build: Option<String>,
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
    /// The command judges the result itself.
    Host {
        command: String,
    },
    /// Nothing can run this file, so compare it with the one that was judged.
    SameText {
        file: String,
        function: String,
    },
    SameInstructions {
        file: String,
    },
    SameBytes {
        file: String,
    },
    Fails {
        command: String,
        /// The arguments of a `ulimit` that it must pass.
        limit: Option<String>,
        /// Words of its message, for a tool that fails with no signal.
        words: Option<String>,
    },
    Hangs {
        command: String,
    },
}

pub(super) fn write(materials: &Materials) -> Result<Vec<ReproducerFile>, Rejection> {
    let Materials { finding, evidence, program, input, .. } = materials;
    let (route, symptom) = (&evidence.divergence.route, &evidence.divergence.symptom);
    let output = |step: usize| {
        let artifact = evidence.stages.get(step)?.output.as_ref()?;
        Some((artifact_name(route, Some(step), artifact.format()), artifact))
    };
    let steps = steps_to_run(finding, evidence);
    let built_in = steps.start.checked_sub(1);
    let source = artifact_name(route, None, materials.source.format());
    let start = built_in.and_then(output).map_or(source, |(name, _)| name);
    let (mut commands, mut files) = (Vec::new(), Vec::new());
    let mut given = built_in
        .and_then(output)
        .map_or(materials.source.format(), |(_, artifact)| artifact.format());
    for (step, stage) in steps.clone().zip(&evidence.stages[steps.clone()]) {
        if let Some(text) = materials.respelled(step) {
            let given = &stage.commands[0].input;
            commands.push(format!(
                "# The next tool has another syntax, and only the recorded text is here in that.\n\
                 cmp -s {given} \"$here/{given}\" && cp respelled-{given} {given}"
            ));
            files.push(ReproducerFile::new(format!("respelled-{given}"), text));
        }
        if stage.commands.iter().any(|run| run.tool == Binary::Radv) {
            files.push(ReproducerFile::new("radv.c", include_str!("../../templates/radv.c")));
        }
        commands.extend(stage.commands.iter().flat_map(lines));
        let Some((file, artifact)) = output(step) else { continue };
        let is_new = std::mem::replace(&mut given, artifact.format()) != artifact.format();
        if let Some(kernel) = artifact.text().and_then(kernel_in).filter(|_| is_new) {
            commands.push(format!("cat {KERNEL_FILE} >>{file}"));
            files.push(ReproducerFile::new(KERNEL_FILE, kernel));
        }
    }

    let last_command = evidence.stages.last().and_then(|stage| stage.commands.last());
    let last_output = steps.end.checked_sub(1).map(output);
    let executor =
        if steps.end == evidence.stages.len() { route.executor() } else { Executor::Model };
    let mut build = None;
    let check = match (executor, last_output) {
        (_, Some(None)) => {
            let command = commands
                .pop()
                .ok_or(Rejection::Malformed("the last stage has no command to run"))?;
            failure(symptom, command)
        }
        (Executor::Driver(api), last) => {
            let file = last.flatten().map_or_else(|| start.clone(), |(file, _)| file);
            let (host, [compile, command]) =
                host::write(finding, api, &file, input, program.result_type());
            files.push(host);
            build = Some(compile);
            match symptom {
                Symptom::WrongBits { .. } => Check::Host { command },
                Symptom::Crash { .. } | Symptom::Timeout { .. } => failure(symptom, command),
            }
        }
        (Executor::Model, Some(Some((file, Artifact::LlvmIr(_))))) => {
            Check::SameText { file, function: evidence.wording.function(0) }
        }
        (Executor::Model, Some(Some((file, Artifact::Amdgpu(_))))) => {
            Check::SameInstructions { file }
        }
        (Executor::Model, Some(Some((file, _)))) => Check::SameBytes { file },
        (Executor::Cpu, Some(Some((object, _))))
            if let (Some(llc), Symptom::WrongBits { observed }) = (last_command, symptom) =>
        {
            let native = Native::new(evidence, program, input, llc);
            let harness = native.files();
            let modules = harness.iter().filter_map(|file| file.name.strip_suffix(".ll"));
            commands.extend(
                modules
                    .flat_map(|name| lines(&llc.on(&format!("{name}.ll"), &format!("{name}.o")))),
            );
            files.extend(harness);
            match native.emulation(&object, observed)? {
                Some([link, run, observed]) => Check::Emulate { link, run, observed },
                None => Check::Run { object },
            }
        }
        _ => return Err(Rejection::Malformed("the last stage has no command to run")),
    };
    let names = files.iter().map(|file| file.name.clone()).collect();
    let script = Script { start, commands, files: names, build, check };
    files.push(ReproducerFile {
        executable: true,
        ..ReproducerFile::new("reproduce.sh", script.to_string())
    });
    Ok(files)
}

fn failure(symptom: &Symptom, command: String) -> Check {
    let Symptom::Crash { message, ending, .. } = symptom else { return Check::Hangs { command } };
    let limit = match *ending {
        Ending::Death | Ending::Diagnostic => None,
        Ending::Output(mebibytes) => Some(format!("-f {}", u64::from(mebibytes) << 11)),
        Ending::Memory(mebibytes) => Some(format!("-d {}", u64::from(mebibytes) << 10)),
    };
    // Numbers and paths differ from build to build.
    let phrases = message.split(|c: char| c.is_ascii_digit() || "/…".contains(c));
    let words = phrases.map(str::trim).max_by_key(|phrase| phrase.len());
    Check::Fails {
        command,
        limit,
        words: words.filter(|words| words.len() >= 8).map(|words| shell_words([words])),
    }
}

/// The tool is `$OPT` if that is set, else `opt-22`, else `opt`.
fn lines(run: &Invocation) -> Vec<String> {
    let variable = run
        .tool
        .file_name()
        .to_ascii_uppercase()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let tool = format!("\"${{{variable}:-$(tool {})}}\"", versioned_name(run));
    radv_lines(run).unwrap_or_else(|| shell_lines(run, &tool))
}
