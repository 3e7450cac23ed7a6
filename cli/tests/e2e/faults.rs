//! Two servers, Postgres and four unlike workers, each of which is killed, a network that fails, and
//! a database that goes back to a backup.
//! A ledger that shares nothing with the server knows what must be in the database in the end.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::Path,
    sync::Arc,
    thread,
    time::Duration,
};

use flate2::read::GzDecoder;
use nix::sys::signal::Signal;
use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    server::{Actor, stored_evidence},
    service::{Service, kill_postgres},
    support::{announce, string, wait_for},
};

#[derive(Clone, Copy, Default, PartialEq)]
enum Network {
    #[default]
    Sound,
    Cut,
    /// Requests arrive, and their senders never learn of it.
    LosesReplies,
}

/// What stands between the workers and the servers, as a load balancer would.
#[derive(Default)]
struct Wire {
    network: Network,
    servers: Vec<String>,
    /// Each upload that was seen on the wire or in a spool, by its stream and number.
    ledger: BTreeMap<String, Value>,
    repeats: usize,
    /// The bodies of the jobs' results whose reply has been lost once.
    completions: BTreeSet<Vec<u8>>,
    /// The uploads that came after a backup that was restored.
    undone: usize,
}

impl Wire {
    /// Says whether it was there.
    fn enter(&mut self, upload: Value) -> bool {
        self.ledger.insert(format!("{} {}", upload["stream"], upload["sequence"]), upload).is_some()
    }

    /// Keeps the uploads that the `service` has. Any other that is not lost comes by again.
    fn go_back_to(&mut self, service: &Service) {
        let streams = service.sql("SELECT id, sequence FROM streams");
        let last: BTreeMap<_, _> =
            streams.lines().filter_map(|line| line.split_once('|')).collect();
        let before = self.ledger.len();
        self.ledger.retain(|_, upload| {
            upload["sequence"].as_u64()
                <= last.get(string(&upload["stream"])).and_then(|last| last.parse().ok())
        });
        self.undone += before - self.ledger.len();
    }

    fn read_spool(&mut self, folder: &Path) {
        let files = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|file| file.file_name() != "unfinished");
        for mut stored in files
            .filter_map(|file| serde_json::from_slice::<Value>(&fs::read(file.path()).ok()?).ok())
        {
            if stored["parcel"]["upload"].is_object() {
                self.enter(stored["parcel"]["upload"].take());
            }
        }
    }

    fn items(&self, list: &str) -> impl Iterator<Item = &Value> {
        self.ledger.values().filter_map(move |upload| upload[list].as_array()).flatten()
    }
}

/// One request, after which the connection ends.
fn relay(mut client: TcpStream, wire: &Mutex<Wire>) -> io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(&client), String::new());
    while reader.read_line(&mut head)? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let (network, server) = {
        let mut wire = wire.lock();
        if head.starts_with("POST /worker/v1/upload") && wire.network != Network::Cut {
            let upload = if head.contains("content-encoding: gzip") {
                serde_json::from_reader(GzDecoder::new(&body[..]))
            } else {
                serde_json::from_slice(&body)
            };
            wire.repeats += usize::from(wire.enter(upload?));
        }
        // A spool is sent in order, so no upload would get past a result that is never answered.
        let is_answered = wire.network == Network::LosesReplies
            && head.starts_with("POST /worker/v1/complete")
            && !wire.completions.insert(body.clone());
        let network = if is_answered { Network::Sound } else { wire.network };
        (network, fastrand::choice(&wire.servers).unwrap().clone())
    };
    if network == Network::Cut {
        return Ok(());
    }
    let (mut server, mut reply) =
        (TcpStream::connect(server.trim_start_matches("http://"))?, Vec::new());
    server.write_all(
        &[format!("{}\r\nconnection: close\r\n\r\n", head.trim_end()).as_bytes(), &body].concat(),
    )?;
    server.read_to_end(&mut reply)?;
    if network == Network::Sound { client.write_all(&reply) } else { Ok(()) }
}

#[test]
fn nothing_is_lost_or_counted_twice_whatever_dies() {
    let number = |name: &str| env::var(name).map_or(1, |text| text.parse().unwrap());
    let (rounds, mut random) = (
        number("CANONBALL_FAULT_ROUNDS"),
        fastrand::Rng::with_seed(number("CANONBALL_FAULT_SEED")),
    );
    let service = Service::with_own_postgres();
    let mut servers = [(); 2].map(|()| service.server(&["--lease=3s"]));
    let wire = Arc::new(Mutex::new(Wire {
        servers: servers.iter_mut().map(|server| server.site().0).collect(),
        ..Wire::default()
    }));
    let (admin, token) = (service.token("admin"), service.token("worker"));
    service.sql(
        "CREATE TABLE endings (job bigint);
         CREATE FUNCTION note_ending() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NULL; END';
         CREATE TRIGGER ending AFTER UPDATE ON jobs FOR EACH ROW WHEN (NEW.state <> 'open') EXECUTE FUNCTION note_ending()",
    );
    service.campaign(
        &servers[0].site(),
        &admin,
        &["create", "opt(-passes=instcombine) | model", "--focus=fabs,fneg"],
    );

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, shared) = (format!("http://{}", listener.local_addr().unwrap()), wire.clone());
    thread::spawn(move || {
        listener
            .incoming()
            .flatten()
            .map(|client| (client, shared.clone()))
            .for_each(|(client, wire)| drop(thread::spawn(move || relay(client, &wire))))
    });
    let releases = ["14", "16", "19", "22"];
    let start = |service: &Service, at: usize| {
        let mut worker = service.worker(
            releases[at],
            &url,
            &token,
            format!("/usr/lib/llvm-{}/bin", releases[at]),
        );
        service.start(worker.args((at == 0).then_some("--spool-size=0.0001")))
    };
    let mut workers = [0, 1, 2, 3].map(|at| start(&service, at));
    let uploads = |more: usize| {
        let wanted = wire.lock().ledger.len() + more;
        wait_for("uploads", || (wire.lock().ledger.len() >= wanted).then_some(()));
    };

    // This one takes a job and falls silent.
    let (sleeper, mut evidence) = (Actor::new(&url, &token), stored_evidence());
    evidence.divergence.route =
        "lower(mul-one) | opt@22.1.8(-passes=instsimplify) | model".parse().unwrap();
    sleeper.upload(&evidence.divergence);
    let late = sleeper.claim(&evidence.divergence.route)[0].lease;
    wait_for("a finding", || (service.count("SELECT count(*) FROM findings") > 0).then_some(()));

    let signatures = || {
        BTreeSet::from_iter(
            service.sql("SELECT signature FROM signatures").lines().map(str::to_owned),
        )
    };
    let mut lost_signatures = BTreeSet::new();
    for _ in 0..rounds {
        let mut faults =
            ["worker", "worker", "server", "postgres", "replies", "network", "restore"];
        random.shuffle(&mut faults);
        for fault in faults {
            uploads(3);
            // Workers reduce what they see, so it takes this to have jobs under way when something dies.
            let is_from_worker = |reported: &&Value| reported["evidence"].is_object();
            let seen = wire.lock().items("divergences").find(is_from_worker).unwrap().clone();
            let unreduced =
                Actor::upload_of(&serde_json::from_value(seen["divergence"].clone()).unwrap());
            wait_for("a server", || sleeper.client.send(&unreduced).ok());
            match fault {
                "server" => {
                    let at = random.usize(..2);
                    servers[at] = service.server(&["--lease=3s"]);
                    wire.lock().servers[at] = servers[at].site().0;
                }
                "postgres" => {
                    kill_postgres(&service.path("postgres"));
                    thread::sleep(Duration::from_secs(1));
                    wait_for("Postgres", || service.own_postgres.as_ref()?.revive().ok());
                }
                "restore" => {
                    service.back_up();
                    uploads(3);
                    wire.lock().network = Network::Cut;
                    for server in &mut servers {
                        server.end(Signal::SIGKILL);
                    }
                    let before = signatures();
                    service.restore();
                    lost_signatures.extend(&before - &signatures());
                    wire.lock().go_back_to(&service);
                    servers = [(); 2].map(|()| service.server(&["--lease=3s"]));
                    wire.lock().servers =
                        servers.iter_mut().map(|server| server.site().0).collect();
                }
                "replies" => {
                    wire.lock().network = Network::LosesReplies;
                    // Each worker now repeats one upload, which the ledger may have from its spool.
                    let repeats = wire.lock().repeats;
                    wait_for("a repeat", || (wire.lock().repeats > repeats).then_some(()));
                }
                "network" => {
                    wire.lock().network = Network::Cut;
                    thread::sleep(Duration::from_secs(2));
                    workers[0].says("the spool is full");
                }
                _ => {}
            }
            // With the network down, what it leaves in its spool is all there is.
            if ["worker", "network"].contains(&fault) {
                let at = random.usize(1..4);
                workers[at].end(Signal::SIGKILL);
                wire.lock().read_spool(&service.path(releases[at]));
                workers[at] = start(&service, at);
            }
            releases.iter().for_each(|release| wire.lock().read_spool(&service.path(release)));
            wire.lock().network = Network::Sound;
        }
    }

    uploads(3);
    service.campaign(&servers[0].site(), &admin, &["pause", "1"]);
    let busy = "SELECT (SELECT count(*) FROM jobs WHERE state = 'open')
                     + (SELECT count(*) FROM workers WHERE expires > now() AND (spool_bytes > 0 OR profile->'campaigns' <> '[]'))
                     + abs(4 - (SELECT count(*) FROM workers WHERE expires > now()))";
    wait_for("the fleet to come to rest", || (service.sql(busy) == "0").then_some(()));
    assert_eq!(sleeper.complete(late, &evidence), Err(409));
    assert!(workers[0].log().contains("the spool is full"));
    assert!(workers.iter_mut().all(|worker| worker.end(Signal::SIGTERM).success()));

    let wire = wire.lock();
    let sum = |list: &str, field: &str| {
        wire.items(list).map(|item| item[field].as_u64().unwrap()).sum::<u64>()
    };
    let (with_evidence, unreduced): (Vec<_>, Vec<_>) =
        wire.items("divergences").partition(|reported| reported["evidence"].is_object());
    let sent: BTreeSet<_> =
        unreduced.iter().map(|reported| reported["id"].as_str().unwrap()).collect();
    assert_eq!(
        service
            .sql("SELECT key FROM jobs WHERE kind = 'minimize'")
            .lines()
            .collect::<BTreeSet<_>>(),
        sent
    );
    assert_eq!(service.count("SELECT sum(programs) FROM statistics"), sum("progress", "programs"));
    let reduced =
        service.count("SELECT count(*) FROM jobs WHERE kind = 'minimize' AND state = 'done'");
    // A count for a finding that a restore lost is dropped, until the finding has been sent again.
    let of_lost =
        wire.items("counts").filter(|count| lost_signatures.contains(string(&count["signature"])));
    let doubtful: u64 = of_lost.map(|count| count["sightings"].as_u64().unwrap()).sum();
    let most = with_evidence.len() as u64 + reduced + sum("counts", "sightings");
    let sightings = service.count("SELECT sum(sightings) FROM findings");
    assert!((most - doubtful..=most).contains(&sightings), "{sightings}, {most}, {doubtful}");
    assert_eq!(service.sql("SELECT DISTINCT (SELECT count(*) FROM endings WHERE job = id) FROM jobs WHERE state <> 'open'"), "1");
    assert!(wire.repeats > 0 && wire.undone > 0 && with_evidence.len() > 3 && reduced > 3);
    announce(&format!(
        "{} uploads, {} sent again and {} more undone by a restore, with {} reduced and {} unreduced divergences and {} counted sightings; {} jobs ended once each",
        wire.ledger.len(),
        wire.repeats,
        wire.undone,
        with_evidence.len(),
        sent.len(),
        sum("counts", "sightings"),
        service.sql("SELECT count(*) FROM endings")
    ));
}
