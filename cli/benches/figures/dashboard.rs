//! The pages with 10,000 findings and a million samples, against a hundredth of that.

use std::{fs, net::TcpListener, path::Path, time::Instant};

use anyhow::{Result, ensure};
use canonball_findings::SIGNATURE_VERSION;
use canonball_server::{Options, PrivatePostgres, Server};
use serde_json::Value;
use sqlx::PgPool;

use crate::run::{canonball, findings};

const SAMPLES_PER_FINDING: i32 = 100;
const REQUESTS: usize = 200;

const PATHS: [&str; 14] = [
    "/findings",
    "/findings?status=open&tool=opt&type=float",
    "/findings?operation=fcmp,select&mode=preserve-sign",
    "/findings?q=fabs+nsz",
    "/findings?q=nothing-has-this",
    "/findings?regressed=19..22&pass=instcombine",
    "/findings?since=2020-01-01&version=22&sort=sightings",
    "/findings?sort=last-seen",
    "/findings?status=open&verdict=miscompile&tool=opt&pass=instcombine&version=22&device=model&muted=no&q=f",
    "/api/v1/findings",
    "/findings/ID",
    "/findings/ID?status=open&tool=opt&q=fabs",
    "/api/v1/findings/ID",
    "/",
];

/// Copies of real findings, with a spread of statuses, dates and sightings.
const FILL: &str = "
    WITH stored AS (
        INSERT INTO findings (tools, format_version, signature_version, finding, evidence, triage, sightings, first_seen, last_seen)
        SELECT '{opt}', 1, $4, real->0, real->1, jsonb_build_object('status', (ARRAY['new', 'confirmed', 'invalid'])[n % 3 + 1]),
               n * 7919 % 1000, now() - (n % 90) * interval '1 day', now() - (n * 7919 % 1000) * interval '1 second'
        FROM generate_series(1, $2) n, LATERAL (SELECT ($1::jsonb[])[n % cardinality($1) + 1] AS real) chosen ORDER BY n
        RETURNING id, evidence->'divergence' AS divergence
    )
    INSERT INTO samples SELECT id, number, now(), 'worker', 'worker', 3, divergence FROM stored, generate_series(1, $3) number";

/// Dropped in this order.
struct Service {
    _server: Server,
    _postgres: PrivatePostgres,
    url: String,
    size: i32,
}

/// Each with its evidence.
fn real_findings(folder: &Path) -> Result<Vec<Value>> {
    let mut campaign = canonball(&[
        "fuzz",
        "--seed=1",
        "--jobs=1",
        "--programs=100000",
        "--route=opt(-passes=instcombine) | model",
    ]);
    let with_evidence = |finding: Value| {
        let file =
            Path::new(finding["reproducer"].as_str().unwrap_or_default()).join("evidence.json");
        Ok(Value::Array(vec![finding, serde_json::from_slice(&fs::read(file)?)?]))
    };
    findings(campaign.arg("--out").arg(folder))?.into_iter().map(with_evidence).collect()
}

fn serve(folder: &Path, real: &[Value], size: i32) -> Result<Service> {
    let folder = folder.join(format!("postgres-{size}"));
    let postgres = PrivatePostgres::start(&folder)?;
    let start = |listener| {
        Server::start(
            listener,
            &postgres.database(),
            Options {
                public: true,
                requests_per_second: std::num::NonZeroU32::MAX,
                ..Options::default()
            },
        )
    };
    drop(start(TcpListener::bind("127.0.0.1:0")?)?);
    let runtime = tokio::runtime::Runtime::new()?;
    let url = format!("postgres://canonball@localhost/postgres?host={}", folder.display());
    let pool = runtime.block_on(PgPool::connect(&url))?;
    let fill = sqlx::query(FILL).bind(real).bind(size).bind(SAMPLES_PER_FINDING);
    runtime.block_on(fill.bind(SIGNATURE_VERSION as i32).execute(&pool))?;

    let (listener, started) = (TcpListener::bind("127.0.0.1:0")?, Instant::now());
    let (url, server) = (format!("http://{}", listener.local_addr()?), start(listener)?);
    let seconds = started.elapsed().as_secs_f64();
    println!("With {size} findings to index, the server starts in {seconds:.2} s.");
    for statement in ["VACUUM ANALYZE", "CHECKPOINT"] {
        runtime.block_on(sqlx::query(statement).execute(&pool))?;
    }
    Ok(Service { _server: server, _postgres: postgres, url, size })
}

pub(crate) fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    let real = real_findings(&folder.path().join("findings"))?;
    let services = [serve(folder.path(), &real, 100)?, serve(folder.path(), &real, 10_000)?];
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    println!(
        "\n| Page | Median ms: 100 findings | 10,000 | Ratio | 95th percentile ms: 10,000 |\n|---|---|---|---|---|"
    );
    for path in PATHS {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..REQUESTS {
            for (Service { url, size, .. }, times) in services.iter().zip(&mut times) {
                let (url, started) = (
                    format!("{url}{}", path.replace("ID", &fastrand::i32(1..=*size).to_string())),
                    Instant::now(),
                );
                ensure!(
                    !agent.get(&url).call()?.body_mut().read_to_vec()?.is_empty(),
                    "{url} is empty"
                );
                times.push(started.elapsed().as_secs_f64() * 1e3);
            }
        }
        times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
        let [small, large] = [&times[0][REQUESTS / 2], &times[1][REQUESTS / 2]];
        println!(
            "| `{path}` | {small:.1} | {large:.1} | {:.1} | {:.1} |",
            large / small,
            times[1][REQUESTS * 95 / 100]
        );
    }
    Ok(())
}
