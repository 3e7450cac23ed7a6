//! The list of findings.

use askama::Template;
use axum::http::StatusCode;
use itertools::{Either, Itertools};
use strum::VariantArray;

use super::{
    downloads::MAX_TESTS,
    frame::{Frame, Page, encoded, render},
    queue::{add_defaults, list_query},
};
use crate::{
    app::App,
    model::{Facet, FindingQuery, Order, Traits},
    store::{Findings, StoredFinding, events, findings, search::search},
    web::{HttpError, Result},
};

/// The parameters that the search form has a field for, beside the facets.
const TYPED: [&str; 5] = ["q", "regressed", "since", "until", "sort"];

#[derive(Template)]
#[template(path = "findings.html")]
struct ListPage {
    frame: Frame,
    list: Findings,
    /// What a finding's page needs to find this list again.
    queue: String,
    /// The newest event that the page knows of.
    seen: i64,
    /// The finding whose number was searched for.
    numbered: Option<StoredFinding>,
    filters: Vec<Filter>,
    mistakes: Vec<Mistake>,
    is_filtered: bool,
}

/// A parameter that is not applied.
struct Mistake {
    name: String,
    value: String,
    message: String,
}

struct Filter {
    facet: Facet,
    is_open: bool,
    choices: Vec<Choice>,
}

struct Choice {
    value: String,
    /// `None` for a version such as `opt@22`, which stands for several.
    count: Option<usize>,
    is_chosen: bool,
}

impl ListPage {
    /// The parameters that the search form has no control for, and must keep.
    fn kept(&self) -> impl Iterator<Item = (&str, &str)> {
        self.frame.pairs().filter(|(name, _)| ["id", "limit"].contains(name))
    }

    fn mistake_in(&self, name: &str) -> Option<&Mistake> {
        self.mistakes.iter().find(|mistake| mistake.name == name)
    }

    fn mistakes_in_no_field(&self) -> impl Iterator<Item = &Mistake> {
        self.mistakes.iter().filter(|mistake| !TYPED.contains(&mistake.name.as_str()))
    }

    fn typed(&self, name: &str) -> &str {
        self.mistake_in(name).map_or(self.frame.parameter(name), |mistake| &mistake.value)
    }

    /// A date picker would drop a value that is not a plain day.
    fn date_control(&self, name: &str) -> &'static str {
        let is_day = |text: &str| text.len() == 10 && text.parse::<chrono::NaiveDate>().is_ok();
        if self.typed(name).is_empty() || is_day(self.typed(name)) { "date" } else { "text" }
    }

    /// In the order of severity they come last, under a heading of their own.
    fn starts_the_proposals(&self, row: &usize) -> bool {
        self.frame.parameter("sort") == Order::Severity.to_string()
            && self.list.findings.iter().position(|stored| stored.finding.proposal) == Some(*row)
    }

    fn ids(&self) -> String {
        self.list.findings.iter().map(|stored| stored.id).join(",")
    }
}

fn filter(facet: Facet, chosen: &[String], list: &Findings) -> Filter {
    let counts = &list.counts[&facet];
    // A bare version would mix the releases of different tools.
    let offered = counts.keys().filter(|value| facet != Facet::Version || value.contains('@'));
    // The order does not follow the counts, or the boxes would move as they are ticked.
    let natural = facet.possible_values().unwrap_or_default();
    let offered = offered.sorted_by_key(|value| natural.iter().position(|known| known == *value));
    let choice = |value: &String| Choice {
        value: value.clone(),
        count: counts.get(value).copied().or((facet != Facet::Version).then_some(0)),
        is_chosen: chosen.contains(value),
    };
    Filter {
        facet,
        is_open: facet <= Facet::Pass || !chosen.is_empty(),
        choices: offered.chain(chosen).unique().map(choice).collect(),
    }
}

/// Moves the parameters that cannot be read out of the `frame`.
fn take_mistakes(frame: &mut Frame) -> Vec<Mistake> {
    let (readable, mistakes) = frame.query.drain(..).partition_map(|(name, value)| {
        match FindingQuery::parse(&encoded([(&*name, &*value)])) {
            Ok(_) => Either::Left((name, value)),
            Err(message) => Either::Right(Mistake { name, value, message }),
        }
    });
    frame.query = readable;
    mistakes
}

pub(super) async fn show(app: App, mut frame: Frame) -> Result<(StatusCode, Page)> {
    let mistakes = take_mistakes(&mut frame);
    let is_filtered = frame.pairs().any(|(name, _)| !["sort", "limit", "cursor"].contains(&name));
    add_defaults(&mut frame.query);
    let query = FindingQuery::parse(&frame.query_text()).map_err(HttpError::bad_request)?;
    let seen = events::newest(&app.pool).await?;
    let list = search(&app.pool, &query, true).await?;
    let numbered = match frame.parameter("q").trim().trim_start_matches('#').parse() {
        Ok(id) if list.total > 1 => findings::get(&app.pool, id).await?,
        _ => None,
    };
    let filters = Facet::VARIANTS
        .iter()
        .map(|facet| filter(*facet, query.facets.get(facet).map_or(&[], Vec::as_slice), &list));
    let filters = filters.filter(|filter| !filter.choices.is_empty()).collect();
    let status = if mistakes.is_empty() { StatusCode::OK } else { StatusCode::BAD_REQUEST };
    let queue = list_query(&frame.query_text());
    let page = ListPage { frame, list, queue, seen, numbered, filters, mistakes, is_filtered };
    Ok((status, render(&page)))
}
