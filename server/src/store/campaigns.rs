//! The campaigns that operators have set.

use canonball_protocol::{Campaign, CampaignChange, NewCampaign};
use sqlx::{PgPool, Result, types::Json};

const USUAL_WEIGHT: i32 = 10;

pub(crate) async fn all(pool: &PgPool) -> Result<Vec<Campaign>> {
    let all: Vec<Json<_>> =
        sqlx::query_scalar("SELECT to_jsonb(campaigns) FROM campaigns ORDER BY id")
            .fetch_all(pool)
            .await?;
    Ok(all.into_iter().map(|Json(campaign)| campaign).collect())
}

/// One that is there keeps its state, and its weight unless another is given.
pub(crate) async fn insert(pool: &PgPool, new: &NewCampaign) -> Result<Campaign> {
    let query = sqlx::query_scalar(
        "INSERT INTO campaigns (route, focus, weight) VALUES ($1, $2, coalesce($3, $4))
         ON CONFLICT (route, focus) DO UPDATE SET weight = coalesce($3, campaigns.weight) RETURNING to_jsonb(campaigns)",
    );
    let query = query
        .bind(new.route.to_string())
        .bind(&new.focus)
        .bind(new.weight.map(i32::from))
        .bind(USUAL_WEIGHT);
    query.fetch_one(pool).await.map(|Json(campaign)| campaign)
}

pub(crate) async fn change(
    pool: &PgPool,
    id: i64,
    change: &CampaignChange,
) -> Result<Option<Campaign>> {
    let query = sqlx::query_scalar(
        "UPDATE campaigns SET weight = coalesce($2, weight), paused = coalesce($3, paused) WHERE id = $1 RETURNING to_jsonb(campaigns)",
    );
    let changed = query
        .bind(id)
        .bind(change.weight.map(i32::from))
        .bind(change.paused)
        .fetch_optional(pool)
        .await?;
    Ok(changed.map(|Json(campaign)| campaign))
}
