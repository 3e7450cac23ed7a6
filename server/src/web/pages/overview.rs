//! The first page.

use askama::Template;
use axum::extract::{Query, State};

use super::{Frame, Page, drawing::chart::Chart, render};
use crate::{
    App,
    web::{
        Error,
        api::overview::{Overview, Span, Unit, get_overview},
    },
};

#[derive(Template)]
#[template(path = "overview.html")]
struct OverviewPage {
    frame: Frame,
    overview: Overview,
    by: Unit,
    charts: [Chart; 3],
}

pub(super) async fn show(app: State<App>, frame: Frame) -> Page {
    let span: Query<Span> =
        Query::try_from_uri(&frame.here().parse().map_err(Error::bad_request)?)?;
    let by = span.by;
    let overview = get_overview(app, Ok(span)).await?.0;
    let label = if by == Unit::Hour { "%b %-d, %H:%M" } else { "%b %-d" };
    let labels: Vec<_> =
        overview.timeline.iter().map(|period| period.since.format(label).to_string()).collect();
    let periods = || overview.timeline.iter();
    let charts = [
        Chart::new("Programs run", &labels, periods().map(|period| period.programs as u64)),
        Chart::new("New findings", &labels, periods().map(|period| period.findings as u64)),
        Chart::new(
            "Coverage: new behaviours",
            &labels,
            periods().map(|period| period.behaviours as u64),
        ),
    ];
    render(&OverviewPage { frame, overview, by, charts })
}
