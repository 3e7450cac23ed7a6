//! A thousand workers that upload at once, against Postgres taking the same rows with nothing between.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    sync::{
        Barrier,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Instant,
};

use anyhow::{Context, Result};
use canonball_findings::{Divergence, Symptom};
use canonball_fuzzer::sample;
use canonball_inputs::inputs_for;
use canonball_ir::InstructionSet;
use canonball_ir::{Dialect, Literal, Program};
use canonball_oracle::Contract;
use canonball_protocol::{
    Client, ClientError, Endpoint, Heartbeat, Profile, Progress, Reported, Request, Upload,
};
use canonball_server::{PrivatePostgres, Role, Tokens};
use itertools::Itertools;
use sqlx::PgPool;
use uuid::Uuid;

use crate::run::BINARY;

const WORKERS: usize = 1000;
const ROWS_PER_UPLOAD: usize = 20;
const BARE_CLIENTS: usize = 8;

/// The keys and tasks of some jobs, and the need, route and origin that they share.
type Batch = (Vec<String>, Vec<String>, String, String, String);

/// Generated programs, each with bits that its contract forbids.
fn divergences() -> Result<Vec<Divergence>> {
    let (route, contract) =
        ("opt@22.1.8(-passes=instcombine) | model".parse()?, Contract::of(Dialect::Llvm));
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

/// Obeys a server that asks it to wait, and counts that.
fn send(client: &Client, request: &impl Request, deferrals: &AtomicUsize) -> Result<()> {
    loop {
        match client.send(request) {
            Err(ClientError::Answered { retry_after: Some(wait), .. }) => {
                deferrals.fetch_add(1, Ordering::Relaxed);
                thread::sleep(wait.mul_f32(1.0 + fastrand::f32()));
            }
            answer => return Ok(answer.map(drop)?),
        }
    }
}

/// The seconds that all the uploads took, and the requests that were deferred.
fn ingest(endpoint: &Endpoint, stock: &[Divergence], uploads: u64) -> Result<(f64, usize)> {
    let (ready, deferrals) = (&Barrier::new(WORKERS + 1), &AtomicUsize::new(0));
    let work = move |number: usize| {
        let (worker, name, processor) =
            (Uuid::new_v4(), format!("simulated-{number}"), "x86_64".to_owned());
        let profile = Profile {
            name: name.clone(),
            version: "0".into(),
            processor: processor.clone(),
            ..Profile::default()
        };
        let heartbeat = Heartbeat {
            worker,
            profile,
            leases: Vec::new(),
            spool_bytes: 0,
            is_spool_full: false,
            problem: None,
            is_last: false,
            known_stamp: None,
        };
        let registered = Client::new(endpoint)
            .map_err(Into::into)
            .and_then(|client| send(&client, &heartbeat, deferrals).map(|()| client));
        ready.wait();
        let (client, mut own) =
            (registered?, stock.iter().cycle().skip(number * ROWS_PER_UPLOAD % stock.len()));
        (1..=uploads).try_for_each(|sequence| {
            let divergences = own
                .by_ref()
                .take(ROWS_PER_UPLOAD)
                .map(|one| Reported { id: Uuid::new_v4(), divergence: one.clone(), evidence: None })
                .collect();
            let progress = vec![Progress { campaign: 1, programs: 10_000, ..Progress::default() }];
            let upload = Upload {
                stream: worker,
                sequence,
                worker: name.clone(),
                processor: processor.clone(),
                divergences,
                progress,
                ..Upload::default()
            };
            send(&client, &upload, deferrals)
        })
    };
    thread::scope(|scope| {
        let all = (0..WORKERS).map(|number| scope.spawn(move || work(number))).collect_vec();
        ready.wait();
        let started = Instant::now();
        all.into_iter().try_for_each(|one| one.join().expect("a worker does not panic"))?;
        Ok((started.elapsed().as_secs_f64(), deferrals.load(Ordering::Relaxed)))
    })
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

pub(crate) fn run() -> Result<()> {
    nix::sys::resource::setrlimit(nix::sys::resource::Resource::RLIMIT_NOFILE, 4096, 4096)?;
    let (folder, stock, runtime) =
        (tempfile::tempdir()?, divergences()?, tokio::runtime::Runtime::new()?);
    let postgres = PrivatePostgres::start(&folder.path().join("postgres"))?;
    let url = format!(
        "postgres://canonball@localhost/postgres?host={}/postgres",
        folder.path().display()
    );
    let token = Tokens::open(&postgres.database())?.create("load", Role::Worker)?;
    let pool = runtime.block_on(
        sqlx::postgres::PgPoolOptions::new().max_connections(BARE_CLIENTS as u32).connect(&url),
    )?;
    let execute = |sql: &'static str| runtime.block_on(sqlx::raw_sql(sql).execute(&pool));
    execute("INSERT INTO campaigns (route, focus, weight) VALUES ('model', '{}', 1)")?;

    // All the workers have one address here, and nobody works the jobs off.
    let options =
        ["server", "--listen=127.0.0.1:0", "--requests-per-second=100000", "--max-backlog=1000000"];
    let mut server = Command::new(&*BINARY)
        .args(options)
        .env("DATABASE_URL", &url)
        .stderr(Stdio::piped())
        .spawn()?;
    let mut log = BufReader::new(server.stderr.take().context("it has a pipe")?).lines();
    let mut measure = || {
        let line = log.next().context("the server said nothing")??;
        let endpoint = Endpoint {
            url: line.rsplit(' ').next().unwrap_or_default().into(),
            token: Some(token.clone()),
            authority: None,
        };
        println!(
            "| Divergences | Ingested a second | Bare inserts a second | Ratio | Deferred | Server's peak MB | Bytes a job |\n|---|---|---|---|---|---|---|"
        );
        for uploads in [1, 10] {
            execute("TRUNCATE jobs")?;
            let (seconds, deferred) = ingest(&endpoint, &stock, uploads)?;
            let stored =
                sqlx::query_as("SELECT count(*), pg_total_relation_size('jobs') FROM jobs")
                    .fetch_one(&pool);
            let (rows, bytes): (i64, i64) = runtime.block_on(stored)?;
            anyhow::ensure!(
                rows as usize == WORKERS * ROWS_PER_UPLOAD * uploads as usize,
                "only {rows} were stored"
            );
            let [own, bare] = [seconds, runtime.block_on(bare(pool.clone()))?]
                .map(|seconds| rows as f64 / seconds);
            let peak = crate::run::peak_megabytes(server.id()).context("the server has ended")?;
            println!(
                "| {rows} | {own:.0} | {bare:.0} | {:.2} | {deferred} | {peak:.0} | {} |",
                own / bare,
                bytes / rows
            );
        }
        Ok(())
    };
    let measured = measure();
    server.kill()?;
    server.wait()?;
    measured
}
