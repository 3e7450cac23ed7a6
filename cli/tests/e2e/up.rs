//! The main job: `canonball up` finds, minimizes and files the erased flush.

use std::{fs, path::Path, process::Command};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{
    postgres::{self, sql},
    support::{
        Site, Up, reproduce, round_trip, seed, starting_with, string, text, wait_for, write_script,
    },
};

#[test]
fn the_erased_flush_is_found_minimized_filed_and_kept() {
    let data = tempfile::tempdir().unwrap();
    let mut up = Up::start(Up::command(data.path()).args([
        &seed(),
        "--jobs=2",
        "--route",
        &round_trip("mul-one"),
    ]));
    let finding = wait_for("the erased flush", || {
        let query = "verdict=lost-guarantee&q=mul-one+canonical-flush+opt/instsimplify";
        let id = up.site.findings(query).pop()?["id"].clone();
        let finding = up.site.json(&format!("/api/v1/findings/{id}"));
        finding["filed_as"].is_string().then_some(finding)
    });
    check_finding(&finding);
    check_pages(&up.site, &finding);
    let notes = up.site.json("/api/v1/notes")["notes"].take();
    let is_dropped = |note: &Value| note["kind"] == "gap" && note["subject"] == "the denormal mode";
    assert!(notes.as_array().unwrap().iter().any(is_dropped), "{notes:#}");
    check_jobs(&data.path().join("postgres"), &finding);
    check_reproducer(&data.path().join("reproducers").join(string(&finding["filed_as"])));

    let signatures = |site: &Site| -> Vec<_> {
        site.findings("")
            .iter()
            .map(|finding| json!([finding["id"], finding["signature"]]))
            .collect()
    };
    let before = signatures(&up.site);
    up.end(Signal::SIGKILL);
    let mut again = Up::start(Up::command(data.path()).args(["--jobs=1", "--route=opt | model"]));
    assert_eq!(signatures(&again.site)[..before.len()], before);

    assert!(again.end(Signal::SIGINT).success());
    assert!(
        !data.path().join("postgres/postmaster.pid").exists(),
        "Ctrl-C leaves Postgres running"
    );
}

fn check_finding(finding: &Value) {
    assert_eq!(finding["instructions"], 1);
    assert!(string(&finding["program"]).contains("call float @llvm.canonicalize.f32(float %x)"));
    assert_eq!(finding["culprit"]["stage"], "lower(mul-one)");
    assert_eq!(finding["exposer"]["pass"], "instsimplify");
    assert_eq!(finding["proposal"], true);
    // The way through SPIR-V and back changes nothing of it.
    assert_eq!(finding["route"], "lower(mul-one) | opt@22.1.8(-passes=instsimplify) | cpu");

    let witness = &finding["witness"];
    assert_eq!(witness["input"][0]["bits"], "0x00000001");
    assert_eq!(witness["permitted"].as_array().unwrap().len(), 1);
    assert_eq!(witness["permitted"][0]["bits"], "0x00000000");
    assert_eq!(
        (&witness["observed"]["bits"], &witness["seen_on"]),
        (&json!("0x00000001"), &json!("cpu"))
    );
}

fn check_pages(site: &Site, finding: &Value) {
    let path = format!("/findings/{}", finding["id"]);
    assert!(site.get("/findings").1.contains(&format!("href=\"{path}?")));
    let (_, page) = site.get(&path);
    for shown in [
        "lost-guarantee",
        "erases a required flush",
        "positive subnormal",
        "<code>0x00000000</code>",
        "<code>0x00000001</code>",
        "weakened the guarantee",
        "instsimplify exposed it",
        "<mark>1</mark>",
        "an upstream proposal and not shipped code",
    ] {
        assert!(page.contains(shown), "the page lacks {shown:?}");
    }
    assert!(site.get(&format!("{path}/files/reproduce.sh")).1.starts_with("#!/bin/sh"));
}

/// The worker uploaded its evidence, so no job reduced the program again.
fn check_jobs(cluster: &Path, finding: &Value) {
    let url = postgres::url(cluster, "postgres");
    assert_eq!(sql(&url, "SELECT count(*) FROM jobs WHERE kind = 'minimize'"), "0");
    let query = format!(
        "SELECT DISTINCT worker, minimized_by FROM samples WHERE finding = {}",
        finding["id"]
    );
    assert_eq!(sql(&url, &query), "local|local");
    assert!(string(&finding["samples"][0]["program"]).contains("llvm.canonicalize"));
}

fn check_reproducer(folder: &Path) {
    let read =
        |name| text(&fs::read(folder.join(name)).unwrap_or_else(|_| panic!("{name} is missing")));
    for (name, holds) in [
        ("program.ll", "llvm.canonicalize"),
        ("0-source.ll", "llvm.canonicalize"),
        ("1-lower.ll", "fmul float %x, 1.0"),
        ("2-opt.ll", "ret float %x"),
        ("3-cpu.o", "ELF"),
        ("report.md", "not shipped code"),
    ] {
        assert!(read(name).contains(holds), "{name} lacks {holds:?}");
    }
    let passes = |tool, arguments: &[&str]| {
        Command::new(tool).args(arguments).current_dir(folder).status().unwrap().success()
    };
    assert!(passes("shellcheck", &["reproduce.sh"]));
    assert!(passes("cc", &["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "main.c"]));

    // The script must make for itself everything that comes after `lower`.
    let copy = tempfile::tempdir().unwrap();
    for name in ["reproduce.sh", "1-lower.ll", "harness.ll", "main.c"] {
        fs::copy(folder.join(name), copy.path().join(name)).unwrap();
    }
    let wrong = reproduce(copy.path(), &[]);
    assert_eq!(
        (wrong.status.code(), text(&wrong.stdout).trim()),
        (Some(1), "retq\nlane 0: 0x00000001, WRONG\nwrong: the code gives a forbidden result")
    );

    let idle_opt = copy.path().join("idle-opt");
    write_script(&idle_opt, "case $1 in -passes=*) shift;; esac; exec opt-22 \"$@\"");
    let right = reproduce(copy.path(), &[("OPT", &idle_opt)]);
    assert_eq!(
        (right.status.code(), text(&right.stdout).contains("lane 0: 0x00000000, permitted")),
        (Some(0), true)
    );
    assert_eq!(reproduce(copy.path(), &[("OPT", Path::new("/nowhere"))]).status.code(), Some(125));
}

#[test]
fn database_url_takes_the_place_of_the_private_postgres() {
    let (url, data) = (postgres::new_database(postgres::EMPTY), tempfile::tempdir().unwrap());
    let route = "--route=opt(-passes=instcombine) | model";
    let mut up = Up::start(
        Up::command(data.path())
            .args(["--jobs=1", &starting_with("instcombine.ll"), route])
            .env("DATABASE_URL", &url),
    );

    wait_for("a finding", || up.site.findings("").pop());
    assert!(up.end(Signal::SIGTERM).success());
    assert_ne!(sql(&url, "SELECT count(*) FROM findings"), "0");
    assert!(!data.path().join("postgres").exists());
}
