//! Reading findings, and searching for them.

use std::{fs, process::Command};

use canonball_findings::Status;
use canonball_protocol::{JobResult, Profile};
use canonball_route::Release;
use itertools::Itertools;
use serde_json::json;

use super::desk::{Desk, at_each_width, with_bugs};
use crate::{
    reproducers::run_lit,
    server::{Actor, Fixture},
    support::wait_for,
};

fn with_varied_bugs() -> Fixture {
    with_bugs(
        Fixture::new(),
        &[
            "llvmpipe-zero-over-x",
            "ldexp-to-fmul-unsigned-exponent",
            "aarch64-fneg-fma-to-fnmadd",
            "select-to-minnum-flushes",
            "glslang-round-fold-adds-half",
        ],
    )
}

fn read_the_overview(desk @ Desk { browser, server }: &Desk) {
    desk.open("/");
    assert!(browser.text("#testing").contains("testing nothing now"));
    server.post("campaigns", json!({"route": "opt(-O2) | cpu"})).unwrap();
    let tools = vec![Release { subject: "opt".to_owned().into(), version: "99.0.0".into() }];
    server.worker.beat_as(Profile { tools, campaigns: vec![1], ..Actor::profile() }, Vec::new());
    browser.reload();
    assert_eq!(
        browser.text("#testing"),
        "Canonball is testing cpu and opt, in 1 campaign on 1 worker."
    );
    assert!(browser.is_in_view("#new .item") && browser.texts("#new .tag")[0] == "high");
    assert!(browser.texts("#regressions .number").contains(&"#2".into()));
    let traits = browser.texts("#new .traits");
    for row in [
        "float · dynamic · llvmpipe",
        "float · ieee · aarch64",
        "float · preserve-sign · any target",
    ] {
        assert!(traits.contains(&row.into()), "{traits:?}");
    }

    // It passes on the newest build, and is no less without a report for that.
    let retest = |job: &canonball_protocol::Job| {
        server.worker.end(job, JobResult::Retested { status: Status::Good })
    };
    wait_for("retests", || Some(server.worker.errands()).filter(|jobs| !jobs.is_empty()))
        .iter()
        .for_each(retest);
    for change in [
        json!({"findings": [2], "status": "confirmed"}),
        json!({"findings": [1], "muted": "..3"}),
        json!({"findings": [3], "muted": ".."}),
    ] {
        server.post("triage", change).unwrap();
    }
    browser.reload();
    assert_eq!(browser.texts("#to-file .number"), ["#2"]);
    assert_eq!(browser.texts("#new .number").iter().sorted().collect_vec(), ["#1", "#4", "#5"]);
    browser.follow("#to-file .item a");
    assert!(browser.text("#history").contains("retested it on opt@99.0.0, where it passes"));
}

fn read_a_finding(desk @ Desk { browser, .. }: &Desk) {
    desk.open("/findings/2");
    let cut_off = "[...document.querySelectorAll('.bits td *, .listing td *')].filter(part =>
        part.getBoundingClientRect().right > part.closest('.card').getBoundingClientRect().right).length";
    assert_eq!(browser.evaluate(cut_off), 0);
    assert!(browser.texts(".pattern code").iter().any(|hex| hex.len() == "0x".len() + 16));

    desk.open("/findings/1");
    assert_eq!(browser.texts(".bits tbody + tbody th")[..2], ["Reference", "Observed on vulkan"]);
    assert_eq!(browser.texts(".bits mark"), ["1", "0"], "-0 and +0 differ in the sign alone");
    browser.click(".files li:has([href$='/0-source.spvasm']) summary");
    assert!(browser.text(".files [open] pre").contains("OpFDiv"));
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
}

fn search(desk @ Desk { browser, .. }: &Desk) {
    desk.open("/findings");
    for (words, ids) in [
        ("#3", &["3"][..]),
        ("mesa", &["1"]),
        ("Lavapipe OpFDiv", &["1"]),
        ("\"x) gives +0 instead\" llvm", &["3"]),
        ("\"gives instead\"", &[]),
    ] {
        browser.clear("[name=q]");
        browser.enter("[name=q]", words);
        assert_eq!(desk.rows(), ids, "{words}");
    }
    desk.open("/findings?q=2");
    assert!(
        browser.is_in_view("#numbered a") && browser.text("#numbered").starts_with("Finding 2:")
    );

    desk.open("/findings?since=2026-01-01T08:00:00Z&limit=2");
    browser.follow("[rel=next]");
    assert_eq!(browser.text("#position"), "3 to 4 of 5");
    browser.follow("[rel=prev]");
    assert!(browser.text("#position") == "1 to 2 of 5" && browser.texts("[rel=prev]").is_empty());

    browser.type_into("[name=regressed]", "opt@14..22");
    browser.click("#version summary");
    let versions = browser.texts("#version span:not(.quiet)");
    assert!(versions.iter().all(|version| version.contains('@')), "{versions:?}");
    browser.follow("#version [value^='opt@22']");
    assert_eq!(browser.value("[name=since]"), "2026-01-01T08:00:00Z");
    assert!(browser.value("[name=regressed]") == "opt@14..22" && desk.rows().contains(&"2".into()));
    browser.leave(|| browser.back());
    wait_for("the form as it is applied", || {
        browser.value("[name=regressed]").is_empty().then_some(())
    });
    assert!(browser.texts(".filters :checked").is_empty());
}

fn download_tests(desk @ Desk { browser, server }: &Desk) {
    desk.open("/findings?tool=opt,vulkan&limit=1");
    browser.click("#tests");
    let archive = browser.downloaded("tests.tar");
    let mut unpack = Command::new("tar");
    assert!(
        unpack
            .arg("xf")
            .arg(&archive)
            .current_dir(&server.service.folder)
            .status()
            .unwrap()
            .success()
    );
    fs::remove_file(archive).unwrap();
    let suite = server.service.path("tests");
    assert!(suite.join("0001-miscompile.spvasm").exists());
    let (results, log) = run_lit(&suite, "/usr/lib/llvm-22/bin".as_ref());
    let expected = ["0002-miscompile", "0004-miscompile"].map(|name| (name.to_owned(), false));
    assert_eq!(results.into_iter().sorted().collect_vec(), expected, "{log}");
}

#[test]
fn findings_are_read_whole_found_by_their_words_and_downloaded() {
    at_each_width(with_varied_bugs, |desk| {
        read_a_finding(desk);
        search(desk);
        download_tests(desk);
        read_the_overview(desk);
    });
}

#[test]
fn a_filter_offers_every_value_that_some_finding_has() {
    let server = Fixture::new();
    let folders = fs::read_dir(format!("{}/bugs", crate::support::ROOT)).unwrap().flatten();
    let names = folders.filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name());
    let names = names.map(|name| name.into_string().unwrap()).sorted().step_by(3).collect_vec();
    let server = with_bugs(server, &names.iter().map(String::as_str).collect_vec());
    let counted = server.site.json("/api/v1/findings")["counts"]["operation"].take();
    let offered = server.browser_at("/findings").texts("#operation input").len();
    assert!(offered > 24 && offered == counted.as_object().unwrap().len(), "{offered}");
}
