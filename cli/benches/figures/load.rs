//! A server under a simulated fleet: its uploads against Postgres taking the same rows with nothing
//! between, and the whole loop of uploading, claiming and completing.

use std::{
    collections::HashMap,
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    sync::atomic::Ordering,
    time::Instant,
};

use anyhow::{Context, Result, bail, ensure};
use canonball_findings::{Divergence, Evidence, Status, Symptom};
use canonball_fuzzer::sample;
use canonball_inputs::inputs_for;
use canonball_ir::{Dialect, InstructionSet, Literal, Program};
use canonball_oracle::Contract;
use canonball_protocol::{Claim, Completion, Endpoint, Job, JobResult, Request, Task, Upload};
use canonball_server::{PrivatePostgres, Role, Tokens};
use itertools::Itertools;
use serde_json::value::to_raw_value;
use sqlx::PgPool;
use tokio::runtime::Runtime;

use crate::{
    run::{BINARY, canonball, findings, peak_megabytes},
    simulated::{Fleet, WORKERS, Worker},
};

const ROUTE: &str = "opt@22.1.8(-passes=instcombine) | model";
const ROWS_PER_UPLOAD: usize = 20;
const JOBS_PER_WORKER: usize = 2;
const BARE_CLIENTS: usize = 8;

/// The keys and tasks of some jobs, and the need, route and origin that they share.
type Batch = (Vec<String>, Vec<String>, String, String, String);

/// Generated programs, each with bits that its contract forbids.
fn divergences() -> Result<Vec<Divergence>> {
    let (route, contract) = (ROUTE.parse()?, Contract::of(Dialect::Llvm));
    let diverge = |program: Program| {
        let observed = Literal::splat(program.result_type(), 1).to_string();
        let divergence = Divergence::new(
            &route,
            contract,
            &program,
            &inputs_for(&program, 32, 0).row(0),
            Symptom::WrongBits { observed },
        );
        divergence.verify().is_ok().then_some(divergence)
    };
    Ok(sample(InstructionSet::LLVM, 1)
        .filter(|program| program.instruction_count() >= 4)
        .filter_map(diverge)
        .take(5000)
        .collect())
}

/// That of a short campaign's findings, by their programs.
fn real_evidence(folder: &Path) -> Result<HashMap<String, Evidence>> {
    let mut campaign =
        canonball(&["fuzz", "--seed=1", "--jobs=1", "--programs=20000", "--route", ROUTE]);
    let read = |finding: serde_json::Value| {
        let file =
            Path::new(finding["reproducer"].as_str().unwrap_or_default()).join("evidence.json");
        let evidence: Evidence = serde_json::from_slice(&fs::read(file)?)?;
        Ok((evidence.divergence.program.clone(), evidence))
    };
    findings(campaign.arg("--out").arg(folder))?.into_iter().map(read).collect()
}

/// The seconds that the rows of `jobs` take to go into a table like it, in batches that are ready to send.
async fn bare(pool: PgPool) -> Result<f64> {
    sqlx::raw_sql("DROP TABLE IF EXISTS bare; CREATE TABLE bare (LIKE jobs INCLUDING ALL)")
        .execute(&pool)
        .await?;
    let read = "SELECT array_agg(key), array_agg(task::text), min(needs[1]), min(route), min(origin) FROM jobs GROUP BY id / $1";
    let batches: Vec<Batch> =
        sqlx::query_as(read).bind(ROWS_PER_UPLOAD as i64).fetch_all(&pool).await?;
    let (started, mut clients) = (Instant::now(), tokio::task::JoinSet::new());
    for share in &batches.into_iter().chunks(WORKERS / BARE_CLIENTS) {
        let (share, pool) = (share.collect_vec(), pool.clone());
        clients.spawn(async move {
            let insert = "INSERT INTO bare (kind, key, task, needs, route, origin) SELECT 'minimize', key, task::jsonb, ARRAY[$3], $4, $5 FROM unnest($1, $2) new (key, task)";
            for (keys, tasks, need, route, origin) in share {
                sqlx::query(insert).bind(keys).bind(tasks).bind(need).bind(route).bind(origin).execute(&pool).await?;
            }
            anyhow::Ok(())
        });
    }
    clients.join_all().await.into_iter().try_collect::<_, (), _>()?;
    Ok(started.elapsed().as_secs_f64())
}

struct Load {
    fleet: Fleet,
    runtime: Runtime,
    pool: PgPool,
    server: u32,
}

impl Load {
    fn count(&self, query: &'static str) -> Result<usize> {
        Ok(self.runtime.block_on(sqlx::query_scalar::<_, i64>(query).fetch_one(&self.pool))?
            as usize)
    }

    /// The deferrals since this was last asked, and the server's peak memory.
    fn strain(&self) -> Result<String> {
        let peak = peak_megabytes(self.server).context("the server has ended")?;
        Ok(format!("{} | {peak:.0}", self.fleet.deferrals.swap(0, Ordering::Relaxed)))
    }

    /// One worker in ten lacks the tools, and one in ten sends everything twice.
    fn whole_loop(&self, evidence: &HashMap<String, Evidence>) -> Result<()> {
        fn deliver(worker: &Worker, request: &impl Request) -> Result<()> {
            (0..=usize::from(worker.number % 10 == 1))
                .try_for_each(|_| worker.send(request).map(drop))
        }
        let stock = evidence.values().map(|one| one.divergence.clone()).collect_vec();
        let tools = stock.iter().flat_map(|one| one.route.releases()).unique().collect_vec();
        self.fleet.time(|worker| {
            worker.register(if worker.number % 10 == 0 { Vec::new() } else { tools.clone() })
        })?;
        let seconds = self.fleet.time(|worker| {
            deliver(&worker, &worker.upload_of(1, &stock, JOBS_PER_WORKER))?;
            let claim = Claim { worker: worker.id(), route: None, limit: 1 };
            while let Some(Job { lease, task }) = worker.send(&claim)?.jobs.pop() {
                let result = match task {
                    Task::Minimize { divergence } => JobResult::Reduced {
                        evidence: evidence[&divergence.program].clone().into(),
                    },
                    Task::Retest { .. } => JobResult::Retested { status: Status::Failing },
                    other => bail!("nobody asked for {other:?}"),
                };
                deliver(&worker, &Completion { lease, result })?;
            }
            Ok(())
        })?;
        let jobs = WORKERS * JOBS_PER_WORKER;
        let counts = [
            self.count("SELECT count(*) FROM jobs WHERE kind = 'minimize'")?,
            self.count("SELECT count(*) FROM jobs WHERE kind = 'minimize' AND state = 'done' AND attempts = 1")?,
            self.count("SELECT sum(sightings)::bigint FROM findings")?,
        ];
        ensure!(
            counts == [jobs; 3],
            "of {jobs} divergences, so many were queued, done once and counted: {counts:?}"
        );
        println!(
            "| Jobs, each done and counted once | A second | Deferred | Server's peak MB |\n|---|---|---|---|"
        );
        println!("| {jobs} | {:.0} | {} |\n", jobs as f64 / seconds, self.strain()?);
        Ok(())
    }

    fn ingestion(&self, stock: &[Divergence]) -> Result<()> {
        self.runtime.block_on(sqlx::raw_sql("TRUNCATE jobs").execute(&self.pool))?;
        // Like the bare batches, they are written beforehand.
        let write = |worker: Worker| to_raw_value(&worker.upload_of(2, stock, ROWS_PER_UPLOAD));
        let bodies: Vec<_> = self.fleet.workers().map(write).try_collect()?;
        let seconds =
            self.fleet.time(|worker| worker.post::<Upload>(&bodies[worker.number]).map(drop))?;
        let rows = self.count("SELECT count(*) FROM jobs")?;
        ensure!(rows == WORKERS * ROWS_PER_UPLOAD, "only {rows} were stored");
        let bytes = self.count("SELECT pg_total_relation_size('jobs')")?;
        let [own, bare] = [seconds, self.runtime.block_on(bare(self.pool.clone()))?]
            .map(|seconds| rows as f64 / seconds);
        println!(
            "| Divergences | Ingested a second | Bare inserts a second | Ratio | Deferred | Server's peak MB | Bytes a job |\n|---|---|---|---|---|---|---|"
        );
        println!(
            "| {rows} | {own:.0} | {bare:.0} | {:.2} | {} | {} |",
            own / bare,
            self.strain()?,
            bytes / rows
        );
        Ok(())
    }
}

pub(crate) fn run() -> Result<()> {
    nix::sys::resource::setrlimit(nix::sys::resource::Resource::RLIMIT_NOFILE, 4096, 4096)?;
    let (folder, stock, runtime) = (tempfile::tempdir()?, divergences()?, Runtime::new()?);
    let evidence = real_evidence(&folder.path().join("findings"))?;
    let postgres = PrivatePostgres::start(&folder.path().join("postgres"))?;
    let url = format!(
        "postgres://canonball@localhost/postgres?host={}/postgres",
        folder.path().display()
    );
    let token = Tokens::open(&postgres.database())?.create("load", Role::Worker)?;
    let pool = runtime.block_on(
        sqlx::postgres::PgPoolOptions::new().max_connections(BARE_CLIENTS as u32).connect(&url),
    )?;
    let campaign = "INSERT INTO campaigns (route, focus, weight) VALUES ('model', '{}', 1)";
    runtime.block_on(sqlx::raw_sql(campaign).execute(&pool))?;

    // All the workers have one address here, and send one heartbeat.
    let options = [
        "--listen=127.0.0.1:0",
        "--requests-per-second=100000",
        "--max-backlog=1000000",
        "--lease=1h",
    ];
    let mut server = Command::new(&*BINARY)
        .arg("server")
        .args(options)
        .env("DATABASE_URL", &url)
        .stderr(Stdio::piped())
        .spawn()?;
    let mut log = BufReader::new(server.stderr.take().context("it has a pipe")?).lines();
    let measure = || {
        let line = log.next().context("the server said nothing")??;
        let url = line.rsplit(' ').next().unwrap_or_default().into();
        let fleet = Fleet::new(&Endpoint { url, token: Some(token), authority: None })?;
        let load = Load { fleet, runtime, pool, server: server.id() };
        load.whole_loop(&evidence).and_then(|()| load.ingestion(&stock))
    };
    let measured = measure();
    server.kill()?;
    server.wait()?;
    measured
}
