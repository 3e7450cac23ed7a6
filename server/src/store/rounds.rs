//! Comparison rounds, and what each device gave while one is open.

use std::time::Duration;

use canonball_findings::{Ruled, Specimen};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::{FromRow, PgConnection, PgExecutor, PgPool, Result, types::Json};
use utoipa::ToSchema;

#[derive(Serialize, FromRow, ToSchema)]
pub(crate) struct Round {
    pub(crate) id: i64,
    pub(crate) started: DateTime<Utc>,
    /// The other fields are filled then.
    pub(crate) ended: Option<DateTime<Utc>>,
    pub(crate) devices: Vec<String>,
    /// Pairs of a program and an input that several devices ran.
    pub(crate) compared: i32,
    /// Those on which their bits differ.
    pub(crate) disagreed: i32,
}

#[derive(Serialize, FromRow, ToSchema)]
pub(crate) struct RoundDetail {
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub(crate) round: Round,
    #[sqlx(json)]
    pub(crate) samples: Vec<Disagreement>,
}

/// One program on one input.
#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Disagreement {
    pub(crate) expression: String,
    pub(crate) program: String,
    pub(crate) input: Vec<String>,
    pub(crate) results: Vec<DeviceResult>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct DeviceResult {
    pub(crate) device: String,
    #[serde(flatten)]
    pub(crate) ruled: Ruled,
}

#[derive(FromRow)]
pub(crate) struct Judged {
    pub(crate) device: String,
    pub(crate) route: String,
    /// By program and then by input. A program that the device could not run has none.
    #[sqlx(json)]
    pub(crate) results: Vec<Vec<Ruled>>,
}

pub(crate) async fn insert(connection: &mut PgConnection) -> Result<i64> {
    sqlx::query_scalar("INSERT INTO rounds DEFAULT VALUES RETURNING id").fetch_one(connection).await
}

/// Other servers that ask wait for the end of this transaction.
pub(crate) async fn is_due(connection: &mut PgConnection, interval: Duration) -> Result<bool> {
    sqlx::query("SELECT pg_advisory_xact_lock(hashtext('round'))")
        .execute(&mut *connection)
        .await?;
    let query = sqlx::query_scalar(
        "SELECT NOT EXISTS (SELECT FROM rounds WHERE started > now() - $1 OR ended IS NULL)",
    );
    query.bind(interval).fetch_one(connection).await
}

pub(crate) async fn set_specimens(
    connection: &mut PgConnection,
    round: i64,
    specimens: &[Specimen],
) -> Result<()> {
    let query = sqlx::query("UPDATE rounds SET specimens = $2 WHERE id = $1");
    query.bind(round).bind(Json(specimens)).execute(connection).await.map(drop)
}

/// There are none before they are drawn, or after the end.
pub(crate) async fn specimens(database: impl PgExecutor<'_>, round: i64) -> Result<Vec<Specimen>> {
    let query =
        sqlx::query_scalar("SELECT specimens FROM rounds WHERE id = $1 AND specimens IS NOT NULL");
    Ok(query
        .bind(round)
        .fetch_optional(database)
        .await?
        .map(|Json(specimens)| specimens)
        .unwrap_or_default())
}

pub(crate) async fn add(connection: &mut PgConnection, round: i64, judged: &Judged) -> Result<()> {
    let query = sqlx::query("INSERT INTO readings VALUES ($1, $2, $3, $4)");
    query
        .bind(round)
        .bind(&judged.device)
        .bind(&judged.route)
        .bind(Json(&judged.results))
        .execute(connection)
        .await
        .map(drop)
}

pub(crate) async fn judged(connection: &mut PgConnection, round: i64) -> Result<Vec<Judged>> {
    sqlx::query_as("SELECT * FROM readings WHERE round = $1 ORDER BY device")
        .bind(round)
        .fetch_all(connection)
        .await
}

/// One whose jobs have all ended, or that has waited an hour for them.
pub(crate) async fn lock_finished(connection: &mut PgConnection) -> Result<Option<i64>> {
    let query = sqlx::query_scalar(
        "SELECT id FROM rounds WHERE ended IS NULL
           AND (started < now() - interval '1 hour' OR NOT EXISTS (SELECT FROM jobs WHERE round = rounds.id AND state = 'open'))
         LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED",
    );
    query.fetch_optional(connection).await
}

pub(crate) async fn close(
    connection: &mut PgConnection,
    round: i64,
    devices: &[String],
    [compared, disagreed]: [i32; 2],
    samples: &[Disagreement],
) -> Result<()> {
    let query = sqlx::query(
        "WITH joined AS (DELETE FROM readings WHERE round = $1)
         UPDATE rounds SET ended = now(), specimens = NULL, devices = $2, compared = $3, disagreed = $4, samples = $5 WHERE id = $1",
    );
    query
        .bind(round)
        .bind(devices)
        .bind(compared)
        .bind(disagreed)
        .bind(Json(samples))
        .execute(connection)
        .await
        .map(drop)
}

/// The newest first.
pub(crate) async fn all(pool: &PgPool) -> Result<Vec<Round>> {
    sqlx::query_as(
        "SELECT id, started, ended, devices, compared, disagreed FROM rounds ORDER BY id DESC",
    )
    .fetch_all(pool)
    .await
}

pub(crate) async fn get(pool: &PgPool, round: i64) -> Result<Option<RoundDetail>> {
    let query = sqlx::query_as(
        "SELECT id, started, ended, devices, compared, disagreed, samples FROM rounds WHERE id = $1",
    );
    query.bind(round).fetch_optional(pool).await
}
