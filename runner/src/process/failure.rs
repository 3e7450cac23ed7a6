//! How a tool failed, from its exit status and what it printed.

use std::{os::unix::process::ExitStatusExt, process::ExitStatus, sync::LazyLock};

use canonball_findings::{Ending, Failure, MAX_PRINTED_BYTES};
use itertools::Itertools;
use regex::Regex;

/// A failed assertion or selection is a crash, even where the tool then leaves in good order.
const DEATHS: [&str; 4] = ["Assertion", "UNREACHABLE", "Cannot select", "unable to legalize"];
const PRINTED_LINES: usize = 24;

pub(crate) fn of(status: ExitStatus, log: &str) -> Failure {
    // A wrapper script reports its child's signal as 128 plus the number. ptxas fails with 255.
    let crashed = status.signal().is_some()
        || matches!(status.code(), Some(129..=192))
        || DEATHS.iter().any(|words| log.contains(words));
    ended(if crashed { Ending::Death } else { Ending::Diagnostic }, status, log)
}

pub(crate) fn ended(ending: Ending, status: ExitStatus, log: &str) -> Failure {
    saying(ending, &if log.trim().is_empty() { status.to_string() } else { log.to_owned() })
}

pub(crate) fn saying(ending: Ending, log: &str) -> Failure {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b0x[0-9a-f]{10,12}\b").expect("a valid pattern"));

    // A report is public, and where the tool is installed may tell who ran it.
    static FOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)(^|Program arguments: )/\S*/").expect("a valid pattern"));

    // An address differs from run to run.
    let plain = |line: &str| ADDRESS.replace_all(line, "0x…").replace(char::is_control, " ");
    let lines = log.lines().filter(|line| !line.trim().is_empty()).collect_vec();
    let message: String = plain(&telling_line(&lines)).trim().chars().take(300).collect();
    // Without symbols, the frames of a backtrace say nothing.
    let is_frame = |line: &&&str| line.contains(" 0x0000") || line.contains("Stack dump without");
    let said = lines.iter().filter(|line| !is_frame(line)).take(PRINTED_LINES);
    let mut printed = said.map(|line| plain(line.trim_end())).join("\n");
    printed.truncate(printed.floor_char_boundary(MAX_PRINTED_BYTES));
    Failure {
        printed: (!printed.is_empty() && printed != message)
            .then(|| FOLDER.replace_all(&printed, "$1").into()),
        suspects: suspects(log),
        ..Failure::new(ending, message)
    }
}

/// The functions that a compiler or a linker names.
pub(super) fn suspects(log: &str) -> Vec<String> {
    static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:@|function:? ["'`]?|\.o:\()([\w$][\w.$]*)"#).expect("a valid pattern")
    });
    FUNCTION.captures_iter(log).map(|found| found[1].to_owned()).unique().take(8).collect()
}

fn telling_line(lines: &[&str]) -> String {
    const TELLING: [&str; 5] =
        ["Assertion", "UNREACHABLE", "LLVM ERROR", "undefined reference", "undefined symbol"];
    let mut grave = (0..lines.len()).filter(|&at| !lines[at].to_lowercase().contains("warn"));
    let at = (TELLING.iter().find_map(|word| lines.iter().rposition(|line| line.contains(word))))
        .or_else(|| grave.clone().find(|&at| lines[at].to_lowercase().contains("error")))
        .or_else(|| grave.clone().rfind(|&at| lines[at].contains("Running pass")))
        .or_else(|| grave.next());
    let Some(at) = at else { return lines.join(" ") };
    // What comes before an assertion is the tool's path, and where it was built.
    let line =
        lines[at].find("Assertion").map_or(lines[at], |start| &lines[at][start..]).trim_end();
    match lines.get(at + 1).filter(|_| line.ends_with(':')) {
        Some(rest) => format!("{line} {}", rest.trim()),
        None => line.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use canonball_findings::FailureKind;
    use nix::sys::signal::Signal;

    use super::*;

    const FAILED: i32 = 1 << 8;

    #[test]
    fn a_backtrace_gives_its_message_and_its_function() {
        let log = "LLVM ERROR: unable to legalize instruction: %3:_(s32) = G_FCANONICALIZE (in function: f12)\n\
                   PLEASE submit a bug report\nStack dump:\n2.\tRunning pass 'Legalizer' on function '@f12'\n\
                   0  libLLVM.so.22.1 0x00007f1c2a4f3b1a\n";
        let failure = of(ExitStatus::from_raw(Signal::SIGABRT as i32), log);
        assert_eq!((failure.kind, failure.suspects[0].as_str()), (FailureKind::Crash, "f12"));
        assert!(failure.message.starts_with("LLVM ERROR: unable to legalize"));
        assert!(failure.printed.unwrap().ends_with("Running pass 'Legalizer' on function '@f12'"));
    }

    #[test]
    fn what_a_tool_printed_does_not_say_where_it_is_installed() {
        let log = "/home/me/bin/opt: lib/Value.cpp:7: Assertion `x' failed.\n\
                   0.\tProgram arguments: /home/me/bin/opt -S 0-source.ll\n";
        assert_eq!(
            of(ExitStatus::from_raw(Signal::SIGABRT as i32), log).printed.unwrap(),
            "opt: lib/Value.cpp:7: Assertion `x' failed.\n0. Program arguments: opt -S 0-source.ll"
        );
    }

    #[test]
    fn linkers_name_each_function_that_needs_a_missing_symbol() {
        let lld =
            ">>> referenced by 0-source.ll\n>>>     programs.o:(f32)\n>>>     programs.o:(f40)";
        assert_eq!(suspects(lld), ["f32", "f40"]);
        assert_eq!(suspects("programs.o: in function `f7':\nprograms.o:(.text+0x9)"), ["f7"]);
    }

    #[test]
    fn only_a_plain_diagnostic_is_a_refusal() {
        for (log, kind, message) in [
            (
                "LLVM ERROR: Cannot select: 0x55a5bf93b620: v2f16",
                FailureKind::Crash,
                "LLVM ERROR: Cannot select: 0x…: v2f16",
            ),
            (
                "Unexpected llvm intrinsic:\n llvm.ldexp",
                FailureKind::Refusal,
                "Unexpected llvm intrinsic: llvm.ldexp",
            ),
            ("", FailureKind::Refusal, "exit status: 1"),
        ] {
            let failure = of(ExitStatus::from_raw(FAILED), log);
            assert_eq!((failure.kind, failure.message.as_str()), (kind, message));
        }
    }
}
