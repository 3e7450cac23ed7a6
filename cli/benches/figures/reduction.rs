//! Each known bug among 40 instructions, reduced by Canonball and by `llvm-reduce`.

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use canonball_formats::{
    Artifact, Format,
    llvm::{Style, read_program},
    numbered, write_module,
};
use canonball_ir::{Dialect, Literal, Program, Type};
use canonball_route::Route;
use itertools::Itertools;
use serde_json::Value;

use crate::{
    burial::bury,
    cases::{Known, known},
    run::{canonball, costed, findings, lines, median, tool},
};

/// Other instructions can keep a tool from making its mistake, so some burials do not count.
const BURIALS: u64 = 16;

struct Buried {
    program: Program,
    /// What `check` says of it.
    assessment: Value,
    file: String,
}

/// `llvm-reduce` takes minutes, and gets only so many of the cases.
pub(crate) fn run(most_rivals: u64) -> Result<()> {
    println!(
        "| Case | Its size | Reduced to | Same finding | CPU s | `llvm-reduce`: to | Still a bug | CPU s |\n|---|---|---|---|---|---|---|---|"
    );
    let (mut own_times, mut ratios) = (Vec::new(), Vec::new());
    for known in known(&[""])? {
        let folder = tempfile::tempdir()?;
        let (bug, dialect) = original(&known, folder.path())?;
        let Some(buried) = burial(&known, &bug, dialect, folder.path())? else {
            println!(
                "| `{}` | {} | no burial shows it | | | | | |",
                known.case.name,
                bug.instruction_count()
            );
            continue;
        };
        let input = input_of(&buried.assessment).join(",");
        let (found, seconds) = costed(|| {
            findings(&mut canonball(&[
                "reduce",
                &buried.file,
                "--route",
                &known.route,
                &format!("--input={input}"),
            ]))
        })?;
        let finding = found
            .iter()
            .find(|finding| known.is(finding))
            .or(found.first())
            .context("it lost the bug")?;
        let mut rival = "| | ".to_owned();
        if known.route.starts_with("opt") {
            own_times.push(seconds);
        }
        // Only NVIDIA's hardware runs NVVM's intrinsics.
        if known.route.starts_with("opt")
            && !known.route.contains("nvptx")
            && (ratios.len() as u64) < most_rivals
        {
            let (size, is_bug, rivals) = llvm_reduce(&known.route, &buried, folder.path())?;
            rival = format!("{size} | {} | {rivals:.1}", if is_bug { "yes" } else { "no" });
            ratios.extend(rivals.is_finite().then_some(rivals / seconds));
        }
        let same = if known.is(finding) { "yes" } else { "no" };
        println!(
            "| `{}` | {} | {} | {same} | {seconds:.2} | {rival} |",
            known.case.name,
            bug.instruction_count(),
            finding["instructions"]
        );
    }
    println!(
        "\nOn `opt` routes the median is {:.2} CPU seconds, and `llvm-reduce` takes a median of {:.0} times as long.\n",
        median(own_times),
        median(ratios)
    );
    Ok(())
}

fn original(known: &Known, folder: &Path) -> Result<(Program, Dialect)> {
    let artifact = if known.case.path.extension().is_some_and(|extension| extension == "ll") {
        Artifact::LlvmIr(fs::read_to_string(&known.case.path)?)
    } else {
        let module = folder.join("case.spv");
        Command::new(tool("spirv-as", "")?)
            .arg(&known.case.path)
            .arg("-o")
            .arg(&module)
            .status()?;
        Artifact::new(Format::Spirv, fs::read(module)?)
    };
    let module = artifact.open()?;
    Ok((module.program(module.functions()[0].0)?, module.dialect()))
}

fn burial(known: &Known, bug: &Program, dialect: Dialect, folder: &Path) -> Result<Option<Buried>> {
    for program in (0..BURIALS).filter_map(|seed| bury(bug, dialect == Dialect::Shader, seed)) {
        let module = write_module(&numbered([&program]), dialect, Style::STORED);
        let file =
            folder.join("buried").with_extension(module.format().extension()).display().to_string();
        fs::write(&file, module.bytes())?;
        // The bug's own input, a condition that holds by being unordered or low, and any other result.
        // In a shader an infinity or a NaN would leave the condition undefined.
        let noise = if dialect == Dialect::Shader { "-1.5,1000" } else { "-1.5,inf" };
        let rest = [
            noise.to_owned(),
            Literal::splat(program.result_type(), u64::from(dialect == Dialect::Shader) << 29)
                .to_string(),
        ];
        let input = [known.case.input.clone()]
            .into_iter()
            .filter(|own| own != "none")
            .chain(rest)
            .join(",");
        let assessments = lines(&mut canonball(&[
            "check",
            &file,
            "--function=f0",
            "--route",
            &known.route,
            &format!("--input={input}"),
        ]))?;
        // Among so many instructions, `check` may see the wrong bits and be unable to name a stage.
        let shows_it = |line: &Value| {
            line["verdict"] == known.findings[0]["verdict"]
                || line["rule"].as_str().is_some_and(|rule| rule.contains("too many results"))
        };
        if let Some(assessment) = assessments.into_iter().find(shows_it) {
            return Ok(Some(Buried { program, assessment, file }));
        }
    }
    Ok(None)
}

fn input_of(assessment: &Value) -> Vec<&str> {
    assessment["input"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|argument| argument["bits"].as_str())
        .collect()
}

/// The instructions that are left, whether they still show a bug, and the CPU seconds. The test
/// compiles and runs the function with and without the pass, and wants different bits.
fn llvm_reduce(route: &str, buried: &Buried, folder: &Path) -> Result<(usize, bool, f64)> {
    let opt = route.parse::<Route>()?.stages.remove(0);
    let (version, flags) =
        (opt.version.as_ref().context("the route names a version")?, opt.arguments().join(" "));
    let (opt, llc) = (tool("opt", version)?, tool("llc", version)?);
    let reducer = opt.with_file_name(
        opt.file_name().unwrap_or_default().to_string_lossy().replace("opt", "llvm-reduce"),
    );
    fs::write(folder.join("main.ll"), caller(buried)?)?;
    let types = buried.program.params().iter().map(|param| format!("{}[^,]*", param.ty)).join(", ");
    let test = format!(
        "#!/bin/sh\nrun() {{ {} -O0 -filetype=obj -relocation-model=pic \"$1\" -o f.o && cc main.o f.o -lm -o f && timeout 5 ./f | od -An -tx1; }}\n\
         grep -q 'define.* {} @f0({types})' \"$1\" && {} {flags} -S \"$1\" -o after.ll && a=$(run \"$1\") && b=$(run after.ll) && [ -n \"$a\" ] && [ -n \"$b\" ] && [ \"$a\" != \"$b\" ]\n",
        llc.display(),
        buried.program.result_type(),
        opt.display()
    );
    let script = folder.join("test.sh");
    fs::write(&script, test)?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?;
    let run = |tool: &Path, arguments: &[&str]| {
        Command::new(tool).args(arguments).current_dir(folder).output()
    };
    ensure!(
        run(&llc, &["-filetype=obj", "-relocation-model=pic", "main.ll"])?.status.success(),
        "cannot compile the caller"
    );
    let (_, seconds) =
        costed(|| Ok(run(&reducer, &["--test=./test.sh", &buried.file, "-o", "reduced.ll"])?))?;
    let Ok(text) = fs::read_to_string(folder.join("reduced.ll")) else {
        return Ok((buried.program.instruction_count(), false, f64::NAN));
    };
    let size = read_program(&text)
        .map_or_else(|_| text.matches("  %").count(), |program| program.instruction_count());
    let verdicts = lines(canonball(&["check", "--route", route]).arg(folder.join("reduced.ll")))?;
    Ok((size, verdicts.iter().any(|line| line["verdict"] == "miscompile"), seconds))
}

/// A `main` that calls the function on its input and prints the result's bytes.
fn caller(Buried { program, assessment, .. }: &Buried) -> Result<String> {
    let (result, types) = (program.result_type(), || program.params().iter().map(|param| param.ty));
    let argument = |(ty, bits): (Type, &str)| {
        let lanes = Literal::parse(bits, ty)?
            .bits()
            .map(|lane| format!("i{} {lane}", ty.scalar.width()))
            .join(", ");
        anyhow::Ok(format!(
            "{ty} bitcast (<{} x i{}> <{lanes}> to {ty})",
            ty.lane_count(),
            ty.scalar.width()
        ))
    };
    let arguments: Vec<_> = types().zip(input_of(assessment)).map(argument).try_collect()?;
    let print = |at: u32| {
        format!(
            "%s{at} = lshr i512 %wide, {}\n%b{at} = trunc i512 %s{at} to i32\ncall i32 @putchar(i32 %b{at})\n",
            8 * at
        )
    };
    Ok(format!(
        "declare {result} @f0({})\ndeclare i32 @putchar(i32)\ndefine i32 @main() {{\n%r = call {result} @f0({})\n\
         %bits = bitcast {result} %r to i{2}\n%wide = zext i{2} %bits to i512\n{3}ret i32 0\n}}\n",
        types().join(", "),
        arguments.join(", "),
        result.width(),
        (0..result.width().div_ceil(8)).map(print).join("")
    ))
}
