//! Each finding is filed once, whatever fails.

use std::{fs, process::Command};

use canonball_findings::Symptom;
use itertools::Itertools;
use nix::sys::signal::Signal;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::{
    amd::UNFLUSHED_CLAMP,
    reproducers::Reduced,
    server::{Actor, Fixture, evidence_in, renamed, stored_evidence},
    service::Service,
    stored::FIXTURES,
    support::{ROOT, Site, reproduce, string, text, wait_for, write_script},
    tracker::{LocalTracker, Mishap::*, TOKEN},
};

fn configure(service: &Service, trackers: &str) {
    fs::write(service.path("tracker.token"), format!("\u{feff}{TOKEN}\r\n")).unwrap();
    fs::write(service.path("canonball.toml"), trackers).unwrap();
}

fn approve(site: &Site, token: &str, id: i64, title: &str) -> (u16, String) {
    let path = format!("/api/v1/findings/{id}/filing");
    site.post(
        &path,
        token,
        &json!({"tracker": "ours", "title": title, "body": site.json(&path)["report"]["body"]})
            .to_string(),
    )
}

fn files_each_once(kind: &str) {
    let (service, tracker) = (Service::new(), LocalTracker::start(kind == "github"));
    configure(
        &service,
        &format!(
            "[trackers.ours]\n{kind} = 'ours/bugs'\napi = '{}'\ntoken-file = 'tracker.token'\ntimeout-seconds = 1\nown = true",
            tracker.url
        ),
    );
    let (token, mut doomed) = (service.token("admin"), service.server(&[]));
    let site = doomed.site();
    let worker = Actor::new(&site.0, &token);
    let ids = ["a", "b", "c", "d", "e"].map(|name| worker.report(&renamed(name)));

    tracker.state().creating.extend([ReplyHeld, Forbidden, Limited]);
    tracker.state().listing.push_back(Broken);
    assert_eq!([200, 409], ["1", "again"].map(|title| approve(&site, &token, 1, title).0));
    wait_for("a call", || tracker.state().held.first().map(drop));
    doomed.end(Signal::SIGKILL);

    let mut servers = [service.server(&[]), service.server(&[])];
    let site = &servers[0].site();
    let state = |id: i64| site.json(&format!("/api/v1/findings/{id}"))["filing"]["state"].clone();
    let await_state = |id, wanted: &str| wait_for(wanted, || (state(id) == wanted).then_some(()));
    assert_eq!(state(1), "unsettled");
    let (_, events) = approve(site, &token, 2, "withdrawn");
    assert_eq!(site.post("/api/v1/triage/undo", &token, &events).0, 200);
    approve(site, &token, 2, "filed by hand meanwhile");
    let (_, events) = site.post(
        "/api/v1/triage",
        &token,
        r#"{"findings": [2], "upstream": "https://example.org/1"}"#,
    );
    assert_eq!(state(2), "withdrawn");
    site.post("/api/v1/triage/undo", &token, &events);
    approve(site, &token, 2, "2");
    await_state(2, "filed");

    tracker.state().creating.extend([ReplyDropped, Broken]);
    tracker.state().listing.push_back(Limited);
    let events =
        [(3, "3"), (4, "4"), (5, "spam")].map(|(id, title)| approve(site, &token, id, title).1);
    await_state(5, "refused");
    assert_eq!(site.json("/api/v1/overview")["troubled_filings"], 1);
    assert_eq!(
        [approve(site, &token, 5, "5").0, site.post("/api/v1/triage/undo", &token, &events[0]).0],
        [200, 409]
    );
    await_state(5, "filed");
    await_state(4, "filed");

    let state = tracker.state();
    assert!(state.creating.is_empty() && state.listing.is_empty() && state.too_early == 0);
    assert_eq!(
        state.issues[3..].iter().map(|issue| string(&issue["title"])).sorted().collect_vec(),
        ["1", "2", "3", "4", "5"]
    );
    let links = site
        .findings("status=filed")
        .into_iter()
        .map(|mut finding| finding["upstream"].take())
        .collect_vec();
    assert_eq!(
        links,
        ids.map(|id| Value::from(format!(
            "{}/issues/{}",
            tracker.url,
            1 + state
                .issues
                .iter()
                .position(|issue| string(&issue["title"]).parse() == Ok(id))
                .unwrap()
        )))
    );
}

#[test]
fn on_github() {
    files_each_once("github");
}

#[test]
fn on_gitlab() {
    files_each_once("gitlab");
}

#[test]
fn only_the_operators_own_tracker_gets_proposals_and_automatic_reports_up_to_its_cap() {
    let (service, tracker) = (Service::new(), LocalTracker::start(true));
    let upstream = format!(
        "[trackers.ours]\ngithub = 'ours/bugs'\napi = '{}'\ntoken-file = 'tracker.token'\n",
        tracker.url
    );
    for (wrong, cause) in [
        ("automatic-per-day = 1", "a person approves"),
        ("folder = 'x'", "one of folder, github and gitlab"),
        ("onw = true", "unknown field `onw`"),
    ] {
        configure(&service, &(upstream.clone() + wrong));
        let error = text(&service.command(&["server"]).output().unwrap().stderr);
        assert!(error.contains("[trackers.ours]") && error.contains(cause), "{error}");
    }
    configure(&service, &(upstream + "[trackers.inbox]\nfolder = 'inbox'\nautomatic-per-day = 2"));
    let (token, mut server) = (service.token("admin"), service.server(&[]));
    let site = &server.site();
    let worker = Actor::new(&site.0, &token);
    assert_eq!(["a", "b", "c", "d"].map(|name| worker.report(&renamed(name))), [1, 2, 3, 4]);
    let filed = |count| {
        wait_for("reports", || {
            (site.findings("status=filed").len() >= count)
                .then(|| fs::read_dir(service.path("inbox")).unwrap().count())
        })
    };
    filed(2);
    assert!(approve(site, &token, 4, "4").1.contains("these trackers: inbox"));
    // The courier has had further turns by the time that it has delivered this.
    site.post(
        "/api/v1/findings/4/filing",
        &token,
        &json!({"tracker": "inbox", "title": "4", "body": "4"}).to_string(),
    );
    assert_eq!((filed(3), service.count("SELECT count(*) FROM filings")), (3, 3));

    // As if the server had died between writing the folder and recording that, a day ago.
    service.sql("UPDATE filings SET state = 'unsettled' WHERE finding = 4; UPDATE filings SET attempted = attempted - interval '25 hours'");
    assert_eq!(
        (filed(4), service.count("SELECT count(*) FROM filings WHERE state = 'filed'")),
        (4, 4)
    );
    assert_eq!(tracker.state().issues.len(), 3);
}

#[test]
fn what_a_tool_says_stays_in_its_code_and_mentions_nobody() {
    const HOSTILE: &str = "``` @all `#1` <img src=x> ```` @team ~~~ /close ";
    let (server, mut crash) = (Fixture::new(), stored_evidence());
    crash.divergence.symptom =
        Symptom::Crash { step: 1, message: HOSTILE.repeat(10), ending: Default::default() };
    crash.divergence.route.stages[1].push_flag(HOSTILE.into());
    crash.stages.truncate(2);
    crash.stages[1].output = None;
    crash.stages[1].commands[0].flags.push(HOSTILE.into());
    server.worker.report(&crash);

    let report = &server.site.json("/api/v1/findings/1/filing")["report"];
    assert!(
        string(&report["title"]).len() <= 255 && !string(&report["title"]).contains(['@', '#'])
    );
    let (mut is_in_block, mut code, mut prose) = (false, String::new(), String::new());
    for event in Parser::new_ext(string(&report["body"]), Options::all()) {
        match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => is_in_block ^= true,
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) if !is_in_block => {
                prose += &text
            }
            Event::Text(text) | Event::Code(text) => code += &text,
            _ => {}
        }
    }
    let prose = ["<details><summary>", "</summary>", "</details>"]
        .iter()
        .fold(prose, |prose, own| prose.replace(own, ""));
    assert!(
        code.matches("@team").count() >= 12
            && prose.ends_with("a fuzzer.")
            && !prose.contains(['@', '<', '#']),
        "{prose}"
    );
}

/// The first block of shell commands that is a whole script.
fn script_in(issue: &str) -> String {
    let blocks = Parser::new_ext(issue, Options::all()).filter_map(|event| match event {
        Event::Text(text) if text.starts_with("#!/bin/sh") => Some(text.into_string()),
        _ => None,
    });
    blocks.exactly_one().unwrap_or_else(|_| panic!("{issue}"))
}

#[test]
fn each_kind_of_finding_is_reproduced_from_the_text_of_its_issue_alone() {
    let stored =
        fs::read_dir(format!("{FIXTURES}/reproducers")).unwrap().map(|entry| entry.unwrap().path());
    let known = [
        "select-to-minnum-flushes",
        "shuffle-through-struct-intrinsic",
        "aarch64-fneg-fma-to-fnmadd",
        "aarch64-gisel-v3-fpclass-hang",
        "nvptx-fneg-fabs-not-bitwise",
        "spirv-backend-minimum-as-fmin",
    ];
    let reduced = [
        Reduced::case(&format!("{ROOT}/bugs/pocl-sleef-round-nan-poison/test.spvasm"), "opencl"),
        Reduced::case(
            "amd/amdgpu-canonicalize-dropped.ll",
            "llc@16(-mtriple=amdgcn-amd-amdhsa) | model",
        ),
        Reduced::case(UNFLUSHED_CLAMP, "radv(polaris10) | model"),
    ];
    let folders = stored
        .chain(known.map(|bug| format!("{ROOT}/bugs/{bug}").into()))
        .chain(reduced.iter().map(|reduced| reduced.folder.clone()));
    let all = folders.map(evidence_in).chain([stored_evidence()]).collect_vec();

    let (service, tracker) = (Service::new(), LocalTracker::start(true));
    configure(
        &service,
        &format!(
            "[trackers.ours]\ngithub = 'ours/bugs'\napi = '{}'\ntoken-file = 'tracker.token'\nown = true\nautomatic-per-day = 99",
            tracker.url
        ),
    );
    let (token, mut server) = (service.token("admin"), service.server(&[]));
    let worker = Actor::new(&server.site().0, &token);
    let count = all.iter().map(|evidence| worker.report(evidence)).unique().count();
    assert_eq!(count, all.len());
    // The tracker starts with three issues of other people's.
    for number in 3..3 + count {
        let issue = wait_for("an issue", || tracker.state().issues.get(number).cloned());
        let (folder, body) = (tempfile::tempdir().unwrap(), string(&issue["body"]));
        write_script(&folder.path().join("reproduce.sh"), &script_in(body));
        let output = reproduce(folder.path(), &[]);
        assert_eq!(output.status.code(), Some(1), "{}: {}", issue["title"], text(&output.stderr));
        let words = body.split("<details>").next().unwrap();
        assert!(
            ["canonball-", "| model", "`model`"].iter().all(|word| !words.contains(word)),
            "{words}"
        );
        let lint = Command::new("shellcheck")
            .args(["--severity=warning", "reproduce.sh"])
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(lint.status.success(), "{}", text(&lint.stdout));
    }
}

#[test]
fn a_tracker_behind_a_private_authority_is_reached_with_its_file_or_the_systems_roots() {
    let service = Service::new();
    service.issue_certificates();
    let mut https = service.server(&["--tls-certificate=server.pem", "--tls-key=server.key"]);
    let api = https.site().0;
    // Any HTTPS server will do for a tracker here. An answer of 404 shows that it was trusted.
    let complaint = |more: &str, roots: &str| {
        let own = Service::new();
        configure(
            &own,
            &format!(
                "[trackers.ours]\ngithub = 'ours/bugs'\napi = '{api}'\ntoken-file = 'tracker.token'\n{more}"
            ),
        );
        let mut command = own.command(&["server", "--listen=127.0.0.1:0"]);
        command
            .env("SSL_CERT_FILE", service.path(roots))
            .env_remove("SSL_CERT_DIR")
            .env("NO_PROXY", "127.0.0.1");
        own.start(&mut command).says("ours")
    };
    let ca_file = |name| format!("ca-file = '{}'", service.path(name).display());
    assert!(complaint("", "server.pem").contains("UnknownIssuer"));
    assert!(complaint("", "ca.pem").contains("answered 40"));
    assert!(complaint(&ca_file("ca.pem"), "server.pem").contains("answered 40"));
    assert!(complaint(&ca_file("ca.key"), "ca.pem").contains("holds no PEM certificate"));
}
