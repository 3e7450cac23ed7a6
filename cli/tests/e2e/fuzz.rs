//! Campaigns with no server, on the real tools.

use std::path::Path;

use serde_json::Value;

use crate::support::{
    Campaign, canonball, fuzz, reproduce, round_trip, seed, starting_with, string, text,
    without_drivers, write_script,
};

const INSTCOMBINE: &str = "opt(-passes=instcombine) | model";

#[test]
fn instcombine_is_read_back_judged_and_caught() {
    let out = tempfile::tempdir().unwrap();
    let campaign = Campaign::run(
        fuzz(INSTCOMBINE, 12_000).args([&starting_with("instcombine.ll"), "--out"]).arg(out.path()),
    );
    assert_eq!((campaign.status, campaign.count("/programs")), (Some(1), 12_000));
    assert!(campaign.count("/changed_judged") * 100 >= campaign.count("/changed") * 95);
    assert!(campaign.count("/changed") > 3000 && campaign.count("/verdicts/legal") > 0);
    assert!(
        campaign.summary["cpu_seconds"].as_f64() > campaign.summary["tool_cpu_seconds"].as_f64()
    );

    let idle_opt = out.path().join("idle-opt");
    write_script(&idle_opt, "case $1 in -passes=*) shift;; esac; exec opt-22 \"$@\"");
    assert!(campaign.findings.iter().any(|finding| finding["verdict"] == "miscompile"));
    for finding in &campaign.findings {
        // What instcombine leaves to instsimplify is blamed on that.
        let passes = ["instcombine in ", "instsimplify in "];
        let blame = string(&finding["blame"]);
        assert!(passes.iter().any(|pass| blame.starts_with(&format!("{pass}opt@22"))), "{blame}");
        assert!(finding["instructions"].as_u64() <= Some(5), "{}", finding["summary"]);
        let folder = Path::new(string(&finding["reproducer"]));
        assert_eq!(reproduce(folder, &[]).status.code(), Some(1));
        assert_eq!(reproduce(folder, &[("OPT", &idle_opt)]).status.code(), Some(0));
    }
}

#[test]
fn a_seed_replays_a_campaign() {
    let run = || {
        let Campaign { findings, summary, .. } = Campaign::run(&mut fuzz(INSTCOMBINE, 3000));
        (findings, summary["verdicts"].clone(), summary["corpus"].clone())
    };
    assert_eq!(run(), run());
}

#[test]
#[ignore = "a discovery campaign; ./x test-long"]
fn class_select_keeps_what_mul_one_loses() {
    let lost = |lowering| {
        let campaign = Campaign::run(&mut fuzz(&round_trip(lowering), 3000));
        assert!(campaign.count("/evaluations") > 150_000);
        let notes = campaign.summary["notes"].as_array().unwrap();
        assert!(
            notes
                .iter()
                .any(|note| note["kind"] == "gap" && note["subject"] == "the denormal mode")
        );
        // The route's other tools lose guarantees of their own.
        let findings = campaign.findings.iter().filter(|finding| finding["proposal"] == true);
        let mut guarantees: Vec<_> =
            findings.map(|f| string(&f["witness"]["guarantee"]).to_owned()).collect();
        guarantees.sort();
        guarantees
    };
    assert_eq!(lost("mul-one"), ["canonical-flush", "canonical-quiet"]);
    assert_eq!(lost("class-select"), [""; 0]);
}

#[test]
fn a_route_that_changes_nothing_finds_nothing() {
    // Enough for some loops with a line that LLVM 14 refuses, and that their result does not need.
    let options =
        ["--route=opt@14(-passes=verify) | model", "--programs=20000", "--jobs=1", &seed()];
    let output = canonball(&["fuzz"]).args(options).output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert!(
        text(&output.stdout).ends_with("and modes\nVerdicts   20,000 unchanged\nFindings   0\n")
            && text(&output.stderr).contains("Nothing was tested"),
        "{}",
        text(&output.stdout)
    );
}

/// The processor is an independent reference for the oracle, and the reverse.
#[test]
fn compiled_code_stays_within_the_permitted_sets() {
    // Feedback would seek out the real bugs.
    let campaign = Campaign::run(fuzz("cpu", 3000).arg("--blind"));
    // About 1 program in 70 meets a real bug, mostly a constant fold that ignores the denormal mode.
    assert!(
        campaign.permitted() >= 2930 && campaign.count("/verdicts/agree") > 1000,
        "{}",
        campaign.summary
    );
}

#[test]
fn spirv_from_the_translator_is_read_back() {
    check_spirv_is_read_back("llvm-spirv@15 | model");
}

#[test]
#[ignore = "the probes of these routes are slow; ./x test-long"]
fn spirv_from_llc_is_read_back_and_the_translators_is_run() {
    check_spirv_is_read_back("llc(-O0 -mtriple=spirv64-unknown-unknown) | model");
    check_spirv_is_read_back("llvm-spirv@15 | llvm-spirv@15(-r) | cpu");
}

/// A misread opcode or a wrong built-in would show as a miscompile.
fn check_spirv_is_read_back(route: &str) {
    let campaign = Campaign::run(&mut fuzz(route, 1500));
    let summary = &campaign.summary;
    assert!(
        campaign.count("/changed_judged") * 100 >= campaign.count("/changed") * 95,
        "{summary}"
    );
    assert!(campaign.count("/evaluations") > 90_000, "{summary}");
    // Both writers really do turn `sitofp i1 true` into 1.0 and `minimum` into `fmin`, and fold constants
    // without the denormal mode.
    let is_unexplained = |finding: &&Value| {
        let known =
            ["sitofp i1", "sitofp <2 x i1>", "sitofp <4 x i1>", "llvm.minimum.", "llvm.maximum."];
        finding["verdict"] != "crash"
            && !string(&finding["blame"]).starts_with("cpu's own")
            && !string(&finding["signature"]).contains("[flushing, constants")
            && !known.iter().any(|bug| string(&finding["program"]).contains(bug))
    };
    assert_eq!(campaign.findings.iter().find(is_unexplained), None);
    let notes = summary["notes"].as_array().unwrap();
    assert!(notes.iter().any(|note| note["kind"] != "gap" && note["subject"] == "canonicalize"));
}

#[test]
fn doctor_lists_what_works_and_what_to_install() {
    let output = canonball(&["doctor", "--json"]).output().unwrap();
    let lines: Vec<Value> =
        text(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines.iter().any(|line| line["name"] == "opt"
            && string(&line["installed"][0]["version"]).starts_with("22."))
    );
    let lavapipe =
        lines.iter().find(|line| line["api"] == "vulkan" && line["version"] == "22.3.6").unwrap();
    assert_eq!(lavapipe["declares"][0], "shaderSignedZeroInfNanPreserveFloat16");
    // Debian has neither naga nor CUDA.
    let routes = lines.iter().filter(|line| {
        let route = line["route"].as_str().filter(|_| line["type"] == "route");
        route.is_some_and(|route| !route.starts_with("naga") && !route.ends_with("cuda"))
    });
    assert!(
        routes.clone().count() >= 18 && routes.clone().all(|route| route["problem"].is_null()),
        "{lines:#?}"
    );

    let bare = without_drivers(canonball(&["doctor"]).env("PATH", "/nowhere")).output().unwrap();
    assert_eq!(bare.status.code(), Some(2));
    assert!(text(&bare.stdout).contains(
        "llvm-spirv    missing         install the SPIR-V translator (Debian: llvm-spirv-15"
    ));
}
