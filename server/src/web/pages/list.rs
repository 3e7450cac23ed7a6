//! The list of findings.

use askama::Template;
use axum::extract::State;
use itertools::Itertools;
use strum::VariantArray;

use super::{Frame, Page, frame::encoded, render};
use crate::{
    App,
    catalogue::{Facet, Order, Query},
    web::{Error, api::findings::Findings},
};

/// The page's own, where the API's differ.
const DEFAULTS: [(&str, &str); 2] = [("sort", "newest"), ("limit", "50")];
/// Those that the search form has fields for.
const TYPED: [&str; 6] = ["q", "regressed", "since", "until", "sort", "cursor"];
/// Of one filter, the commonest.
const MOST_VALUES: usize = 24;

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
    /// The list with it chosen if it is not, and the other way round.
    address: String,
}

impl ListPage {
    /// What the search form must pass on.
    fn kept(&self) -> impl Iterator<Item = (&str, &str)> {
        self.frame.pairs().filter(|(name, _)| !TYPED.contains(name))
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
        .take(MOST_VALUES)
        .map(|(value, _)| value);
    let choice = |value: &String| {
        let is_chosen = chosen.contains(value);
        let toggled = chosen
            .iter()
            .filter(|&other| other != value)
            .chain((!is_chosen).then_some(value))
            .join(",");
        let count = counts.get(value).copied().unwrap_or(if facet == Facet::Version {
            list.total
        } else {
            0
        });
        Choice {
            value: value.clone(),
            count,
            is_chosen,
            address: frame.with(&facet.to_string(), &toggled),
        }
    };
    Filter {
        facet,
        is_open: facet <= Facet::Pass || !chosen.is_empty(),
        choices: commonest.chain(chosen).unique().map(choice).collect(),
    }
}

pub(super) async fn show(State(app): State<App>, mut frame: Frame) -> Page {
    let is_filtered =
        frame.pairs().any(|(name, _)| DEFAULTS.iter().all(|&(usual, _)| name != usual));
    for (name, value) in DEFAULTS {
        if frame.parameter(name).is_empty() {
            frame.query.push((name.into(), value.into()));
        }
    }
    let text = encoded(frame.pairs());
    let (query, list) =
        (Query::parse(&text).map_err(Error::bad_request)?, Findings::of(&app, &text).await?);
    let filters = Facet::VARIANTS.iter().map(|facet| {
        filter(*facet, query.facets.get(facet).map_or(&[], Vec::as_slice), &list, &frame)
    });
    let filters = filters.filter(|filter| !filter.choices.is_empty()).collect();
    render(&ListPage { frame, list, filters, is_filtered })
}
