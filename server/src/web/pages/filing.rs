//! The page to edit and approve a report, and the list of approved reports.

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::{
    drawing::markdown,
    frame::{Frame, Page, joined, render},
    outcome::after,
};
use crate::{
    app::App,
    domain::{filing::approve, triage},
    model::Report,
    store::{Filing, FilingState, StoredFinding},
    web::{
        Caller, Form, Path, Result,
        api::filings::{Preview, get_filing, list_filings},
    },
};

#[derive(Template)]
#[template(path = "filing.html")]
struct FilingPage {
    frame: Frame,
    stored: StoredFinding,
    preview: Preview,
}

#[derive(Template)]
#[template(path = "filings.html")]
struct FilingsPage {
    frame: Frame,
    filings: Vec<Filing>,
}

#[derive(Deserialize)]
pub(super) struct Edit {
    tracker: String,
    title: String,
    body: String,
    /// Without it, the report is only shown again.
    approve: Option<String>,
}

pub(super) async fn list(app: App, frame: Frame) -> Page {
    render(&FilingsPage { frame, filings: list_filings(app).await?.0.filings })
}

async fn page(app: App, frame: Frame, id: i64, edited: Option<Report>) -> Page {
    let stored = triage::load(&app.pool, id).await?;
    let preview = get_filing(app, Path(id)).await?.0;
    let preview = Preview { report: edited.unwrap_or(preview.report), ..preview };
    render(&FilingPage { frame, stored, preview })
}

pub(super) async fn show(app: App, frame: Frame, Path(id): Path<i64>) -> Page {
    page(app, frame, id, None).await
}

pub(super) async fn submit(
    app: App,
    caller: Caller,
    frame: Frame,
    Path(id): Path<i64>,
    Form(Edit { tracker, title, body, approve: is_approved }): Form<Edit>,
) -> Result<Response> {
    let report = Report { tracker, title, body };
    if is_approved.is_none() {
        return Ok(page(app, frame, id, Some(report)).await.into_response());
    }
    let event = approve(&app, id, report, &caller.name).await?;
    Ok(Redirect::to(&after(&finding_address(&frame), &[event], 0)).into_response())
}

/// It keeps the queue that the finding was opened from.
fn finding_address(frame: &Frame) -> String {
    joined(frame.path.trim_end_matches("/filing"), &frame.query_text())
}
