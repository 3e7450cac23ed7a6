//! The dashboard. Templates escape every value, and nothing is marked safe.

use askama::Template;
use axum::{
    extract::{Path, State, rejection::PathRejection},
    http::header,
    response::{Html, IntoResponse, Response},
};
use canonball_findings::{Evidence, Finding, Note, PROPOSAL_NOTICE, ReproducerFile, reproducer};

use super::{
    api::findings::FindingDetail,
    error::{Error, Result},
    filter::fileable_verdicts,
};
use crate::{
    App,
    store::{
        findings::{self, Filter, StoredFinding},
        notes,
        samples::Sample,
    },
};

#[derive(Template)]
#[template(path = "list.html")]
struct ListPage {
    filter: Filter,
    findings: Vec<StoredFinding>,
    next: Option<i64>,
    notes: Vec<Note>,
}

#[derive(Template)]
#[template(path = "finding.html")]
struct FindingPage {
    stored: StoredFinding,
    hops: Vec<Hop>,
    files: Vec<ReproducerFile>,
    samples: Vec<Sample>,
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a>(&'a Error);

/// One step of a route.
struct Hop {
    step: String,
    /// What it is blamed for.
    part: Option<String>,
    is_culprit: bool,
    output: Option<String>,
}

fn hops(finding: &Finding, evidence: &Evidence) -> Vec<Hop> {
    let deed = if finding.exposer.is_some() { "weakened the guarantee" } else { "is at fault" };
    let parties = [(Some(&finding.culprit), deed), (finding.exposer.as_ref(), "exposed it")];
    let hop = |step: usize| {
        let part = parties.iter().find_map(|(party, deed)| {
            let party = party.filter(|party| party.step == step)?;
            Some(
                party
                    .pass
                    .as_ref()
                    .map_or_else(|| deed.to_string(), |pass| format!("{pass} {deed}")),
            )
        });
        let output = evidence.stages.get(step).and_then(|stage| stage.output.as_ref()?.listing());
        Hop {
            step: finding.route.step(step).to_string(),
            part,
            is_culprit: finding.culprit.step == step,
            output,
        }
    };
    (0..=finding.route.stages.len()).map(hop).collect()
}

fn respond(page: Result<impl Template>) -> Response {
    match page.and_then(|page| page.render().map_err(Error::internal)) {
        Ok(html) => Html(html).into_response(),
        Err(error) => (error.status, Html(ErrorPage(&error).to_string())).into_response(),
    }
}

pub(super) async fn list(State(app): State<App>, filter: Result<Filter>) -> Response {
    let page = async {
        let filter = filter?;
        let (findings, next) = findings::page(&app.pool, &filter).await?;
        Ok(ListPage { filter, findings, next, notes: notes::all(&app.pool).await? })
    };
    respond(page.await)
}

async fn load(app: &App, id: i64) -> Result<FindingPage> {
    let FindingDetail { stored, samples } = FindingDetail::load(app, id).await?;
    let evidence = findings::evidence(&app.pool, id).await?;
    let files = reproducer(&stored.finding, &evidence).map_err(Error::internal)?;
    Ok(FindingPage { hops: hops(&stored.finding, &evidence), stored, files, samples })
}

pub(super) async fn finding(
    State(app): State<App>,
    id: Result<Path<i64>, PathRejection>,
) -> Response {
    respond(async { load(&app, id?.0).await }.await)
}

pub(super) async fn file(
    State(app): State<App>,
    path: Result<Path<(i64, String)>, PathRejection>,
) -> Result<Response> {
    let Path((id, name)) = path?;
    let file = load(&app, id).await?.files.into_iter().find(|file| file.name == name);
    let file =
        file.ok_or_else(|| Error::not_found(format!("finding {id} has no file {name:?}")))?;
    Ok(([(header::CONTENT_DISPOSITION, "attachment")], file.contents).into_response())
}
