//! The tables that workers have measured.

use canonball_findings::{Cell, Table};
use sqlx::{PgConnection, PgPool, Result, types::Json};

const MOST_GIVEN: i64 = 20_000;

/// The newer measurement stands.
pub(crate) async fn insert(connection: &mut PgConnection, cell: &Cell) -> Result<()> {
    sqlx::query(
        "INSERT INTO cells (matrix, heading, label, cell) VALUES ($1, $2, $3, $4)
         ON CONFLICT (matrix, heading, label) DO UPDATE SET cell = excluded.cell, measured = now()",
    )
    .bind(cell.table.to_string())
    .bind(&cell.column)
    .bind(&cell.row)
    .bind(Json(cell))
    .execute(connection)
    .await
    .map(drop)
}

/// The newest, of those whose column has `part` in it, and of one `row` or of all.
pub(crate) async fn of(
    pool: &PgPool,
    table: Table,
    part: &str,
    row: Option<&str>,
) -> Result<Vec<Cell>> {
    let query = sqlx::query_scalar(
        "SELECT cell FROM (
             SELECT * FROM cells WHERE matrix = $1 AND strpos(heading, $2) > 0 AND label = coalesce($4, label) ORDER BY measured DESC LIMIT $3
         ) AS newest ORDER BY heading, label",
    );
    let cells: Vec<Json<Cell>> =
        query.bind(table.to_string()).bind(part).bind(MOST_GIVEN).bind(row).fetch_all(pool).await?;
    Ok(cells.into_iter().map(|Json(cell)| cell).collect())
}
