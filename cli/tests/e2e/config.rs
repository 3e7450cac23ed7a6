//! `canonball.toml`, the `link` stage, and the cache of what probes found.

use std::{fs, process::Command};

use tempfile::TempDir;

use crate::support::{Campaign, canonball, fuzz, json_lines, string, text, write_script};

const CONFIG: &str = "\u{feff}# Ours\r
[builds]\r
Patched = 'builds/patched'\r
[stages.private]\r
command = \"bin/private --from {input} --to={output}\"\r
input = 'LLVM-IR'\r
output = 'llvm-ir'\r
[routes]\r
nightly = 'private(env:FROM=fsub) | opt@patched(-passes=verify) | model'\r
";

/// Its private compiler turns the operation that `FROM` names into an addition, and counts its runs.
fn project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("canonball.toml"), CONFIG).unwrap();
    write_script(&folder.path().join("builds/patched/bin/opt"), "exec opt-22 \"$@\"");
    let compiler = "[ \"$1\" = --from ] || exit 2\necho >>\"$0.runs\"\nsed \"s/= ${FROM:-none} /= fadd /\" \"$2\" >\"${3#--to=}\"";
    write_script(&folder.path().join("bin/private"), compiler);
    folder
}

#[test]
fn a_private_compiler_needs_only_a_few_lines() {
    let project = project();
    let output = fuzz("Nightly", 300).current_dir(&project).output().unwrap();
    assert!(
        text(&output.stderr)
            .contains("(env:FROM=fsub) | opt@22.1.8+patched(-passes=verify) | model")
    );
    let finding = &Campaign::of(&output).findings[0];
    assert!(string(&finding["summary"]).starts_with("private turns `fsub("), "{finding:#}");
    assert!(string(&finding["route"]).ends_with("(env:FROM=fsub) | model"), "{finding:#}");
    let plain = Campaign::run(
        fuzz("private | model", 300).env("CANONBALL_CONFIG", project.path().join("canonball.toml")),
    );
    assert_eq!((plain.status, plain.count("/verdicts/unchanged")), (Some(0), 300));
}

#[test]
fn what_a_rebuilt_library_has_fixed_is_sent_again() {
    let project = project();
    let (tool, library) =
        (project.path().join("bin/private"), project.path().join("bin/private.so"));
    write_script(&tool, "[ \"$1\" = --from ] || exit 2\n. \"$0.so\"\ncp \"$2\" \"${3#--to=}\"");
    let refusals = |code: &str| {
        fs::write(&library, code).unwrap();
        let mut command = fuzz("private | model", 1);
        let campaign =
            Campaign::run(command.current_dir(&project).env("XDG_CACHE_HOME", project.path()));
        campaign.summary["notes"].as_array().unwrap().len()
    };
    let broken = "grep -q '= frem' \"$2\" && echo 'error: no frem' >&2 && exit 1";
    assert_eq!([broken, broken, "", broken].map(refusals), [1, 1, 0, 1]);
}

#[test]
fn a_mistake_in_the_file_is_named_with_its_line() {
    for (contents, complaint) in [
        (
            "[routes]\nx = 'opt(-O2 | model'",
            "canonball.toml:2: \"opt(-O2 | model\" has an unclosed",
        ),
        ("\n[stage.x]", "canonball.toml:2: unknown field `stage`"),
        ("[stages.opt]", "canonball.toml:1: that is the name of a stage"),
        ("[stages.x]\ncommand = 'x'\ninput = 'wasm'", "canonball.toml:3: a format is llvm-ir"),
        ("[stages.x]\ncommand = 'x {input}'", "canonball.toml:2: a command has both"),
        ("[builds]\nx = 'nowhere'", "the build x should be a prefix"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("canonball.toml"), contents).unwrap();
        let output = canonball(&["fuzz", "--route=model"]).current_dir(&folder).output().unwrap();
        assert!(
            output.status.code() == Some(2) && text(&output.stderr).contains(complaint),
            "{}",
            text(&output.stderr)
        );
    }
}

#[test]
fn a_library_answers_for_the_functions_that_it_defines() {
    let folder = tempfile::tempdir().unwrap();
    let define = |name: &str, body: &str| {
        format!("define float @{name}(float %x) {{\n%r = {body}\nret float %r\n}}\n")
    };
    let library = define("__nv_floorf", "call float @llvm.floor.f32(float %x)")
        + &define("__nv_ceilf", "call float @llvm.round.f32(float %x)");
    let caller = |name| {
        define(name, &format!("call float @__nv_{name}f(float %x)"))
            + &format!("declare float @__nv_{name}f(float)\n")
    };
    fs::write(folder.path().join("library.ll"), library).unwrap();
    fs::write(folder.path().join("user.ll"), caller("floor") + &caller("ceil")).unwrap();
    assert!(
        Command::new("llvm-as-22")
            .arg("library.ll")
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    let (lines, _) = json_lines(
        canonball(&["check", "user.ll", "--route=link(library.bc) | opt(-O2) | cpu"])
            .current_dir(&folder),
    );
    assert!(["agree", "legal"].contains(&string(&lines[0]["verdict"])), "{lines:#?}");
    assert_eq!(
        lines[1]["summary"],
        "link(library.bc) turns `ceil(x)` into `round(x)`, which changes the result"
    );
}
