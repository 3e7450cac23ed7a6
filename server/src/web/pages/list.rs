//! The list of findings.

use askama::Template;
use itertools::Itertools;
use strum::VariantArray;

use super::frame::{Frame, Page, encoded, render};
use crate::{
    app::App,
    model::{Facet, FindingQuery, Order},
    store::{Findings, search::search},
    web::HttpError,
};

/// The page's defaults that differ from the API's.
const DEFAULTS: [(&str, &str); 2] = [("sort", "severity"), ("limit", "50")];
/// The parameters that the search form has fields for.
const TYPED: [&str; 6] = ["q", "regressed", "since", "until", "sort", "cursor"];
/// A filter shows only its most common values.
const MAX_VALUES: usize = 24;

#[derive(Template)]
#[template(path = "findings.html")]
struct ListPage {
    frame: Frame,
    list: Findings,
    filters: Vec<Filter>,
    is_filtered: bool,
}

struct Filter {
    facet: Facet,
    is_open: bool,
    choices: Vec<Choice>,
}

struct Choice {
    value: String,
    count: usize,
    is_chosen: bool,
    /// The address of the list with this choice toggled.
    address: String,
}

impl ListPage {
    /// The parameters that the search form must keep.
    fn kept(&self) -> impl Iterator<Item = (&str, &str)> {
        self.frame.pairs().filter(|(name, _)| !TYPED.contains(name))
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

fn filter(facet: Facet, chosen: &[String], list: &Findings, frame: &Frame) -> Filter {
    let counts = &list.counts[&facet];
    let commonest = counts
        .iter()
        .sorted_by_key(|&(_, count)| std::cmp::Reverse(count))
        .take(MAX_VALUES)
        .map(|(value, _)| value);
    let choice = |value: &String| {
        let is_chosen = chosen.contains(value);
        let toggled = chosen
            .iter()
            .filter(|&other| other != value)
            .chain((!is_chosen).then_some(value))
            .join(",");
        // A version such as `22` has no count of its own, since it stands for several.
        let uncounted = if facet == Facet::Version { list.total } else { 0 };
        let count = counts.get(value).copied().unwrap_or(uncounted);
        let address = frame.with(&facet.to_string(), &toggled);
        Choice { value: value.clone(), count, is_chosen, address }
    };
    Filter {
        facet,
        is_open: facet <= Facet::Pass || !chosen.is_empty(),
        choices: commonest.chain(chosen).unique().map(choice).collect(),
    }
}

pub(super) async fn show(app: App, mut frame: Frame) -> Page {
    let is_filtered =
        frame.pairs().any(|(name, _)| DEFAULTS.iter().all(|&(usual, _)| name != usual));
    for (name, value) in DEFAULTS {
        if frame.parameter(name).is_empty() {
            frame.query.push((name.into(), value.into()));
        }
    }
    let query = FindingQuery::parse(&encoded(frame.pairs())).map_err(HttpError::bad_request)?;
    let list = search(&app.pool, &query, true).await?;
    let filters = Facet::VARIANTS.iter().map(|facet| {
        filter(*facet, query.facets.get(facet).map_or(&[], Vec::as_slice), &list, &frame)
    });
    let filters = filters.filter(|filter| !filter.choices.is_empty()).collect();
    render(&ListPage { frame, list, filters, is_filtered })
}
