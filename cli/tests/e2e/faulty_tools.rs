//! A tool that crashes on one program costs that program only, and one that hangs costs one search. The
//! faults are planted, in a wrapper around the real `opt`.

use std::path::Path;

use tempfile::TempDir;

use crate::support::{Campaign, fuzz, reproduce, starting_with, string, write_script};

/// A prefix with an `opt` of version 22.99, which filters its input through the `awk` program first.
fn planted(awk: &str, on_failure: &str) -> TempDir {
    let prefix = tempfile::tempdir().unwrap();
    let script = format!(
        r#"[ "$1" = --version ] && exec echo 'LLVM version 22.99.0git'
           for argument; do case $argument in 0-*.ll) input=$argument;; esac; done
           awk '{awk}' "$input" > planted.ll || {{ {on_failure}; }}
           mv planted.ll "$input" && exec opt-22 "$@""#
    );
    write_script(&prefix.path().join("bin/opt"), &script);
    prefix
}

/// Fails on a module in which one function has an fma of a negation.
const ON_FMA_OF_FNEG: &str = r#"/^define/ { negated = "none" } /= fneg/ { negated = $1 "," } /llvm.fma/ && index($0, negated) { exit 1 } { print }"#;

fn run(prefix: &TempDir, route: &str, programs: usize, arguments: &[&str]) -> Campaign {
    let mut command = fuzz(route, programs);
    command.args(arguments).arg("--out").arg(prefix.path().join("out"));
    let campaign = Campaign::run(command.env("CANONBALL_TOOLCHAINS", prefix.path()));
    assert_eq!(campaign.count("/programs"), programs as u64);
    campaign
}

/// Every other program was judged, but for those `passed_over`, and the one finding is minimal.
fn check_one_failure(campaign: &Campaign, verdict: &str, passed_over: u64) {
    let [failed, agreed] =
        [verdict, "unchanged"].map(|verdict| campaign.count(&format!("/verdicts/{verdict}")));
    assert!(failed > 0 && failed + agreed + passed_over == campaign.count("/programs"));
    let [finding] = &campaign.findings[..] else { panic!("{:?}", campaign.findings) };
    assert_eq!(
        (string(&finding["verdict"]), string(&finding["blame"])),
        (verdict, "opt@22.99.0git")
    );
    assert!(string(&finding["summary"]).contains("fneg(x)"), "{}", finding["summary"]);
    assert_eq!(finding["instructions"], 2);
}

#[test]
fn a_crash_is_isolated_reduced_and_filed() {
    let prefix = planted(
        ON_FMA_OF_FNEG,
        "echo 'opt: a.cpp:1: Assertion `planted` failed.' >&2; kill -ABRT $$",
    );
    let campaign = run(&prefix, "opt@22.99 | model", 128, &[&starting_with("fma-of-fneg.ll")]);
    check_one_failure(&campaign, "crash", 0);

    let folder = Path::new(string(&campaign.findings[0]["reproducer"]));
    assert_eq!(
        reproduce(folder, &[("OPT", &prefix.path().join("bin/opt"))]).status.code(),
        Some(1)
    );
    assert_eq!(reproduce(folder, &[("OPT", Path::new("opt-22"))]).status.code(), Some(0));
}

#[test]
fn a_hang_is_cut_short() {
    let prefix = planted(ON_FMA_OF_FNEG, "sleep 1000");
    let campaign = run(
        &prefix,
        "opt@22.99 | model",
        128,
        &["--tool-timeout=1s", &starting_with("fma-of-fneg.ll")],
    );
    let passed_over = campaign.count("/skipped/a tool hung on another program of its batch");
    assert!(campaign.count("/verdicts/timeout") == 1 && passed_over > 0, "{}", campaign.summary);
    check_one_failure(&campaign, "timeout", passed_over);
}

#[test]
fn an_endless_loop_is_one_finding_whichever_limit_ends_it() {
    let by_turns =
        r#"mkdir "$0.turn" || { rmdir "$0.turn"; head -c 400M /dev/zero | tail; }; sleep 1000"#;
    let prefix = planted(ON_FMA_OF_FNEG, by_turns);
    let arguments = ["--tool-timeout=1s", "--tool-memory=128", &starting_with("fma-of-fneg.ll")];
    let campaign = run(&prefix, "opt@22.99 | model", 128, &arguments);
    let [finding] = &campaign.findings[..] else { panic!("{}", campaign.summary) };
    assert!(string(&finding["summary"]).contains("fneg(x)"), "{}", finding["summary"]);
    assert_eq!(finding["instructions"], 2);
}

#[test]
fn a_refusal_is_not_sent_again_and_is_a_finding_only_if_an_older_build_accepts_it() {
    let prefix = planted(
        "/= fdiv.* half/ { exit 1 } { print }",
        "echo 'error: no half division' >&2; exit 1",
    );
    let campaign = run(&prefix, "opt@22.99 | model", 2000, &[]);
    assert_eq!((campaign.status, campaign.count("/verdicts/unchanged")), (Some(1), 2000));
    let [regression] = &campaign.findings[..] else { panic!("{:?}", campaign.findings) };
    assert!(string(&regression["summary"]).starts_with("opt no longer accepts `fdiv("));
    assert_eq!(campaign.summary["notes"][0]["subject"], "fdiv on half");
    assert_eq!(campaign.summary["notes"][0]["detail"], "error: no half division");
}

#[test]
fn compiled_code_that_dies_takes_only_its_own_results_with_it() {
    let prefix =
        planted(r#"{ print } /= fdiv/ { print "store volatile i8 0, ptr null" }"#, "exit 1");
    let campaign = run(&prefix, "opt@22.99 | cpu", 384, &[]);
    let [died, unchanged] =
        ["miscompile", "unchanged"].map(|it| campaign.count(&format!("/verdicts/{it}")));
    assert!(died > 10 && unchanged > 100, "{}", campaign.summary);
    assert!(campaign.findings.iter().any(|finding| finding["blame"] == "opt@22.99.0git or cpu"));
}

#[test]
fn a_tool_that_fails_at_random_for_a_while_blinds_nothing_and_is_no_finding() {
    // It counts its runs, and most of those in a stretch after its probes die.
    let prefix = planted("{ print }", "exit 1");
    let (opt, steady) = (prefix.path().join("bin/opt"), prefix.path().join("steady"));
    std::fs::rename(&opt, &steady).unwrap();
    let script = format!(
        r#"echo >>"$0.runs"; run=$(wc -l <"$0.runs")
           [ "$run" -gt 7 ] && [ "$run" -lt 300 ] && [ $((run * run * run % 101)) -lt 60 ] && kill -ABRT $$
           exec {steady:?} "$@""#
    );
    write_script(&opt, &script);
    let campaign = run(&prefix, "opt@22.99(-passes=verify) | model", 6000, &[]);
    assert_eq!((&campaign.findings[..], campaign.count("/withheld")), (&[][..], 0));
    let notes = campaign.summary["notes"].as_array().unwrap();
    assert!(!notes.is_empty() && notes.iter().all(|note| note["kind"] == "flaky"), "{notes:#?}");
    assert!(campaign.count("/verdicts/unchanged") > 5900, "{}", campaign.summary);
}

#[test]
fn what_was_withheld_is_sent_again_once_the_tool_takes_it() {
    // It is mended once it has been given a few thousand functions.
    let prefix = planted(
        r#"/^define/ { print "" >> ENVIRON["GIVEN"] } /= fdiv/ { divides = 1 } { print }
           END { close(ENVIRON["GIVEN"]); while (getline < ENVIRON["GIVEN"] > 0) given++; exit divides && given < 4000 }"#,
        "kill -SEGV $$",
    );
    let mut command = fuzz("opt@22.99(-passes=verify) | model", 30_000);
    command.env("CANONBALL_TOOLCHAINS", prefix.path()).env("GIVEN", prefix.path().join("given"));
    let campaign = Campaign::run(&mut command);
    assert_eq!(campaign.findings.len(), 1);
    let notes = campaign.summary["notes"].as_array().unwrap();
    assert!(
        notes.iter().any(|note| note["kind"] == "withheld" && note["subject"] == "fdiv"),
        "{notes:#?}"
    );
    assert!(
        notes.iter().any(|note| string(&note["detail"]).ends_with("is sent again")),
        "{notes:#?}"
    );
}

#[test]
fn a_crash_under_some_draws_of_mix_withholds_nothing_from_the_others() {
    let prefix = tempfile::tempdir().unwrap();
    let script = r#"[ "$1" = --version ] && exec echo 'LLVM version 22.99.0git'
        for argument; do case $argument in 0-*.ll) input=$argument;; esac; done
        case $1 in
        -O*) grep -q '= fdiv' "$input" && kill -SEGV $$;;
        *) grep '= fdiv' "$input" >>"$0.divisions";;
        esac
        exec opt-22 "$@""#;
    write_script(&prefix.path().join("bin/opt"), script);
    let mut command = fuzz("opt@22.99(mix) | model", 2000);
    let campaign = Campaign::run(command.env("CANONBALL_TOOLCHAINS", prefix.path()));
    let is_planted = |summary: &str| summary.contains(" dies on `fdiv(");
    assert!(campaign.findings.iter().any(|finding| is_planted(string(&finding["summary"]))));
    let divisions = std::fs::read_to_string(prefix.path().join("bin/opt.divisions")).unwrap();
    assert!(divisions.lines().count() > 30, "{}", campaign.summary);
}
