//! Filters, sorts and counts findings in one scan of their table.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;
use sqlx::{PgConnection, PgPool, Result, query, query_scalar, types::Json};
use strum::VariantArray;
use utoipa::ToSchema;

use super::findings::{self, StoredFinding};
use crate::model::{Cursor, Facet, FacetCounts, FindingQuery, Matches, RegressionRange};

#[derive(Serialize, ToSchema)]
pub(crate) struct Findings {
    pub(crate) findings: Vec<StoredFinding>,
    /// The `cursor` of the page before, which is empty if that is the first.
    pub(crate) previous: Option<String>,
    /// The `cursor` of the next page.
    pub(crate) next: Option<String>,
    /// The number of matches on the pages before.
    pub(crate) offset: usize,
    /// The number of matches on all pages.
    pub(crate) total: usize,
    /// For each filter and each of its values, the total with that value chosen.
    #[schema(value_type = BTreeMap<String, BTreeMap<String, usize>>)]
    pub(crate) counts: FacetCounts,
}

/// The counts take most of the time, so they are left empty unless `with_counts`.
pub(crate) async fn search(
    pool: &PgPool,
    wanted: &FindingQuery,
    with_counts: bool,
) -> Result<Findings> {
    let (matches, counts) = scan(pool, wanted, with_counts).await?;
    let (start, total) =
        (wanted.after.map_or(0, |cursor| matches.count_through(cursor)), matches.0.len());
    let end = total.min(start + wanted.limit);
    let ids = matches.0[start..end].iter().map(|cursor| cursor.id).collect_vec();
    Ok(Findings {
        findings: findings::many(pool, &ids).await?,
        previous: (start > 0).then(|| matches.cursor_at(start.saturating_sub(wanted.limit))),
        next: (end < total).then(|| matches.cursor_at(end)),
        offset: start,
        total,
        counts,
    })
}

/// Those of all pages.
pub(crate) async fn matches(pool: &PgPool, wanted: &FindingQuery) -> Result<Matches> {
    Ok(scan(pool, wanted, false).await?.0)
}

async fn scan(
    pool: &PgPool,
    wanted: &FindingQuery,
    with_counts: bool,
) -> Result<(Matches, FacetCounts)> {
    let mut transaction = pool.begin().await?;
    // Postgres would spend longer compiling the query than running it, and spill the candidates to disk.
    let tune = query!(
        "SELECT FROM set_config('jit', 'off', true) jit, set_config('work_mem', '32MB', true) memory"
    );
    tune.execute(&mut *transaction).await?;
    let timelines = match &wanted.regressed {
        Some(range) => Some(regressing_timelines(&mut transaction, range).await?),
        None => None,
    };
    let filters = wanted.facets.iter().map(|(facet, values)| {
        let keys = values.iter().map(|value| facet.key(value)).collect_vec();
        json!({"prefix": facet.key(""), "keys": keys, "is_version": *facet == Facet::Version})
    });
    // A finding that misses exactly one filter still counts towards the other values of that filter.
    // Without counts no such finding is needed, so `@>` drops most of them early.
    let query = query!(
        r#"WITH filters AS MATERIALIZED (
               SELECT * FROM jsonb_to_recordset($1) AS given (prefix text, keys text[], is_version boolean)
           ), candidates AS MATERIALIZED (
               SELECT id, CASE WHEN $8 THEN facets END AS facets,
                      ARRAY(SELECT prefix FROM filters WHERE (CASE WHEN is_version THEN version_names ELSE facets END && keys) IS NOT TRUE) AS missed,
                      CASE $7::text WHEN 'severity' THEN coalesce(findings.rank, 0) WHEN 'oldest' THEN id WHEN 'newest' THEN -id WHEN 'sightings' THEN -sightings WHEN 'size' THEN coalesce(instructions, 0)
                                    WHEN 'last-seen' THEN -(date_part('epoch', last_seen) * 1e6)::bigint END AS rank
               FROM findings
               WHERE (cardinality($2::bigint[]) = 0 OR id = ANY($2))
                 AND ($3::timestamptz IS NULL OR first_seen >= $3) AND ($4::timestamptz IS NULL OR first_seen <= $4)
                 AND ($8 OR facets @> ARRAY(SELECT keys[1] FROM filters WHERE cardinality(keys) = 1 AND NOT is_version))
                 AND ($5::text[] IS NULL OR timelines && $5)
                 AND (cardinality($6::text[]) = 0 OR (SELECT bool_and(strpos(search_text, word) > 0 OR ltrim(word, '#') = id::text) FROM unnest($6) word))
           ), counts AS (
               SELECT key, count(*) FROM (SELECT unnest(facets) AS key FROM candidates WHERE cardinality(missed) = 0) matches GROUP BY key
               UNION ALL
               SELECT key, count(*) FROM (SELECT unnest(facets) AS key, missed[1] FROM candidates WHERE cardinality(missed) = 1) near
               WHERE starts_with(key, missed) GROUP BY key
           )
           SELECT coalesce(array_agg(rank), '{}') AS "ranks!", coalesce(array_agg(id), '{}') AS "ids!",
                  (SELECT coalesce(jsonb_agg(jsonb_build_array(key, count)), '[]') FROM counts) AS "counts!: Json<Vec<(String, usize)>>"
           FROM candidates WHERE cardinality(missed) = 0"#,
        Json(filters.collect_vec()) as _,
        &wanted.ids,
        wanted.since,
        wanted.until,
        timelines.as_deref(),
        &wanted.words,
        wanted.order.to_string(),
        with_counts,
    );
    let row = query.fetch_one(&mut *transaction).await?;
    transaction.commit().await?;
    let all = row.ranks.into_iter().zip(row.ids).map(|(rank, id)| Cursor { rank, id });
    Ok((Matches(all.sorted_unstable().collect()), by_facet(&row.counts)))
}

async fn regressing_timelines(
    db: &mut PgConnection,
    range: &RegressionRange,
) -> Result<Vec<String>> {
    let query = query_scalar!(r#"SELECT DISTINCT unnest(timelines) AS "timeline!" FROM findings"#);
    let all = query.fetch_all(db).await?;
    Ok(all.into_iter().filter(|timeline| range.holds_for(timeline)).collect())
}

fn by_facet(counts: &[(String, usize)]) -> FacetCounts {
    let mut all: FacetCounts =
        Facet::VARIANTS.iter().map(|&facet| (facet, BTreeMap::new())).collect();
    for (key, count) in counts {
        if let Some((facet, value)) = Facet::split_key(key) {
            *all.entry(facet).or_default().entry(value.to_owned()).or_default() += count;
        }
    }
    all
}
