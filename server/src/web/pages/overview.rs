//! The first page.

use askama::Template;
use canonball_report::in_a_sentence;
use canonball_route::{Executor, Route, Tool};
use itertools::Itertools;

use super::{
    drawing::chart::Chart,
    frame::{Frame, Page, render},
};
use crate::{
    app::App,
    model::Traits,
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

impl OverviewPage {
    /// The tools and drivers that the running campaigns go through.
    fn tools(&self) -> Vec<String> {
        let campaigns = self.overview.running_campaigns.iter();
        let routes = campaigns.filter_map(|status| status.campaign.route.parse::<Route>().ok());
        let tools =
            routes.flat_map(|route| route.steps().map(|step| step.tool.clone()).collect_vec());
        let tested = tools.filter(|tool| *tool != Tool::Executor(Executor::Model));
        tested.map(|tool| tool.to_string()).sorted().dedup().collect()
    }

    /// Each tool or device with its versions, such as `opt 19.1.7, 22.1.8`.
    fn subjects(&self) -> Vec<String> {
        self.overview
            .releases
            .chunk_by(|one, other| one.subject == other.subject)
            .map(|own| {
                format!(
                    "{} {}",
                    own[0].subject,
                    own.iter().map(|release| &release.version).join(", ")
                )
            })
            .collect()
    }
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
