//! Deletes old rows, so that the database does not grow with the number of programs that are run.

use sqlx::{PgPool, Result, query, query_scalar};

/// Each statement is bounded and has its own transaction, so that it holds no lock for long.
pub(crate) async fn prune(pool: &PgPool) -> Result<()> {
    let statements = [
        query!("DELETE FROM jobs WHERE id IN (SELECT id FROM jobs WHERE ended < now() - interval '7 days' AND state <> 'parked'
                    AND NOT EXISTS (SELECT FROM rounds WHERE rounds.id = round) LIMIT 100000)"),
        // No worker has had the tools for these, and a divergence can be found again.
        query!("UPDATE jobs SET state = 'parked', ended = now(), remark = 'no worker took it for 30 days'
                WHERE id IN (SELECT id FROM jobs WHERE state = 'open' AND available < now() - interval '30 days' LIMIT 10000)"),
        query!("DELETE FROM jobs WHERE id IN (SELECT id FROM jobs WHERE ended < now() - interval '90 days'
                    AND NOT EXISTS (SELECT FROM rounds WHERE rounds.id = round) LIMIT 100000)"),
        query!("DELETE FROM workers WHERE seen < now() - interval '7 days'"),
        query!("DELETE FROM streams WHERE seen < now() - interval '365 days'"),
        query!("DELETE FROM notes WHERE ctid IN (SELECT ctid FROM notes WHERE kind = 'flaky' ORDER BY first_seen DESC OFFSET 100 LIMIT 100000)"),
        query!("DELETE FROM rounds WHERE id < (SELECT id FROM rounds ORDER BY id DESC OFFSET 99 LIMIT 1)"),
        query!("DELETE FROM corpus USING (
                    SELECT route, (SELECT id FROM corpus WHERE route = routes.route ORDER BY id DESC OFFSET 8192 LIMIT 1) AS last
                    FROM (SELECT DISTINCT route FROM corpus) routes
                ) old WHERE corpus.route = old.route AND corpus.id <= old.last"),
        // Hourly statistics become daily ones.
        query!("WITH hours AS (
                    DELETE FROM statistics WHERE since < now() - interval '30 days' AND since <> date_trunc('day', since, 'UTC') RETURNING *
                )
                INSERT INTO statistics AS old
                SELECT date_trunc('day', since, 'UTC'), campaign, sum(programs), sum(evaluations), sum(divergences), sum(behaviours)
                FROM hours GROUP BY 1, 2
                ON CONFLICT (since, campaign) DO UPDATE
                SET programs = old.programs + excluded.programs, evaluations = old.evaluations + excluded.evaluations,
                    divergences = old.divergences + excluded.divergences, behaviours = old.behaviours + excluded.behaviours"),
    ];
    for statement in statements {
        let mut transaction = pool.begin().await?;
        let lock =
            query_scalar!(r#"SELECT pg_try_advisory_xact_lock(hashtext('prune')) AS "is_ours!""#);
        if !lock.fetch_one(&mut *transaction).await? {
            // Another server is pruning.
            break;
        }
        statement.execute(&mut *transaction).await?;
        transaction.commit().await?;
    }
    Ok(())
}
