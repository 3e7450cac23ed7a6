//! Asking for findings, through the API and the command line.

use std::fs;

use itertools::Itertools;
use serde_json::json;

use crate::{
    reproducers::passes_lit,
    server::{Actor, Fixture, evidence_in, renamed},
    service::Service,
    support::{ROOT, json_lines, string, text, wait_for},
};

#[test]
fn each_filter_chooses_and_counts_and_a_query_becomes_lit_tests() {
    let server = Fixture::new();
    // The first is a regression since LLVM 16, and the second is fixed in 22.
    for evidence in [
        server.reduced("canonicalize-class-drops-negzero", 22),
        server.reduced("select-fsub-to-fabs-nan", 19),
        renamed("Alpha_%"),
    ] {
        server.worker.report(&evidence);
    }
    server
        .post(
            "triage",
            json!({"findings": [2], "status": "wont-fix", "assignee": "Folds", "muted": "14"}),
        )
        .unwrap();
    server.sql("UPDATE findings SET first_seen = '2026-03-01 12:00Z', sightings = 9 WHERE id = 2");
    for (query, ids) in [
        ("verdict=Lost-Guarantee&q=", &[3][..]),
        ("status=open", &[1, 3]),
        ("status=wont-fix,fixed&status=invalid", &[2]),
        ("tool=lower", &[3]),
        ("tool=opt&pass=instcombine", &[1, 2]),
        ("version=22", &[1, 3]),
        ("version=14.0,2", &[2]),
        ("version=Opt@22", &[1, 3]),
        ("version=llc@22,opt@2", &[]),
        ("device=cpu", &[3]),
        ("operation=select,is.fpclass", &[1, 2]),
        ("type=float&mode=preserve-sign", &[3]),
        ("type=vector", &[]),
        ("newest=passes&assignee=folds&muted=yes", &[2]),
        ("since=2026-03-01&until=2026-03-01", &[2]),
        ("until=2026-03-01T11:00:00Z", &[]),
        ("regressed=16..22", &[1]),
        ("regressed=19..22", &[]),
        ("regressed=opt@16..22", &[1]),
        ("regressed=llc@16..22", &[]),
        ("regression=yes", &[1]),
        ("muted=partly", &[2]),
        ("q=ALPHA_%25+instsimplify", &[3]),
        ("q=%27%3B--", &[]),
        ("id=3,1&sort=newest", &[3, 1]),
        ("sort=sightings", &[2, 1, 3]),
        ("sort=size", &[3, 1, 2]),
        ("sort=severity", &[2, 1, 3]),
        ("severity=LOW&proposal=no", &[1]),
    ] {
        assert_eq!(
            server
                .site
                .findings(query)
                .iter()
                .map(|finding| finding["id"].as_i64().unwrap())
                .collect::<Vec<_>>(),
            ids,
            "{query}"
        );
    }
    let counts = &server.site.json("/api/v1/findings?verdict=miscompile")["counts"];
    assert_eq!(
        [&counts["verdict"], &counts["pass"]],
        [&json!({"lost-guarantee": 1, "miscompile": 2}), &json!({"instcombine": 2})]
    );

    let run = |arguments: &[&str]| {
        let mut command = server.service.command(arguments);
        command.env("CANONBALL_SERVER", &server.site.0);
        command
    };
    let table = text(
        &run(&["query", "--tool", "opt", "-q", "instcombine", "--sort=newest"])
            .output()
            .unwrap()
            .stdout,
    );
    assert!(
        table.lines().count() == 3
            && table
                .lines()
                .nth(1)
                .unwrap()
                .starts_with("2   medium    wont-fix  miscompile  from 14."),
        "{table}"
    );
    let table = text(&run(&["query"]).output().unwrap().stdout);
    let starts = table.lines().skip(1).map(|line| line.split_whitespace().take(2).join(" "));
    assert_eq!(starts.collect_vec(), ["2 medium", "1 low", "3 proposal"]);
    assert_eq!(json_lines(&mut run(&["query", "--limit=2"])).0[1]["status"], "wont-fix");
    assert_eq!(run(&["query", "--verdict=crash"]).output().unwrap().status.code(), Some(1));
    let wrong = run(&["query", "--mode=flush"]).output().unwrap();
    assert!(
        wrong.status.code() == Some(2)
            && text(&wrong.stderr)
                .contains("mode cannot be \"flush\"; use one of ieee, preserve-sign")
    );

    let written = run(&["export", "--pass=instcombine", "--regressed=16..22", "--out=tests"])
        .output()
        .unwrap();
    assert_eq!(text(&written.stdout), "tests/0001-miscompile.ll\n", "{}", text(&written.stderr));
    assert!(text(&written.stderr).contains("test.ll fails on opt@19.1.7, opt@22.1.8; passes on"));
    assert!(!passes_lit(&server.service.path("tests"), 22));

    // What a worker sent is not run unless Canonball would have run the same.
    server.sql("UPDATE findings SET evidence = jsonb_set(evidence, '{stages,0,commands,0,flags,1}', '\"-load=x.so\"') WHERE id = 1");
    let said =
        text(&run(&["export", "--id=1", "--format=folder", "--out=all"]).output().unwrap().stderr);
    assert!(
        said.contains("test.ll was not run") && said.contains("reproduce.sh was not run"),
        "{said}"
    );
}

#[test]
fn a_cursor_keeps_its_place_and_a_wrong_filter_is_named_with_its_values() {
    let server = Fixture::new();
    assert!(server.site.get("/findings").1.contains("No findings yet"));
    assert_eq!(["a", "b", "c", "d"].map(|name| server.worker.report(&renamed(name))), [1, 2, 3, 4]);
    let page = |cursor: &str| {
        server
            .site
            .json(&format!("/api/v1/findings?status=new&sort=newest&limit=2&cursor={cursor}"))
    };
    let first = page("");
    server.worker.report(&renamed("e"));
    server.post("triage", json!({"findings": [3, 4], "status": "invalid"})).unwrap();
    let second = page(string(&first["next"]));
    assert_eq!(
        json!([
            first["findings"][1]["id"],
            second["findings"][0]["id"],
            second["findings"][1]["id"],
            second["next"]
        ]),
        json!([3, 2, 1, null])
    );

    for (path, status, cause) in [
        ("/api/v1/findings?verdict=legal", 400, "use one of lost-guarantee, miscompile"),
        ("/api/v1/findings?verdcit=", 400, "use one of severity, verdict"),
        ("/api/v1/findings?operation=fmull", 400, "fmod, fmul, "),
        ("/api/v1/findings?regressed=22..19", 400, "the older first"),
        ("/api/v1/findings?since=yesterday", 400, "2026-12-01"),
        ("/api/v1/findings?cursor=x", 400, "`next`"),
        ("/api/v1/findings?limit=0", 400, "from 1 to 500"),
        ("/findings?sort=best", 400, "use one of severity, oldest"),
        ("/api/v1/findings/9", 404, "no finding 9"),
        ("/findings/9", 404, "no finding 9"),
        ("/findings/1/files/..%2Fx", 404, "has no file"),
    ] {
        let answer = server.site.get(path);
        assert!(answer.0 == status && answer.1.contains(cause), "{answer:?}");
    }
}

#[test]
fn a_crash_is_found_by_its_pass_and_the_most_severe_finding_is_filed_first() {
    let service = Service::new();
    let (token, mut server) = (service.token("admin"), service.server(&[]));
    let site = server.site();
    let worker = Actor::new(&site.0, &token);
    worker.report(&renamed("proposed"));
    for bug in
        ["select-to-minnum-flushes", "shuffle-through-struct-intrinsic", "fneg-hoist-copies-ninf"]
    {
        worker.report(&evidence_in(format!("{ROOT}/bugs/{bug}")));
    }
    let crashes = site.findings("pass=instcombine&regressed=19..22&verdict=crash");
    assert_eq!(
        json!([crashes.len(), crashes[0]["id"], crashes[0]["severity"]]),
        json!([1, 3, "high"])
    );
    let page = site.get("/findings").1;
    let places = ["/findings/3", "/findings/4", "/findings/2", "About proposed", "/findings/1"];
    assert!(places.map(|part| page.find(part).unwrap()).is_sorted(), "{page}");

    fs::write(
        service.path("canonball.toml"),
        "[trackers.inbox]\nfolder = 'inbox'\nautomatic-per-day = 2",
    )
    .unwrap();
    let _filing = service.server(&[]);
    let filed = wait_for("the reports", || {
        Some(site.findings("status=filed")).filter(|all| all.len() == 2)
    });
    assert_eq!(json!([filed[0]["id"], filed[1]["id"]]), json!([3, 4]));
}
