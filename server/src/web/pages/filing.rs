//! Previewing, editing and approving a report, and what became of those that were.

use askama::Template;
use axum::{
    Extension, Form,
    extract::{Path, State},
    response::{IntoResponse, Redirect, Response},
};
use serde::Deserialize;

use super::{Frame, Page, Submitted, drawing::markdown, frame::after, render};
use crate::{
    App,
    filing::{Report, approve},
    store::filings::Filing,
    web::{
        Result,
        api::filings::{Preview, get_filing, list_filings},
        error::Id,
        guard::Caller,
    },
};

#[derive(Template)]
#[template(path = "filing.html")]
struct FilingPage {
    frame: Frame,
    id: i64,
    preview: Preview,
    /// Why an approval was turned down.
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

pub(super) async fn list(app: State<App>, frame: Frame) -> Page {
    render(&FilingsPage { frame, filings: list_filings(app).await?.0.filings })
}

pub(super) async fn show(app: State<App>, frame: Frame, id: Id) -> Page {
    let id = id?.0;
    render(&FilingPage {
        frame,
        id,
        preview: get_filing(app, Ok(Path(id))).await?.0,
        problem: None,
    })
}

/// A report that is turned down comes back as it was edited.
pub(super) async fn submit(
    app: State<App>,
    Extension(caller): Extension<Caller>,
    frame: Frame,
    id: Id,
    form: Submitted<Edit>,
) -> Result<Response> {
    let (id, Form(Edit { tracker, title, body, approve: is_approved })) = (id?.0, form?);
    let (report, mut error) = (Report { tracker, title, body }, None);
    if is_approved.is_some() {
        match approve(&app, id, report.clone(), &caller.name).await {
            Ok(event) => {
                return Ok(
                    Redirect::to(&after(&format!("/findings/{id}"), &[event])).into_response()
                );
            }
            Err(refusal) => error = Some(refusal),
        }
    }
    let (status, problem) = error.map(|error| (error.status, error.message)).unzip();
    let preview = Preview { report, ..get_filing(app, Ok(Path(id))).await?.0 };
    Ok((status.unwrap_or_default(), render(&FilingPage { frame, id, preview, problem })?)
        .into_response())
}
