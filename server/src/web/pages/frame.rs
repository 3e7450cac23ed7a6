//! What surrounds every page: where it is, who is looking, and what they have just done.
//! Also how a page is rendered, and where a form leads.

use askama::Template;
use axum::{extract::FromRequestParts, http::request::Parts, response::Html};

use super::outcome::{self, Outcome};
use crate::{
    app::App,
    model::Role,
    web::{Caller, HttpError, Result},
};

#[rustfmt::skip]
const SECTIONS: [(&str, &str); 8] = [
    ("Overview", "/"), ("Findings", "/findings"), ("Filings", "/filings"), ("Tables", "/matrix"),
    ("Devices", "/comparisons"), ("Fleet", "/workers"), ("Campaigns", "/campaigns"), ("Jobs", "/jobs"),
];

/// The default is for a page that has no address of its own.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) caller: Option<Caller>,
    pub(super) path: String,
    pub(super) query: Vec<(String, String)>,
    pub(super) outcome: Option<Outcome>,
}

impl FromRequestParts<App> for Frame {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let pairs =
            form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()).into_owned();
        let mut frame = Self {
            caller: parts.extensions.get().cloned(),
            path: parts.uri.path().to_owned(),
            query: pairs.filter(|(_, value)| !value.is_empty()).collect(),
            outcome: None,
        };
        if let Some(caller) = &frame.caller {
            let values = outcome::PARAMETERS.map(|name| frame.parameter(name));
            frame.outcome = Outcome::load(&app.pool, values, &caller.name).await?;
        }
        frame.query.retain(|(name, _)| !outcome::PARAMETERS.contains(&name.as_str()));
        Ok(frame)
    }
}

pub(super) type Page = Result<Html<String>>;

pub(super) fn render(page: &impl Template) -> Page {
    page.render().map(Html).map_err(HttpError::internal)
}

/// A form says where to go afterwards, and that must be on this site.
pub(super) fn local(path: &str) -> &str {
    let is_local = path.starts_with('/')
        && !path.starts_with("//")
        && path.chars().all(|c| c.is_ascii_graphic() && c != '\\');
    if is_local { path } else { "/" }
}

pub(super) fn encoded<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

pub(super) fn joined(path: &str, query: &str) -> String {
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

impl Frame {
    /// The name and address of each section, and whether this page is in it.
    pub(super) fn sections(&self) -> [(&'static str, &'static str, bool); SECTIONS.len()] {
        let path = if self.path == "/notes" { "/matrix" } else { &self.path };
        SECTIONS.map(|(name, start)| {
            (name, start, if start == "/" { path == start } else { path.starts_with(start) })
        })
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.query.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(super) fn parameter(&self, wanted: &str) -> &str {
        self.pairs().find(|&(name, _)| name == wanted).map_or("", |(_, value)| value)
    }

    pub(super) fn query_text(&self) -> String {
        encoded(self.pairs())
    }

    pub(super) fn here(&self) -> String {
        joined(&self.path, &self.query_text())
    }

    /// The first page of this view with one parameter changed. An empty value takes it away.
    pub(super) fn with(&self, name: &str, value: &str) -> String {
        let others = self.pairs().filter(|(other, _)| ![name, "cursor"].contains(other));
        let pairs = others.chain([(name, value)]).filter(|(_, value)| !value.is_empty());
        joined(&self.path, &encoded(pairs))
    }

    pub(super) fn json(&self) -> String {
        let here = self.here();
        if self.path == "/" {
            format!("/api/v1/overview{}", &here[1..])
        } else {
            format!("/api/v1{here}")
        }
    }

    pub(super) fn form_key(&self) -> &str {
        self.caller.as_ref().map_or("", |caller| &caller.form_key)
    }

    pub(super) fn can_triage(&self) -> bool {
        self.caller.as_ref().is_some_and(|caller| caller.role.includes(Role::Triager))
    }

    pub(super) fn can_operate(&self) -> bool {
        self.caller.as_ref().is_some_and(|caller| caller.role.includes(Role::Admin))
    }
}
