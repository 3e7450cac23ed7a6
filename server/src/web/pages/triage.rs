//! The forms of a triager.

use axum::response::Redirect;
use itertools::Itertools;
use serde::Deserialize;

use super::{frame::local, outcome::after, queue::Queue};
use crate::{
    app::App,
    domain::{
        Error, filing, require_field, retests,
        triage::{self, Change},
    },
    model::TriageStatus,
    web::{Caller, Form, Path, Result},
};

/// A form's fields, of which several may have one name.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Fields(Vec<(String, String)>);

fn number(field: &'static str, text: &str) -> Result<i64> {
    let wrong = |_| Error::Invalid(format!("{text:?} is not a number")).in_field(field);
    Ok(text.trim().trim_start_matches('#').parse().map_err(wrong)?)
}

impl Fields {
    fn text(&self, wanted: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
    }

    /// Those in the `field`, unless the form was refused for some and is sent again for the rest.
    fn ids(&self, field: &'static str) -> Result<Vec<i64>> {
        let field = if self.text("rest").is_some() { "rest" } else { field };
        let values = self.0.iter().filter(|(name, _)| name == field);
        values.flat_map(|(_, value)| value.split(',')).map(|id| number(field, id)).try_collect()
    }

    /// What the form sets the `field` to. A list has a menu of actions, such as `status=invalid`, or
    /// `assignee` for what is typed in that field. A finding's page sends what it showed, so that a field
    /// which was left alone overwrites nothing.
    fn setting(&self, field: &'static str) -> Result<Option<&str>> {
        let typed = self.text(field);
        Ok(match self.text("action") {
            Some(action) if action == field => {
                let is_filled = typed.is_some_and(|text| !text.trim().is_empty());
                require_field(field, is_filled, "fill this in, or choose another action")?;
                typed
            }
            Some(action) => action.strip_prefix(field).and_then(|rest| rest.strip_prefix('=')),
            None => typed.filter(|_| typed != self.text(&format!("shown_{field}"))),
        })
    }

    fn change(&self) -> Result<Change> {
        let text = |field| self.setting(field).map(|text| text.map(str::to_owned));
        let status = self.setting("status")?.map(str::parse).transpose();
        let status = status.map_err(|_| Error::Invalid("there is no such status".into()))?;
        let (status, duplicate_of) = match self.setting("duplicate_of")?.map(str::trim) {
            Some("") => (status.or(Some(TriageStatus::New)), None),
            original => (status, original.map(|text| number("duplicate_of", text)).transpose()?),
        };
        let is_whole_page = self.text("scope") == Some("page");
        let findings = self.ids(if is_whole_page { "page" } else { "findings" })?;
        require_field("scope", !findings.is_empty(), "tick a finding, or choose all on this page")?;
        Ok(Change {
            findings,
            status,
            duplicate_of,
            assignee: text("assignee")?,
            upstream: text("upstream")?,
            muted: text("muted")?,
            comment: self.text("comment").map(str::to_owned),
            seen: self.text("seen").map(|id| number("seen", id)).transpose()?,
        })
    }

    fn back(&self) -> &str {
        local(self.text("back").unwrap_or_default())
    }

    fn go_back(&self, events: &[i64]) -> Redirect {
        Redirect::to(&after(self.back(), events, 0))
    }
}

/// A decision on a finding's page leads to the next finding of its queue, and from the last to the list.
pub(super) async fn change(app: App, caller: Caller, Form(form): Form<Fields>) -> Result<Redirect> {
    let change = form.change()?;
    let events = triage::apply(&app.pool, &change, &caller.name).await?;
    let is_reopening = |status| matches!(status, TriageStatus::New | TriageStatus::Filed);
    let is_decision = change.status().is_some_and(|status| !is_reopening(status));
    let address = match form.text("queue").filter(|_| is_decision) {
        Some(query) => {
            let queue = Queue::around(&app.pool, change.findings[0], query).await?;
            queue.next.unwrap_or(queue.list)
        }
        None => form.back().to_owned(),
    };
    Ok(Redirect::to(&after(&address, &events, change.findings.len())))
}

pub(super) async fn undo(app: App, caller: Caller, Form(form): Form<Fields>) -> Result<Redirect> {
    Ok(form.go_back(&triage::undo(&app.pool, &form.ids("events")?, &caller.name).await?))
}

pub(super) async fn retest(
    app: App,
    caller: Caller,
    Path(id): Path<i64>,
    Form(form): Form<Fields>,
) -> Result<Redirect> {
    Ok(form.go_back(&[retests::on_request(&app.pool, id, &caller.name).await?.1]))
}

pub(super) async fn withdraw(
    app: App,
    caller: Caller,
    Path(id): Path<i64>,
    Form(form): Form<Fields>,
) -> Result<Redirect> {
    Ok(form.go_back(&[filing::withdraw(&app, id, &caller.name).await?]))
}
