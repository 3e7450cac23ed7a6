//! Running the binary, and reading what it prints and serves.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Output, Stdio},
    thread,
    time::{Duration, Instant},
};

use canonball_formats::expresses;
use canonball_fuzzer::sample;
use canonball_ir::InstructionSet;
use canonball_ir::Program;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;

pub(crate) const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
pub(crate) const NEWER_TOOLS: &str = "CANONBALL_TEST_NEWER_TOOLS";

/// Only there to end a test that has gone wrong.
const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) fn round_trip(lowering: &str) -> String {
    format!(
        "lower({lowering}) | llc(-O0 -mtriple=spirv64-unknown-unknown) | llvm-spirv(-r) | opt(-passes=instsimplify) | cpu"
    )
}

/// `./x gpu-test` names the one that it carries.
pub(crate) fn binary() -> PathBuf {
    std::env::var_os("CANONBALL_TEST_BINARY")
        .map_or(env!("CARGO_BIN_EXE_canonball").into(), PathBuf::from)
}

/// Each run of the tests probes the tools afresh.
pub(crate) fn canonball(arguments: &[&str]) -> Command {
    let mut command = Command::new(binary());
    let home = binary().with_file_name(format!("test-cache/{}", std::process::id()));
    command.args(arguments).env("XDG_CACHE_HOME", &home).env("XDG_DATA_HOME", &home);
    command
        .env_remove("DATABASE_URL")
        .env_remove("CANONBALL_TOOLCHAINS")
        .env_remove("CANONBALL_TOKEN")
        .env_remove("CANONBALL_CONFIG");
    command
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

pub(crate) fn write_script(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{body}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// A filed script, run from somewhere else with nothing in its environment but the system's tools.
pub(crate) fn reproduce(folder: &Path, variables: &[(&str, &Path)]) -> Output {
    let mut script = Command::new(folder.join("reproduce.sh"));
    script.env_clear().env("PATH", "/usr/bin:/bin").envs(variables.iter().copied());
    script.current_dir("/").output().unwrap()
}

pub(crate) struct Campaign {
    pub(crate) status: Option<i32>,
    pub(crate) findings: Vec<Value>,
    pub(crate) summary: Value,
}

/// No test may depend on which seed it is. `CANONBALL_TEST_SEED` tries another.
pub(crate) fn seed() -> String {
    format!("--seed={}", std::env::var("CANONBALL_TEST_SEED").as_deref().unwrap_or("1"))
}

/// The option that makes a campaign start with the functions of a file in `fixtures/seeds`.
pub(crate) fn starting_with(file: &str) -> String {
    format!("--seed-corpus={ROOT}/cli/tests/fixtures/seeds/{file}")
}

/// One job and a fixed seed, so that a test sees the same programs every time.
pub(crate) fn fuzz(route: &str, programs: usize) -> Command {
    canonball(&[
        "fuzz",
        "--json",
        "--jobs=1",
        &seed(),
        "--route",
        route,
        &format!("--programs={programs}"),
    ])
}

impl Campaign {
    pub(crate) fn run(command: &mut Command) -> Self {
        Self::of(&command.output().unwrap())
    }

    pub(crate) fn of(output: &Output) -> Self {
        let lines = text(&output.stdout);
        let mut findings: Vec<Value> =
            lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let summary = findings.pop().unwrap_or_else(|| panic!("{}", text(&output.stderr)));
        assert_eq!(summary["type"], "summary");
        assert!(findings.iter().all(|finding| finding["type"] == "finding"));
        Self { status: output.status.code(), findings, summary }
    }

    /// The programs that ran and gave nothing forbidden.
    pub(crate) fn permitted(&self) -> u64 {
        ["unchanged", "agree", "legal", "disputed", "unjudged"]
            .iter()
            .map(|verdict| self.count(&format!("/verdicts/{verdict}")))
            .sum()
    }

    pub(crate) fn count(&self, pointer: &str) -> u64 {
        self.summary.pointer(pointer).and_then(Value::as_u64).unwrap_or(0)
    }
}

pub(crate) fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        match attempt() {
            Some(found) => return found,
            None => assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}"),
        }
        thread::sleep(Duration::from_millis(50));
    }
}

/// A running server, by its URL, with the token that it is read with.
pub(crate) struct Site(pub(crate) String, pub(crate) Option<String>);

impl Site {
    pub(crate) const fn at(url: String) -> Self {
        Self(url, None)
    }

    fn agent() -> ureq::Agent {
        ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .build()
            .into()
    }

    pub(crate) fn call(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> ureq::http::Response<String> {
        let request =
            ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.0));
        let json = [("content-type", "application/json")]
            .into_iter()
            .filter(|json| headers.iter().all(|header| header.0 != json.0));
        let request = headers
            .iter()
            .copied()
            .chain(json)
            .fold(request, |request, (name, value)| request.header(name, value));
        Self::agent()
            .run(request.body(body).unwrap())
            .unwrap()
            .map(|mut body| body.read_to_string().unwrap())
    }

    pub(crate) fn get(&self, path: &str) -> (u16, String) {
        let bearer = self.1.as_ref().map(|token| format!("Bearer {token}"));
        let header = bearer.as_deref().map(|bearer| ("authorization", bearer));
        let response = self.call("GET", path, header.as_slice(), &[]);
        (response.status().as_u16(), response.into_body())
    }

    pub(crate) fn post(&self, path: &str, token: &str, body: &str) -> (u16, String) {
        let response = self.call(
            "POST",
            path,
            &[("authorization", &format!("Bearer {token}"))],
            body.as_bytes(),
        );
        (response.status().as_u16(), response.into_body())
    }

    pub(crate) fn json(&self, path: &str) -> Value {
        let (status, body) = self.get(path);
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }

    pub(crate) fn findings(&self, query: &str) -> Vec<Value> {
        self.json(&format!("/api/v1/findings?{query}"))["findings"].as_array().unwrap().clone()
    }
}

/// `canonball up`, which is stopped even if the test fails.
pub(crate) struct Up {
    process: Child,
    pub(crate) site: Site,
}

impl Up {
    pub(crate) fn command(data: &Path) -> Command {
        let mut command = canonball(&["up", "--listen=127.0.0.1:0", "--data"]);
        command.arg(data);
        command
    }

    pub(crate) fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let link = lines.find(|line| line.as_ref().unwrap().starts_with("Sign in:"));
        let link = link.expect("it prints its link").unwrap();
        let (url, token) =
            link.split_whitespace().last().unwrap().split_once("/sign-in?token=").unwrap();
        Self { process, site: Site(url.to_owned(), Some(token.to_owned())) }
    }

    pub(crate) fn status(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().unwrap()
    }

    pub(crate) fn end(&mut self, signal: Signal) -> ExitStatus {
        if self.process.try_wait().unwrap().is_none() {
            kill(Pid::from_raw(self.process.id() as i32), signal).unwrap();
        }
        self.process.wait().unwrap()
    }
}

impl Drop for Up {
    fn drop(&mut self) {
        self.end(Signal::SIGTERM);
    }
}

/// The folder of prefixes that `./x test-newer` fills.
pub(crate) fn newer_tools() -> PathBuf {
    std::env::var_os(NEWER_TOOLS).expect("run this test with ./x test-newer").into()
}

pub(crate) fn newer_tool(name: &str) -> PathBuf {
    let prefixes = fs::read_dir(newer_tools()).unwrap();
    let paths = prefixes.map(|prefix| prefix.unwrap().path().join("bin").join(name));
    paths.filter(|path| path.exists()).max().unwrap_or_else(|| panic!("{name} is missing"))
}

/// Straight to the terminal, since the test harness hides what a passing test prints.
pub(crate) fn announce(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

/// The JSON Lines that a command prints, without the summary of `check`, and its exit status.
pub(crate) fn json_lines(command: &mut Command) -> (Vec<Value>, Option<i32>) {
    let (mut lines, status) = all_json_lines(command);
    lines.pop_if(|last| last["type"] == "summary" && last["judged"].is_u64());
    (lines, status)
}

pub(crate) fn all_json_lines(command: &mut Command) -> (Vec<Value>, Option<i32>) {
    let output = command.arg("--json").output().unwrap();
    let lines: Vec<Value> =
        text(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!lines.is_empty(), "{}", text(&output.stderr));
    (lines, output.status.code())
}

/// Generated programs that the language can say, the same each time.
pub(crate) fn programs(language: InstructionSet, count: usize) -> Vec<Program> {
    sample(language, 22)
        .take(count)
        .filter(|program| expresses(program, language.dialect()))
        .collect()
}

pub(crate) fn without_drivers(command: &mut Command) -> &mut Command {
    command.envs(
        ["VK_ICD_FILENAMES", "OCL_ICD_VENDORS", "CUDA_VISIBLE_DEVICES"]
            .map(|name| (name, "/nowhere")),
    )
}
