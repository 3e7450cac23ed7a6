//! The pages, as a triager and an operator use them.

use std::{fs, process::Command};

use canonball_findings::{Answer, Cell, Note, NoteKind, Symptom, Table};
use canonball_oracle::Verdict;
use canonball_protocol::{DeviceState, Profile, Upload};
use canonball_route::Release;
use serde_json::json;

use crate::{
    browser::Browser,
    server::{Actor, Fixture, renamed, stored_evidence},
    support::{Up, canonball, reproduce, seed, starting_with, string, text, wait_for},
};

pub(crate) const PAGES: [&str; 15] = [
    "/",
    "/?by=day",
    "/findings",
    "/findings/1",
    "/findings/1/filing",
    "/filings",
    "/matrix/sign",
    "/matrix/sign?row=row",
    "/notes",
    "/comparisons",
    "/comparisons/1",
    "/comparisons/1?sample=0",
    "/workers",
    "/campaigns",
    "/jobs",
];

#[test]
fn a_triager_takes_a_real_finding_from_the_list_to_a_report() {
    let data = tempfile::tempdir().unwrap();
    let up = Up::start(Up::command(data.path()).args([
        "--jobs=1",
        &seed(),
        "--route=opt(-passes=instcombine) | model",
        &starting_with("instcombine.ll"),
    ]));
    wait_for("findings", || up.site.findings("verdict=miscompile&type=float").get(1).cloned());
    let (browser, token) =
        (Browser::start(), fs::read_to_string(data.path().join("token")).unwrap());
    let status = || browser.texts("#status").concat();

    browser.open(&format!("{}/campaigns", up.site.0));
    browser.enter("[name=token]", "wrong");
    assert!(browser.texts(".notice").concat().contains("unknown or revoked"));
    browser.open(&format!("{}/sign-in?token={}&next=/campaigns", up.site.0, token.trim()));
    browser.follow("[name=paused]");
    assert_eq!(up.site.json("/api/v1/campaigns")["campaigns"][0]["paused"], true);
    wait_for("the pause", || {
        up.site.json("/api/v1/workers")["workers"][0]["campaigns"][0].is_null().then_some(())
    });

    browser.follow("nav [href='/findings']");
    browser.follow("#verdict [value=miscompile]");
    browser.click("#type summary");
    browser.follow("#type [value=float]");
    browser.enter("[name=q]", "InstCombine");
    let wanted = up.site.findings("verdict=miscompile&type=float&q=instcombine&sort=severity");
    let ids: Vec<_> = wanted.iter().map(|finding| finding["id"].to_string()).collect();
    assert_eq!(browser.texts(".findings label"), ids);
    assert_eq!(browser.texts("#type label:has(:checked)"), [format!("float\n{}", ids.len())]);

    browser.click("[name=scope] [value=page]");
    browser.follow(".bulk > button");
    assert_eq!(up.site.findings("status=confirmed").len(), ids.len());
    browser.follow(".done button");
    assert!(up.site.findings("status=confirmed").is_empty());

    browser.follow(".findings a");
    let (id, witness) = (&ids[0], &wanted[0]["witness"]);
    assert!(
        browser.texts("h1")[0].starts_with(&format!("Finding {id} "))
            && browser.texts(".chain .culprit del").len()
                + browser.texts(".chain .culprit ins").len()
                > 0
    );
    assert_eq!(
        browser.texts(".rule"),
        [format!("The rule. {}", string(&witness["rule"]).replace('`', ""))]
    );
    browser.click("#download");
    let folder = format!("{id:0>4}-miscompile");
    let archive = browser.downloaded(&format!("{folder}.tar"));
    assert!(
        Command::new("tar").arg("xf").arg(&archive).current_dir(&data).status().unwrap().success()
    );
    assert_eq!(reproduce(&data.path().join(&folder), &[]).status.code(), Some(1));

    browser.enter("[name=duplicate_of]", &ids[1]);
    browser.follow(".done a");
    assert_eq!(
        (status(), browser.texts(".notice a")),
        ("duplicate".into(), vec![format!("finding {}", ids[1])])
    );
    browser.follow("#history [name=events]");
    assert_eq!(status(), "new");
    assert_eq!(
        browser.texts(".undone .deed").last().unwrap(),
        &format!("marked it a duplicate of #{}", ids[1])
    );

    browser.follow("#to-report");
    browser.type_into("[name=body]", "\nChecked **by me**.");
    browser.click("#update");
    wait_for("the preview", || {
        browser.texts(".preview strong").contains(&"by me".into()).then_some(())
    });
    assert!(up.site.json("/api/v1/filings")["filings"][0].is_null());
    browser.follow("[name=approve]");
    wait_for("the filing", || up.site.findings("status=filed").pop());
    let issue =
        fs::read_to_string(data.path().join("reports").join(folder).join("issue.md")).unwrap();
    assert!(
        issue.ends_with("\nChecked **by me**.") && issue.contains(string(&wanted[0]["title"])),
        "{issue}"
    );

    browser.follow(".account button");
    browser.open(&format!("{}/findings/{id}", up.site.0));
    assert!(browser.texts(".notice").concat().contains("needs a valid token"));
    let reader = canonball(&["token", "create", "reader", "--role=reader", "--data"])
        .arg(data.path())
        .output();
    browser.enter("[name=token]", text(&reader.unwrap().stdout).trim());
    assert!(
        status() == "filed" && browser.texts("main form").is_empty(),
        "a reader has no controls"
    );
}

#[test]
fn a_finding_with_the_likely_cause_of_an_older_one_is_merged_with_a_click() {
    let server = Fixture::new();
    let cases =
        [("fabs-of-fmul-nan-sign", 19), ("ninf-narrowed-fmul", 22), ("fabs-of-fmul-nan-sign", 19)];
    let mut all = cases.map(|(case, version)| server.reduced(case, version));
    // The same fault, in another pass of the same tool.
    all[2].stages[0].passes[0].name = "early-cse".into();
    let ids = all.each_ref().map(|evidence| server.worker.report(evidence));
    let suggested = |id: i64| {
        let merges = server.site.json(&format!("/api/v1/findings/{id}"))["suggested_merges"].take();
        merges
            .as_array()
            .unwrap()
            .iter()
            .map(|merge| merge["id"].as_i64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(ids.map(suggested), [vec![ids[2]], vec![], vec![ids[0]]]);

    let browser = Browser::start();
    browser.open(&format!("{}/sign-in?token={}", server.site.0, server.token));
    browser.open(&format!("{}/findings/{}", server.site.0, ids[0]));
    browser.follow("#suggested-merges button");
    assert_eq!(server.site.json(&format!("/api/v1/findings/{}", ids[2]))["duplicate_of"], ids[0]);
    assert!(browser.texts("#suggested-merges").is_empty() && suggested(ids[2]).is_empty());
}

const MARKUP: &str =
    "\"'></pre></textarea></title><img src=x onerror=alert(1)><u>[a](javascript:alert(1))";

/// Puts markup wherever a worker, a tool or a triager can.
fn fill_with_markup(server: &Fixture) {
    let text = || MARKUP.to_owned();
    let device = Release { subject: format!("vulkan on {MARKUP}").into(), version: "1".into() };
    let devices = vec![DeviceState { release: device.clone(), gpu: true, problem: Some(text()) }];
    server.worker.beat_as(
        Profile { name: text(), version: text(), devices, ..Actor::profile() },
        Vec::new(),
    );

    let mut evidence = renamed(MARKUP);
    evidence.follow_up.record(
        &device,
        canonball_findings::Status::Changed(text()),
        &evidence.divergence.route,
    );
    server.worker.report(&evidence);
    let mut crash = stored_evidence();
    crash.divergence.symptom =
        Symptom::Crash { step: 1, message: text(), ending: Default::default() };
    crash.stages.truncate(2);
    crash.stages[1].output = None;
    server.worker.report(&crash);

    let program = evidence.divergence.program.clone();
    let verdict = Answer::Judged(Verdict::Legal);
    let cell = |row| Cell {
        table: Table::Sign,
        row,
        column: text(),
        verdict,
        text: text(),
        command: text(),
        program: Some(text()),
        failed_self_test: Some(text()),
    };
    let notes = vec![Note { kind: NoteKind::Gap, stage: text(), subject: text(), detail: text() }];
    server
        .worker
        .client
        .send(&Upload {
            notes,
            cells: vec![cell(text()), cell("row".into())],
            worker: text(),
            ..Actor::upload_of(&evidence.divergence)
        })
        .unwrap();

    let upstream = "https://example.org/'onfocus='alert(1)";
    server
        .post("triage", json!({"findings": [1, 2], "comment": MARKUP, "assignee": "<u>\">"}))
        .unwrap();
    server.post("triage", json!({"findings": [2], "upstream": upstream})).unwrap();
    server.post("findings/1/filing", json!({"tracker": "folder", "title": MARKUP, "body": format!("{MARKUP}\n\n<u>\n\n![b](/b)")})).unwrap();
    server.post("campaigns", json!({"route": evidence.divergence.route})).unwrap();

    let result =
        json!({"device": MARKUP, "bits": "0x00000001", "verdict": "legal", "freedoms": [MARKUP]});
    let samples = json!([{"expression": MARKUP, "program": program, "input": ["0x00000001"], "results": [result]}]);
    server.sql(&format!("INSERT INTO rounds (ended, devices, samples) VALUES (now(), ARRAY[$${MARKUP}$$], $${samples}$$); UPDATE jobs SET remark = $${MARKUP}$$"));
}

#[test]
fn every_page_keeps_markup_as_text_fits_a_phone_and_has_a_json_twin() {
    let (server, browser) = (Fixture::new(), Browser::start());
    fill_with_markup(&server);
    browser.open(&format!("{}/sign-in?token={}", server.site.0, server.token));
    browser.emulate_width(360);
    let search = format!(
        "/findings?{}",
        form_urlencoded::Serializer::new(String::new()).append_pair("q", MARKUP).finish()
    );
    for path in PAGES.into_iter().chain(["/findings/2", "/findings/2/filing"]) {
        browser.open(&format!("{}{path}", server.site.0));
        assert!(
            browser.texts("main").concat().contains("<img src=x onerror"),
            "{path} does not show it"
        );
        let intruders =
            browser.texts("u, main img, script:not([src='/dashboard.js']), [onerror], [onfocus], [href^=javascript]");
        assert_eq!((intruders, browser.complaints()), (vec![], json!([])), "{path}");
        assert_eq!(
            browser.evaluate("document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{path} is too wide"
        );
        assert!(
            server
                .site
                .json(string(
                    &browser
                        .evaluate("document.querySelector('[rel=alternate]').getAttribute('href')")
                ))
                .is_object()
        );
    }
    for path in [
        search.as_str(),
        &search.replace("q=", "verdict="),
        &search.replace("/findings?q=", "/sign-in?next="),
        "/nowhere",
    ] {
        let response = server.site.call("GET", path, &[], &[]);
        assert!(
            response.body().starts_with("<!doctype") && !response.body().contains("<img src=x"),
            "{path}"
        );
        assert!(
            response.headers()["content-security-policy"]
                .to_str()
                .unwrap()
                .starts_with("default-src 'none'; style-src 'self'; script-src 'self';")
        );
    }
}

#[test]
fn a_form_counts_only_with_the_key_of_its_sign_in_and_leads_nowhere_else() {
    let server = Fixture::new();
    server.worker.report(&stored_evidence());
    let [own, other] = [server.token.clone(), server.service.token("triager")]
        .map(|token| format!("canonball={token}"));
    let key_of = |cookie: &str| {
        let page = server.site.call("GET", "/findings/1", &[("cookie", cookie)], &[]).into_body();
        page.split("name=\"form_key\" value=\"").nth(1).unwrap()[..64].to_owned()
    };
    let submit = |path, site, form: &str| {
        let headers = [
            ("cookie", &*own),
            ("content-type", "application/x-www-form-urlencoded"),
            ("sec-fetch-site", site),
        ];
        server.site.call("POST", path, &headers, form.as_bytes())
    };
    let change = |key: &str| {
        submit(
            "/triage",
            "cross-site",
            &format!("findings=1&status=invalid&back=//example.org&form_key={key}"),
        )
    };
    assert_eq!([change("").status(), change(&key_of(&other)).status()], [403, 403]);
    assert!(server.site.findings("status=invalid").is_empty());
    assert_eq!(change(&key_of(&own)).headers()["location"], "/?done=1&chosen=1");
    assert_eq!(server.site.findings("status=invalid").len(), 1);

    let sign_in =
        |site| submit("/sign-in", site, &format!("token={}&next=/%5Cexample.org", server.token));
    assert_eq!(sign_in("cross-site").status(), 403);
    let linked = server.site.call(
        "GET",
        &format!("/sign-in?token={}", server.token),
        &[("sec-fetch-site", "cross-site")],
        &[],
    );
    assert!(!linked.headers().contains_key("set-cookie"));
    assert_eq!(sign_in("same-origin").headers()["location"], "/");
}
