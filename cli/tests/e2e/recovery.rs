//! A service after its rules, its database or its disks have changed beneath it.

use std::{fs, os::unix::fs::symlink};

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::{
    server::{Actor, renamed},
    service::{Process, Service, kill_postgres},
    support::{Site, Up, string, text, wait_for},
    tracker::{LocalTracker, TOKEN},
};

const INSTCOMBINE: &str = "opt(-passes=instcombine) | model";
const TOOLS: &str = "/usr/lib/llvm-22/bin";

#[test]
fn a_finding_that_the_rules_reject_is_closed_and_stops_no_other() {
    let service = Service::new();
    let (token, mut first) = (service.token("admin"), service.server(&[]));
    let site = first.site();
    let worker = Actor::new(&site.0, &token);
    assert_eq!(["a", "b", "c"].map(|name| worker.report(&renamed(name))), [1, 2, 3]);
    site.post(
        "/api/v1/triage",
        &token,
        r#"{"findings": [3], "status": "duplicate", "duplicate_of": 1}"#,
    );
    // Without a flushing mode nothing is owed, so this is what a corrected rule would make of it.
    service.sql("UPDATE findings SET evidence = replace(evidence::text, 'preserve-sign', 'ieee')::jsonb WHERE id = 1");

    let export = |site: &Site| {
        let output = service
            .command(&["export", "--format=markdown", "--out=out", "--server", &site.0])
            .output()
            .unwrap();
        (text(&output.stdout).lines().count(), output.status.code())
    };
    assert_eq!(export(&site), (1, Some(2)));

    fs::write(
        service.path("canonball.toml"),
        "[trackers.inbox]\nfolder = 'inbox'\nautomatic-per-day = 9",
    )
    .unwrap();
    let mut second = service.server(&["--reproducers=filed"]);
    let site = &second.site();
    wait_for("the reports", || (site.findings("status=filed").len() == 2).then_some(()));
    let closed = site.json("/api/v1/findings/1");
    assert_eq!((string(&closed["status"]), &closed["filing"]), ("invalid", &Value::Null));
    assert!(site.get("/findings/1").1.contains("the contract permits the observed bits"));
    assert_eq!(export(site), (2, Some(0)));
    wait_for("the reproducers", || {
        (fs::read_dir(service.path("filed")).ok()?.count() == 2).then_some(())
    });
    assert_eq!(
        Actor::new(&site.0, &token).report(&renamed("a")),
        4,
        "its signature is free for a real bug"
    );
}

/// Stops the `server`, restores the backup, and starts one at the same address.
fn restore(service: &Service, mut server: Process) -> Process {
    let listen = server.site().0.replace("http://", "--listen=");
    server.end(Signal::SIGKILL);
    service.restore();
    let mut server =
        service.start(&mut service.command(&["server", "--public", "--lease=2s", &listen]));
    server.site();
    server
}

#[test]
fn findings_that_a_restore_lost_come_back_from_a_running_worker() {
    let service = Service::with_own_postgres();
    let (token, mut server) = (service.token("admin"), service.server(&["--lease=2s"]));
    let site = &server.site();
    service.campaign(site, &token, &["create", INSTCOMBINE, "--focus=fabs,fneg"]);
    service.campaign(site, &token, &["pause", "1"]);
    service.back_up();
    let _worker = service.start(&mut service.worker("one", &site.0, &token, TOOLS));
    service.campaign(site, &token, &["resume", "1"]);
    let signatures = || service.sql("SELECT signature FROM signatures");
    let before = wait_for("findings", || Some(signatures()).filter(|all| all.lines().count() >= 3));

    // The backup's campaign is paused, so nothing is found again by chance.
    let _restored = restore(&service, server);
    wait_for("their return", || {
        let after = signatures();
        before.lines().all(|signature| after.contains(signature)).then_some(())
    });
}

#[test]
fn a_report_that_a_restore_forgot_is_not_filed_again() {
    let (service, tracker) = (Service::with_own_postgres(), LocalTracker::start(true));
    fs::write(service.path("tracker.token"), TOKEN).unwrap();
    let trackers = format!(
        "[trackers.ours]\ngithub = 'ours/bugs'\napi = '{}'\ntoken-file = 'tracker.token'\nown = true\nautomatic-per-day = 9",
        tracker.url
    );
    let token = service.token("admin");
    service.back_up();
    fs::write(service.path("canonball.toml"), trackers).unwrap();
    let links = |server: &mut Process, names: &[&str]| {
        let site = server.site();
        names.iter().for_each(|name| _ = Actor::new(&site.0, &token).report(&renamed(name)));
        let filed = wait_for("reports", || {
            Some(site.findings("status=filed")).filter(|all| all.len() == names.len())
        });
        filed.iter().map(|finding| string(&finding["upstream"]).to_owned()).collect::<Vec<_>>()
    };
    let mut server = service.server(&[]);
    let before = links(&mut server, &["a", "b"]);
    let after = links(&mut restore(&service, server), &["c", "b", "a"]);
    assert_eq!([&after[2], &after[1]], [&before[0], &before[1]]);
    assert_eq!(tracker.state().issues.len(), 3 + 3);
}

#[test]
fn up_starts_a_killed_postgres_again_or_else_exits() {
    let data = tempfile::tempdir().unwrap();
    let mut up = Up::start(Up::command(data.path()).args(["--jobs=1", "--route=model"]));
    let postgres = data.path().join("postgres");
    wait_for("the worker", || up.site.json("/api/v1/workers")["workers"].get(0).cloned());
    kill_postgres(&postgres);
    wait_for("Postgres", || (up.site.get("/readyz").0 == 200).then_some(()));

    fs::write(postgres.join("postgresql.auto.conf"), "no such setting").unwrap();
    kill_postgres(&postgres);
    assert_eq!(wait_for("its end", || up.status()).code(), Some(2));
}

/// A service with one campaign, and how to wait until its one worker is as wanted.
struct Watched {
    _server: Process,
    site: Site,
    token: String,
    service: Service,
}

impl Watched {
    fn new() -> Self {
        let service = Service::new();
        let (token, mut server) = (service.token("admin"), service.server(&["--lease=2s"]));
        let site = server.site();
        service.campaign(&site, &token, &["create", "opt(-passes=instsimplify) | model"]);
        Self { _server: server, site, token, service }
    }

    fn await_unhealthy(&self, count: usize) {
        let gauge = format!("canonball_unhealthy_workers {count}");
        wait_for(&gauge, || self.site.get("/metrics").1.contains(&gauge).then_some(()));
    }

    fn await_progress(&self) {
        let programs = || self.service.count("SELECT sum(programs) FROM statistics");
        let before = programs();
        wait_for("programs", || (programs() > before).then_some(()));
    }
}

#[test]
fn a_worker_goes_on_when_its_refused_folder_is_emptied() {
    let fleet = Watched::new();
    let (service, refused) = (&fleet.service, fleet.service.path("one/refused/upload-old.json"));
    fs::create_dir_all(refused.parent().unwrap()).unwrap();
    fs::write(&refused, vec![b' '; 1 << 20]).unwrap();
    let _worker = service
        .start(service.worker("one", &fleet.site.0, &fleet.token, TOOLS).arg("--spool-size=1"));
    fleet.await_unhealthy(1);
    fs::remove_file(refused).unwrap();
    fleet.await_unhealthy(0);
    fleet.await_progress();
}

#[test]
fn a_worker_without_room_is_unhealthy_loses_nothing_and_recovers() {
    let fleet = Watched::new();
    let (service, site) = (&fleet.service, &fleet.site);
    let scratch = service.path("scratch");
    fs::create_dir(&scratch).unwrap();
    let mut worker =
        service.start(service.worker("one", &site.0, &fleet.token, TOOLS).env("TMPDIR", &scratch));
    fleet.await_progress();

    // Every write to this device finds the disk full.
    let draft = service.path("one/unfinished");
    wait_for("a moment between writes", || symlink("/dev/full", &draft).ok());
    fleet.await_unhealthy(1);
    assert!(site.get("/workers").1.contains("No space left on device"));
    fleet.await_progress();
    fs::remove_file(draft).unwrap();
    fleet.await_unhealthy(0);

    fs::rename(&scratch, service.path("elsewhere")).unwrap();
    fleet.await_unhealthy(1);
    fs::rename(service.path("elsewhere"), &scratch).unwrap();
    fleet.await_unhealthy(0);
    fleet.await_progress();
    assert!(worker.end(Signal::SIGTERM).success());
}
