//! Aiming a campaign, resuming it, and comparing it with a baseline.

use std::fs;

use serde_json::Value;

use crate::support::{Campaign, canonball, fuzz, starting_with, string, text, write_script};

const OLD: &str = "opt@14(-passes=instsimplify) | model";
const NEW: &str = "opt@22(-passes=instcombine) | model";

#[test]
fn a_focus_finds_the_bugs_of_its_operation() {
    let campaign = Campaign::run(fuzz(NEW, 6000).arg("--focus=LDEXP"));
    let has_it = |finding: &Value| string(&finding["signature"]).contains("ldexp");
    assert!(campaign.findings.iter().any(has_it), "{:#?}", campaign.findings);

    let refusal = fuzz(NEW, 1).arg("--focus=fadd,fmull").output().unwrap();
    assert!(refusal.status.code() == Some(2) && text(&refusal.stderr).contains("fmull"));
}

#[test]
fn a_seed_is_mutated_into_a_bug_that_it_does_not_show_itself() {
    let folder = tempfile::tempdir().unwrap();
    let innocent = "\u{feff}; RUN: opt %s\r\ndefine float @narrow(float %x, float %y) {\r\n%a = fpext float %x to double\r\n\
        %b = fpext float %y to double\r\n%c = fmul double %a, %b\r\n%r = fptrunc double %c to float\r\nret float %r\r\n}\r\n";
    fs::write(folder.path().join("TEST.LL"), innocent).unwrap();
    fs::write(folder.path().join("broken.ll"), "define float @").unwrap();
    let output = fuzz(NEW, 4000).arg("--seed-corpus").arg(folder.path()).output().unwrap();
    let log = text(&output.stderr);
    assert!(log.contains("1 of 1 functions are seeds") && log.contains("broken.ll"), "{log}");
    let is_narrowing = |finding: &Value| string(&finding["signature"]).contains("fpext fptrunc ->");
    assert!(Campaign::of(&output).findings.iter().any(is_narrowing));
}

#[test]
fn a_corpus_is_resumed_and_a_damaged_one_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let run = |programs| fuzz(OLD, programs).arg("--corpus").arg(folder.path()).output().unwrap();
    let first = Campaign::of(&run(3000)).count("/corpus");
    // So few programs can fill it only if they are the stored ones.
    let resumed = Campaign::of(&run(first as usize)).count("/corpus");
    assert!(first > 50 && resumed * 4 >= first * 3, "{first} {resumed}");

    let file = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    fs::write(&file, "{").unwrap();
    let refusal = run(1);
    assert!(
        refusal.status.code() == Some(2) && text(&refusal.stderr).contains("cannot use the corpus")
    );
    assert_eq!(fs::read_to_string(file).unwrap(), "{");
}

#[test]
fn a_baseline_leaves_only_regressions() {
    let against = |baseline| {
        Campaign::run(fuzz(NEW, 500).args([
            "--baseline",
            baseline,
            &starting_with("instcombine.ll"),
        ]))
    };
    let mut regressions = against("16").findings;
    regressions.retain(|finding| finding["verdict"] == "miscompile");
    assert!(!regressions.is_empty());
    for finding in regressions {
        let attempts = finding["history"][0]["attempts"].as_array().unwrap();
        let old = attempts.iter().find(|attempt| string(&attempt["version"]).starts_with("16."));
        assert_eq!(old.unwrap()["status"], "good", "{finding:#}");
    }

    let same = against("/usr/lib/llvm-22");
    assert!(same.count("/skipped/the baseline does not get it right either") > 0);
    assert_eq!((same.status, same.findings), (Some(0), vec![]));
}

#[test]
fn the_time_is_kept_though_a_tool_hangs_and_a_route_that_never_ran_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let hang = "grep -qs @f1 0-source.ll && exec sleep 1000; exec opt-22 \"$@\"";
    write_script(&folder.path().join("hung/bin/opt"), hang);
    fs::write(folder.path().join("canonball.toml"), "[builds]\nhung = \"hung\"\n").unwrap();
    let routes = ["--route=opt@hung(-passes=verify) | model", "--route=llc(-O2) | cpu"];
    // The end of the time stops the tool long before it would count as hung.
    let mut command = canonball(&["fuzz", "--jobs=1", "--time=3s", "--tool-timeout=60s"]);
    let output = command.args(routes).current_dir(&folder).output().unwrap();
    let (summary, log) = (text(&output.stdout), text(&output.stderr));
    assert!(
        summary.contains("Not run    llc@") && log.contains("nothing could be judged"),
        "{summary}{log}"
    );
    assert!(output.status.code() == Some(2) && !summary.contains("Noted"), "{summary}");
}

#[test]
fn a_bug_that_two_routes_share_is_reduced_on_one() {
    let reduced = |second: &[&str]| {
        let campaign =
            Campaign::run(fuzz(NEW, 256).arg(starting_with("instcombine.ll")).args(second));
        assert!(!campaign.findings.is_empty());
        (campaign.count("/reduced"), campaign.count("/divergences"))
    };
    let (alone, both) =
        (reduced(&[]), reduced(&["--route=opt@22(-passes=instcombine,verify) | model"]));
    assert!(both.1 > alone.1 && both.1 - both.0 > alone.1 - alone.0, "{alone:?} {both:?}");
}
