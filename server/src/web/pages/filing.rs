//! The page to edit and approve a report, and the list of approved reports.

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::{
    drawing::markdown,
    frame::{Frame, Page, after, render},
};
use crate::{
    app::App,
    domain::filing::approve,
    model::Report,
    store::Filing,
    web::{
        Caller, Form, HttpError, Path, Result,
        api::filings::{Preview, get_filing, list_filings},
    },
};

#[derive(Template)]
#[template(path = "filing.html")]
struct FilingPage {
    frame: Frame,
    id: i64,
    preview: Preview,
    /// Why an approval was refused.
    problem: Option<String>,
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

pub(super) async fn show(app: App, frame: Frame, Path(id): Path<i64>) -> Page {
    let preview = get_filing(app, Path(id)).await?.0;
    render(&FilingPage { frame, id, preview, problem: None })
}

/// If the approval is refused, the page keeps the edits.
pub(super) async fn submit(
    app: App,
    caller: Caller,
    frame: Frame,
    Path(id): Path<i64>,
    Form(edit): Form<Edit>,
) -> Result<Response> {
    let Edit { tracker, title, body, approve: is_approved } = edit;
    let (report, mut error) = (Report { tracker, title, body }, None);
    if is_approved.is_some() {
        match approve(&app, id, report.clone(), &caller.name).await {
            Ok(event) => {
                let address = after(&format!("/findings/{id}"), &[event]);
                return Ok(Redirect::to(&address).into_response());
            }
            Err(refusal) => error = Some(HttpError::from(refusal)),
        }
    }
    let (status, problem) = error.map(|error| (error.status, error.message)).unzip();
    let preview = Preview { report, ..get_filing(app, Path(id)).await?.0 };
    Ok((status.unwrap_or_default(), render(&FilingPage { frame, id, preview, problem })?)
        .into_response())
}
