//! Canonball does not say "wrong" of what is right, and what it prints is exact.

use std::{fs, path::PathBuf};

use canonball_findings::read_program;
use canonball_formats::{llvm::Style, numbered, write_module};
use canonball_ir::Dialect;
use itertools::Itertools;

use crate::{
    files::{Folder, run, verdicts},
    support::{Campaign, fuzz, json_lines, newer_tool, string, text, write_script},
};

/// The first two are folded wrongly by an optimizer that ignores their mode. LLVM 23 gives the last one
/// an `nsz`, which means less to it than to 22.
const NEEDS_ITS_MODE: &str =
    "define i1 @f(float %x) \"denormal-fp-math\"=\"preserve-sign,preserve-sign\" {
  %m = fmul float %x, 0x3FB99999A0000000
  %r = call i1 @llvm.is.fpclass.f32(float %m, i32 96)
  ret i1 %r
}
define float @g() \"denormal-fp-math\"=\"preserve-sign,preserve-sign\" {
  %r = call float @llvm.canonicalize.f32(float 0x36A0000000000000)
  ret float %r
}
define float @h(float %x) {
  %m = call float @llvm.minimum.f32(float %x, float 1.0)
  %r = fmul float %m, %x
  ret float %r
}
declare float @llvm.minimum.f32(float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
declare float @llvm.canonicalize.f32(float)";

/// With `opt@23` as the `folder` has it.
fn assert_llvm_23_is_given_its_own_spelling(folder: &Folder) {
    let file = folder.file("f.ll", NEEDS_ITS_MODE);
    for route in [
        "opt@23(-O2) | model",
        "opt@22(-passes=verify) | opt@23(-O2) | model",
        "opt@23(-O2) | opt@22(-passes=verify) | model",
        "opt@23(-O2) | cpu",
    ] {
        let (lines, status) = json_lines(&mut run("check", &file, &["--route", route]));
        let is_right = |verdict| ["unchanged", "agree", "legal"].contains(&verdict);
        assert!(verdicts(&lines).iter().all(|line| is_right(line.1)), "{route}: {lines:#?}");
        assert_eq!(
            (&lines[1]["observed"]["bits"], status),
            (&"0x00000000".into(), Some(0)),
            "{route}"
        );
    }
}

#[test]
fn each_llvm_gets_the_spelling_that_it_honours() {
    // LLVM 22 in the spelling of 23, as far as the file needs. Like 23, it ignores the old attribute.
    let script = r#"for argument; do case $last$argument in -o*) output=$argument;; *.ll) input=$argument;; esac; last=$argument; done
        sed -i 's/"denormal-fp-math[^ ]*"/nounwind/g; s/denormal_fpenv(preservesign[^)]*)/"denormal-fp-math"="preserve-sign"/' "$input"
        opt-22 "$@" || exit
        sed -i 's/"denormal-fp-math"="preserve-sign"/denormal_fpenv(preservesign)/; s/0x3FB99999A0000000/1.000000e-01/' "$output"
        sed -i 's/call float @llvm.minimum/call nsz float @llvm.minimum/' "$output""#;
    let folder = Folder::new();
    folder.build("trunk", "opt", Some("23.1.0"), script);
    assert_llvm_23_is_given_its_own_spelling(&folder);
}

#[test]
#[ignore = "needs clang 23; ./x test-newer"]
fn the_real_llvm_23_gets_its_spelling_with_newer_tools() {
    let clang = newer_tool("clang-23");
    let script = format!(
        r#"for argument; do case $last$argument in -o*) output=$argument;; *.ll) input=$argument;; esac; last=$argument; done
        exec {clang:?} -cc1 -triple x86_64-unknown-linux-gnu -Wno-override-module -emit-llvm -O2 -x ir "$input" -o "$output""#
    );
    let folder = Folder::new();
    folder.build("trunk", "opt", Some("23.1.0"), &script);
    assert_llvm_23_is_given_its_own_spelling(&folder);
}

#[test]
fn an_approximate_division_is_measured_from_the_rounded_quotient() {
    let ptx = ".version 7.0\n.target sm_80\n.visible .func (.param .b32 result) f(.param .b32 x, .param .b32 y) {
        .reg .f32 %f<3>;
        ld.param.f32 %f0, [x];
        ld.param.f32 %f1, [y];
        div.full.f32 %f2, %f0, %f1;
        st.param.f32 [result], %f2;
        ret;
    }";
    let folder = Folder::new();
    let file = folder.file("f.ptx", ptx);
    for (observed, verdict) in [("0x3eaaaaad", "legal"), ("0x3eaaaaae", "miscompile")] {
        let (lines, _) =
            json_lines(&mut run("eval", &file, &["--input=1,3", "--observed", observed]));
        assert_eq!(verdicts(&lines), [("f", verdict)]);
    }
}

/// A Vulkan shader whose function `f0` has that `body`, in LLVM's syntax.
fn shader(folder: &Folder, attributes: &str, body: &str) -> PathBuf {
    let source =
        format!("define float @f0() \"denormal-fp-math\"=\"dynamic\" {attributes} {{\n{body}\n}}");
    let program = read_program(&source).unwrap();
    folder
        .file("f.spv", write_module(&numbered([&program]), Dialect::Shader, Style::STORED).bytes())
}

/// Its capability can change how a tool treats every function of the module.
#[test]
fn a_shader_with_a_fast_math_mode_shares_no_module_with_others() {
    for (flag, sent) in [("precise", &["AAAABBBB"][..]), ("explicit", &["AAAA", "BBBB"])] {
        let folder = Folder::new();
        let log = folder.file("log", "");
        let script = format!(
            r#"for argument; do case $last$argument in -o*) output=$argument;; *.spv) input=$argument;; esac; last=$argument; done
            [ "$1" = --version ] && exec spirv-opt "$1"
            echo "$(grep -ao 'AAAA\|BBBB' "$input" | sort -u | tr -d '\n')" >>{log:?}
            cp "$input" "$output""#
        );
        folder.build("logging", "spirv-opt", None, &script);
        let mut campaign = fuzz("spirv-opt@logging(-O) | model", 4);
        // The bytes of these constants are the letters.
        for (flag, constant) in [("precise", "0x4028282820000000"), (flag, "0x4048484840000000")] {
            let body = format!("%r = fadd {flag} float {constant}, 1.0\nret float %r");
            let seed = folder
                .file(&format!("{constant}.spv"), fs::read(shader(&folder, "", &body)).unwrap());
            campaign.arg("--seed-corpus").arg(seed);
        }
        Campaign::run(campaign.current_dir(folder.0.path()));
        let log = fs::read_to_string(log).unwrap();
        assert_eq!(log.split_whitespace().sorted().collect_vec(), sent);
    }
}

#[test]
fn a_fold_in_glsl_owes_nothing_to_the_controls_that_glsl_lacks() {
    let folder = Folder::new();
    let body = "%r = call float @llvm.roundeven.f32(float 0.0)\nret float %r";
    let file = shader(&folder, r#""canonball-f32"="dynamic,dynamic default""#, body);
    let (lines, _) = json_lines(&mut run(
        "check",
        &file,
        &["--route=spirv-cross | glslang | model", "--function=f0"],
    ));
    assert_eq!(verdicts(&lines), [("f0", "lost-guarantee")]);
    assert!(
        string(&lines[0]["summary"])
            .starts_with("spirv-cross drops FPFastMathDefault, then glslang")
    );
}

#[test]
fn a_finite_constant_that_becomes_infinite_is_a_miscompile() {
    let folder = Folder::new();
    let script = "spirv-dis \"$1\" | sed 's/3.40282347e+38/0x1p+128/' | spirv-as --target-env vulkan1.2 - -o \"$2\"";
    write_script(&folder.0.path().join("bin/overflow"), script);
    folder.configure("stages.overflow = { command = 'bin/overflow {input} {output}', input = 'spirv', output = 'spirv' }");
    let file = shader(&folder, "", "ret float 0x47EFFFFFE0000000");
    let options =
        ["--route=spirv-cross | glslang | overflow | vulkan(device=llvmpipe)", "--function=f0"];
    assert_eq!(verdicts(&json_lines(&mut run("check", &file, &options)).0), [("f0", "miscompile")]);
}

#[test]
fn a_campaign_counts_no_miscompile_where_the_c_library_is_the_cause() {
    let campaign = Campaign::run(fuzz("llc@22 | cpu", 1000).arg("--focus=frexp"));
    let acquitted =
        "/skipped/the bits may come from C's library, which is not built for a flushing mode";
    assert!(campaign.count(acquitted) > 10, "{}", campaign.summary);
    assert!(
        campaign.count("/verdicts/miscompile") < campaign.count(acquitted),
        "{}",
        campaign.summary
    );
}

#[test]
fn an_argument_in_a_buffer_is_shown_with_its_own_bits() {
    let shader = "#version 450
        layout(binding = 0) readonly buffer In { float given[]; };
        layout(binding = 1) writeonly buffer Out { float made[]; };
        void main() { uint i = gl_GlobalInvocationID.x; made[i] = given[i] + 1.0; }";
    let folder = Folder::new();
    let file = folder.made("s.spv", "glslangValidator", &["-V"], &folder.file("s.comp", shader));
    let options = ["--route=vulkan(device=llvmpipe)", "--input=-inf"];
    let shown = text(&run("check", &file, &options).output().unwrap().stdout);
    let argument = shown.lines().find(|line| line.contains("argument x")).unwrap();
    assert!(argument.contains("= 0xff800000 (negative infinity)"), "{shown}");
}

#[test]
fn a_float_and_its_extension_are_printed_as_one_number() {
    let source = "define double @f(float %x) {\n%r = fpext float %x to double\nret double %r\n}";
    let folder = Folder::new();
    let shown = text(
        &run("eval", &folder.file("f.ll", source), &["--input=0x4f800000"])
            .output()
            .unwrap()
            .stdout,
    );
    assert!(shown.contains("0x4f800000 (positive normal, 4294967296.0)"), "{shown}");
}
