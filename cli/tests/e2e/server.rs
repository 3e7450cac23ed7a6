//! The server against a worker that repeats itself, comes late, or lies.

use std::{
    fs,
    net::TcpListener,
    path::{Path, PathBuf},
    time::Duration,
};

use canonball_findings::{Divergence, Evidence};
use canonball_protocol::{
    Claim, Client, ClientError, Completion, Count, DeviceState, Endpoint, Heartbeat, Job,
    JobResult, Lease, Orders, Profile, Reported, Request, Task, Upload,
};
use canonball_route::{Release, Route, Step, Tool};
use canonball_server::{Database, Options, Role, Server, Tokens, Tracker, TrackerSettings};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    browser::Browser,
    service::Service,
    support::{Site, json_lines, string, wait_for},
};

/// Format version 1, as `canonball up` filed it. Every later release must accept it.
pub(crate) fn stored_evidence() -> Evidence {
    serde_json::from_str(include_str!("../fixtures/v1/evidence.json")).unwrap()
}

/// That of the reproducer in the `folder`.
pub(crate) fn evidence_in(folder: impl AsRef<Path>) -> Evidence {
    serde_json::from_slice(&fs::read(folder.as_ref().join("evidence.json")).unwrap()).unwrap()
}

/// A worker that a test plays itself.
pub(crate) struct Actor {
    id: Uuid,
    pub(crate) client: Client,
}

impl Actor {
    pub(crate) fn new(url: &str, token: &str) -> Self {
        let endpoint = Endpoint { url: url.into(), token: Some(token.into()), authority: None };
        let actor = Self { id: Uuid::new_v4(), client: Client::new(&endpoint).unwrap() };
        actor.beat(Vec::new());
        actor
    }

    pub(crate) fn beat(&self, leases: Vec<Lease>) -> Orders {
        self.beat_as(Self::profile(), leases)
    }

    pub(crate) fn profile() -> Profile {
        Profile {
            name: "actor".into(),
            version: "0".into(),
            processor: "none".into(),
            ..Profile::default()
        }
    }

    pub(crate) fn beat_as(&self, profile: Profile, leases: Vec<Lease>) -> Orders {
        let heartbeat = Heartbeat {
            worker: self.id,
            profile,
            leases,
            spool_bytes: 0,
            is_spool_full: false,
            problem: None,
            is_last: false,
            known_stamp: None,
        };
        self.client.send(&heartbeat).unwrap()
    }

    pub(crate) fn upload_of(divergence: &Divergence) -> Upload {
        let divergences =
            vec![Reported { id: Uuid::new_v4(), divergence: divergence.clone(), evidence: None }];
        Upload {
            stream: Uuid::new_v4(),
            sequence: 1,
            worker: "<i>worker</i>".into(),
            processor: std::env::consts::ARCH.into(),
            divergences,
            ..Upload::default()
        }
    }

    /// Returns the reasons for what was rejected.
    pub(crate) fn upload(&self, divergence: &Divergence) -> Vec<String> {
        self.client
            .send(&Self::upload_of(divergence))
            .unwrap()
            .rejected
            .into_iter()
            .map(|rejected| rejected.reason)
            .collect()
    }

    pub(crate) fn claim(&self, route: &Route) -> Vec<Job> {
        self.client
            .send(&Claim { worker: self.id, route: Some(route.clone()), limit: 10 })
            .unwrap()
            .jobs
    }

    /// Those that are not for a route.
    pub(crate) fn errands(&self) -> Vec<Job> {
        self.client.send(&Claim { worker: self.id, route: None, limit: 10 }).unwrap().jobs
    }

    /// The finding, or the status of the refusal.
    pub(crate) fn complete(&self, lease: Lease, evidence: &Evidence) -> Result<i64, u16> {
        let result = JobResult::Reduced { evidence: Box::new(evidence.clone()) };
        match self.client.send(&Completion { lease, result }) {
            Ok(completed) => Ok(completed.finding.unwrap()),
            Err(ClientError::Answered { status, .. }) => Err(status),
            Err(error) => panic!("{error}"),
        }
    }

    pub(crate) fn end(&self, job: &Job, result: JobResult) {
        self.client.send(&Completion { lease: job.lease, result }).unwrap();
    }

    pub(crate) fn report(&self, evidence: &Evidence) -> i64 {
        assert!(self.upload(&evidence.divergence).is_empty());
        self.complete(self.claim(&evidence.divergence.route)[0].lease, evidence).unwrap()
    }
}

/// Dropped in this order.
pub(crate) struct Fixture {
    server: Option<Server>,
    pub(crate) service: Service,
    pub(crate) site: Site,
    pub(crate) token: String,
    pub(crate) worker: Actor,
}

impl Fixture {
    /// With a folder as its tracker, unless the `options` have others.
    pub(crate) fn serve(service: &Service, mut options: Options) -> (Server, Site) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Site::at(format!("http://{}", listener.local_addr().unwrap()));
        if options.trackers.is_empty() {
            let folder = TrackerSettings { folder: Some("reports".into()), ..Default::default() };
            options.trackers.push(Tracker::new("folder", folder, service.folder.path()).unwrap());
        }
        let options = Options { public: true, reproducers: Some(service.path("filed")), ..options };
        (Server::start(listener, &Database::at(&service.url).unwrap(), options).unwrap(), site)
    }

    pub(crate) fn with(options: Options) -> Self {
        let service = Service::new();
        let (server, site) = Self::serve(&service, options);
        let token = Tokens::open(&Database::at(&service.url).unwrap())
            .unwrap()
            .create("test", Role::Admin)
            .unwrap();
        Self { server: Some(server), service, worker: Actor::new(&site.0, &token), site, token }
    }

    pub(crate) fn new() -> Self {
        Self::with(Options::default())
    }

    pub(crate) fn sql(&self, query: &str) -> String {
        self.service.sql(query)
    }

    /// Another worker, which has these tools and devices.
    pub(crate) fn worker_with(&self, name: &str, releases: &[&str]) -> Actor {
        let release = |text: &&str| {
            let (subject, version) = text.split_once('@').unwrap();
            Release { subject: subject.to_owned().into(), version: version.into() }
        };
        let (devices, tools): (Vec<_>, _) =
            releases.iter().map(release).partition(|one| one.subject.device.is_some());
        let devices = devices
            .into_iter()
            .map(|release| DeviceState { release, gpu: true, problem: None })
            .collect();
        let actor = Actor { id: Uuid::new_v4(), client: self.worker.client.clone() };
        actor
            .beat_as(Profile { name: name.into(), tools, devices, ..Actor::profile() }, Vec::new());
        actor
    }

    /// One in which an admin has that page open.
    pub(crate) fn browser_at(&self, path: &str) -> Browser {
        let browser = Browser::start();
        browser.open(&format!("{}/sign-in?token={}&next={path}", self.site.0, self.token));
        browser
    }

    /// As an admin.
    pub(crate) fn post(&self, path: &str, body: Value) -> Result<Value, (u16, String)> {
        let (status, answer) =
            self.site.post(&format!("/api/v1/{path}"), &self.token, &body.to_string());
        if status == 200 {
            Ok(serde_json::from_str(&answer).unwrap())
        } else {
            Err((status, answer))
        }
    }

    /// A known bug, as `canonball reduce` finds it on that version of `opt` and tries it on the others.
    pub(crate) fn reduced(&self, case: &str, version: u32) -> Evidence {
        let (file, out) = (
            format!("{}/tests/cases/{case}.ll", env!("CARGO_MANIFEST_DIR")),
            format!("{case}-{version}"),
        );
        let route = format!("--route=opt@{version}(-passes=instcombine) | model");
        let (lines, _) =
            json_lines(&mut self.service.command(&["reduce", &file, &route, "--out", &out]));
        evidence_in(self.service.path(string(&lines[0]["reproducer"])))
    }

    fn filed(&self, id: i64) -> PathBuf {
        let name = || {
            Some(self.site.json(&format!("/api/v1/findings/{id}"))["filed_as"].as_str()?.to_owned())
        };
        self.service.path("filed").join(wait_for("filing", name))
    }
}

fn with_lease(seconds: u64) -> Options {
    Options { lease: Duration::from_secs(seconds), ..Options::default() }
}

/// The same fault under another name for the lowering, which makes it another finding.
pub(crate) fn renamed(lowering: &str) -> Evidence {
    let mut evidence = stored_evidence();
    evidence.divergence.route.stages[0] = Step::new(Tool::Lower, &[lowering]);
    evidence
}

#[test]
fn repeated_requests_count_once_and_equal_causes_are_one_finding() {
    let (server, evidence) = (Fixture::new(), stored_evidence());
    let (worker, route) = (&server.worker, &evidence.divergence.route);
    let obstacle = server.service.path("filed/0001-lost-guarantee/notes.txt");
    fs::create_dir_all(obstacle.parent().unwrap()).unwrap();
    fs::write(&obstacle, "mine").unwrap();

    let upload = Actor::upload_of(&evidence.divergence);
    (0..2).for_each(|_| assert!(worker.client.send(&upload).unwrap().rejected.is_empty()));
    assert!(
        worker.claim(&renamed("other").divergence.route).is_empty(),
        "a job goes only to its own route"
    );
    let [Job { lease, task: Task::Minimize { divergence } }] = &worker.claim(route)[..] else {
        panic!("one job was expected")
    };
    assert_eq!(**divergence, evidence.divergence);
    (0..2).for_each(|_| assert_eq!(worker.complete(*lease, &evidence), Ok(1)));

    let mut newer = evidence.clone();
    newer.divergence.route.stages[3].version = Some("23.1.0".into());
    (0..20).for_each(|_| assert_eq!(worker.report(&newer), 1));
    let signature = worker.beat(Vec::new()).known.unwrap().findings.remove(0).signature;
    let counts = Upload {
        sequence: 2,
        divergences: Vec::new(),
        counts: vec![Count { signature, sightings: 100 }],
        ..upload
    };
    (0..2).for_each(|_| drop(worker.client.send(&counts).unwrap()));
    assert_eq!(server.site.findings("")[0]["sightings"], 121);
    assert_eq!(server.sql("SELECT count(*) FROM samples"), "16");

    let refiled = fs::read_to_string(server.filed(1).join("evidence.json")).unwrap();
    assert_eq!(refiled, include_str!("../fixtures/v1/evidence.json"));
    assert_eq!(fs::read_to_string(obstacle).unwrap(), "mine");
}

#[test]
fn uploaded_evidence_is_checked_and_only_what_it_does_not_prove_is_queued() {
    let (server, evidence) = (Fixture::new(), stored_evidence());
    let (worker, route) = (&server.worker, &evidence.divergence.route);
    let upload_with = |reduced: &Evidence| {
        let mut upload = Actor::upload_of(&evidence.divergence);
        upload.divergences[0].evidence = Some(reduced.clone().into());
        upload
    };
    let upload = upload_with(&evidence);
    (0..2).for_each(|_| assert!(worker.client.send(&upload).unwrap().rejected.is_empty()));
    let finding = server.site.json("/api/v1/findings/1");
    assert_eq!(
        (&finding["sightings"], &finding["samples"][0]["minimized_by"]),
        (&json!(1), &json!(upload.worker))
    );
    assert!(server.filed(1).join("reproduce.sh").exists());
    assert!(worker.claim(route).is_empty());

    let mut forged = evidence.clone();
    forged.stages.pop();
    for (unproven, reason) in
        [(forged, "do not match the route"), (renamed("other"), "differs from its divergence")]
    {
        let rejected = worker.client.send(&upload_with(&unproven)).unwrap().rejected;
        assert!(rejected[0].reason.contains(reason), "{rejected:?}");
        assert_eq!(worker.claim(route).len(), 1);
    }
    assert_eq!(server.sql("SELECT count(*), sum(sightings) FROM findings"), "1|1");
}

#[test]
fn a_lease_expires_a_late_result_is_refused_and_a_hopeless_job_is_parked() {
    let (mut server, evidence) = (Fixture::with(with_lease(2)), stored_evidence());
    let route = &evidence.divergence.route;
    let reclaim = |server: &Fixture| {
        server.sql("UPDATE jobs SET available = now()");
        server.worker.claim(route).pop().map(|job| job.lease)
    };
    server.worker.upload(&evidence.divergence);
    let first = reclaim(&server).unwrap();
    server.sql("UPDATE jobs SET available = 'epoch'");
    server.worker.beat(vec![first]);
    assert_eq!(server.sql("SELECT available > 'epoch' FROM jobs"), "t");
    let second = wait_for("the end of the grace", || reclaim(&server));
    assert_eq!(server.worker.complete(first, &evidence), Err(409));
    assert_eq!(server.worker.complete(second, &evidence), Ok(1));

    server.worker.upload(&evidence.divergence);
    assert_eq!(std::iter::from_fn(|| reclaim(&server)).count(), 3);
    let parked = &server.site.json("/api/v1/jobs?state=parked")["jobs"][0];
    assert_eq!(parked["remark"], "its worker fell silent");
    assert_eq!(
        server.site.post(&format!("/api/v1/jobs/{}/retry", parked["id"]), &server.token, "").0,
        200
    );
    assert!(reclaim(&server).is_some());

    // A server that has just come up leaves a lease that ran out while it was away.
    let (restarted, site) = Fixture::serve(&server.service, with_lease(3600));
    (server.server, server.worker) = (Some(restarted), Actor::new(&site.0, &server.token));
    assert!(reclaim(&server).is_none());
}

#[test]
fn findings_of_an_older_scheme_are_regrouped_under_their_ids() {
    let server = Fixture::new();
    let ids = ["one", "two", "three"].map(|name| server.worker.report(&renamed(name)));
    // As if the older scheme had told the first two apart.
    server.sql(
        "UPDATE findings SET evidence = (SELECT evidence FROM findings WHERE id = 1), sightings = 7 WHERE id = 2;
         UPDATE findings SET signature_version = 0, finding = jsonb_set(finding, '{signature}', to_jsonb('old ' || (finding->>'signature')));
         UPDATE signatures SET version = 0, signature = 'old ' || signature",
    );
    let (_later, site) = Fixture::serve(&server.service, Options::default());
    let worker = Actor::new(&site.0, &server.token);
    assert_eq!(
        [worker.report(&renamed("one")), worker.report(&renamed("three"))],
        [ids[0], ids[2]]
    );
    let kept: Vec<_> = site
        .findings("")
        .iter()
        .map(|f| json!([f["id"], f["sightings"], f["duplicate_of"]]))
        .collect();
    assert_eq!(json!(kept), json!([[1, 2, null], [2, 7, 1], [3, 2, null]]));
}

#[test]
fn a_dump_restores_into_another_cluster_whole() {
    let (server, other) = (Fixture::new(), Service::with_own_postgres());
    server.worker.report(&stored_evidence());
    server.filed(1);
    server.worker.upload(&renamed("waiting").divergence);
    let dump = other.path("canonball.dump").display().to_string();
    server.service.postgres_tool("pg_dump", &["--format=custom", "--file", &dump]);
    other.postgres_tool("pg_restore", &["--no-owner", &dump]);
    let (_restored, site) = Fixture::serve(&other, Options::default());
    assert_eq!(site.json("/api/v1/findings/1"), server.site.json("/api/v1/findings/1"));
    let (worker, waiting) = (Actor::new(&site.0, &server.token), renamed("waiting"));
    assert_eq!(worker.complete(worker.claim(&waiting.divergence.route)[0].lease, &waiting), Ok(2));
    assert_eq!(site.findings("").len(), 2);
}

#[test]
fn what_is_old_is_rolled_up_or_dropped() {
    let server = Fixture::new();
    server.worker.report(&stored_evidence());
    server.sql(
        "UPDATE jobs SET ended = now() - interval '8 days';
         INSERT INTO statistics SELECT timestamptz '2020-01-01 00:00Z' + n * interval '1 hour', 1, 10, 0, 0, 0 FROM generate_series(0, 47) n;
         INSERT INTO corpus (route, worker, program) SELECT 'cpu', gen_random_uuid(), n FROM generate_series(1, 9000) n",
    );
    let _later = Fixture::serve(&server.service, Options::default());
    let left = "SELECT (SELECT count(*) FROM jobs), (SELECT min(program::int) FROM corpus), string_agg(programs::text, ' ') FROM statistics";
    wait_for("pruning", || (server.sql(left) == "0|809|240 240").then_some(()));
}

#[test]
fn the_server_takes_no_worker_at_its_word() {
    let (server, evidence) = (Fixture::new(), stored_evidence());
    let (worker, mut legal) = (&server.worker, evidence.divergence.clone());
    legal.program = legal.program.replace("preserve-sign", "ieee");
    assert_eq!(worker.upload(&legal), ["the contract permits the observed bits"]);
    assert_eq!(server.sql("SELECT count(*) FROM jobs"), "0");

    worker.upload(&evidence.divergence);
    for forged in [Evidence { divergence: legal, ..evidence.clone() }, renamed("other")] {
        assert_eq!(
            worker.complete(worker.claim(&evidence.divergence.route)[0].lease, &forged),
            Err(422)
        );
    }
    assert!(server.site.findings("").is_empty());

    let id = Uuid::nil();
    for (path, body, status, cause) in [
        (Upload::PATH, json!({"worker": "w"}), 422, "missing field `stream`"),
        (
            Claim::PATH,
            json!({"worker": id, "route": "opt(", "limit": 1}),
            422,
            "unclosed parenthesis",
        ),
        (Claim::PATH, json!({"worker": id, "route": "cpu", "limit": 101}), 400, "at most 100"),
        (
            Upload::PATH,
            json!({"stream": id, "sequence": 1, "worker": "w\0", "processor": "p"}),
            400,
            "lines of 1 to 200",
        ),
        ("/api/v1/campaigns", json!({"route": "cpu", "wieght": 1}), 422, "unknown field `wieght`"),
        ("/api/v1/campaigns", json!({"route": "cpu", "focus": ["fmull"]}), 400, "no operation"),
    ] {
        let answer = server.site.post(path, &server.token, &body.to_string());
        assert!(answer.0 == status && answer.1.contains(cause), "{answer:?}");
    }
}

#[test]
fn notes_on_flaky_results_are_bounded_and_come_last() {
    let service = Service::new();
    service.token("admin");
    service.sql(
        "INSERT INTO notes SELECT 'flaky', 'a stage', n, '' FROM generate_series(1, 1000) n;
         INSERT INTO notes VALUES ('unsupported', 'the last stage', 'frem', '')",
    );
    let mut server = service.server(&[]);
    assert_eq!(server.site().json("/api/v1/notes")["notes"][0]["subject"], "frem");
    wait_for("pruning", || (service.count("SELECT count(*) FROM notes") == 101).then_some(()));
}
