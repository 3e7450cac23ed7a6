//! A test for LLVM's lit. What a fix will write is not known, so the test demands that the tools
//! succeed and that the wrong code is gone.

use std::{collections::HashSet, sync::LazyLock};

use canonball_findings::Invocation;
use canonball_formats::Artifact;
use canonball_route::Binary;
use itertools::Itertools;
use regex::{Captures, Regex};

use super::{
    materials::{Materials, commented},
    shell::shell_lines,
};

pub(super) fn write(materials: &Materials) -> Option<String> {
    let (steps, commands) = materials.blamed_steps();
    let (last, Artifact::LlvmIr(source)) = (commands.last()?, materials.given(steps.start)?) else {
        return None;
    };
    if commands.iter().any(|command| command.without_spir_conventions)
        || steps.clone().any(|step| materials.respelled(step).is_some())
        || !matches!(last.tool, Binary::Opt | Binary::Llc)
    {
        return None;
    }
    let mut runs = commands
        .iter()
        .enumerate()
        .map(|(at, command)| run_line(command, at, commands.len()))
        .collect_vec();
    runs.push("FileCheck %s --input-file=%t".into());
    let function = &materials.evidence.wording.function(0);
    let mut checks = vec![format!("CHECK: {function}")];
    if materials.finding.witness.is_some() {
        runs.push("not FileCheck %s --input-file=%t --check-prefix=WRONG".into());
        checks.extend(match last.tool {
            Binary::Llc => {
                wrong_assembly(materials.evidence.follow_up.listing.as_deref()?, function)
            }
            _ => wrong_function(materials.given(steps.end)?.text()?, function),
        }?);
    }
    // The runner takes such a word for a directive wherever it stands in a line.
    let is_directive = |line: &str| ["RUN:", "DEFINE:"].iter().any(|word| line.contains(word));
    if checks.iter().chain(&runs).map(String::as_str).chain(source.lines()).any(is_directive) {
        return None;
    }
    Some(
        [
            commented("; RUN:", &runs),
            commented(";", &materials.explanation()),
            commented(";", &checks),
            source.clone(),
        ]
        .join("\n"),
    )
}

fn run_line(command: &Invocation, at: usize, count: usize) -> String {
    let file = |at: usize| match at {
        0 => "%s".to_owned(),
        _ if at == count => "%t".to_owned(),
        _ => format!("%t.{at}"),
    };
    let command = if at + 1 == count { &command.writing_assembly() } else { command };
    let line = shell_lines(&command.on("@input", "@output"), command.tool.file_name()).concat();
    line.replace('%', "%%").replace("@input", &file(at)).replace("@output", &file(at + 1))
}

/// The function, with a variable for each name that the tool may choose otherwise.
fn wrong_function(module: &str, function: &str) -> Option<Vec<String>> {
    static LOCAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"%([\w.]+)").expect("a valid pattern"));
    let header = format!("@{function}(");
    let mut lines = module
        .lines()
        .skip_while(|line| !(line.starts_with("define") && line.contains(&header)))
        .take_while_inclusive(|line| *line != "}");
    let mut named = HashSet::new();
    let mut with_variables = |line: &str| {
        let variable = |local: &Captures| {
            let name = format!("_{}", local[1].replace('.', "_").to_uppercase());
            if named.insert(name.clone()) {
                format!("[[{name}:%[^ ,)]+]]")
            } else {
                format!("[[{name}]]")
            }
        };
        LOCAL.replace_all(line.split(" ; ").next().unwrap_or(line).trim(), variable).into_owned()
    };
    let signature = lines.next()?.rsplit_once(')')?.0;
    let first = format!("WRONG: {}", with_variables(signature));
    let next = |line: &str| {
        if line.is_empty() {
            "WRONG-EMPTY:".into()
        } else {
            format!("WRONG-NEXT: {}", with_variables(line))
        }
    };
    Some([first].into_iter().chain(lines.map(next)).collect())
}

/// With the constants that come before the function's label.
fn wrong_assembly(listing: &str, function: &str) -> Option<Vec<String>> {
    let begin = format!("Begin function {function}");
    let lines = listing
        .lines()
        .skip_while(|line| !line.ends_with(&begin))
        .skip(1)
        .take_while_inclusive(|line| !line.ends_with("End function"));
    let next = |line: &str| match line.split_whitespace().join(" ") {
        _ if line.is_empty() => "WRONG-EMPTY:".to_owned(),
        words if words.is_empty() => "WRONG-NEXT: {{^ *$}}".to_owned(),
        words => format!("WRONG-NEXT{{LITERAL}}: {words}"),
    };
    let checks = [format!("WRONG: {begin}")].into_iter().chain(lines.map(next)).collect_vec();
    (checks.len() > 1).then_some(checks)
}
