//! The forms of a triager.

use axum::response::Redirect;
use itertools::Itertools;
use serde::Deserialize;

use super::frame::{after, local};
use crate::{
    app::App,
    domain::{
        require, retests,
        triage::{self, Change},
    },
    web::{Caller, Form, HttpError, Path, Result},
};

/// A form's fields, of which several may have one name.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Fields(Vec<(String, String)>);

impl Fields {
    fn text(&self, wanted: &str) -> Option<String> {
        self.0.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.clone())
    }

    fn numbers(&self, wanted: &str) -> Result<Vec<i64>> {
        let texts = self
            .0
            .iter()
            .filter(|(name, _)| name == wanted)
            .flat_map(|(_, value)| value.split(','));
        let number = |text: &str| {
            text.trim_start_matches('#')
                .parse()
                .map_err(|_| HttpError::bad_request(format!("{text:?} is not a number")))
        };
        texts.map(str::trim).filter(|text| !text.is_empty()).map(number).try_collect()
    }

    fn back(&self, events: &[i64]) -> Redirect {
        Redirect::to(&after(local(&self.text("back").unwrap_or_default()), events))
    }
}

pub(super) async fn change(
    app: App,
    caller: Caller,
    Form(mut fields): Form<Fields>,
) -> Result<Redirect> {
    // A list has one menu for all actions: `status=invalid`, say, or `assignee` with a value beside it.
    if let Some(action) = fields.text("action") {
        let value = fields.text("value").unwrap_or_default();
        let (name, value) = action.split_once('=').unwrap_or((&action, &value));
        fields.0.push((name.to_owned(), value.to_owned()));
    }
    let duplicate_of = fields.numbers("duplicate_of")?.pop();
    require(
        duplicate_of.is_some() || fields.text("duplicate_of").is_none(),
        "give the number of the original",
    )?;
    let is_whole_page = fields.text("scope").as_deref() == Some("page");
    let status = fields.text("status").map(|status| status.parse()).transpose();
    let change = Change {
        findings: fields.numbers(if is_whole_page { "page" } else { "findings" })?,
        status: status.map_err(|_| HttpError::bad_request("there is no such status"))?,
        duplicate_of,
        assignee: fields.text("assignee"),
        upstream: fields.text("upstream"),
        muted: fields.text("muted"),
        comment: fields.text("comment"),
    };
    Ok(fields.back(&triage::apply(&app.pool, &change, &caller.name).await?))
}

pub(super) async fn undo(app: App, caller: Caller, Form(fields): Form<Fields>) -> Result<Redirect> {
    triage::undo(&app.pool, &fields.numbers("events")?, &caller.name).await?;
    Ok(fields.back(&[]))
}

pub(super) async fn retest(app: App, caller: Caller, Path(id): Path<i64>) -> Result<Redirect> {
    retests::on_request(&app.pool, id, &caller.name).await?;
    Ok(Redirect::to(&format!("/findings/{id}#history")))
}
