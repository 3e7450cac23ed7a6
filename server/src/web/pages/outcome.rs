//! What the form before did, in words. The address names only its events, so no link can put words on a page.

use itertools::Itertools;
use sqlx::PgPool;

use crate::{
    model::Event,
    store::{StoredEvent, events},
    web::Result,
};

/// The parameters with the ids of the events, and the number of findings that the form was about.
pub(super) const PARAMETERS: [&str; 2] = ["done", "chosen"];

pub(super) struct Outcome {
    /// Some findings, and what was done to each of them.
    pub(super) deeds: Vec<(Vec<i64>, String)>,
    /// How many of the chosen findings were left as they were, while others changed.
    pub(super) unchanged: usize,
    /// The ids of the events that can be undone, with commas between.
    pub(super) undoable: String,
}

/// The `address` of a page that tells of the `events`.
pub(super) fn after(address: &str, events: &[i64], chosen: usize) -> String {
    let joint = if address.contains('?') { '&' } else { '?' };
    format!("{address}{joint}done={}&chosen={chosen}", events.iter().join(","))
}

impl Outcome {
    /// Takes the values of the `PARAMETERS`. Only the `actor`'s own events count.
    pub(super) async fn load(
        pool: &PgPool,
        [done, chosen]: [&str; 2],
        actor: &str,
    ) -> Result<Option<Self>> {
        let Ok(chosen) = chosen.parse::<usize>() else { return Ok(None) };
        let ids = done.split(',').filter_map(|id| id.parse().ok()).collect_vec();
        let mut own = events::many(pool, &ids).await?;
        own.retain(|entry| entry.actor.as_deref() == Some(actor) && !entry.undone);
        let changes = own.iter().filter(|entry| matches!(entry.event.0, Event::Change { .. }));
        let changed = changes.unique_by(|entry| entry.finding).count();
        let undoable = own.iter().filter(|entry| entry.event.can_be_undone());
        Ok((own.len() == ids.len()).then(|| Self {
            deeds: deeds(&own),
            unchanged: if changed == 0 { 0 } else { chosen.saturating_sub(changed) },
            undoable: undoable.map(|entry| entry.id).join(","),
        }))
    }
}

fn deeds(all: &[StoredEvent]) -> Vec<(Vec<i64>, String)> {
    let alike = all.iter().into_group_map_by(|entry| entry.event.describe("it")).into_values();
    let each = alike.sorted_by_key(|entries| entries[0].id).map(|entries| {
        let findings = entries.iter().map(|entry| entry.finding).unique().sorted().collect_vec();
        let deed = entries[0].event.describe(if findings.len() == 1 { "it" } else { "each" });
        (findings, deed)
    });
    let joined = each.coalesce(|one, other| match one.0 == other.0 {
        true => Ok((one.0, format!("{} and {}", one.1, other.1))),
        false => Err((one, other)),
    });
    joined.collect()
}
