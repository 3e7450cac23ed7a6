//! A test for LLVM's lit. It demands that the tools succeed, and that the wrong instruction is gone.

use canonball_findings::Invocation;
use canonball_formats::{Artifact, llvm::Syntax};
use canonball_route::Binary;
use itertools::Itertools;

use super::{
    materials::{Materials, commented},
    offender::Offender,
    portable::{SYNTAX_PROBE, for_trunk, on_any_release, respelling},
    shell::shell_words,
    sign::Sign,
};

const GUESS: &str =
    "Every wrong output has the instruction below, but a fix may keep it and add others.";

pub(super) fn write(materials: &Materials) -> Option<String> {
    let (steps, commands) = materials.blamed_steps();
    let (last, Artifact::LlvmIr(source)) = (commands.last()?, materials.given(steps.start)?) else {
        return None;
    };
    if commands
        .iter()
        .any(|command| command.without_spir_conventions || !command.environment.is_empty())
        || !matches!(last.tool, Binary::Opt | Binary::Llc)
    {
        return None;
    }
    let (source, function) = (for_trunk(source), materials.case.wording.function(0));
    let is_ir = last.tool == Binary::Opt;
    let mut checks =
        vec![if is_ir { "CHECK-LABEL: define".into() } else { format!("CHECK: {function}") }];
    let mut explanation = materials.explanation();
    if materials.finding.witness.is_some() {
        let Offender { sign, .. } =
            materials.offender.as_ref().filter(|offender| offender.step + 1 == steps.end)?;
        match sign {
            Sign::Has(all) | Sign::HasByChance(all) => {
                checks.extend(all.iter().map(|one| format!("CHECK-NOT: {}", one.for_file_check())))
            }
            Sign::Lacks(one) => checks.push(format!("CHECK: {}", one.for_file_check())),
        }
        explanation.extend(matches!(sign, Sign::HasByChance(_)).then(|| GUESS.to_owned()));
    }

    let respelling = respelling([&*source], Syntax::Before23);
    let input = if respelling.is_some() { "%t.ll" } else { "%s" };
    let preparation = respelling.map(|edits| {
        let runs = [
            "cp %s %t.ll".to_owned(),
            format!(
                "{SYNTAX_PROBE} | {} -o %t || sed '{edits}' %s > %t.ll",
                commands[0].tool.file_name()
            ),
        ];
        "; For trunk alone, drop the next two lines, and read %s in place of %t.ll.\n".to_owned()
            + &commented("; RUN:", &runs)
    });
    let runs = run_lines(&commands, input);
    // The runner takes such a word for a directive wherever it stands in a line.
    let is_directive =
        |line: &str| ["RUN:", "DEFINE:", "CHECK:", "CHECK-"].iter().any(|word| line.contains(word));
    if runs.iter().map(String::as_str).chain(source.lines()).any(is_directive) {
        return None;
    }
    let runs = preparation.unwrap_or_default() + &commented("; RUN:", &runs);
    Some([runs, commented(";", &explanation), commented(";", &checks), source].join("\n"))
}

/// Each command but the last writes a file, since not all of them can write to a pipe.
fn run_lines(commands: &[&Invocation], input: &str) -> Vec<String> {
    let file = |at: usize| if at == 0 { input.to_owned() } else { format!("%t.{at}") };
    let line = |(at, command): (usize, &&Invocation)| {
        let is_last = at + 1 == commands.len();
        let command =
            on_any_release(&if is_last { command.writing_assembly() } else { (*command).clone() });
        let words =
            [command.tool.file_name()].into_iter().chain(command.flags.iter().map(String::as_str));
        let start = shell_words(words).replace('%', "%%");
        match is_last {
            true => format!("{start} < {} | FileCheck %s", file(at)),
            false => format!("{start} {} -o {}", file(at), file(at + 1)),
        }
    };
    commands.iter().enumerate().map(line).collect_vec()
}
