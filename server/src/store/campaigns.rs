//! The campaigns that operators have set.

use canonball_protocol::{Campaign, CampaignChange, NewCampaign};
use sqlx::{PgPool, Result, query_scalar, types::Json};

const DEFAULT_WEIGHT: i32 = 10;

pub(crate) async fn all(pool: &PgPool) -> Result<Vec<Campaign>> {
    let query = query_scalar!(
        r#"SELECT to_jsonb(campaigns) AS "row!: Json<Campaign>" FROM campaigns ORDER BY id"#
    );
    Ok(query.fetch_all(pool).await?.into_iter().map(|row| row.0).collect())
}

/// A campaign that already exists keeps its state, and its weight unless another is given.
pub(crate) async fn insert(pool: &PgPool, new: &NewCampaign) -> Result<Campaign> {
    let query = query_scalar!(
        r#"INSERT INTO campaigns (route, focus, weight) VALUES ($1, $2, coalesce($3::int, $4))
           ON CONFLICT (route, focus) DO UPDATE SET weight = coalesce($3, campaigns.weight)
           RETURNING to_jsonb(campaigns) AS "row!: Json<Campaign>""#,
        new.route.to_string(),
        &new.focus,
        new.weight.map(i32::from),
        DEFAULT_WEIGHT,
    );
    Ok(query.fetch_one(pool).await?.0)
}

pub(crate) async fn change(
    pool: &PgPool,
    id: i64,
    to: &CampaignChange,
) -> Result<Option<Campaign>> {
    let query = query_scalar!(
        r#"UPDATE campaigns SET weight = coalesce($2, weight), paused = coalesce($3, paused) WHERE id = $1
           RETURNING to_jsonb(campaigns) AS "row!: Json<Campaign>""#,
        id,
        to.weight.map(i32::from),
        to.paused,
    );
    Ok(query.fetch_optional(pool).await?.map(|row| row.0))
}
