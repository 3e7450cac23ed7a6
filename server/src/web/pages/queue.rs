//! The list that a finding was opened from, which a triager works through one finding at a time.

use sqlx::PgPool;

use super::frame::{encoded, joined};
use crate::{
    model::FindingQuery,
    store::search::matches,
    web::{HttpError, Result, api::overview::NEW},
};

/// The list's defaults that differ from the API's.
const DEFAULTS: [(&str, &str); 2] = [("sort", "severity"), ("limit", "50")];

pub(super) struct Queue {
    pub(super) name: &'static str,
    /// The address of the list's page that has the finding, or would have.
    pub(super) list: String,
    pub(super) previous: Option<String>,
    pub(super) next: Option<String>,
    /// From 1. `None` if the finding does not match the list, or no longer does.
    pub(super) position: Option<usize>,
    pub(super) total: usize,
}

pub(super) fn add_defaults(query: &mut Vec<(String, String)>) {
    for (name, value) in DEFAULTS {
        if query.iter().all(|pair| pair.0 != name) {
            query.push((name.into(), value.into()));
        }
    }
}

/// The query of a list, with its defaults and without its page.
pub(super) fn list_query(query: &str) -> String {
    let mut pairs: Vec<_> = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
    pairs.retain(|(name, _)| name != "cursor");
    add_defaults(&mut pairs);
    encoded(pairs.iter().map(|(name, value)| (&**name, &**value)))
}

impl Queue {
    /// A finding that was opened with no list's `query` belongs to the queue of new findings.
    pub(super) async fn around(pool: &PgPool, id: i64, query: &str) -> Result<Self> {
        let is_a_lists = !query.is_empty() && FindingQuery::parse(query).is_ok();
        let query = list_query(if is_a_lists { query } else { NEW });
        let wanted = FindingQuery::parse(&query).map_err(HttpError::bad_request)?;
        let alone = FindingQuery { ids: vec![id], order: wanted.order, ..FindingQuery::default() };
        let (all, own) = (matches(pool, &wanted).await?, matches(pool, &alone).await?.0.pop());
        let own = own.ok_or_else(|| HttpError::not_found(format!("there is no finding {id}")))?;

        let (place, total) = (all.0.binary_search(&own), all.0.len());
        let before = place.unwrap_or_else(|before| before);
        let page_start = before.min(total.saturating_sub(1)) / wanted.limit * wanted.limit;
        let cursor = all.cursor_at(page_start);
        let address = |at: usize| Some(joined(&format!("/findings/{}", all.0.get(at)?.id), &query));
        Ok(Self {
            name: if query == list_query(NEW) { "New findings" } else { "The list" },
            list: match cursor.as_str() {
                "" => format!("/findings?{query}"),
                _ => format!("/findings?{query}&cursor={cursor}"),
            },
            previous: before.checked_sub(1).and_then(address),
            next: address(all.count_through(own)),
            position: place.ok().map(|before| before + 1),
            total,
        })
    }
}
