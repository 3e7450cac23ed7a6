//! Comparison rounds, and the results of each device.

use std::time::Duration;

use canonball_findings::{Ruled, Specimen};
use canonball_oracle::Contract;
use canonball_report::{PermittedBits, Shown};
use canonball_route::Route;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgExecutor, PgPool, Result, query, query_as, query_scalar, types::Json};
use utoipa::ToSchema;

/// Its figures grow as devices answer.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub(crate) struct Round {
    pub(crate) id: i64,
    pub(crate) started: DateTime<Utc>,
    pub(crate) ended: Option<DateTime<Utc>>,
    /// Those that have answered.
    pub(crate) devices: Vec<String>,
    /// Pairs of a program and an input that several devices ran.
    pub(crate) compared: i32,
    /// The pairs on which the devices gave different bits.
    pub(crate) disagreed: i32,
    /// Results that are not permitted, whether or not another device shares them.
    pub(crate) forbidden: i32,
}

/// One program on one input, on which the devices differ or one of them is wrong.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Disagreement {
    /// It stays the same as further devices answer.
    #[serde(default)]
    pub(crate) id: usize,
    pub(crate) expression: String,
    pub(crate) program: String,
    pub(crate) input: Vec<String>,
    /// The same input, also in words.
    #[serde(default)]
    pub(crate) arguments: Vec<Shown>,
    /// By LLVM IR. A device's own language may permit more.
    #[serde(default)]
    pub(crate) permitted: Vec<PermittedBits>,
    pub(crate) results: Vec<DeviceResult>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct DeviceResult {
    pub(crate) device: String,
    #[serde(flatten)]
    pub(crate) ruled: Ruled,
    /// Its class and its decimal value.
    #[serde(default)]
    pub(crate) meaning: String,
    /// The job that reduces a forbidden result to a finding.
    pub(crate) job: Option<i64>,
    pub(crate) finding: Option<i64>,
}

pub(crate) struct DeviceRun {
    pub(crate) device: String,
    pub(crate) route: Route,
    pub(crate) contract: Option<Contract>,
    /// By program and then by input. A program that the device could not run has none.
    pub(crate) results: Vec<Vec<Ruled>>,
}

pub(crate) async fn insert(db: &mut PgConnection, invited: &[String]) -> Result<i64> {
    query_scalar!("INSERT INTO rounds (invited) VALUES ($1) RETURNING id", invited)
        .fetch_one(db)
        .await
}

/// Whether none is open, and either the `interval` has passed or one of the `devices` has been in none.
/// Other servers that ask wait until this transaction ends.
pub(crate) async fn is_due(
    db: &mut PgConnection,
    interval: Duration,
    devices: &[String],
) -> Result<bool> {
    query!("SELECT FROM pg_advisory_xact_lock(hashtext('round'))").execute(&mut *db).await?;
    let query = query_scalar!(
        r#"SELECT NOT EXISTS (SELECT FROM rounds WHERE ended IS NULL)
              AND NOT (EXISTS (SELECT FROM rounds WHERE started > now() - $1::interval)
                       AND $2 <@ ARRAY(SELECT unnest(invited || devices) FROM rounds)) AS "is_due!""#,
        interval as _,
        devices,
    );
    query.fetch_one(db).await
}

pub(crate) async fn set_specimens(
    db: &mut PgConnection,
    round: i64,
    all: &[Specimen],
) -> Result<()> {
    let query = query!("UPDATE rounds SET specimens = $2 WHERE id = $1", round, Json(all) as _);
    query.execute(db).await.map(drop)
}

/// A round has none before they are generated, or if release 0.1 ended it.
pub(crate) async fn specimens(db: impl PgExecutor<'_>, round: i64) -> Result<Vec<Specimen>> {
    let query = query_scalar!(
        r#"SELECT specimens AS "specimens: Json<Vec<Specimen>>" FROM rounds WHERE id = $1"#,
        round
    );
    Ok(query.fetch_optional(db).await?.flatten().unwrap_or_default().0)
}

/// It locks the round, so that of two runs at once the later sees the earlier.
pub(crate) async fn add_run(db: &mut PgConnection, round: i64, run: &DeviceRun) -> Result<()> {
    query!("SELECT FROM rounds WHERE id = $1 FOR NO KEY UPDATE", round).execute(&mut *db).await?;
    let insert = query!(
        "INSERT INTO readings (round, device, route, results, contract) VALUES ($1, $2, $3, $4, $5)",
        round,
        run.device,
        run.route.to_string(),
        Json(&run.results) as _,
        Json(&run.contract) as _,
    );
    insert.execute(db).await.map(drop)
}

pub(crate) async fn runs(db: &mut PgConnection, round: i64) -> Result<Vec<DeviceRun>> {
    let query = query!(
        r#"SELECT device, to_jsonb(route) AS "route!: Json<Route>", results AS "results: Json<Vec<Vec<Ruled>>>",
                  contract AS "contract: Json<Option<Contract>>"
           FROM readings WHERE round = $1 ORDER BY device"#,
        round,
    );
    let query = query.map(|row| DeviceRun {
        device: row.device,
        route: row.route.0,
        contract: row.contract.and_then(|contract| contract.0),
        results: row.results.0,
    });
    query.fetch_all(db).await
}

/// Stores the devices and the figures of the `round`.
pub(crate) async fn summarize(
    db: &mut PgConnection,
    round: &Round,
    samples: &[Disagreement],
) -> Result<()> {
    let query = query!(
        "UPDATE rounds SET devices = $2, compared = $3, disagreed = $4, forbidden = $5, samples = $6 WHERE id = $1",
        round.id,
        &round.devices,
        round.compared,
        round.disagreed,
        round.forbidden,
        Json(samples) as _,
    );
    query.execute(db).await.map(drop)
}

/// Ends a round in which every device has answered or failed, or that has waited an hour for them.
pub(crate) async fn end_finished(db: &mut PgConnection) -> Result<Option<i64>> {
    let query = query_scalar!(
        "UPDATE rounds SET ended = now() WHERE id = (
             SELECT id FROM rounds WHERE ended IS NULL AND (started < now() - interval '1 hour'
                 OR NOT EXISTS (SELECT FROM jobs WHERE round = rounds.id AND state = 'open' AND kind <> 'minimize'))
             LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED
         ) RETURNING id",
    );
    query.fetch_optional(db).await
}

/// The newest first.
pub(crate) async fn all(pool: &PgPool) -> Result<Vec<Round>> {
    let query = query_as!(
        Round,
        "SELECT id, started, ended, devices, compared, disagreed, forbidden FROM rounds ORDER BY id DESC"
    );
    query.fetch_all(pool).await
}

pub(crate) async fn get(pool: &PgPool, id: i64) -> Result<Option<(Round, Vec<Disagreement>)>> {
    let query = query!(
        r#"SELECT to_jsonb(rounds) - 'specimens' - 'samples' AS "round!: Json<Round>", samples AS "samples: Json<Vec<Disagreement>>"
           FROM rounds WHERE id = $1"#,
        id,
    );
    query.map(|found| (found.round.0, found.samples.0)).fetch_optional(pool).await
}
