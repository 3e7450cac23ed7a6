//! The `cuda` executor on the stand-in driver in `tests/cuda_model`, which is no GPU, and what a campaign
//! makes of the faults that are planted there.

use std::{fs, os::unix::fs::symlink, path::Path, process::Command};

use serde_json::Value;
use tempfile::TempDir;

use crate::{
    files::{Folder, run},
    support::{
        Campaign, binary, canonball, fuzz, json_lines, newer_tool, reproduce, starting_with,
        string, text, write_script,
    },
};

pub(crate) struct Prefix(pub(crate) TempDir);

impl Prefix {
    pub(crate) fn new() -> Self {
        let (prefix, library) =
            (tempfile::tempdir().unwrap(), binary().with_file_name("examples/libcuda_model.so"));
        assert!(
            library.exists(),
            "run `cargo test` with no --test, so that it builds the examples"
        );
        fs::create_dir(prefix.path().join("lib")).unwrap();
        fs::copy(library, prefix.path().join("lib/libcuda.so.550.54.15")).unwrap();
        symlink("libcuda.so.550.54.15", prefix.path().join("lib/libcuda.so.1")).unwrap();
        Self(prefix)
    }

    pub(crate) fn run(&self, command: &mut Command) -> Campaign {
        Campaign::run(
            command
                .env("CANONBALL_TOOLCHAINS", self.0.path())
                .arg("--out")
                .arg(self.0.path().join("out")),
        )
    }

    pub(crate) fn reproduce(&self, finding: &Value) -> Option<i32> {
        let folder = self.0.path().join("lib");
        let flags = format!("-Wall -Wextra -Werror -L{0} -Wl,-rpath,{0}", folder.display());
        reproduce(Path::new(string(&finding["reproducer"])), &[("LDFLAGS", Path::new(&flags))])
            .status
            .code()
    }
}

fn with_fault(fault: &str, programs: usize) -> Command {
    fuzz(&format!("cuda(device=0 env:CUDA_MODEL_FAULT={fault})"), programs)
}

#[test]
fn ptx_from_each_source_gives_what_the_contract_permits() {
    let prefix = Prefix::new();
    for route in ["cuda(device=1)", "emit | cuda('device=model a')"] {
        let campaign = prefix.run(fuzz(route, 600).env("PATH", "/nowhere"));
        assert_eq!((campaign.status, campaign.permitted()), (Some(0), 600), "{}", campaign.summary);
    }
    let campaign =
        prefix.run(&mut fuzz("llc(-O2 -mtriple=nvptx64-nvidia-cuda) | cuda(device=0)", 400));
    assert!(
        campaign.permitted() > 360 && campaign.count("/verdicts/agree") > 200,
        "{}",
        campaign.summary
    );
    // llc selects between the addresses of parameters, which the stand-in cannot follow.
    let is_beyond_it =
        |finding: &&Value| string(&finding["summary"]).starts_with("the driver dies on `select(");
    for finding in campaign.findings.iter().filter(|finding| !is_beyond_it(finding)) {
        assert!(string(&finding["culprit"]["stage"]).starts_with("llc"), "{finding:#}");
        assert_eq!(prefix.reproduce(finding), Some(1), "{finding:#}");
    }
}

/// On a card, such a function reads and writes bytes that are not its own.
#[test]
fn a_mask_that_llc_declares_too_small_is_neither_called_nor_passed() {
    let (prefix, folder) = (Prefix::new(), Folder::new());
    let source = "define <8 x float> @mask(<8 x i1> %x) {
          %r = uitofp <8 x i1> %x to <8 x float>\nret <8 x float> %r\n}
        define <2 x i1> @test(<2 x float> %x) {
          %r = fcmp uno <2 x float> %x, %x\nret <2 x i1> %r\n}
        define float @scalar(i1 %x) {\n%r = uitofp i1 %x to float\nret float %r\n}";
    for executor in ["model", "cuda(device=0)"] {
        let route = format!("--route=llc@22(-mtriple=nvptx64-nvidia-cuda) | {executor}");
        let mut check = run("check", &folder.file("f.ll", source), &[&route]);
        let (lines, _) = json_lines(check.env("CANONBALL_TOOLCHAINS", prefix.0.path()));
        let is_too_small = |line: &Value| string(&line["rule"]).contains("declared too small");
        assert!(lines[..2].iter().all(is_too_small), "{lines:#?}");
        assert_eq!(lines[2]["verdict"], "agree");
    }
}

/// The stand-in cannot run a cubin, so the PTX goes along behind it.
#[test]
#[ignore = "needs ptxas; ./x test-newer"]
fn ptxas_makes_cubins_for_the_device_at_each_level_with_newer_tools() {
    let (ptxas, prefix) = (newer_tool("ptxas"), Prefix::new());
    let script = format!(
        "{} \"$@\" || exit\n[ \"$1\" = --version ] && exit\n[ \"$2\" = -arch=sm_90 ] && cat \"$3\" >>\"$5\"",
        ptxas.display()
    );
    write_script(&prefix.0.path().join("bin/ptxas"), &script);
    for route in ["ptxas(-O0)", "ptxas(-O1)", "ptxas(-O2)", "emit | ptxas(-O3)"] {
        let campaign = prefix.run(&mut fuzz(&format!("{route} | cuda(device=1)"), 300));
        assert_eq!((campaign.status, campaign.permitted()), (Some(0), 300), "{}", campaign.summary);
        assert_eq!(campaign.summary["notes"], Value::Array(Vec::new()));
    }
}

#[test]
fn a_route_that_names_no_device_uses_them_all() {
    let prefix = Prefix::new();
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/side-by-side.ll");
    let mut check = canonball(&["check", file, "--route=cuda", "--input=1.0"]);
    let (lines, _) = json_lines(check.env("CANONBALL_TOOLCHAINS", prefix.0.path()));
    let routes: Vec<_> = lines.iter().map(|line| string(&line["route"])).collect();
    assert_eq!(
        routes,
        [
            "emit | cuda@550.54.15('device=PTX model A [sm_80]')",
            "emit | cuda@550.54.15('device=PTX model B [sm_90]')"
        ]
    );
}

#[test]
fn a_lost_device_a_stale_buffer_and_a_moment_without_memory_cost_nothing() {
    let prefix = Prefix::new();
    let healthy = prefix.run(&mut with_fault("none", 600));
    for fault in ["lost", "stale", "crowded"] {
        let campaign = prefix.run(&mut with_fault(fault, 600));
        assert!(
            campaign.count("/restarts") > 0 && campaign.findings.is_empty(),
            "{}",
            campaign.summary
        );
        assert_eq!(campaign.summary["verdicts"], healthy.summary["verdicts"]);
    }
}

#[test]
fn a_driver_that_crashes_on_one_program_is_bisected_down_to_it() {
    let prefix = Prefix::new();
    let campaign = prefix.run(with_fault("crash", 64).arg(starting_with("neg-of-sqrt.ptx")));
    assert_eq!(campaign.permitted() + campaign.count("/verdicts/crash"), 64);
    let [finding] = &campaign.findings[..] else { panic!("{:#?}", campaign.findings) };
    assert_eq!((string(&finding["verdict"]), &finding["instructions"]), ("crash", &2.into()));
    assert!(
        string(&finding["summary"]).ends_with("with `Assertion 'planted' failed.`"),
        "{finding:#}"
    );
    assert_eq!(prefix.reproduce(finding), Some(1));
}

#[test]
fn wrong_bits_are_filed_only_if_they_repeat() {
    let prefix = Prefix::new();
    let steady = prefix.run(with_fault("wrong", 1).arg(starting_with("mul.ptx")));
    assert!(
        steady
            .findings
            .iter()
            .any(|finding| string(&finding["summary"]).starts_with("the driver compiles `mul"))
    );
    assert_eq!(prefix.reproduce(&steady.findings[0]), Some(1));

    let flaky = prefix.run(&mut with_fault("flaky", 600));
    assert!(
        flaky.count("/verdicts/miscompile") > 0 && flaky.findings.is_empty(),
        "{}",
        flaky.summary
    );
    let is_half_the_time = |note: &Value| {
        ["2", "3"]
            .iter()
            .any(|runs| note["detail"] == format!("it repeats in {runs} of 5 runs alone"))
    };
    let notes = flaky.summary["notes"].as_array().unwrap();
    assert!(
        notes.iter().any(|note| note["kind"] == "flaky" && is_half_the_time(note)),
        "{notes:#?}"
    );
}

#[test]
fn a_result_that_is_never_written_is_a_finding_of_its_own() {
    let prefix = Prefix::new();
    let campaign = prefix.run(with_fault("unwritten", 1).arg(starting_with("rcp.ptx")));
    assert!(
        string(&campaign.findings[0]["summary"])
            .starts_with("the driver never writes the result of `rcp"),
        "{:#?}",
        campaign.findings
    );
    assert_eq!(prefix.reproduce(&campaign.findings[0]), Some(1));
}

#[test]
fn the_self_test_says_which_devices_can_be_trusted() {
    let prefix = Prefix::new();
    let mut doctor = canonball(&["doctor", "--self-test"]);
    let (lines, status) = json_lines(
        doctor.env("CANONBALL_TOOLCHAINS", prefix.0.path()).env("CUDA_MODEL_FAULT", "wrong"),
    );
    let of = |api| lines.iter().find(|line| line["api"] == api).unwrap();
    assert_eq!(
        ["vulkan", "opencl", "cuda"].map(|api| of(api)["trusted"] == true),
        [true, true, false]
    );
    assert!(
        string(&of("cuda")["self_test"])
            .starts_with("arithmetic on half gives 0xcac0 for (0x3e00, 0x4080)")
    );
    assert_eq!(status, Some(1));
}

#[test]
fn a_printed_table_marks_only_the_card_that_fails_its_self_test() {
    let (prefix, mut matrix) = (Prefix::new(), canonball(&["matrix", "minmax", "--route=cuda"]));
    matrix.arg("--out").arg(prefix.0.path()).env("CANONBALL_TOOLCHAINS", prefix.0.path());
    matrix.envs([("CUDA_MODEL_FAULT", "wrong"), ("CUDA_MODEL_FAULTY", "1")]);
    let printed = text(&matrix.output().unwrap().stdout);
    let is_marked = |card| {
        printed.lines().find(|line| line.contains(card)).map(|line| line.contains("NOT TRUSTED"))
    };
    assert_eq!(["model A", "model B"].map(is_marked), [Some(false), Some(true)], "{printed}");
}
