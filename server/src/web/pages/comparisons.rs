//! The same programs on every device, side by side.

use askama::Template;
use axum::response::Redirect;

use super::{
    drawing::{
        bits::{self, LaneRows},
        code::highlight,
    },
    frame::{Frame, Page, render},
};
use crate::{
    app::App,
    domain::rounds::RoundDetail,
    store::{DeviceResult, Disagreement, JobRecord, Round},
    web::{
        HttpError, Path, Result,
        api::comparisons::{get_comparison, list_comparisons, start_comparison},
    },
};

#[derive(Template)]
#[template(path = "comparisons.html")]
struct RoundsPage {
    frame: Frame,
    rounds: Vec<Round>,
}

#[derive(Template)]
#[template(path = "comparison.html")]
struct RoundPage {
    frame: Frame,
    detail: RoundDetail,
}

#[derive(Template)]
#[template(path = "disagreement.html")]
struct SamplePage<'a> {
    frame: Frame,
    round: i64,
    sample: &'a Disagreement,
    lanes: Vec<LaneRows>,
}

impl Disagreement {
    fn on(&self, device: &str) -> Option<&DeviceResult> {
        self.results.iter().find(|result| result.device == device)
    }
}

impl RoundDetail {
    /// The jobs of the devices that have not answered, or else the one that was to generate the programs.
    fn unanswered(&self) -> Vec<&JobRecord> {
        self.jobs.iter().filter(|job| job.kind != "minimize" && job.state != "done").collect()
    }

    fn reduction_of(&self, result: &DeviceResult) -> Option<&JobRecord> {
        self.jobs.iter().find(|job| Some(job.id) == result.job)
    }
}

pub(super) async fn list(app: App, frame: Frame) -> Page {
    render(&RoundsPage { frame, rounds: list_comparisons(app).await?.0.comparisons })
}

pub(super) async fn show(app: App, frame: Frame, id: Path<i64>) -> Page {
    let detail = get_comparison(app, id).await?.0;
    if frame.parameter("sample").is_empty() {
        return render(&RoundPage { frame, detail });
    }
    let sample =
        detail.samples.iter().find(|sample| frame.parameter("sample").parse() == Ok(sample.id));
    let sample = sample.ok_or_else(|| HttpError::not_found("the round has no such sample"))?;
    render(&SamplePage {
        frame,
        round: detail.round.id,
        sample,
        lanes: bits::of_disagreement(sample)?,
    })
}

pub(super) async fn start(app: App) -> Result<Redirect> {
    Ok(Redirect::to(&format!("/comparisons/{}", start_comparison(app).await?.round.id)))
}
