//! The same programs on every device, side by side.

use askama::Template;
use axum::{extract::State, response::Redirect};

use super::{
    Frame, Page,
    drawing::{
        bits::{self, Lane},
        code::highlight,
    },
    render,
};
use crate::{
    App,
    store::rounds::{DeviceResult, Disagreement, Round, RoundDetail},
    web::{
        Error, Result,
        api::comparisons::{get_comparison, list_comparisons, start_comparison},
        error::Id,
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
    lanes: Vec<Lane>,
}

impl Disagreement {
    fn on(&self, device: &str) -> Option<&DeviceResult> {
        self.results.iter().find(|result| result.device == device)
    }
}

pub(super) async fn list(app: State<App>, frame: Frame) -> Page {
    render(&RoundsPage { frame, rounds: list_comparisons(app).await?.0.comparisons })
}

pub(super) async fn show(app: State<App>, frame: Frame, id: Id) -> Page {
    let detail = get_comparison(app, id).await?.0;
    if frame.parameter("sample").is_empty() {
        return render(&RoundPage { frame, detail });
    }
    let sample =
        frame.parameter("sample").parse().ok().and_then(|at: usize| detail.samples.get(at));
    let sample = sample.ok_or_else(|| Error::not_found("the round has no such sample"))?;
    render(&SamplePage {
        frame,
        round: detail.round.id,
        sample,
        lanes: bits::of_disagreement(sample)?,
    })
}

pub(super) async fn start(app: State<App>) -> Result<Redirect> {
    Ok(Redirect::to(&format!("/comparisons/{}", start_comparison(app).await?.round.id)))
}
