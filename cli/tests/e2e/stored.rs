//! What each release stored. Those files never change, and every later release must open them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{
    postgres,
    service::{Process, Service},
    support::{Campaign, Site, canonball, fuzz, json_lines, string, text, wait_for},
};

pub(crate) const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1");
/// Those of 0.1.0, and of 0.2.0.
pub(crate) const RELEASES: [&str; 2] =
    [FIXTURES, concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v2")];
/// A later release may word and group a finding otherwise.
const DERIVED: [&str; 7] =
    ["summary", "title", "signature", "likely_causes", "suggested_merges", "rule", "because"];

/// A server on the stored database.
pub(crate) struct Restored {
    _server: Process,
    pub(crate) site: Site,
    pub(crate) service: Service,
}

impl Restored {
    pub(crate) fn new() -> Self {
        Self::with(FIXTURES, &[])
    }

    pub(crate) fn with(release: &str, further_rows: &[&str]) -> Self {
        let service = Service::from_template(postgres::EMPTY);
        let mut psql = postgres::client("psql", &service.url);
        psql.args(["-Xq", "--set=ON_ERROR_STOP=1", "--file=database.sql"]);
        psql.args(further_rows.iter().map(|file| format!("--file={file}")));
        let output = psql.current_dir(release).output().unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));
        // Or else they would be given up for their age, and the leases would have run out.
        service.sql(
            "UPDATE jobs SET created = now(), available = now() + interval '1 hour' * (token IS NOT NULL)::int WHERE state = 'open';
             UPDATE streams SET seen = now()",
        );
        let mut server = service.server(&[]);
        Self { site: server.site(), _server: server, service }
    }
}

fn read(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect()
}

fn copy(from: &str, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for file in files_in(from.as_ref()) {
        fs::copy(&file, to.join(file.file_name().unwrap())).unwrap();
    }
}

/// `new` may have further fields.
fn assert_holds(new: &Value, old: &Value, place: &str) {
    match (new, old) {
        (Value::Object(_), Value::Object(fields)) => {
            // A disputed reading may since have been settled, which changes the set and what a result breaks.
            let mut ranges = old["permitted"].as_array().into_iter().flatten();
            let was_disputed = ranges.any(|range| range["disputed"] == true);
            let is_kept = |key: &str| {
                !(DERIVED.contains(&key)
                    || was_disputed && ["permitted", "guarantee"].contains(&key))
            };
            for (key, field) in fields.iter().filter(|(key, _)| is_kept(key)) {
                assert_holds(&new[key], field, &format!("{place}.{key}"));
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            new.iter()
                .zip(old)
                .for_each(|(new, old)| assert_holds(new, old, &format!("{place}[]")));
        }
        _ => assert_eq!(new, old, "{place}"),
    }
}

#[test]
fn each_database_gives_the_answers_that_it_gave() {
    for release in RELEASES {
        let Restored { site, .. } = &Restored::with(release, &[]);
        for (path, answer) in read(format!("{release}/answers.json")).as_object().unwrap() {
            assert_holds(&site.json(path), answer, path);
            let page = path.trim_start_matches("/api/v1").replace("/evidence", "/files/report.md");
            assert_eq!(site.get(&page).0, 200, "{page}");
        }
        let token = fs::read_to_string(format!("{release}/triager.token")).unwrap();
        let (status, reply) = site.post("/api/v1/triage/undo", token.trim(), r#"{"events": [1]}"#);
        assert_eq!(status, 200, "{reply}");
    }
}

#[test]
fn findings_of_the_first_release_get_a_severity_and_a_title() {
    let ranked = Restored::new().site.findings("sort=severity");
    let severities = ranked.iter().map(|one| (string(&one["severity"]), one["proposal"] == true));
    assert_eq!(
        severities.dedup().collect_vec(),
        [("medium", false), ("low", false), ("medium", true)]
    );
    assert!(ranked.iter().all(|finding| !string(&finding["title"]).is_empty()));
}

#[test]
fn chains_of_duplicates_and_statuses_that_were_out_of_step_are_corrected() {
    let Restored { site, .. } = &Restored::with(FIXTURES, &["out-of-step.sql"]);
    let finding = |id: u32| site.json(&format!("/api/v1/findings/{id}"));
    assert_eq!(finding(1)["duplicates"], json!([2, 4]));
    assert_eq!([5, 6, 7].map(|id| finding(id)["status"].take()), ["filed", "filed", "confirmed"]);
    assert!(site.get("/findings/4").1.contains("marked it a duplicate of #1"));
    assert_eq!(finding(3)["events"].as_array().unwrap().len(), 1);
}

#[test]
fn rounds_that_had_ended_or_were_under_way_open_and_a_table_is_still_measured() {
    let Restored { site, service, .. } = &Restored::with(FIXTURES, &["rounds.sql"]);
    let round = |id: u32| site.json(&format!("/api/v1/comparisons/{id}"));
    wait_for("the end", || round(2)["ended"].as_str().map(drop));
    for id in [1, 2] {
        let round = round(id);
        assert_eq!([&round["disagreed"], &round["forbidden"]], [1, 1], "{round}");
        let sample = &round["samples"][0];
        assert_eq!(sample["results"][1]["bits"], "0x40000000");
        let (status, page) = site.get(&format!("/comparisons/{id}?sample={}", sample["id"]));
        assert!(status == 200 && page.contains("vulkan on two@1"), "{page}");
    }
    let may_take = "SELECT may_take(jobs.kind, needs, origin, abilities, '{}') FROM jobs, workers WHERE jobs.kind = 'matrix' AND state = 'open'";
    assert_eq!(service.sql(may_take), "t");
}

#[test]
fn each_spool_is_delivered() {
    // The one has a divergence that is still to be reduced, and the other a finding.
    assert_spool_is_delivered(RELEASES[0], "SELECT count(*) FROM jobs WHERE kind = 'minimize'");
    assert_spool_is_delivered(RELEASES[1], "SELECT count(*) FROM findings");
}

fn assert_spool_is_delivered(release: &str, arrivals: &str) {
    let Restored { site, service, .. } = &Restored::with(release, &[]);
    let (spool, token) = (service.path("old"), service.token("worker"));
    let totals = || {
        [arrivals, "SELECT count(*) FROM jobs WHERE state = 'done'"]
            .map(|query| service.count(query))
    };
    let before = totals();
    copy(&format!("{release}/spool"), &spool);
    let _worker = service.start(&mut service.worker("old", &site.0, &token, "/nowhere"));
    wait_for("an empty spool", || files_in(&spool).is_empty().then_some(()));
    assert_eq!(files_in(&spool.join("refused")), Vec::<PathBuf>::new());
    assert!(
        totals().iter().zip(before).all(|(&now, before)| now > before),
        "{before:?} {:?}",
        totals()
    );
}

#[test]
fn each_corpus_is_resumed_and_kept() {
    RELEASES.into_iter().for_each(assert_corpus_is_resumed);
}

fn assert_corpus_is_resumed(release: &str) {
    let folder = tempfile::tempdir().unwrap();
    copy(&format!("{release}/corpus"), folder.path());
    let old = read(&files_in(folder.path())[0]);
    let campaign =
        Campaign::run(fuzz(old["route"].as_str().unwrap(), 500).arg("--corpus").arg(folder.path()));
    assert!(campaign.count("/corpus") > 0);

    let [file] = &files_in(folder.path())[..] else { panic!("the stored corpus was passed over") };
    let (new, old) = (read(file), old["programs"].as_array().unwrap());
    let new = new["programs"].as_array().unwrap();
    assert!(new.len() > old.len() && old.iter().all(|program| new.contains(program)));
}

#[test]
fn each_reproducer_is_retested_and_exported() {
    RELEASES.into_iter().for_each(assert_reproducers_are_exported);
}

fn assert_reproducers_are_exported(release: &str) {
    let (stored, out) = (Path::new(release).join("reproducers"), tempfile::tempdir().unwrap());
    let (retests, status) = json_lines(canonball(&["retest"]).arg(&stored));
    assert_eq!((retests.len(), status), (fs::read_dir(&stored).unwrap().count(), Some(1)));
    for retest in retests {
        assert_eq!(retest["status"], "failing", "{retest}");
        let folder = Path::new(retest["reproducer"].as_str().unwrap());
        let exported = canonball(&["export", "--unchecked"])
            .arg(folder)
            .arg("--out")
            .arg(out.path())
            .output()
            .unwrap();
        let exported = Path::new(text(&exported.stdout).trim()).to_owned();
        assert_holds(
            &read(exported.join("evidence.json")),
            &read(folder.join("evidence.json")),
            "evidence",
        );
        for file in files_in(folder) {
            assert!(
                exported.join(file.file_name().unwrap()).exists(),
                "{file:?} is no longer written"
            );
        }
    }
}
