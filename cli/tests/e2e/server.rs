//! The server against a worker that repeats itself, comes late, or lies.

use std::{fs, net::TcpListener, path::PathBuf};

use canonball_findings::{Divergence, Evidence, Note, NoteKind};
use canonball_protocol::{
    CLAIM_PATH, Claim, Client, ClientError, Completion, Job, JobResult, Lease, Reported,
    UPLOAD_PATH, Upload,
};
use canonball_server::{PrivatePostgres, Server};
use serde_json::json;
use tempfile::TempDir;
use uuid::Uuid;

use crate::support::{Site, sql, string, wait_for};

/// Format version 1, as `canonball up` filed it. Every later release must accept it.
fn stored_evidence() -> Evidence {
    serde_json::from_str(include_str!("../fixtures/v1/evidence.json")).unwrap()
}

/// Dropped in this order.
struct Fixture {
    _server: Server,
    _postgres: PrivatePostgres,
    data: TempDir,
    site: Site,
    client: Client,
}

impl Fixture {
    fn new() -> Self {
        let data = tempfile::tempdir().unwrap();
        let postgres = PrivatePostgres::start(&data.path().join("postgres")).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server =
            Server::start(listener, &postgres.database(), data.path().join("filed")).unwrap();
        Self {
            _server: server,
            _postgres: postgres,
            data,
            client: Client::new(&url),
            site: Site(url),
        }
    }

    fn sql(&self, query: &str) -> String {
        sql(&self.data.path().join("postgres"), query)
    }

    /// Returns the reasons for what was rejected.
    fn upload(&self, id: Uuid, divergence: &Divergence) -> Vec<String> {
        let divergences = vec![Reported { id, divergence: divergence.clone() }];
        let upload = Upload { worker: "<i>worker</i>".into(), divergences, notes: vec![] };
        self.client
            .upload(&upload)
            .unwrap()
            .rejected
            .into_iter()
            .map(|rejected| rejected.reason)
            .collect()
    }

    fn claim(&self, divergence: &Divergence) -> Vec<Job> {
        let claim = Claim { worker: "test".into(), route: divergence.route.clone(), limit: 10 };
        self.client.claim(&claim).unwrap().jobs
    }

    /// The finding, or the status of the refusal.
    fn complete(&self, lease: Lease, evidence: &Evidence) -> Result<i64, u16> {
        let result = JobResult::Reduced { evidence: Box::new(evidence.clone()) };
        match self.client.complete(&Completion { lease, result }) {
            Ok(completed) => Ok(completed.finding.unwrap()),
            Err(ClientError::Refused { status, .. }) => Err(status),
            Err(error) => panic!("{error}"),
        }
    }

    fn report(&self, evidence: &Evidence) -> i64 {
        assert!(self.upload(Uuid::new_v4(), &evidence.divergence).is_empty());
        self.complete(self.claim(&evidence.divergence)[0].lease, evidence).unwrap()
    }

    fn filed(&self, id: i64) -> PathBuf {
        let name = || {
            Some(self.site.json(&format!("/api/v1/findings/{id}"))["filed_as"].as_str()?.to_owned())
        };
        self.data.path().join("filed").join(wait_for("filing", name))
    }
}

/// The same fault under another name for the lowering, which makes it another finding.
fn renamed(lowering: &str) -> Evidence {
    let mut evidence = stored_evidence();
    evidence.divergence.route.stages[0].flags = vec![lowering.into()];
    evidence
}

#[test]
fn repeated_requests_count_once_and_equal_causes_are_one_finding() {
    let (server, evidence, id) = (Fixture::new(), stored_evidence(), Uuid::new_v4());
    let obstacle = server.data.path().join("filed/0001-lost-guarantee/notes.txt");
    fs::create_dir_all(obstacle.parent().unwrap()).unwrap();
    fs::write(&obstacle, "mine").unwrap();

    (0..2).for_each(|_| assert!(server.upload(id, &evidence.divergence).is_empty()));
    assert!(
        server.claim(&renamed("other").divergence).is_empty(),
        "a job goes only to its own route"
    );
    let [job] = &server.claim(&evidence.divergence)[..] else { panic!("one job was expected") };
    assert_eq!(job.divergence, evidence.divergence);
    (0..2).for_each(|_| assert_eq!(server.complete(job.lease, &evidence), Ok(1)));

    let mut newer = evidence.clone();
    newer.divergence.route.stages[3].version = Some("23.1.0".into());
    assert_eq!(server.report(&newer), 1);
    assert_eq!(server.site.findings("")[0]["sightings"], 2);

    let refiled = fs::read_to_string(server.filed(1).join("evidence.json")).unwrap();
    assert_eq!(refiled, include_str!("../fixtures/v1/evidence.json"));
    assert_eq!(fs::read_to_string(obstacle).unwrap(), "mine");
}

#[test]
fn a_lease_expires_a_late_result_is_refused_and_a_hopeless_job_is_parked() {
    let (server, evidence) = (Fixture::new(), stored_evidence());
    let reclaim = || {
        server.sql("UPDATE jobs SET available = now()");
        server.claim(&evidence.divergence).pop().map(|job| job.lease)
    };
    server.upload(Uuid::new_v4(), &evidence.divergence);
    let first = reclaim().unwrap();
    assert!(server.claim(&evidence.divergence).is_empty());
    let second = reclaim().unwrap();
    assert_eq!(server.complete(first, &evidence), Err(409));
    assert_eq!(server.complete(second, &evidence), Ok(1));

    server.upload(Uuid::new_v4(), &evidence.divergence);
    assert_eq!(std::iter::from_fn(reclaim).count(), 3);
    assert_eq!(server.sql("SELECT string_agg(state, ' ' ORDER BY id) FROM jobs"), "done parked");
}

#[test]
fn the_server_takes_no_worker_at_its_word() {
    let (server, evidence) = (Fixture::new(), stored_evidence());
    let mut legal = evidence.divergence.clone();
    legal.program = legal.program.replace("preserve-sign", "ieee");
    assert_eq!(server.upload(Uuid::new_v4(), &legal), ["the contract permits the observed bits"]);
    assert_eq!(server.sql("SELECT count(*) FROM divergences"), "0");

    server.upload(Uuid::new_v4(), &evidence.divergence);
    for forged in [Evidence { divergence: legal, ..evidence.clone() }, renamed("other")] {
        assert_eq!(server.complete(server.claim(&evidence.divergence)[0].lease, &forged), Err(422));
    }
    assert!(server.site.findings("").is_empty());

    for (path, body, status, cause) in [
        (UPLOAD_PATH, json!({"worker": "w"}), 422, "missing field `divergences`"),
        (
            CLAIM_PATH,
            json!({"worker": "w", "route": "opt(", "limit": 1}),
            422,
            "unclosed parenthesis",
        ),
        (CLAIM_PATH, json!({"worker": "w", "route": "cpu", "limit": 101}), 400, "at most 100"),
        (CLAIM_PATH, json!({"worker": "w\0", "route": "cpu", "limit": 1}), 400, "0x00"),
    ] {
        let answer = server.site.post(path, &body.to_string());
        assert!(answer.0 == status && answer.1.contains(cause), "{answer:?}");
    }
}

#[test]
fn findings_are_filtered_and_paged_and_their_text_stays_text() {
    let server = Fixture::new();
    assert!(server.site.get("/findings").1.contains("No findings yet"));
    for lowering in ["Alpha", "beta_%", "<script>alert(1)</script>"] {
        server.report(&renamed(lowering));
    }
    let [stage, subject, detail] =
        ["<b>stage</b>", "<b>subject</b>", "<b>detail</b>"].map(String::from);
    let notes = vec![Note { kind: NoteKind::Gap, stage, subject, detail }];
    server.client.upload(&Upload { worker: "w".into(), divergences: vec![], notes }).unwrap();

    let ids = |query| {
        server.site.findings(query).iter().map(|f| f["id"].as_i64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(ids("verdict=Lost-Guarantee&q="), [1, 2, 3]);
    assert_eq!(ids("q=ALPHA+instsimplify"), [1]);
    assert_eq!(ids("q=_%25"), [2]);
    assert!(ids("verdict=miscompile").is_empty() && ids("q=%27%3B--").is_empty());
    let first = server.site.json("/api/v1/findings?limit=2");
    let second =
        server.site.json(&format!("/api/v1/findings?limit=2&cursor={}", string(&first["next"])));
    assert_eq!((&second["findings"][0]["id"], &second["next"]), (&json!(3), &json!(null)));

    for (path, status, cause) in [
        ("/api/v1/findings?verdict=bad", 400, "use one of lost-guarantee, miscompile"),
        ("/api/v1/findings?verdcit=crash", 400, "unknown field `verdcit`"),
        ("/api/v1/findings?limit=0", 400, "from 1 to 500"),
        ("/api/v1/findings/9", 404, "no finding 9"),
        ("/findings/9", 404, "no finding 9"),
        ("/findings/1/files/..%2Fx", 404, "has no file"),
    ] {
        let answer = server.site.get(path);
        assert!(answer.0 == status && answer.1.contains(cause), "{answer:?}");
    }
    for path in [
        "/findings",
        "/findings/3",
        "/findings?q=%22%3E%3Cscript%3E",
        "/findings?verdict=%3Cscript%3E",
    ] {
        let (_, page) = server.site.get(path);
        assert!(page.contains("&#60;script&#62;"), "{path}");
        assert!(["<script", "<b>", "<i>"].iter().all(|markup| !page.contains(markup)), "{path}");
    }
}
