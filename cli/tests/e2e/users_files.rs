//! `check` and `eval` on files that were not written for them, and on files that are broken.

use std::{fs, path::Path};

use crate::{
    files::{Folder, run, verdicts},
    support::{json_lines, string, text},
};

const INSTCOMBINE: &str = "opt(-passes=instcombine) | model";
const NEGATION: &str =
    "define float @f(float %x) {\n  %r = fneg float %x ; flip\n  ret float %r\n}\n";

/// The processor and the optimizer are independent references for the reader.
#[test]
fn what_clang_emits_is_judged_and_the_rest_is_named() {
    let (folder, source) = (
        Folder::new(),
        Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/c/ordinary.c")),
    );
    let warnings = ["-Wall", "-Wextra", "-Werror", "-emit-llvm"];
    for (name, flags, route) in [
        ("O0.ll", &["-S", "-O0", "-g"][..], "cpu"),
        ("O2.bc", &["-c", "-O2"], "llc(-O2) | cpu"),
        ("plain.ll", &["-S", "-O1", "-Xclang", "-disable-llvm-passes"], "opt(-O2) | model"),
        (
            "aarch64.ll",
            &["-S", "-O2", "--target=aarch64-linux-gnu", "-isystem/usr/aarch64-linux-gnu/include"],
            "cpu",
        ),
    ] {
        let file = folder.made(name, "clang-22", &[&warnings, flags].concat(), source);
        let (lines, _) = json_lines(&mut run("check", &file, &["--route", route]));
        assert!(lines.len() >= 30, "{name}: {lines:#?}");
        for line in &lines {
            let is_outside = string(&line["function"]).starts_with("outside_");
            assert_eq!(line["read"], !is_outside, "{name}: {line:#}");
            assert!(
                is_outside || ["agree", "legal", "disputed"].contains(&string(&line["verdict"])),
                "{name}: {line:#}"
            );
            assert!(line["line"].is_u64() && string(&line["rule"]).len() > 10);
        }
    }
}

/// Each is right in a way that is easy to overlook. It is judged so, or else skipped with a reason.
#[test]
fn what_is_innocent_is_never_flagged() {
    let files: Vec<_> =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/innocent"))
            .unwrap()
            .flatten()
            .collect();
    assert!(files.len() >= 18);
    for file in files.iter().map(fs::DirEntry::path) {
        let text = fs::read_to_string(&file).unwrap();
        let words =
            shlex::split(text.lines().next().unwrap().split_once("run: ").unwrap().1).unwrap();
        for line in json_lines(run(&words[0], &file, &[]).args(&words[1..])).0 {
            assert!(
                ["unchanged", "agree", "legal", "disputed", "unjudged"]
                    .contains(&line["verdict"].as_str().unwrap_or("")),
                "{line:#}"
            );
        }
    }
}

#[test]
fn a_lit_test_is_read_with_its_oddities() {
    let lit = r#"; RUN: opt < %s -passes=instcombine -S | FileCheck %s
@table = constant [2 x float] [float 1.0, float 2.0]
declare void @use(float)
declare float @other(float)

define internal fastcc <2 x half> @"with space"(<2 x half>) #0 {
  %2 = fmul <2 x half> %0, splat (half 1.0), !note !0
  %3 = fadd <2 x half> %2, <half -0.0, half undef>
  ret <2 x half> %3
}

define float @extra_use(float %x) {
  call void @use(float %x)
  %r = call float @other(float %x)
  ret float %r
}

define i1 @wrong(float %v) "denormal-fp-math"="positive-zero" {
  %c = call float @llvm.canonicalize.f32(float %v)
  %r = call i1 @llvm.is.fpclass.f32(float %c, i32 32)
  ret i1 %r
}

attributes #0 = { nounwind "no-signed-zeros-fp-math"="true" }
!0 = !{}
"#;
    let folder = Folder::new();
    let (lines, status) =
        json_lines(&mut run("check", &folder.file("lit.ll", lit), &["--route", INSTCOMBINE]));
    assert_eq!(
        verdicts(&lines),
        [("with space", "legal"), ("extra_use", "unjudged"), ("wrong", "miscompile")]
    );
    assert_eq!(
        (string(&lines[1]["rule"]), &lines[1]["line"]),
        ("Cannot read a call of other.", &14.into())
    );
    assert!(string(&lines[2]["blame"]).starts_with("instcombine in opt@22"));
    assert_eq!((string(&lines[2]["input"][0]["bits"]), status), ("0x80000000", Some(1)));
}

#[test]
fn a_tool_that_dies_on_one_function_costs_only_that_one() {
    let both = format!(
        "{NEGATION}define float @g(float %x) {{\n%r = call float @llvm.canonicalize.f32(float %x)\nret float %r\n}}\ndeclare float @llvm.canonicalize.f32(float)"
    );
    let (lines, status) = json_lines(&mut run(
        "check",
        &Folder::new().file("two.ll", both),
        &["--route", "llc@19 | cpu"],
    ));
    assert_eq!((verdicts(&lines), status), (vec![("f", "agree"), ("g", "crash")], Some(1)));
}

#[test]
fn a_proposed_rewrite_is_judged_on_every_half() {
    let pair = |suffix, zero| {
        format!(
            "define half @src{suffix}(half %x) {{\n%r = fadd half %x, {zero}\nret half %r\n}}\ndefine half @tgt{suffix}(half %x) {{\nret half %x\n}}\n"
        )
    };
    let folder = Folder::new();
    let file = folder.file("pairs.srctgt.ll", pair("", "-0.0") + &pair("_2", "0.0"));
    let (lines, status) = json_lines(&mut run("check", &file, &[]));
    assert_eq!(
        (verdicts(&lines), status),
        (vec![("src", "legal"), ("src_2", "miscompile")], Some(1))
    );
    // The last is poison.
    assert_eq!((&lines[0]["exhaustive"], &lines[0]["evaluations"]), (&true.into(), &65_537.into()));
    assert_eq!(
        lines[1]["summary"],
        "tgt turns `fadd(x, 0.0)` into `x`, which changes the sign of a zero"
    );

    let shown = text(&run("check", &file, &["--function", "src_2"]).output().unwrap().stdout);
    for part in [
        "%r = fadd half %x, 0.0  = 0x0000 (positive zero)",
        "observed   0x8000 (negative zero)",
        "(LangRef, ",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
}

#[test]
fn the_erased_flush_shows_in_a_users_file() {
    let flush = "define float @f(float %x) \"denormal-fp-math\"=\"preserve-sign\" {\n%r = call float @llvm.canonicalize.f32(float %x)\nret float %r\n}";
    let options = ["--route", &crate::support::round_trip("mul-one"), "--input", "-1e-45"];
    let (lines, _) =
        json_lines(&mut run("check", &Folder::new().file("flush.ll", flush), &options));
    assert_eq!(verdicts(&lines), [("f", "lost-guarantee")]);
    assert!(
        string(&lines[0]["blame"])
            .starts_with("weakened by lower(mul-one), exposed by instsimplify")
    );
}

#[test]
fn nvvm_folds_and_the_ptx_back_end_are_judged_without_a_gpu() {
    let file = "target triple = \"nvptx64-nvidia-cuda\"\ndefine float @f(i32 %n) {\n%r = call float @llvm.nvvm.i2f.rz(i32 %n)\nret float %r\n}\ndeclare float @llvm.nvvm.i2f.rz(i32)";
    let folder = Folder::new();
    let file = folder.file("nvvm.ll", file);
    let routes = [
        "--route",
        "opt@19(-passes=instcombine) | model",
        "--route",
        INSTCOMBINE,
        "--route",
        "llc | model",
    ];
    let (lines, _) = json_lines(&mut run("check", &file, &routes));
    assert_eq!(verdicts(&lines), [("f", "miscompile"), ("f", "unchanged"), ("f", "agree")]);

    let ptx = folder.made("f.ptx", "llc-15", &[], &file);
    let (lines, _) = json_lines(&mut run("eval", &ptx, &["--input", "0x7fffffff"]));
    assert_eq!(lines[0]["reference"]["bits"], "0x4effffff");
}

#[test]
fn each_guest_runs_in_the_functions_mode_and_has_its_libraries() {
    let body = |name, attribute| {
        format!(
            "define double @{name}(double %x, double %y) {attribute} {{\n%p = fmul double %x, %y\n%r = frem double %p, %y\nret double %r\n}}\n"
        )
    };
    let folder = Folder::new();
    let file = folder.file(
        "modes.ll",
        body("keeps", "") + &body("flushes", "\"denormal-fp-math\"=\"preserve-sign\""),
    );
    for (triple, flushed) in [
        ("aarch64-linux-gnu", Some("0x0000000000000000")),
        ("armv7a-linux-gnueabihf", Some("0x0000000000000000")),
        ("riscv64-linux-gnu", None),
    ] {
        let route = format!("llc(-mtriple={triple}) | cpu");
        let (lines, _) =
            json_lines(&mut run("check", &file, &["--route", &route, "--input", "0x1,3"]));
        let observed: Vec<_> = lines.iter().map(|line| line["observed"]["bits"].as_str()).collect();
        assert_eq!(observed, [Some("0x0000000000000003"), flushed], "{lines:#?}");
    }
}

#[test]
fn a_compute_shaders_buffer_holds_its_arguments_and_its_result() {
    let shader = "#version 450
        layout(binding = 0) buffer In { float a[]; };
        layout(binding = 1) buffer Out { float r[]; };
        float halved(float x) { precise float h = x * 0.5; return h; }
        void main() { uint i = gl_GlobalInvocationID.x; r[i] = a[i] > 1.0 ? halved(a[i]) : sign(a[i]); }";
    let folder = Folder::new();
    let binary = folder.made("s.spv", "glslangValidator", &["-V"], &folder.file("s.comp", shader));
    let (lines, _) = json_lines(&mut run("eval", &binary, &["--input", "3"]));
    assert!(
        lines.iter().map(|line| &line["reference"]["bits"]).eq(&["0x3fc00000"; 2]),
        "{lines:#?}"
    );

    let assembly = folder.made("s.spvasm", "spirv-dis", &[], &binary);
    let (lines, status) = json_lines(&mut run(
        "check",
        &assembly,
        &["--route", "spirv-opt(-O) | model", "--samples=0"],
    ));
    assert_eq!(
        lines.iter().map(|line| string(&line["function"])).collect::<Vec<_>>(),
        ["main", "halved"]
    );
    assert!(
        lines.iter().all(|line| ["agree", "legal"].contains(&string(&line["verdict"])))
            && status == Some(0),
        "{lines:#?}"
    );
}

#[test]
fn a_folder_is_walked_and_its_files_may_be_saved_any_way() {
    let folder = Folder::new();
    folder.file("A.LL", format!("\u{feff}{}", NEGATION.replace('\n', "\r\n")));
    folder.file("b.ll", [&b"; caf\xe9\n"[..], NEGATION.trim_end().as_bytes()].concat());
    folder.file("notes.txt", "no IR");
    let (lines, status) = json_lines(&mut run(
        "check",
        folder.0.path(),
        &["--route", "opt@14(-O2) | cpu", "--input", " -INF "],
    ));
    assert_eq!((verdicts(&lines), status), (vec![("f", "unchanged"); 2], Some(0)));
    assert_eq!(lines[0]["observed"]["bits"], "0x7f800000");
}

#[test]
fn a_broken_file_is_an_error_with_its_place() {
    let folder = Folder::new();
    let deep = format!("define float @f() {{ {}", "(".repeat(1_000_000));
    for (name, contents, expected) in [
        ("cut.ll", &NEGATION[..45], "cut.ll:2:18: expected `}`, but the file ends"),
        (
            "typed.ll",
            &NEGATION.replace("fneg float", "fneg double"),
            "typed.ll:2:3: a value of type float is used as double",
        ),
        (
            "word.ll",
            &NEGATION.replace("fneg", "fneq"),
            "word.ll:2:8: expected an instruction, found `fneq`",
        ),
        ("binary.ll", "\n\u{7f}ELF\0\0", "binary.ll:2:5: this is binary data"),
        ("prose.ll", "Dear reader", "prose.ll:1:1: expected a definition"),
        ("deep.ll", &deep, "deep.ll:1:84: brackets nest more than 64 deep"),
        (
            "bad.spvasm",
            "OpCapability Shader\n%x = OpNonsense",
            "bad.spvasm:2:6: spirv-as: Invalid Opcode name",
        ),
        ("bad.spv", "text", "bad.spv: this is no SPIR-V"),
        ("bad.bc", "text", "bad.bc: llvm-dis: "),
        ("cut.ptx", ".version 7.0\n.func f() {", "cut.ptx:2:12: expected `}`"),
        ("what.txt", NEGATION, "what.txt: its name must end in .ll"),
    ] {
        for (verb, options) in [("eval", &[][..]), ("check", &["--route", "model"])] {
            let output = run(verb, &folder.file(name, contents), options).output().unwrap();
            assert!(
                output.status.code() == Some(2) && text(&output.stderr).contains(expected),
                "{}",
                text(&output.stderr)
            );
        }
    }
}

#[test]
fn a_question_that_does_not_fit_is_an_error_with_the_remedy() {
    let folder = Folder::new();
    let (file, huge) = (folder.file("f.ll", NEGATION), folder.file("huge.ll", ""));
    fs::File::create(&huge).unwrap().set_len(1 << 30).unwrap();
    let looping = folder.file("loop.ll", "define float @f() {\nbr label %l\nl:\nbr label %l\n}");
    for (mut command, expected) in [
        (
            run("check", &file, &["--route", "cpu(rounding=up)"]),
            "with one of tonearest, towardzero",
        ),
        (run("check", &file, &["--baseline", "nowhere"]), "nowhere"),
        (run("eval", &file, &["--input", "1,2"]), "@f: it takes (float), and --input has 2 values"),
        (
            run("eval", &file, &["--input", "0x1ffffffff"]),
            "is no float; write bits such as 0x3f800000",
        ),
        (run("eval", &file, &["--observed", "1"]), "--observed needs --input"),
        (run("eval", &file, &["--function", "g"]), "no function is called g"),
        (
            run("eval", &file, &["--contract", "vulkan"]),
            "it is LLVM IR, so --contract must be llvm",
        ),
        (
            run("eval", &file, &["--contract", "vulkan(denormals)"]),
            "denormals is no float-control property",
        ),
        (
            run("check", &file, &["--route", "spirv-opt | model"]),
            "spirv-opt reads SPIR-V, but is given LLVM IR",
        ),
        (run("eval", &huge, &[]), "a file is at most 256 MiB"),
        (run("eval", &looping, &[]), "nothing could be judged"),
    ] {
        let output = command.output().unwrap();
        assert!(
            output.status.code() == Some(2) && text(&output.stderr).contains(expected),
            "{}",
            text(&output.stderr)
        );
    }
}

#[test]
fn the_contract_follows_the_release_and_the_device() {
    let cases = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases"));
    let verdict = |case: &str, contract, input, observed| {
        let options = ["--contract", contract, "--input", input, "--observed", observed];
        json_lines(&mut run("eval", &cases.join(case), &options)).0[0]["verdict"].clone()
    };
    assert_eq!(verdict("legal-maxnum-snan.ll", "llvm@22", "snan,1", "nan"), "legal");
    assert_eq!(verdict("legal-maxnum-snan.ll", "llvm@19", "snan,1", "nan"), "disputed");
    let select = "lavapipe-select-zero-sign.spvasm";
    assert_eq!(
        verdict(select, "vulkan(shaderSignedZeroInfNanPreserveFloat32)", "2,1", "-0"),
        "miscompile"
    );
    let as_doctor_prints_it = "vulkan(DenormPreserve 16, SignedZeroInfNanPreserve 16/32/64)";
    assert_eq!(verdict(select, as_doctor_prints_it, "2,1", "-0"), "miscompile");
    assert_eq!(verdict(select, "vulkan()", "2,1", "-0"), "unjudged");
}
