//! Known bugs, and known surprises that are no bugs, on each version that they name.
//! `cases/README.md` says what the headers mean.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use canonball_oracle::Verdict;
use serde_json::Value;

use crate::support::{NEWER_TOOLS, ROOT, announce, canonball, json_lines, string};

/// What `./x test` installs. `./x test-newer` installs the rest.
const DEBIAN: [(&str, &[&str]); 7] = [
    ("opt", &["14", "15", "16", "19", "22"]),
    ("llc", &["14", "15", "16", "19", "22"]),
    ("llvm-spirv", &["14", "15"]),
    ("spirv-opt", &["2023.1"]),
    ("glslang", &["12.0.0"]),
    ("vulkan", &["22.3.6"]),
    ("radv", &["22.3.6"]),
];

struct Case {
    path: PathBuf,
    headers: HashMap<String, String>,
}

fn cases() -> Vec<Case> {
    let folder = |name| fs::read_dir(Path::new(ROOT).join("cli/tests").join(name)).unwrap();
    let paths = ["cases", "cases/amd", "cases/reach"]
        .into_iter()
        .flat_map(folder)
        .map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension != "md"));
    let case = |path| {
        let text = fs::read_to_string(&path).unwrap();
        let headers = text.lines().map_while(|line| line.strip_prefix("; ")?.split_once(": "));
        Case {
            headers: headers.map(|(key, value)| (key.to_owned(), value.to_owned())).collect(),
            path,
        }
    };
    let mut cases: Vec<_> = paths.map(case).collect();
    cases.sort_by(|a, b| a.path.cmp(&b.path));
    assert!(cases.len() >= 62);
    cases
}

fn command(arguments: &[&str]) -> Command {
    let mut command = canonball(arguments);
    command.envs(std::env::var_os(NEWER_TOOLS).map(|folder| ("CANONBALL_TOOLCHAINS", folder)));
    command
}

/// A version that this run should have and lacks fails the test in `check`.
fn is_tested(tool: &str, version: &str) -> bool {
    std::env::var_os(NEWER_TOOLS).is_some()
        || DEBIAN.iter().any(|known| known.0 == tool && known.1.contains(&version))
}

impl Case {
    /// Debian's assembler is older than the extension.
    fn can_be_assembled(&self) -> bool {
        !fs::read_to_string(&self.path).unwrap().contains("FloatControls2")
            || std::env::var_os(NEWER_TOOLS).is_some()
    }

    /// Its route on each version that the header lists and this run has.
    fn routes(&self, header: &str) -> Vec<String> {
        let route = &self.headers["route"];
        let tool = route.split("@V").next().unwrap().rsplit(' ').next().unwrap();
        let versions = self.headers[header]
            .split(", ")
            .filter(|&version| version != "none" && is_tested(tool, version));
        // The cases were seen on lavapipe, and where they name no version, any one will do.
        let on_lavapipe = |route: String| match route.ends_with("vulkan") {
            true => route + "@22.3.6(device=llvmpipe)",
            false => route,
        };
        versions.map(|version| on_lavapipe(route.replace("@V", &format!("@{version}")))).collect()
    }

    fn verdict(&self) -> Verdict {
        self.headers["verdict"].parse().unwrap()
    }
}

/// Each case that `check` ran on the versions under that `header`, with a line for each version and the exit status.
fn checked(header: &str, gives_input: bool) -> Vec<(Case, Vec<Value>, Option<i32>)> {
    let mut all = Vec::new();
    for case in cases().into_iter().filter(Case::can_be_assembled) {
        let routes = case.routes(header);
        if routes.is_empty() {
            continue;
        }
        let mut check = command(&["check", case.path.to_str().unwrap()]);
        check.args(routes.iter().flat_map(|route| ["--route", route]));
        check.args(gives_input.then(|| format!("--input={}", case.headers["input"])));
        let (lines, status) = json_lines(&mut check);
        assert_eq!(lines.len(), routes.len(), "{lines:#?}");
        if lines.iter().any(|line| line["rule"] == "An instruction that this processor lacks.") {
            announce(&format!(
                "SKIPPED: {:?} needs a feature that this processor lacks",
                case.path
            ));
        } else {
            all.push((case, lines, status));
        }
    }
    assert!(all.len() >= 15, "only {} cases ran", all.len());
    all
}

#[test]
fn each_case_gets_its_verdict_and_its_bits() {
    for (case, lines, status) in checked("seen-in", true) {
        if let Some(reason) = case.headers.get("varies").filter(|_| lines[0]["verdict"] == "agree")
        {
            announce(&format!("SKIPPED: only the search tests {:?}: {reason}", case.path));
            continue;
        }
        for line in lines {
            assert_eq!(line["verdict"], case.headers["verdict"], "{line:#}");
            // The model has executions of its own for IR, in which a NaN or poison may be another.
            if !case.headers["route"].ends_with("model")
                || case.path.parent().unwrap().ends_with("amd")
            {
                assert_eq!(line["observed"]["bits"], case.headers["observed"], "{line:#}");
            }
        }
        assert_eq!(status, Some(case.verdict().is_fileable().into()));
    }
}

#[test]
fn nothing_is_flagged_on_a_version_without_the_fault() {
    for line in checked("not-in", true).into_iter().flat_map(|(_, lines, _)| lines) {
        assert!(["unchanged", "agree", "legal"].contains(&string(&line["verdict"])), "{line:#}");
    }
}

#[test]
#[ignore = "searches for the input of every case; ./x test-long"]
fn a_search_finds_each_bug_and_flags_nothing_legal() {
    for (case, lines, _) in checked("seen-in", false) {
        for line in lines {
            let verdict: Verdict = string(&line["verdict"]).parse().unwrap();
            assert!(
                if case.verdict().is_fileable() {
                    verdict == case.verdict()
                } else {
                    !verdict.is_fileable()
                },
                "{line:#}"
            );
        }
    }
}

/// This needs no tool, and so covers the versions that are not installed. A stage is to blame for a lost guarantee;
/// the bits alone are simply forbidden.
#[test]
fn eval_judges_the_bits_that_each_case_observed() {
    for case in cases().into_iter().filter(Case::can_be_assembled) {
        let [input, observed] = ["input", "observed"].map(|header| case.headers[header].as_str());
        let (lines, status) = json_lines(&mut command(&[
            "eval",
            case.path.to_str().unwrap(),
            "--input",
            input,
            "--observed",
            observed,
        ]));
        let expected = match case.headers.get("without-route") {
            Some(verdict) => verdict.parse().unwrap(),
            None if case.verdict().is_fileable() => Verdict::Miscompile,
            None => case.verdict(),
        };
        assert_eq!(
            lines.iter().map(|line| string(&line["verdict"])).collect::<Vec<_>>(),
            [expected.to_string()],
            "{lines:#?}"
        );
        assert_eq!(status, Some(expected.is_fileable().into()));
    }
}
