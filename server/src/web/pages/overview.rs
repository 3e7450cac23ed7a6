//! The first page.

use askama::Template;

use super::{
    drawing::chart::Chart,
    frame::{Frame, Page, render},
};
use crate::{
    app::App,
    web::{
        HttpError, Query,
        api::overview::{Overview, OverviewParams, Unit, get_overview},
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

pub(super) async fn show(app: App, frame: Frame) -> Page {
    let address = frame.here().parse().map_err(HttpError::bad_request)?;
    let given = axum::extract::Query::<OverviewParams>::try_from_uri(&address);
    let by = given.map_err(HttpError::bad_request)?.by;
    let overview = get_overview(app, Query(OverviewParams { by })).await?.0;
    let label = if by == Unit::Hour { "%b %-d, %H:%M" } else { "%b %-d" };
    let periods = &overview.timeline;
    let charts = [
        Chart::new("Programs run", periods, label, |period| period.programs),
        Chart::new("New findings", periods, label, |period| period.findings),
        Chart::new("Coverage: new behaviours", periods, label, |period| period.behaviours),
    ];
    render(&OverviewPage { frame, overview, by, charts })
}
