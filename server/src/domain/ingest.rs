//! Stores an upload exactly once, and either all of it or none.

use std::sync::atomic::Ordering;

use canonball_findings::{Cell, Divergence, Note};
use canonball_protocol::{MAX_ITEMS, Receipt, Rejected, Reported, Upload};
use canonball_route::{Executor, Release, is_line};
use chrono::Utc;
use tokio::task::spawn_blocking;
use uuid::Uuid;

use super::{Error, Result, reduction::CheckedReduction, require};
use crate::{
    app::App,
    store::{
        JobKind, NewJob, StoredTask, cells, findings, jobs, notes, samples::Origin, signatures,
        statistics, streams,
    },
};

const MAX_NAME_BYTES: usize = 200;

pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty() && is_line(text, MAX_NAME_BYTES)
}

fn check_limits(upload: &Upload) -> Result<()> {
    let Upload { worker, processor, divergences, counts, progress, notes, cells, .. } = upload;
    let fit = |lines: &[(&String, usize)]| lines.iter().all(|&(text, most)| is_line(text, most));
    let is_cell = |cell: &Cell| {
        fit(&[
            (&cell.row, MAX_NAME_BYTES),
            (&cell.column, 2100),
            (&cell.text, 4000),
            (&cell.command, 32_000),
        ]) && cell.failed_self_test.iter().all(|problem| is_line(problem, 4000))
            && cell.program.as_ref().is_none_or(|program| program.len() <= Cell::MAX_PROGRAM_BYTES)
    };
    let is_note =
        |note: &Note| note.stage.len() + note.subject.len() <= 2400 && note.detail.len() <= 2000;
    let lengths = [divergences.len(), counts.len(), progress.len(), notes.len(), cells.len()];
    require(
        is_name(worker) && is_name(processor),
        "a worker's name and its processor are lines of 1 to 200 bytes",
    )?;
    let fits = lengths.iter().all(|&length| length <= MAX_ITEMS);
    require(fits, "an upload has at most 100 items of each kind")?;
    require(
        cells.iter().all(is_cell),
        "a cell's row, column, text and command are lines of at most 200, 2100, 4000 and 32,000 bytes, and its program has at most 16 KiB",
    )?;
    require(
        notes.iter().all(is_note),
        "a note's stage and subject are at most 2400 bytes, and its detail 2000",
    )
}

/// An upload's divergences, once the server has judged each for itself.
#[derive(Default)]
struct Judged {
    reduced: Vec<CheckedReduction>,
    queued: Vec<NewJob>,
    rejected: Vec<Rejected>,
}

impl Judged {
    /// A divergence whose evidence is rejected is still real, so another worker gets to reduce it.
    fn add(
        &mut self,
        Reported { id, divergence, evidence }: Reported,
        worker: &str,
        processor: &str,
    ) {
        let instructions = match divergence.verify() {
            Ok((program, ..)) => program.instruction_count(),
            Err(rejection) => {
                return self.rejected.push(Rejected { id, reason: rejection.to_string() });
            }
        };
        match evidence.map(|evidence| CheckedReduction::check(&divergence, instructions, *evidence))
        {
            Some(Ok(reduced)) => return self.reduced.push(reduced),
            Some(Err(error)) => self.rejected.push(Rejected {
                id,
                reason: format!("{error}, so it is queued to be reduced again"),
            }),
            None => {}
        }
        self.queued.push(job(id, divergence, instructions, worker, processor));
    }
}

fn job(
    id: Uuid,
    divergence: Divergence,
    instructions: usize,
    worker: &str,
    processor: &str,
) -> NewJob {
    let route = &divergence.route;
    let is_native = route.executor() == Executor::Cpu
        && route.stages.iter().all(|step| step.triple().is_none());
    let needs = route.releases().chain(is_native.then(|| Release::of_processor(processor)));
    NewJob {
        kind: JobKind::Minimize,
        key: id.to_string(),
        needs: needs.map(|release| release.to_string()).collect(),
        route: divergence.campaign_route().to_string(),
        origin: Some(worker.to_owned()),
        finding: None,
        round: None,
        task: StoredTask::Minimize { instructions, divergence: divergence.into() },
    }
}

pub(crate) async fn ingest(app: &App, upload: Upload) -> Result<Receipt> {
    check_limits(&upload)?;
    let Upload { worker, processor, divergences, counts, mut notes, mut cells, .. } = upload;
    if divergences.iter().any(|one| one.evidence.is_none())
        && app.is_backlog_full.load(Ordering::Relaxed)
    {
        return Err(Error::Unavailable("too many jobs are waiting"));
    }
    let judge_all = move || {
        let mut judged = Judged::default();
        divergences.into_iter().for_each(|one| judged.add(one, &worker, &processor));
        (judged, worker)
    };
    let (Judged { reduced, queued, rejected }, worker) = spawn_blocking(judge_all).await?;

    // Two uploads would deadlock if they took their rows in different orders.
    notes.sort();
    cells
        .sort_by_cached_key(|cell| (cell.table.to_string(), cell.column.clone(), cell.row.clone()));
    let unknown = signatures::unknown_among(&app.pool, &counts).await?;
    let mut transaction = app.pool.begin().await?;
    if streams::advance(&mut transaction, upload.stream, upload.sequence).await? {
        if !reduced.is_empty() {
            // Any of them may be a new finding, and this lock comes before that on any finding.
            signatures::lock(&mut transaction).await?;
        }
        for one in &reduced {
            let origin = Origin { received: Utc::now(), seen_by: &worker, reduced_by: &worker };
            one.store(&mut transaction, origin).await?;
        }
        jobs::insert(&mut transaction, &queued).await?;
        for note in &notes {
            notes::insert(&mut transaction, note).await?;
        }
        for cell in &cells {
            cells::insert(&mut transaction, cell).await?;
        }
        findings::add_sightings(&mut transaction, &counts).await?;
        statistics::add(&mut transaction, &upload.progress).await?;
        transaction.commit().await?;
        if !reduced.is_empty() {
            app.new_finding.notify_one();
        }

        let known = counts.iter().filter(|count| !unknown.contains(&count.signature));
        let counted = known.map(|count| count.sightings as usize).sum();
        for (fate, number) in [
            ("reduced", reduced.len()),
            ("queued", queued.len()),
            ("counted", counted),
            ("rejected", rejected.len()),
        ] {
            app.metrics.divergences.get_or_create(&[("fate", fate.into())]).inc_by(number as u64);
        }
        let programs = upload.progress.iter().map(|one| u64::from(one.programs));
        app.metrics.programs.inc_by(programs.sum());
    }
    Ok(Receipt { rejected, unknown })
}
