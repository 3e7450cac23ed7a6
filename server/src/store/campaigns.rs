//! The campaigns that operators have set.

use canonball_protocol::{Campaign, CampaignChange, CampaignStatus, NewCampaign};
use sqlx::{PgPool, Result, query, query_scalar, types::Json};

const DEFAULT_WEIGHT: i32 = 10;
const MAX_REASONS: i64 = 5;

pub(crate) async fn all(pool: &PgPool) -> Result<Vec<Campaign>> {
    let query = query_scalar!(
        r#"SELECT to_jsonb(campaigns) AS "row!: Json<Campaign>" FROM campaigns ORDER BY id"#
    );
    Ok(query.fetch_all(pool).await?.into_iter().map(|row| row.0).collect())
}

/// Of the one with that `id`, or of all.
pub(crate) async fn statuses(pool: &PgPool, id: Option<i64>) -> Result<Vec<CampaignStatus>> {
    let query = query_scalar!(
        r#"WITH runners AS MATERIALIZED (
               SELECT campaign::bigint, count(*) AS workers FROM workers, jsonb_array_elements(profile->'campaigns') campaign
               WHERE expires > now() GROUP BY 1
           ), refusals AS MATERIALIZED (
               SELECT campaign, reason, count(*) AS workers FROM workers, jsonb_to_recordset(profile->'refusals') AS own (campaign bigint, reason text)
               WHERE expires > now() GROUP BY 1, 2
           )
           SELECT to_jsonb(campaigns) || jsonb_build_object(
               'workers', coalesce((SELECT workers FROM runners WHERE campaign = id), 0),
               'refusals', to_jsonb(ARRAY(
                   SELECT jsonb_build_object('reason', reason, 'workers', workers) FROM refusals WHERE campaign = id ORDER BY workers DESC, reason LIMIT $2))
           ) AS "row!: Json<CampaignStatus>" FROM campaigns WHERE id = coalesce($1, id) ORDER BY id"#,
        id,
        MAX_REASONS,
    );
    Ok(query.fetch_all(pool).await?.into_iter().map(|row| row.0).collect())
}

/// A campaign that already exists keeps its state, and its weight unless another is given.
pub(crate) async fn insert(pool: &PgPool, new: &NewCampaign) -> Result<i64> {
    let query = query_scalar!(
        "INSERT INTO campaigns (route, focus, weight) VALUES ($1, $2, coalesce($3::int, $4))
         ON CONFLICT (route, focus) DO UPDATE SET weight = coalesce($3, campaigns.weight) RETURNING id",
        new.route.to_string(),
        &new.focus,
        new.weight.map(i32::from),
        DEFAULT_WEIGHT,
    );
    query.fetch_one(pool).await
}

pub(crate) async fn change(pool: &PgPool, id: i64, to: &CampaignChange) -> Result<()> {
    let query = query!(
        "UPDATE campaigns SET weight = coalesce($2, weight), paused = coalesce($3, paused), route = coalesce($4, route), focus = coalesce($5, focus)
         WHERE id = $1",
        id,
        to.weight.map(i32::from),
        to.paused,
        to.route.as_ref().map(ToString::to_string),
        to.focus.as_deref(),
    );
    query.execute(pool).await.map(drop)
}

pub(crate) async fn delete(pool: &PgPool, id: i64) -> Result<()> {
    query!("DELETE FROM campaigns WHERE id = $1", id).execute(pool).await.map(drop)
}
