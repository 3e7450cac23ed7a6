//! One finding, and its files.

use askama::Template;
use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use canonball_findings::Evidence;
use canonball_report::{
    Excerpt, Finding, PROPOSAL_NOTICE, ReproducerFile, Shown, commands, in_a_sentence, reproducer,
};

use super::{
    drawing::{
        bits::{self, LaneRows},
        chain::{self, ChainStep},
        code::highlight,
    },
    frame::{Frame, Page, render},
};
use crate::{
    app::App,
    delivery::{self, folder_name},
    domain::triage,
    model::{Event, TriageStatus},
    store::{StoredFinding, findings},
    web::{
        HttpError, Path, Result,
        api::findings::{FindingDetail, get_finding},
    },
};

#[derive(Template)]
#[template(path = "finding.html")]
struct FindingPage {
    frame: Frame,
    detail: FindingDetail,
    lines: Vec<(String, Option<Shown>)>,
    lanes: Vec<LaneRows>,
    steps: Vec<ChainStep>,
    files: Vec<ReproducerFile>,
    folder: String,
    commands: String,
}

impl FindingPage {
    /// The statuses that one click can set, with the labels of their buttons.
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
    // Evidence that the rules have come to reject proves nothing, but it can still be fetched.
    let only_the_evidence = || {
        let contents = serde_json::to_vec_pretty(&evidence).expect("evidence is plain data");
        vec![ReproducerFile { name: "evidence.json".into(), contents, executable: false }]
    };
    Ok((reproducer(finding, &evidence).unwrap_or_else(|_| only_the_evidence()), evidence))
}

pub(super) async fn show(app: App, frame: Frame, id: Path<i64>) -> Page {
    let detail = get_finding(app.clone(), id).await?.0;
    let StoredFinding { id, finding, .. } = &detail.stored;
    let (files, evidence) = files_of(&app, *id, finding).await?;
    let ((program, input), case) = (evidence.divergence.read()?, evidence.check().ok());
    let source = case.as_ref().and_then(|case| Excerpt::given_to(case, 0));
    let as_stored = || finding.program.lines().map(|line| (line.to_owned(), None)).collect();
    render(&FindingPage {
        frame,
        lines: source.map_or_else(as_stored, |source| source.lines),
        lanes: finding
            .witness
            .as_ref()
            .map(|witness| bits::of_witness(witness, &input, program.result_type()))
            .unwrap_or_default(),
        steps: chain::steps(finding, &evidence, case.as_ref()),
        files,
        folder: folder_name(id, finding),
        commands: commands(finding, &evidence).unwrap_or_default(),
        detail,
    })
}

fn download(name: &str, contents: Vec<u8>) -> Response {
    ([(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))], contents)
        .into_response()
}

pub(super) async fn file(app: App, Path((id, name)): Path<(i64, String)>) -> Result<Response> {
    let (files, _) = files_of(&app, id, &triage::load(&app.pool, id).await?.finding).await?;
    let file = files.into_iter().find(|file| file.name == name);
    let file =
        file.ok_or_else(|| HttpError::not_found(format!("finding {id} has no file {name:?}")))?;
    Ok(download(&file.name, file.contents))
}

pub(super) async fn archive(app: App, Path(id): Path<i64>) -> Result<Response> {
    let StoredFinding { id, finding, first_seen, .. } = triage::load(&app.pool, id).await?;
    let (name, (files, _)) = (folder_name(id, &finding), files_of(&app, id, &finding).await?);
    let tar = delivery::archive(&name, &files, first_seen.timestamp());
    Ok(download(&format!("{name}.tar"), tar.map_err(HttpError::internal)?))
}
