//! `check` and `reduce` on source files, and on functions with loops, memory, calls and rounding modes.

use std::{fs, path::Path, process::Command};

use itertools::Itertools;

use crate::{
    files::{Folder, run, verdicts},
    support::{Campaign, ROOT, json_lines, newer_tools, reproduce, string, text, write_script},
};

fn case(name: &str) -> std::path::PathBuf {
    Path::new(ROOT).join("cli/tests/cases").join(name)
}

#[test]
fn source_files_are_compiled_and_judged_on_their_usual_routes() {
    for (name, route, count, unread) in [
        ("app.c", "opt(-O2) | llc(-O2) | cpu", 16, &["cdiv"][..]),
        ("k.cl", "opt(-O2) | model", 7, &[]),
        ("helpers.comp", "spirv-opt(-O) | model", 10, &[]),
    ] {
        let file = case("users").join(name);
        let output = run("check", &file, &["--json", "--samples=512"]).output().unwrap();
        assert!(text(&output.stderr).contains(route) && output.status.success(), "{output:?}");
        let lines = text(&output.stdout);
        let lines =
            lines.lines().map(|line| serde_json::from_str(line).unwrap()).take(count).collect_vec();
        let skipped = verdicts(&lines).into_iter().filter(|(_, verdict)| *verdict == "unjudged");
        assert_eq!(skipped.map(|(function, _)| function).collect_vec(), unread);

        let source = fs::read_to_string(&file).unwrap();
        for line in &lines {
            let named = source.lines().nth(line["line"].as_u64().unwrap() as usize - 1).unwrap();
            assert!(named.contains(&format!("{}(", string(&line["function"]))), "{line:#}");
        }
    }
}

#[test]
fn a_fault_in_a_source_file_is_shown_in_its_lines() {
    let folder = Folder::new();
    folder.build(
        "unsigned",
        "opt",
        None,
        "for last; do :; done\nopt-22 \"$@\" && sed -i s/fsub/fadd/ \"$last\"",
    );
    let source = "#include <math.h>\nfloat gap(float a, float b) {\n    float d = a - SCALE * b;\n    return fabsf(d);\n}\n";
    let file = folder.file("gap.c", source);
    let options = ["--route=opt@unsigned(-O2) | model", "--front-end-flag=-ffp-contract=off"];
    let output = run("check", &file, &options).output().unwrap();
    assert!(
        text(&output.stderr).contains("SCALE") && output.status.code() == Some(2),
        "{output:?}"
    );

    let output = run("check", &file, &options).arg("--front-end-flag=-DSCALE=3").output().unwrap();
    let shown = text(&output.stdout);
    assert!(
        shown.contains("gap.c:2: @gap: miscompile")
            && shown.contains("3: float d = a - SCALE * b;"),
        "{shown}"
    );
}

#[test]
#[ignore = "needs naga; ./x test-newer"]
fn wgsl_is_judged_with_newer_tools() {
    let source = "@group(0) @binding(0) var<storage, read_write> data: array<f32>;
        fn twice(x: f32) -> f32 { return x + x; }
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] = twice(data[id.x]); }";
    let folder = Folder::new();
    let mut check = run("check", &folder.file("twice.wgsl", source), &[]);
    let (lines, status) = json_lines(check.env("CANONBALL_TOOLCHAINS", newer_tools()));
    assert!(
        lines.len() == 2 && lines.iter().all(|line| line["verdict"] != "unjudged"),
        "{lines:#?}"
    );
    assert_eq!(status, Some(0));
}

/// Each function, and the edits that make it wrong. As its own `@tgt`, it is right.
const REWRITES: [(&str, &[[&str; 2]]); 7] = [
    (
        "define float @src(ptr %a, i32 %n) {
         entry: br label %loop
         loop:
           %i = phi i32 [ 0, %entry ], [ %next, %loop ]
           %sum = phi float [ -0.0, %entry ], [ %more, %loop ]
           %cell = getelementptr float, ptr %a, i32 %i
           %x = load float, ptr %cell
           %more = fadd float %sum, %x
           %next = add i32 %i, 1
           %goes = icmp slt i32 %next, %n
           br i1 %goes, label %loop, label %exit
         exit: ret float %more }",
        &[["-0.0", "0.0"], ["slt", "sle"]],
    ),
    (
        "define void @src(ptr %p, ptr %q, half %x) {
           %n = fneg half %x
           store half %n, ptr %p
           %second = getelementptr half, ptr %q, i64 1
           store half %x, ptr %second
           ret void }",
        &[["fneg half", "fsub half 0.0,"], ["i64 1", "i64 0"]],
    ),
    (
        "define float @src(ptr %p, ptr %q) {
           %x = load float, ptr %p
           %old = atomicrmw fadd ptr %q, float %x monotonic
           ret float %old }",
        &[["fadd", "fsub"], ["ret float", "store float 0.0, ptr %p\nret float"]],
    ),
    (
        "define void @src(ptr %p, <vscale x 2 x float> %x, <vscale x 2 x i1> %m) {
           call void @llvm.masked.store.nxv2f32.p0(<vscale x 2 x float> %x, ptr %p, <vscale x 2 x i1> %m)
           ret void }",
        &[["%p, <vscale x 2 x i1> %m", "%p, <vscale x 2 x i1> splat (i1 true)"]],
    ),
    (
        "define i1 @src() {
           %x = call float @gen()
           %y = call float @gen()
           %d = fsub float %x, %y
           call void (...) @use(float %d)
           store volatile float %y, ptr undef
           ret i1 true }",
        &[["%x, %y", "%y, %x"], ["float %y, ptr", "float %x, ptr"], ["ret i1", "call void (...) @use(float %d)\nret i1"]],
    ),
    (
        "define bfloat @src(bfloat %x) {
           %r = fmul bfloat %x, bitcast (i16 16448 to bfloat)
           ret bfloat %r }",
        &[["16448", "16449"]],
    ),
    (
        "define float @src(float %x) {
           %r = call float @powf(float %x, float 0.5)
           ret float %r }",
        &[["@powf(float %x, float 0.5)", "@llvm.sqrt.f32(float %x)"], ["0.5", "0.5009765625"]],
    ),
];

#[test]
fn each_result_of_a_function_is_compared() {
    let (mut text, mut expected) =
        (String::from("declare float @gen()\ndeclare void @use(...)\n"), Vec::new());
    for (source, edits) in REWRITES {
        for [old, new] in [["", ""]].iter().chain(edits) {
            let named = |name: &str| format!("@{name}{}", expected.len());
            let target = source.replace(old, new).replace("@src", &named("tgt"));
            text += &format!("{}\n{target}\n", source.replace("@src", &named("src")));
            expected.push(!old.is_empty());
        }
    }
    let (lines, _) =
        json_lines(&mut run("check", &Folder::new().file("pairs.ll", text), &["--samples=2048"]));
    let is_wrong = verdicts(&lines).into_iter().map(|(function, verdict)| {
        assert_ne!(verdict, "unjudged", "{function}");
        verdict == "miscompile"
    });
    assert_eq!(is_wrong.collect_vec(), expected);
}

#[test]
fn a_source_file_is_compiled_by_a_clang_that_the_route_can_read() {
    let folder = Folder::new();
    let source = "void use(float); float table[4];
        typedef struct { float x, y, z; } point;
        float height(point p, int i) { table[i & 3] = p.x / 2; use(p.y); return p.z; }";
    let file = folder.file("point.c", source);
    let (lines, _) =
        json_lines(&mut run("check", &file, &["--route=opt(-O2) | model", "--samples=256"]));
    assert_eq!(verdicts(&lines), [("height", "legal")]);

    folder.build("ancient", "opt", Some("3.9.1"), "exit 1");
    let output = run("check", &file, &["--route=opt@ancient(-O2) | model"]).output().unwrap();
    assert!(text(&output.stderr).contains("LLVM 3 cannot read what clang"), "{output:?}");
}

#[test]
fn an_input_beyond_the_limits_is_not_judged_and_the_others_are() {
    let folder = Folder::new();
    let file = folder.file(
        "power.c",
        "float power(float x, int n) { float p = 1; while (n--) p *= x; return p; }\n",
    );
    for (input, verdict) in [("2.0,10", "agree"), ("2.0,100", "unjudged")] {
        let (lines, _) = json_lines(&mut run("check", &file, &["--input", input]));
        assert_eq!(verdicts(&lines), [("power", verdict)]);
    }
    let (lines, status) = json_lines(&mut run("check", &file, &["--samples=256"]));
    assert!(
        lines[0]["bounded"] == true
            && lines[0]["evaluations"].as_u64() > Some(100)
            && status == Some(0)
    );
}

#[test]
fn a_fault_of_a_loop_pass_is_reduced_to_a_loop_and_reproduced() {
    let buried = fs::read_to_string(case("reach/indvars-float-counter.ll")).unwrap();
    let buried = buried.replace("@f()", "@f(ptr %p, float %scale)").replace(
        "  %more =",
        "  %s = fmul float %scale, %scale\n  store float %s, ptr %p\n  %more =",
    );
    let folder = Folder::new();
    let options = ["--json", "--route=opt@19(-passes=instsimplify,indvars) | cpu", "--out=found"];
    let reduced = Campaign::run(&mut run("reduce", &folder.file("loop.ll", buried), &options));
    let [finding] = &reduced.findings[..] else { panic!("{:#?}", reduced.findings) };
    assert_eq!(finding["signature"], "opt/indvars: fadd fcmp -> breaks value [a loop]");
    assert_eq!(finding["title"], "indvars: a loop of `fadd, fcmp olt` gives 8 instead of 6");
    assert!(string(&finding["program"]).starts_with("define i32 @f0() {"), "{finding:#}");

    let reproducer = folder.0.path().join(string(&finding["reproducer"]));
    assert_eq!(reproduce(&reproducer, &[]).status.code(), Some(1));
    assert_eq!(reproduce(&reproducer, &[("OPT", Path::new("opt-22"))]).status.code(), Some(0));
}

#[test]
fn each_processor_rounds_in_the_routes_mode_and_computes_on_bfloat() {
    let third = "define float @third(float %x) strictfp {
        %r = call float @llvm.experimental.constrained.fdiv.f32(float %x, float 3.0, metadata !\"round.dynamic\", metadata !\"fpexcept.ignore\") strictfp
        ret float %r }
        define bfloat @narrow(float %x) { %r = fptrunc float %x to bfloat ret bfloat %r }
        define bfloat @narrower(double %x) { %r = fptrunc double %x to bfloat ret bfloat %r }";
    let folder = Folder::new();
    let file = folder.file("modes.ll", third);
    for triple in ["x86_64-linux-gnu", "aarch64-linux-gnu", "riscv64-linux-gnu"] {
        let on = |executor| format!("--route=llc(-mtriple={triple}) | {executor}");
        let options = [
            &on("cpu(rounding=downward)"),
            &on("cpu(rounding=upward)"),
            "--function=third",
            "--input=1.0",
        ];
        let (lines, _) = json_lines(&mut run("check", &file, &options));
        let bits = lines.iter().map(|line| string(&line["observed"]["bits"])).collect_vec();
        assert_eq!(
            (bits, &verdicts(&lines)[..]),
            (vec!["0x3eaaaaaa", "0x3eaaaaab"], &[("third", "agree"); 2][..])
        );

        let (lines, status) = json_lines(&mut run("check", &file, &[&on("cpu"), "--samples=2048"]));
        assert!(
            lines.iter().all(|line| line["evaluations"].as_u64() > Some(2000)) && status == Some(0),
            "{lines:#?}"
        );
    }
}

/// Debian 12's QEMU fails an assertion on `vfcvt.rtz`.
#[test]
fn a_fault_of_the_emulator_is_not_the_compilers() {
    let folder = Folder::new();
    let text = "define <2 x i32> @f(<2 x float> %x) {
        %r = fptosi <2 x float> %x to <2 x i32> ret <2 x i32> %r }";
    let route = "--route=llc(-mtriple=riscv64-linux-gnu -mattr=+v) | cpu";
    let check = || run("check", &folder.file("to-int.ll", text), &[route]);
    let assert_is_skipped = |check: &mut Command| {
        let (lines, _) = json_lines(check);
        assert!(lines[0].to_string().contains("the emulator itself fails"), "{lines:#?}");
    };
    assert_is_skipped(&mut check());

    // A silent death makes Canonball try each row alone.
    let tools = tempfile::tempdir().unwrap();
    let hides_its_first_fault = r#"/usr/bin/qemu-riscv64 "$@" 2>"$0.said" && exit
        grep -q '\.c:' "$0.said" && mkdir "$0.hidden" 2>/dev/null || cat "$0.said" >&2; exit 1"#;
    write_script(&tools.path().join("qemu-riscv64"), hides_its_first_fault);
    assert_is_skipped(check().env("PATH", format!("{}:/usr/bin", tools.path().display())));
    assert!(tools.path().join("qemu-riscv64.hidden").exists());
}

#[test]
fn a_finding_loses_a_rounding_mode_that_it_does_not_need() {
    let text = "define <3 x double> @f(<3 x double> %x, double %y) strictfp {
        %s = call double @llvm.experimental.constrained.fadd.f64(double %y, double %y, metadata !\"round.dynamic\", metadata !\"fpexcept.ignore\") strictfp
        %r = insertelement <3 x double> %x, double %s, i32 0
        ret <3 x double> %r }";
    let folder = Folder::new();
    let options = ["--json", "--route=llc | cpu(rounding=downward)", "--out=found"];
    let reduced = Campaign::run(&mut run("reduce", &folder.file("x87.ll", text), &options));
    let [finding] = &reduced.findings[..] else { panic!("{:#?}", reduced.findings) };
    assert_eq!(finding["signature"], "llc(x86_64): -> breaks nan-bits [vectors]");
}

#[test]
fn a_translation_that_widens_a_flag_is_one_finding_whatever_has_the_flag() {
    let folder = Folder::new();
    for [first, last] in [["fadd", "fsub"], ["fmul", "fdiv"]] {
        let text = format!(
            "define <2 x double> @f(<2 x double> %x) {{
            %a = {first} <2 x double> %x, %x
            %b = fadd reassoc <2 x double> %a, %a
            %r = {last} <2 x double> %b, %b
            ret <2 x double> %r }}"
        );
        let options = ["--json", "--route=llc(-O2 -mtriple=spirv64-unknown-unknown) | model"];
        let reduced = Campaign::run(&mut run("reduce", &folder.file("sum.ll", text), &options));
        assert_eq!(reduced.findings[0]["signature"], "llc(spirv64): widens fast-math flags");
    }
}

/// No processor of the last ten years has 3DNow!, and QEMU has.
#[test]
#[cfg(target_arch = "x86_64")]
fn an_instruction_that_the_host_lacks_runs_under_qemu() {
    let folder = Folder::new();
    let script = r#"for word; do case $word in *.ll) sed -i 's/^ *ret float/call void asm sideeffect "femms", ""()\n&/' "$word";; esac; done
        exec llc-22 "$@""#;
    folder.build("old", "llc", None, script);
    let file = folder
        .file("half.ll", "define float @f(float %x) {\n%r = fmul float %x, 0.5\nret float %r\n}\n");
    let (lines, _) =
        json_lines(&mut run("check", &file, &["--route=llc@old | cpu", "--input=3.0"]));
    assert_eq!(
        (verdicts(&lines)[0].1, string(&lines[0]["observed"]["bits"])),
        ("agree", "0x3fc00000")
    );
}
