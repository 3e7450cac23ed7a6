//! One finding, and its files.

use askama::Template;
use axum::{
    extract::{Path, State, rejection::PathRejection},
    http::header,
    response::{IntoResponse, Response},
};
use canonball_findings::{
    Evidence, Finding, PROPOSAL_NOTICE, ReproducerFile, Shown, commands, reproducer,
};

use super::{
    Frame, Page,
    drawing::{
        bits::{self, Lane},
        chain::{self, Hop},
        code::highlight,
    },
    render,
};
use crate::{
    App,
    reproducers::{self, folder_name},
    store::findings::{self, StoredFinding},
    triage::{self, Deed, TriageStatus},
    web::{
        Error, Result,
        api::findings::{FindingDetail, get_finding},
        error::Id,
    },
};

#[derive(Template)]
#[template(path = "finding.html")]
struct FindingPage {
    frame: Frame,
    detail: FindingDetail,
    lines: Vec<(String, Option<Shown>)>,
    lanes: Vec<Lane>,
    hops: Vec<Hop>,
    files: Vec<ReproducerFile>,
    folder: String,
    commands: String,
}

impl FindingPage {
    /// Those that need nothing but a click, with their buttons' words.
    fn next_statuses(&self) -> impl Iterator<Item = (TriageStatus, &'static str)> {
        use TriageStatus::*;
        let StoredFinding { finding, triage, .. } = &self.detail.stored;
        let is_possible = |&(status, _): &(TriageStatus, _)| match status {
            Fixed => finding.fix().is_some(),
            Filed => triage.upstream.is_some(),
            _ => true,
        };
        let all = [
            (Confirmed, "Confirm"),
            (Filed, "Filed"),
            (Fixed, "Fixed"),
            (Invalid, "Invalid"),
            (WontFix, "Won't fix"),
            (New, "Back to new"),
        ];
        all.into_iter().filter(move |choice| choice.0 != triage.status && is_possible(choice))
    }
}

async fn files_of(
    app: &App,
    id: i64,
    finding: &Finding,
) -> Result<(Vec<ReproducerFile>, Evidence)> {
    let evidence = findings::evidence(&app.pool, id).await?;
    Ok((reproducer(finding, &evidence).map_err(Error::internal)?, evidence))
}

pub(super) async fn show(app: State<App>, frame: Frame, id: Id) -> Page {
    let detail = get_finding(app.clone(), id).await?.0;
    let StoredFinding { id, finding, .. } = &detail.stored;
    let (files, evidence) = files_of(&app, *id, finding).await?;
    let (program, input) = evidence.divergence.read()?;
    render(&FindingPage {
        frame,
        lines: evidence.annotated_lines()?,
        lanes: finding
            .witness
            .as_ref()
            .map(|witness| bits::of_witness(witness, &input, program.result_type()))
            .unwrap_or_default(),
        hops: chain::hops(finding, &evidence)?,
        files,
        folder: folder_name(id, finding),
        commands: commands(finding, &evidence),
        detail,
    })
}

fn download(name: &str, contents: Vec<u8>) -> Response {
    ([(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))], contents)
        .into_response()
}

pub(super) async fn file(
    State(app): State<App>,
    path: Result<Path<(i64, String)>, PathRejection>,
) -> Result<Response> {
    let Path((id, name)) = path?;
    let (files, _) = files_of(&app, id, &triage::load(&app.pool, id).await?.finding).await?;
    let file = files.into_iter().find(|file| file.name == name);
    let file =
        file.ok_or_else(|| Error::not_found(format!("finding {id} has no file {name:?}")))?;
    Ok(download(&file.name, file.contents))
}

pub(super) async fn archive(State(app): State<App>, id: Id) -> Result<Response> {
    let StoredFinding { id, finding, first_seen, .. } = triage::load(&app.pool, id?.0).await?;
    let (name, (files, _)) = (folder_name(id, &finding), files_of(&app, id, &finding).await?);
    Ok(download(
        &format!("{name}.tar"),
        reproducers::archive(&name, &files, first_seen.timestamp()).map_err(Error::internal)?,
    ))
}
