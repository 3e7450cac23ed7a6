//! The routes that a lit test names in its `RUN` lines.

use canonball_formats::llvm::guest::Processor;
use canonball_route::{Executor, Route, Step, Tool};
use itertools::Itertools;

/// Words in the flags that only decide what a tool prints, or where.
const ABOUT_OUTPUT: [&str; 12] = [
    "output", "print", "debug", "stats", "remarks", "time", "dump", "filetype", "show", "verbose",
    "syntax", "stop-",
];
/// Words in the flags that run other code, or that give a tool freedom which the IR does not show.
const NOT_TAKEN: [&str; 10] = [
    "load",
    "allow-reordering",
    "unsafe",
    "fp-math",
    "fp-contract",
    "float-shrink",
    "recip",
    "prec-",
    "limit-float",
    "run-pass",
];

/// For each line that runs `opt` or `llc` on the file, its route or why it gives none.
pub(super) fn routes(text: &str) -> Vec<Result<Route, String>> {
    let commands = text.lines().filter_map(|line| {
        Some(
            line.trim_start_matches('\u{feff}')
                .trim_start()
                .strip_prefix(';')?
                .split_once("RUN:")?
                .1
                .trim(),
        )
    });
    let joined =
        commands.map(str::to_owned).coalesce(|first, next| match first.strip_suffix('\\') {
            Some(start) => Ok(format!("{start} {next}")),
            None => Err((first, next)),
        });
    joined
        .filter_map(|line| route(&line).map_err(|why| format!("its RUN line {why}")).transpose())
        .unique()
        .collect()
}

fn route(line: &str) -> Result<Option<Route>, String> {
    let words = shlex::split(&line.replace("<%s", "%s")).ok_or("has an unclosed quote")?;
    let mut stages = Vec::new();
    for command in words.split(|word| word == "|") {
        match command {
            [name, ..] if name == "llvm-as" || name == "llvm-dis" || name == "cat" => {}
            [name, flags @ ..] if let tool @ (Tool::Opt | Tool::Llc) = Tool::named(name) => {
                stages.push(step(tool, flags)?)
            }
            _ => break,
        }
    }
    let Some(last) = stages.last().filter(|_| words.iter().any(|word| word == "%s")) else {
        return Ok(None);
    };
    let is_for_a_cpu = last.tool == Tool::Llc
        && last.triple().is_none_or(|triple| Processor::of(triple).is_some());
    Ok(Some(Route::new(stages, if is_for_a_cpu { Executor::Cpu } else { Executor::Model })))
}

fn step(tool: Tool, words: &[String]) -> Result<Step, String> {
    let (mut step, mut words) = (Step::new(tool, &[]), words.iter().peekable());
    while let Some(word) = words.next() {
        let Some(flag) = word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else {
            continue;
        };
        let value = words.next_if(|next| {
            *next != "%s"
                && !next.starts_with('-')
                && !next.starts_with(['<', '>'])
                && !next.starts_with("2>")
        });
        let (name, text) = (
            flag.split('=').next().unwrap_or(flag),
            ["-", flag].concat() + &value.map(|value| format!("={value}")).unwrap_or_default(),
        );
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        if matches!(name, "" | "S" | "o") || has(&ABOUT_OUTPUT) {
            continue;
        }
        if has(&NOT_TAKEN) || text.contains(['%', '/']) || name.contains("file") {
            return Err(format!("has -{name:.40}, which Canonball does not pass on"));
        }
        step.push_flag(text);
    }
    Ok(step)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Vec<String> {
        routes(text)
            .into_iter()
            .map(|route| route.map_or_else(|why| why, |route| route.to_string()))
            .collect()
    }

    #[test]
    fn each_way_to_write_a_line_gives_its_route() {
        let text = "; RUN: opt < %s -passes=instcombine -S | FileCheck %s\r\n\
                    ; RUN: opt -S -passes instcombine %s -o - 2>&1 | FileCheck %s --check-prefix=A\n\
                    ;RUN: llvm-as <%s | opt -passes='sccp,instcombine<max-iterations=2>' \\\n\
                    ; RUN:   -mtriple x86_64 -debug-only=sccp | llc -O2 | FileCheck %s\n\
                    ; RUN: llc -mtriple=nvptx64 < %s\n\
                    ; RUN: not opt %s -passes=verify\n\
                    ; RUN: alive-tv %s";
        let expected = [
            "opt(-passes=instcombine) | model",
            "opt(-passes=sccp,instcombine<max-iterations=2> -mtriple=x86_64) | llc(-O2) | cpu",
            "llc(-mtriple=nvptx64) | model",
        ];
        assert_eq!(shown(text), expected);
    }

    #[test]
    fn a_file_cannot_have_a_tool_load_code_write_elsewhere_or_loosen_its_rules() {
        for flag in ["-load-pass-plugin=a.so", "-enable-unsafe-fp-math", "-x=/etc/passwd", "-x=%t"]
        {
            let [why] = &shown(&format!("; RUN: opt {flag} %s"))[..] else { panic!("{flag}") };
            assert!(why.ends_with("does not pass on"), "{why}");
        }
        assert_eq!(shown("; RUN: opt -pass-remarks-output=/x -o /y %s"), ["opt | model"]);
    }
}
