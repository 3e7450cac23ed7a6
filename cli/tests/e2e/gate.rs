//! `check` as the gate for a patch: a test's own RUN lines, a baseline, known bugs, and reports for CI.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::{
    files::{Folder, run, verdicts},
    support::{ROOT, all_json_lines, json_lines, string, text},
};

/// LLVM 22 gets the first wrong, and 19 does not. Both get the second wrong, and the third right.
const TEST: &str = r#"; RUN: opt < %s -passes=instcombine -S | FileCheck %s
define double @regressed(double %x) {
  %r = call double @llvm.ldexp.f64.i8(double %x, i8 -1)
  ret double %r
}
define i1 @old(float %v) "denormal-fp-math"="positive-zero" {
  %c = call float @llvm.canonicalize.f32(float %v)
  %r = call i1 @llvm.is.fpclass.f32(float %c, i32 32)
  ret i1 %r
}
define float @right(float %x) {
  %r = fdiv float %x, 2.0
  ret float %r
}
"#;

fn gated(file: &Path, options: &[&str]) -> (Vec<Value>, Value, Option<i32>) {
    let (mut lines, status) = all_json_lines(&mut run("check", file, options));
    let summary = lines.pop().unwrap();
    (lines, summary, status)
}

#[test]
fn a_folder_of_lit_tests_is_checked_on_its_own_run_lines() {
    let folder = Folder::new();
    folder.file("a.ll", TEST);
    let negation = "define float @f(float %x) {\n  %r = fneg float %x\n  ret float %r\n}\n";
    folder.file("b.ll", format!("; RUN: llc -O1 < %s\n; RUN: opt -load=plugin.so %s\n{negation}"));
    let (lines, summary, status) = gated(folder.0.path(), &[]);
    let routes: Vec<_> = lines.iter().map(|line| line["route"].as_str()).collect();
    let instcombine = Some("opt@22.1.8(-passes=instcombine) | model");
    assert_eq!(
        routes,
        [instcombine, instcombine, instcombine, None, Some("llc@22.1.8(-O1) | cpu")]
    );
    assert_eq!(
        summary["verdicts"],
        json!({ "agree": 1, "legal": 1, "miscompile": 2, "unjudged": 1 })
    );
    assert_eq!(
        summary["skipped"],
        json!({ "Its RUN line has -load, which Canonball does not pass on.": 1 })
    );
    assert_eq!((&summary["judged"], &summary["failing"], status), (&json!(4), &json!(2), Some(1)));
}

#[test]
fn only_what_the_baseline_gets_right_fails() {
    let folder = Folder::new();
    let file = folder.file("test.ll", TEST);
    let (lines, summary, status) = gated(&file, &["--baseline=19", "--junit=report.xml"]);
    let in_baseline: Vec<_> = lines.iter().map(|line| &line["in_baseline"]).collect();
    assert_eq!(in_baseline, [false, true, false]);
    assert_eq!(
        (&summary["failing"], &summary["in_baseline"], status),
        (&json!(1), &json!(1), Some(1))
    );

    let report = fs::read_to_string(folder.0.path().join("report.xml")).unwrap();
    let counts = ["<testcase ", "<failure ", "<skipped "].map(|tag| report.matches(tag).count());
    assert_eq!(counts, [3, 1, 1], "{report}");

    let (lines, _, status) = gated(&file, &["--build=19", "--baseline=22"]);
    assert!(string(&lines[0]["route"]).starts_with("opt@19"));
    assert_eq!((verdicts(&lines)[1], status), (("old", "miscompile"), Some(0)));
}

#[test]
fn a_known_bug_is_named_and_does_not_fail() {
    let folder = Folder::new();
    let file = folder.file("test.ll", TEST);
    let known = format!("{ROOT}/bugs/ldexp-to-fmul-unsigned-exponent");
    let (lines, summary, status) = gated(&file, &["--known", &known]);
    assert!(string(&lines[0]["known"][0]).contains("ldexp-to-fmul"), "{lines:#?}");
    assert_eq!((&lines[1]["known"], &summary["known"], status), (&json!([]), &json!(1), Some(1)));

    let output =
        run("check", &file, &["--known", &known, "--function=regressed"]).output().unwrap();
    assert!(text(&output.stdout).contains("[known: ") && output.status.success());
}

#[test]
fn a_disputed_result_fails_only_a_strict_gate() {
    let identity = "define float @f(float %x) \"denormal-fp-math\"=\"preserve-sign\" {\n%r = fmul float %x, 1.0\nret float %r\n}";
    let folder = Folder::new();
    let file = folder.file("identity.ll", identity);
    for (options, expected) in
        [(&[][..], 0), (&["--strict"], 1), (&["--strict", "--baseline=19"], 0)]
    {
        let (lines, status) = json_lines(&mut run("check", &file, options));
        assert_eq!((verdicts(&lines), status), (vec![("f", "disputed")], Some(expected)));
    }
}

#[test]
fn each_kind_of_witness_is_shown() {
    let file = Path::new(ROOT).join("cli/tests/cases/users/sign-on-the-bits.ll");
    let (lines, _) = json_lines(&mut run("check", &file, &[]));
    let witnesses = [&lines[0]].into_iter().chain(lines[0]["other_witnesses"].as_array().unwrap());
    let inputs: Vec<_> = witnesses.map(|witness| string(&witness["input"][0]["meaning"])).collect();
    assert!(matches!(inputs[..], ["negative zero", nan] if nan.contains("NaN")), "{inputs:?}");
}
