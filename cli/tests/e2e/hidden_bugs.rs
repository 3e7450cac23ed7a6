//! Canonball does not say "fine" of what is wrong, or of what it has not tested.

use std::path::Path;

use crate::{
    files::{Folder, run, verdicts},
    support::{Campaign, fuzz, json_lines, reproduce, string, text},
};

const CRASHES_LLC_22: &str = "define <2 x i1> @f(<2 x float> %x) {
  %c = call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %x)
  %r = fcmp ogt <2 x float> %x, %c
  ret <2 x i1> %r
}
declare <2 x float> @llvm.canonicalize.v2f32(<2 x float>)";

/// A line of a planted `opt`, which finds its input.
const INPUT: &str = "for argument; do case $argument in 0-*.ll) input=$argument;; esac; done\n";

fn function(attributes: &str, body: &str) -> String {
    format!("define float @f(float %x) {attributes} {{\n{body}\nret float %r\n}}\n")
}

#[test]
fn a_tool_that_dies_on_valid_input_has_crashed_and_its_diagnosis_is_kept() {
    let folder = Folder::new();
    let file = folder.file("f.ll", CRASHES_LLC_22);
    let (lines, status) = json_lines(&mut run("check", &file, &["--route=llc@22(-O2) | cpu"]));
    assert_eq!((verdicts(&lines), status), (vec![("f", "crash")], Some(1)));
    let diagnosis = string(&lines[0]["diagnosis"]);
    assert!(diagnosis.contains("Stack dump") && diagnosis.contains("Instruction Selection"));
}

#[test]
fn what_the_baseline_accepts_and_a_patch_does_not_is_a_regression() {
    for (failure, verdict) in [
        ("echo 'opt: Calls.cpp:7: Assertion `Sign` failed.' >&2; kill -ABRT $$", "crash"),
        ("echo 'error: no copysign here' >&2; exit 1", "unsupported"),
    ] {
        let folder = Folder::new();
        let script = format!(
            "{INPUT}grep -qs 'call .*@llvm.copysign' \"$input\" && {{ {failure}; }}\nexec opt-22 \"$@\""
        );
        folder.build("patched", "opt", None, &script);
        let mut command = fuzz("opt@patched(-passes=instsimplify) | model", 500);
        let campaign =
            Campaign::run(command.args(["--baseline=22", "--out=out"]).current_dir(&folder.0));
        let [finding] = &campaign.findings[..] else { panic!("{:#?}", campaign.findings) };
        assert_eq!((string(&finding["verdict"]), campaign.status), (verdict, Some(1)));
        assert!(string(&finding["summary"]).contains("copysign"), "{finding:#}");

        let reproducer = folder.0.path().join(string(&finding["reproducer"]));
        let status = |opt: &Path| reproduce(&reproducer, &[("OPT", opt)]).status.code();
        assert_eq!(status(&folder.0.path().join("patched/bin/opt")), Some(1));
        assert_eq!(status(Path::new("opt-22")), Some(0));
    }
}

#[test]
fn what_no_tool_changed_is_unchanged_with_the_likely_cause() {
    let folder = Folder::new();
    let nvvm =
        "define float @f(i32 %n) {\n%r = call float @llvm.nvvm.i2f.rz(i32 %n)\nret float %r\n}
        declare float @llvm.nvvm.i2f.rz(i32)";
    let optnone = function("noinline optnone", "%r = fmul float %x, 1.0");
    for (source, cause) in [(nvvm, "-mtriple=nvptx64"), (&optnone, "optnone")] {
        let file = folder.file("f.ll", source);
        let check = || run("check", &file, &["--route=opt@19(-passes=instcombine) | model"]);
        assert_eq!(verdicts(&json_lines(&mut check()).0), [("f", "unchanged")]);
        let warning = text(&check().output().unwrap().stderr);
        assert!(warning.starts_with("Nothing was tested") && warning.contains(cause), "{warning}");
    }
}

#[test]
fn each_function_that_is_named_must_be_there() {
    let folder = Folder::new();
    let file = folder.file("f.ll", function("", "%r = fneg float %x"));
    for verb in ["check", "reduce"] {
        let options = ["--route=opt(-O2) | cpu", "--function=f", "--function=typo"];
        let output = run(verb, &file, &options).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output.stderr).contains("no function is called typo"));
    }
}

#[test]
fn a_device_route_gets_the_users_own_text() {
    let folder = Folder::new();
    // For ESSL, Debian's spirv-cross writes `sum *= b + c`. The variable is what brings that about.
    let shader = "#version 450
        layout(binding = 0) buffer Data { float values[]; };
        float step_on(float a, float b, float c) { float sum = a; sum = fma(sum, b, c); return sum; }
        void main() { values[3] = step_on(values[0], values[1], values[2]); }";
    let file = folder.made("s.spv", "glslangValidator", &["-V"], &folder.file("s.comp", shader));
    let route = "--route=spirv-cross(--es --version 310) | glslang | vulkan(device=llvmpipe)";
    let (lines, _) =
        json_lines(&mut run("check", &file, &[route, "--function=step_on", "--input=3,4,5"]));
    assert_eq!(verdicts(&lines), [("step_on", "miscompile")]);
    assert_eq!(lines[0]["observed"]["bits"], format!("{:#x}", 27f32.to_bits()));

    let (lines, status) = json_lines(&mut run("reduce", &file, &[route, "--function=step_on"]));
    assert_eq!((string(&lines[0]["verdict"]), status), ("miscompile", Some(1)));
}

#[test]
fn a_bug_that_does_not_need_essl_loses_all_its_flags() {
    let text = "define i1 @f(float %x, float %y) { %r = fcmp one float %x, %y ret i1 %r }";
    let route =
        "--route=emit | spirv-cross(--es --version 310) | glslang | vulkan(device=llvmpipe)";
    let (lines, _) = json_lines(&mut run("reduce", &Folder::new().file("one.ll", text), &[route]));
    assert!(string(&lines[0]["signature"]).starts_with("spirv-cross or glslang:"), "{lines:#?}");
}

#[test]
fn reduce_drops_the_flags_that_a_crash_only_repeats_in_its_message() {
    let text = "define <2 x half> @f(<2 x half> %x) {
  %r = call nnan nsz <2 x half> @llvm.canonicalize.v2f16(<2 x half> %x)
  ret <2 x half> %r
}";
    let (folder, route) = (Folder::new(), "--route=llc@22(-mtriple=nvptx64-nvidia-cuda) | model");
    let (lines, _) = json_lines(&mut run("reduce", &folder.file("f.ll", text), &[route]));
    let signature = string(&lines[0]["signature"]);
    assert!(signature.ends_with("= fcanonicalize Nx…) [vectors, half]"), "{signature}");
}

#[test]
fn reduce_keeps_the_attribute_that_a_fault_needs() {
    let folder = Folder::new();
    let script = format!(
        "{INPUT}grep -qs minsize \"$input\" && sed -i 's/= fsub/= fadd/' \"$input\"\nexec opt-22 \"$@\""
    );
    folder.build("patched", "opt", None, &script);
    let body = "%a = fmul float %x, %x\n%b = fsub float %a, %x\n%r = fneg float %b";
    let file = folder.file("f.ll", function("cold minsize nounwind", body));
    let options = ["--route=opt@patched(-passes=verify) | model", "--out=out"];
    let (lines, status) = json_lines(&mut run("reduce", &file, &options));
    assert_eq!((&lines[0]["instructions"], status), (&1.into(), Some(1)), "{lines:#?}");
    let reduced = string(&lines[0]["text"]);
    assert!(reduced.contains("minsize") && !reduced.contains("cold"), "{reduced}");
    let (reproducer, opt) =
        (string(&lines[0]["reproducer"]), folder.0.path().join("patched/bin/opt"));
    let reproducer = folder.0.path().join(reproducer);
    assert_eq!(reproduce(&reproducer, &[("OPT", &opt)]).status.code(), Some(1));
    assert_eq!(
        run("retest", &reproducer, &[]).current_dir(&folder.0).status().unwrap().code(),
        Some(1)
    );
}

#[test]
fn wrong_bits_after_a_step_that_cannot_be_read_are_blamed_on_the_span() {
    let folder = Folder::new();
    let library = "define float @__nv_floorf(float %x) {
          %place = alloca float
          store volatile float %x, ptr %place
          call void asm sideeffect \"\", \"\"()
          %r = load volatile float, ptr %place
          ret float %r
        }";
    folder.made("library.bc", "llvm-as-22", &[], &folder.file("library.ll", library));
    let caller = function("", "%r = call float @__nv_floorf(float %x)")
        + "declare float @__nv_floorf(float)";
    let options = ["--route=link(library.bc) | opt(-O2) | cpu", "--input=1.5"];
    let (lines, status) = json_lines(&mut run("check", &folder.file("f.ll", caller), &options));
    assert_eq!((verdicts(&lines), status), (vec![("f", "miscompile")], Some(1)));
    let blame = string(&lines[0]["blame"]);
    assert!(blame.starts_with("link@") && blame.ends_with(" or cpu"), "{blame}");
}

#[test]
fn however_many_unlike_divergences_one_turn_has_all_are_reduced() {
    // Each kind of operation that it replaces by a constant is another bug, and all break the same rule.
    let edit = r"s/^( *%[a-z0-9]+) = (f[a-z]+|call)( [a-z]+)* (half|float|double) .*/\1 = fadd \4 2.0, 1.0/";
    let folder = Folder::new();
    let script =
        format!("{INPUT}[ \"$input\" ] && sed -i -E '{edit}' \"$input\"\nexec opt-22 \"$@\"");
    folder.build("patched", "opt", None, &script);
    let campaign =
        Campaign::run(fuzz("opt@patched(-passes=verify) | model", 256).current_dir(&folder.0));
    assert!(campaign.findings.len() > 12, "{}", campaign.summary);
}
