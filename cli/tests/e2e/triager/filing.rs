//! Reports, and the status that follows from them.

use std::fs;

use canonball_server::{Options, Tracker, TrackerSettings};
use serde_json::json;

use super::desk::{Desk, at_each_width, with_bugs};
use crate::{
    server::Fixture,
    support::wait_for,
    tracker::{LocalTracker, TOKEN},
};

/// LLVM's tracker is of the kind that goes down as a report is about to be sent.
fn with_trackers() -> Fixture {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("token"), TOKEN).unwrap();
    let stand_ins = [LocalTracker::start(true), LocalTracker::start(true)];
    // A listing has two pages, and the server makes one when it starts.
    stand_ins[0].state().last_request = Some(4);
    let hosted = |(name, stand_in): (&str, &LocalTracker)| {
        let settings = TrackerSettings {
            github: Some("ours/bugs".into()),
            api: Some(stand_in.url.clone()),
            token_file: Some("token".into()),
            ..TrackerSettings::default()
        };
        Tracker::new(name, settings, folder.path()).unwrap()
    };
    let trackers = ["llvm", "mesa"].into_iter().zip(&stand_ins).map(hosted).collect();
    let server = Fixture::with(Options { trackers, ..Options::default() });
    wait_for("the listings", || {
        (server.service.count("SELECT count(read_until) FROM trackers") == 2).then_some(())
    });
    with_bugs(
        server,
        &["llvmpipe-zero-over-x", "fneg-hoist-copies-ninf", "spirv-opt-quantize-keeps-subnormal"],
    )
}

fn await_report(desk: &Desk, id: i64, field: &str, start: &str) {
    wait_for(start, || {
        desk.finding(id)["filing"][field].as_str()?.starts_with(start).then_some(())
    });
    desk.browser.reload();
}

fn edit_and_file(desk @ Desk { browser, server }: &Desk) {
    for (id, tracker) in [(2, "llvm"), (3, ""), (1, "mesa")] {
        desk.open(&format!("/findings/{id}/filing"));
        assert_eq!(browser.value("[name=tracker]"), tracker);
    }
    browser.clear("[name=body]");
    assert!(browser.refused("[name=approve]").starts_with("A report has some text"));
    browser.type_into("[name=body]", "My **own** words.");
    browser.forget_cookies();
    assert!(browser.refused("[name=approve]").contains("needs a valid token"));
    browser.follow(".mistake a");
    browser.enter("[name=token]", &server.token);
    assert_eq!(browser.value("[name=body]"), "My **own** words.");
    wait_for("the preview", || (browser.texts(".preview strong") == ["own"]).then_some(()));

    browser.clear("[name=title]");
    browser.type_into("[name=title]", "spam");
    browser.follow("[name=approve]");
    await_report(desk, 1, "state", "refused");
    assert!(
        browser.text("#history").contains("could not file it in mesa: the tracker answered 422")
    );
    browser.follow("#to-report");
    browser.type_into("[name=title]", " no more");
    browser.follow("[name=approve]");
    await_report(desk, 1, "state", "filed");
    assert_eq!(browser.text("#status"), "filed");
    browser.clear("[name=upstream]");
    assert!(browser.refused("#save").contains("follow from its report"));
    assert!(browser.texts("#history button, [value=new], [value=confirmed]").is_empty());
}

fn take_back_what_never_left(desk @ Desk { browser, server }: &Desk) {
    desk.open("/findings/2/filing");
    browser.follow("[name=approve]");
    await_report(desk, 2, "problem", "the tracker cannot be reached");
    let state = browser.text("#filing");
    assert!(
        state.starts_with("waiting") && state.contains("The next attempt is due by 2"),
        "{state}"
    );
    browser.follow("#history button");
    assert!(browser.text("#filing").starts_with("withdrawn"));

    // A report waits for the tracker's sake too, before any attempt of its own.
    desk.open("/findings/3/filing");
    assert!(browser.refused("[name=approve]").contains("these trackers: llvm, mesa"));
    browser.click("[name=tracker] :nth-child(2)");
    browser.follow("[name=approve]");
    assert!(browser.text("#filing").contains("The tracker cannot be reached"));

    server.sql("UPDATE filings SET state = 'unsettled', problem = 'no answer' WHERE finding = 3");
    assert!(browser.refused(".done [name=events]").contains("may have reached its tracker"));
    browser.click(".done [formmethod=dialog]");
    browser.follow("#to-report");
    browser.follow("#withdraw button");
    assert_eq!(desk.outcome(), "#3: you withdrew the report for llvm.");
    assert_eq!(browser.texts("[name=approve]").len(), 1);
}

fn link_by_hand(desk @ Desk { browser, server }: &Desk) {
    desk.open("/findings/2");
    browser.enter("[name=upstream]", "https://example.org/2");
    assert_eq!(browser.text("#status"), "filed");
    browser.follow(".done [name=events]");
    assert_eq!(browser.text("#status"), "new");
    browser.enter("[name=upstream]", "https://example.org/2");
    let closing = server.post("triage", json!({"findings": [2], "status": "invalid"})).unwrap();
    browser.reload();
    browser.clear("[name=upstream]");
    browser.follow("#save");
    server.post("triage/undo", closing).unwrap();
    desk.open("/");
    assert_eq!(browser.texts("#to-file .number"), ["#2"], "with no link, it is not filed again");
}

#[test]
fn a_report_is_kept_until_it_is_sent_and_the_status_keeps_step_with_it() {
    at_each_width(with_trackers, |desk| {
        edit_and_file(desk);
        take_back_what_never_left(desk);
        link_by_hand(desk);
    });
}
