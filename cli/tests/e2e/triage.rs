//! The life of a finding.

use canonball_findings::{Evidence, Status};
use canonball_protocol::{Completion, JobResult, Profile};
use canonball_route::Release;
use serde_json::{Value, json};

use crate::{
    server::{Actor, Fixture, renamed},
    service::Service,
    support::{seed, wait_for},
};

fn refused(answer: Result<Value, (u16, String)>, cause: &str) {
    assert!(
        answer.as_ref().is_err_and(|(status, message)| *status < 500 && message.contains(cause)),
        "{answer:?}"
    );
}

#[test]
fn each_action_is_recorded_and_undone_field_by_field() {
    let server = Fixture::new();
    assert_eq!(["one", "two", "three"].map(|name| server.worker.report(&renamed(name))), [1, 2, 3]);
    let (change, undo) = (
        |body| server.post("triage", body),
        |events: &Value| server.post("triage/undo", events.clone()),
    );
    let fields = |id: i64| {
        let finding = server.site.json(&format!("/api/v1/findings/{id}"));
        json!(["status", "duplicate_of", "assignee"].map(|field| &finding[field]))
    };

    let duplicated = change(json!({"findings": [2, 3], "duplicate_of": 1})).unwrap();
    let assigned =
        change(json!({"findings": [2], "assignee": " optimizers ", "comment": "Why?"})).unwrap();
    assert_eq!(server.site.json("/api/v1/findings/1")["duplicates"], json!([2, 3]));
    for (body, cause) in [
        (json!({"findings": [1], "duplicate_of": 2}), "itself a duplicate of 1"),
        (json!({"findings": [1], "duplicate_of": 1}), "of itself"),
        (json!({"findings": [1], "status": "duplicate"}), "number of the original"),
        (json!({"findings": [1], "status": "filed"}), "needs its upstream report"),
        (json!({"findings": [1], "upstream": "javascript:alert(1)"}), "http or https"),
        (json!({"findings": [1], "muted": "old"}), "19..22"),
        (json!({"findings": [1, 9], "status": "invalid"}), "no finding 9"),
    ] {
        refused(change(body), cause);
    }
    assert_eq!(fields(1), json!(["new", null, null]));

    let rejected = change(json!({"findings": [3], "status": "wont-fix"})).unwrap();
    refused(undo(&duplicated), "undo the later change first");
    let undoing = undo(&rejected).unwrap();
    undo(&duplicated).unwrap();
    assert_eq!(
        [fields(2), fields(3)],
        [json!(["new", null, "optimizers"]), json!(["new", null, null])]
    );
    refused(undo(&duplicated), "has been undone");
    refused(undo(&undoing), "no decision");
    undo(&assigned).unwrap();
    let events = server.site.json("/api/v1/findings/2")["events"].take();
    let history: Vec<_> = events
        .as_array()
        .unwrap()
        .iter()
        .map(|event| json!([event["deed"]["kind"], event["undone"]]))
        .collect();
    assert_eq!(
        json!(history[..4]),
        json!([["change", true], ["change", true], ["comment", true], ["undoing", false]])
    );
    assert_eq!(events[0]["actor"], "test");
    assert!(
        server.site.get("/findings/2").1.contains("withdrawn comment</summary><blockquote>Why?")
    );

    let comment = json!({"findings": [1], "comment": "Mine.", "seen": 0});
    let (first, again) = (change(comment.clone()).unwrap(), change(comment).unwrap());
    assert_eq!(again["events"], json!([]));
    let (_, answer) = server.site.post(
        "/api/v1/triage/undo",
        &server.service.token("triager"),
        &first.to_string(),
    );
    assert!(answer.contains("only its author"), "{answer}");
}

#[test]
fn a_delivery_is_a_change_that_no_stale_request_or_undo_reverses() {
    let server = Fixture::new();
    server.worker.report(&renamed("one"));
    let change = |field: &str, value: &str| {
        server.post("triage", json!({"findings": [1], field: value})).unwrap()
    };
    change("upstream", "https://example.org/mistaken");
    let unlinking = change("upstream", "");
    let report = json!({"tracker": "folder", "title": "A title", "body": "A text"});
    let seen = server.post("findings/1/filing", report).unwrap()["events"][0].take();
    wait_for("the report", || server.site.findings("status=filed").pop());
    refused(server.post("triage/undo", unlinking), "Canonball marked it filed since");
    let stale = json!({"findings": [1], "status": "invalid", "seen": seen});
    refused(server.post("triage", stale), "Canonball marked it filed after");

    let assigning = change("assignee", "folds");
    server.sql(r#"UPDATE findings SET triage = triage || '{"assignee": "set in SQL"}'"#);
    refused(server.post("triage/undo", assigning), "has changed since");
}

#[test]
fn a_report_that_turns_up_after_its_finding_was_closed_makes_it_filed_when_it_reopens() {
    let server = Fixture::new();
    server.worker.report(&renamed("one"));
    let (finding, report) = (
        || server.site.json("/api/v1/findings/1"),
        json!({"tracker": "folder", "title": "A title", "body": "A text"}),
    );
    let await_delivery =
        || wait_for("the report", || (finding()["filing"]["state"] == "filed").then_some(()));
    server.post("findings/1/filing", report).unwrap();
    await_delivery();
    refused(server.post("findings/1/filing/withdraw", json!({})), "no report that waits");
    refused(server.post("triage", json!({"findings": [1], "status": "new"})), "from its report");

    // As if its reply had been lost, and a triager had then given up on it.
    server.sql(
        r#"UPDATE filings SET state = 'withdrawn', location = NULL; UPDATE findings SET triage = '{"status": "new"}'"#,
    );
    let closing = server.post("triage", json!({"findings": [1], "status": "invalid"})).unwrap();
    server.sql("UPDATE trackers SET read_until = NULL");
    await_delivery();
    assert_eq!(finding()["status"], "invalid");
    server.post("triage/undo", closing).unwrap();
    assert_eq!(finding()["status"], "filed");
}

/// Has a new version of `opt` appear, and answers its retest.
fn retest_on(server: &Fixture, version: &str, status: Status) {
    let tools = vec![Release { subject: "opt".to_owned().into(), version: version.into() }];
    server.worker.beat_as(Profile { tools, ..Actor::profile() }, Vec::new());
    let job = wait_for("a retest", || server.worker.errands().pop());
    server
        .worker
        .client
        .send(&Completion { lease: job.lease, result: JobResult::Retested { status } })
        .unwrap();
}

fn on_version(evidence: &Evidence, version: &str) -> Evidence {
    let mut evidence = evidence.clone();
    evidence.divergence.route.stages[0].version = Some(version.into());
    evidence
}

#[test]
fn fixed_needs_a_newer_build_that_passes_and_a_recurrence_opens_a_regression() {
    let server = Fixture::new();
    let evidence = server.reduced("canonicalize-class-drops-negzero", 22);
    let (finding, close) = (
        |id| server.site.json(&format!("/api/v1/findings/{id}")),
        |id| server.post("triage", json!({"findings": [id], "status": "fixed"})),
    );
    server.worker.report(&evidence);
    refused(close(1), "until a retest passes");
    retest_on(&server, "90.0.0", Status::NotApplicable("it lacks the operation".into()));
    refused(close(1), "until a retest passes");
    retest_on(&server, "91.0.0", Status::Good);
    assert_eq!(server.site.json("/api/v1/overview")["to_close"]["total"], 1);
    close(1).unwrap();
    assert_eq!(
        server.worker.beat(Vec::new()).known.unwrap().findings[0]
            .fixed_in
            .as_ref()
            .unwrap()
            .version,
        "91.0.0"
    );

    assert_eq!(server.worker.report(&evidence), 1, "an old build still has the bug");
    retest_on(&server, "92.0.0", Status::Failing);
    assert_eq!(
        (&finding(1)["regressions"], &finding(2)["regression_of"]),
        (&json!([2]), &json!(1))
    );
    assert_eq!([&finding(1)["status"], &finding(2)["status"]], ["fixed", "new"]);
    assert_eq!(
        [&finding(2)["history"][0]["last_good"], &finding(2)["history"][0]["first_bad"]],
        ["91.0.0", "92.0.0"]
    );
    refused(close(2), "until a retest passes");

    server.post("triage", json!({"findings": [1], "muted": "93.."})).unwrap();
    retest_on(&server, "93.0.0", Status::Good);
    close(2).unwrap();
    let again = on_version(&evidence, "94.0.0");
    assert_eq!([server.worker.report(&again), server.worker.report(&again)], [3, 3]);
    assert_eq!(finding(3)["regression_of"], 2);

    server.post("triage", json!({"findings": [3], "muted": "..93"})).unwrap();
    server.worker.report(&evidence);
    assert_eq!(finding(3)["sightings"], 2);

    server.post("triage", json!({"findings": [3], "duplicate_of": 2})).unwrap();
    assert_eq!(
        (server.worker.report(&again), &finding(4)["regression_of"]),
        (4, &json!(2)),
        "a duplicate is fixed with its original"
    );
}

#[test]
fn a_worker_reports_nothing_of_a_finding_on_the_versions_that_it_is_muted_for() {
    let service = Service::new();
    let (mut server, token) = (service.server(&["--lease=1s"]), service.token("admin"));
    let site = &server.site();
    service.campaign(
        site,
        &token,
        &["create", "opt@19(-passes=instsimplify) | model", "--focus=ldexp"],
    );
    let start = || {
        service.start(service.worker("one", &site.0, &token, "/usr/lib/llvm-19/bin").arg(seed()))
    };
    let finding = || site.findings("q=ldexp+constants&limit=1").pop();
    let mute = |versions| {
        assert_eq!(
            site.post(
                "/api/v1/triage",
                &token,
                &json!({"findings": [finding().unwrap()["id"]], "muted": versions}).to_string()
            )
            .0,
            200
        )
    };
    let programs = || service.count("SELECT sum(programs) FROM statistics");

    let mut first = start();
    wait_for("the finding", finding);
    first.end(nix::sys::signal::Signal::SIGTERM);
    let (sightings, enough) = (finding().unwrap()["sightings"].clone(), 2 * programs() + 2000);
    mute("19");
    // With the same seed it meets the same programs again.
    let _second = start();
    wait_for("more programs", || (programs() > enough).then_some(()));
    assert_eq!(finding().unwrap()["sightings"], sightings);
    mute("20..");
    wait_for("a sighting", || finding().filter(|now| now["sightings"] != sightings));
}
