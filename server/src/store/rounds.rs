//! Comparison rounds, and the results of each device while a round is open.

use std::time::Duration;

use canonball_findings::{Ruled, Specimen};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgExecutor, PgPool, Result, query, query_as, query_scalar, types::Json};
use utoipa::ToSchema;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Round {
    pub(crate) id: i64,
    pub(crate) started: DateTime<Utc>,
    /// The fields below are filled in when it ends.
    pub(crate) ended: Option<DateTime<Utc>>,
    pub(crate) devices: Vec<String>,
    /// Pairs of a program and an input that several devices ran.
    pub(crate) compared: i32,
    /// The pairs on which the devices gave different bits.
    pub(crate) disagreed: i32,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct RoundDetail {
    #[serde(flatten)]
    pub(crate) round: Round,
    pub(crate) samples: Vec<Disagreement>,
}

/// One program on one input.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Disagreement {
    pub(crate) expression: String,
    pub(crate) program: String,
    pub(crate) input: Vec<String>,
    pub(crate) results: Vec<DeviceResult>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct DeviceResult {
    pub(crate) device: String,
    #[serde(flatten)]
    pub(crate) ruled: Ruled,
}

pub(crate) struct DeviceRun {
    pub(crate) device: String,
    pub(crate) route: String,
    /// By program and then by input. A program that the device could not run has none.
    pub(crate) results: Vec<Vec<Ruled>>,
}

pub(crate) async fn insert(db: &mut PgConnection) -> Result<i64> {
    query_scalar!("INSERT INTO rounds DEFAULT VALUES RETURNING id").fetch_one(db).await
}

/// Other servers that ask wait until this transaction ends.
pub(crate) async fn is_due(db: &mut PgConnection, interval: Duration) -> Result<bool> {
    query!("SELECT FROM pg_advisory_xact_lock(hashtext('round'))").execute(&mut *db).await?;
    let query = query_scalar!(
        r#"SELECT NOT EXISTS (SELECT FROM rounds WHERE started > now() - $1::interval OR ended IS NULL) AS "is_due!""#,
        interval as _,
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

/// A round has none before they are generated, or after it has ended.
pub(crate) async fn specimens(db: impl PgExecutor<'_>, round: i64) -> Result<Vec<Specimen>> {
    let query = query_scalar!(
        r#"SELECT specimens AS "specimens: Json<Vec<Specimen>>" FROM rounds WHERE id = $1"#,
        round
    );
    Ok(query.fetch_optional(db).await?.flatten().unwrap_or_default().0)
}

pub(crate) async fn add_run(db: &mut PgConnection, round: i64, run: &DeviceRun) -> Result<()> {
    let query = query!(
        "INSERT INTO readings VALUES ($1, $2, $3, $4)",
        round,
        run.device,
        run.route,
        Json(&run.results) as _
    );
    query.execute(db).await.map(drop)
}

pub(crate) async fn runs(db: &mut PgConnection, round: i64) -> Result<Vec<DeviceRun>> {
    let query = query!(
        r#"SELECT device, route, results AS "results: Json<Vec<Vec<Ruled>>>" FROM readings WHERE round = $1 ORDER BY device"#,
        round,
    );
    let query =
        query.map(|row| DeviceRun { device: row.device, route: row.route, results: row.results.0 });
    query.fetch_all(db).await
}

/// Locks a round whose jobs have all ended, or that has waited an hour for them.
pub(crate) async fn lock_finished(db: &mut PgConnection) -> Result<Option<i64>> {
    let query = query_scalar!(
        "SELECT id FROM rounds WHERE ended IS NULL
           AND (started < now() - interval '1 hour' OR NOT EXISTS (SELECT FROM jobs WHERE round = rounds.id AND state = 'open'))
         LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED",
    );
    query.fetch_optional(db).await
}

pub(crate) async fn close(
    db: &mut PgConnection,
    round: i64,
    devices: &[String],
    [compared, disagreed]: [i32; 2],
    samples: &[Disagreement],
) -> Result<()> {
    let query = query!(
        "WITH joined AS (DELETE FROM readings WHERE round = $1)
         UPDATE rounds SET ended = now(), specimens = NULL, devices = $2, compared = $3, disagreed = $4, samples = $5 WHERE id = $1",
        round, devices, compared, disagreed, Json(samples) as _,
    );
    query.execute(db).await.map(drop)
}

/// The newest first.
pub(crate) async fn all(pool: &PgPool) -> Result<Vec<Round>> {
    let query = query_as!(
        Round,
        "SELECT id, started, ended, devices, compared, disagreed FROM rounds ORDER BY id DESC"
    );
    query.fetch_all(pool).await
}

pub(crate) async fn get(pool: &PgPool, id: i64) -> Result<Option<RoundDetail>> {
    let query = query!(
        r#"SELECT to_jsonb(rounds) - 'specimens' AS "row!: Json<RoundDetail>" FROM rounds WHERE id = $1"#,
        id,
    );
    query.map(|found| found.row.0).fetch_optional(pool).await
}
