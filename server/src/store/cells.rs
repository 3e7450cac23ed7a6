//! The tables that workers have measured.

use canonball_findings::{Cell, Table};
use sqlx::{PgConnection, PgPool, Result, query, query_scalar, types::Json};

const MAX_LISTED: i64 = 20_000;

/// A new measurement replaces the old one.
pub(crate) async fn insert(db: &mut PgConnection, cell: &Cell) -> Result<()> {
    let query = query!(
        "INSERT INTO cells (matrix, heading, label, cell) VALUES ($1, $2, $3, $4)
         ON CONFLICT (matrix, heading, label) DO UPDATE SET cell = excluded.cell, measured = now()",
        cell.table.to_string(),
        cell.column,
        cell.row,
        Json(cell) as _,
    );
    query.execute(db).await.map(drop)
}

/// The newest cells whose column contains `part`, from one `row` or from all.
pub(crate) async fn of(
    pool: &PgPool,
    table: Table,
    part: &str,
    row: Option<&str>,
) -> Result<Vec<Cell>> {
    let query = query_scalar!(
        r#"SELECT cell AS "cell: Json<Cell>" FROM (
               SELECT * FROM cells WHERE matrix = $1 AND strpos(heading, $2) > 0 AND label = coalesce($3, label)
               ORDER BY measured DESC LIMIT $4
           ) AS newest ORDER BY heading, label"#,
        table.to_string(),
        part,
        row,
        MAX_LISTED,
    );
    Ok(query.fetch_all(pool).await?.into_iter().map(|cell| cell.0).collect())
}
