//! Fast math and poison arguments, from a user's file to a reproducer.

use std::fs;

use crate::{
    files::{Folder, run, verdicts},
    support::{json_lines, reproduce, string, text},
};

/// `(x + y) - y`, with flags on each instruction.
fn cancelling(name: &str, sum: &str, difference: &str) -> String {
    format!(
        "define float @{name}(float %x, float %y) {{
           %s = fadd {sum} float %x, %y
           %r = fsub {difference} float %s, %y
           ret float %r
         }}\n"
    )
}

#[test]
fn a_rewrite_needs_its_flag_everywhere_and_a_legal_one_says_how_far_it_moved() {
    let both = cancelling("both", "reassoc nsz", "reassoc nsz");
    let open = "define float @open(float %x) {
                  %p = fmul reassoc nsz float %x, 0x7FF0000000000000
                  %s = fadd reassoc nsz float %x, %p
                  %r = fsub reassoc nsz float %s, %p
                  ret float %r
                }";
    let folder = Folder::new();
    let file = folder.file("cancel.ll", both + &cancelling("one", "", "reassoc nsz") + open);
    let options = ["--route=opt@22(-passes=instsimplify) | model", "--samples=512"];
    let (lines, status) = json_lines(&mut run("check", &file, &options));
    assert_eq!(verdicts(&lines), [("both", "legal"), ("one", "miscompile"), ("open", "unjudged")]);
    assert_eq!(status, Some(1));

    assert!(
        string(&lines[0]["drift"]).starts_with("Legal under reassoc, but +0 became "),
        "{:#}",
        lines[0]
    );
    assert!(lines[0]["unjudged_evaluations"].as_u64() > Some(0));
    assert_eq!(lines[1]["severity"], "low");
    assert!(string(&lines[1]["rule"]).contains("only of instructions that all carry the flag"));
    assert!(string(&lines[2]["rule"]).contains("has no bound"));
}

#[test]
fn a_driver_may_regroup_a_plain_shader_and_precise_would_forbid_that() {
    let shader = "#version 450
        layout(binding = 0) buffer Data { float x, y, r; };
        void main() { r = (x + y) - y; }";
    let folder = Folder::new();
    let file = folder.file("cancel.comp", shader);
    let options = ["--route=vulkan(device=llvmpipe)", "--input=1e-10,1"];
    let output = run("check", &file, &options).output().unwrap();
    let expected = "Legal without NoContraction, but +0 became 1e-10. GLSL's precise, which gives NoContraction, would forbid it.";
    assert!(text(&output.stdout).contains(expected) && output.status.success(), "{output:?}");
}

#[test]
fn an_argument_is_poison_unless_it_has_noundef() {
    let pair = |name: &str, promise: &str| {
        format!(
            "define i1 @src_{name}(i1 %a, i1 {promise} %b) {{ %r = select i1 %a, i1 true, i1 %b\n ret i1 %r }}
             define i1 @tgt_{name}(i1 %a, i1 {promise} %b) {{ %r = or i1 %a, %b\n ret i1 %r }}\n"
        )
    };
    let folder = Folder::new();
    let file = folder.file("or.ll", pair("open", "") + &pair("promised", "noundef"));
    let (lines, _) = json_lines(&mut run("check", &file, &[]));
    assert_eq!(verdicts(&lines), [("src_open", "miscompile"), ("src_promised", "agree")]);
    assert_eq!(lines[0]["input"][1]["bits"], "poison");

    let given = |function| {
        run("check", &file, &["--input=1,poison", "--function", function]).output().unwrap()
    };
    assert_eq!(given("src_open").status.code(), Some(1));
    assert!(text(&given("src_promised").stderr).contains("noundef"));
}

/// Up to release 19, LLVM takes an argument for undef's value, though it may be poison.
#[test]
fn a_fault_that_needs_a_poison_argument_has_a_reproducer() {
    let source = "define float @f(i1 %c, float %x) {
                  entry: br i1 %c, label %then, label %join
                  then: br label %join
                  join: %r = phi float [ %x, %then ], [ undef, %entry ]
                    ret float %r
                  }";
    let folder = Folder::new();
    let file = folder.file("phi.ll", source);
    let options = ["--route=opt@19(-passes=instsimplify) | model", "--out=found"];
    let (findings, _) = json_lines(&mut run("reduce", &file, &options));
    assert_eq!(findings[0]["preconditions"][0], "a poison argument", "{findings:#?}");

    let found =
        fs::read_dir(folder.0.path().join("found")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(reproduce(&found, &[]).status.code(), Some(1));
    let retest = |build| run("retest", &found, &["--with", build]).output().unwrap().status.code();
    assert_eq!([retest("19"), retest("22")], [Some(1), Some(0)]);
}
