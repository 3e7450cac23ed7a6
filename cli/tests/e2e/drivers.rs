//! Campaigns on Debian's lavapipe and PoCL, and through the stages that lead to them.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;

use crate::{
    files::{Folder, run, verdicts},
    gpu::check_executor,
    support::{
        Campaign, canonball, fuzz, json_lines, newer_tools, reproduce, string, text, wait_for,
    },
};

const LAVAPIPE: &str = "vulkan@22.3(device=llvmpipe)";
const POCL: &str = "opencl@3.1";
const STRICT_C: &str = "-Wall -Wextra -Werror";
const ARITHMETIC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/arithmetic.ll");
const ZERO_SIGN: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/lavapipe-select-zero-sign.spvasm");

/// With every finding's script checked.
fn reproduced(command: &mut Command) -> Campaign {
    let out = tempfile::tempdir().unwrap();
    let campaign = Campaign::run(command.arg("--out").arg(out.path()));
    for finding in &campaign.findings {
        let output = reproduce(
            Path::new(string(&finding["reproducer"])),
            &[("LDFLAGS", Path::new(STRICT_C))],
        );
        assert_eq!(output.status.code(), Some(1), "{finding:#}\n{}", text(&output.stderr));
    }
    campaign
}

fn check(contents: &str, options: &[&str]) -> Value {
    let file = tempfile::Builder::new().suffix(".ll").tempfile().unwrap();
    fs::write(&file, contents).unwrap();
    json_lines(canonball(&["check"]).arg(file.path()).args(options)).0.remove(0)
}

#[test]
fn the_binary_alone_runs_campaigns() {
    let campaign = Campaign::run(fuzz(LAVAPIPE, 200).env("PATH", "/nowhere"));
    assert!(campaign.permitted() > 170);
}

#[test]
#[ignore = "PoCL compiles slowly; ./x test-long"]
fn pocl_stays_mostly_within_its_contract() {
    check_executor(POCL);
}

#[test]
fn a_drivers_bug_is_blamed_on_it_and_its_script_shows_it() {
    let command = &mut canonball(&["reduce", "--json", "--route", LAVAPIPE, ZERO_SIGN]);
    let finding = &reproduced(command).findings[0];
    assert_eq!(finding["witness"]["guarantee"], "zero-sign");
    assert_eq!(finding["blame"], "vulkan@22.3.6(device=llvmpipe)");
}

#[test]
#[ignore = "a discovery campaign; ./x test-long"]
fn fuzzing_finds_that_lavapipe_22_loses_signed_zeros_and_nans() {
    let campaign = reproduced(&mut fuzz(LAVAPIPE, 10_000));
    let under_the_mode =
        campaign.findings.iter().filter(|finding| string(&finding["program"]).contains("specials"));
    let witnesses: Vec<_> = under_the_mode.map(|finding| &finding["witness"]).collect();
    assert!(witnesses.iter().any(|witness| witness["guarantee"] == "zero-sign"), "{witnesses:#?}");
    assert!(
        witnesses.iter().any(|witness| string(&witness["permitted"][0]["meaning"]).contains("NaN")),
        "{witnesses:#?}"
    );
    assert!(
        campaign
            .findings
            .iter()
            .all(|finding| finding["blame"] == "vulkan@22.3.6(device=llvmpipe)")
    );
}

/// It flushes where it may, which is legal, and has mended what 22 got wrong in arithmetic.
#[test]
#[ignore = "needs lavapipe 26; ./x test-newer"]
fn lavapipe_26_is_not_blamed_for_the_same_with_newer_tools() {
    let campaign =
        Campaign::run(fuzz("vulkan@26", 4000).env("CANONBALL_TOOLCHAINS", newer_tools()));
    assert!(campaign.count("/verdicts/legal") > 500);
    for finding in &campaign.findings {
        let is_plain_arithmetic = finding["instructions"] == 1
            && ["fadd", "fsub", "fmul", "select"]
                .iter()
                .any(|op| string(&finding["signature"]).contains(op));
        assert!(
            !is_plain_arithmetic && !string(&finding["witness"]["guarantee"]).contains("subnormal"),
            "{finding:#}"
        );
    }
}

#[test]
#[ignore = "a discovery campaign; ./x test-long"]
fn fuzzing_finds_an_nvvm_fold_of_llvm_16_that_erases_a_flush() {
    let route = "opt@16(-passes=instcombine -mtriple=nvptx64-nvidia-cuda) | model";
    let campaign = Campaign::run(&mut fuzz(route, 40_000));
    let is_the_fold = |finding: &Value| {
        let signature = string(&finding["signature"]);
        signature.contains("+nvvm")
            && signature.contains("+ftz ->")
            && string(&finding["summary"]).ends_with("which erases a required flush")
    };
    assert!(
        campaign.findings.iter().any(is_the_fold),
        "{:#?}",
        campaign.findings.iter().map(|finding| &finding["summary"]).collect::<Vec<_>>()
    );
}

#[test]
fn the_nvptx_back_end_is_read_back() {
    let campaign = Campaign::run(&mut fuzz("llc(-O2 -mtriple=nvptx64-nvidia-cuda) | model", 1500));
    assert!(
        campaign.count("/changed_judged") * 100 >= campaign.count("/changed") * 95
            && campaign.permitted() > 1350,
        "{}",
        campaign.summary
    );
    let is_flushing_double = |finding: &Value| {
        string(&finding["program"]).starts_with("define double @f0(double %x) \"denormal")
    };
    assert!(!campaign.findings.iter().any(is_flushing_double), "{:#?}", campaign.findings);
}

/// For `fixtures/arithmetic.ll`, or a translation of it.
fn assert_gives_the_one_right_result(file: &Path, route: &str) {
    let (lines, _) = json_lines(&mut run("check", file, &["--input=3,4", "--route", route]));
    assert_eq!(verdicts(&lines), [("f", "agree")], "{lines:#?}");
    assert_eq!(lines[0]["observed"]["bits"], format!("{:#x}", (-5f32).to_bits()));
}

#[test]
fn each_stage_leads_to_a_device() {
    for route in [
        format!("opt(-O2) | emit | spirv-opt(-O) | {LAVAPIPE}"),
        format!("emit | spirv-cross | glslang | {LAVAPIPE}"),
        format!("emit | {POCL}"),
        format!("llvm-spirv | {POCL}"),
        format!("llc(-O0) | spirv-opt(-O) | {POCL}"),
    ] {
        assert_gives_the_one_right_result(ARITHMETIC.as_ref(), &route);
    }
}

#[test]
#[ignore = "the probes of these routes are slow; ./x test-long"]
fn each_stage_takes_a_campaign_to_a_device() {
    for route in [
        format!("opt(-O2) | emit | spirv-opt(-O) | {LAVAPIPE}"),
        format!("spirv-cross | glslang | {LAVAPIPE}"),
        format!("llvm-spirv | {POCL}"),
        format!("llc(-O0) | spirv-opt(-O) | {POCL}"),
    ] {
        let campaign = reproduced(&mut fuzz(&route, 128));
        assert!(
            campaign.permitted() >= 100 && campaign.count("/verdicts/agree") >= 40,
            "{route}: {}",
            campaign.summary
        );
    }
}

#[test]
fn a_route_can_start_in_a_kernel_and_end_on_the_processor() {
    let (folder, flags) =
        (Folder::new(), ["-O0", "-mtriple=spirv64-unknown-unknown", "-filetype=obj"]);
    let kernel = folder.made("f.spv", "llc-22", &flags, ARITHMETIC.as_ref());
    assert_gives_the_one_right_result(&kernel, "llvm-spirv(-r) | cpu");
}

#[test]
#[ignore = "the probes of this route are slow; ./x test-long"]
fn a_campaign_can_start_in_kernels_and_end_on_the_processor() {
    let campaign = Campaign::run(&mut fuzz("llvm-spirv(-r) | cpu", 128));
    assert!(campaign.count("/verdicts/agree") >= 40, "{}", campaign.summary);
}

#[test]
#[ignore = "needs naga, lavapipe 26 and PoCL 7; ./x test-newer"]
fn naga_and_spirv_runtimes_work_with_newer_tools() {
    for route in [
        "naga | vulkan@26",
        "emit(no-modes) | naga | vulkan@26",
        "opencl@7",
        "llvm-spirv | opencl@7",
    ] {
        let campaign = Campaign::run(fuzz(route, 128).env("CANONBALL_TOOLCHAINS", newer_tools()));
        assert!(
            campaign.permitted() >= 30 && campaign.count("/verdicts/agree") >= 10,
            "{route}: {}",
            campaign.summary
        );
    }
}

#[test]
fn one_function_is_shown_on_three_executors_side_by_side() {
    let mut command = canonball(&[
        "check",
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/side-by-side.ll"),
    ]);
    let output = command
        .args(["cpu", LAVAPIPE, POCL].map(|executor| format!("--route=opt(-O2) | {executor}")))
        .output()
        .unwrap();
    let printed = text(&output.stdout);
    let row = |input| {
        printed
            .lines()
            .find(|line| line.trim_start().starts_with(input))
            .unwrap()
            .split_whitespace()
            .skip(1)
            .collect::<Vec<_>>()
    };
    assert_eq!(row("(0x3f800000)"), ["0x3f000000"; 3], "{printed}");
    assert_eq!(row("(0x00000001)"), ["0x00000001"; 3], "{printed}");
    assert!(
        printed.contains("[2] opt@22.1.8(-O2) | emit | vulkan@22.3.6(device=llvmpipe)"),
        "{printed}"
    );
    assert_eq!(output.status.code(), Some(0));
}

#[test]
fn nobody_is_blamed_for_what_emit_loses() {
    let fused = "define float @f(float %x, float %y, float %z) {\n%r = call float @llvm.fma.f32(float %x, float %y, float %z)\nret float %r\n}";
    let line = check(fused, &["--route", LAVAPIPE, "--input=0x3f800001,0x3f800001,0xbf800002"]);
    assert_eq!(
        (string(&line["verdict"]), string(&line["observed"]["bits"])),
        ("legal", "0x00000000")
    );
    assert!(string(&line["rule"]).starts_with("The program that emit wrote permits"), "{line:#}");
}

/// lavapipe really does drop the store of a division by a constant zero.
#[test]
fn a_result_that_was_never_written_is_not_a_zero() {
    let observed = |divisor| {
        let quotient = format!(
            "define float @f(float %x) {{\n%r = fdiv float %x, {divisor}\nret float %r\n}}"
        );
        check(&quotient, &["--route", LAVAPIPE, "--input=0"])["observed"]["meaning"].clone()
    };
    assert_eq!([observed("0.0"), observed("2.0")], ["never written", "positive zero"]);
}

#[test]
fn a_mode_that_the_device_does_not_declare_is_never_sent() {
    let case = fs::read_to_string(ZERO_SIGN).unwrap();
    let file = tempfile::Builder::new().suffix(".spvasm").tempfile().unwrap();
    fs::write(&file, case.replace("SignedZeroInfNanPreserve", "DenormFlushToZero")).unwrap();
    let (lines, status) = json_lines(canonball(&["check", "--route", LAVAPIPE]).arg(file.path()));
    assert_eq!(
        (string(&lines[0]["rule"]), status),
        ("The device does not offer its floating-point modes.", Some(2))
    );
}

/// A child of `parent` that drives Vulkan, has been at it for a while, and is at work now.
fn busy_driver(parent: u32) -> Option<Pid> {
    let of_threads = |process: &str, file| -> String {
        let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
        threads.flat_map(|thread| fs::read_to_string(thread.path().join(file))).collect()
    };
    let is_busy = |child: &&str| {
        let [command, stat] = ["cmdline", "stat"]
            .map(|file| fs::read_to_string(format!("/proc/{child}/{file}")).unwrap_or_default());
        let ticks = stat.split(' ').nth(13).and_then(|ticks| ticks.parse::<u64>().ok());
        // Its first thread mostly waits for the others.
        command.ends_with("executor\0vulkan\0")
            && ticks > Some(100)
            && of_threads(child, "stat").contains(") R ")
    };
    let children = of_threads(&parent.to_string(), "children");
    children.split_whitespace().find(is_busy).map(|child| Pid::from_raw(child.parse().unwrap()))
}

#[test]
fn a_driver_that_is_killed_or_stopped_in_mid_batch_costs_nothing() {
    let command = || {
        let mut command = fuzz(LAVAPIPE, 1400);
        command.arg("--tool-timeout=1s");
        command
    };
    let process = command().stdout(Stdio::piped()).spawn().unwrap();
    let mut victim = None;
    for signal in [Signal::SIGKILL, Signal::SIGSTOP] {
        let driver = wait_for("a busy driver", || {
            busy_driver(process.id()).filter(|&driver| victim != Some(driver))
        });
        kill(*victim.insert(driver), signal).unwrap();
    }
    let (disturbed, calm) =
        (Campaign::of(&process.wait_with_output().unwrap()), Campaign::run(&mut command()));
    assert_eq!([disturbed.count("/restarts"), calm.count("/restarts")], [2, 0]);
    for field in ["programs", "evaluations", "verdicts", "notes"] {
        assert_eq!(disturbed.summary[field], calm.summary[field]);
    }
    assert_eq!(disturbed.findings, calm.findings);
}
