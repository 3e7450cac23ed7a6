//! The files of one finding, and the tests of many.

use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use canonball_findings::Evidence;
use canonball_report::{Export, Finding, ReproducerFile, reproducer};
use chrono::Utc;
use tokio::task::spawn_blocking;

use super::{frame::Frame, queue::list_query};
use crate::{
    app::App,
    delivery::{self, folder_name},
    domain::{require, triage},
    model::FindingQuery,
    store::{StoredFinding, findings, search::search},
    web::{HttpError, Path, Result},
};

pub(super) const MAX_TESTS: usize = 500;

/// Evidence that the rules have come to reject proves nothing, but it can still be fetched.
pub(super) fn files_of(finding: &Finding, evidence: &Evidence) -> Vec<ReproducerFile> {
    reproducer(finding, evidence).unwrap_or_else(|_| {
        let contents = serde_json::to_vec_pretty(evidence).expect("evidence is plain data");
        vec![ReproducerFile { name: "evidence.json".into(), contents, executable: false }]
    })
}

async fn load(app: &App, id: i64) -> Result<(StoredFinding, Vec<ReproducerFile>)> {
    let stored = triage::load(&app.pool, id).await?;
    let files = files_of(&stored.finding, &findings::evidence(&app.pool, id).await?);
    Ok((stored, files))
}

fn download(name: &str, contents: Vec<u8>) -> Response {
    ([(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))], contents)
        .into_response()
}

fn download_folder(name: &str, files: &[ReproducerFile], written: i64) -> Result<Response> {
    let tar = delivery::archive(name, files, written).map_err(HttpError::internal)?;
    Ok(download(&format!("{name}.tar"), tar))
}

pub(super) async fn file(app: App, Path((id, name)): Path<(i64, String)>) -> Result<Response> {
    let file = load(&app, id).await?.1.into_iter().find(|file| file.name == name);
    let file =
        file.ok_or_else(|| HttpError::not_found(format!("finding {id} has no file {name:?}")))?;
    Ok(download(&file.name, file.contents))
}

pub(super) async fn archive(app: App, Path(id): Path<i64>) -> Result<Response> {
    let (stored, files) = load(&app, id).await?;
    download_folder(&folder_name(id, &stored.finding), &files, stored.first_seen.timestamp())
}

/// Named as `canonball export` names them. A finding with no test of one file gives its whole folder.
fn tests_of(id: i64, finding: &Finding, evidence: &Evidence) -> Vec<ReproducerFile> {
    let (stem, formats) = (folder_name(id, finding), [Export::Lit, Export::Spvasm]);
    match formats.iter().find_map(|format| format.write(finding, evidence).ok()?) {
        Some(test) => vec![ReproducerFile { name: test.name.replacen("test", &stem, 1), ..test }],
        None => {
            let nested = |file: ReproducerFile| ReproducerFile {
                name: format!("{stem}/{}", file.name),
                ..file
            };
            files_of(finding, evidence).into_iter().map(nested).collect()
        }
    }
}

/// For the findings on all pages of a list.
pub(super) async fn tests(app: App, frame: Frame) -> Result<Response> {
    let query =
        FindingQuery::parse(&list_query(&frame.query_text())).map_err(HttpError::bad_request)?;
    let list = search(&app.pool, &FindingQuery { limit: MAX_TESTS, ..query }, false).await?;
    require(
        (1..=MAX_TESTS).contains(&list.total),
        &format!("{} findings match, and a download takes 1 to {MAX_TESTS}", list.total),
    )?;
    let mut files = Vec::new();
    for StoredFinding { id, finding, .. } in list.findings {
        let evidence = findings::evidence(&app.pool, id).await?;
        files.extend(spawn_blocking(move || tests_of(id, &finding, &evidence)).await?);
    }
    download_folder("tests", &files, Utc::now().timestamp())
}
