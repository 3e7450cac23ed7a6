//! The query string of a list of findings, which the page and the API share.

use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use canonball_oracle::Verdict;
use serde::Deserialize;
use strum::VariantArray;
use utoipa::IntoParams;

use super::error::{Error, Result};
use crate::store::findings::Filter;

const DEFAULT_LIMIT: i64 = 100;
const MAX_LIMIT: i64 = 500;
const MAX_TEXT_BYTES: usize = 200;

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Parameters {
    verdict: String,
    /// Words that must all occur in the summary, route, blame, signature or program.
    q: String,
    /// The `next` of the page before.
    #[param(value_type = Option<String>)]
    cursor: i64,
    /// From 1 to 500; 100 by default.
    limit: Option<i64>,
}

/// The verdicts that a finding can have.
pub(super) fn fileable_verdicts() -> impl Iterator<Item = Verdict> {
    Verdict::VARIANTS.iter().copied().filter(|verdict| verdict.is_fileable())
}

impl<S: Sync> FromRequestParts<S> for Filter {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let Query(Parameters { verdict, q, cursor, limit }) = Query::try_from_uri(&parts.uri)?;
        let unknown = |_| {
            let known: Vec<_> = fileable_verdicts().map(|verdict| verdict.to_string()).collect();
            Error::bad_request(format!(
                "verdict {verdict:?} is unknown; use one of {}",
                known.join(", ")
            ))
        };
        // A form sends its empty fields too.
        let verdict =
            (!verdict.is_empty()).then(|| verdict.to_ascii_lowercase().parse().map_err(unknown));
        let limit = limit.unwrap_or(DEFAULT_LIMIT);
        if !(1..=MAX_LIMIT).contains(&limit) {
            return Err(Error::bad_request(format!("limit must be from 1 to {MAX_LIMIT}")));
        }
        if q.len() > MAX_TEXT_BYTES {
            return Err(Error::bad_request(format!("q must be at most {MAX_TEXT_BYTES} bytes")));
        }
        Ok(Self { verdict: verdict.transpose()?, text: q, after: cursor, limit })
    }
}
