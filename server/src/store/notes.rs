//! Notes on what each stage refuses or weakens.

use canonball_findings::Note;
use sqlx::{PgConnection, PgPool, Result, query, query_scalar, types::Json};

const MAX_LISTED: i64 = 500;

pub(crate) async fn insert(db: &mut PgConnection, note: &Note) -> Result<()> {
    let query = query!(
        "INSERT INTO notes (kind, stage, subject, detail) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        note.kind.to_string(),
        note.stage,
        note.subject,
        note.detail,
    );
    query.execute(db).await.map(drop)
}

pub(crate) async fn all(pool: &PgPool) -> Result<Vec<Note>> {
    let query = query_scalar!(
        r#"SELECT to_jsonb(notes) AS "row!: Json<Note>" FROM notes ORDER BY kind = 'flaky', stage, kind, subject LIMIT $1"#,
        MAX_LISTED,
    );
    Ok(query.fetch_all(pool).await?.into_iter().map(|row| row.0).collect())
}
