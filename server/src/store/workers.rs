//! The workers, and what they can run.

use std::time::Duration;

use canonball_protocol::{Heartbeat, Profile};
use canonball_route::{Binary, Release};
use chrono::{DateTime, Utc};
use itertools::Itertools;
use serde::Serialize;
use sqlx::{PgConnection, PgPool, Result, query, query_as, query_scalar, types::Json};
use utoipa::ToSchema;
use uuid::Uuid;

#[derive(Serialize, ToSchema)]
pub(crate) struct Worker {
    pub(crate) id: Uuid,
    #[serde(flatten)]
    #[schema(value_type = Profile)]
    pub(crate) profile: Json<Profile>,
    /// Whether its last heartbeat has not expired yet.
    pub(crate) present: bool,
    pub(crate) address: String,
    pub(crate) spool_bytes: i64,
    pub(crate) is_spool_full: bool,
    /// Anything else that is wrong with it, such as a full disk.
    pub(crate) problem: Option<String>,
    pub(crate) started: DateTime<Utc>,
    pub(crate) seen: DateTime<Utc>,
}

/// Also registers the worker if it is new or has other tools or devices, and returns whether it did.
pub(crate) async fn record_heartbeat(
    pool: &PgPool,
    heartbeat: &Heartbeat,
    address: &str,
    lease: Duration,
) -> Result<bool> {
    let Heartbeat { worker, profile, spool_bytes, is_spool_full, problem, is_last, .. } = heartbeat;
    let releases = profile.releases().collect_vec();
    let abilities =
        releases.iter().flat_map(|release| [release.to_string(), release.subject.to_string()]);
    let abilities = abilities.unique().collect_vec();
    let is_known = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM workers WHERE id = $1 AND abilities = $2) AS "exists!""#,
        worker,
        &abilities,
    );
    let is_new = !is_known.fetch_one(pool).await?;
    if is_new {
        insert_releases(pool, &releases).await?;
    }
    let lease = if *is_last { Duration::ZERO } else { lease };
    let query = query!(
        "INSERT INTO workers (id, profile, abilities, address, spool_bytes, is_spool_full, expires, problem)
         VALUES ($1, $2, $3, $4, $5, $6, now() + $7, $8)
         ON CONFLICT (id) DO UPDATE SET profile = $2, abilities = $3, address = $4, spool_bytes = $5,
                                        is_spool_full = $6, seen = now(), expires = now() + $7, problem = $8",
        worker, Json(profile) as _, &abilities, address, *spool_bytes as i64, is_spool_full, lease as _, problem.as_deref(),
    );
    query.execute(pool).await.map(|_| is_new)
}

/// Remembers every version of a tool or a driver that any worker has had.
async fn insert_releases(pool: &PgPool, releases: &[Release]) -> Result<()> {
    let query = query!(
        "INSERT INTO releases (subject, version)
         SELECT * FROM jsonb_to_recordset($1) AS new (subject text, version text) ORDER BY 1, 2 ON CONFLICT DO NOTHING",
        Json(releases) as _,
    );
    query.execute(pool).await.map(drop)
}

/// A release that has had no retests. The caller must queue them in this transaction.
pub(crate) async fn take_new_release(db: &mut PgConnection) -> Result<Option<Release>> {
    let query = query_as!(
        Release,
        "UPDATE releases SET has_retests = true WHERE (subject, version) =
             (SELECT subject, version FROM releases WHERE NOT has_retests LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
         RETURNING subject, version",
    );
    query.fetch_optional(db).await
}

/// Present workers come first, and then the most recently seen.
pub(crate) async fn recent(pool: &PgPool, limit: i64) -> Result<Vec<Worker>> {
    let query = query_as!(
        Worker,
        r#"SELECT id, profile AS "profile: _", expires > now() AS "present!", address, spool_bytes, is_spool_full, problem, started, seen
           FROM workers ORDER BY expires > now() DESC, seen DESC LIMIT $1"#,
        limit,
    );
    query.fetch_all(pool).await
}

/// Workers that need an operator, and workers that fell silent in the last day and were not restarted.
/// Several can share a name, so each new process makes up for only one that fell silent before it.
pub(crate) async fn unhealthy(pool: &PgPool, limit: i64) -> Result<Vec<Worker>> {
    let query = query_as!(
        Worker,
        r#"SELECT id, profile AS "profile: _", expires > now() AS "present!", address, spool_bytes, is_spool_full, problem, started, seen
           FROM workers own WHERE seen > now() - interval '1 day' AND CASE
               WHEN expires > now() THEN is_spool_full OR problem IS NOT NULL OR profile @? '$.devices[*].problem ? (@ != null)'
               ELSE expires > seen AND (
                   SELECT count(*) FILTER (WHERE started >= own.seen AND id <> own.id) < count(*) FILTER (WHERE expires <= now() AND expires > seen)
                   FROM workers WHERE profile->>'name' = own.profile->>'name' AND seen >= own.seen)
           END
           ORDER BY seen DESC LIMIT $1"#,
        limit,
    );
    query.fetch_all(pool).await
}

/// How many workers are present, and how many of those need an operator.
pub(crate) async fn count(pool: &PgPool) -> Result<(i64, i64)> {
    let query = query!(
        r#"SELECT count(*) AS "present!",
                  count(*) FILTER (WHERE is_spool_full OR problem IS NOT NULL OR profile @? '$.devices[*].problem ? (@ != null)') AS "unhealthy!"
           FROM workers WHERE expires > now()"#
    );
    query.map(|row| (row.present, row.unhealthy)).fetch_one(pool).await
}

/// The profile of one present worker for each distinct set of tools and devices.
async fn distinct_profiles(db: &mut PgConnection) -> Result<Vec<Profile>> {
    let query = query!(
        r#"SELECT DISTINCT ON (abilities) profile AS "profile: Json<Profile>" FROM workers WHERE expires > now()"#
    );
    query.map(|row| row.profile.0).fetch_all(db).await
}

/// The abilities of each kind of worker that is present.
pub(crate) async fn kinds(db: &mut PgConnection) -> Result<Vec<Vec<String>>> {
    query_scalar!(r#"SELECT abilities AS "abilities!" FROM worker_kinds"#).fetch_all(db).await
}

/// Whether any worker has ever had it.
pub(crate) async fn is_known_tool(pool: &PgPool, name: &str) -> Result<bool> {
    let query = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM releases WHERE subject = $1) AS "exists!""#,
        name
    );
    query.fetch_one(pool).await
}

pub(crate) async fn available_releases(db: &mut PgConnection) -> Result<Vec<Release>> {
    Ok(distinct_profiles(db).await?.iter().flat_map(Profile::releases).sorted().dedup().collect())
}

/// A processor counts only on a worker that can compile for it.
pub(crate) async fn available_executors(db: &mut PgConnection) -> Result<Vec<Release>> {
    let usable = |profile: Profile| {
        let has = |wanted: Binary| {
            profile.tools.iter().any(|tool| tool.subject.tool.name() == wanted.file_name())
        };
        let compiles = has(Binary::Llc) && has(Binary::Cc);
        profile
            .executors()
            .filter(|executor| compiles || executor.subject.device.is_some())
            .collect_vec()
    };
    Ok(distinct_profiles(db).await?.into_iter().flat_map(usable).sorted().dedup().collect())
}

/// Whether a present worker with another `name` has what a job `needs`.
pub(crate) async fn has_another(
    db: &mut PgConnection,
    name: &str,
    needs: &[String],
) -> Result<bool> {
    let query = query_scalar!(
        r#"SELECT EXISTS (SELECT FROM workers WHERE expires > now() AND profile->>'name' <> $1 AND abilities @> $2) AS "exists!""#,
        name,
        needs,
    );
    query.fetch_one(db).await
}
