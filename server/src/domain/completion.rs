//! Ends a job with its result, once, and only for the worker that holds its lease.

use canonball_protocol::{Completed, Completion, JobResult};
use sqlx::{Connection, PgConnection};
use tokio::task::spawn_blocking;

use super::{Error, Result, reduction::CheckedReduction, retests, rounds};
use crate::{
    app::App,
    store::{LockedJob, StoredTask, jobs, samples::Origin},
};

pub(crate) async fn complete(app: &App, completion: Completion) -> Result<Completed> {
    let (Completion { lease, result }, mut transaction) = (completion, app.pool.begin().await?);
    let Some(job) = jobs::lock(&mut transaction, lease).await? else {
        return Err(Error::Conflict("this lease is no longer valid for its job".into()));
    };
    if job.has_ended {
        return Ok(Completed { finding: job.finding });
    }
    let completed = match result {
        JobResult::Released => {
            jobs::release(&mut transaction, lease.job).await?;
            Ok(None)
        }
        JobResult::Failed { error } => {
            jobs::fail(&mut transaction, lease.job, &error).await?;
            Ok(None)
        }
        JobResult::Dismissed { reason }
            if matches!(
                job.task.as_deref(),
                Some(StoredTask::Minimize { .. } | StoredTask::Matrix { .. })
            ) =>
        {
            jobs::dismiss(&mut transaction, lease.job, &reason).await?;
            Ok(None)
        }
        result => {
            // A rejected result must leave nothing behind but the failed attempt.
            let mut attempt = transaction.begin().await?;
            match accept(&mut attempt, job, result).await {
                Ok(finding) => {
                    jobs::finish(&mut attempt, lease.job, finding).await?;
                    attempt.commit().await?;
                    Ok(finding)
                }
                Err(error) if error.is_callers_fault() => {
                    attempt.rollback().await?;
                    jobs::fail(&mut transaction, lease.job, &error.to_string()).await?;
                    Err(error)
                }
                Err(error) => return Err(error),
            }
        }
    };
    transaction.commit().await?;
    app.new_finding.notify_one();
    completed.map(|finding| Completed { finding })
}

/// Stores the result, and returns the finding that it is about.
async fn accept(
    db: &mut PgConnection,
    mut job: LockedJob,
    result: JobResult,
) -> Result<Option<i64>> {
    use JobResult::*;
    use StoredTask::*;
    match (job.task.take().map(|task| task.0), result, job.finding, job.round) {
        (Some(Minimize { divergence, instructions }), Reduced { evidence }, ..) => {
            let reduced = spawn_blocking(move || {
                CheckedReduction::check(&divergence, instructions, *evidence)
            })
            .await??;
            let seen_by = job.origin.as_deref().unwrap_or(&job.worker);
            reduced
                .store(db, Origin { received: job.created, seen_by, reduced_by: &job.worker })
                .await
                .map(Some)
        }
        (Some(Retest { release, .. }), Retested { status }, Some(finding), _) => {
            retests::record(db, finding, release, status, &job.worker, job.is_retest).await?;
            Ok(Some(finding))
        }
        (Some(Matrix { .. }), Measured, ..) => Ok(None),
        (Some(Draw { .. }), Drawn { specimens }, _, Some(round)) => {
            rounds::distribute(db, round, specimens).await.map(|()| None)
        }
        (Some(Compare { device, route }), Compared { readings }, _, Some(round)) => {
            rounds::record(db, round, &device, route, readings).await.map(|()| None)
        }
        _ => Err(Error::Unproven("the result is for another kind of job".into())),
    }
}
